"""The incompressible Navier–Stokes equations in a periodic cube of side 2π, solved pseudo-spectrally.

    ∂û/∂t = P(FFT(u × ω) + f̂) − ν|k|²û,      P = 1 − kkᵀ/|k|²

Only modes with every |kᵢ| < n/3 are held, so products on the grid of n³ points have no aliasing.
Viscosity is integrated exactly, and the rest by third-order Adams–Bashforth steps.
The code uses only what NumPy and torch share, and so runs on either.
"""

import itertools
import math
from dataclasses import dataclass
from types import ModuleType
from typing import Any, Self

import numpy as np
import scipy.fft
import scipy.linalg

from tailkit.datasets.simulators.adams import adams_weights

type Array = Any
"""A NumPy array or a torch tensor."""

COURANT = 0.8
"""The most that the fastest fluid may turn the shortest wave in a step, in radians."""


@dataclass(frozen=True)
class Backend:
    arrays: ModuleType = np
    fft: ModuleType = scipy.fft
    device: str = "cpu"

    @classmethod
    def torch(cls, device: str) -> Self:
        import torch

        return cls(torch, torch.fft, device)

    def put(self, array: np.ndarray) -> Array:
        return self.arrays.asarray(array, device=self.device)

    def get(self, array: Array) -> np.ndarray:
        return np.asarray(self.arrays.asarray(array, device="cpu"))


class Box:
    """The grid and its modes. A vector field's modes are 3 × kx × ky × kz, with kz ≥ 0, in FFT order."""

    def __init__(self, grid: int, backend: Backend | None = None, precision: type = np.float32) -> None:
        self.grid, self.backend, self.precision = grid, backend or Backend(), precision
        self.highest = (grid - 1) // 3
        signed = np.r_[: self.highest + 1, -self.highest : 0]
        k: np.ndarray = np.array(
            np.meshgrid(signed, signed, signed[: self.highest + 1], indexing="ij"), precision
        )
        squared = (k**2).sum(axis=0)
        put = self.backend.put
        self.ik, self.k_squared = put(1j * k), put(squared)
        self._ik_over_squared = put(1j * k / np.maximum(squared, 1))
        self._multiplicity = put(np.where(k[2] > 0, 2, 1).astype(precision))
        self._spline_filter = put(np.prod(3 / (2 + np.cos(2 * np.pi / grid * k)), axis=0))
        self._low, self._negative = slice(self.highest + 1), slice(-self.highest, None)
        low, both = self.highest + 1, len(signed)
        self._padded = [
            put(np.zeros((3, grid, *shape), np.result_type(precision, 1j)))
            for shape in ((both, low), (grid, low), (grid, grid // 2 + 1))
        ]

    def to_grid(self, modes: Array) -> Array:
        """One axis at a time, so that no transform runs along a line of zeros. For one thread at a time."""
        fft = self.backend.fft
        for axis, padded in zip((1, 2), self._padded, strict=False):
            for half in (self._low, self._negative):
                padded.swapaxes(0, axis)[half] = modes.swapaxes(0, axis)[half]
            modes = fft.ifft(padded, None, axis, "forward")
        self._padded[2][..., self._low] = modes
        return fft.irfft(self._padded[2], self.grid, 3, "forward")

    def to_modes(self, field: Array) -> Array:
        everything = self.backend.fft.rfftn(field, None, (1, 2, 3), "forward")
        modes = self.backend.arrays.empty_like(self.ik)
        for x, y in itertools.product((self._low, self._negative), repeat=2):
            modes[:, x, y] = everything[:, x, y, self._low]
        return modes

    def cross(self, a: Array, b: Array) -> Array:
        product = self.backend.arrays.empty_like(b)
        for i, j, k in ((0, 1, 2), (1, 2, 0), (2, 0, 1)):
            self.backend.arrays.multiply(a[j], b[k], out=product[i])
            product[i] -= a[k] * b[j]
        return product

    def project(self, modes: Array) -> Array:
        """The part of a field that has no divergence."""
        return modes + self._ik_over_squared * (self.ik * modes).sum(0)

    def mean_product(self, a: Array, b: Array) -> float:
        """The mean of a·b over the box, from their modes."""
        return float(((a.conj() * b).real * self._multiplicity).sum())

    def spline(self, modes: Array) -> np.ndarray:
        """The coefficients of the periodic cubic B-spline through the field's values on the grid."""
        return self.backend.get(self.to_grid(modes * self._spline_filter))


class Forcing:
    """Sawford's second-order Ornstein–Uhlenbeck process on the 18 modes with 0 < |k| < 1.5.

    An ordinary process with the time scale `slow` is smoothed over the time scale `fast`, so that the
    force can be differentiated. Its correlation is (slow·e^(−t/slow) − fast·e^(−t/fast))/(slow − fast).
    """

    def __init__(self, box: Box, rms: float, slow: float, fast: float, random: np.random.Generator) -> None:
        self._box, self._random = box, random
        self._drift = np.array([[-1 / slow, 0], [1 / fast, -1 / fast]])
        self._covariance = np.array([[1 + fast / slow, 1], [1, 1]])
        self._transitions: dict[float, tuple[np.ndarray, np.ndarray]] = {}
        # Real noise on a grid of 3³ points has just the modes wanted, with the symmetry of a real field.
        self._state = np.linalg.cholesky(self._covariance) @ random.standard_normal((2, 3**4))
        self._where = (slice(None), *np.ix_([0, 1, -1], [0, 1, -1], [0, 1]))
        squared = box.backend.get(box.k_squared)[self._where[1:]]
        # Projection leaves two components in three.
        self._gain = ((squared > 0) & (squared < 1.5**2)) * rms / np.sqrt(18 * 2 / 3)

    def advance(self, step: float) -> None:
        """Exact for a step of any length."""
        if step not in self._transitions:
            kept = scipy.linalg.expm(self._drift * step)
            self._transitions[step] = (
                kept,
                np.linalg.cholesky(self._covariance - kept @ self._covariance @ kept.T),
            )
        kept, fresh = self._transitions[step]
        self._state = kept @ self._state + fresh @ self._random.standard_normal(self._state.shape)

    def modes(self) -> Array:
        """The force before projection, after which each component has the rms given."""
        modes = np.zeros(self._box.ik.shape, np.result_type(self._box.precision, 1j))
        noise = scipy.fft.rfftn(self._state[1].reshape(3, 3, 3, 3), axes=(1, 2, 3), norm="ortho")
        modes[self._where] = self._gain * noise
        return self._box.backend.put(modes)


class Flow:
    """A velocity field that moves forward in time."""

    def __init__(self, box: Box, modes: Array, viscosity: float, forcing: Forcing | None = None) -> None:
        self.box, self.modes, self.viscosity, self.forcing = box, box.project(modes), viscosity, forcing
        self._slopes: list[Array] = []
        self._ages: list[float] = []

    def energy(self) -> float:
        return self.box.mean_product(self.modes, self.modes) / 2

    def dissipation(self) -> float:
        return self.viscosity * self.box.mean_product(self.modes, self.box.k_squared * self.modes)

    def advance(self, interval: float) -> None:
        """Move on by `interval`, in as many equal steps as the fastest fluid needs."""
        velocity = self.box.to_grid(self.modes)
        fastest = math.sqrt(float((velocity * velocity).sum(0).max()))
        steps = max(1, math.ceil(fastest * self.box.highest * interval / COURANT))
        self._step(velocity, interval / steps)
        for _ in range(steps - 1):
            self._step(self.box.to_grid(self.modes), interval / steps)

    def _step(self, velocity: Array, step: float) -> None:
        box = self.box
        slope = box.to_modes(box.cross(velocity, box.to_grid(box.cross(box.ik, self.modes))))
        if self.forcing:
            slope += self.forcing.modes()
            self.forcing.advance(step)
        slopes, ages = [box.project(slope), *self._slopes], [0.0, *self._ages]
        change = sum(weight * each for weight, each in zip(adams_weights(ages, step), slopes, strict=True))
        decay = box.backend.arrays.exp(-self.viscosity * step * box.k_squared)
        self.modes = decay * (self.modes + change)
        self._slopes, self._ages = [decay * each for each in slopes[:2]], [age + step for age in ages[:2]]
