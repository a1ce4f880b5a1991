"""Admissible δ: how well B finds the two edges of a crescent, whose true shape is known."""

from dataclasses import dataclass

import numpy as np

from tailkit.datasets import catalogue
from tailkit.datasets.simulators.plane import BITE_CENTRE, BITE_RADIUS
from tailkit.geometry import Standing, Sweep, sweep
from tailkit.progress import Progress, silent

POINTS = 1500
DELTAS = np.append(np.geomspace(0.025, 1.2, 36), np.linspace(1.26, 1.62, 10))
EDGE, DEEP = 0.03, 0.12
"""A point is on an edge if it is within `EDGE` of it, and deep if both are further than `DEEP`."""


@dataclass(frozen=True, eq=False)
class Crescent:
    """`outer`, `hollow` and `deep` hold, for each δ, the median B on the two edges and far from both."""

    points: np.ndarray
    sweep: Sweep
    outer: np.ndarray
    hollow: np.ndarray
    deep: np.ndarray

    @property
    def examples(self) -> tuple[int, int, int]:
        """Three steps: too small, the admissible δ that best marks the hollow, and too large."""
        standings = self.sweep.standings
        small, large = (np.flatnonzero(standings == kind) for kind in (Standing.SPARSE, Standing.CROWDED))
        right = np.argmax(self.sweep.admissible * self.hollow / self.deep)
        return int(small[len(small) // 2]), int(right), int(large[len(large) // 2])


def crescent(progress: Progress = silent) -> Crescent:
    points = catalogue.training("crescent", count=POINTS).points
    swept = sweep(points, DELTAS, progress=progress)
    to_outer = 1 - np.linalg.norm(points, axis=1)
    to_hollow = np.linalg.norm(points - (BITE_CENTRE, 0), axis=1) - BITE_RADIUS
    places = to_outer < EDGE, to_hollow < EDGE, np.minimum(to_outer, to_hollow) > DEEP
    return Crescent(points, swept, *(np.median(swept.degrees[:, place], axis=1) for place in places))
