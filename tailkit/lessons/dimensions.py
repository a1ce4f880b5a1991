"""High dimensions: one hyperball whose points keep their radii while their directions gain room."""

from dataclasses import dataclass

import numpy as np

from tailkit.datasets import catalogue
from tailkit.geometry import Sweep, sweep
from tailkit.geometry.distances import distances_from
from tailkit.geometry.shares import Shares, interior_shares
from tailkit.observables import extreme_cutoff
from tailkit.progress import Progress, part, silent

POINTS = 1000
DIMENSIONS = (2, 3, 4, 5, 6, 8, 12, 16, 32, 64, 128, 256, 512, 2000)


@dataclass(frozen=True, eq=False)
class Ball:
    """The hyperball in one dimension, with a `sweep` and `shares` of a single δ.

    Attributes:
        flat: the points in a plane, each at its true distance from the centre and from the watched extreme.
        distances: from the watched extreme to every other point.
    """

    dimension: int
    sweep: Sweep
    shares: Shares
    flat: np.ndarray
    distances: np.ndarray


@dataclass(frozen=True, eq=False)
class Hyperballs:
    """A point's severity is its radius, so the `extreme` points are the outermost in every dimension.

    `delta` is the one recommended in the plane, and `watched` is the extreme of median radius.
    """

    radii: np.ndarray
    extreme: np.ndarray
    watched: int
    delta: float
    balls: tuple[Ball, ...]


def hyperballs(progress: Progress = silent) -> Hyperballs:
    whole = catalogue.training("hyperball", count=POINTS, parameters={"dimension": DIMENSIONS[-1]}).points
    radii = np.linalg.norm(whole, axis=1).astype(np.float64)
    extreme = radii > extreme_cutoff(radii)
    watched = int(np.argsort(radii)[-(extreme.sum() // 2) - 1])
    plane = sweep(lowered(whole, 2), 32, progress=part(progress, 0, 0.3))
    delta = float(plane.deltas[plane.recommended])

    def ball(dimension: int) -> Ball:
        progress(0.3 + 0.7 * DIMENSIONS.index(dimension) / len(DIMENSIONS), f"Dimension {dimension:,}")
        points = lowered(whole, dimension)
        swept = sweep(points, [delta])
        shares = interior_shares(swept, extreme, np.arange(POINTS))
        distances = np.delete(distances_from(points, points[watched]), watched)
        return Ball(dimension, swept, shares, flattened(points, watched), distances)

    return Hyperballs(radii, extreme, watched, delta, tuple(map(ball, DIMENSIONS)))


def lowered(points: np.ndarray, dimension: int) -> np.ndarray:
    """The same radii in fewer dimensions. A uniform direction's first coordinates point uniformly too."""
    kept = points[:, :dimension].astype(np.float64)
    return kept * np.sqrt(np.vecdot(points, points) / np.vecdot(kept, kept))[:, None]


def flattened(points: np.ndarray, watched: int) -> np.ndarray:
    """Each point turned about the line from the centre to the watched one, into a plane through that line."""
    axis = points[watched] / np.linalg.norm(points[watched])
    along = points @ axis
    across = np.sqrt(np.maximum(np.vecdot(points, points) - along**2, 0))
    # Either side of the line would do. This choice leaves a set in the plane as it is, but for a rotation.
    side = axis[0] * points[:, 1] - axis[1] * points[:, 0]
    return np.column_stack([along, np.copysign(across, side)])
