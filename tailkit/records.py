"""A set of records, the one form in which data moves through tailkit."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from tailkit import cache
from tailkit.errors import InputError

BATCH_VALUES = 2**21
"""How many values a pass over a large set holds at once."""


@dataclass(frozen=True, eq=False)
class Records:
    """Records of equal length, all finite.

    Attributes:
        values: records × samples, or records × samples × channels; float32 or float64, read-only.
        name: what was measured. It may be the user's own text.
        unit: the unit of the values, or "".
        spacing: the step between samples, in `spacing_unit`.
        groups: an integer for each record. Records of one group (a solution, a particle, a block of a
            long series) depend on each other. By default each record is its own group.
        starts: for windows of a series, each one's first sample. Windows less than a window's length
            apart overlap.
        severity: a score for each record that stands in for max|Δτ|, as for points in the plane.
        origin: where the data came from, with its credit.
        notes: one sentence for everything that was dropped, reordered or assumed.
    """

    values: np.ndarray
    name: str = "data"
    unit: str = ""
    spacing: float = 1.0
    spacing_unit: str = "samples"
    groups: np.ndarray = field(default_factory=lambda: np.empty(0, np.int64))
    starts: np.ndarray | None = None
    severity: np.ndarray | None = None
    origin: str = ""
    notes: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        values = numeric_array(self.values).view()
        # A sum would overflow on large finite values; the extremes carry any NaN and need no scratch array.
        if not (np.isfinite(values.min()) and np.isfinite(values.max())):
            where = np.argwhere(~np.isfinite(values))[0]
            raise InputError(
                f"Record {where[0]}, sample {where[1]} (counting from 0) is {values[tuple(where)]}. "
                "Every value must be finite."
            )
        values.flags.writeable = False
        object.__setattr__(self, "values", values)
        if self.groups is None or np.size(self.groups) == 0:
            object.__setattr__(self, "groups", np.arange(len(values)))
        for label in ("groups", "starts", "severity"):
            if (given := getattr(self, label)) is None:
                continue
            if np.shape(given) != (len(values),):
                raise InputError(
                    f"There are {len(values):,} records, but {label} has the shape {np.shape(given)}."
                )
            object.__setattr__(self, label, np.asarray(given))

    def __len__(self) -> int:
        return len(self.values)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> np.ndarray:
        return np.array(self.values, dtype=dtype, copy=copy)

    @property
    def length(self) -> int:
        """Samples in each record."""
        return self.values.shape[1]

    @property
    def points(self) -> np.ndarray:
        """Each record as one point: records × (samples · channels)."""
        return self.values.reshape(len(self), -1)

    @cached_property
    def fingerprint(self) -> str:
        """A digest of the values, for cache keys."""
        return cache.fingerprint(self.values)

    def take(self, rows: np.ndarray | slice) -> Self:
        """The records at these indices, or under this mask."""
        return replace(
            self,
            values=self.values[rows],
            groups=self.groups[rows],
            starts=None if self.starts is None else self.starts[rows],
            severity=None if self.severity is None else self.severity[rows],
        )

    def batches(self) -> Iterator[Records]:
        """The set in consecutive pieces of bounded size."""
        return (self.take(rows) for rows in batch_slices(self.values))


@dataclass(frozen=True, eq=False)
class RecordStream:
    """A set too large to hold. Each call of `batches` yields the same records again.

    Group labels are shared across batches. `key` identifies the content, as JSON.
    """

    count: int
    batches: Callable[[], Iterator[Records]]
    key: list[Any]

    def __len__(self) -> int:
        return self.count


def numeric_array(x: ArrayLike) -> np.ndarray:
    """`x` as a float array of records × samples (× channels), not copied if it is one already."""
    if np.ma.is_masked(x):
        raise InputError("The array has masked values. Remove the records that hold them.")
    try:
        values = np.asarray(x)
    except ValueError as error:
        raise InputError("The records must all have the same length.") from error
    if values.dtype.kind not in "fiub":
        raise InputError(f"The records must be real numbers, not {values.dtype}.")
    if values.ndim not in (2, 3):
        raise InputError(
            f"Expected records × samples, got the shape {values.shape}. "
            "To cut one long series into records, use tailkit.load(series, window=...)."
        )
    if values.size == 0:
        raise InputError(f"The data is empty: its shape is {values.shape}.")
    return values if values.dtype in (np.float32, np.float64) else values.astype(np.float64)


def as_records(x: Records | ArrayLike) -> Records:
    """Accept an array wherever records are expected."""
    return x if isinstance(x, Records) else Records(numeric_array(x))


def batch_slices(values: np.ndarray) -> Iterator[slice]:
    """Slices of rows that each hold about `BATCH_VALUES` values."""
    rows = max(1, BATCH_VALUES // values[0].size)
    return (slice(start, start + rows) for start in range(0, len(values), rows))
