"""What a boundary degree is: the parts of B for every point of a disc, at every δ."""

from dataclasses import dataclass

import numpy as np

from tailkit.datasets import catalogue
from tailkit.geometry import Sweep, sweep
from tailkit.progress import Progress, silent

POINTS = 400
DELTAS = np.arange(4, 41) / 40


@dataclass(frozen=True, eq=False)
class Anatomy:
    """The sweep keeps only the quotient B = `ahead` / `behind`. The tables are δ × point."""

    points: np.ndarray
    sweep: Sweep
    attractors: np.ndarray
    ahead: np.ndarray
    behind: np.ndarray


def disc(progress: Progress = silent) -> Anatomy:
    return dissect(catalogue.training("disc", count=POINTS).points, DELTAS, progress)


def dissect(points: np.ndarray, deltas: np.ndarray, progress: Progress = silent) -> Anatomy:
    """For a few hundred points: all pairs are held at once."""
    swept = sweep(points, deltas, progress=progress)
    offsets = points[None, :] - points[:, None]
    distances, own = np.linalg.norm(offsets, axis=2), np.arange(len(points))
    # With each row in order of distance, the first of several equally crowded neighbours is the nearest.
    order = np.argsort(distances, axis=1, kind="stable")
    near = np.take_along_axis(distances, order, axis=1)
    attractors, ahead, behind = np.empty((3, len(deltas), len(points)), np.int64)
    for step, (delta, counts) in enumerate(zip(deltas, swept.counts, strict=True)):
        attractors[step] = order[own, np.argmax(counts[order] * (near < delta), axis=1)]
        side, inside = np.matvec(offsets, offsets[own, attractors[step]]), distances < delta
        ahead[step], behind[step] = (inside & (side >= 0)).sum(axis=1), (inside & (side <= 0)).sum(axis=1)
    return Anatomy(points, swept, attractors, ahead, behind)
