"""One way to read any set in batches, whether it is an array, a mapped file, records or a stream."""

import mmap
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from tailkit import cache
from tailkit.observables import PIECE_VALUES
from tailkit.progress import Progress, silent
from tailkit.records import Records, RecordStream, batch_slices, numeric_array

VERSION = 1
BLOCKS = 251
"""Groups are dealt into this many blocks, which are what is resampled. Prime, so any labels spread."""

SAMPLE_VALUES = 2**22
SAMPLE_RECORDS = 2**14

type Batch = tuple[np.ndarray, np.ndarray]
"""Some records' values, and each record's group."""
type SetLike = Records | RecordStream | ArrayLike


@dataclass(frozen=True, eq=False)
class RecordSet:
    """`count` records. `key` identifies their values and groups, and None keeps them out of the cache."""

    count: int
    read: Callable[[], Iterator[Batch]]
    pick: Callable[[int], Batch]
    key: Any

    @cached_property
    def description(self) -> cache.Arrays:
        """Stored, so that a stream is not started only to learn its shape."""
        return self.cached(["shape"], lambda: {"shape": np.array(self.pick(1)[0].shape[1:])})

    @property
    def shape(self) -> tuple[int, ...]:
        """Of one record."""
        return tuple(self.description["shape"].tolist())

    @property
    def record_size(self) -> int:
        return int(np.prod(self.shape))

    @cached_property
    def sample(self) -> RecordSet:
        """As many records as the checks of whole records need, read on first use."""
        count = min(self.count, SAMPLE_RECORDS, max(64, SAMPLE_VALUES // self.record_size))
        return self if count == self.count else deferred(count, lambda: self.pick(count), self.derived(count))

    def derived(self, *how: Any) -> Any:
        """The key of something made from this set."""
        return None if self.key is None else ["tails", VERSION, self.key, *how]

    def cached(self, how: list[Any], compute: Callable[[], cache.Arrays]) -> cache.Arrays:
        return compute() if self.key is None else cache.cached(self.derived(*how), compute)

    def pieces(self, progress: Progress = silent, activity: str = "") -> Iterator[Batch]:
        """The set in pieces of about `PIECE_VALUES`."""
        done = 0
        for values, groups in self.read():
            progress(done / self.count, activity)
            done += len(values)
            step = max(1, PIECE_VALUES // values[0].size)
            yield from ((values[i : i + step], groups[i : i + step]) for i in range(0, len(values), step))


def record_set(x: SetLike, *, stored: bool = True) -> RecordSet:
    """Non-finite values are let through, for the summary to count."""
    if isinstance(x, RecordStream):
        return _from_stream(x)
    values = x.values if isinstance(x, Records) else numeric_array(x)
    groups = np.unique(x.groups, return_inverse=True)[1] if isinstance(x, Records) else np.arange(len(values))
    release = _page_releaser(x)

    def read() -> Iterator[Batch]:
        for rows in batch_slices(values):
            yield values[rows], groups[rows]
            release()

    def pick(count: int) -> Batch:
        rows = np.sort(np.random.default_rng(0).choice(len(values), count, replace=False))
        picked = np.empty((count, *values.shape[1:]), values.dtype)
        for start in range(0, count, 64):  # a mapped file is paged in well beyond each row
            picked[start : start + 64] = values[rows[start : start + 64]]
            release()
        return picked, groups[rows]

    key = None
    if stored:
        digests = [x.fingerprint] if isinstance(x, Records) else [cache.fingerprint(b) for b, _ in read()]
        key = [cache.fingerprint(np.array(digests)), cache.fingerprint(groups)]
    return RecordSet(len(values), read, pick, key)


def deferred(count: int, make: Callable[[], Batch], key: Any) -> RecordSet:
    """A set that is made only if something is asked of it that the cache does not hold."""

    def read() -> Iterator[Batch]:
        values, groups = make()
        return ((values[rows], groups[rows]) for rows in batch_slices(values))

    return RecordSet(count, read, lambda wanted: _leading(read(), wanted), key)


def usable(values: np.ndarray, positive: bool = False) -> np.ndarray:
    """Which records are finite throughout, and above zero if logarithms are to be taken."""
    flat = values.reshape(len(values), -1)
    return (flat.min(axis=1) > (0 if positive else -np.inf)) & (flat.max(axis=1) < np.inf)


def keep(batch: Batch, mask: np.ndarray) -> Batch:
    return batch if mask.all() else (batch[0][mask], batch[1][mask])


def _from_stream(stream: RecordStream) -> RecordSet:
    def read() -> Iterator[Batch]:
        for records in stream.batches():
            yield from ((piece.values, piece.groups) for piece in records.batches())

    return RecordSet(stream.count, read, lambda count: _leading(read(), count), stream.key)


def _leading(batches: Iterator[Batch], count: int) -> Batch:
    values, groups = [], []
    for some_values, some_groups in batches:
        values.append(some_values[:count])
        groups.append(some_groups[:count])
        if (count := count - len(some_values)) <= 0:
            break
    return np.concatenate(values), np.concatenate(groups)


def _page_releaser(x: Any) -> Callable[[], None]:
    """Pages of a mapped file count as the process's memory until it hands them back."""
    if not (isinstance(x, np.memmap) and x.mode == "r" and hasattr(mmap, "MADV_DONTNEED")):
        return lambda: None
    while isinstance(x, np.ndarray):
        x = x.base
    return lambda: x.madvise(mmap.MADV_DONTNEED)
