"""Putting samples in time order, and finding where a series is broken."""

from dataclasses import dataclass, field

import numpy as np

from tailkit.datasets.signal import Clock, Question
from tailkit.wording import counted

DAY = 86_400.0
LONGEST_HOLIDAY = 4
"""Working days on end that a market may be closed without making a gap."""
_BATCH = 2**16
_UNITS = {"days": DAY, "h": 3600.0, "min": 60.0, "s": 1.0}


@dataclass(frozen=True, eq=False)
class Timeline:
    """`order` sorts the samples. After it, a new unbroken stretch begins at each of `breaks`."""

    order: np.ndarray | slice = field(default_factory=lambda: slice(None))
    breaks: np.ndarray = field(default_factory=lambda: np.empty(0, np.int64))
    spacing: float = 1.0
    unit: str = "samples"
    notes: tuple[str, ...] = ()


@np.errstate(over="ignore", invalid="ignore")
def timeline(clock: Clock | None, labels: np.ndarray | None) -> Timeline:
    """Each group's samples in turn, in time order, broken between groups and at every uneven step."""
    by_group = slice(None) if labels is None else np.argsort(labels, kind="stable")
    joins = np.empty(0, np.int64) if labels is None else np.flatnonzero(np.diff(labels[by_group]))
    if clock is None or len(clock.times) - len(joins) < 3:
        return Timeline(by_group, joins + 1)

    order = by_group
    notes: list[str] = []
    steps = _Steps.of(clock.times[order], joins)
    if backward := np.count_nonzero(steps.sizes < 0):
        order, steps, notes = _in_time_order(clock.times, labels, joins, backward, (order, steps, notes))
    if not steps.usual > 0:
        raise _uneven(clock, "does not advance")
    odd, sizes, (spacing, unit) = steps.odd, steps.sizes, _spacing(steps.mean, clock)
    day = DAY if clock.dated else 1.0
    if abs(steps.usual / day - 1) < 1e-5 and len(odd):
        closed = _closures(clock.times[order] / day, odd)
        if closed.any():
            odd, sizes, spacing, unit = odd[~closed], sizes[~closed], 1.0, "trading days"
            notes.append("The dates follow a trading calendar, so weekends and holidays are not gaps.")

    if len(odd) > len(clock.times) / 5:
        fault = "repeats its times" if np.count_nonzero(sizes == 0) > len(odd) / 2 else "is not evenly spaced"
        raise _uneven(clock, f"{fault} ({len(odd):,} of its {len(clock.times) - 1:,} steps)")
    kinds = {
        "gap": sizes > steps.usual,
        "repeated, early or backward time": sizes < steps.usual,
        "unknown time": np.isnan(sizes),
    }
    notes += [
        f"{clock.name!r} has {counted(found.sum(), kind)}, which no window spans."
        for kind, found in kinds.items()
        if found.any()
    ]
    return Timeline(order, np.union1d(odd, joins) + 1, spacing, unit, tuple(notes))


@dataclass(frozen=True)
class _Steps:
    """The usual step between times, the mean of those near it, and the place and size of all others."""

    usual: float
    mean: float
    odd: np.ndarray
    sizes: np.ndarray

    @classmethod
    def of(cls, times: np.ndarray, joins: np.ndarray) -> _Steps:
        places = np.setdiff1d(
            np.arange(0, len(times) - 1, len(times) // 20_000 | 1), joins, assume_unique=True
        )
        sample = np.abs(times[places + 1] - times[places])
        sample = sample[np.isfinite(sample) & (sample > 0)]
        usual = float(np.quantile(sample, 0.5, method="lower")) if len(sample) else np.nan

        def is_even(steps: np.ndarray) -> np.ndarray:
            # Months, and the days on which clocks change, differ from the usual step by less than this.
            return (steps > 0.6 * usual) & (steps < 1.4 * usual)

        found = [
            first + np.flatnonzero(~is_even(np.diff(times[first : first + _BATCH + 1])))
            for first in range(0, len(times), _BATCH)
        ]
        odd = np.setdiff1d(np.concatenate(found), joins, assume_unique=True)
        # The mean sees through times that were rounded.
        mean = float(sample[is_even(sample)].mean()) if len(sample) else np.nan
        return cls(usual, mean, odd, times[odd + 1] - times[odd])


type _Ordering = tuple[np.ndarray | slice, _Steps, list[str]]


def _in_time_order(
    times: np.ndarray,
    labels: np.ndarray | None,
    joins: np.ndarray,
    backward: int | np.integer,
    as_given: _Ordering,
) -> _Ordering:
    groups = [] if labels is None else [labels]
    newest_first = backward > 0.8 * (len(times) - 1 - len(joins))
    note = (
        f"The rows {'ran newest first' if newest_first else 'were out of order'}, and were put in time order."
    )
    order = np.lexsort([times, *groups])
    if (steps := _Steps.of(times[order], joins)).sizes.all():
        return order, steps, [note]
    # With times that come twice, sorting would shuffle two passes together: a reset clock, a repeated hour.
    if not newest_first:
        return as_given
    order = np.lexsort([-np.arange(len(times)), *groups])
    return order, _Steps.of(times[order], joins), [note]


def _closures(times: np.ndarray, odd: np.ndarray) -> np.ndarray:
    """Which of these uneven steps of a daily series only pass over a market's weekends and holidays."""
    known = np.abs(times) < 1e9
    # Days begin half a day before the first stamp, so that a change of clocks moves none across midnight.
    days = np.where(known, np.round(times - times[known.argmax()]), 0).astype(np.int64)
    per_weekday = np.bincount((days[known] + 3) % 7, minlength=7)
    working = per_weekday > per_weekday.max() / 10
    if working.all() or per_weekday.max() < 3 or working.sum() < 5:
        return np.zeros(len(odd), bool)
    last, first = days[odd].astype("datetime64[D]"), days[odd + 1].astype("datetime64[D]")
    absent = np.busday_count(last + np.timedelta64(1, "D"), first, weekmask=working)
    return known[odd] & known[odd + 1] & (first > last) & (absent <= LONGEST_HOLIDAY)


def _spacing(spacing: float, clock: Clock) -> tuple[float, str]:
    if clock.unit != "s":
        return (float(f"{spacing:.5g}"), clock.unit) if clock.unit else (1.0, "samples")
    unit = next((unit for unit, seconds in _UNITS.items() if spacing >= 0.999 * seconds), "s")
    return float(f"{spacing / _UNITS[unit]:.5g}"), unit


def _uneven(clock: Clock, fault: str) -> Question:
    return Question(
        f"The time {clock.name!r} {fault}, so a lag in samples would have no one length. "
        "If the rows hold several series, name the column that tells them apart as the group.",
        "Pass --group for that, or --time none if the rows are evenly spaced and in order all the same.",
        {"Take the rows as evenly spaced": {"time": "none"}},
    )
