"""Where the table is in a text file: its separator, its names and units, and its first and last rows."""

import csv
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from tailkit.datasets.readers.cells import Kind, kind_of
from tailkit.errors import InputError

SPACES = " "
"""The separator that stands for any run of spaces and tabs."""
_SEPARATORS = ("\t", ";", "|", ",")
_VALUES: tuple[Kind, ...] = ("number", "date", "clock")
_BODY_ROWS, _JUDGED_CELLS = 40, 100
_UNIT = re.compile(
    r"[(\[].*[)\]]|\S{1,8}/\S{1,8}|[%°µ].{0,4}|[-=_]+|\d+[sdn]|deg.?[a-z]?|units?|[kcmn]?m|[hk]?pa|m?bar|kg|[mk]?[vw]"
    r"|s|sec|ms|min|hr?|yr|mo|dy|mn|ft|hz|cfs|usd|eur|rn|smp|avg|tot|[ymd]{2,4}[-/.][ymd]{2}[-/.][ymd]{2,4}.*",
    re.IGNORECASE,
)
_SUMMARY = re.compile(
    r"(grand |sub)?(totals?|sum|mean|average|count|min(imum)?|max(imum)?)\b:?", re.IGNORECASE
)


def cells_of(line: str, separator: str) -> list[str]:
    if separator == SPACES:
        line = line.replace("\t", " ").strip()
    cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
    return [cell.strip() for cell in cells]


def separator_of(lines: Sequence[str]) -> str:
    """The separator that leaves the most digits inside numbers and dates."""
    body = [line[:2000] for line in lines if line.strip()][-_BODY_ROWS:]

    def digits(separator: str) -> int:
        cells = (cell for line in body for cell in cells_of(line, separator) if kind_of(cell) in _VALUES)
        return sum(map(str.isdigit, "".join(cells)))

    def splits(separator: str) -> bool:
        return 2 * sum(len(cells_of(line, separator)) > 1 for line in body) > len(body)

    marked = max(filter(splits, _SEPARATORS), key=digits, default=None)
    if marked is None:
        # A column of timestamps or of grouped thousands has spaces inside its cells.
        return SPACES if splits(SPACES) and digits(SPACES) >= digits("\t") else "\t"
    # Between spaces, commas may be decimal marks, but then no word holds the stray digits.
    every_digit = sum(map(str.isdigit, "".join(body)))
    return SPACES if marked == "," and digits(marked) < 0.95 * every_digit < digits(SPACES) else marked


@dataclass(frozen=True)
class Body:
    """What the rows of data look like: their number of cells, and the kind of each column of values."""

    width: int
    kinds: dict[int, Kind]

    @classmethod
    def of(cls, rows: Sequence[list[str]]) -> Body:
        filled = [
            (row, [kind_of(cell) for cell in row[:_JUDGED_CELLS]]) for row in rows[-_BODY_ROWS:] if any(row)
        ]
        valued = [(row, kinds) for row, kinds in filled if set(kinds) & {*_VALUES, "missing"}]
        if not valued:
            raise InputError("The file holds no rows of numbers.")
        widths = Counter(len(row) for row, _ in valued)
        width = max(widths, key=lambda width: (widths[width], width))
        kinds: dict[int, Kind] = {}
        for column in range(min(width, _JUDGED_CELLS)):
            seen = Counter(
                each[column] for _, each in valued if column < len(each) and each[column] != "blank"
            )
            seen["number"] += seen.pop("missing", 0)
            if (usual := seen.most_common(1)[0])[0] in _VALUES and usual[1]:
                kinds[column] = usual[0]
        return cls(width, kinds)

    @property
    def needed(self) -> int:
        """How many cells reach to the last column of values."""
        return self.width if self.width > _JUDGED_CELLS else max(self.kinds, default=0) + 1

    def kind(self, column: int) -> Kind:
        return self.kinds.get(column, "number" if column >= _JUDGED_CELLS else "text")

    def holds(self, row: list[str]) -> bool:
        """Whether a row is data, and not a title, a header, a total or a footnote."""
        found = [(_likeness(row[column]), kind) for column, kind in self.kinds.items() if column < len(row)]
        fitting = [kind for kind, usual in found if kind == usual or (kind, usual) == ("missing", "number")]
        if "date" in fitting:
            return True
        # A column of text may say "max" in every row, so a total is known by a word where none belongs.
        is_total = any(_SUMMARY.fullmatch(row[column]) for column in {0, *self.kinds} if column < len(row))
        return not is_total and len(fitting) > sum(
            kind not in ("blank", "missing", usual) for kind, usual in found
        )


def _likeness(cell: str) -> Kind:
    """A mistyped number is no title: it stays with the data, where it is refused."""
    kind = kind_of(cell)
    mistyped = kind == "text" and re.search(r"\d", cell) and not re.search(r"[^\W\d]|[#\s]", cell)
    return "number" if mistyped else kind


def first_data_row(rows: Sequence[list[str]], body: Body) -> int:
    for index, row in enumerate(rows):
        if 2 * len(row) > body.needed and body.holds(row) and not _numbers_the_columns(row):
            following = [later for later in rows[index + 1 : index + 3] if any(later)]
            # Numbers above the names, such as a position or a count of rows, are not data yet.
            if body.width == 1 or not any(_is_header(later, body) for later in following):
                return index
    raise InputError("The file holds no rows of numbers.")


def _is_header(row: list[str], body: Body) -> bool:
    return (
        len(row) == body.width
        and all(kind_of(cell) == "text" for cell in row)
        and not _SUMMARY.fullmatch(row[0])
    )


def _numbers_the_columns(row: list[str]) -> bool:
    """As pandas writes an array's header: 0, 1, 2, ..., after an empty cell for its index."""
    labels = row[1:] if row[0] == "" else row
    return len(row) > 2 - (row[0] == "") and labels == [str(number) for number in range(len(labels))]


def header(above: Sequence[str], separator: str, first: list[str], body: Body) -> tuple[list[str], list[str]]:
    """Each column's name and unit, from the lines above the data. Both are "" where there is none."""
    rows = [_header_cells(line, separator, first, body) for line in above[-8:]]
    rows = [row for row in rows if any(row)]
    if not rows:
        return [""] * body.width, [""] * body.width

    def naming(index: int) -> tuple[bool, int, bool, int]:
        cells = rows[index][:_JUDGED_CELLS]
        names = {cell for cell in cells if kind_of(cell) in ("text", "missing") and not _UNIT.fullmatch(cell)}
        fits = len(rows[index]) <= body.width and bool(names)
        return fits, len(names), not all(_UNIT.fullmatch(cell) for cell in cells if cell), index

    best = max(range(len(rows)), key=naming)
    below = rows[best + 1] if best + 1 < len(rows) else []
    units = (
        [re.sub(r"^(\d+[sdn]|[-=_]+)$", "", cell.strip("()[]")) for cell in below]
        if any(map(_UNIT.fullmatch, below))
        else []
    )
    width = max(body.width, len(rows[best]))
    return rows[best] + [""] * (width - len(rows[best])), (units + [""] * width)[:width]


def _header_cells(line: str, separator: str, first: list[str], body: Body) -> list[str]:
    """A line's cells, lined up with the columns; none if it cannot be a header."""
    line = line.replace("\xa0", " ").lstrip("#%").lstrip(" ")
    cells = cells_of(line, separator)
    if separator == SPACES and len(cells) > body.width:
        # Names with spaces in them stand further apart, or have their units in brackets.
        spaced = re.split(r"\s{2,}|\t", line.strip()), re.split(r"\s+(?![(\[])", line.strip())
        return next((cells for cells in spaced if len(cells) == body.width), [])
    while len(cells) > body.width and not cells[-1]:
        cells.pop()
    if len(cells) >= body.width:
        return cells if body.width > 1 or len(cells) == 1 else []
    if len(cells) == body.width - 1:
        if separator == SPACES and (body.kinds.get(0), body.kinds.get(1)) == ("date", "clock"):
            return [cells[0], "", *cells[1:]] if cells else []
        if first[0] == "1" and body.width - 1 in body.kinds:
            return ["", *cells]  # R leaves its row names unnamed
    # Unnamed columns of flags may follow. With unnamed numbers, no name can be trusted to its column.
    return cells if len(cells) >= body.needed else []
