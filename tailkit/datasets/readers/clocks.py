"""A table's time columns as one clock."""

import re

import numpy as np

from tailkit.datasets.readers.roles import PART_RANGES, TIME_WORD
from tailkit.datasets.signal import Clock
from tailkit.datasets.timeline import DAY

_EXCEL_1970 = 25_569
_SECONDS = {"s": 1.0, "sec": 1.0, "seconds": 1.0, "ms": 1e-3, "millis": 1e-3, "min": 60.0, "h": 3600.0}


def clock(parts: dict[str, np.ndarray], name: str, unit: str) -> Clock:
    """A "date" or a "clock" comes in seconds, and the other parts as they stand in the file."""
    if parts.keys() == {"number"}:
        return _numeric(parts["number"], name, unit)
    if parts.keys() == {"clock"}:
        times, known = parts["clock"].copy(), np.isfinite(parts["clock"])
        times[known] = np.unwrap(times[known], period=DAY if np.nanmax(times, initial=0) >= 3600 else 3600)
        return Clock(times, name)
    return Clock(_seconds(parts, name), name, dated=True)


def _seconds(parts: dict[str, np.ndarray], name: str) -> np.ndarray:
    if "year" in parts:
        times = _months(parts["year"], parts.get("month", np.array(1))) + (parts.get("day", 1) - 1) * DAY
    else:
        times = parts["date"] if "date" in parts else _numeric(parts["number"], name, "").times
    if "hour" in parts and "minute" not in parts and np.nanmax(parts["hour"], initial=0) > 24:
        parts = parts | dict(zip(("hour", "minute"), np.divmod(parts["hour"], 100), strict=True))
    for part, seconds in (("hour", 3600), ("minute", 60), ("second", 1), ("clock", 1)):
        if part in parts:
            times = times + seconds * parts[part]
    return times


def _months(year: np.ndarray, month: np.ndarray) -> np.ndarray:
    """When each month begins."""
    year = np.where(year < 100, year + np.where(year < 69, 2000, 1900), year)
    known = (year >= 1) & (year < 10_000) & (month >= 1) & (month <= 12)
    months = np.where(known, (year - 1970) * 12 + month - 1, 0).astype(np.int64).astype("datetime64[M]")
    return np.where(known, months.astype("datetime64[s]").astype(np.float64), np.nan)


def _numeric(times: np.ndarray, name: str, unit: str) -> Clock:
    sample = times[:: len(times) // 1000 | 1]
    if not len(sample := sample[np.isfinite(sample)]):
        return Clock(times, name, "")
    for pairs in range(1, 6):
        parts = zip(_packed(sample, pairs).values(), PART_RANGES.values(), strict=False)
        if (sample % 1 == 0).all() and all(
            low <= part.min() <= part.max() <= high for part, (low, high) in parts
        ):
            return Clock(_seconds(_packed(times, pairs), name), name, dated=True)
    if re.search("date", name, re.IGNORECASE) and sample.min() > 1000 and 3000 < sample.max() < 80_000:
        return Clock(np.round((times - _EXCEL_1970) * DAY, 3), name, dated=True)
    unit = (unit or re.split(r"[ _(\[]", name.rstrip(")] "))[-1]).lower()
    if unit in _SECONDS:
        return Clock(
            times if _SECONDS[unit] == 1 else times * _SECONDS[unit],
            name,
            dated=sample.min() * _SECONDS[unit] > 1e8,
        )
    for per_second in (1, 1e3, 1e6, 1e9):
        if TIME_WORD.search(name) and 1e8 < sample.min() / per_second < 5e9:
            return Clock(times / per_second, name, dated=True)
    return Clock(times, name, "")


def _packed(times: np.ndarray, pairs: int) -> dict[str, np.ndarray]:
    """The parts of numbers such as 20240131: a year, then pairs of digits."""
    digits = [times // 100**pairs, *(times // 100**place % 100 for place in reversed(range(pairs)))]
    return dict(zip(PART_RANGES, digits, strict=False))
