"""Simulators that solve an equation: their chunks are stored or cached, and made on all cores."""

import math
import os
from abc import abstractmethod
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor, wait
from threading import Event
from typing import Any, ClassVar

import numpy as np

from tailkit import cache
from tailkit.cache import Arrays
from tailkit.datasets.simulators import stored
from tailkit.datasets.simulators.base import Chunk, Simulator
from tailkit.progress import Progress, silent

_REPORT_SECONDS = 0.2


class Solved(Simulator):
    activity: ClassVar[str]
    quantum: ClassVar[float]
    """What the stored coefficients are rounded to."""
    rounding_error: ClassVar[str]
    """What that does to a value, as the command that stores them measures it."""

    @abstractmethod
    def simulate(self, chunk: Chunk, progress: Progress) -> Arrays:
        """A chunk's raw result, with its bulk under "values" as rows of real numbers."""

    @property
    @abstractmethod
    def chunk_seconds(self) -> float:
        """About how long `simulate` takes on one core of a laptop."""

    def to_coefficients(self, values: np.ndarray) -> np.ndarray:
        """An orthogonal change of basis under which most values are small, for storing them."""
        return values

    def from_coefficients(self, coefficients: np.ndarray) -> np.ndarray:
        return coefficients

    def workers(self) -> int:
        return os.process_cpu_count() or 1

    def result(self, key: list[Any], compute: Callable[[], Arrays]) -> Arrays:
        """The stored result, which alone has a "quantum", or else the cached or computed one."""
        if not stored.contains(key):
            return cache.cached(key, compute)
        arrays = stored.read(key)
        return {**arrays, "values": self.from_coefficients(arrays["values"])}

    def rounding_notes(self, arrays: Arrays) -> tuple[str, ...]:
        if "quantum" not in arrays:
            return ()
        return (
            f"This stored sample is rounded, which moves a value by about {self.rounding_error} "
            "and the tail of Δτ by under 1 %.",
        )

    def arrays(self, chunk: Chunk, progress: Progress) -> Arrays:
        return self.result(self.key(chunk), lambda: self.simulate(chunk, progress))

    def to_store(self, chunks: Sequence[Chunk], progress: Progress) -> Iterator[tuple[list[Any], Arrays]]:
        """The results that ship for these chunks, before rounding. The present archive must be gone."""
        self.prepare(chunks, progress)
        for chunk in chunks:
            arrays = self.arrays(chunk, silent)
            yield self.key(chunk), {**arrays, "values": self.to_coefficients(arrays["values"])}

    def _missing(self, chunks: Sequence[Chunk]) -> list[Chunk]:
        return [chunk for chunk in chunks if not is_ready(self.key(chunk))]

    def seconds(self, chunks: Sequence[Chunk]) -> float:
        return self.chunk_seconds * math.ceil(len(self._missing(chunks)) / self.workers())

    def prepare(self, chunks: Sequence[Chunk], progress: Progress) -> None:
        """Fill the cache. Each chunk is kept as it finishes, so a cancelled job resumes from there."""
        fractions = dict.fromkeys(self._missing(chunks), 0.0)
        stopped = Event()

        def make(chunk: Chunk) -> None:
            def report(fraction: float, activity: str) -> None:
                if stopped.is_set():
                    raise CancelledError
                fractions[chunk] = fraction

            self.arrays(chunk, report)
            fractions[chunk] = 1.0

        pool = ThreadPoolExecutor(self.workers())
        try:
            pending = {pool.submit(make, chunk) for chunk in fractions}
            # Only this thread calls `progress`: a page cannot be drawn, or cancelled, from another.
            while pending:
                progress(1 - sum(1 - done for done in fractions.values()) / len(chunks), self.activity)
                finished, pending = wait(pending, _REPORT_SECONDS)
                for job in finished:
                    job.result()
        finally:
            stopped.set()
            pool.shutdown(cancel_futures=True)


def is_ready(key: list[Any]) -> bool:
    return stored.contains(key) or cache.contains(key)
