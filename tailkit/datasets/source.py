"""All that is needed to get the same records again."""

import math
import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, fields
from numbers import Integral, Real
from pathlib import Path
from typing import Any, Self

import numpy as np

from tailkit.datasets.catalogue import CATALOGUE, MAX_SEED
from tailkit.errors import InputError
from tailkit.paths import home

_WHOLE_NUMBERS = {
    "window": (1, 10**9),
    "stride": (1, 10**9),
    "burst": (0, 10**9),
    "component": (1, 10**9),
    "folds": (2, 100),
    "fold": (0, 99),
    "count": (1, 10**9),
    "seed": (0, MAX_SEED),
}
_CHOICES = {
    "orientation": ("rows", "columns"),
    "decimal": ("point", "comma"),
    "dates": ("day-first", "month-first"),
    "size": ("quick", "thesis"),
}
_SIMULATION_FIELDS = {"count", "seed", "size", "parameters"}
_SERIES_FIELDS = {"count", "seed", "size", "window", "stride", "missing", "fold", "folds"}


@dataclass(frozen=True)
class Source:
    """A built-in set or a file, with the choices that turn it into records. None lets the data decide.

    Attributes:
        name: a built-in name, or a path.
        column: the column or variable, by name or by number from 1.
        window: samples in each record cut from a series.
        stride: samples from one window's start to the next; by default the window.
        missing: numbers or words that mark a missing value.
        real: numbers that look like such markers, and are measurements.
        orientation: whether a matrix has its records in "rows" or "columns".
        component: the one channel to keep of a three-dimensional array, from 1.
        time: the time column, or "none" to take the rows as evenly spaced and in order.
        group: the column that names each row's series (a particle, a station), or "none".
        burst: samples in each of the bursts that are joined end to end, or 0 for one unbroken series.
        decimal: "point" or "comma".
        dates: "day-first" or "month-first".
        fold: which of the `folds` parts is held out, from 0.
        count: how many records to simulate, or to take from the start of a file.
        seed: of the simulation, or of the split.
        size: "quick" or "thesis".
        parameters: a simulator's settings, as (name, value) pairs.
    """

    name: str
    column: str | None = None
    window: int | None = None
    stride: int | None = None
    missing: tuple[float | str, ...] = ()
    real: tuple[float | str, ...] = ()
    orientation: str | None = None
    component: int | None = None
    time: str | None = None
    group: str | None = None
    burst: int | None = None
    decimal: str | None = None
    dates: str | None = None
    fold: int = 0
    folds: int = 5
    count: int | None = None
    seed: int = 0
    size: str = "quick"
    parameters: tuple[tuple[str, Any], ...] = ()

    def __post_init__(self) -> None:
        for field in fields(self):
            value = getattr(self, field.name)
            unset = value is None and field.name != "name"
            object.__setattr__(self, field.name, field.default if unset else _checked(field.name, value))
        if self.fold >= self.folds:
            raise InputError(f"With {self.folds} folds, the fold is from 0 to {self.folds - 1}.")
        given = self.to_json().keys() - {"name"}
        if not self.builtin:
            unfit = given & {"size", "parameters"}
        else:
            unfit = given - (_SIMULATION_FIELDS if self.simulated else _SERIES_FIELDS)
        if unfit:
            raise InputError(f"{self.label} takes no {' or '.join(sorted(unfit))}.")

    @property
    def builtin(self) -> bool:
        return self.name in CATALOGUE

    @property
    def simulated(self) -> bool:
        return self.builtin and CATALOGUE[self.name].series is None

    @property
    def is_upload(self) -> bool:
        return not self.builtin and Path(os.path.realpath(self.name)).parent.parent == home("uploads")

    @property
    def label(self) -> str:
        """A short name for people. It may hold the user's own text."""
        if self.builtin:
            return CATALOGUE[self.name].title
        return Path(self.name).name + (f": {self.column}" if self.column else "")

    @property
    def simulation(self) -> dict[str, Any]:
        """The keyword arguments of the catalogue's functions."""
        return {name: getattr(self, name) for name in _SIMULATION_FIELDS}

    def to_json(self) -> dict[str, Any]:
        """The fields that differ from their defaults."""
        given = {f.name: value for f in fields(self) if (value := getattr(self, f.name)) != f.default}
        return {
            name: dict(value) if name == "parameters" else list(value) if isinstance(value, tuple) else value
            for name, value in given.items()
        }

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> Self:
        if not isinstance(stored, Mapping) or "name" not in stored:
            raise InputError("A source needs a name: a built-in set or a file.")
        known = [field.name for field in fields(cls)]
        if unknown := stored.keys() - known:
            raise InputError(f"Unknown option {min(unknown)!r}. Choose from {', '.join(known[1:])}.")
        return cls(**stored)

    def arguments(self) -> list[str]:
        """The words that name this source on the command line."""
        given = self.to_json()
        words = [given.pop("name")]
        for name, value in given.pop("parameters", {}).items():
            words += ["--parameter", f"{name}={value}"]
        for name, value in given.items():
            for item in value if isinstance(value, list) else [value]:
                words += [f"--{name}", str(item)]
        return words


def _checked(field: str, value: Any) -> Any:
    """The field's one spelling, so that equal sources compare and hash as equal."""
    if field == "name":
        return _name(value)
    if field == "parameters":
        return _parameters(value)
    if field in ("missing", "real"):
        several = isinstance(value, list | tuple | set | np.ndarray)
        return tuple(dict.fromkeys(_marker(field, item) for item in (value if several else [value])))
    if field in _WHOLE_NUMBERS:
        low, high = _WHOLE_NUMBERS[field]
        if isinstance(value, bool) or not isinstance(value, Integral) or not low <= int(value) <= high:
            raise InputError(f"The {field} must be a whole number from {low} to {high:,}, not {value!r}.")
        return int(value)
    if field in _CHOICES:
        if not isinstance(value, str) or value.lower() not in _CHOICES[field]:
            raise InputError(f"For {field}, choose {' or '.join(_CHOICES[field])}, not {value!r}.")
        return value.lower()
    if not isinstance(value, str | Integral):
        raise InputError(f"The {field} must be a name or a number, not {value!r}.")
    return str(value)


def _name(value: Any) -> str:
    if not isinstance(value, str | os.PathLike) or not str(value).isprintable() or not str(value).strip():
        raise InputError(f"Name a file, or one of the built-in sets: {', '.join(CATALOGUE)}.")
    if (
        isinstance(value, str)
        and value.lower() in CATALOGUE
        and (value.islower() or not Path(value).exists())
    ):
        return value.lower()
    if re.match(r"\w\w+://", str(value)):
        raise InputError("tailkit reads no URL. Download the file, and give its path.")
    # Path.expanduser raises on an unknown user.
    return str(Path(os.path.expanduser(value)).absolute())  # noqa: PTH111


def _marker(field: str, value: Any) -> float | str:
    try:
        number = float(value)
    except ValueError, TypeError, OverflowError:
        number = math.nan
    if math.isfinite(number):
        return number
    if field == "real" or not isinstance(value, str | Real):
        raise InputError(f"The {field} values must be numbers, not {value!r}.")
    return str(value).strip()


def _parameters(value: Any) -> tuple[tuple[str, Any], ...]:
    try:
        given = dict(value)
    except (ValueError, TypeError) as error:
        raise InputError("Give the parameters as names with values.") from error
    if not all(isinstance(name, str) and isinstance(item, str | Real) for name, item in given.items()):
        raise InputError("Each parameter must be a number or a word.")
    plain = {name: item.item() if isinstance(item, np.generic) else item for name, item in given.items()}
    return tuple(sorted(plain.items()))
