"""What a reader hands over: measurements as they stand in the file, before any window is cut."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from tailkit.errors import InputError

MAX_VALUES = 2**28
"""The most values that are read from a file or cut into windows: 2 GiB in float64."""


@dataclass(frozen=True, eq=False)
class Clock:
    """The time of each sample: seconds since 1970 if `dated`, else in `unit`. NaN where unknown."""

    times: np.ndarray
    name: str
    unit: str = "s"
    dated: bool = False


@dataclass(frozen=True, eq=False)
class Signal:
    """One variable in file order.

    Attributes:
        values: one series, or records × samples (× channels); NaN where missing.
        clock: the times along the samples.
        labels: for one series, an integer for each sample, naming the group that it belongs to.
    """

    values: np.ndarray
    name: str
    unit: str = ""
    clock: Clock | None = None
    labels: np.ndarray | None = None
    notes: tuple[str, ...] = ()


class Question(InputError):
    """Input that only the user can settle.

    `remedy` names the options that do so. Each of `answers` is a label, with the `Source` fields it sets.
    """

    def __init__(
        self, problem: str, remedy: str = "", answers: dict[str, dict[str, Any]] | None = None
    ) -> None:
        super().__init__(f"{problem} {remedy}".strip())
        self.problem, self.answers = problem, answers or {}


def require_size(shape: Sequence[int], what: str, remedy: str) -> None:
    if (size := math.prod(map(int, shape))) > MAX_VALUES:
        raise InputError(f"{what} would hold {size:,} values, and the limit is {MAX_VALUES:,}. {remedy}")


def listed(items: Sequence[str], most: int = 40) -> str:
    """Users' names for a message, quoted and of bounded length."""
    shown = ", ".join(repr(item[:80]) for item in items[:most])
    return shown + (f" and {len(items) - most:,} more" if len(items) > most else "")


def require_bytes(size: int, limit: int, path: Path, remedy: str) -> None:
    if size > limit:
        raise InputError(
            f"{path.name} holds {size / 2**30:,.1f} GiB, "
            f"and the limit for its kind is {limit / 2**30:g} GiB. {remedy}"
        )
