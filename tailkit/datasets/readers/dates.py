"""Dates and times of day, however they are spelt, as seconds since 1970. NaN where there is none."""

import re
from collections.abc import Sequence
from contextlib import suppress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tailkit.datasets.readers.cells import (
    CLOCK,
    DATE,
    WEEKDAY,
    converted,
    floats,
    in_threads,
    is_text,
    kind_of,
)
from tailkit.datasets.signal import Question
from tailkit.datasets.source import Source

_ORDERED = {
    "day-first": ("%d %m %Y", "%d %m %y"),
    "month-first": ("%m %d %Y", "%m %d %y"),
}
_OTHER = (
    "%Y %m %d",
    "%Y%m%d",
    "%Y %m",
    "%m %Y",
    "%d %b %Y",
    "%b %d %Y",
    "%Y %b %d",
    "%b %Y",
    "%d %b %y",
    "%b %y",
    "%y %m %d",
)


def seconds(column: pa.ChunkedArray, sample: Sequence[str], source: Source, notes: list[str]) -> np.ndarray:
    """A column of dates, times of day, or both. `sample` is a few of its cells."""
    if pa.types.is_timestamp(column.type) or pa.types.is_floating(column.type):
        return converted(column, floats)
    text = column if is_text(column) else column.cast(pa.string())
    if stamp := iso_type(text.slice(0, 1)):
        with suppress(pa.ArrowInvalid):
            return converted(text, lambda chunk: floats(chunk.cast(stamp)))

    dates = [cell.strip() for cell in sample if kind_of(cell) == "date"]
    if not dates:
        return converted(text, lambda chunk: _times_of_day(pc.utf8_trim_whitespace(chunk), blank=np.nan))
    has_weekday = re.match(WEEKDAY, dates[0], re.IGNORECASE)
    dates[0] = dates[0][has_weekday.end() if has_weekday else 0 :]
    joined = any(re.search(r"\d[T_]\d", cell) for cell in dates)
    first_day = re.split(rf"[ T_]*{CLOCK}$", dates[0], maxsplit=1, flags=re.IGNORECASE)[0]
    words = len(first_day.split())

    def apart(chunk: pa.Array) -> tuple[pa.DictionaryArray, np.ndarray]:
        chunk = chunk.cast(pa.string()).fill_null("")
        if not has_weekday and (found := _apart_at(chunk, first_day)):
            return found
        chunk = pc.utf8_trim_whitespace(chunk)
        if has_weekday:
            chunk = pc.replace_substring_regex(chunk, f"(?i)^{WEEKDAY}", "")
        if joined:
            chunk = pc.replace_substring_regex(chunk, r"(\d)[T_](\d)", r"\1 \2", max_replacements=1)
        pieces = pc.ascii_split_whitespace(chunk, max_splits=words)
        day, clock = (pc.binary_join(pc.list_slice(pieces, *span), " ") for span in ((0, words), (words,)))
        return day.dictionary_encode(), _times_of_day(clock, blank=0)

    # Few distinct days occur, so each is parsed once.
    spelt, clocks = zip(*in_threads(apart, text.chunks), strict=True)
    days = pa.chunked_array(spelt).combine_chunks()
    times = _days(days.dictionary.to_pylist(), source, notes)[days.indices.to_numpy()]
    for part, clock in zip(
        np.split(times, np.cumsum([len(each) for each in clocks[:-1]])), clocks, strict=True
    ):
        part += clock
    return times


def _apart_at(cells: pa.Array, day: str) -> tuple[pa.DictionaryArray, np.ndarray] | None:
    """The days and the times of day, if every day is as long as this one and every time is in ISO 8601.

    Cutting at a fixed place is four times as quick as splitting into words.
    """
    try:
        clocks = floats(pc.binary_replace_slice(cells, 0, len(day), "1970-01-01").cast(pa.timestamp("us")))
        days = pc.binary_slice(cells.view(pa.binary()), 0, len(day)).dictionary_encode()
        spelt = days.dictionary.cast(pa.string())
    except pa.ArrowInvalid:
        return None
    # A shorter day could have left a space, or the start of its time, before the cut.
    if not pc.all(pc.match_substring_regex(spelt, rf"^(\S+( \S+){{{len(day.split()) - 1}}})?$")).as_py():
        return None
    return pa.DictionaryArray.from_arrays(days.indices, spelt), clocks


def iso_type(cells: pa.Array | pa.ChunkedArray) -> pa.DataType | None:
    """The type as which Arrow parses these cells by itself, if they are in ISO 8601."""
    for zone in (None, "UTC"):
        with suppress(pa.ArrowInvalid):
            return cells.cast(pa.timestamp("us", zone)).type
    return None


def _times_of_day(cells: pa.Array, blank: float) -> np.ndarray:
    cells = cells.cast(pa.string()).fill_null("")
    if iso_type(
        (stamps := pc.binary_join_element_wise("1970-01-01 ", cells, "")).slice(0, 100)
    ) == pa.timestamp("us"):
        with suppress(pa.ArrowInvalid):
            return floats(stamps.cast(pa.timestamp("us")))
    distinct, clock = cells.dictionary_encode(), re.compile(CLOCK, re.IGNORECASE | re.ASCII)
    parsed = [
        _time_of_day(clock.fullmatch(cell)) if cell else blank for cell in distinct.dictionary.to_pylist()
    ]
    return np.array(parsed)[distinct.indices.to_numpy()]


def _time_of_day(found: re.Match[str] | None) -> float:
    if found is None:
        return np.nan
    hour, minute, second, fraction, half, zone = found.groups("")
    if fraction and not second:
        hour, minute, second = "0", hour, minute
    hours = int(hour) % 12 + 12 * (half.lower() == "pm") if half else int(hour)
    offset = int(zone[0] + "1") * (int(zone[1:3]) * 3600 + int(zone[3:].lstrip(":") or 0) * 60) if zone else 0
    return hours * 3600 + int(minute) * 60 + float((second or "0") + fraction.replace(",", ".")) - offset


def _days(cells: list[str], source: Source, notes: list[str]) -> np.ndarray:
    """The reading that fits the most cells; of several, the one that spaces them evenly."""
    date = re.compile(rf"{DATE}|\d{{8}}", re.IGNORECASE)
    words = [_words(cell) if date.fullmatch(cell.rstrip(",")) else "" for cell in cells]
    ordered = _ORDERED[source.dates] if source.dates else (*_ORDERED["day-first"], *_ORDERED["month-first"])
    readings = {form: _parsed(words, form) for form in (*ordered, *_OTHER)}
    most = max(np.isfinite(days).sum() for days in readings.values())
    fitting = {form: days for form, days in readings.items() if np.isfinite(days).sum() == most}
    form = next(iter(fitting))
    if most < 2 or all(np.array_equal(days, fitting[form], equal_nan=True) for days in fitting.values()):
        return fitting[form]
    (least, form), (second, _) = sorted((_unevenness(days), form) for form, days in fitting.items())[:2]
    if second > 3 * least:
        order = "-".join(
            {"d": "day", "m": "month", "b": "month"}.get(code, "year") for code in re.findall("%(.)", form)
        )
        notes.append(f"The dates were read as {order}, the one order that spaces them evenly.")
        return fitting[form]
    if source.dates:
        return next(iter(fitting.values()))
    raise Question(
        f"The dates, such as {cells[-1][:40]!r}, could have the day or the month first.",
        "Pass --dates day-first or --dates month-first.",
        {"The day comes first": {"dates": "day-first"}, "The month comes first": {"dates": "month-first"}},
    )


def _words(date: str) -> str:
    return " ".join(word[:3] if word.isalpha() else word for word in re.findall(r"\d+|[a-zA-Z]+", date))


def _parsed(words: list[str], form: str) -> np.ndarray:
    import pandas as pd

    # A form that fits none of a few cells is not worth trying on them all.
    if len(words) > 100 and np.isnan(_parsed(words[:: len(words) // 50], form)).all():
        return np.full(len(words), np.nan)
    days = pd.to_datetime(words, format=form, errors="coerce").to_numpy()
    return (days - np.datetime64(0, "s")) / np.timedelta64(1, "s")


def _unevenness(days: np.ndarray) -> float:
    steps = np.abs(np.diff(days[np.isfinite(days)]))
    return float(steps.max() / max(np.median(steps), 1))
