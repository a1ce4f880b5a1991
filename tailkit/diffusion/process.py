"""From settings to the noise law and the schedules that they stand for."""

import numpy as np
from numpy.random import Generator

from tailkit.diffusion import schedules
from tailkit.diffusion.noise import Noise, StableNoise, StudentNoise
from tailkit.diffusion.schedules import Schedule
from tailkit.diffusion.settings import Settings

# The EDM loss draws ln(σ̄/γ̄) from a normal law. The Student-t model has Karras et al.'s mean, for data of
# unit variance. The auto model's is higher, because extreme events are decided at high noise.
_LOG_RATIO_MEANS, _LOG_RATIO_SD = {"student": -0.5, "auto": 0.4}, 1.2


def noise_law(settings: Settings) -> Noise:
    match settings.method.noise:
        case "stable":
            return StableNoise(settings.alpha, settings.isotropic, settings.clip)
        case "student":
            return StudentNoise(nu=settings.nu)
    return Noise()


def discrete_schedule(settings: Settings) -> Schedule:
    if settings.schedule == "exploding":
        return schedules.exploding(settings.levels)
    beta = schedules.betas(settings.schedule, settings.levels)
    if settings.method.noise == "stable" and settings.schedule != "linear":
        # The last β is a cap, not a value of the curve, and would multiply errors in ε̂ by 1000^(1/α).
        beta = beta[:-1]
    return schedules.preserving(beta, noise_law(settings).alpha)


def sampling_schedule(settings: Settings) -> Schedule:
    steps, sampler = settings.sampler_steps, settings.sampler_name
    if sampler in ("lim", "lim-ode"):
        return schedules.continuous(np.linspace(*schedules.LIM_TIMES, steps + 1), settings.alpha)
    if sampler == "multistep":
        # Steps are shorter at both ends: rare events take shape at one, and fine detail at the other.
        share = np.linspace(0, 1, steps + 1)
        angles = (share + np.sin(np.pi / 2 * share) ** 2) / 2 * np.arctan(40)
        return Schedule(np.cos(angles), np.sin(angles))
    if sampler == "heun":
        return schedules.exploding(steps)
    return discrete_schedule(settings).respaced(steps)


class TrainingLevels:
    """Draws the noise level of each example in a batch."""

    def __init__(self, settings: Settings) -> None:
        self.settings, self.schedule = settings, discrete_schedule(settings)

    def draw(self, count: int, rng: Generator) -> Schedule:
        if self.settings.method.loss == "edm":
            mean = _LOG_RATIO_MEANS[self.settings.model]
            return Schedule(np.ones(count), rng.lognormal(mean, _LOG_RATIO_SD, count))
        # Each level is uniform, and a batch covers the range evenly, which steadies small batches.
        share = (rng.permutation(count) + rng.random(count)) / count
        if self.settings.method.loss == "lim":
            return schedules.continuous(np.interp(share, (0, 1), schedules.LIM_TIMES), self.settings.alpha)
        t = np.minimum(1 + (share * len(self.schedule)).astype(int), len(self.schedule))
        return Schedule(self.schedule.signal[t], self.schedule.spread[t])
