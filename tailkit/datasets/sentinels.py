"""Missing values: the declared ones are masked, and the undeclared ones are asked about.

A marker such as −9999 would pass for the most extreme event, and a real extreme must never be thrown
away, so a suspect value is neither used nor dropped until the user has said which it is.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from tailkit.datasets.signal import Question
from tailkit.datasets.source import Source
from tailkit.errors import InputError
from tailkit.wording import counted

_USUAL_MARKERS = re.compile(
    r"-?(99+(\.9+)?|9\.9+|999+[08]|999\.25|888+|777+|[67]999|3276[678]|6553[45]|2\.147484e\+09)"
    r"|-9|-1|255|-12[78]|-?(1|9\.9+\d*|3\.402823|1\.701412?|1\.797693)e\+([1-9]\d+)"
)
_SAMPLE, _BLOCK = 2**17, 2**12
_NEIGHBOURS = 10
# A marker may have passed through float32 or a scale factor.
_TOLERANCE = 1e-7


class Masked(NamedTuple):
    """`values` has NaN where `absent`, which is None if nothing is. `extremes` are those of the rest."""

    values: np.ndarray
    absent: np.ndarray | None
    extremes: tuple[float, float]
    notes: list[str]


def masked(values: np.ndarray, source: Source) -> Masked:
    markers = [marker for marker in source.missing if isinstance(marker, float)]
    notes, absent = [], None
    lows, highs = _block_ranges(values, np.minimum, np.maximum)
    if markers or not np.isfinite([lows, highs]).all():
        absent = ~np.isfinite(values)
        notes += [f"Empty or not finite: {_where(absent)}."] if absent.any() else []
        for marker in markers:
            absent |= (found := _equal(values, marker))
            notes.append(f"Marked missing by {marker:.9g}: {_where(found)}.")
        if absent.all():
            raise InputError(
                f"The data holds no number: all its {counted(values.size, 'value')} are missing."
            )
        if markers or np.isinf(values[absent]).any():
            values = np.where(absent, np.nan, values)
        lows, highs = _block_ranges(values, np.fmin, np.fmax)
    low, high = np.nanmin(lows), np.nanmax(highs)
    if low == high:
        raise InputError(f"The data is constant: every value is {low:.9g}. Choose a signal that varies.")
    _ask_about_suspects(values, _levels(values.ravel(order="K"), lows, highs), source)
    return Masked(values, absent if absent is not None and absent.any() else None, (low, high), notes)


def _block_ranges(values: np.ndarray, least: np.ufunc, greatest: np.ufunc) -> tuple[np.ndarray, np.ndarray]:
    flat, firsts = values.ravel(order="K"), np.arange(0, values.size, _BLOCK)
    return least.reduceat(flat, firsts), greatest.reduceat(flat, firsts)


def _equal(values: np.ndarray, marker: float) -> np.ndarray:
    slack = abs(marker) * _TOLERANCE
    return (values >= np.float64(marker - slack)) & (values <= np.float64(marker + slack))


def _where(found: np.ndarray) -> str:
    if not (count := np.count_nonzero(found)):
        return "no value"
    first = np.add(np.unravel_index(found.argmax(), found.shape), 1)
    place = f"data row {first[0]:,}" if found.ndim == 1 else f"record {first[0]:,}, sample {first[1]:,}"
    return f"{counted(count, 'value')}, {'the first ' if count > 1 else ''}at {place}"


def _ask_about_suspects(values: np.ndarray, levels: np.ndarray, source: Source) -> None:
    with np.errstate(over="ignore", invalid="ignore"):
        for value, reason in _suspects(values, levels):
            if _equal(np.array(source.real), value).any():
                continue
            text = f"{value:.7g}" if _looks_like_marker(value) else f"{value:.9g}"
            text = text if _equal(np.array(float(text)), value) else repr(value)
            raise Question(
                f"The value {text} looks like an undeclared marker of missing data: it {reason} "
                f"({_where(_equal(values, value))}). It would pass for an extreme event.",
                f"Pass --missing {text} to drop it, or --real {text} if it was measured.",
                {
                    f"{text} means missing": {"missing": (*source.missing, text)},
                    f"{text} is real": {"real": (*source.real, text)},
                },
            )


def _looks_like_marker(value: float) -> bool:
    return bool(_USUAL_MARKERS.fullmatch(f"{value:.7g}"))


def _suspects(values: np.ndarray, levels: np.ndarray) -> Iterator[tuple[float, str]]:
    for sign in (1, -1):
        inwards = (sign * levels)[::-sign]
        # One marker can hide behind another, as 999 does behind 9999.
        for rank in range(min(3, len(levels) - 2)):
            value, rest = float(sign * inwards[rank]), inwards[rank + 1 :]
            gap = inwards[rank] - rest[0]
            others = f"the other values, which {'end' if sign > 0 else 'start'} at {sign * rest[0]:.6g}"
            if _looks_like_marker(value) and gap > 2 * (rest[0] - rest[:_NEIGHBOURS][-1]):
                yield value, f"stands apart from {others}"
            elif (
                len(rest) >= _NEIGHBOURS
                and gap > rest[0] - rest[-1]
                and (value == 0 or _recurs(values, value))
            ):
                yield value, f"lies far beyond {others}"
    stretches = _stretches(values)
    for value in filter(_looks_like_marker, _crowded(stretches)):
        yield value, "occurs far more often than the values on either side"
    for value in _spike_candidates(stretches, levels):
        if _is_jumped_to(stretches, value):
            yield value, "keeps appearing as a spike, unlike the values near it"


def _levels(flat: np.ndarray, lows: np.ndarray, highs: np.ndarray) -> np.ndarray:
    """The sorted distinct values: all those at either end, and a sample of those between."""
    if len(flat) < 2 * _SAMPLE:
        return _distinct(flat)
    levels = _distinct(lows, highs, flat[:: len(flat) // _BLOCK | 1])
    depth = min(2 * _NEIGHBOURS, len(levels) - 1)
    low, high = levels[depth], levels[-1 - depth]
    outer = (flat[first : first + _BLOCK] for first in _BLOCK * np.flatnonzero((lows < low) | (highs > high)))
    ends = [block[(block < low) | (block > high)] for block in outer]
    return _distinct(levels, *ends)


def _distinct(*parts: np.ndarray) -> np.ndarray:
    levels = np.unique(np.concatenate(parts)).astype(np.float64)
    return levels[~np.isnan(levels)]


def _recurs(values: np.ndarray, value: float) -> bool:
    """Whether a value stands more often than the flat top of one real peak would explain."""
    places = np.flatnonzero(values == value)
    return len(places) > 2 or (
        len(places) == 2 and places[1] - places[0] > values.shape[-1] ** (values.ndim == 3)
    )


def _stretches(values: np.ndarray) -> np.ndarray:
    """Evenly spread runs of consecutive samples, one in each row, of bounded size in all."""
    if values.ndim == 1:
        values = (
            values[None] if len(values) < _SAMPLE else values[: len(values) // 1024 * 1024].reshape(-1, 1024)
        )
    values = values[:: values.size // _SAMPLE | 1, : 2 * _SAMPLE]
    return np.moveaxis(values, 1, -1).reshape(-1, values.shape[1]).astype(np.float64)


def _crowded(stretches: np.ndarray) -> list[float]:
    """Values inside the range that are far more common than any of their neighbours."""
    levels, counts = np.unique(stretches[~np.isnan(stretches)], return_counts=True)
    inner = np.flatnonzero(counts[1:-1] >= 10) + 1
    near = counts.take(inner[:, None] + np.r_[-_NEIGHBOURS:0, 1 : _NEIGHBOURS + 1], mode="clip")
    return levels[inner[counts[inner] > 6 * near.max(axis=1)]].tolist()


def _spike_candidates(stretches: np.ndarray, levels: np.ndarray) -> list[float]:
    """Both extremes, and the values that stand most often at an end of the largest steps."""
    steps = np.nan_to_num(np.abs(np.diff(stretches))).ravel()
    if len(steps) < 100:
        return []
    largest = np.argpartition(steps, -50)[-50:]
    rows, columns = np.divmod(largest, stretches.shape[1] - 1)
    ends, counts = np.unique([stretches[rows, columns], stretches[rows, columns + 1]], return_counts=True)
    return [float(value) for value in dict.fromkeys([*ends[counts >= 6], levels[-1], levels[0]])]


def _is_jumped_to(stretches: np.ndarray, value: float) -> bool:
    """Whether the signal leaps to and from this value, while it walks through the values nearest to it."""
    before, after = stretches[:, :-1].ravel(), stretches[:, 1:].ravel()
    touching = (before == value) | (after == value)
    if np.count_nonzero(touching) < 6:
        return False
    steps = np.abs(after - before)
    leaps = steps[touching & (steps > 0)]
    others = ~touching & (steps > 0)
    if len(leaps) < 6 or np.count_nonzero(others) < 50:
        return False
    steps, distance = steps[others], np.minimum(np.abs(before - value), np.abs(after - value))[others]
    nearest = steps[distance <= np.partition(distance, 20)[20]]
    # Quartiles, because a direction leaps from 359 to 0 about as often as it walks on.
    return bool(np.quantile(leaps, 0.25) > max(4 * np.quantile(nearest, 0.75), np.quantile(steps, 0.99)))
