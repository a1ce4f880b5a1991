import numpy as np
import pytest
import torch
from scipy import stats

import tailkit
from tailkit.diffusion.model import Model
from tailkit.diffusion.settings import METHODS, Settings
from tailkit.diffusion.training import Trainer
from tailkit.errors import InputError
from tailkit.records import Records


def trained(values, model, steps=2, **settings):
    result = Model.untrained(values, Settings(model, steps=steps, **settings))
    Trainer(result, Records(values), tau=1).run()
    return result


def normal(*shape):
    return np.random.default_rng(0).standard_normal(shape)


@pytest.mark.parametrize("model", ["auto", "ddpm", "dlpm"])
def test_samples_are_in_the_datas_units_and_pass_its_range(model):
    values = -50 + 10 * normal(30, 4)
    samples = trained(values, model, steps=20, batch=64, sampling_steps=25).sample(4000)
    assert np.median(samples) == pytest.approx(-50, abs=3)
    assert samples.min() < values.min()
    assert samples.max() > values.max()
    assert np.unique(samples, return_counts=True)[1].max() <= 3


@pytest.mark.parametrize("model", METHODS)
def test_a_batch_larger_than_the_data_trains(model):
    values = normal(10, 3)
    before = Model.untrained(values, Settings(model, sampling_steps=3)).sample(5)
    after = trained(values, model, batch=256, sampling_steps=3).sample(5)
    assert np.isfinite(after).all()
    assert not np.allclose(before, after)


@pytest.mark.parametrize("model", ["ddpm", "dlpm"])
@pytest.mark.parametrize("levels", [2, 4, 10, 20])
def test_few_levels_give_finite_samples(model, levels):
    for steps in (1, levels):
        assert np.isfinite(
            trained(normal(20, 2), model, levels=levels, sampling_steps=steps, batch=8).sample(100)
        ).all()


@pytest.mark.parametrize("shape", [(20, 1), (20, 15), (1, 16), (2, 67), (5, 1031), (12, 40, 3)])
def test_any_shape_of_record_works(shape):
    samples = trained(normal(*shape), "auto", batch=2, sampling_steps=1).sample(3)
    assert samples.shape == (3, *shape[1:])
    assert np.isfinite(samples).all()


@pytest.mark.parametrize(("scale", "offset"), [(1e-30, 0), (1e30, 0), (1, 1e9)])
def test_the_unit_and_the_offset_change_nothing(scale, offset):
    values, settings = normal(30, 32).cumsum(axis=1), {"batch": 2, "sampling_steps": 1}
    changed = trained(values * scale + offset, "auto", **settings).sample(5)
    assert (changed - offset) / scale == pytest.approx(
        trained(values, "auto", **settings).sample(5), abs=0.05
    )


def test_training_learns_two_modes():
    values = np.sign(normal(2000, 1)) + 0.05 * normal(2000, 1)[::-1]
    samples = trained(values, "ddpm", steps=250, batch=128, sampling_steps=50).sample(1000)
    assert np.mean(np.abs(np.abs(samples) - 1) < 0.25) > 0.9
    assert np.mean(samples > 0) == pytest.approx(0.5, abs=0.12)


def test_the_auto_model_invents_no_tail_for_gaussian_noise():
    samples = trained(normal(400, 64), "auto", steps=5, batch=4, sampling_steps=2).sample(4000)
    for threshold, probability in [(2.5758, 1e-2), (3.2905, 1e-3)]:
        assert 0.6 < np.mean(np.abs(samples) > threshold) / probability < 1.6


def test_a_seed_fixes_the_samples_and_leaves_global_generators_alone():
    state = torch.get_rng_state()
    model = trained(normal(20, 2), "dlpm", batch=8, sampling_steps=3)
    assert np.array_equal(model.sample(10, seed=1)[:4], model.sample(4, seed=1))
    assert not np.array_equal(model.sample(4, seed=1), model.sample(4, seed=2))
    assert torch.equal(state, torch.get_rng_state())


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"model": "gan"}, "Choose from auto"),
        ({"alpha": 1}, "above 1"),
        ({"minutes": float("nan")}, "minutes must be"),
        ({"steps": 1.5}, "whole number"),
        ({"model": "ddpm", "sampler": "dlim"}, "sampler for ddpm"),
        ({"schedule": "tanh"}, "Unknown schedule"),
        ({"epochs": 3}, "Unknown setting"),
    ],
)
def test_bad_settings_are_named(settings, message):
    with pytest.raises(InputError, match=message):
        Settings.of(**settings)


def test_the_auto_model_invents_no_rogue_waves_for_a_gaussian_sea():
    sea = tailkit.load("sea", count=40, parameters={"length": 1024}).values
    samples = Model.untrained(sea, Settings(sampling_steps=2)).sample(100)
    assert stats.kurtosis(samples, axis=None, fisher=False) == pytest.approx(3, abs=0.2)
    assert np.abs(samples).max() < 6 * samples.std()
