"""Particles that follow a periodic flow: dX/dt = u(X, t)."""

import math

import numpy as np
from numba import njit

from tailkit.datasets.simulators.adams import adams_weights

_ORDER = 4


class Tracers:
    """Moved by a fourth-order Adams predictor and corrector, which need the flow only once a step."""

    def __init__(self, positions: np.ndarray, spline: np.ndarray, step: float) -> None:
        self.positions, self._step = positions, step
        self._velocities = [interpolate(spline, positions)]

    @property
    def velocities(self) -> np.ndarray:
        return self._velocities[0]

    def advance(self, spline: np.ndarray) -> None:
        """Take one step, to the time at which the flow is `spline`."""
        past = self._velocities[: _ORDER - 1]
        predicted = interpolate(spline, self._moved(self._velocities, newest_age=0))
        self.positions = self._moved([predicted, *past], newest_age=-1)
        self._velocities = [interpolate(spline, self.positions), *past]

    def _moved(self, velocities: list[np.ndarray], newest_age: int) -> np.ndarray:
        weights = adams_weights([(newest_age + i) * self._step for i in range(len(velocities))], self._step)
        return self.positions + sum(weight * each for weight, each in zip(weights, velocities, strict=True))


@njit(nogil=True, cache=True, fastmath=True)
def interpolate(spline: np.ndarray, positions: np.ndarray) -> np.ndarray:
    """A cubic B-spline of period 2π, given as 3 × n × n × n coefficients, at particles × 3 positions.

    Its two continuous derivatives matter: a kink at each cell's face would show in the increments.
    """
    n = spline.shape[1]
    velocities = np.empty(positions.shape, spline.dtype)
    weights, cells = np.empty((3, 4), spline.dtype), np.empty((3, 4), np.uint32)
    for particle in range(len(positions)):
        for axis in range(3):
            place = positions[particle, axis] * (n / (2 * np.pi))
            cell = math.floor(place)
            t = place - cell
            s = 1 - t
            weights[axis, 0], weights[axis, 1] = s**3 / 6, 2 / 3 - t * t * (1 - t / 2)
            weights[axis, 3], weights[axis, 2] = t**3 / 6, 2 / 3 - s * s * (1 - s / 2)
            cell = (cell - 1) % n
            for offset in range(4):
                cells[axis, offset] = cell + offset - n * (cell + offset >= n)
        u = v = w = spline.dtype.type(0)
        for i in range(4):
            for j in range(4):
                x, y, across = cells[0, i], cells[1, j], weights[0, i] * weights[1, j]
                for k in range(4):
                    z, weight = cells[2, k], across * weights[2, k]
                    u += weight * spline[0, x, y, z]
                    v += weight * spline[1, x, y, z]
                    w += weight * spline[2, x, y, z]
        velocities[particle, 0], velocities[particle, 1], velocities[particle, 2] = u, v, w
    return velocities
