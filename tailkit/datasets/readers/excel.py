"""Excel workbooks. Each sheet is written out as text, so that one set of rules finds every table."""

import csv
import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

import pyarrow as pa
from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum

from tailkit.datasets.readers.delimited import table_in
from tailkit.datasets.readers.sheets import Sheets
from tailkit.datasets.signal import require_bytes
from tailkit.datasets.source import Source
from tailkit.errors import InputError

FAULTS = (CalamineError, zipfile.BadZipFile, zlib.error, csv.Error, RuntimeError, ValueError, OverflowError)
MAX_BYTES = 2**29
MAX_CELLS = 2**24
_FEWEST_ROWS = 16


@contextmanager
def opened(path: Path, source: Source) -> Iterator[Sheets]:
    _require_modest(path)
    sheets = {}
    with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as workbook:
        for sheet in workbook.sheets_metadata:
            if sheet.typ == SheetTypeEnum.WorkSheet:
                text = _as_text(workbook.get_sheet_by_name(sheet.name, load_merged_cells=False).to_python())
                # A cover page or a sheet of notes has no table.
                with suppress(InputError):
                    table = table_in(pa.BufferReader(text), source, ",")
                    sheets[sheet.name] = replace(
                        table, notes=(f"From the sheet {sheet.name!r}.", *table.notes)
                    )
    sheets = {name: table for name, table in sheets.items() if table.choices}
    if not sheets:
        raise InputError(f"No sheet of {path.name} holds a column of numbers.")
    long = {
        name: table
        for name, table in sheets.items()
        if len(table.head) >= _FEWEST_ROWS or table.roles.is_matrix
    }
    yield Sheets(long or sheets)


def _require_modest(path: Path) -> None:
    """The library unpacks a whole sheet, and reserves memory for every cell between its corners."""
    remedy = "Save the sheet as CSV."
    require_bytes(path.stat().st_size, MAX_BYTES, path, remedy)
    if not zipfile.is_zipfile(path):
        return
    with zipfile.ZipFile(path) as archive:
        require_bytes(sum(member.file_size for member in archive.infolist()), MAX_BYTES, path, remedy)
        if "xl/workbook.xml" not in archive.namelist():
            raise InputError(f"{path.name} is not an .xlsx or .xls workbook. {remedy}")
        for member in archive.infolist():
            content = archive.read(member)
            if b"sheetData" not in content:
                continue
            letters = {found.upper() for found in set(re.findall(rb"\sr\s*=\s*[\"']([A-Za-z]+)", content))}
            last = max(letters, key=lambda name: (len(name), name), default=b"A")[:9]
            columns = sum((letter - 64) * 26**place for place, letter in enumerate(reversed(last)))
            # Only cells with content count, since formatting often runs to the end of the sheet.
            numbers = re.findall(rb"\sr\s*=\s*[\"'][A-Za-z]+(\d{1,12})[^>]*(?<!/)>", content)
            if (rows := max(map(int, numbers), default=1)) * columns > MAX_CELLS:
                raise InputError(
                    f"A sheet of {path.name} spans {rows:,} × {columns:,} cells, "
                    f"and the limit is {MAX_CELLS:,}. {remedy}"
                )


def _as_text(rows: list[list]) -> bytes:
    text = io.StringIO()
    writer = csv.writer(text)
    for row in rows:
        if len(row) == 1 or any(cell != "" for cell in row):
            writer.writerow(" ".join(cell.split()) if isinstance(cell, str) else _plain(cell) for cell in row)
    return text.getvalue().encode(errors="replace")


def _plain(cell: object) -> object:
    return int(cell) if isinstance(cell, float) and cell.is_integer() and abs(cell) < 1e15 else cell
