"""Cutting a signal into records that span no gap, missing value or break."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from tailkit.datasets.blocks import FEWEST_BLOCKS, blocks
from tailkit.datasets.bursts import burst_length
from tailkit.datasets.sentinels import masked
from tailkit.datasets.signal import Question, Signal, require_size
from tailkit.datasets.source import Source
from tailkit.datasets.timeline import Timeline, timeline
from tailkit.errors import InputError
from tailkit.records import Records
from tailkit.wording import counted

DEFAULT_WINDOWS = (128, 64, 32, 16)
"""The first of these that gives `_FEWEST_WINDOWS` records is used when the user names none."""
_FEWEST_WINDOWS = 10
_FEW_RECORDS = 200


class _Pieces(NamedTuple):
    values: np.ndarray
    groups: np.ndarray
    starts: np.ndarray | None
    notes: list[str]


def cut(signal: Signal, source: Source, origin: str = "") -> Records:
    """A matrix's rows as they are, or else windows. The notes account for all that is left out."""
    if signal.values.size == 0:
        raise InputError(f"The data is empty: its shape is {signal.values.shape}.")
    values, absent, extremes, missing_notes = masked(signal.values, source)
    line = timeline(signal.clock, signal.labels)
    is_series = values.ndim == 1
    rows = (values[None] if is_series else values)[:, line.order]
    if absent is not None:
        absent = (absent.any(axis=2) if absent.ndim == 3 else absent.reshape(rows.shape))[:, line.order]
    line = _with_bursts(
        line, rows, source, search=is_series and signal.clock is None and signal.labels is None
    )

    if is_series or source.window or source.stride or len(line.breaks):
        labels = None if signal.labels is None else signal.labels[line.order]
        pieces = _windows(rows, absent, line.breaks, labels, source)
    else:
        pieces = _whole_rows(rows, absent, source)
    remarks = _constant(pieces.values) + ([] if source.count else _left_out(extremes, pieces.values))
    return Records(
        np.ascontiguousarray(pieces.values),
        signal.name,
        signal.unit,
        line.spacing,
        line.unit,
        groups=pieces.groups,
        starts=pieces.starts,
        origin=origin,
        notes=(*signal.notes, *missing_notes, *line.notes, *pieces.notes, *remarks),
    )


def _with_bursts(line: Timeline, rows: np.ndarray, source: Source, search: bool) -> Timeline:
    found = source.burst is None and search
    if not (length := burst_length(rows[0]) if found else source.burst):
        return line
    joins = np.arange(length, rows.shape[1], length)
    note = f"Read as {counted(len(joins) + 1, 'burst')} of {length:,} samples, which no window spans."
    if found:
        note += " The signal jumps at just those places; if it is one unbroken series, pass --burst 0."
    return replace(line, breaks=np.union1d(line.breaks, joins), notes=(*line.notes, note))


def _whole_rows(rows: np.ndarray, absent: np.ndarray | None, source: Source) -> _Pieces:
    notes = []
    if absent is not None:
        complete = ~absent.any(axis=1)
        if not complete.any():
            raise InputError(
                "Every record has a missing value. Choose a window, to keep the parts between them."
            )
        notes.append(
            f"Dropped {np.count_nonzero(~complete):,} of {counted(len(rows), 'record')} for a missing value."
        )
        rows = rows[complete]
    rows = rows[: source.count]
    return _Pieces(rows, np.arange(len(rows)), None, notes)


def _windows(
    rows: np.ndarray, absent: np.ndarray | None, breaks: np.ndarray, labels: np.ndarray | None, source: Source
) -> _Pieces:
    row_count, row_length = rows.shape[:2]
    edges = (np.arange(row_count)[:, None] * row_length + np.append(0, breaks)).ravel()
    edges = np.append(edges, row_count * row_length)
    firsts, lengths = _complete_stretches(edges, absent)
    window = source.window or _default_window(lengths, source.stride, labelled=labels is not None)
    stride = source.stride or window

    counts = _fitting(lengths, window, stride)
    if not (total := int(counts.sum())):
        raise _no_window(rows, absent, window, int(lengths.max(initial=0)), len(breaks))
    kept = min(total, source.count or total)
    require_size((kept, window, *rows.shape[2:]), "The windows", "Choose a longer stride, or a count.")
    starts = np.repeat(firsts - stride * (np.cumsum(counts) - counts), counts)[:kept] + stride * np.arange(
        kept
    )
    samples = rows.reshape(-1, *rows.shape[2:])
    if starts[-1] - starts[0] == window * (kept - 1) and stride == window:
        values = samples[starts[0] : starts[-1] + window].reshape(kept, window, *rows.shape[2:])
    else:
        values = np.moveaxis(sliding_window_view(samples, window, axis=0), -1, 1)[starts]

    used = window + int(np.minimum(np.diff(starts), window).sum())
    notes = [
        f"Cut into {counted(kept, 'window')} of {window:,} samples{'' if source.window else ' by default'}, "
        f"one every {stride:,}. They hold {used:,} of the {len(samples):,} samples."
    ]
    unbroken = row_count * int(_fitting(np.array(row_length), window, stride))
    if_complete = int(_fitting(np.diff(edges), window, stride).sum())
    for lost, cause in ((unbroken - if_complete, "gaps and breaks"), (if_complete - total, "missing values")):
        if lost > 0:
            notes.append(f"Dropped {counted(lost, 'window')} because of {cause}.")
    if total < _FEW_RECORDS and stride >= window:
        notes.append("That is few records. A shorter window or stride gives more.")

    if labels is not None and labels[starts[0]] != labels[starts[-1]]:
        groups = labels[starts]
    elif starts[-1] // row_length >= FEWEST_BLOCKS:
        groups = starts // row_length
    else:
        # A few rows may be simultaneous sensors, so a block takes the same times from them all.
        groups, note = blocks(values, starts % row_length, overlapping=stride < window)
        notes.append(note)
    return _Pieces(values, groups, starts, notes)


def _complete_stretches(edges: np.ndarray, absent: np.ndarray | None) -> tuple[np.ndarray, np.ndarray]:
    """The first sample and the length of every run with no edge and no missing value in it."""
    if absent is None:
        return edges[:-1], np.diff(edges)
    absent = absent.ravel()
    edges = np.union1d(edges, np.flatnonzero(absent[1:] != absent[:-1]) + 1)
    complete = ~absent[edges[:-1]]
    return edges[:-1][complete], np.diff(edges)[complete]


def _fitting(lengths: np.ndarray, window: int, stride: int) -> np.ndarray:
    return np.maximum((lengths - window) // stride + 1, 0)


def _default_window(lengths: np.ndarray, stride: int | None, labelled: bool) -> int:
    if labelled and len(lengths) >= FEWEST_BLOCKS and np.ptp(lengths) == 0:
        return int(lengths[0])
    enough = (
        size for size in DEFAULT_WINDOWS if _fitting(lengths, size, stride or size).sum() >= _FEWEST_WINDOWS
    )
    return next(enough, DEFAULT_WINDOWS[-1])


def _no_window(
    rows: np.ndarray, absent: np.ndarray | None, window: int, longest: int, breaks: int
) -> InputError:
    cause = (
        ""
        if absent is None
        else f"{np.count_nonzero(absent):,} of the {absent.size:,} values are missing, and "
    )
    message = (
        f"No window of {window:,} fits: {cause}the longest unbroken stretch has {counted(longest, 'sample')}."
    )
    if len(rows) >= window:
        return Question(
            f"{message} Choose a shorter window, unless each column is a series.",
            "In that case pass --orientation columns.",
            {"Each column is a series": {"orientation": "columns"}},
        )
    if breaks:
        message += f" The series is broken in {counted(breaks, 'place')}."
    return InputError(f"{message} Choose {'a shorter window' if longest > 1 else 'other data'}.")


def _left_out(extremes: tuple[float, float], values: np.ndarray) -> list[str]:
    """What is dropped with an incomplete window may be the very event that matters."""
    ends = zip(("lowest", "highest"), extremes, (values.min(), values.max()), strict=True)
    return [
        f"The {end} value, {extreme:.6g}, lies in no record. A shorter window or stride may take it in."
        for end, extreme, kept in ends
        if extreme != kept
    ]


def _constant(values: np.ndarray) -> list[str]:
    if values.shape[1] < 2:
        return []
    # Few records begin and end alike, so only those need a full look.
    alike = values[(values[:, 0] == values[:, -1]).reshape(len(values), -1).all(axis=1)]
    constant = np.count_nonzero((alike == alike[:, :1]).all(axis=tuple(range(1, values.ndim))))
    return [f"Constant, and kept: {constant:,} of the {counted(len(values), 'record')}."] if constant else []
