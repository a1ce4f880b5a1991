"""Intervals from resampling independent groups.

Each draw gives every block of groups a weight from Exp(1): the Bayesian bootstrap. No resampling can
show an event that a set happens to lack, so the upper end is drawn with one more group, of the size in
which events come. For independent values that gives the exact Poisson interval, at a count of zero too.
"""

from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from tailkit.tails.sets import BLOCKS

DRAWS = 1000
# Each role is resampled with its own stream of random numbers.
REFERENCE, TRAINING, GENERATED, SURROGATE, HALF = range(5)


@dataclass(frozen=True, eq=False)
class Interval:
    """Estimates with the ends of their intervals."""

    value: np.ndarray
    low: np.ndarray
    high: np.ndarray

    def __getitem__(self, index: int | slice | np.ndarray) -> Interval:
        return Interval(self.value[index], self.low[index], self.high[index])

    def scaled(self, factor: float | np.ndarray, offset: float = 0.0) -> Interval:
        value, *ends = (factor * x + offset for x in (self.value, self.low, self.high))
        return Interval(value, *(ends[::-1] if np.all(factor < 0) else ends))


@dataclass(frozen=True, eq=False)
class Estimate:
    """Some estimates, and draws × estimates for the lower and for the upper ends of their intervals."""

    value: np.ndarray
    low: np.ndarray
    high: np.ndarray

    def __truediv__(self, other: Estimate) -> Estimate:
        with np.errstate(all="ignore"):
            low, high = self.low / other.high, self.high / other.low
            return Estimate(
                self.value / other.value,
                np.where(np.isnan(low), 0, low),
                np.where(np.isnan(high), np.inf, high),
            )

    def interval(self, confidence: float = 0.95) -> Interval:
        outside = int(len(self.low) * (1 - confidence) / 2)
        low, high = np.sort(self.low, axis=0)[outside], np.sort(self.high, axis=0)[-1 - outside]
        return Interval(self.value, np.fmin(low, self.value), np.fmax(high, self.value))

    def inverse(self, thresholds: np.ndarray, levels: np.ndarray) -> Estimate:
        """Quantiles, from the exceedance at rising thresholds. One beyond the last threshold is infinite."""
        value, low, high = (
            _crossings(x, thresholds, levels) for x in (self.value[None], self.low, self.high)
        )
        return Estimate(value[0], low, high)


@dataclass(frozen=True, eq=False)
class Tally:
    """Means of the form sums / totals: `sums` is blocks × quantities, and `totals` has one entry a block.

    Tallies with the same `stream` get the same weights, so that draws from one set stay paired.
    """

    sums: np.ndarray
    totals: np.ndarray
    stream: int

    @property
    def mean(self) -> np.ndarray:
        with np.errstate(all="ignore"):
            return self.sums.sum(axis=0) / self.totals.sum()

    @property
    def clump(self) -> np.ndarray:
        """The size in which each quantity comes: its variance between blocks over its sum."""
        with np.errstate(all="ignore"):
            scatter = np.square(self.sums - np.outer(self.totals, self.mean)).sum(axis=0)
            return np.nan_to_num(scatter / self.sums.sum(axis=0), nan=0.0, posinf=np.inf)

    def estimate(self, least_clump: float | np.ndarray = 1.0) -> Estimate:
        weights, unseen = block_weights(self.stream)
        with np.errstate(all="ignore"):
            totals = (weights @ self.totals)[:, None]
            low = weights @ self.sums / totals
            high = low + unseen * np.maximum(self.clump, least_clump) / totals
        if np.count_nonzero(self.totals) < 2:  # one group says nothing about the scatter between groups
            low, high = np.zeros_like(low), np.full_like(high, np.inf)
        return Estimate(self.mean, low, high)


@lru_cache(maxsize=8)
def block_weights(stream: int) -> tuple[np.ndarray, np.ndarray]:
    """Draws × blocks, and draws × 1 for the group that was not seen."""
    weights = np.random.default_rng(stream).standard_exponential((DRAWS, BLOCKS + 1))
    return weights[:, 1:].copy(), weights[:, :1].copy()


def ratio(above: Tally, below: Tally, least_clump: float = 1.0) -> Estimate:
    """Either set may lack the large clumps that the other shows, so both get the larger size."""
    clump = np.maximum(np.maximum(above.clump, below.clump), least_clump)
    return above.estimate(clump) / below.estimate(clump)


def by_block(per_record: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """Records × quantities, summed into blocks × quantities."""
    return np.stack([np.bincount(groups % BLOCKS, column, BLOCKS) for column in per_record.T], axis=1)


def record_exceedance(values: np.ndarray, groups: np.ndarray, thresholds: np.ndarray, stream: int) -> Tally:
    """The share of records beyond each of the rising thresholds, given one value a record."""
    cells = groups % BLOCKS * (len(thresholds) + 1) + np.searchsorted(thresholds, values)
    counts = np.bincount(cells, minlength=BLOCKS * (len(thresholds) + 1)).reshape(BLOCKS, -1)
    totals = counts.sum(axis=1, dtype=np.float64)
    return Tally(totals[:, None] - counts.cumsum(axis=1)[:, :-1], totals, stream)


def record_quantiles(values: np.ndarray, groups: np.ndarray, levels: np.ndarray, stream: int) -> Estimate:
    """What a share `levels` of records exceed, given one value a record."""
    if len(values) == 0:
        return Estimate(levels * np.nan, np.zeros((1, len(levels))), np.full((1, len(levels)), np.inf))
    points = np.quantile(values, 1 - np.geomspace(1, 1 / len(values), 60), method="lower")
    points = np.unique([*points, *np.quantile(values, np.linspace(0, 1, 101), method="lower")])
    # With a threshold on either side of each point, interpolation follows the steps that ties make.
    thresholds = np.unique([points, np.nextafter(points, -np.inf)])
    tally = record_exceedance(values, groups, thresholds, stream)
    # The unseen group may lie below all the others as well as above.
    size = len(values) / len(np.unique(groups))
    beyond, within = (
        tally.estimate(size),
        replace(tally, sums=tally.totals[:, None] - tally.sums).estimate(size),
    )
    drawn = Estimate(beyond.value, 1 - within.high, beyond.high).inverse(thresholds, levels)
    return Estimate(np.quantile(values, 1 - levels), drawn.low, drawn.high)


def _crossings(exceedance: np.ndarray, thresholds: np.ndarray, levels: np.ndarray) -> np.ndarray:
    """Where each row falls to each level for good: all rows are bisected at once, then interpolated."""
    falling = np.maximum.accumulate(exceedance[:, ::-1], axis=1)[:, ::-1]
    rows, last = np.arange(len(falling))[:, None], len(thresholds) - 1
    above = np.zeros((len(falling), len(levels)), np.intp)
    for power in reversed(range(len(thresholds).bit_length())):
        further = above + 2**power
        above = np.where(
            (further <= last + 1) & (falling[rows, (further - 1).clip(max=last)] > levels), further, above
        )
    before, after = (above - 1).clip(min=0), above.clip(max=last)
    with np.errstate(all="ignore"):
        share = (falling[rows, before] - levels) / (falling[rows, before] - falling[rows, after])
        between = thresholds[before] + share * (thresholds[after] - thresholds[before])
    return np.select(
        [np.isnan(falling[:, :1]), above == 0, above > last], [np.nan, min(0, thresholds[0]), np.inf], between
    )
