"""One pass over a set, which keeps all that its curves and scores need."""

from dataclasses import dataclass, replace

import numpy as np

from tailkit import cache
from tailkit.observables import Observable
from tailkit.progress import Progress, silent
from tailkit.tails.grid import Grid, just_below
from tailkit.tails.resampling import Tally
from tailkit.tails.sets import BLOCKS, RecordSet, keep, usable


@dataclass(frozen=True, eq=False)
class Summary:
    """A set's observable, counted on a grid.

    Attributes:
        stream: seeds the resampling. Sets that are compared have different ones.
        at_most: blocks × cuts, the number of values that are at most each of the grid's cuts.
        totals: the number of values in each block.
        highs, lows: each record's largest and smallest value, from the centre; NaN if it has none.
        groups: each record's group.
        non_finite: how many of the set's values are NaN or infinite.
        unscored: how many records have no observable, for that reason or for want of a logarithm.
    """

    records: RecordSet
    observable: Observable
    grid: Grid
    stream: int
    at_most: np.ndarray
    totals: np.ndarray
    highs: np.ndarray
    lows: np.ndarray
    groups: np.ndarray
    non_finite: int
    unscored: int

    def exceedance(self, side: str, thresholds: np.ndarray) -> Tally:
        """The share of all values strictly beyond each threshold, which must be one of the grid's."""
        above = self.totals[:, None] - self._at_most(thresholds)
        below = self._at_most(just_below(-thresholds))
        return Tally({"both": above + below, "upper": above, "lower": below}[side], self.totals, self.stream)

    def histogram(self, edges: np.ndarray) -> Tally:
        """The share of all values in each bin. A bin includes its upper edge."""
        return Tally(np.diff(self._at_most(edges), axis=1), self.totals, self.stream)

    def maxima(self, side: str) -> np.ndarray:
        """Each record's largest magnitude on this side, and 0 if it has no wave."""
        chosen = {"both": np.fmax(self.highs, -self.lows), "upper": self.highs, "lower": -self.lows}[side]
        return np.where(np.isnan(chosen), 0.0, chosen)

    def groups_beyond(self, side: str, thresholds: np.ndarray) -> np.ndarray:
        """How many groups exceed each threshold."""
        labels, members = np.unique(self.groups, return_inverse=True)
        largest = np.full(len(labels), -np.inf)
        np.maximum.at(largest, members, self.maxima(side))
        return len(labels) - np.searchsorted(np.sort(largest), thresholds, side="right")

    def half(self, parity: int, stream: int) -> Summary:
        """Every other block of groups."""
        blocks = np.arange(BLOCKS) % 2 == parity
        rows = blocks[self.groups % BLOCKS]
        return replace(
            self,
            stream=stream,
            at_most=self.at_most * blocks[:, None],
            totals=self.totals * blocks,
            highs=self.highs[rows],
            lows=self.lows[rows],
            groups=self.groups[rows],
        )

    def _at_most(self, cuts: np.ndarray) -> np.ndarray:
        return self.at_most[:, np.searchsorted(self.grid.cuts, cuts)].astype(np.float64)


def summarise(
    records: RecordSet, observable: Observable, grid: Grid, stream: int, progress: Progress = silent
) -> Summary:
    arrays = dict(
        records.cached(
            ["summary", observable.kind, observable.lagged and observable.tau, grid.key],
            lambda: _count(records, observable, grid, progress),
        )
    )
    non_finite, unscored = arrays.pop("faults").tolist()
    return Summary(records, observable, grid, stream, non_finite=non_finite, unscored=unscored, **arrays)


def _count(records: RecordSet, observable: Observable, grid: Grid, progress: Progress) -> cache.Arrays:
    # After a cell for each cut come one for larger values and one for positions that have no wave.
    width = len(grid.cuts) + 2
    counts = np.zeros(BLOCKS * width, np.int64)
    highs, lows, labels = [np.empty(0)], [np.empty(0)], [np.empty(0, np.int64)]
    non_finite = 0
    for piece in records.pieces(progress, "Counting exceedances"):
        sound = usable(piece[0], positive=observable.kind == "log_return")
        non_finite += int(np.count_nonzero(~np.isfinite(piece[0][~sound])))
        values, groups = keep(piece, sound)
        if len(values) == 0:
            continue
        with np.errstate(over="ignore", invalid="ignore"):
            observed = observable.of(values).reshape(len(values), -1)
        if grid.centre:
            observed -= grid.centre
        highs.append(np.fmax.reduce(observed, axis=1))
        lows.append(np.fmin.reduce(observed, axis=1))
        labels.append(groups)
        np.add.at(counts, (grid.place(observed) + (groups % BLOCKS * width)[:, None]).ravel(), 1)
    at_most = counts.reshape(BLOCKS, width).cumsum(axis=1)
    return {
        "at_most": at_most[:, :-2].astype(np.min_scalar_type(at_most.max())),
        "totals": at_most[:, -2].astype(np.float64),
        "highs": np.concatenate(highs),
        "lows": np.concatenate(lows),
        "groups": np.concatenate(labels),
        "faults": np.array([non_finite, records.count - sum(map(len, labels))]),
    }
