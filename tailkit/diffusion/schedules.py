"""Noise schedules, in float64. In law the state at level t is x_t = γ̄_t·x_0 + σ̄_t·ε."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from tailkit.diffusion.settings import tanh_parameters

LIM_TIMES = (1e-5, 0.9946)
_LARGEST_BETA = 0.999


@dataclass(frozen=True, eq=False)
class Schedule:
    """`signal` is γ̄ and `spread` is σ̄, from level 0, where sampling ends, to the noisiest level."""

    signal: np.ndarray
    spread: np.ndarray

    def __len__(self) -> int:
        """The number of steps."""
        return len(self.signal) - 1

    def step(self, t: int, alpha: float) -> tuple[float, float]:
        """γ_t and σ_t of the forward step x_t = γ_t·x_{t−1} + σ_t·ε."""
        gamma = self.signal[t] / self.signal[t - 1]
        added = self.spread[t] ** alpha - (gamma * self.spread[t - 1]) ** alpha
        return float(gamma), float(added ** (1 / alpha))

    def respaced(self, steps: int) -> Self:
        """The same process on at most `steps` evenly spaced levels, the noisiest among them."""
        kept = np.round(np.linspace(len(self), 1, min(steps, len(self)))).astype(int)
        levels = [0, *kept[::-1]]
        return type(self)(self.signal[levels], self.spread[levels])


def betas(curve: str, levels: int) -> np.ndarray:
    """β_1 … β_T of "linear", "cosine" or "tanh a,b"."""
    if curve == "linear":
        return np.linspace(0.1 / levels, 20 / levels, levels)
    times = np.linspace(0, 1, levels + 1)
    if curve == "cosine":
        remaining = _cosine(times)
    else:
        a, b = tanh_parameters(curve)
        # This is tanh(b) − tanh((a + b)s − a), without the cancellation that would make β_1 zero.
        remaining = np.sinh((a + b) * (1 - times)) / np.cosh((a + b) * times - a)
    return np.clip(1 - remaining[1:] / remaining[:-1], np.finfo(float).eps, _LARGEST_BETA)


def preserving(beta: np.ndarray, alpha: float) -> Schedule:
    """The scale-preserving schedule: γ̄ = ᾱ^(1/α) and σ̄ = (1 − ᾱ)^(1/α), with ᾱ = Π(1 − β)."""
    log_kept = np.concatenate([[0], np.cumsum(np.log1p(-beta))])
    return Schedule(np.exp(log_kept / alpha), np.abs(np.expm1(log_kept)) ** (1 / alpha))


def exploding(levels: int, smallest: float = 0.002, largest: float = 80.0) -> Schedule:
    """The scale-exploding schedule of Karras et al. (2022): γ̄ = 1, and σ̄^(1/7) evenly spaced."""
    spread = np.linspace(largest ** (1 / 7), smallest ** (1 / 7), levels)[::-1] ** 7
    return Schedule(np.ones(levels + 1), np.concatenate([[0], spread]))


def continuous(times: np.ndarray, alpha: float) -> Schedule:
    """LIM's schedule at these times: γ̄ = √(f(s)/f(0)) for the cosine curve f, whatever α is."""
    signal = np.sqrt(_cosine(times) / _cosine(np.zeros(1)))
    return Schedule(signal, (1 - signal**alpha) ** (1 / alpha))


def _cosine(times: np.ndarray) -> np.ndarray:
    return np.cos(np.pi / 2 * (times + 0.008) / 1.008) ** 2
