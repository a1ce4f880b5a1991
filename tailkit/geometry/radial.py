"""The radial test: is a record extreme *because* it is far from the centre?

With r the distance from the mean record and m the severity,

    radial share = (mean of log r over the extremes − median log r) / (the same for log m)

It is 1 if the extremes are ordinary records scaled up, and 0 if they are ordinary records with a local event.
"""

from dataclasses import dataclass

import numpy as np

from tailkit.geometry.distances import outward_order
from tailkit.geometry.shares import Z95
from tailkit.records import batch_slices

SURROGATE_VALUES = 2**21


@dataclass(frozen=True)
class RadialShare:
    """The share, its standard error, and its numerator: how far out the extremes lie, in log r."""

    share: float
    error: float
    excess: float

    @property
    def interval(self) -> tuple[float, float]:
        return self.share - Z95 * self.error, self.share + Z95 * self.error


def radial_share(
    radii: np.ndarray, severity: np.ndarray, extreme: np.ndarray, groups: np.ndarray
) -> RadialShare | None:
    """None if there are too few extremes, or too few ordinary records with a logarithm to set them against.

    The error comes from each record's influence on the ratio, summed within groups. Unlike a bootstrap
    it needs no random numbers, so the order of the records cannot change it.
    """
    active = (severity > 0) & (radii > 0)
    extreme, group = extreme[active], np.unique(groups[active], return_inverse=True)[1]
    events = len(np.unique(group[extreme]))
    if events < 2 or 2 * extreme.sum() >= len(extreme):
        return None
    excess, on_excess = _excess(np.log(radii[active]), extreme)
    whole, on_whole = _excess(np.log(severity[active]), extreme)
    share = excess / whole
    influence = np.bincount(group, on_excess - share * on_whole) / whole
    return RadialShare(share, float(np.sqrt(influence @ influence * events / (events - 1))), excess)


def _excess(logs: np.ndarray, extreme: np.ndarray) -> tuple[float, np.ndarray]:
    """The extremes' mean less the median of all, and each record's influence on that."""
    below, median, above = np.quantile(logs, [0.4, 0.5, 0.6])
    mean = logs[extreme].mean()
    on_median = np.sign(logs - median) * (above - below) / (0.4 * len(logs))
    return float(mean - median), extreme * (logs - mean) / extreme.sum() - on_median


def gaussian_surrogates(points: np.ndarray, centre: np.ndarray, radii: np.ndarray) -> np.ndarray:
    """Gaussian offsets from `centre` with the records' covariance, and so their spectrum.

    Each is a random sum of the records. Randomising phases instead would treat short windows as periodic,
    and leak power into frequencies that they do not have. The largest twentieth of the records are scaled
    down to the size of the next, or a few giants would leave the surrogates with only a few dimensions.
    """
    count = int(np.clip(SURROGATE_VALUES // points.shape[1], 400, 8000))
    cap = np.quantile(radii[radii > 0], 0.95)
    order, random = outward_order(points, centre), np.random.default_rng(0)
    total = np.zeros((count, points.shape[1]), np.float32)
    for batch in batch_slices(np.broadcast_to(0, (len(points), max(total.shape)))):
        rows = order[batch]
        offsets = (points[rows] - centre) / np.maximum(radii[rows], cap)[:, None]
        total += random.standard_normal((count, len(rows)), np.float32) @ offsets.astype(np.float32)
    return total.astype(np.float64) * (cap / np.sqrt(len(points)))
