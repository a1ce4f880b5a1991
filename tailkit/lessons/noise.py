"""Why heavy-tailed noise: the forward and reverse processes of DLPM on data of three values, with no network.

Stable noise is √A·G. Given every step's A the forward process is Gaussian, with variance
Σ_t = γ_t²·Σ_{t−1} + σ_t²·A_t, so the law of x_0 given x_t is known and the process can be reversed exactly.
At α = 2, A is 2 and both processes are DDPM's, for noise of variance 2.
"""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from tailkit import cache
from tailkit.diffusion import schedules
from tailkit.progress import Progress, silent

VERSION = 1
VALUES, WEIGHTS = np.array([-1.0, 1.0, 6.0]), np.array([0.475, 0.475, 0.05])
EXTREME = float(VALUES[-1])
ALPHAS = tuple(tenths / 10 for tenths in range(11, 21))
STEPS, PATHS = 50, 2000


@dataclass(frozen=True, eq=False)
class Diffusion:
    """`forward` and `reverse` are independent paths, as level × path with the data at level 0.

    `beyond` is the exact chance that pure noise lies above the extreme value.
    """

    alpha: float
    forward: np.ndarray
    reverse: np.ndarray
    beyond: float

    @property
    def strayed(self) -> np.ndarray:
        """For each forward path from an ordinary value, whether it ever gets as high as the extreme one."""
        return self.forward[:, self.forward[0] < EXTREME].max(axis=0) >= EXTREME


def diffusions(progress: Progress = silent) -> tuple[Diffusion, ...]:
    """One for each of `ALPHAS`. They share their random numbers, so a path changes smoothly with α."""

    def compute() -> cache.Arrays:
        from scipy.stats import levy_stable

        paths = np.empty((len(ALPHAS), 2, STEPS + 1, PATHS), np.float32)
        for index, alpha in enumerate(ALPHAS):
            progress(index / len(ALPHAS), f"Diffusing at α = {alpha}")
            paths[index] = forward(alpha, PATHS, seed=0), reverse(alpha, PATHS, seed=1)
        return {"paths": paths, "beyond": levy_stable.sf(EXTREME, ALPHAS, 0)}

    stored = cache.cached(["noise lesson", VERSION, ALPHAS, STEPS, PATHS, *VALUES, *WEIGHTS], compute)
    return tuple(
        Diffusion(alpha, paths[0], paths[1], float(beyond))
        for alpha, paths, beyond in zip(ALPHAS, stored["paths"], stored["beyond"], strict=True)
    )


def forward(alpha: float, count: int, seed: int) -> np.ndarray:
    """x_t = γ_t·x_{t−1} + σ_t·ε from the data, as level × path."""
    random, mixing = np.random.default_rng(seed).spawn(2)
    schedule, added = _schedule(alpha), _added_variances(alpha, count, mixing)
    paths = np.empty((STEPS + 1, count))
    paths[0] = random.choice(VALUES, count, p=WEIGHTS)
    for t in range(1, STEPS + 1):
        paths[t] = random.normal(schedule.step(t, alpha)[0] * paths[t - 1], np.sqrt(added[t]))
    return paths


def reverse(alpha: float, count: int, seed: int) -> np.ndarray:
    """DLPM's steps from pure noise, as level × path, with x_0 drawn from its exact law at each one."""
    random, mixing = np.random.default_rng(seed).spawn(2)
    schedule, added = _schedule(alpha), _added_variances(alpha, count, mixing)
    signal = schedule.signal[:, None]
    total = signal**2 * np.cumsum(added / signal**2, axis=0)
    paths = np.empty((STEPS + 1, count))
    paths[STEPS] = random.normal(0, np.sqrt(total[STEPS]))
    for t in range(STEPS, 0, -1):
        log_odds = np.log(WEIGHTS)[:, None] - (paths[t] - signal[t] * VALUES[:, None]) ** 2 / (2 * total[t])
        clean = VALUES[np.argmax(log_odds + random.gumbel(size=log_odds.shape), axis=0)]
        share, gamma = added[t] / total[t], schedule.step(t, alpha)[0]
        # This is (x_t − Γ_t·σ̄_t·ε̂)/γ_t, arranged so that the last step lands exactly on x_0.
        mean = signal[t - 1] * clean + gamma * total[t - 1] / total[t] * (paths[t] - signal[t] * clean)
        paths[t - 1] = random.normal(mean, np.sqrt(share * total[t - 1]))
    return paths


def _schedule(alpha: float) -> schedules.Schedule:
    return schedules.preserving(schedules.betas("cosine", STEPS), alpha)


def _added_variances(alpha: float, count: int, random: Generator) -> np.ndarray:
    """σ_t²·A_t as level × path, and 0 at level 0."""
    from scipy.stats import levy_stable

    mixing, schedule = np.full((STEPS + 1, count), 2.0), _schedule(alpha)
    if alpha < 2:
        scale = np.cos(np.pi * alpha / 4) ** (2 / alpha)
        mixing *= levy_stable.rvs(alpha / 2, 1, scale=scale, size=mixing.shape, random_state=random)
    sigmas = np.array([0, *(schedule.step(t, alpha)[1] for t in range(1, STEPS + 1))])
    return sigmas[:, None] ** 2 * mixing
