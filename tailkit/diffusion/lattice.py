"""Data that takes only certain values, such as an index or a coarse gauge's readings."""

from dataclasses import dataclass
from typing import Self

import numpy as np

_REPEATS = 5
_QUANTISED_SHARE = 0.95
_PILE_SHARE = 0.005


@dataclass(frozen=True, eq=False)
class Lattice:
    """The training set's distinct values, in the data's units, and how often each occurs."""

    values: np.ndarray
    counts: np.ndarray

    @classmethod
    def of(cls, training: np.ndarray) -> Self | None:
        """None unless nearly all values are repeats."""
        values, counts = np.unique(training, return_counts=True)
        quantised = counts[counts >= _REPEATS].sum() > _QUANTISED_SHARE * training.size
        # Any large enough set of float32 values has repeats, which say nothing about the data.
        return cls(values, counts) if quantised and len(values) <= 4096 else None

    def snap(self, generated: np.ndarray) -> np.ndarray:
        """Round to the nearest training value where that one is common. Values past the training range
        stay there, unless the training values pile up at that end, as rainfall does at zero."""
        nearest = np.searchsorted(self.values[:-1] + np.diff(self.values) / 2, generated)
        piled = self.counts[[0, -1]] > _PILE_SHARE * self.counts.sum()
        inside = (piled[0] | (generated >= self.values[0])) & (piled[1] | (generated <= self.values[-1]))
        rounded = inside & (self.counts[nearest] >= _REPEATS) & np.isfinite(generated)
        return np.where(rounded, self.values[nearest], generated)
