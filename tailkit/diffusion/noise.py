"""Noise laws. Each is a Gaussian with a random variance: ε = √A·G."""

from dataclasses import dataclass
from functools import partialmethod
from typing import Any

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor

type Shape = tuple[int, ...]
type Randomness = Generator | Generators


@dataclass(frozen=True)
class Generators:
    """Each fills an equal share of the records, so batches can be joined without changing their draws."""

    each: list[Generator]

    def _joined(self, law: str, *parameters: float, size: Shape, **options: Any) -> np.ndarray:
        share = (size[0] // len(self.each), *size[1:])
        return np.concatenate([getattr(rng, law)(*parameters, size=share, **options) for rng in self.each])

    random = partialmethod(_joined, "random")
    chisquare = partialmethod(_joined, "chisquare")
    standard_normal = partialmethod(_joined, "standard_normal")
    standard_exponential = partialmethod(_joined, "standard_exponential")


def gaussian(shape: Shape, rng: Randomness) -> Tensor:
    return torch.from_numpy(rng.standard_normal(size=shape, dtype=np.float32))


@dataclass(frozen=True)
class Noise:
    """Gaussian noise of unit variance, A = 1. Independent draws add their scales to the power `alpha`."""

    alpha: float = 2.0

    def variance(self, shape: Shape, rng: Randomness) -> np.ndarray:
        """Draws of A in float64, which broadcast to `shape`, records first."""
        return np.ones(_one_per_record(shape))

    def draw(self, shape: Shape, rng: Randomness, device: torch.device | None = None) -> Tensor:
        scale = torch.from_numpy(np.sqrt(self.variance(shape, rng))).float()
        return scale.to(device) * gaussian(shape, rng).to(device)


@dataclass(frozen=True)
class StableNoise(Noise):
    """Symmetric α-stable noise with E exp(iu·ε) = exp(−‖u‖^α), so its variance at α = 2 is 2.

    Attributes:
        isotropic: one A for a whole record, or else one for each coordinate.
        clip: an upper limit on A, which cuts the law's tail.
    """

    isotropic: bool = True
    clip: float | None = None

    def variance(self, shape: Shape, rng: Randomness) -> np.ndarray:
        """Chambers, Mallows and Stuck's draw of a positive stable variable of index α/2."""
        shape = _one_per_record(shape) if self.isotropic else shape
        index = self.alpha / 2
        if index == 1:
            return np.full(shape, 2.0)
        angle = np.pi * (1 - rng.random(size=shape))
        wait = np.maximum(rng.standard_exponential(size=shape), np.finfo(float).tiny)
        variance = 2 * np.sin(index * angle) / np.sin(angle) ** (1 / index)
        variance *= (np.sin((1 - index) * angle) / wait) ** ((1 - index) / index)
        return variance if self.clip is None else np.minimum(variance, self.clip)


@dataclass(frozen=True)
class StudentNoise(Noise):
    """Multivariate Student-t noise with `nu` > 2 degrees of freedom: one A = ν/χ²_ν for each record."""

    nu: float = 10.0

    def variance(self, shape: Shape, rng: Randomness) -> np.ndarray:
        return self.nu / rng.chisquare(self.nu, size=_one_per_record(shape))


def _one_per_record(shape: Shape) -> Shape:
    return (shape[0],) + (1,) * (len(shape) - 1)
