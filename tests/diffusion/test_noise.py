import numpy as np
import pytest
from scipy import stats

from tailkit.diffusion.noise import Noise, StableNoise, StudentNoise


def draws(noise, width=1, count=200_000):
    return noise.draw((count, width), np.random.default_rng(0)).double().numpy()


@pytest.mark.parametrize("alpha", [1.01, 1.5, 1.7, 1.999, 2])
def test_stable_noise_has_its_characteristic_function(alpha):
    noise = draws(StableNoise(alpha))
    for u in (0.5, 1, 2):
        assert np.cos(u * noise).mean() == pytest.approx(np.exp(-(u**alpha)), abs=0.01)
    variance = StableNoise(alpha).variance((200_000,), np.random.default_rng(1))
    assert np.exp(-variance / 2).mean() == pytest.approx(np.exp(-1), abs=0.005)


@pytest.mark.parametrize(
    ("alpha", "quantiles"), [(1.5, (0.9689, 4.4814)), (1.7, (0.9627, 3.4731)), (2, (0.9539, 2.7718))]
)
def test_stable_noise_has_the_tabulated_quantiles(alpha, quantiles):
    assert np.quantile(np.abs(draws(StableNoise(alpha))), [0.5, 0.95]) == pytest.approx(quantiles, rel=0.015)


def test_stable_noise_agrees_with_scipy():
    points = np.array([-8, -2, -0.5, 0.3, 1, 4])
    below = (draws(StableNoise(1.6)) < points).mean(axis=0)
    assert below == pytest.approx(stats.levy_stable(1.6, 0).cdf(points), abs=0.003)


def test_unit_stable_noise_has_variance_two_at_alpha_two():
    assert draws(StableNoise(2)).var() == pytest.approx(2, rel=0.01)
    assert draws(Noise()).var() == pytest.approx(1, rel=0.01)


@pytest.mark.parametrize(("isotropic", "expected"), [(True, 0.1649), (False, 0.1353)])
def test_coordinates_share_a_variance_only_if_isotropic(isotropic, expected):
    noise = draws(StableNoise(1.7, isotropic), width=2)
    assert np.cos(noise.sum(axis=1)).mean() == pytest.approx(expected, abs=0.005)


def test_clipping_is_off_unless_asked_for():
    def variance(**options):
        return StableNoise(1.7, **options).variance((200_000,), np.random.default_rng(0))

    assert np.mean(variance() > 20) == pytest.approx(0.025, abs=0.002)
    assert np.array_equal(variance(clip=20), np.minimum(variance(), 20))


def test_student_noise_is_multivariate_t():
    noise = draws(StudentNoise(nu=5), width=3, count=20_000)
    assert stats.kstest(noise[:, 0], stats.t(5).cdf).pvalue > 0.01
    assert stats.kstest((noise**2).mean(axis=1), stats.f(3, 5).cdf).pvalue > 0.01
