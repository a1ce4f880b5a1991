"""The thesis's figure, across δ: the share of the extremes whose B is below mean + 1 sd."""

from dataclasses import dataclass

import numpy as np

from tailkit.geometry.sweeps import Sweep

Z95 = 1.96


@dataclass(frozen=True, eq=False)
class Shares:
    """One value for each δ of a sweep. The extremes' shares are NaN if there are no extremes.

    Attributes:
        cutoffs: a record is interior if its B is below this.
        interior: the share of the extremes that are interior, with its 95 % interval `low` to `high`.
        base_rate: the share of all records that are interior.
        isolated: the share of the extremes with too few neighbours to judge. The thesis counts them interior.
    """

    cutoffs: np.ndarray
    interior: np.ndarray
    low: np.ndarray
    high: np.ndarray
    base_rate: np.ndarray
    isolated: np.ndarray


def interior_shares(sweep: Sweep, extreme: np.ndarray, groups: np.ndarray, deviations: float = 1.0) -> Shares:
    cutoffs = sweep.degrees.mean(axis=1) + deviations * sweep.degrees.std(axis=1)
    inside = sweep.degrees < cutoffs[:, None]
    count = int(extreme.sum()) or np.nan
    interior = inside[:, extreme].sum(axis=1) / count
    low, high = wilson_interval(interior, independent_count(groups[extreme]))
    isolated = sweep.isolated[:, extreme].sum(axis=1) / count
    return Shares(cutoffs, interior, low, high, inside.mean(axis=1), isolated)


def independent_count(groups: np.ndarray) -> float:
    """How many independent records these are worth if the records of a group always agree (Kish)."""
    sizes = np.unique(groups, return_counts=True)[1]
    return float(sizes.sum() ** 2 / (sizes @ sizes)) if len(sizes) else np.nan


def wilson_interval(share: np.ndarray, count: float) -> tuple[np.ndarray, np.ndarray]:
    pull = Z95**2 / count
    half_width = np.sqrt(pull * share * (1 - share) + pull**2 / 4)
    return (share + pull / 2 - half_width) / (1 + pull), (share + pull / 2 + half_width) / (1 + pull)
