"""A table's columns, and which of them a source asks for."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import pyarrow as pa

from tailkit.datasets.readers.contents import position, which
from tailkit.datasets.readers.roles import Roles, roles
from tailkit.datasets.signal import listed
from tailkit.datasets.source import Source
from tailkit.errors import InputError
from tailkit.progress import Progress

ALL_COLUMNS = "all columns"
_TIME_PARTS = {"date": "date", "text": "date", "clock": "clock"}


@dataclass(frozen=True)
class Selection:
    """Column numbers. Several signals make a matrix."""

    signals: list[int]
    time: dict[str, int]
    groups: list[int]
    flags: list[int]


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
        names = []
        for number, header in enumerate(self.headers, 1):
            told_apart = f"{header} (column {number})" if header else f"column {number}"
            names.append(header if header and uses[header] == 1 else told_apart)
        return names

    @cached_property
    def roles(self) -> Roles:
        return roles(self.headers, self.head, self.tail)

    @property
    def choices(self) -> list[str]:
        signals = [self.names[column] for column in self.roles.signals]
        return [ALL_COLUMNS] if self.roles.is_matrix else signals + [ALL_COLUMNS] * (len(signals) > 1)

    def sample(self, column: int) -> list[str]:
        return [row[column] if column < len(row) else "" for row in self.head]

    def selection(self, wanted: str | None, source: Source) -> Selection:
        time, groups = self.roles.time, self.roles.groups
        if source.time:
            kinds = {column: self.roles.kinds[column] for column in self._named(source.time, "time")}
            time = {_TIME_PARTS.get(kind, "number"): column for column, kind in kinds.items()}
        if source.group:
            groups = self._named(source.group, "group")
        signals = self._signals(wanted, {*time.values(), *groups} if source.time or source.group else set())
        time = {} if set(time.values()) & set(signals) else time
        if len(signals) == 1:
            groups = [column for column in groups if column not in signals]
            return Selection(signals, time, groups, self._flag_columns(signals[0]))
        counts_records = self.roles.time_is_counter and not source.time and source.orientation != "columns"
        return Selection(signals, {} if counts_records else time, [], [])

    def _find(self, wanted: str, option: str) -> int:
        if (found := position(wanted, self.names)) is None:
            choices = self.choices if option == "column" else self.names
            raise which(f"The file has no column {wanted!r}.", option, choices)
        return found

    def _named(self, wanted: str, option: str) -> list[int]:
        return [] if wanted.lower() == "none" else [self._find(wanted, option)]

    def _signals(self, wanted: str | None, taken: set[int]) -> list[int]:
        if wanted is not None and (wanted.lower() != ALL_COLUMNS or wanted in self.names):
            column = self._find(wanted, "column")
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
