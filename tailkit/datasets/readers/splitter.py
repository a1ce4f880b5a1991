"""Whole columns out of delimited text. Arrow parses it in blocks, on all cores."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.csv

from tailkit.datasets.readers.cells import floats, in_threads, is_text
from tailkit.datasets.readers.layout import SPACES
from tailkit.datasets.readers.plain import plain_table
from tailkit.errors import InputError
from tailkit.progress import Progress
from tailkit.wording import counted

GLANCE_BYTES = 2**16
_BLOCK_BYTES, _LONGEST_LINE = 2**21, 2**26
_LINE_END = re.compile(rb"\r?\n|\r")
_NULLS = ["", "NA", "N/A", "#N/A", "NULL", "null", "MM"]
_CUT_OFF = "The last line is cut off. Its final cell, and those that it lacks, are missing."
_TOO_SHORT = "Read as missing: {} with too few cells to tell which is which."

type Types = Mapping[int, pa.DataType]


def decoded(raw: bytes) -> str:
    return raw.decode("utf-8-sig", errors="replace")


def whole_lines(text: pa.NativeFile, start: int, size: int, fewest: int = 1) -> bytes:
    """About `size` bytes that end with a line or with the file; more if they hold too few lines."""
    while len(block := text.read_at(size, start)) == size:
        end = block.rfind(b"\n") if b"\n" in block else block.rfind(b"\r", 0, -1)
        if len(list(islice(_LINE_END.finditer(block, 0, end + 1), fewest))) == fewest:
            return block[: end + 1]
        if (size := 4 * size) > _LONGEST_LINE:
            raise InputError("The file's lines are too long for a table. Save the data as .npy.")
    return block


@dataclass(frozen=True)
class Splitter:
    """The rows between two offsets.

    Attributes:
        needed: how many cells reach to the last column of values.
        types: what the first rows suggest. Timestamps come as seconds since 1970. If a later cell
            disagrees, all columns come as text.
    """

    text: pa.NativeFile
    start: int
    stop: int
    separator: str
    width: int
    needed: int
    keep_blank: bool
    types: Types
    decimal_mark: str

    def columns(self, wanted: Sequence[int], progress: Progress, notes: list[str]) -> list[pa.ChunkedArray]:
        as_text = dict.fromkeys(wanted, pa.string())
        with suppress(pa.ArrowInvalid):
            return self._columns(
                {each: self.types.get(each, pa.string()) for each in wanted}, progress, notes
            )
        return self._columns(as_text, progress, notes)

    def _columns(self, types: Types, progress: Progress, notes: list[str]) -> list[pa.ChunkedArray]:
        def parse(span: tuple[int, int]) -> tuple[list[pa.Array | np.ndarray], Counter[str], int]:
            table, found = self._parsed(*span, types)
            chunks = (
                column.chunk(0) if column.num_chunks == 1 else column.combine_chunks()
                for column in table.columns
            )
            return [chunk if is_text(chunk) else floats(chunk) for chunk in chunks], found, span[1]

        columns, faults = [_Column(kind) for kind in types.values()], Counter[str]()
        for parts, found, end in in_threads(parse, self._spans()):
            done = (end - self.start) / (self.stop - self.start)
            for column, part in zip(columns, parts, strict=True):
                column.add(part, done)
            faults += found
            progress(done, "Reading the file")
        notes += [fault.format(counted(count, "row")) for fault, count in faults.items()]
        return [column.whole() for column in columns]

    def _spans(self) -> Iterator[tuple[int, int]]:
        """Offsets that enclose whole rows."""
        start, size = self.start, _BLOCK_BYTES * (1 + self.width // 100)
        while start < self.stop:
            lines = whole_lines(self.text, min(start + size, self.stop), GLANCE_BYTES // 8)
            # A quoted cell may hold line ends, so a block ends after a line that is surely a whole row.
            end = 0
            for index, found in enumerate(islice(_LINE_END.finditer(lines), 100)):
                line, end = lines[end : found.end()], found.end()
                if b'"' not in lines or (index and self._is_whole_row(line)):
                    break
            start, previous = min(start + size + (end or len(lines)), self.stop), start
            yield previous, start

    def _is_whole_row(self, line: bytes) -> bool:
        return line.count(b'"') % 2 == 0 and line.count(self.separator.encode()) >= self.width - 1

    def _parsed(self, start: int, stop: int, types: Types) -> tuple[pa.Table, Counter[str]]:
        block = self.text.read_at(stop - start, start)
        if pa.string() in types.values():
            block = decoded(block).encode()
        if self.separator == SPACES:
            with suppress(pa.ArrowInvalid):
                if not _is_padded(block):
                    return self._by_arrow(block, types), Counter()
            block = _single_spaced(block)
        try:
            return self._by_arrow(block, types), Counter()
        except pa.ArrowInvalid as error:
            if "conversion error" in str(error):
                raise
        block, faults = self._evened(block, cut_off=stop == self.stop and block[-1:] not in b"\r\n")
        return self._by_arrow(block, types), faults

    def _by_arrow(self, block: bytes, types: Types) -> pa.Table:
        names = list(map(str, range(self.width)))
        if not re.search(rb"[^\r\n]", block) and not (block and self.keep_blank):
            return pa.schema({names[column]: kind for column, kind in types.items()}).empty_table()
        if (
            self.decimal_mark == "."
            and (table := plain_table(block, self.separator, self.width, types)) is not None
        ):
            return table
        return pyarrow.csv.read_csv(
            pa.BufferReader(block),
            pyarrow.csv.ReadOptions(use_threads=False, block_size=len(block) + 1, column_names=names),
            pyarrow.csv.ParseOptions(delimiter=self.separator, ignore_empty_lines=not self.keep_blank),
            pyarrow.csv.ConvertOptions(
                column_types={names[column]: kind for column, kind in types.items()},
                include_columns=[names[column] for column in types],
                null_values=_NULLS,
                decimal_point=self.decimal_mark,
                check_utf8=False,
            ),
        )

    def _evened(self, block: bytes, cut_off: bool) -> tuple[bytes, Counter[str]]:
        """The block with the same number of cells in every row, which Arrow insists on."""
        lines = io.StringIO(decoded(block), newline="")
        rows = list(csv.reader(lines, delimiter=self.separator, skipinitialspace=True))
        faults, padding = Counter[str](), [""] * self.width
        if cut_off and rows and len(rows[-1]) < self.width:
            rows[-1] = (rows[-1][:-1] + padding)[: self.width]
            faults[_CUT_OFF] += 1
        even = io.StringIO()
        write = csv.writer(even, delimiter=self.separator).writerow
        for row in rows:
            if len(row) == self.width:
                write(row)
            elif (self.keep_blank or "".join(row).strip()) and not "".join(row).startswith("#"):
                if any(re.search(r"\d", cell) for cell in row[self.width :]):
                    raise InputError(
                        f"The row {self.separator.join(row)[:120]!r} has {len(row):,} cells where the "
                        f"others have {self.width:,}, so its values cannot be placed. Correct or remove it."
                    )
                if self.separator == SPACES and len(row) < self.needed:
                    row = []
                    faults[_TOO_SHORT] += 1
                write((row + padding)[: self.width])
        return even.getvalue().encode(), faults


class _Column:
    """A column as it grows. Numbers go straight into one array, because fresh memory is what costs time."""

    def __init__(self, kind: pa.DataType) -> None:
        self.is_text = kind == pa.string()
        self.texts: list[pa.Array] = []
        self.values, self.length = np.empty(0), 0

    def add(self, part: pa.Array | np.ndarray, done: float) -> None:
        if self.is_text:
            self.texts.append(part)
            return
        if (end := self.length + len(part)) > len(self.values):
            filled, self.values = self.values[: self.length], np.empty(int(1.2 * end / done))
            self.values[: self.length] = filled
        self.values[self.length : end], self.length = part, end

    def whole(self) -> pa.ChunkedArray:
        return (
            pa.chunked_array(self.texts, pa.string())
            if self.is_text
            else pa.chunked_array([self.values[: self.length]])
        )


def _is_padded(block: bytes) -> bool:
    """Whether there is a tab, or a space that begins a line or follows another."""
    codes = np.frombuffer(block, np.uint8)
    repeated = (codes[1:] == ord(" ")) & (codes[:-1] <= ord(" "))
    return b"\t" in block or block.startswith(b" ") or bool(repeated.any())


def _single_spaced(block: bytes) -> bytes:
    codes = np.frombuffer(block.replace(b"\t", b" "), np.uint8)
    repeated = codes == ord(" ")
    repeated[1:] &= codes[:-1] <= ord(" ")
    codes = codes[~repeated]
    trailing = codes == ord(" ")
    trailing[:-1] &= codes[1:] < ord(" ")
    return (codes[~trailing] if trailing.any() else codes).tobytes()
