import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import signal, special, stats

from tailkit.diffusion.amplitude import SCORES, fit_amplitudes
from tailkit.diffusion.calibration import Calibration
from tailkit.diffusion.conditioning import Conditioning
from tailkit.diffusion.lattice import Lattice

NO_FLOORS = np.empty((0, 2))
KINDS = {
    "noise": lambda x: x,
    "walk": lambda x: x.cumsum(axis=1),
    "heavy": lambda x: x**3,
    "skewed": np.exp,
    "partly constant": lambda x: x * (np.arange(len(x)) % 2 == 0)[:, None, None],
}


@given(
    st.sampled_from(list(KINDS)),
    st.integers(1, 20),
    st.integers(2, 90),
    st.integers(1, 3),
    st.integers(0, 99),
)
def test_decoding_undoes_encoding(kind, count, length, channels, seed):
    values = KINDS[kind](np.random.default_rng(seed).standard_normal((count, length, channels)))
    conditioning, _ = Conditioning.fitted(values)
    restored = conditioning.in_units(
        conditioning.decode(*conditioning.encode(conditioning.standardise(values)))
    )
    assert restored == pytest.approx(values, abs=1e-5 * np.abs(values).max())


def test_a_correlated_gaussian_becomes_white_noise_and_is_not_compressed():
    values = signal.lfilter([1], [1, -0.9], np.random.default_rng(0).standard_normal((300, 400, 1)), axis=1)[
        :, 100:
    ]
    conditioning, _ = Conditioning.fitted(values)
    latent = conditioning.encode(conditioning.standardise(values))[0]
    assert np.mean(latent[:, 1:] * latent[:, :-1]) == pytest.approx(0, abs=0.02)
    assert conditioning.magnitudes.size == conditioning.warp.size == 0


@pytest.mark.parametrize("law", [stats.weibull_min(1.5), stats.lognorm(0.5)])
def test_the_amplitude_law_reaches_past_the_data(law):
    seen = law.rvs(1000, random_state=0)
    rare = np.exp(np.interp(-special.ndtri(1e-6), SCORES, fit_amplitudes(seen)[0]))
    assert rare > seen.max()
    assert rare == pytest.approx(law.isf(1e-6), rel=0.15)


def test_amplitudes_that_fit_no_family_keep_their_own_distribution():
    rng = np.random.default_rng(0)
    seen = np.exp(0.1 * rng.standard_normal(500)) * rng.choice([1, 10], 500, p=[0.7, 0.3])
    fitted = np.exp(np.interp(special.ndtri([0.3, 0.6, 0.9]), SCORES, fit_amplitudes(seen)[0]))
    assert fitted == pytest.approx(np.quantile(seen, [0.3, 0.6, 0.9]), rel=0.02)


def test_calibration_gives_new_records_the_training_sets_tail():
    rng = np.random.default_rng(0)
    training, trial, fresh = rng.laplace(size=(500, 200, 1)), *rng.standard_normal((2, 1500, 200, 1))
    Calibration.fit(trial, training, np.arange(500), [0], NO_FLOORS).apply(fresh)
    for threshold in (2, 5, 7):
        assert np.mean(np.abs(fresh) > threshold) == pytest.approx(np.exp(-threshold), rel=0.25)


def test_calibration_follows_a_tail_that_turns_heavy_late():
    rng = np.random.default_rng(0)

    def with_rare_bursts(count, size):
        values = rng.standard_normal((count, 4000, 1))
        values[::20, :16] *= size
        return values

    training, trial, fresh = with_rare_bursts(500, 5), with_rare_bursts(1000, 3), with_rare_bursts(1000, 3)
    Calibration.fit(trial, training, np.arange(500), [0], NO_FLOORS).apply(fresh)
    exact = 2 * stats.norm.sf(7.5 / 5) * 16 / 4000 / 20
    assert 0.5 < np.mean(np.abs(fresh) > 7.5) / exact < 2


def test_calibration_carries_a_growing_shortfall_past_the_training_set():
    rng = np.random.default_rng(0)
    training = rng.standard_t(6, (400, 128, 1))
    trial, fresh = rng.standard_t(6, (2, 8000, 128, 1))
    for values in (trial, fresh):
        values *= np.exp(-0.5 * (stats.norm.isf(stats.t.sf(np.abs(values), 6)) / 4) ** 4)
    Calibration.fit(trial, training, np.arange(400), [0], NO_FLOORS).apply(fresh)
    assert 0.5 < np.mean(np.abs(fresh) > stats.t.isf(1e-4 / 2, 6)) / 1e-4 < 2


@pytest.mark.parametrize("sign", [1, -1])
def test_skewed_data_neither_explodes_nor_falls_through_its_floor(sign):
    rng = np.random.default_rng(0)
    heights = np.exp(0.3 * rng.standard_normal((2, 300, 64, 1)).cumsum(axis=2))
    conditioning, _ = Conditioning.fitted(sign * heights[0])
    latent, labels = conditioning.encode(training := conditioning.standardise(sign * heights[0]))
    labels[:, 0] += np.log(2)
    loud = conditioning.decode(latent, labels)
    knee = conditioning.warp[1, 0] * conditioning.scale[0]

    def span(standard):
        values = sign * conditioning.in_units(standard)
        return values.min(), values.max()

    assert heights[0].max() < span(loud)[1] < 10 * heights[0].max()
    assert span(loud)[0] > heights[0].min() - knee
    narrow = conditioning.standardise(sign * heights[1] ** 0.7)
    Calibration.fit(narrow.copy(), training, np.arange(300), [4, 0, 1], conditioning.floors).apply(narrow)
    assert span(narrow)[0] > heights[0].min() - knee


@given(st.sampled_from(list(KINDS)), st.integers(2, 40), st.integers(1, 12), st.integers(0, 99))
@settings(max_examples=20)
def test_calibrating_to_a_tiny_set_keeps_the_values_finite(kind, count, length, seed):
    rng = np.random.default_rng(seed)
    training, trial = KINDS[kind](rng.standard_normal((count, length, 1))), rng.normal(size=(64, length, 1))
    Calibration.fit(trial, training, np.arange(count), [0], NO_FLOORS)
    assert np.isfinite(trial).all()


def test_calibration_leaves_a_right_model_alone():
    rng = np.random.default_rng(1)
    training, trial, fresh = (rng.standard_t(6, (count, 200, 1)) for count in (30, 1500, 1500))
    rare = np.quantile(np.abs(fresh), 1 - 1e-4)
    Calibration.fit(trial, training, np.arange(30), [2, 0, 1], NO_FLOORS).apply(fresh)
    assert np.quantile(np.abs(fresh), 1 - 1e-4) == pytest.approx(rare, rel=0.05)


def test_only_common_readings_attract_and_only_a_pile_bounds_the_range():
    lattice = Lattice.of(np.repeat([0.0, 1, 2, 9], [600, 300, 99, 1]))
    assert lattice.snap(np.array([-0.7, 0.6, 2.2, 7.5, 30])).tolist() == [0, 1, 2, 7.5, 30]
    assert Lattice.of(np.random.default_rng(0).random(1000)) is None


def test_a_few_interpolated_values_do_not_hide_the_readings():
    rng = np.random.default_rng(0)
    assert Lattice.of(np.append(rng.integers(0, 50, 200_000), 50 * rng.random(6000))) is not None
