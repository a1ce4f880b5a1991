"""Which of a table's columns are measurements, which tell the time, and which name a group."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from tailkit.datasets.readers.cells import Kind, kind_of

MATRIX_WIDTH = 16
"""This many numbered or unnamed columns are the samples of records, not as many different signals."""
TIME_WORD = re.compile(
    r"time|date|epoch|millis|(?<![a-z])(t|ts|secs?|seconds?|days?|years?|m?jd)(?![a-z])", re.IGNORECASE
)
_ONLY_TIME = re.compile(r"(time|date|date.?time|time.?stamp)(\W.*)?", re.IGNORECASE)
_PARTS = (
    "yy|yyyy|yr|year",
    "mm|mo|mon|month",
    "dd|dy|day",
    "hh|hr|hour",
    "mm|mn|min|minute",
    "ss|sec|second",
)
PART_RANGES = ((1700, 2200), (1, 12), (1, 31), (0, 24), (0, 59), (0, 60))
_GROUP = re.compile(
    r"(id|group|burst|particle|tracer|trajectory|traj|track|solution|run|reali[sz]ation|member|series"
    r"|segment|trial|station|site|sensor|gauge|buoy|device|ticker|symbol|subject)"
    r"([ _-]?(id|no|nr|number|name|code|index))?|.+[ _]id",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Roles:
    """Column numbers. `time` is one column, a date and a time of day, or a year, a month and so on."""

    signals: list[int]
    time: list[int]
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

    parts = _date_parts(names, starts)
    evenness = {column: _evenness(values) for column, values in starts.items()}
    named = [
        c
        for c in starts
        if _ONLY_TIME.fullmatch(names[c]) or (TIME_WORD.search(names[c]) and _evenness(starts[c], 0.4) > 0.7)
    ]
    counters = [column for column in starts if evenness[column] > 0.7 and _runs_one_way(starts[column])]
    row_numbers = [] if named or parts or "date" in kinds else counters
    groups = [
        c
        for c in judged
        if _GROUP.fullmatch(names[c]) and c not in row_numbers and _are_labels(kinds[c], starts.get(c))
    ]

    others = {*parts, *named, *counters, *groups}
    signals = [column for column in numeric if column not in others] or numeric[-1:]
    spelt = [kinds.index(kind) for kind in ("date", "clock") if kind in kinds]
    numeric_time = sorted(
        (c for c in named or counters if c not in signals), key=lambda c: -round(evenness[c], 1)
    )
    if "date" not in kinds and spelt and (parts or named):
        spelt = (parts or numeric_time[:1]) + spelt
    time = spelt or parts or numeric_time[:1]
    is_counter = (
        not (spelt or parts or named) and bool(time) and np.median(np.abs(np.diff(starts[time[0]]))) == 1
    )
    return Roles(signals, time, groups, kinds, wide and len(signals) >= MATRIX_WIDTH - 2, bool(is_counter))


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


def _date_parts(names: Sequence[str], starts: dict[int, np.ndarray]) -> list[int]:
    parts: list[int] = []
    for part in _PARTS:
        found = (c for c in starts if c not in parts and re.fullmatch(part, names[c], re.IGNORECASE))
        if (column := next(found, None)) is None:
            break
        parts.append(column)
    if not any(names):
        # With no names, take leading columns in the right ranges for as long as the rows need telling apart.
        for column, (low, high) in enumerate(PART_RANGES):
            values = starts.get(column, np.empty(0))
            if not (
                len(values) == len(starts.get(0, ())) > 0 and low <= values.min() <= values.max() <= high
            ):
                break
            parts.append(column)
            if len(set(zip(*(starts[part] for part in parts), strict=True))) == len(values):
                break
    return parts if len(parts) > 1 else []
