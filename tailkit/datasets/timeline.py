"""Putting samples in time order, and finding where a series is broken."""

from dataclasses import dataclass, field

import numpy as np

from tailkit.datasets.signal import Clock, Question, counted

DAY = 86_400.0
LONGEST_HOLIDAY = 4
"""Working days on end that a market may be closed without making a gap."""
_UNITS = {"days": DAY, "h": 3600.0, "min": 60.0, "s": 1.0}


@dataclass(frozen=True, eq=False)
class Timeline:
    """`order` sorts the samples. After it, a new unbroken stretch begins at each of `breaks`."""

    order: np.ndarray | slice = field(default_factory=lambda: slice(None))
    breaks: np.ndarray = field(default_factory=lambda: np.empty(0, np.int64))
    spacing: float = 1.0
    unit: str = "samples"
    notes: tuple[str, ...] = ()


def timeline(clock: Clock | None, labels: np.ndarray | None) -> Timeline:
    """Each group's samples in turn, in time order, broken between groups and at every uneven step."""
    by_group = slice(None) if labels is None else np.argsort(labels, kind="stable")
    joins = np.empty(0, np.int64) if labels is None else np.flatnonzero(np.diff(labels[by_group]))
    if clock is None or len(clock.times) - len(joins) < 3:
        return Timeline(by_group, joins + 1)

    order, steps, notes = _time_order(clock, labels, by_group, joins)
    sample = steps[:: len(steps) // 100_000 | 1]
    if not (sample > 0).any():
        raise _uneven(clock, "does not advance")
    usual = float(np.quantile(sample[sample > 0], 0.5, method="lower"))
    # Months, and the days on which clocks change, differ from the usual step by less than this.
    odd = np.flatnonzero(~((steps > 0.6 * usual) & (steps < 1.4 * usual)))
    odd = np.setdiff1d(odd, joins, assume_unique=True)
    spacing, unit = _spacing(sample, usual, clock)
    day = DAY if clock.dated else 1.0
    if (
        abs(usual / day - 1) < 1e-5
        and len(odd)
        and (closed := _closures(clock.times[order] / day, odd)).any()
    ):
        odd, spacing, unit = odd[~closed], 1.0, "trading days"
        notes.append("The dates follow a trading calendar, so weekends and holidays are not gaps.")

    if len(odd) > len(steps) / 5:
        repeats = np.count_nonzero(steps[odd] == 0) > len(odd) / 2
        fault = "repeats its times" if repeats else "is not evenly spaced"
        raise _uneven(clock, f"{fault} ({len(odd):,} of its {len(steps):,} steps)")
    kinds = {"gap": steps[odd] > usual, "repeated, early or backward time": steps[odd] < usual}
    kinds["step with no readable time"] = np.isnan(steps[odd])
    notes += [
        f"No window spans a break in {clock.name!r} ({kind}): {counted(found.sum(), 'place')}."
        for kind, found in kinds.items()
        if found.any()
    ]
    return Timeline(order, np.union1d(odd, joins) + 1, spacing, unit, tuple(notes))


def _time_order(
    clock: Clock, labels: np.ndarray | None, by_group: np.ndarray | slice, joins: np.ndarray
) -> tuple[np.ndarray | slice, np.ndarray, list[str]]:
    """The order of the samples, the steps between them (NaN from group to group), and notes."""

    def steps_in(order: np.ndarray | slice) -> np.ndarray:
        steps = np.diff(clock.times[order])
        steps[joins] = np.nan
        return steps

    steps = steps_in(by_group)
    if not (backward := np.count_nonzero(steps < 0)):
        return by_group, steps, []
    groups = [] if labels is None else [labels]
    in_time = np.lexsort([clock.times, *groups])
    newest_first = backward > 0.9 * (backward + np.count_nonzero(steps > 0))
    note = (
        f"The rows {'ran newest first' if newest_first else 'were out of order'}, and were put in time order."
    )
    if not ((ordered := steps_in(in_time)) == 0).any():
        return in_time, ordered, [note]
    # With times that come twice, sorting would shuffle two passes together: a reset clock, a repeated hour.
    if newest_first:
        in_time = np.lexsort([-np.arange(len(clock.times)), *groups])
        return in_time, steps_in(in_time), [note]
    return by_group, steps, []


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


def _spacing(steps: np.ndarray, usual: float, clock: Clock) -> tuple[float, str]:
    # The mean sees through times that were rounded.
    near = steps[(steps > 0.6 * usual) & (steps < 1.4 * usual)]
    spacing = float(f"{near.mean():.5g}") if np.ptp(near) else usual
    if clock.unit != "s":
        return (spacing, clock.unit) if clock.unit else (1.0, "samples")
    unit = next((unit for unit, seconds in _UNITS.items() if spacing >= 0.999 * seconds), "s")
    return float(f"{spacing / _UNITS[unit]:.5g}"), unit


def _uneven(clock: Clock, fault: str) -> Question:
    return Question(
        f"The time {clock.name!r} {fault}, so a lag in samples would have no one length. If the rows hold "
        "several series, name the column that tells them apart with --group. If they are evenly spaced "
        "and in order all the same, pass --time none.",
        {"Take the rows as evenly spaced": {"time": "none"}},
    )
