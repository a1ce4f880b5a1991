"""Snapshots of |u| from an ensemble of MMT solutions, sampled as in the thesis."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import fft

from tailkit.cache import Arrays
from tailkit.datasets.simulators.base import Chunk, Role
from tailkit.datasets.simulators.checks import Curve, standard_error
from tailkit.datasets.simulators.solved import Solved
from tailkit.progress import Progress, silent
from tailkit.records import Records

POINTS = 8192
WAVES = np.r_[1:16, -15:0]
"""The wavenumbers of the initial condition."""
SOLUTIONS, SNAPSHOTS = 8, 13
"""Solutions in a chunk, and snapshots from each."""
FIRST_TIME, LAST_TIME = 100.0, 200.0
MIN_GAP, MAX_GAP = 7.5, 8.25
HALVING_RATE = 8.0
"""The step is halved where |λ||u|² passes this, and again at each doubling."""

_FRAME_INTERVAL, _FRAME_POINTS = 0.5, 512


@dataclass(frozen=True)
class History:
    """The first solutions of a training set, followed in time.

    Attributes:
        height: the first solution's |u| as `times` × places, each the largest in its stretch of x.
        snapshots: the times at which that solution's records were taken.
        wave_correlation: the size of ⟨ū(100)·u(100 + lag)⟩ over x and the solutions, normalised.
        height_correlation: the same for |u| less its mean, with its sign.
    """

    times: np.ndarray
    height: np.ndarray
    snapshots: np.ndarray
    wave_correlation: Curve
    height_correlation: Curve


@dataclass(frozen=True)
class MMT(Solved):
    amplitude: float
    cutoff: int
    nonlinearity: float
    step: float

    activity = "Solving the MMT equation"
    quantum, rounding_error = 3e-4, "0.003"

    @property
    def width(self) -> int:
        return POINTS

    @property
    def grid(self) -> int:
        """Four points to the shortest undamped wave, so that no four such waves interact by aliasing."""
        return max(512, 2 ** math.ceil(math.log2(4 * self.cutoff + 48)))

    @property
    def longest_step(self) -> float:
        """`step` suits k* = 500. A higher cut-off lets in faster waves, which need a shorter one."""
        return self.step * min(1, math.sqrt(500 / self.cutoff))

    @property
    def chunk_seconds(self) -> float:
        peak_rate = 10 * abs(self.nonlinearity) * len(WAVES) * self.amplitude**2
        # Collapses soon damp a large amplitude away, so the work levels off.
        steps = LAST_TIME / self.longest_step * (1 + min(peak_rate / HALVING_RATE, 3.5))
        return SOLUTIONS * steps * (self.grid + 400) * 4.5e-8

    def chunk_size(self, role: Role) -> int:
        return SOLUTIONS * SNAPSHOTS

    def start(self, chunk: Chunk) -> tuple[np.ndarray, np.ndarray]:
        """Each solution's initial modes, and the steps at which its snapshots are taken."""
        random = chunk.generator()
        modes = np.zeros((SOLUTIONS, self.grid), np.complex64)
        modes[:, WAVES] = self.amplitude * np.exp(2j * np.pi * random.random((SOLUTIONS, len(WAVES))))
        shortest, longest = math.ceil(MIN_GAP / self.longest_step), math.floor(MAX_GAP / self.longest_step)
        gaps = random.integers(shortest, longest, (SOLUTIONS, SNAPSHOTS), endpoint=True)
        return modes, math.ceil(FIRST_TIME / self.longest_step) - shortest + gaps.cumsum(axis=1)

    def solve(self, modes: np.ndarray, stops: np.ndarray, progress: Progress = silent) -> np.ndarray:
        from tailkit.datasets.simulators import etdrk4

        equation = etdrk4.Equation(
            self.nonlinearity, self.cutoff, modes.shape[1], 0.6 * math.sqrt(self.cutoff)
        )
        return etdrk4.solve(
            equation, modes, stops, self.longest_step, HALVING_RATE * self.longest_step, progress
        )

    def simulate(self, chunk: Chunk, progress: Progress) -> Arrays:
        return {"values": self.solve(*self.start(chunk), progress).reshape(-1, self.grid).view(np.float32)}

    def records(self, chunk: Chunk, progress: Progress) -> Records:
        arrays = self.arrays(chunk, progress)
        heights = np.abs(field(arrays["values"].view(np.complex64)))
        notes = self.rounding_notes(arrays)
        return Records(heights, groups=np.arange(len(heights)) // SNAPSHOTS, notes=notes)

    def history_key(self, seed: int) -> list[Any]:
        return [*self.key(Chunk("training", seed, 0)), "history"]

    def history(self, seed: int, progress: Progress = silent) -> History:
        arrays = self.result(self.history_key(seed), lambda: self._follow(seed, progress))
        lags, waves, heights = arrays["lags"], arrays["wave_correlation"], arrays["height_correlation"]
        return History(
            arrays["times"],
            arrays["values"],
            arrays["snapshots"],
            Curve(lags, np.abs(waves.mean(axis=0)), standard_error(waves)),
            Curve(lags, heights.mean(axis=0), standard_error(heights)),
        )

    def _follow(self, seed: int, progress: Progress) -> Arrays:
        modes, snapshots = self.start(Chunk("training", seed, 0))
        frames = np.arange(1, LAST_TIME / _FRAME_INTERVAL + 1) * _FRAME_INTERVAL
        stops = np.rint(frames / self.longest_step).astype(int)
        solutions = self.solve(modes, np.tile(stops, (SOLUTIONS, 1)), progress)
        settled = frames >= FIRST_TIME
        heights = (np.abs(field(solution[settled])) for solution in solutions)
        return {
            "times": stops * self.longest_step,
            "values": np.abs(field(solutions[0])).reshape(len(stops), _FRAME_POINTS, -1).max(axis=2),
            "snapshots": snapshots[0] * self.longest_step,
            "lags": (stops[settled] - stops[settled][0]) * self.longest_step,
            "wave_correlation": np.array([_correlation(solution[settled]) for solution in solutions]),
            "height_correlation": np.array([_correlation(h - h.mean(axis=1)[:, None]) for h in heights]),
        }

    def to_store(self, chunks: Sequence[Chunk], progress: Progress) -> Iterator[tuple[list[Any], Arrays]]:
        yield from super().to_store(chunks, progress)
        if chunks[0].role == "training":
            yield self.history_key(chunks[0].seed), self._follow(chunks[0].seed, silent)


def field(modes: np.ndarray) -> np.ndarray:
    """u at the thesis's 8,192 points, from rows of modes."""
    half = modes.shape[-1] // 2
    padded = np.zeros((*modes.shape[:-1], POINTS), modes.dtype)
    padded[..., :half], padded[..., -half:] = modes[..., :half], modes[..., -half:]
    return fft.ifft(padded, norm="forward", overwrite_x=True)


def _correlation(rows: np.ndarray) -> np.ndarray:
    """The cosine between the first row and each row."""
    lengths = np.linalg.norm(rows, axis=1)
    return np.vecdot(rows[0], rows) / (lengths[0] * lengths)
