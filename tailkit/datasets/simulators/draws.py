"""Records drawn straight from their law: the hyperball and two Gaussian processes."""

from dataclasses import dataclass

import numpy as np

from tailkit.datasets.simulators.base import Chunk, Simulator
from tailkit.datasets.simulators.entries import SEA_SPACING
from tailkit.progress import Progress
from tailkit.records import Records


@dataclass(frozen=True)
class Hyperball(Simulator):
    """x = R·G/‖G‖ with R ~ Weibull(shape, 1), or the Gaussian of density exp(−π‖x‖²)."""

    dimension: int
    radii: str
    shape: float

    @property
    def width(self) -> int:
        return self.dimension

    def records(self, chunk: Chunk, progress: Progress) -> Records:
        random, count = chunk.generator(), self.chunk_size(chunk.role)
        # One float32 draw in ten million is exactly 0, which on a line has no direction.
        points = random.standard_normal((count, self.dimension), np.float32 if self.dimension > 1 else float)
        if self.radii == "gaussian":
            points /= np.sqrt(2 * np.pi)
        else:
            lengths = np.sqrt(np.vecdot(points, points))
            points *= (random.weibull(self.shape, count) / lengths).astype(np.float32)[:, None]
        return Records(points)


@dataclass(frozen=True)
class Autoregression(Simulator):
    """The stationary Gaussian process of unit variance whose correlation at lag τ is exp(−τ/memory)."""

    length: int
    memory: float

    @property
    def width(self) -> int:
        return self.length

    def records(self, chunk: Chunk, progress: Progress) -> Records:
        samples = chunk.generator().standard_normal((self.length, self.chunk_size(chunk.role)))
        kept = np.exp(-1 / self.memory)
        samples[1:] *= np.sqrt(1 - kept**2)
        for now in range(1, self.length):
            samples[now] += kept * samples[now - 1]
        return Records(samples.T.astype(np.float32, order="C"))


@dataclass(frozen=True)
class Sea(Simulator):
    """The elevation of a linear sea: Gaussian Fourier amplitudes under a JONSWAP spectrum."""

    length: int
    height: float
    period: float
    peakedness: float

    @property
    def width(self) -> int:
        return self.length

    def spectrum(self, frequency: np.ndarray) -> np.ndarray:
        """The spectrum's shape at positive frequencies in Hz."""
        ratio = frequency * self.period
        peak_width = np.where(ratio <= 1, 0.07, 0.09)
        peak = self.peakedness ** np.exp(-0.5 * ((ratio - 1) / peak_width) ** 2)
        return ratio**-5 * np.exp(-1.25 * ratio**-4) * peak

    def records(self, chunk: Chunk, progress: Progress) -> Records:
        from scipy import fft

        # A Fourier sum is periodic. The record is the start of a longer one, so that its ends are unrelated.
        span = 2 * fft.next_fast_len((self.length + round(30 * self.period / SEA_SPACING)) // 2 + 1)
        variance = np.pad(self.spectrum(fft.rfftfreq(span, SEA_SPACING)[1:-1]), 1)
        variance *= (self.height / 4) ** 2 / variance.sum()
        shape = (self.chunk_size(chunk.role), 2 * len(variance))
        amplitudes = chunk.generator().standard_normal(shape, np.float32).view(np.complex64)
        amplitudes *= (np.sqrt(variance) / 2).astype(np.float32)
        return Records(fft.irfft(amplitudes, span, norm="forward")[:, : self.length])
