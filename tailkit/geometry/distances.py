"""A set of points prepared for distances: one Gram matrix, made in blocks of rows."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import xxhash

from tailkit.errors import InputError
from tailkit.records import batch_slices

BLOCK_PAIRS = 2**25
"""The most products that one block of rows holds."""
BLOCK_ROWS = 512
MOST_RECORDS = 200_000
LIMIT = 1e100
"""Squares of values that differ by more than this, or by less than its inverse, could leave float64."""


@dataclass(frozen=True, eq=False)
class Cloud:
    """The distinct points of a set, in the order of their first appearance.

    Attributes:
        values: all the records in float64, records × coordinates.
        rows: for each point, its first record.
        point_of: for each record, its point.
        weights: for each point, how many records equal it.
        shifted: the points in float64, moved near the origin so that their products lose few digits.
        norms: the squared lengths of `shifted`.
    """

    values: np.ndarray
    rows: np.ndarray
    point_of: np.ndarray
    weights: np.ndarray
    shifted: np.ndarray
    norms: np.ndarray

    @classmethod
    def of(cls, points: np.ndarray) -> Self:
        require_workable_size(points)
        # The kernels would be compiled again for any other kind of array.
        values = np.ascontiguousarray(points, np.float64).view()
        values.flags.writeable = False
        seen: dict[bytes, int] = {}
        # Adding zero turns −0 into +0.
        digests = (xxhash.xxh3_128_digest((row + 0).data) for row in values)
        point_of = np.array([seen.setdefault(digest, len(seen)) for digest in digests])
        _, rows, weights = np.unique(point_of, return_index=True, return_counts=True)
        centre = np.median(values[rows[:: len(rows) // 32 + 1]], axis=0)
        shifted = np.empty((len(rows), values.shape[1]))
        for batch in batch_slices(shifted):
            np.subtract(values[rows[batch]], centre, out=shifted[batch])
        return cls(values, rows, point_of, weights, shifted, np.vecdot(shifted, shifted))

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def rounding(self) -> float:
        """A bound on the error of ⟨p, q⟩ as a share of ‖p‖·‖q‖, in any order of summation."""
        return (self.values.shape[1] + 16) * float(np.finfo(np.float64).eps)

    @property
    def coordinates(self) -> tuple[np.ndarray, np.ndarray, np.ndarray, float]:
        """The leading arguments of the kernels."""
        return self.values, self.rows, self.norms, self.rounding

    @property
    def block_rows(self) -> int:
        return int(np.clip(BLOCK_PAIRS // len(self), 1, BLOCK_ROWS))

    def blocks(self) -> list[slice]:
        return [
            slice(start, min(start + self.block_rows, len(self)))
            for start in range(0, len(self), self.block_rows)
        ]

    def gram(self, points: slice | np.ndarray, first_column: int = 0) -> np.ndarray:
        return self.shifted[points] @ self.shifted[first_column:].T


def require_workable_size(values: np.ndarray) -> None:
    if len(values) > MOST_RECORDS:
        raise InputError(
            f"Geometry compares every pair of records and takes at most {MOST_RECORDS:,}, not "
            f"{len(values):,}. Use a longer window or stride, or pass a part of the set."
        )
    spread = float(values.max()) - float(values.min())
    if spread > LIMIT or 0 < spread < 1 / LIMIT:
        raise InputError(
            f"The values span {spread:.3g}, and distances need a span between {1 / LIMIT:g} and {LIMIT:g}. "
            "Change their unit."
        )


def distances_from(points: np.ndarray, centre: np.ndarray) -> np.ndarray:
    offsets = (points[batch] - centre for batch in batch_slices(points))
    return np.sqrt(np.concatenate([np.vecdot(offset, offset) for offset in offsets]))


def outward_order(points: np.ndarray, centre: np.ndarray) -> np.ndarray:
    """The points from the centre outwards, in an order that depends on neither their own nor their unit."""
    radii = distances_from(points, centre)
    # Radii that differ by rounding alone are told apart along a fixed direction.
    direction = np.random.default_rng(0).standard_normal(size=(points.shape[1],)).astype(points.dtype)
    return np.lexsort((points @ direction, np.round(radii / (np.median(radii) or 1), 9)))
