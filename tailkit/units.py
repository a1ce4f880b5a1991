"""The units that a file leaves out, and spans of time as people say them."""

import math
import re
from dataclasses import replace

from tailkit.errors import InputError
from tailkit.records import Records

SECONDS = {"ms": 1e-3, "s": 1.0, "min": 60.0, "h": 3600.0, "days": 86_400.0, "years": 365.25 * 86_400}
_HERTZ = {"hz": 1.0, "khz": 1e3}
_SPELLINGS = {
    "s": ("sec", "second", "seconds"),
    "min": ("minute", "minutes"),
    "h": ("hr", "hour", "hours"),
    "days": ("d", "day"),
    "years": ("y", "yr", "year"),
}
_ROUND_COUNTS = {
    "ms": (1, 10, 100),
    "s": (1, 10),
    "min": (1, 10),
    "h": (1, 6),
    "days": (1, 7, 30),
    "years": (1, 10, 100, 1000, 10_000, 100_000),
}


def with_units(records: Records, unit: str | None, sampling: str | None) -> Records:
    """The same values, with a `unit` such as "cm", and a rate or a step such as "1.28 Hz" or "5 min"."""
    spacing, spacing_unit = step_of(sampling) if sampling else (records.spacing, records.spacing_unit)
    return replace(records, unit=unit or records.unit, spacing=spacing, spacing_unit=spacing_unit)


def step_of(sampling: str) -> tuple[float, str]:
    """The step between samples, and its unit. That need not be a time: "0.5 mm" will do."""
    found = re.fullmatch(r"\s*(\d*\.?\d+(?:e[-+]?\d+)?)\s*((?!e\b)[^\W\d]\D*?)\s*", sampling[:80])
    if not found or not 1e-30 <= (number := float(found[1])) <= 1e30:
        raise InputError(
            f"The sampling {sampling[:80]!r} is not a positive number and a unit. "
            "Give a rate such as 1.28 Hz, or a step such as 5 min."
        )
    if (word := found[2].lower()) in _HERTZ and found[2] != "mHz":
        return 1 / (number * _HERTZ[word]), "s"
    if word.endswith("hz"):
        raise InputError("Give the rate in Hz or kHz, or else the step between samples.")
    return number, next((unit for unit, others in _SPELLINGS.items() if word in (unit, *others)), found[2])


def spoken(span: float, unit: str) -> str:
    """To three digits. A time is given in the largest unit that it fills: 90 min is "1.5 h"."""
    if unit in SECONDS:
        seconds = span * SECONDS[unit]
        unit = max(
            SECONDS, key=lambda larger: SECONDS[larger] if seconds >= 0.9995 * SECONDS[larger] else 0.0
        )
        span = seconds / SECONDS[unit]
    number = f"{float(f'{span:.3g}'):,.9g}"
    return (
        f"{number} {unit.removesuffix('s') if number == '1' and unit.endswith(('days', 'years')) else unit}"
    )


def round_spans(low: float, high: float, unit: str) -> list[float]:
    """Those from `low` to `high`, in `unit`: an hour, a day or a week for a time, else powers of ten."""
    spans = [10.0**power for power in range(math.floor(math.log10(low)), math.ceil(math.log10(high)) + 1)]
    if unit in SECONDS:
        spans = [n * SECONDS[name] / SECONDS[unit] for name, counts in _ROUND_COUNTS.items() for n in counts]
    return [span for span in spans if low <= span <= high]
