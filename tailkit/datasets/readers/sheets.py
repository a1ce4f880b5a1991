"""The contents of a file of tables."""

import re
from dataclasses import dataclass

from tailkit.datasets.readers.columns import signal_from
from tailkit.datasets.readers.contents import Preview, position, which
from tailkit.datasets.readers.table import ALL_COLUMNS, Table
from tailkit.datasets.signal import Question, Signal
from tailkit.datasets.source import Source
from tailkit.progress import Progress

_SHOWN_ROWS, _SHOWN_COLUMNS = 8, 40


@dataclass(frozen=True)
class Sheets:
    """A workbook's tables by name. Any other file has one, named ""."""

    tables: dict[str, Table]

    def preview(self, source: Source) -> Preview:
        try:
            table = self._chosen(source.column)[0]
        except Question:
            table = next(iter(self.tables.values()))
        shown = enumerate(table.names[:_SHOWN_COLUMNS])
        head = {name: table.sample(index)[:_SHOWN_ROWS] for index, name in shown}
        axes = {label: 2 if label.endswith(ALL_COLUMNS) else 1 for label in self._choices()}
        return Preview(axes, head, () if table.roles.is_matrix else tuple(table.names))

    def read(self, source: Source, progress: Progress) -> Signal:
        return signal_from(*self._chosen(source.column), source, progress)

    def _choices(self) -> list[str]:
        return [
            f"{sheet} / {choice}" if len(self.tables) > 1 else choice
            for sheet, table in self.tables.items()
            for choice in table.choices
        ]

    def _chosen(self, wanted: str | None) -> tuple[Table, str | None]:
        """The table that "sheet / column", a sheet or a column names, and the column."""
        for sheet, table in self.tables.items():
            found = re.fullmatch(rf"{re.escape(sheet)}(?: ?/ ?(.+))?", wanted or "", re.IGNORECASE)
            if sheet and found and wanted not in table.names:
                return table, found[1]
        tables = list(self.tables.values())
        if len(tables) > 1:
            tables = [table for table in tables if wanted and position(wanted, table.names) is not None]
        if len(tables) != 1:
            raise which(f"The workbook has {len(self.tables)} sheets of numbers.", "column", self._choices())
        return tables[0], wanted
