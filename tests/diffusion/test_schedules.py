import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tailkit.diffusion import process, schedules
from tailkit.diffusion.noise import StableNoise
from tailkit.diffusion.settings import Settings
from tailkit.errors import InputError


@pytest.mark.parametrize(
    ("curve", "levels", "first", "middle", "last"),
    [
        ("linear", 1000, 1e-4, 0.0785872, 4.03583e-5),
        ("cosine", 100, 6.31282e-4, 0.493844, 2.42857e-7),
        ("tanh6,1", 800, 1.23149e-7, 0.992408, 2.10001e-6),
        ("tanh2,0.33", 3000, 4.28157e-5, 0.781002, 5.44262e-7),
    ],
)
def test_curves_have_their_check_values(curve, levels, first, middle, last):
    beta = schedules.betas(curve, levels)
    kept = schedules.preserving(beta, 2).signal ** 2
    assert [beta[0], kept[levels // 2], kept[levels]] == pytest.approx([first, middle, last], rel=1e-5)


def test_single_steps_add_up_to_the_forward_marginal():
    schedule, rng = schedules.preserving(schedules.betas("cosine", 100), 1.7), np.random.default_rng(0)
    assert [schedule.signal[50], schedule.spread[50]] == pytest.approx([0.660326, 0.669962], rel=1e-5)
    x = np.full(50_000, 3.0)
    for t in range(1, 51):
        gamma, sigma = schedule.step(t, 1.7)
        x = gamma * x + sigma * StableNoise(1.7).draw(x.shape, rng).numpy()
    assert np.median(x) == pytest.approx(3 * 0.660326, abs=0.015)
    assert np.median(np.abs(x - 3 * 0.660326)) / 0.9627 == pytest.approx(0.669962, rel=0.015)


@pytest.mark.parametrize(("levels", "last"), [(100, 2.4e-4), (25, 3.9e-3), (10, 0.024), (5, 0.094)])
def test_stable_models_stop_one_level_short(levels, last):
    schedule = process.discrete_schedule(Settings("dlpm", levels=levels))
    assert len(schedule) == levels - 1
    assert schedule.signal[-1] ** 1.7 == pytest.approx(last, rel=0.02)


def test_exploding_schedule_spans_its_range():
    schedule = schedules.exploding(50)
    assert schedule.spread[[1, -1]] == pytest.approx([0.002, 80])
    assert np.diff(schedule.spread[1:] ** (1 / 7), 2) == pytest.approx(0, abs=1e-12)
    assert sum(schedule.step(t, 1.7)[1] ** 1.7 for t in range(1, 51)) == pytest.approx(80**1.7)


def test_lim_and_dlpm_schedules_agree_only_at_alpha_two():
    beta, times = schedules.betas("cosine", 100)[:-1], np.arange(100) / 100
    for alpha, agree in [(2, True), (1.7, False)]:
        assert (
            np.allclose(schedules.continuous(times, alpha).signal, schedules.preserving(beta, alpha).signal)
            == agree
        )


@given(
    st.sampled_from(["cosine", "tanh6,1", "tanh2,0.33", "tanh19,1"]),
    st.integers(2, 3000),
    st.integers(1, 50),
    st.floats(1.01, 2),
)
def test_any_number_of_steps_gives_a_valid_process(curve, levels, steps, alpha):
    beta = schedules.betas(curve, levels)
    assert np.all((beta > 0) & (beta < 1))
    whole = schedules.preserving(beta, alpha)
    assert whole.spread[-1] ** alpha > 0.998
    fewer = whole.respaced(steps)
    assert (len(fewer), fewer.spread[-1]) == (min(steps, levels), whole.spread[-1])
    assert all(fewer.step(t, alpha)[1] > 0 for t in range(1, len(fewer) + 1))


def test_linear_schedule_states_its_minimum():
    with pytest.raises(InputError, match="more than 20 levels"):
        Settings("ddpm", schedule="linear", levels=20)
