"""Each sampler is given the exact ε̂ of a known law, so nothing here is trained."""

import numpy as np
import pytest
import torch

from tailkit.diffusion import process, schedules
from tailkit.diffusion.noise import Noise, StableNoise, StudentNoise, gaussian
from tailkit.diffusion.samplers import DDIM, DDPM, DLIM, DLPM, SAMPLERS
from tailkit.diffusion.settings import Settings

ALPHA, Q75 = 1.7, 0.9627


def cosine(levels, alpha):
    return schedules.preserving(schedules.betas("cosine", levels), alpha)


def sampler_of(kind, estimate, schedule, noise, count=50_000, eta=0.0):
    return kind(estimate, schedule, noise, (count, 1), np.random.default_rng(0), eta)


def stable_scale(x):
    return x.abs().median().item() / Q75


def point_mass(x, signal, spread):
    return (x - signal * 3.0) / spread


def gaussian_data(x, signal, spread):
    return spread * x / ((signal * 0.5) ** 2 + spread**2)


def stable_data(x, signal, spread):
    return spread ** (ALPHA - 1) * x / ((signal * 0.5) ** ALPHA + spread**ALPHA)


@pytest.mark.parametrize("name", ["ddpm", "ddpm-large", "ddim", "dlpm", "dlim", "heun"])
def test_a_point_mass_comes_back_exactly(name):
    noise = StableNoise(ALPHA) if name in ("dlpm", "dlim") else Noise()
    sampler = sampler_of(SAMPLERS[name], point_mass, cosine(100, noise.alpha), noise, count=1000)
    assert sampler.run(sampler.start().double()).numpy() == pytest.approx(3, abs=1e-4)


@pytest.mark.parametrize(("kind", "eta"), [(DLPM, 0), (DLIM, 0), (DLIM, 0.5), (DLIM, 1)])
@pytest.mark.parametrize("isotropic", [True, False])
def test_halfway_down_the_state_has_the_forward_marginal(kind, eta, isotropic):
    sampler = sampler_of(kind, point_mass, cosine(100, ALPHA), StableNoise(ALPHA, isotropic), eta=eta)
    halfway = sampler.run(sampler.start().double(), stop=50)
    assert stable_scale(halfway - 0.660326 * 3) == pytest.approx(0.669962, rel=0.015)


def test_dlpm_at_alpha_two_is_ddpm_scaled_by_root_two():
    schedule, root = cosine(100, 2), np.sqrt(2)

    def scaled(x, signal, spread):
        return root * gaussian_data(x / root, signal, spread)

    ddpm = sampler_of(DDPM, gaussian_data, schedule, Noise(), count=100)
    dlpm = sampler_of(DLPM, scaled, schedule, StableNoise(2), count=100)
    assert dlpm.run(dlpm.start()).numpy() == pytest.approx(root * ddpm.run(ddpm.start()).numpy(), abs=2e-3)
    assert [total.flat[0] for total in dlpm.total] == pytest.approx(2 * schedule.spread**2)


@pytest.mark.parametrize(
    ("name", "deviations"),
    [
        ("ddpm", (0.3887, 0.4824, 0.4980)),
        ("ddpm-large", (0.5217, 0.5040, 0.5004)),
        ("ddim", (0.4269, 0.4921, 0.4992)),
    ],
)
def test_gaussian_data_has_the_exact_output_deviation(name, deviations):
    for levels, expected in zip((10, 100, 1000), deviations, strict=True):
        sampler = sampler_of(SAMPLERS[name], gaussian_data, cosine(levels, 2), Noise())
        assert sampler.run(sampler.start()).std().item() == pytest.approx(expected, rel=0.008)


def test_ddim_with_full_noise_is_ddpm():
    ddim, ddpm = (
        sampler_of(kind, gaussian_data, cosine(20, 2), Noise(), 100, eta=1) for kind in (DDIM, DDPM)
    )
    assert ddim.run(ddim.start().double()).numpy() == pytest.approx(ddpm.run(ddpm.start().double()).numpy())


@pytest.mark.parametrize(
    ("name", "ratios"),
    [
        ("dlim", (0.8716, 0.9457, 0.9859, 0.9985)),
        ("lim-ode", (1.0798, 1.0308, 1.0076, 1.0009)),
        ("lim", (2.2727, 1.4082, 1.2578)),
    ],
)
def test_stable_data_has_the_exact_output_scale(name, ratios):
    for steps, expected in zip((10, 25, 100, 1000), ratios, strict=False):
        lim = process.sampling_schedule(Settings("lim", sampling_steps=steps))
        sampler = sampler_of(
            SAMPLERS[name], stable_data, cosine(steps, ALPHA) if name == "dlim" else lim, StableNoise(ALPHA)
        )
        if name == "lim":
            assert stable_scale(sampler.run(sampler.start())) / 0.5 == pytest.approx(expected, rel=0.015)
        else:  # the map is linear, so one point measures it
            assert sampler.run(torch.ones(1, dtype=torch.float64)).item() / 0.5 == pytest.approx(
                expected, abs=2e-4
            )


def test_dlpm_is_as_narrow_on_stable_data_as_it_is_known_to_be():
    sampler = sampler_of(DLPM, stable_data, cosine(100, ALPHA), StableNoise(ALPHA))
    magnitudes = sampler.run(sampler.start().double()).abs().numpy() / 0.5
    assert np.quantile(magnitudes, [0.5, 0.95]) / [Q75, 3.4731] == pytest.approx([0.93, 0.87], abs=0.025)


@pytest.mark.parametrize(("completed", "expected"), [(True, 0.499), (False, 0.445)])
def test_the_dlpm_step_is_the_exact_posterior(completed, expected):
    schedule = cosine(100, ALPHA)

    class KnowingTheVariances(DLPM):
        def step(self, x, epsilon, t):
            total = torch.from_numpy(self.total[t])
            variance = (schedule.signal[t] * 0.5) ** 2 + total
            if t == len(schedule):
                x = variance.sqrt() * gaussian(self.shape, self.rng)
            x = super().step(x, total * x / (schedule.spread[t] * variance), t)
            share = torch.from_numpy(self.added[t]) / total
            missing = (share * schedule.signal[t - 1] * 0.5) ** 2 * total / variance
            return x + completed * missing.sqrt() * gaussian(self.shape, self.rng)

    sampler = sampler_of(KnowingTheVariances, point_mass, schedule, StableNoise(ALPHA))
    assert sampler.run(sampler.start()).std().item() == pytest.approx(expected, rel=0.012)


@pytest.mark.parametrize("name", ["heun", "multistep"])
def test_second_order_samplers_converge_at_second_order(name):
    def error(steps):
        schedule = process.sampling_schedule(Settings(sampler=name, sampling_steps=steps))
        exact = 0.5 / np.hypot(0.5 * schedule.signal[-1], schedule.spread[-1])
        return abs(
            sampler_of(SAMPLERS[name], gaussian_data, schedule, Noise()).run(torch.ones(1).double()).item()
            / exact
            - 1
        )

    assert np.log2(error(40) / error(80)) == pytest.approx(2, abs=0.35)


def test_student_data_comes_back_as_student():
    """Data and noise that share their random variance make the Gaussian ε̂ exact."""
    sampler = sampler_of(SAMPLERS["heun"], gaussian_data, schedules.exploding(60), StudentNoise(nu=4))
    magnitudes = sampler.run(sampler.start()).abs().numpy()
    assert np.quantile(magnitudes, [0.5, 0.99]) == pytest.approx([0.5 * 0.7407, 0.5 * 4.604], rel=0.03)
