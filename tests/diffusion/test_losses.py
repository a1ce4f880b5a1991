"""Each loss against its formula, written out in plain NumPy, and each model's training batch."""

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from scipy import special, stats

from tailkit.diffusion.losses import LOSSES
from tailkit.diffusion.model import Model
from tailkit.diffusion.settings import Settings
from tailkit.diffusion.training import Trainer
from tailkit.records import Records


def rms(error):
    return np.linalg.norm(error) / np.sqrt(len(error))


def edm(errors, sigma, alpha):
    """Karras et al.'s weight on the error in x̂_0 = x − σ·ε̂, for data of unit variance."""
    return (sigma**2 + 1) / sigma**2 * rms(-sigma * errors[0]) ** 2


def median_of_means(errors, sigma, alpha):
    return sorted(np.mean([rms(error) for error in errors[first : first + 5]]) for first in range(0, 25, 5))[
        2
    ]


FORMULAS = {
    "squared": lambda errors, sigma, alpha: rms(errors[0]) ** 2,
    "edm": edm,
    "root": lambda errors, sigma, alpha: rms(errors[0]),
    "median": median_of_means,
    "lim": lambda errors, sigma, alpha: special.huber(1, -errors[0] / alpha).mean(),
}


@pytest.mark.parametrize("name", LOSSES)
@given(seed=st.integers(0, 999), size=st.integers(1, 9), alpha=st.floats(1.01, 2))
def test_a_loss_equals_its_formula(name, seed, size, alpha):
    rng = np.random.default_rng(seed)
    errors, ratios = rng.standard_cauchy((3, LOSSES[name].draws, size)), rng.lognormal(0, 2, 3)
    ours = LOSSES[name].of(torch.tensor(errors), torch.tensor(ratios), alpha)
    expected = [FORMULAS[name](*example, alpha) for example in zip(errors, ratios, strict=True)]
    assert ours.numpy() == pytest.approx(expected, rel=1e-6, abs=2e-6)


@pytest.mark.parametrize("name", LOSSES)
def test_a_perfect_estimate_has_a_zero_gradient(name):
    error = torch.zeros(2, LOSSES[name].draws, 3, requires_grad=True)
    LOSSES[name].of(error, torch.ones(2), 1.7).sum().backward()
    assert not error.grad.any()


def test_the_median_of_means_ignores_two_wild_groups():
    error = torch.ones(1, 25, 2)
    error[0, [3, 17]] = 1e9
    assert LOSSES["median"].of(error, torch.ones(1), 1.7).item() == pytest.approx(1)


@pytest.mark.parametrize("model", ["ddpm", "student"])
def test_an_untrained_network_has_the_loss_of_the_best_linear_estimate(model):
    """For data of unit variance that is the mean of ᾱ, or the noise's ν/(ν − 2) under EDM's weight."""
    records = Records(stats.norm.rvs(size=(5000, 2), random_state=0))
    settings = Settings(model, batch=40_000, schedule="linear")
    loss = Trainer(Model.untrained(records.values, settings), records, tau=1).gradients()
    kept = np.cumprod(1 - np.linspace(1e-4, 0.02, 1000))
    assert loss == pytest.approx(kept.mean() if model == "ddpm" else 10 / 8, rel=0.03)
