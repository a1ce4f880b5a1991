"""Data that takes only certain values, such as an index or a coarse gauge's readings."""

from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import Self

import numpy as np

_REPEATS = 5
_QUANTISED_SHARE = 0.95
_PILE_SHARE = 0.005


@dataclass(frozen=True, eq=False)
class Lattice:
    """The training set's distinct values, in the data's units, and how often each occurs.

    Like a gauge, a generated record holds its reading until it has moved by more than `dead_band`.
    """

    values: np.ndarray
    counts: np.ndarray
    dead_band: np.ndarray = field(default_factory=lambda: np.zeros(1))

    @classmethod
    def of(cls, training: np.ndarray) -> Self | None:
        """None unless nearly all values are repeats."""
        values, counts = np.unique(training, return_counts=True)
        common = counts[counts >= _REPEATS]
        quantised = common.sum() > _QUANTISED_SHARE * training.size
        # Any large enough set of float32 values has repeats, which say nothing about the data.
        return cls(values, counts) if quantised and len(common) <= 4096 else None

    def with_dead_band(self, trial: np.ndarray, training: np.ndarray) -> Self:
        """With the narrowest band at which the trial records stand still about as often as training ones."""
        steps = np.abs(np.diff(training, axis=1))
        moving = np.mean(steps > 0) if steps.size else 0
        bands = np.median(steps[steps > 0]) * np.geomspace(1 / 16, 2, 11) if 0 < moving < 0.5 else []
        for band in (0, *bands):
            lattice = replace(self, dead_band=np.array([float(band)]))
            if not len(bands) or np.mean(np.diff(lattice.snap(trial), axis=1) != 0) < 1.15 * moving:
                break
        return lattice

    def snap(self, generated: np.ndarray) -> np.ndarray:
        """Round to the nearest training value where that one is common. Values past the training range
        stay there, unless the training values pile up at that end, as rainfall does at zero."""
        if self.dead_band.any():
            generated = generated.copy()
            for last, reading in pairwise(np.moveaxis(generated, 1, 0)):
                np.copyto(reading, last, where=np.abs(reading - last) <= self.dead_band)
        nearest = np.searchsorted(self.values[:-1] + np.diff(self.values) / 2, generated)
        piled = self.counts[[0, -1]] > _PILE_SHARE * self.counts.sum()
        inside = (piled[0] | (generated >= self.values[0])) & (piled[1] | (generated <= self.values[-1]))
        rounded = inside & (self.counts[nearest] >= _REPEATS) & np.isfinite(generated)
        return np.where(rounded, self.values[nearest], generated)
