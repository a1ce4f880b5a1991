"""A table's chosen column as a signal, with its times and groups."""

import re
import unicodedata
from dataclasses import replace
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tailkit.datasets.readers import clocks, dates
from tailkit.datasets.readers.cells import is_text, numbers
from tailkit.datasets.readers.table import ALL_COLUMNS, Table
from tailkit.datasets.signal import Clock, Question, Signal, listed, require_size
from tailkit.datasets.source import Source
from tailkit.errors import InputError
from tailkit.progress import Progress, part
from tailkit.wording import counted

type Columns = dict[int, pa.ChunkedArray]


def signal_from(table: Table, wanted: str | None, source: Source, progress: Progress) -> Signal:
    if source.component not in (None, 1):
        raise InputError("A component belongs to a three-dimensional array. In a table, choose a column.")
    use = table.selection(wanted, source)
    notes = list(table.notes)
    needed = sorted({*use.signals, *use.time.values(), *use.groups, *use.flags})
    columns = dict(zip(needed, table.fetch(needed, part(progress, 0, 0.8), notes), strict=True))
    first, rows = use.signals[0], len(columns[needed[0]])
    require_size((len(use.signals), rows), "The table", "Save it as .npy, and pass --count.")

    progress(0.8, "Reading numbers")
    clock = _clock(table, use.time, columns, source, notes) if use.time else None
    name = table.names[first] if len(use.signals) == 1 else ALL_COLUMNS
    cells = [columns[index] for index in use.signals]
    values = numbers(cells, name, source, table.comma_is_likely, notes).reshape(len(cells), rows)
    if clock is not None and not (timed := np.isfinite(clock.times)).all():
        lost = np.flatnonzero(~timed & ~np.isnan(values).all(axis=0))
        notes += _untimed(lost, columns[min(use.time.values())], clock.name)
        values, clock = values[:, timed], replace(clock, times=clock.times[timed])
        columns = {index: columns[index].filter(timed) for index in (*use.groups, *use.flags)}
    if len(use.signals) > 1:
        return _matrix(values, clock, source, notes)

    timing = f"with times from {clock.name!r}" if clock else "taken as evenly spaced and in order"
    notes.insert(0, f"Read {counted(values.size, 'row')} of {name!r}, {timing}.")
    notes += [note for index in use.flags for note in _flagged(columns[index], table.names[index])]
    labels = _labels({table.names[index]: columns[index] for index in use.groups}, bool(source.group), notes)
    series = _without_total(values[0], notes)
    bare, unit = _name_and_unit(name) if table.headers[first] else (Path(source.name).stem, "")
    return Signal(series, bare, table.units[first] or unit, clock, labels, tuple(notes))


def _clock(table: Table, time: dict[str, int], columns: Columns, source: Source, notes: list[str]) -> Clock:
    def parsed(part: str, index: int) -> np.ndarray:
        if part in ("date", "clock"):
            return dates.seconds(columns[index], table.sample(index), source, notes)
        times = numbers([columns[index]], table.names[index], source, table.comma_is_likely, None)
        return times.astype(np.float64, copy=False)

    name = " ".join(table.names[index] for index in sorted(time.values()))
    with np.errstate(over="ignore", invalid="ignore"):
        parts = {part: parsed(part, index) for part, index in time.items()}
        return clocks.clock(parts, name, table.units[min(time.values())])


def _untimed(lost: np.ndarray, times: pa.ChunkedArray, name: str) -> list[str]:
    """A few rows with a value and no time are dropped, and many are refused."""
    if not len(lost):
        return []
    example = (times[lost[0]].as_py() or "")[:40] if is_text(times) else ""
    problem = f"no readable time in {name!r}, such as {example!r} in data row {lost[0] + 1:,}"
    if len(lost) > 0.05 * len(times):
        raise Question(
            f"There are {counted(len(lost), 'row')} with {problem}. Write times like 2024-01-31 12:00:00.",
            "Or pass --time none if the rows are evenly spaced and in order.",
            {"Take the rows as evenly spaced": {"time": "none"}},
        )
    return [f"Dropped {counted(len(lost), 'row')} with {problem}."]


def _matrix(by_column: np.ndarray, clock: Clock | None, source: Source, notes: list[str]) -> Signal:
    name = Path(source.name).stem
    if by_column.shape[1] == 1:
        return Signal(by_column.ravel(), name, notes=("Read the one row as a series.", *notes))
    columns = source.orientation == "columns" or (source.orientation is None and clock is not None)
    values = by_column if columns else by_column.T
    note = f"Read each of {counted(len(values), 'column' if columns else 'row')} as a record."
    return Signal(values, name, clock=clock if columns else None, notes=(note, *notes))


def _labels(columns: dict[str, pa.ChunkedArray], asked_for: bool, notes: list[str]) -> np.ndarray | None:
    """A number for each row's group, or None if these columns form no groups."""
    labels, used = None, []
    for name, column in columns.items():
        encoded = pc.dictionary_encode(column, null_encoding="encode").combine_chunks()
        if not (len(column) and (asked_for or 1 < len(encoded.dictionary) <= len(column) / 4)):
            continue
        seen: dict[str, int] = {}
        spellings = (unicodedata.normalize("NFKC", str(each)).strip() for each in encoded.dictionary)
        codes = np.array([seen.setdefault(each, len(seen)) for each in spellings])[encoded.indices.to_numpy()]
        labels = codes if labels is None else np.unique(labels * len(seen) + codes, return_inverse=True)[1]
        used.append(name)
    if labels is None or not labels.any():
        return None
    notes.append(f"Grouped by {listed(used)}: {counted(labels.max() + 1, 'group')}, each kept whole.")
    return labels


def _flagged(flags: pa.ChunkedArray, name: str) -> list[str]:
    if not is_text(flags):
        return []
    count = pc.sum(pc.match_substring_regex(flags, "(?i)missing|fill|interp")).as_py() or 0
    note = f"{name!r} flags {counted(count, 'value')} as missing or filled in. Those with a number were kept."
    return [note] if count else []


def _name_and_unit(name: str) -> tuple[str, str]:
    found = re.fullmatch(r"(.+?) ?[(\[]((?!column )[^():\[\]]{1,24})[)\]]", name[:200])
    return (found[1], found[2]) if found else (name, "")


def _without_total(values: np.ndarray, notes: list[str]) -> np.ndarray:
    """A spreadsheet's sum below the column would be its most extreme value."""
    if len(values) < 10 or not abs(last := values[-1]) / 2 > np.nanmax(np.abs(values[-10:-1]), initial=0):
        return values
    with np.errstate(over="ignore", invalid="ignore"):
        is_sum = np.isclose(last, np.nansum(values[:-1]), rtol=1e-6, atol=0)
    if not (is_sum and abs(last) > np.nanmax(np.abs(values[:-1]), initial=0) > 0):
        return values
    notes.append(f"The last value, {last:.9g}, is the sum of the others, and was read as missing.")
    return np.append(values[:-1], np.nan)
