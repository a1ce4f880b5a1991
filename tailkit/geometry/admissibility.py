"""At which δ the boundary degrees mean something."""

from enum import IntEnum

import numpy as np

FEW_NEIGHBOURS = 10
"""A record with fewer neighbours than this, itself not counted, is too isolated to judge."""
CROWDED_SHARE = 0.8
BETWEEN_SHARE = 0.1
STEADY_CORRELATION = 0.6


class Standing(IntEnum):
    """Whether a δ is admissible, and if not, why."""

    ADMISSIBLE = 0
    SPARSE = 1
    UNSTEADY = 2
    TWO_VALUED = 3
    CROWDED = 4

    @property
    def label(self) -> str:
        return ("admissible", "nearly empty", "unsteady", "two-valued", "nearly everything")[self]

    @property
    def reason(self) -> str:
        return (
            "neighbourhoods are local and well filled, and B is steady and graded",
            f"the median record has fewer than {FEW_NEIGHBOURS} neighbours",
            "B is unsteady: halving the neighbourhoods reorders the records",
            "B is close to two-valued",
            f"the median record's neighbourhood holds over {CROWDED_SHARE:.0%} of the set",
        )[self]


def standings(degrees: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """The `Standing` of each δ, from tables of δ × record with δ rising."""
    typical = np.median(counts, axis=1)

    def standing(step: int) -> Standing:
        if typical[step] - 1 < FEW_NEIGHBOURS:
            return Standing.SPARSE
        if typical[step] > CROWDED_SHARE * counts.shape[1]:
            return Standing.CROWDED
        logs = np.log(degrees[step])
        margin = np.ptp(logs) / 10
        if np.mean((logs > logs.min() + margin) & (logs < logs.max() - margin)) < BETWEEN_SHARE:
            return Standing.TWO_VALUED
        halved = int(np.searchsorted(typical, typical[step] / 2, side="right")) - 1
        if halved >= 0 and rank_correlation(degrees[step], degrees[halved]) < STEADY_CORRELATION:
            return Standing.UNSTEADY
        return Standing.ADMISSIBLE

    return np.array([standing(step) for step in range(len(degrees))], np.uint8)


def outwardness(degrees: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """For each δ, how well B marks thin places: minus its rank correlation with the neighbour count.

    It is near 1 on a disc. In high dimensions it turns negative: nearly all of a record's neighbours lie
    ahead of it, so B is little more than their number, and the *central* records score highest.
    """
    return -np.array([rank_correlation(*pair) for pair in zip(degrees, counts, strict=True)])


def rank_correlation(first: np.ndarray, second: np.ndarray) -> float:
    """Spearman's correlation, 0 if either is constant. Importing scipy.stats would slow a cached check."""
    one, other = percentiles(first) - 0.5, percentiles(second) - 0.5
    return float(one @ other / (np.sqrt((one @ one) * (other @ other)) or 1))


def percentiles(values: np.ndarray) -> np.ndarray:
    """The share of `values` below each one, ties counting half."""
    _, which, copies = np.unique(values, return_inverse=True, return_counts=True)
    return ((copies.cumsum() - copies / 2) / len(values))[which]
