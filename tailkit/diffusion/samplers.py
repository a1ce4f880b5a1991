"""The reverse process. The loop is written once, and each sampler contributes its step.

Symbols follow Shariatian, Simsekli and Durmus, "Denoising Lévy Probabilistic Models".
"""

import copy
import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from tailkit.diffusion.noise import Noise, Randomness, Shape, gaussian
from tailkit.diffusion.schedules import Schedule

type NoiseEstimate = Callable[[Tensor, float, float], Tensor]
"""ε̂ from the state, γ̄ and σ̄."""


@dataclass
class Sampler:
    """One batch's way down the schedule. `eta` is the share of fresh noise in the implicit samplers."""

    estimate: NoiseEstimate
    schedule: Schedule
    noise: Noise
    shape: Shape
    rng: Randomness
    eta: float = 0.0

    def run(self, x: Tensor, stop: int = 0) -> Tensor:
        """Take `x` from the noisiest level down to the level `stop`."""
        for t in range(len(self.schedule), stop, -1):
            x = self.step(x, self.estimate(x, *self.level(t)), t)
        return x

    def start(self) -> Tensor:
        return self.level(len(self.schedule))[1] * self.noise.draw(self.shape, self.rng)

    def step(self, x: Tensor, epsilon: Tensor, t: int) -> Tensor:
        """x_{t−1} from x_t and ε̂."""
        raise NotImplementedError

    def level(self, t: int) -> tuple[float, float]:
        return float(self.schedule.signal[t]), float(self.schedule.spread[t])

    def clean(self, x: Tensor, epsilon: Tensor, t: int) -> Tensor:
        """x̂_0 = (x_t − σ̄_t·ε̂)/γ̄_t."""
        signal, spread = self.level(t)
        return (x - spread * epsilon) / signal

    def plus_noise(self, x: Tensor, scale: float) -> Tensor:
        return x + scale * self.noise.draw(self.shape, self.rng, x.device) if scale else x


class DDPM(Sampler):
    """Ho et al. (2020), with the posterior's variance."""

    def step(self, x: Tensor, epsilon: Tensor, t: int) -> Tensor:
        gamma, sigma = self.schedule.step(t, 2)
        return self.plus_noise((x - sigma**2 / self.level(t)[1] * epsilon) / gamma, self.deviation(t))

    def deviation(self, t: int) -> float:
        return self.schedule.step(t, 2)[1] * self.level(t - 1)[1] / self.level(t)[1]


class LargeVarianceDDPM(DDPM):
    """DDPM with the forward step's variance, as in Li et al.'s model of Lagrangian turbulence."""

    def deviation(self, t: int) -> float:
        return self.schedule.step(t, 2)[1] if t > 1 else 0.0


class DLIM(Sampler):
    """x_{t−1} = γ̄_{t−1}·x̂_0 + (σ̄_{t−1}^α − ρ^α)^(1/α)·ε̂ + ρ·ε', with ρ = η·σ̄_{t−1}."""

    def step(self, x: Tensor, epsilon: Tensor, t: int) -> Tensor:
        (signal, spread), fresh, alpha = self.level(t - 1), self.eta * self.deviation(t), self.noise.alpha
        kept = max(spread**alpha - fresh**alpha, 0) ** (1 / alpha)
        return self.plus_noise(signal * self.clean(x, epsilon, t) + kept * epsilon, fresh)

    def deviation(self, t: int) -> float:
        return self.level(t - 1)[1]


class DDIM(DLIM):
    """Song et al. (2021): DLIM's step, in which η = 1 gives DDPM's noise."""

    deviation = DDPM.deviation


class DLPM(Sampler):
    """Given A_1 … A_T the forward process is Gaussian, with variance Σ_t = γ_t²·Σ_{t−1} + σ_t²·A_t.

    Σ is built upwards and used downwards. So that memory does not grow with the steps, one block of
    levels is held at a time, and the others are drawn again from copies of the generator.
    """

    block = 128

    def run(self, x: Tensor, stop: int = 0) -> Tensor:
        self.added, self.total = ([np.zeros(1)] * (len(self.schedule) + 1) for _ in range(2))
        self.generators, self.held = {}, range(0)
        for below in range(0, len(self.schedule), self.block):
            self.generators[below] = copy.deepcopy(self.rng)
            self._hold_block(below, self.rng)
        return super().run(x, stop)

    def _hold_block(self, below: int, rng: Randomness) -> None:
        for t in self.held:
            self.added[t] = self.added[0]
            self.total[t] = self.total[0 if t % self.block else t]
        self.held = range(below + 1, min(below + self.block, len(self.schedule)) + 1)
        for t in self.held:
            gamma, sigma = self.schedule.step(t, self.noise.alpha)
            self.added[t] = sigma**2 * self.noise.variance(self.shape, rng)
            self.total[t] = gamma**2 * self.total[t - 1] + self.added[t]

    def step(self, x: Tensor, epsilon: Tensor, t: int) -> Tensor:
        if t not in self.held:
            self._hold_block(t - self.block, self.generators[t - self.block])
        gamma, _ = self.schedule.step(t, self.noise.alpha)
        share = self.added[t] / self.total[t]
        pull = torch.from_numpy(share * self.level(t)[1]).float().to(x)
        deviation = torch.from_numpy(np.sqrt(share * self.total[t - 1])).float().to(x)
        return (x - pull * epsilon) / gamma + deviation * gaussian(self.shape, self.rng).to(x)


class LIM(Sampler):
    """The Lévy–Itô model's stochastic step (Yoon et al. 2023), with r = γ̄_{t−1}/γ̄_t."""

    def step(self, x: Tensor, epsilon: Tensor, t: int) -> Tensor:
        (signal, spread), alpha = self.level(t), self.noise.alpha
        r = self.level(t - 1)[0] / signal
        drifted = r * x - alpha * (r - 1) * spread ** (1 - alpha) * epsilon
        return self.plus_noise(drifted, (r**alpha - 1) ** (1 / alpha))


class LIMODE(Sampler):
    """The Lévy–Itô model's deterministic step."""

    def step(self, x: Tensor, epsilon: Tensor, t: int) -> Tensor:
        signal, spread = self.level(t)
        r = self.level(t - 1)[0] / signal
        return r * x - (r - 1) * spread ** (1 - self.noise.alpha) * epsilon


class Heun(DLIM):
    """DLIM's deterministic step, repeated with the mean of ε̂ at both ends (Karras et al. 2022)."""

    def step(self, x: Tensor, epsilon: Tensor, t: int) -> Tensor:
        guess = super().step(x, epsilon, t)
        if self.level(t - 1)[1] == 0:
            return guess
        return super().step(x, (epsilon + self.estimate(guess, *self.level(t - 1))) / 2, t)

    def deviation(self, t: int) -> float:
        return 0.0


class Multistep(Sampler):
    """Second-order Adams–Bashforth in the angle φ = arctan(σ̄/γ̄), at one network call a step.

    The state x/√(γ̄² + σ̄²) stands still for unit Gaussian data, so that case has no step error at all.
    """

    previous: tuple[float, Tensor] | None = None

    def start(self) -> Tensor:
        return math.hypot(*self.level(len(self.schedule))) * self.noise.draw(self.shape, self.rng)

    def step(self, x: Tensor, epsilon: Tensor, t: int) -> Tensor:
        (signal, spread), (next_signal, next_spread) = self.level(t), self.level(t - 1)
        radius, angle = math.hypot(signal, spread), math.atan2(spread, signal)
        turn = math.atan2(next_spread, next_signal) - angle
        velocity = slope = (signal * epsilon - spread * self.clean(x, epsilon, t)) / radius
        if self.previous is not None:
            slope = torch.lerp(velocity, self.previous[1], turn / (2 * (self.previous[0] - angle)))
        self.previous = angle, velocity
        return math.hypot(next_signal, next_spread) * (x / radius + turn * slope)


SAMPLERS: dict[str, type[Sampler]] = {
    "ddpm": DDPM,
    "ddpm-large": LargeVarianceDDPM,
    "ddim": DDIM,
    "dlpm": DLPM,
    "dlim": DLIM,
    "lim": LIM,
    "lim-ode": LIMODE,
    "heun": Heun,
    "multistep": Multistep,
}
