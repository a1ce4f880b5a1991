"""CSV and other delimited text. A glance at each end finds the table."""

import csv
import re
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice, pairwise
from pathlib import Path

import pyarrow as pa

from tailkit.datasets.readers import layout
from tailkit.datasets.readers.cells import kind_of
from tailkit.datasets.readers.dates import iso_type
from tailkit.datasets.readers.layout import Body
from tailkit.datasets.readers.sheets import Sheets
from tailkit.datasets.readers.splitter import GLANCE_BYTES, Splitter, decoded, whole_lines
from tailkit.datasets.readers.table import Table
from tailkit.datasets.signal import Question, listed, require_bytes
from tailkit.datasets.source import Source
from tailkit.errors import InputError
from tailkit.wording import counted

FAULTS = (csv.Error, pa.ArrowException)
MAX_BYTES = 2 * 2**30
MAX_COLUMNS = 100_000
_GLANCE_LINES, _HEAD_ROWS = 1500, 200


@contextmanager
def opened(path: Path, source: Source) -> Iterator[Sheets]:
    require_bytes(path.stat().st_size, MAX_BYTES, path, "Save the column that you need as .npy or Parquet.")
    with pa.OSFile(str(path)) as text:
        yield Sheets({"": table_in(text, source)})


def table_in(text: pa.NativeFile, source: Source, separator: str | None = None) -> Table:
    raw = whole_lines(text, 0, GLANCE_BYTES, fewest=4).splitlines(keepends=True)[:_GLANCE_LINES]
    lines = [_line(line) for line in raw]
    separator = separator or _separator(lines, source)
    rows = [layout.cells_of(line, separator) for line in lines]
    while rows and not any(rows[-1]):
        rows.pop()
    body = Body.of([row for row in rows if any(row)])
    if body.width > MAX_COLUMNS:
        raise InputError(
            f"The rows have {body.width:,} cells, and the limit is {MAX_COLUMNS:,}. Save the data as .npy."
        )
    first = layout.first_data_row(rows, body)
    above = [line for line in lines[:first] if line.strip()]
    names, units = layout.header(above, separator, rows[first], body)

    start = sum(map(len, raw[:first]))
    stop, last_rows, footer = _end_of_data(text, start, separator, body)
    notes = []
    if (skipped := len(above) - any(names) - any(units)) > 0:
        notes.append(
            f"Passed over {counted(skipped, 'line')} of text above the data, beginning {above[0][:60]!r}."
        )
    if footer:
        notes.append(f"Passed over {counted(len(footer), 'line')} below the data: {listed(footer, 2)}.")
    head = list(islice(filter(body.holds, rows[first:]), max(20, min(_HEAD_ROWS, 5000 // body.width))))
    # In a single column an empty line is an empty cell, unless the file is double-spaced.
    keep_blank = body.width == 1 and any(all(map(any, pair)) for pair in pairwise(rows[first:]))
    mark = _decimal_mark(head[:40], separator, source)
    types = _types(head, body, mark)
    splitter = Splitter(text, start, stop, separator, len(names), body.needed, keep_blank, types, mark or ".")
    return Table(names, units, head, splitter.columns, last_rows, separator == ";", tuple(notes))


def _line(raw: bytes) -> str:
    return decoded(raw).rstrip("\r\n")


def _separator(lines: list[str], source: Source) -> str:
    """As the layout has it, except that "12,5" may be one number."""
    separator = layout.separator_of(lines)
    body = [line.strip() for line in lines if separator == "," and re.match(r"\s*[-+]?\d", line)]
    if separator != "," or not all(re.fullmatch(r"[-+]?\d+(,\d+([eE][-+]?\d+)?)?", line) for line in body):
        return separator
    if source.decimal:
        return "\t" if source.decimal == "comma" else ","
    first = next(index for index, line in enumerate(lines) if line.strip() == body[0]) if body else 0
    if above := [line for line in lines[:first] if line.strip()]:
        return "," if len(layout.cells_of(above[-1], ",")) == 2 else "\t"
    wholes = [line.partition(",")[0] for line in body]
    if not body or wholes == [str(int(wholes[0][:18]) + step) for step in range(len(wholes))]:
        return ","
    if any("," not in line or re.search(r",0\d", line) for line in body):
        return "\t"
    raise Question(
        f"The line {body[0][:40]!r} could be two columns, or one number with a decimal comma.",
        "Pass --decimal point for two columns, or --decimal comma for one.",
        {"Two columns": {"decimal": "point"}, "One number with a decimal comma": {"decimal": "comma"}},
    )


def _end_of_data(
    text: pa.NativeFile, start: int, separator: str, body: Body
) -> tuple[int, list[list[str]], list[str]]:
    """Where the rows stop, the last few of them, and the lines of text below."""
    stop = text.size()
    tail = max(start, stop - GLANCE_BYTES)
    raw = text.read_at(stop - tail, tail).splitlines(keepends=True)[tail > start :]
    footer: list[str] = []
    while raw and not body.holds(row := layout.cells_of(_line(raw[-1]), separator)):
        if any(cell.strip("\x1a") for cell in row):
            footer.insert(0, _line(raw[-1]))
        stop -= len(raw.pop())
    return stop, [layout.cells_of(_line(line), separator) for line in raw[-20:]], footer


def _types(head: list[list[str]], body: Body, mark: str | None) -> dict[int, pa.DataType]:
    """The types that Arrow can try to parse the columns as."""
    numeric = [column for column in range(body.width) if body.kind(column) == "number"]
    types = dict.fromkeys(numeric if mark else [], pa.float64())
    for column, kind in body.kinds.items():
        if kind == "date" and column < len(head[0]) and (stamp := iso_type(pa.array([head[0][column]]))):
            types[column] = stamp
    return types


def _decimal_mark(head: list[list[str]], separator: str, source: Source) -> str | None:
    """None if the first rows leave it open, so that the whole column has to be looked at."""
    if source.decimal:
        return "," if source.decimal == "comma" else "."
    cells = "\n".join(cell for row in head for cell in row[:100] if kind_of(cell) == "number")
    marks = set(re.findall(r"\d([.,])(?:\d\d?|\d{4,})$", cells, re.MULTILINE))
    if len(marks) == 1:
        return marks.pop()
    return None if marks or separator == ";" else "."
