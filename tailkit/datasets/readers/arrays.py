"""Choosing one of a file's named arrays, and turning it into a signal."""

import math
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from tailkit.datasets.readers.contents import Preview, position, which
from tailkit.datasets.signal import Clock, Signal, require_size
from tailkit.datasets.source import Source
from tailkit.datasets.timeline import DAY
from tailkit.errors import InputError
from tailkit.progress import Progress
from tailkit.wording import counted

type Index = tuple[slice | int, ...]

_TIME_NAMES = re.compile(r"t|t_.*|.*time.*|num|datenum|dates?|epoch|seconds", re.IGNORECASE)
_SINCE = re.compile(r"([a-z]+) since ", re.IGNORECASE)
_SECONDS = {
    "nanos.*|ns(ecs?)?": 1e-9,
    "micros.*|us(ecs?)?": 1e-6,
    "millis.*|ms(ecs?)?": 1e-3,
    "s|sec.*": 1.0,
    "m|min.*": 60.0,
    "h|hrs?|hours?": 3600.0,
    "d|days?": DAY,
}
_MATLAB_1970 = 719_529
_SHORTEST_SIGNAL = 16
_MOST_CHANNELS = 16


@dataclass(frozen=True)
class Variable:
    """A numeric array that has not been read yet.

    Attributes:
        fetch: reads a part, with fill values masked and scale factors applied.
        time: the name of the variable that the file gives as its time, and the axis that it runs along.
        auxiliary: a coordinate or a quality flag, which is offered only by name.
        by_column: from MATLAB, where a few long columns are a few series.
    """

    name: str
    shape: tuple[int, ...]
    fetch: Callable[[Index], np.ndarray]
    unit: str = ""
    time: tuple[str, int] | None = None
    auxiliary: bool = False
    by_column: bool = False
    notes: tuple[str, ...] = ()

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    @property
    def is_vector(self) -> bool:
        return self.size == max(self.shape, default=0)

    def read(self, index: Index | None = None) -> np.ndarray:
        """A part as floats, with NaN where it is masked."""
        index = index or (slice(None),) * len(self.shape)
        shape = [
            len(range(size)[part])
            for size, part in zip(self.shape, index, strict=True)
            if isinstance(part, slice)
        ]
        require_size(shape, repr(self.name), "Take a part of it with --count or --component.")
        values = np.asanyarray(self.fetch(index))
        if values.dtype.kind == "M":
            return (values - np.datetime64(0, "s")) / np.timedelta64(1, "s")
        narrow = values.dtype.kind == "f" and values.dtype.itemsize <= 4
        with np.errstate(over="ignore", invalid="ignore"):
            return np.ma.filled(values.astype(np.float32 if narrow else np.float64, copy=False), np.nan)


def variables_of(variable: Variable, dtype: np.dtype) -> Iterator[Variable]:
    """The real arrays in a stored one: itself, its fields, or a complex array's two parts."""
    if dtype.kind in "fiub":
        yield variable
    elif dtype.kind == "M":
        yield replace(variable, unit="seconds since 1970", auxiliary=True)
    elif dtype.kind == "c":
        for label, pick in (("real", np.real), ("imag", np.imag), ("abs", np.abs)):
            yield _derived(variable, label, pick)
    for label in dtype.names or ():
        yield from variables_of(
            _derived(variable, label, lambda values, label=label: values[label]), dtype[label]
        )


def _derived(variable: Variable, label: str, pick: Callable[..., np.ndarray]) -> Variable:
    return replace(variable, name=f"{variable.name}/{label}", fetch=lambda index: pick(variable.fetch(index)))


@dataclass(frozen=True)
class Arrays:
    """The contents of a file of named arrays."""

    variables: list[Variable]

    def preview(self, source: Source) -> Preview:
        head = {
            "variable": [variable.name for variable in self.variables],
            "shape": [
                " × ".join(f"{size:,}" for size in variable.shape) or "1" for variable in self.variables
            ],
            "unit": [variable.unit for variable in self.variables],
        }
        return Preview({each.name: sum(size > 1 for size in each.shape) for each in self._signals()}, head)

    def read(self, source: Source, progress: Progress) -> Signal:
        if source.group not in (None, "none"):
            raise InputError("A group column belongs to a table. An array's rows are its groups.")
        variable = self._chosen(source.column, "column")
        notes = list(variable.notes)
        clock, time_axis = self._clock(variable, source)
        axes = _axes(variable, source, time_axis, notes)
        index: list[slice | int] = [slice(None) if axis in axes else 0 for axis in range(len(variable.shape))]
        if source.component:
            channels = variable.shape[axes[2]] if len(axes) == 3 else 1
            if source.component > channels:
                raise InputError(f"{variable.name!r} has only {counted(channels, 'component')}.")
            if len(axes) == 3:
                index[axes.pop()] = source.component - 1
        if len(axes) > 1 and source.count and source.count < variable.shape[axes[0]]:
            index[axes[0]] = slice(source.count)
            notes.append(f"Read the first {source.count:,} of {variable.shape[axes[0]]:,} records.")
        values = variable.read(tuple(index)).transpose(np.argsort(np.argsort(axes)))
        along_time = time_axis == axes[min(1, len(axes) - 1)]
        return Signal(values, variable.name, variable.unit, clock if along_time else None, notes=tuple(notes))

    def _signals(self) -> list[Variable]:
        arrays = [variable for variable in self.variables if variable.shape and not variable.auxiliary]
        long = [variable for variable in arrays if variable.size >= _SHORTEST_SIGNAL] or arrays
        return long if len(long) < 2 else [each for each in long if not _is_time(each)] or long

    def _chosen(self, wanted: str | None, option: str) -> Variable:
        signals = self._signals()
        names = [variable.name for variable in signals]
        if not signals:
            raise InputError("The file holds no array of numbers.")
        if wanted is None:
            if len(signals) > 1:
                raise which(f"The file holds {len(signals):,} variables.", option, names)
            return signals[0]
        ranked = signals + [each for each in self.variables if each.shape and each.name not in names]
        if (found := position(wanted, [variable.name for variable in ranked])) is not None:
            return ranked[found]
        if parts := [name for name in names if name.startswith(f"{wanted}/")]:
            raise which(f"{wanted!r} has several parts.", option, parts)
        raise which(f"The file has no numeric variable {wanted!r}.", option, names)

    def _clock(self, variable: Variable, source: Source) -> tuple[Clock | None, int | None]:
        """The times that belong to a variable, and the axis that they run along."""
        if source.time and source.time.lower() == "none":
            return None, None
        if variable.time and not source.time:
            return _as_clock(self._chosen(variable.time[0], "time")), variable.time[1]
        time = self._chosen(source.time, "time") if source.time else self._time_beside(variable)
        if time is None:
            return None, None
        fitting = [axis for axis, size in enumerate(variable.shape) if size == time.size]
        if not (time.is_vector and fitting):
            raise InputError(
                f"{time.name!r} has the shape {time.shape}, which does not fit {variable.shape}."
            )
        return _as_clock(time), 1 if 1 in fitting else fitting[0]

    def _time_beside(self, variable: Variable) -> Variable | None:
        folder = variable.name.rpartition("/")[0]
        near = sorted(self.variables, key=lambda other: other.name.rpartition("/")[0] != folder)
        fitting = (other for other in near if other is not variable and other.size in variable.shape)
        return next(filter(_is_time, fitting), None)


def _is_time(variable: Variable) -> bool:
    """A name is not enough, since t may be a temperature: the values must run one way too."""
    named = _TIME_NAMES.fullmatch(variable.name.rpartition("/")[2]) or _SINCE.match(variable.unit)
    if not (named and variable.is_vector and variable.size > 2):
        return False
    steps = np.diff(variable.read((slice(1000),) * len(variable.shape)).ravel())
    return bool(max(np.mean(steps > 0), np.mean(steps < 0)) > 0.95)


def _as_clock(time: Variable) -> Clock:
    times = time.read().ravel().astype(np.float64)
    if since := _SINCE.match(time.unit):
        for spellings, seconds in _SECONDS.items():
            if re.fullmatch(spellings, since[1], re.IGNORECASE):
                # Weekdays are told apart by which ones are absent, so the epoch does not matter.
                return Clock(times * seconds, time.name, dated=True)
        return Clock(times, time.name, since[1])
    if time.by_column and 600_000 < times[0] < 800_000:
        return Clock(np.round((times - _MATLAB_1970) * DAY, 4), time.name, dated=True)
    return Clock(times, time.name, time.unit)


def _axes(variable: Variable, source: Source, time_axis: int | None, notes: list[str]) -> list[int]:
    """The stored axes that become records, samples and channels; or the one axis of a series."""
    shape = variable.shape
    long = [axis for axis, size in enumerate(shape) if size != 1]
    one_record = len(shape) == 2 and shape[0] == 1 and not variable.by_column and time_axis is None
    axes = [0, 1] if one_record or (len(shape) == 2 and source.orientation) else long or [0]
    if len(shape) == 3 and len(long) == 2 and shape[0] == 1 and shape[2] <= _MOST_CHANNELS:
        axes = [0, 1, 2]
    if len(axes) > 3:
        raise InputError(
            f"{variable.name!r} has the shape {shape}. Save it as a series, as records × samples, "
            "or as records × samples × channels."
        )
    if len(axes) == 1:
        return axes
    if source.orientation:
        samples = axes[source.orientation == "rows"]
    elif time_axis in axes:
        samples = time_axis
    else:
        narrow = len(axes) == 2 and shape[axes[1]] <= _MOST_CHANNELS and shape[axes[0]] > 50 * shape[axes[1]]
        samples = axes[not (narrow and variable.by_column)]
        if narrow and not variable.by_column:
            notes.append("Each row is a record. If each column is a series, pass --orientation columns.")
    if samples != axes[1] and not source.orientation:
        notes.append(f"Time runs along axis {samples + 1} of {variable.name!r}, whose shape is {shape}.")
    axes.remove(samples)
    return [axes[0], samples, *axes[1:]]
