"""A table's time columns as one clock."""

import re
from collections.abc import Sequence

import numpy as np

from tailkit.datasets.readers.cells import Kind
from tailkit.datasets.readers.dates import from_parts
from tailkit.datasets.readers.roles import PART_RANGES, TIME_WORD
from tailkit.datasets.signal import Clock
from tailkit.datasets.timeline import DAY

_EXCEL_1970 = 25_569
_SECONDS = {"s": 1.0, "sec": 1.0, "seconds": 1.0, "ms": 1e-3, "millis": 1e-3, "min": 60.0, "h": 3600.0}


def clock(columns: Sequence[np.ndarray], kinds: Sequence[Kind], name: str, unit: str) -> Clock:
    """Dates and times of day come in seconds, and numbers as they stand in the file."""
    *days, last = columns
    if kinds[-1] == "clock" and not days:
        last, known = last.copy(), np.isfinite(last)
        last[known] = np.unwrap(last[known], period=DAY if np.nanmax(last, initial=0) >= 3600 else 3600)
        return Clock(last, name)
    if kinds[-1] == "clock":
        return Clock(clock(days, kinds[:-1], name, unit).times + last, name, dated=True)
    if kinds[-1] == "date":
        return Clock(last, name, dated=True)
    return Clock(from_parts(*columns), name, dated=True) if days else _numeric(last, name, unit)


def _numeric(times: np.ndarray, name: str, unit: str) -> Clock:
    sample = times[:: len(times) // 1000 | 1]
    if not len(sample := sample[np.isfinite(sample)]):
        return Clock(times, name, "")
    for pairs in range(1, 6):
        parts = zip(_packed(sample, pairs), PART_RANGES, strict=False)
        if (sample % 1 == 0).all() and all(
            low <= part.min() <= part.max() <= high for part, (low, high) in parts
        ):
            return Clock(from_parts(*_packed(times, pairs)), name, dated=True)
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


def _packed(times: np.ndarray, pairs: int) -> list[np.ndarray]:
    """The parts of numbers such as 20240131: a year, then pairs of digits."""
    with np.errstate(invalid="ignore"):
        return [times // 100**pairs, *(times // 100**place % 100 for place in reversed(range(pairs)))]
