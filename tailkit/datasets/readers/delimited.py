"""CSV and other delimited text. Arrow splits the rows, in blocks, on all cores."""

import codecs
import csv
import io
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import islice, pairwise
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.csv

from tailkit.datasets.readers import layout
from tailkit.datasets.readers.cells import in_threads
from tailkit.datasets.readers.layout import SPACES, Body
from tailkit.datasets.readers.table import Table, Tables
from tailkit.datasets.signal import Question, counted, listed, require_bytes
from tailkit.datasets.source import Source
from tailkit.errors import InputError
from tailkit.progress import Progress

FAULTS = (csv.Error, pa.ArrowException)
MAX_BYTES = 2 * 2**30
MAX_COLUMNS = 100_000
_GLANCE_BYTES, _BLOCK_BYTES, _LONGEST_LINE = 2**16, 2**21, 2**26
_LINE_END = re.compile(rb"\r?\n|\r")


@contextmanager
def opened(path: Path, source: Source) -> Iterator[Tables]:
    require_bytes(path.stat().st_size, MAX_BYTES, path, "Save the column that you need as .npy or Parquet.")
    with pa.OSFile(str(path)) as text:
        yield Tables({"": table_in(text, source)})


def table_in(text: pa.NativeFile, source: Source, separator: str | None = None) -> Table:
    """Find the table from a glance at each end of the text."""
    begin = len(codecs.BOM_UTF8) if text.read_at(3, 0) == codecs.BOM_UTF8 else 0
    raw = _whole_lines(text, begin, _GLANCE_BYTES, fewest=4).splitlines(keepends=True)
    lines = [_decoded(line) for line in raw]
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

    start = begin + sum(map(len, raw[:first]))
    stop, last_rows, footer = _end_of_data(text, start, separator, body)
    notes = []
    if (skipped := len(above) - any(names) - any(units)) > 0:
        notes.append(
            f"Passed over {counted(skipped, 'line')} of text above the data, beginning {above[0][:60]!r}."
        )
    if footer:
        notes.append(f"Passed over {counted(len(footer), 'line')} below the data: {listed(footer, 2)}.")
    filled = [row for row in rows[first:] if any(row) and body.holds(row)][: max(20, 5000 // body.width)]
    # In a single column an empty line is an empty cell, unless the file is double-spaced.
    keep_blank = body.width == 1 and any(all(map(any, pair)) for pair in pairwise(rows[first:]))
    splitter = _Splitter(text, start, stop, separator, len(names), max(body.kinds, default=0) + 1, keep_blank)
    return Table(names, units, filled, splitter.columns, last_rows, separator == ";", tuple(notes))


def _decoded(line: bytes) -> str:
    return line.decode(errors="replace").rstrip("\r\n")


def _whole_lines(text: pa.NativeFile, start: int, size: int, fewest: int = 1) -> bytes:
    """About `size` bytes that end with a line or with the file; more if they hold too few lines."""
    while len(block := text.read_at(size, start)) == size:
        end = block.rfind(b"\n") if b"\n" in block else block.rfind(b"\r", 0, -1)
        if len(list(islice(_LINE_END.finditer(block, 0, end + 1), fewest))) == fewest:
            return block[: end + 1]
        if (size := 4 * size) > _LONGEST_LINE:
            raise InputError("The file's lines are too long for a table. Save the data as .npy.")
    return block


def _separator(lines: list[str], source: Source) -> str:
    """As the layout has it, except that "12,5" may be one number."""
    separator = layout.separator_of(lines)
    body = [line.strip() for line in lines if re.match(r"\s*[-+]?\d", line)]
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
        f"The line {body[0][:40]!r} could be two columns, or one number with a decimal comma. "
        "Pass --decimal point for two columns, or --decimal comma for one.",
        {"Two columns": {"decimal": "point"}, "One number with a decimal comma": {"decimal": "comma"}},
    )


def _end_of_data(
    text: pa.NativeFile, start: int, separator: str, body: Body
) -> tuple[int, list[list[str]], list[str]]:
    """Where the rows stop, the last few of them, and the lines of text below."""
    stop = text.size()
    tail = max(start, stop - _GLANCE_BYTES)
    raw = text.read_at(stop - tail, tail).splitlines(keepends=True)[tail > start :]
    footer: list[str] = []
    while raw and not body.holds(row := layout.cells_of(_decoded(raw[-1]), separator)):
        if any(cell.strip("\x1a") for cell in row):
            footer.insert(0, _decoded(raw[-1]))
        stop -= len(raw.pop())
    return stop, [layout.cells_of(_decoded(line), separator) for line in raw[-20:]], footer


@dataclass(frozen=True)
class _Splitter:
    """The rows between two offsets. `needed` cells reach to the last column of values."""

    text: pa.NativeFile
    start: int
    stop: int
    separator: str
    width: int
    needed: int
    keep_blank: bool

    def columns(self, wanted: Sequence[int], progress: Progress, notes: list[str]) -> list[pa.ChunkedArray]:
        parts, faults = [], Counter[str]()
        for part, found, end in in_threads(
            lambda item: (*self._split(*item, wanted), item[1]), self._blocks()
        ):
            parts.append(part)
            faults += found
            progress(end / self.stop, "Reading the file")
        notes += [fault.format(counted(count, "row")) for fault, count in faults.items()]
        return [
            pa.chunked_array([chunk for part in parts for chunk in part[index].chunks], pa.string())
            for index in range(len(wanted))
        ]

    def _blocks(self) -> Iterator[tuple[bytes, int]]:
        """Whole rows, and the offset at which they end."""
        end = self.start
        while block := _whole_lines(self.text, end, _BLOCK_BYTES * (1 + self.width // 200))[
            : self.stop - end
        ]:
            # A quoted cell may hold line ends.
            if b'"' in block and block.count(b'"') % 2:
                block = block[: block.rfind(b"\n", 0, block.rfind(b'"')) + 1] or block
            end += len(block)
            yield block, end

    def _split(
        self, block: bytes, end: int, wanted: Sequence[int]
    ) -> tuple[list[pa.ChunkedArray], Counter[str]]:
        if self.separator == SPACES:
            block = _single_spaced(block)
        names = [f"f{column}" for column in wanted]
        with suppress(pa.ArrowInvalid):
            table = pyarrow.csv.read_csv(
                pa.BufferReader(block),
                pyarrow.csv.ReadOptions(
                    use_threads=False,
                    block_size=len(block) + 1,
                    column_names=[f"f{n}" for n in range(self.width)],
                ),
                pyarrow.csv.ParseOptions(delimiter=self.separator, ignore_empty_lines=not self.keep_blank),
                pyarrow.csv.ConvertOptions(
                    check_utf8=not block.isascii(),
                    column_types=dict.fromkeys(names, pa.string()),
                    include_columns=names,
                ),
            )
            return table.columns, Counter()
        return self._uneven_block(block, wanted, cut_off=end == self.stop and block[-1:] not in b"\r\n")

    def _uneven_block(
        self, block: bytes, wanted: Sequence[int], cut_off: bool
    ) -> tuple[list[pa.ChunkedArray], Counter[str]]:
        """Rows of differing lengths, which Arrow refuses."""
        lines = io.StringIO(block.decode(errors="replace"), newline="")
        rows = list(csv.reader(lines, delimiter=self.separator, skipinitialspace=True))
        faults = Counter[str]()
        if cut_off and rows and len(rows[-1]) < self.width:
            rows[-1] = rows[-1][:-1] + [""] * (self.width - len(rows[-1]) + 1)
            faults["The last line is cut off. Its final cell, and those that it lacks, are missing."] += 1
        kept = []
        for row in rows:
            if len(row) != self.width:
                if (row and row[0].startswith("#")) or not (self.keep_blank or "".join(row).strip()):
                    continue
                if any(re.search(r"\d", cell) for cell in row[self.width :]):
                    raise InputError(
                        f"The row {self.separator.join(row)[:120]!r} has {len(row):,} cells where the others "
                        f"have {self.width:,}, so its values cannot be placed. Correct it or remove it."
                    )
                if self.separator == SPACES and len(row) < self.needed:
                    row = row[:1]
                    faults["Read as missing: {} with too few cells to tell which is which."] += 1
                row = row + [""] * self.width
            kept.append([row[column] for column in wanted])
        return [
            pa.chunked_array([[row[index] for row in kept]], pa.string()) for index in range(len(wanted))
        ], faults


def _single_spaced(block: bytes) -> bytes:
    codes = np.frombuffer(block.replace(b"\t", b" "), np.uint8)
    repeated = codes == ord(" ")
    repeated[1:] &= codes[:-1] <= ord(" ")
    return codes[~repeated].tobytes().replace(b" \r", b"\r").replace(b" \n", b"\n").rstrip(b" ")
