"""The Majda–McLaughlin–Tabak equation on [0, 2π), solved by exponential time differencing.

    ∂û/∂t = c·û − iλ·FFT(|u|²u),      c = −i√|k| − max(|k| − k*, 0)²

The scheme is Cox and Matthews's ETDRK4. A wave that collapses turns its phase at the rate |λ||u|², tens of
times the usual one for a moment. So each solution halves its own step for as long as that lasts.
"""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numba import njit
from scipy import fft

from tailkit.errors import InputError
from tailkit.progress import Progress, silent

MAX_HALVINGS = 18
_TICKS = 2**MAX_HALVINGS
"""Time is counted in whole ticks, this many to a step, so that halved steps add up exactly."""


@dataclass(frozen=True)
class Equation:
    """λ, the wavenumber k* at which damping starts, and the number of grid points.

    The steps are taken on u·e^(i·frame·t), which obeys the same equation with √|k| − frame for √|k|. The
    scheme's error grows as the fourth power of that frequency, so a frame in mid-band cuts it severalfold.
    """

    nonlinearity: float
    cutoff: float
    grid: int
    frame: float = 0.0

    @property
    def wavenumbers(self) -> np.ndarray:
        return fft.fftfreq(self.grid, 1 / self.grid)

    def weights(self, step: float) -> np.ndarray:
        """e^z, e^(z/2), Q, f₁, 2f₂, f₃, (e^(z/2) − 1)Q and 2Q at z = c·step, as 8 × modes.

        All but the first two include the factor −iλ.
        """
        k = np.abs(self.wavenumbers)
        z = step * (-1j * (np.sqrt(k) - self.frame) - np.maximum(k - self.cutoff, 0) ** 2)
        # The formulas cancel near z = 0. There they are means over a circle around z (Kassam and Trefethen).
        near = np.abs(z) < 0.5
        circle = np.exp(2j * np.pi * (np.arange(32) + 0.5) / 32)
        phi = np.empty((4, self.grid), complex)
        phi[:, near] = _phi(z[near, None] + circle).mean(axis=-1)
        phi[:, ~near] = _phi(z[~near])
        growth = np.exp([z, z / 2])
        growth[np.abs(growth) < 1e-20] = 0  # subnormal numbers are slow
        q, *f = -1j * self.nonlinearity * step * phi
        return np.array([*growth, q, *f, (growth[1] - 1) * q, 2 * q])


def _phi(z: np.ndarray) -> np.ndarray:
    exp = np.exp(z)
    return np.array(
        [
            (np.exp(z / 2) - 1) / z,
            (-4 - z + exp * (4 - 3 * z + z**2)) / z**3,
            2 * (2 + z + exp * (z - 2)) / z**3,
            (-4 - 3 * z - z**2 + exp * (4 - z)) / z**3,
        ]
    )


@lru_cache(maxsize=2)
def _weights_by_level(equation: Equation, step: float, dtype: np.dtype) -> np.ndarray:
    return np.array([equation.weights(step / 2**level) for level in range(MAX_HALVINGS + 1)], dtype)


def solve(
    equation: Equation,
    modes: np.ndarray,
    stops: np.ndarray,
    step: float,
    max_turn: float = np.inf,
    progress: Progress = silent,
) -> np.ndarray:
    """Follow several solutions, in the precision of `modes`.

    Args:
        modes: the amplitudes û at t = 0, where u = Σ û·e^(ikx), as solutions × modes.
        stops: the times wanted, in whole steps, as solutions × times; positive and increasing.
        max_turn: a step is halved until the nonlinear phase turns by at most this many radians in it.

    Returns:
        û as solutions × times × modes.
    """
    state = modes.copy()
    table = _weights_by_level(equation, step, state.dtype)
    kept = np.empty((*stops.shape, equation.grid), state.dtype)
    due = stops.astype(np.int64) * _TICKS
    running, ticks, done = np.arange(len(state)), np.zeros(len(state), int), np.zeros(len(state), int)
    turn_per_intensity = abs(equation.nonlinearity) * step / max_turn
    scratch = np.empty((4, *state.shape), state.dtype)

    iteration = 0
    while len(running):
        if iteration % 100 == 0:
            progress(1 - (due[running, -1] - ticks).sum() / due[:, -1].sum(), "Solving the MMT equation")
        iteration += 1
        _step(state, ticks, table, turn_per_intensity, scratch[:, : len(state)])
        if len(arrived := np.flatnonzero(ticks == due[running, done])):
            kept[running[arrived], done[arrived]] = state[arrived]
            done[arrived] += 1
            unfinished = done < stops.shape[1]
            running, ticks, done, state = (each[unfinished] for each in (running, ticks, done, state))
    kept *= np.exp(-1j * equation.frame * step * stops)[..., None]
    return kept


def _step(
    state: np.ndarray, ticks: np.ndarray, table: np.ndarray, turn_per_intensity: float, scratch: np.ndarray
) -> None:
    """Advance each solution, in place, by one step of its own length."""
    work, total, pending, half = scratch
    work[:] = state
    for stage in range(4):
        field = fft.ifft(work, norm="forward", overwrite_x=True)
        if stage == 0:
            levels = _choose_levels(field, ticks, turn_per_intensity)
            if levels.max() > MAX_HALVINGS:
                raise InputError("The MMT solution blew up. Lower the amplitude, |λ| or the step.")
        _cube(field)
        work = fft.fft(field, norm="forward", overwrite_x=True)
        _combine(stage, table, levels, state, work, total, pending, half)
    ticks += _TICKS >> levels


@njit(nogil=True, cache=True)
def _choose_levels(field: np.ndarray, ticks: np.ndarray, turn_per_intensity: float) -> np.ndarray:
    """How often each solution must halve its step. Too often, if the solution is not finite."""
    levels = np.zeros(len(field), np.int64)
    for row in range(len(field)):
        peak = field.real.dtype.type(0)
        for u in field[row]:
            peak = max(peak, u.real * u.real + u.imag * u.imag)
        # A Fourier transform spreads a NaN to every point.
        turn = peak * turn_per_intensity + 0 * field[row, 0].real
        level = 0
        while level <= MAX_HALVINGS and not (turn <= 2**level and ticks[row] % (_TICKS >> level) == 0):
            level += 1
        levels[row] = level
    return levels


@njit(nogil=True, cache=True, fastmath={"contract"})
def _cube(field: np.ndarray) -> None:
    parts = field.reshape(-1).view(field.real.dtype)
    for i in range(len(parts) // 2):
        intensity = parts[2 * i] * parts[2 * i] + parts[2 * i + 1] * parts[2 * i + 1]
        parts[2 * i] *= intensity
        parts[2 * i + 1] *= intensity


@njit(nogil=True, cache=True)
def _combine(
    stage: int,
    table: np.ndarray,
    levels: np.ndarray,
    state: np.ndarray,
    work: np.ndarray,
    total: np.ndarray,
    pending: np.ndarray,
    half: np.ndarray,
) -> None:
    """Take this stage's FFT(|u|²u) from `work`, and leave there the point at which the next is wanted."""
    for row, level in enumerate(levels):
        e, e2, q, f = table[level, 0], table[level, 1], table[level, 2], table[level, 3 + (stage + 1) // 2]
        u, w, new, later, drifted = state[row], work[row], total[row], pending[row], half[row]
        if stage == 0:
            _multiply(later, e, u)
            _multiply(drifted, e2, u)
            _add_product(new, later, f, w)
            _add_product(later, later, table[level, 6], w)
            _add_product(w, drifted, q, w)
        elif stage == 1:
            _add_product(new, new, f, w)
            _add_product(w, drifted, q, w)
        elif stage == 2:
            _add_product(new, new, f, w)
            _add_product(w, later, table[level, 7], w)
        else:
            _add_product(u, new, f, w)


# The compiler vectorises these two loops only when they stand alone: three times faster than one fused loop.
@njit(nogil=True, cache=True, fastmath=True)
def _multiply(out: np.ndarray, weight: np.ndarray, x: np.ndarray) -> None:
    for k in range(len(out)):
        out[k] = weight[k] * x[k]


@njit(nogil=True, cache=True, fastmath=True)
def _add_product(out: np.ndarray, base: np.ndarray, weight: np.ndarray, x: np.ndarray) -> None:
    for k in range(len(out)):
        out[k] = base[k] + weight[k] * x[k]
