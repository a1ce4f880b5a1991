import numpy as np
import pytest
from scipy.integrate import quad_vec, solve_ivp
from sklearn.metrics import euclidean_distances

from tailkit.datasets import catalogue
from tailkit.datasets.simulators import checks, mmt
from tailkit.datasets.simulators.etdrk4 import Equation, solve
from tailkit.errors import InputError


def waves(amplitude, grid=64, solutions=1):
    modes = np.zeros((solutions, grid), complex)
    modes[:, [1, 2, 3, -1, -2, -3]] = amplitude * np.exp(7j * np.random.default_rng(0).random((solutions, 6)))
    return modes


def at(time, equation, modes, step, max_turn=np.inf):
    return solve(equation, modes, np.full((len(modes), 1), round(time / step)), step, max_turn)[:, 0]


def by_scipy(time, modes, nonlinearity, cutoff):
    k = np.abs(np.fft.fftfreq(len(modes), 1 / len(modes)))

    def slope(_, modes):
        u = np.fft.ifft(modes) * len(k)
        cubic = np.fft.fft(np.abs(u) ** 2 * u) / len(k)
        return (
            -1j * (k**0.5 * modes + nonlinearity * cubic) - np.where(k > cutoff, (k - cutoff) ** 2, 0) * modes
        )

    return solve_ivp(slope, (0, time), modes, "DOP853", rtol=1e-12, atol=1e-14).y[:, -1]


@pytest.mark.parametrize("frame", [0.0, 3.0])
def test_the_error_falls_as_the_fourth_power_of_the_step(frame):
    modes = waves(0.15)
    exact = by_scipy(1, modes[0], -4, 26)
    errors = [
        np.linalg.norm(at(1, Equation(-4, 26, 64, frame), modes, h) - exact) for h in (0.02, 0.01, 0.005)
    ]
    assert -np.diff(np.log2(errors)) == pytest.approx([4, 4], abs=0.2)


@pytest.mark.parametrize("k", [0, 7, -20])
def test_a_plane_wave_turns_at_its_nonlinear_frequency(k):
    modes, exact = np.zeros((2, 1, 64), complex)
    modes[0, k], exact[0, k] = 0.3, 0.3 * np.exp(-2j * (abs(k) ** 0.5 - 4 * 0.3**2))
    np.testing.assert_allclose(at(2, Equation(-4, 20, 64, 2.0), modes, 0.005), exact, atol=1e-9)


def test_a_wave_past_the_cutoff_decays():
    modes = np.zeros((1, 64), complex)
    modes[0, -23] = 0.3
    assert abs(at(0.2, Equation(-4, 20, 64), modes, 0.001)[0, -23]) == pytest.approx(0.3 * np.exp(-9 * 0.2))


def test_mass_momentum_and_energy_are_conserved_without_damping():
    equation, start = Equation(-4, np.inf, 512), waves(0.1, 512)

    def invariants(modes):
        power, k = np.abs(modes[0]) ** 2, equation.wavenumbers
        quartic = np.mean(np.abs(np.fft.ifft(modes[0], norm="forward")) ** 4)
        return [power.sum(), power @ k, power @ np.abs(k) ** 0.5 - 2 * quartic]

    end = at(3, equation, start, 0.005)
    assert np.linalg.norm(np.abs(end) - np.abs(start)) > 0.05
    assert invariants(end) == pytest.approx(invariants(start), abs=1e-9)


def test_the_weights_equal_their_integrals_on_both_sides_of_the_contour():
    step, equation = 0.3, Equation(-4, 4, 16)
    k = np.abs(equation.wavenumbers)
    z = step * (-1j * k**0.5 - np.maximum(k - 4, 0) ** 2)
    for weight, shape in zip(equation.weights(step)[3:6], ([2, -3, 1], [-2, 2, 0], [2, -1, 0]), strict=True):
        integral, _ = quad_vec(lambda s, shape=shape: np.exp(z * (1 - s)) * np.polyval(shape, s), 0, 1)
        np.testing.assert_allclose(weight, 4j * step * integral, atol=1e-12)


def test_each_solution_halves_its_own_step_through_a_collapse():
    equation, modes = Equation(-4, 26, 64), np.concat([waves(0.4), waves(0.02)])
    exact = by_scipy(1, modes[0], -4, 26)
    fixed, halving = at(1, equation, modes, 0.025), at(1, equation, modes, 0.025, max_turn=0.1)
    assert np.linalg.norm(halving[0] - exact) < np.linalg.norm(fixed[0] - exact) / 50
    np.testing.assert_allclose(halving[1], fixed[1], atol=1e-14)


def test_every_stop_is_reached_whatever_the_others_do():
    equation, modes, stops = Equation(-4, 26, 64), waves(0.3, solutions=2), np.array([[1, 2], [7, 30]])
    together = solve(equation, modes, stops, 0.02, 0.1)
    for (row, column), stop in np.ndenumerate(stops):
        alone = at(stop * 0.02, equation, modes[[row]], 0.02, 0.1)[0]
        np.testing.assert_allclose(together[row, column], alone, atol=1e-12)


def test_a_solution_that_blows_up_is_reported():
    with pytest.raises(InputError, match="blew up"):
        at(50, Equation(-4, 26, 64), waves(3.0), 0.5)


@pytest.mark.parametrize("parameters", [{}, {"step": 0.1}, {"step": 0.037, "cutoff": 2000}])
def test_snapshots_are_taken_late_and_well_apart(parameters):
    plan = catalogue.plan("mmt", parameters=parameters)
    times = np.concat([plan.simulator.start(chunk)[1] for chunk in plan.chunks]) * plan.simulator.longest_step
    assert 100 <= times.min() < times.max() <= 200
    assert np.diff(times).min() >= 7.5 - 1e-9


def test_the_default_set_resembles_the_thesis():
    records = catalogue.training("mmt")
    assert records.length == 8192
    assert np.bincount(records.groups).max() == 13
    distances = euclidean_distances(records.values)[np.triu_indices(len(records), 1)]
    assert (distances.min(), distances.max()) == pytest.approx((16, 23), abs=1.2)
    assert np.abs(records.values[:, 5:] - records.values[:, :-5]).max() > 1.5
    assert np.abs(checks.correlation_within_groups(records, mmt.SNAPSHOTS).value).max() < 0.05


def test_heights_lose_their_correlation_within_the_least_gap():
    history = catalogue.plan("mmt").simulator.history(0)
    curve = history.height_correlation
    assert curve.value[0] == pytest.approx(1)
    assert np.abs(curve.value[curve.lags >= mmt.MIN_GAP]).max() < 0.1
    assert history.height.shape == (len(history.times), 512)
