"""A simulated set is a row of seeded chunks, so it can be streamed, resumed and grown."""

import itertools
import math
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import astuple, dataclass, replace
from typing import Any, ClassVar, Literal

import numpy as np

from tailkit.progress import Progress, part
from tailkit.records import BATCH_VALUES, Records

type Role = Literal["training", "reference"]


@dataclass(frozen=True)
class Chunk:
    """Names a piece of a set. Chunks with different names have independent random numbers."""

    role: Role
    seed: int
    index: int

    def generator(self) -> np.random.Generator:
        return np.random.default_rng([self.role == "reference", self.seed, self.index])


@dataclass(frozen=True)
class Simulator(ABC):
    """A subclass's fields are its parameters."""

    version: ClassVar[int] = 1
    """Raise it when the same parameters come to give other records."""

    @property
    @abstractmethod
    def width(self) -> int:
        """Values in one record."""

    @abstractmethod
    def records(self, chunk: Chunk, progress: Progress) -> Records:
        """One chunk's records, with groups counted from 0."""

    def key(self, chunk: Chunk) -> list[Any]:
        """Identifies a chunk's content, as JSON."""
        return [type(self).__name__, self.version, *astuple(self), *astuple(chunk)]

    def chunk_size(self, role: Role) -> int:
        return min(BATCH_VALUES // self.width, 4096)

    def chunks(self, role: Role, seed: int, count: int) -> list[Chunk]:
        """The chunks that hold the first `count` records. All seeds share one reference."""
        needed = math.ceil(count / self.chunk_size(role))
        return [Chunk(role, seed if role == "training" else 0, index) for index in range(needed)]

    def usual_count(self, count: int) -> int:
        """The size of the training set, where the catalogue gives `count` for the default parameters."""
        return count

    def reference_count(self, usual: int, training_count: int) -> int:
        return max(usual, training_count)

    def prepare(self, chunks: Sequence[Chunk], progress: Progress) -> None:  # noqa: B027 (optional)
        """Do the slow work, so that `records` answers at once."""

    def seconds(self, chunks: Sequence[Chunk]) -> float:
        """About how long `prepare` would take."""
        return 0.0

    def batches(self, chunks: Sequence[Chunk], count: int, progress: Progress) -> Iterator[Records]:
        """The first `count` records, a chunk at a time, with groups numbered across the chunks."""
        edges = itertools.pairwise(np.linspace(0, 1, len(chunks) + 1))
        for chunk, (start, stop) in zip(chunks, edges, strict=True):
            progress(start, "Gathering the records")
            first = chunk.index * self.chunk_size(chunk.role)
            records = self.records(chunk, part(progress, start, stop))
            yield replace(records, groups=records.groups + first).take(slice(count - first))


def joined(batches: Iterator[Records], count: int) -> Records:
    """The batches as one set, filled in place so that the values are never held twice."""
    first = next(batches)
    values = np.empty((count, *first.values.shape[1:]), first.values.dtype)
    groups = np.empty(count, np.int64)
    severity = None if first.severity is None else np.empty(count)
    notes: dict[str, None] = {}
    start = 0
    for batch in itertools.chain([first], batches):
        rows = slice(start, start := start + len(batch))
        values[rows], groups[rows] = batch.values, batch.groups
        if severity is not None:
            severity[rows] = batch.severity
        notes |= dict.fromkeys(batch.notes)
    return replace(first, values=values, groups=groups, severity=severity, notes=tuple(notes))
