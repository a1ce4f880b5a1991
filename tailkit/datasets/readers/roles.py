"""Which of a table's columns are measurements, which tell the time, and which name a group."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from tailkit.datasets.readers.cells import Kind, kind_of

MATRIX_WIDTH = 16
"""This many numbered or unnamed columns are the samples of records, not as many different signals."""
TIME_WORD = re.compile(
    r"time|date|epoch|millis|(?<![a-z])(t|ts|secs?|seconds?|days?|years?|m?jd)(?![a-z])", re.IGNORECASE
)
_ONLY_TIME = re.compile(r"(time|date|date.?time|time.?stamp)(\W.*)?", re.IGNORECASE)
_PARTS = {
    "year": "yy|yyyy|yr|year",
    "month": "mm|mo|mon|month",
    "day": "dd|dy|day|doy|jday|day.?of.?year|julian.?day",
    "hour": "hh|hr|hour|hhmm|time",
    "minute": "mm|mn|min|minute",
    "second": "ss|sec|second",
}
PART_RANGES = {
    "year": (1700, 2200),
    "month": (1, 12),
    "day": (1, 31),
    "hour": (0, 24),
    "minute": (0, 59),
    "second": (0, 60),
}
# A day with no month is the day of the year.
_ORDINAL_RANGES = {"year": (1700, 2200), "day": (1, 366), "hour": (0, 24), "minute": (0, 59)}
_GROUP = re.compile(
    r"(id|group|burst|particle|tracer|trajectory|traj|track|solution|run|reali[sz]ation|member|series"
    r"|segment|trial|station|site|sensor|gauge|buoy|device|ticker|symbol|subject)"
    r"([ _-]?(id|no|nr|number|name|code|index))?|.+[ _]id",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Roles:
    """Column numbers. `time` gives the column of each part: "date", "clock", "number", "year" and so on."""

    signals: list[int]
    time: dict[str, int]
    groups: list[int]
    kinds: list[Kind]
    is_matrix: bool
    time_is_counter: bool


def roles(names: Sequence[str], head: Sequence[list[str]], tail: Sequence[list[str]]) -> Roles:
    """Judge the columns by their names and a few rows from each end."""
    rows = [*head, *tail]
    numbered = len({re.sub(r"[-+]?[\d.]+", "", name) for name in names[2:]}) <= 1
    wide = numbered and len(names) >= MATRIX_WIDTH
    judged = range(2 if wide else len(names))
    kinds = [_kind([row[column] for row in rows if column < len(row)]) for column in judged]
    kinds += ["number"] * (len(names) - len(kinds))
    if wide and not any(row[-1] for row in rows if len(row) == len(names)):
        kinds[-1] = "blank"
    numeric = [column for column, kind in enumerate(kinds) if kind == "number"]
    starts = {
        column: _floats([row[column] for row in head if column < len(row)])
        for column in judged
        if kinds[column] == "number"
    }

    time = _calendar(names, kinds, head, starts)
    evenness = {column: _evenness(values) for column, values in starts.items()}
    named = [column for column, values in starts.items() if _is_named_time(names[column], values)]
    counters = [column for column in starts if evenness[column] > 0.7 and _runs_one_way(starts[column])]
    row_numbers = [] if named or time else counters
    groups = [
        column
        for column in judged
        if _GROUP.fullmatch(names[column])
        and column not in row_numbers
        and _are_labels(kinds[column], starts.get(column))
    ]
    others = {*time.values(), *named, *counters, *groups}
    signals = [column for column in numeric if column not in others] or numeric[-1:]

    candidates = [column for column in named or row_numbers if column not in signals]
    is_counter = False
    if candidates and time.keys() <= {"clock"}:
        time["number"] = best = max(candidates, key=lambda column: round(evenness[column], 1))
        is_counter = not named and bool(np.median(np.abs(np.diff(starts[best]))) == 1)
    return Roles(signals, time, groups, kinds, wide and len(signals) >= MATRIX_WIDTH - 2, is_counter)


def _is_named_time(name: str, values: np.ndarray) -> bool:
    """T may be a temperature, so most names count only on steps that are roughly even."""
    return bool(_ONLY_TIME.fullmatch(name) or (TIME_WORD.search(name) and _evenness(values, 0.4) > 0.7))


def _kind(cells: list[str]) -> Kind:
    kinds = [kind for cell in cells[:30] + cells[-30:] if (kind := kind_of(cell)) not in ("blank", "missing")]
    if not kinds:
        return "number" if any(kind_of(cell) == "number" for cell in cells) else "blank"
    return max(sorted(set(kinds)), key=kinds.count)


def _floats(cells: list[str]) -> np.ndarray:
    plain = re.compile(r"[-+]?\d+([.,]\d*)?([eE][-+]?\d\d?)?")
    return np.array(
        [float(cell.replace(",", ".")) for cell in cells if len(cell) < 64 and plain.fullmatch(cell)]
    )


def _runs_one_way(values: np.ndarray) -> bool:
    steps = np.diff(values)
    return bool(steps.any() and max(np.sum(steps > 0), np.sum(steps < 0)) >= 0.9 * np.count_nonzero(steps))


def _evenness(values: np.ndarray, slack: float = 1e-3) -> float:
    """The share of the steps that equal the usual one."""
    steps = np.diff(values)
    if len(steps) < 4 or not (usual := np.median(steps)):
        return 0.0
    return float(np.mean(np.abs(steps - usual) < slack * abs(usual)))


def _are_labels(kind: Kind, values: np.ndarray | None) -> bool:
    return kind == "text" or (values is not None and bool((values == np.round(values)).all()))


def _calendar(
    names: Sequence[str], kinds: list[Kind], head: Sequence[list[str]], starts: dict[int, np.ndarray]
) -> dict[str, int]:
    """The columns of the date and the time of day."""

    def cells(column: int) -> set[str]:
        return {row[column] for row in head if column < len(row)}

    time = {}
    for kind in ("date", "clock"):
        if found := [column for column, each in enumerate(kinds) if each == kind]:
            time[kind] = max(found, key=lambda column: len(cells(column)))
    if "date" in time:
        repeated = "clock" not in time and len(cells(time["date"])) < len(head) / 2
        return time | (_named_parts(names, starts, ("hour", "minute", "second")) if repeated else {})
    parts = _named_parts(names, starts, _PARTS)
    if len(parts) == 1 and not any(re.fullmatch("day|dd|dy", name, re.IGNORECASE) for name in names):
        parts = _named_parts(names, starts, [part for part in _PARTS if part != "month"])
    if not any(names):
        parts = _leading_parts(starts, PART_RANGES) or _leading_parts(starts, _ORDINAL_RANGES)
    if len(parts) > 1 or time:
        return time | (parts if len(parts) > 1 else {})
    # Times in a spelling that cannot be read must be asked about, since the rows may have gaps.
    for column, kind in enumerate(kinds):
        stamp = r"\d\d" if _ONLY_TIME.fullmatch(names[column]) else r"\d:\d\d"
        if kind == "text" and all(re.search(stamp, cell) for cell in cells(column)):
            return {"date": column}
    return {}


def _named_parts(
    names: Sequence[str], starts: dict[int, np.ndarray], wanted: Iterable[str]
) -> dict[str, int]:
    parts: dict[str, int] = {}
    for part in wanted:
        unused = (column for column in starts if column not in parts.values())
        found = [column for column in unused if re.fullmatch(_PARTS[part], names[column], re.IGNORECASE)]
        if not found:
            break
        parts[part] = found[0]
    return parts


def _leading_parts(starts: dict[int, np.ndarray], ranges: dict[str, tuple[int, int]]) -> dict[str, int]:
    """The first columns, if they lie in these ranges and tell nearly all the rows apart."""
    parts = {}
    for column, (part, (low, high)) in enumerate(ranges.items()):
        values = starts.get(column, np.empty(0))
        if not (
            len(values) == len(starts.get(0, ())) > 0
            and ((low <= values) & (values <= high) & (values % 1 == 0)).all()
        ):
            break
        parts[part] = column
        if len(set(zip(*(starts[each] for each in parts.values()), strict=True))) > 0.9 * len(values):
            return parts
    return {}
