"""Gathering the windows of a series into blocks that are about independent of each other."""

import numpy as np

from tailkit.records import batch_slices
from tailkit.wording import counted

FEWEST_BLOCKS = 25
_AMPLE_BLOCKS = 125
"""A held-out fifth of this many blocks is still enough to judge a tail."""


def blocks(windows: np.ndarray, positions: np.ndarray, overlapping: bool) -> tuple[np.ndarray, str]:
    """A block number for the window at each position, and a sentence that says how they were chosen.

    Blocks that depend on each other understate the error of a count of large steps. So they are made
    as long as it takes for that error to level off. It is taken from differences between neighbours,
    since a slow drift is shared by both parts of an interleaved split.
    """
    length = windows.shape[1]
    # Windows that overlap across a boundary are lost to the split, so their blocks start longer.
    span = length * (4 if overlapping else 1)
    while span > length and np.ptp(positions) < 5 * span:
        span //= 2
    # The first part of a very long series is evidence enough.
    counts = _large_steps(windows[: max(16 * _AMPLE_BLOCKS, 2**19 // windows[0].size)])
    excess = counts - counts.mean()
    by_span: dict[int, np.ndarray] = {}
    while not by_span or len(next(reversed(by_span.values()))) >= 2 * FEWEST_BLOCKS:
        block = positions[: len(counts)] // span
        by_span[span] = np.bincount(block, excess)[np.bincount(block) > 0]
        span *= 2
    most = len(next(iter(by_span.values())))
    affordable = [span for span, sums in by_span.items() if len(sums) >= min(_AMPLE_BLOCKS, most // 4)]
    errors = {span: np.linalg.norm(np.diff(by_span[span])) for span in affordable}
    span = next(span for span in errors if errors[span] >= 0.9 * max(errors.values()))

    block = np.unique(positions // span, return_inverse=True)[1]
    note = f"Splits and error bars use {counted(block.max() + 1, 'block')} of {span:,} samples."
    used, widest = np.linalg.norm(by_span[span]), max(map(np.linalg.norm, by_span.values()))
    if widest > 1.4 * used > 0:
        note += f" The series drifts, so errors for another period may be {widest / used:.1f} times as wide."
    return block, note


def _large_steps(windows: np.ndarray) -> np.ndarray:
    """How many of the largest hundredth of all steps each window holds."""
    if windows.shape[1] < 2:
        return np.zeros(len(windows))
    with np.errstate(over="ignore", invalid="ignore"):
        sample = np.abs(np.diff(windows[:: windows.size // 2**16 | 1], axis=1))
        large = np.quantile(sample, 0.99, method="lower")
        found = (np.abs(np.diff(windows[rows], axis=1)) > large for rows in batch_slices(windows))
        return np.concatenate([np.count_nonzero(each.reshape(len(each), -1), axis=1) for each in found])
