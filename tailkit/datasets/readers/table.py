"""Choosing one of a table's columns, and turning it into a signal with its times and groups."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tailkit.datasets.readers import clocks, dates
from tailkit.datasets.readers.cells import is_text, numbers
from tailkit.datasets.readers.contents import Preview, position, which
from tailkit.datasets.readers.roles import Roles, roles
from tailkit.datasets.signal import Clock, Question, Signal, counted, listed, require_size
from tailkit.datasets.source import Source
from tailkit.errors import InputError
from tailkit.progress import Progress, part

ALL_COLUMNS = "all columns"
_SHOWN_ROWS, _SHOWN_COLUMNS = 8, 40


@dataclass(frozen=True)
class Table:
    """A table of which only a few rows have been read.

    Attributes:
        headers, units: "" where the file gives none.
        head, tail: the first and last rows, as text.
        fetch: reads whole columns, and adds to the notes.
    """

    headers: list[str]
    units: list[str]
    head: list[list[str]]
    fetch: Callable[[Sequence[int], Progress, list[str]], list[pa.ChunkedArray]]
    tail: Sequence[list[str]] = ()
    comma_is_likely: bool = False
    notes: tuple[str, ...] = ()

    @cached_property
    def names(self) -> list[str]:
        """One name for each column, all different."""
        uses = Counter(self.headers)
        return [
            header
            if header and uses[header] == 1
            else f"{header} (column {number})"
            if header
            else f"column {number}"
            for number, header in enumerate(self.headers, 1)
        ]

    @cached_property
    def roles(self) -> Roles:
        return roles(self.headers, self.head, self.tail)

    @property
    def choices(self) -> list[str]:
        signals = [self.names[column] for column in self.roles.signals]
        return [ALL_COLUMNS] if self.roles.is_matrix else signals + [ALL_COLUMNS] * (len(signals) > 1)

    def sample(self, column: int) -> list[str]:
        return [row[column] if column < len(row) else "" for row in self.head]

    def find(self, wanted: str, option: str) -> int:
        if (found := position(wanted, self.names)) is None:
            raise which(
                f"The file has no column {wanted!r}.",
                option,
                self.choices if option == "column" else self.names,
            )
        return found

    def read(self, wanted: str | None, source: Source, progress: Progress) -> Signal:
        if source.component not in (None, 1):
            raise InputError("A component belongs to a three-dimensional array. In a table, choose a column.")
        time = self._named(source.time, "time", self.roles.time)
        groups = self._named(source.group, "group", self.roles.groups)
        signals = self._signals(wanted, {*time, *groups} if source.time or source.group else set())
        if len(signals) > 1:
            groups = []
            time = (
                []
                if self.roles.time_is_counter and not source.time and source.orientation != "columns"
                else time
            )
        time, groups = ([] if set(each) & set(signals) else each for each in (time, groups))
        flags = self._flag_columns(signals[0]) if len(signals) == 1 else []

        notes = list(self.notes)
        needed = sorted({*signals, *time, *groups, *flags})
        columns = dict(zip(needed, self.fetch(needed, part(progress, 0, 0.7), notes), strict=True))
        require_size(
            (len(signals), len(columns[needed[0]])), "The table", "Save it as .npy, and pass --count."
        )
        progress(0.7, "Reading numbers")
        clock = self._clock(time, columns, source, notes) if time else None
        if clock is not None and not (timed := np.isfinite(clock.times)).all():
            _account_for_untimed(timed, columns[time[0]], columns[signals[0]], clock.name, notes)
            columns = {index: column.filter(timed) for index, column in columns.items()}
            clock = replace(clock, times=clock.times[timed])

        name = self.names[signals[0]] if len(signals) == 1 else ALL_COLUMNS
        values = numbers(
            [columns[index] for index in signals],
            name,
            source,
            comma_is_likely=self.comma_is_likely,
            notes=notes,
        )
        if len(signals) > 1:
            return _matrix(values.reshape(len(signals), -1), clock, source, notes)
        timing = f"with times from {clock.name!r}" if clock else "taken as evenly spaced and in order"
        notes.insert(0, f"Read {counted(len(values), 'row')} of {name!r}, {timing}.")
        notes += [note for index in flags for note in _flagged(columns[index], self.names[index])]
        labels = _labels({self.names[index]: columns[index] for index in groups}, bool(source.group), notes)
        bare, unit = _name_and_unit(name)
        return Signal(
            _without_total(values, notes), bare, self.units[signals[0]] or unit, clock, labels, tuple(notes)
        )

    def _named(self, wanted: str | None, option: str, found: list[int]) -> list[int]:
        return found if wanted is None else [] if wanted.lower() == "none" else [self.find(wanted, option)]

    def _signals(self, wanted: str | None, taken: set[int]) -> list[int]:
        if wanted is not None and (wanted.lower() != ALL_COLUMNS or wanted in self.names):
            column = self.find(wanted, "column")
            if (kind := self.roles.kinds[column]) not in ("number", "blank"):
                example = next((cell for cell in self.sample(column) if cell), "")
                raise which(
                    f"{self.names[column]!r} holds {kind} such as {example[:40]!r}, not numbers.",
                    "column",
                    self.choices,
                )
            return [column]
        signals = [column for column in self.roles.signals if column not in taken]
        if not signals:
            first = self.head[0] if self.head else []
            raise InputError(
                f"The file has no column of plain numbers. Its first row holds {listed(first, 6)}."
            )
        if len(signals) > 1 and wanted is None and not self.roles.is_matrix:
            raise which(f"The file has {len(signals):,} numeric columns.", "column", self.choices)
        return signals

    def _flag_columns(self, signal: int) -> list[int]:
        name = re.escape(self.names[signal])
        pattern = re.compile(rf"{name}[ _](qualifiers?|flags?|quality|qc|cd)", re.IGNORECASE)
        return [column for column, other in enumerate(self.names) if pattern.fullmatch(other)]

    def _clock(
        self, time: list[int], columns: dict[int, pa.ChunkedArray], source: Source, notes: list[str]
    ) -> Clock:
        kinds = [self.roles.kinds[index] for index in time]
        parsed = [
            dates.seconds(columns[index], self.sample(index), source, notes)
            if kind in ("date", "clock")
            else numbers(
                [columns[index]], self.names[index], source, comma_is_likely=self.comma_is_likely, notes=None
            ).astype(np.float64, copy=False)
            for index, kind in zip(time, kinds, strict=True)
        ]
        return clocks.clock(parsed, kinds, " ".join(self.names[index] for index in time), self.units[time[0]])


@dataclass(frozen=True)
class Tables:
    """The contents of a file of tables, by sheet. A text file's one table is named ""."""

    sheets: dict[str, Table]

    def preview(self, source: Source) -> Preview:
        try:
            table = self._chosen(source.column)[0]
        except Question:
            table = next(iter(self.sheets.values()))
        head = {
            name: table.sample(index)[:_SHOWN_ROWS] for index, name in enumerate(table.names[:_SHOWN_COLUMNS])
        }
        dimensions = {label: 1 + (choice == ALL_COLUMNS) for label, (_, choice) in self._choices().items()}
        return Preview(dimensions, head, () if table.roles.is_matrix else tuple(table.names))

    def read(self, source: Source, progress: Progress) -> Signal:
        table, wanted = self._chosen(source.column)
        return table.read(wanted, source, progress)

    def _choices(self) -> dict[str, tuple[Table, str]]:
        return {
            f"{sheet} / {choice}" if len(self.sheets) > 1 else choice: (table, choice)
            for sheet, table in self.sheets.items()
            for choice in table.choices
        }

    def _chosen(self, wanted: str | None) -> tuple[Table, str | None]:
        for sheet, table in self.sheets.items():
            if (
                sheet
                and wanted
                and wanted not in table.names
                and (found := re.fullmatch(rf"{re.escape(sheet)}(?: ?/ ?(.+))?", wanted, re.IGNORECASE))
            ):
                return table, found[1]
        having = [
            table
            for table in self.sheets.values()
            if len(self.sheets) == 1 or (wanted and position(wanted, table.names) is not None)
        ]
        if len(having) != 1:
            raise which(
                f"The workbook has {len(self.sheets)} sheets of numbers.", "column", list(self._choices())
            )
        return having[0], wanted


def _matrix(by_column: np.ndarray, clock: Clock | None, source: Source, notes: list[str]) -> Signal:
    name = re.sub(r"\.\w+$", "", source.name.replace("\\", "/").rpartition("/")[2])
    if by_column.shape[1] == 1:
        return Signal(by_column.ravel(), name, notes=("Read the one row as a series.", *notes))
    columns = source.orientation == "columns" or (source.orientation is None and clock is not None)
    values = by_column if columns else by_column.T
    note = f"Read each of {counted(len(values), 'column' if columns else 'row')} as a record."
    return Signal(values, name, clock=clock if columns else None, notes=(note, *notes))


def _account_for_untimed(
    timed: np.ndarray, times: pa.ChunkedArray, values: pa.ChunkedArray, name: str, notes: list[str]
) -> None:
    """Rows with neither a time nor a value are empty. A few others are dropped, and many are refused."""
    rows = np.flatnonzero(~timed)
    lost = rows[
        pc.match_substring_regex(values.take(rows).cast(pa.string()), r"\d").fill_null(False).to_numpy()
    ]
    if not len(lost):
        return
    example = f"{str(times[lost[0]].as_py())[:40]!r} in data row {lost[0] + 1:,}"
    if len(lost) > 0.05 * len(timed):
        raise Question(
            f"{counted(len(lost), 'row')} of {name!r} hold no readable time, such as {example}. "
            "Write times like 2024-01-31 12:00:00, or pass --time none if the rows are evenly spaced.",
            {"Take the rows as evenly spaced": {"time": "none"}},
        )
    notes.append(f"Dropped {counted(len(lost), 'row')} with no readable time, such as {example}.")


def _labels(columns: dict[str, pa.ChunkedArray], asked_for: bool, notes: list[str]) -> np.ndarray | None:
    """A number for each row's group, or None if these columns form no groups."""
    labels, used = None, []
    for name, column in columns.items():
        text = column.cast(pa.string()).fill_null("")
        encoded = pc.dictionary_encode(pc.utf8_trim_whitespace(text)).combine_chunks()
        if asked_for or 1 < len(encoded.dictionary) <= len(text) / 4:
            codes = encoded.indices.to_numpy().astype(np.int64)
            labels = (
                codes
                if labels is None
                else np.unique(labels * len(encoded.dictionary) + codes, return_inverse=True)[1]
            )
            used.append(name)
    if labels is not None:
        notes.append(f"{listed(used)} tells {counted(labels.max() + 1, 'group')} apart. No window spans two.")
    return labels


def _flagged(flags: pa.ChunkedArray, name: str) -> list[str]:
    if not is_text(flags):
        return []
    count = pc.sum(pc.match_substring_regex(flags, "(?i)missing|fill|interp")).as_py() or 0
    note = f"{name!r} flags {counted(count, 'value')} as missing or filled in. Those with a number were kept."
    return [note] if count else []


def _name_and_unit(name: str) -> tuple[str, str]:
    found = re.fullmatch(r"(.+?) ?[(\[]((?!column )[^()\[\]]{1,24})[)\]]", name[:200])
    return (found[1], found[2]) if found else (name, "")


def _without_total(values: np.ndarray, notes: list[str]) -> np.ndarray:
    """A spreadsheet's sum below the column would be its most extreme value."""
    if len(values) > 10 and abs(values[-1]) > 2 * np.nanmax(np.abs(values[-11:-1]), initial=0):
        with np.errstate(over="ignore", invalid="ignore"):
            is_sum = np.isclose(values[-1], np.nansum(values[:-1]), rtol=1e-6, atol=0)
        if is_sum and abs(values[-1]) > np.nanmax(np.abs(values[:-1]), initial=0) > 0:
            notes.append(
                f"The last value, {values[-1]:.9g}, is the sum of the others, and was read as missing."
            )
            return np.append(values[:-1], np.nan)
    return values
