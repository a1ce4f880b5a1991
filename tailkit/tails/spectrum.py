"""The spectrum of a set, from the cosine transform, which leaks little and needs no window."""

from dataclasses import dataclass

import numpy as np

from tailkit import cache
from tailkit.tails.resampling import Tally, by_block
from tailkit.tails.sets import BLOCKS, RecordSet, keep, usable


@dataclass(frozen=True, eq=False)
class Spectrum:
    """The variance in bands of half an octave, over all channels, in units of the reference's spread².

    `edges` are indices of cosine coefficients; index k has k / 2 cycles a record. The first band is index 0
    alone: the scatter of the records' means about the reference's mean.
    """

    edges: np.ndarray
    variance: Tally


def mean_and_spread(records: RecordSet) -> tuple[np.ndarray, float]:
    """The mean of each channel and the largest deviation from it, in the set's sample."""

    def compute() -> cache.Arrays:
        values, _ = records.sample.pick(records.sample.count)
        mean = values.mean(axis=(0, 1), dtype=np.float64)
        spread = np.maximum(values.max(axis=(0, 1)) - mean, mean - values.min(axis=(0, 1))).max()
        return {"mean": np.asarray(mean), "spread": np.array(spread or 1.0)}

    arrays = records.cached(["mean"], compute)
    return arrays["mean"], float(arrays["spread"])


def cosine_power(values: np.ndarray) -> np.ndarray:
    """Records × coefficients (× channels). A record's mean over coefficients is its mean square."""
    from scipy.fft import dct

    return np.square(dct(values, axis=1, norm="ortho"))


def spectrum(records: RecordSet, mean: np.ndarray, spread: float, stream: int) -> Spectrum:
    length = records.shape[0]
    edges = np.unique([0, *np.round(length / 2 ** np.arange(0, np.log2(length), 0.5)), 1]).astype(int)

    def compute() -> cache.Arrays:
        sums, totals = np.zeros((BLOCKS, len(edges) - 1)), np.zeros(BLOCKS)
        for batch in records.sample.read():
            values, groups = keep(batch, usable(batch[0]))
            if len(values):
                with np.errstate(over="ignore", invalid="ignore"):
                    power = cosine_power(np.subtract(values, mean, dtype=np.float64) / spread)
                    bands = np.add.reduceat(np.atleast_3d(power).mean(axis=2), edges[:-1], axis=1)
                sums += by_block(np.nan_to_num(bands / length, nan=np.inf, posinf=np.inf), groups)
                totals += np.bincount(groups % BLOCKS, minlength=BLOCKS)
        return {"sums": sums, "totals": totals}

    arrays = records.cached(["spectrum", mean.tolist(), spread], compute)
    return Spectrum(edges, Tally(arrays["sums"], arrays["totals"], stream))


def energetic(spectrum: Spectrum) -> np.ndarray:
    """The fewest bands that hold 99 % of the variance within records; and the means, if they hold 1 %."""
    variance = np.nan_to_num(spectrum.variance.mean, posinf=1e300)
    means, within = variance[0], variance[1:]
    falling = np.argsort(-within)
    needed = np.empty(len(within), bool)
    needed[falling] = np.cumsum(within[falling]) - within[falling] < 0.99 * within.sum()
    # Rounding in the transform of flat records is no energy.
    return np.array([means > 0.01 * variance.sum(), *(needed & (within > 1e-24 * variance.sum()))])
