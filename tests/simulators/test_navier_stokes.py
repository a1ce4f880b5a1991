import numpy as np
import pytest
from scipy.integrate import simpson, solve_ivp

from tailkit.datasets import catalogue
from tailkit.datasets.simulators import checks
from tailkit.datasets.simulators.navier_stokes import Backend, Box, Flow, Forcing
from tailkit.datasets.simulators.tracers import Tracers, interpolate
from tailkit.records import Records

DRIFT = np.array([0.7, -0.4, 0.2])


def places(box):
    return np.mgrid[: box.grid, : box.grid, : box.grid] * 2 * np.pi / box.grid


def drifting_abc(place, time=0.0, viscosity=0.0):
    """A Beltrami flow carried along by a uniform one: an exact solution with a nonlinear term."""
    x, y, z = (2 * (place[i] - DRIFT[i] * time) for i in range(3))
    swirl = [np.sin(z) + 0.5 * np.cos(y), 0.8 * np.sin(x) + np.cos(z), 0.5 * np.sin(y) + 0.8 * np.cos(x)]
    return np.array([DRIFT[i] + np.exp(-4 * viscosity * time) * swirl[i] / 2 for i in range(3)])


def stirred_flow(box, viscosity=0.05, forced=True):
    random = np.random.default_rng(0)
    noise = box.backend.put(random.standard_normal((3, *[box.grid] * 3)).astype(box.precision))
    modes = 12 * box.to_modes(noise) / (1 + box.k_squared)
    return Flow(box, modes, viscosity, Forcing(box, 1.0, 1.0, 0.2, random) if forced else None)


def ease_in(flow, step):
    """Short first steps, so that the scheme has its full order from the start. They add up to `step`."""
    for share in (2**-8, *2.0 ** np.arange(-8, 0)):
        flow.advance(step * share)


def test_an_exact_flow_is_followed_to_third_order():
    box, errors = Box(12, precision=np.float64), []
    for steps in (40, 80):
        flow = Flow(box, box.to_modes(drifting_abc(places(box))), 0.1)
        ease_in(flow, 1 / steps)
        for _ in range(steps - 1):
            flow.advance(1 / steps)
        errors.append(np.abs(box.to_grid(flow.modes) - drifting_abc(places(box), 1.0, 0.1)).max())
    assert errors[1] < 5e-6
    assert np.log2(errors[0] / errors[1]) == pytest.approx(3, abs=0.2)


def test_the_taylor_green_vortex_starts_to_stretch_as_in_the_exact_series():
    box = Box(12, precision=np.float64)
    x, y, z = places(box)
    start = np.array([np.sin(x) * np.cos(y) * np.cos(z), -np.cos(x) * np.sin(y) * np.cos(z), 0 * z])
    flow = Flow(box, box.to_modes(start), 0.0)
    flow.advance(1e-6)
    slope = [-np.sin(2 * x) * np.cos(2 * z), -np.sin(2 * y) * np.cos(2 * z)]
    slope.append((np.cos(2 * x) + np.cos(2 * y)) * np.sin(2 * z))
    np.testing.assert_allclose((box.to_grid(flow.modes) - start) / 1e-6, np.array(slope) / 8, atol=1e-5)


def test_products_are_free_of_aliasing():
    coarse, fine = Box(16, precision=np.float64), Box(18, precision=np.float64)
    assert coarse.highest == fine.highest
    modes = stirred_flow(coarse).modes
    first, second = (box.to_modes(box.to_grid(modes) ** 2) for box in (coarse, fine))
    np.testing.assert_allclose(first, second, atol=1e-12)


def test_a_forced_flow_stays_incompressible():
    box = Box(16)
    flow = stirred_flow(box)
    for _ in range(100):
        flow.advance(0.03)
    spectrum = np.fft.fftn(box.to_grid(flow.modes), axes=(1, 2, 3))
    stretching = np.array(np.meshgrid(*[np.fft.fftfreq(16, 1 / 16)] * 3, indexing="ij")) * spectrum
    assert np.linalg.norm(stretching.sum(axis=0)) < 1e-5 * np.linalg.norm(stretching)
    assert flow.energy() == pytest.approx((box.to_grid(flow.modes) ** 2).sum(axis=0).mean() / 2, rel=1e-5)


def test_energy_changes_by_the_work_done_less_the_dissipation():
    flow, rows = stirred_flow(Box(16, precision=np.float64)), []
    ease_in(flow, 0.005)
    for _ in range(301):
        power = flow.box.mean_product(flow.modes, flow.forcing.modes())
        rows.append((flow.energy(), power, flow.dissipation()))
        flow.advance(0.005)
    energy, injection, dissipation = np.transpose(rows)
    work, heat = simpson(injection, dx=0.005), simpson(dissipation, dx=0.005)
    assert min(abs(work), heat) > 0.3
    assert energy[-1] - energy[0] == pytest.approx(work - heat, abs=2e-3 * heat)


def test_the_force_is_a_second_order_ornstein_uhlenbeck_process():
    box, slow, fast, step = Box(6, precision=np.float64), 1.0, 0.3, 0.15
    forcing, history = Forcing(box, 2.0, slow, fast, np.random.default_rng(0)), []
    for _ in range(4000):
        forcing.advance(step)
        history.append(box.to_grid(box.project(forcing.modes())))
    force = np.array(history)
    assert force.std() == pytest.approx(2.0, rel=0.03)
    for lag in (1, 4, 10):
        exact = (slow * np.exp(-lag * step / slow) - fast * np.exp(-lag * step / fast)) / (slow - fast)
        lost = np.mean((force[lag:] - force[:-lag]) ** 2) / (2 * force.var())
        assert lost == pytest.approx(1 - exact, rel=0.06)


def test_torch_gives_the_same_flow_as_numpy():
    splines = []
    for backend in (Backend(), Backend.torch("cpu")):
        flow = stirred_flow(Box(16, backend))
        for _ in range(10):
            flow.advance(0.05)
        splines.append(flow.box.spline(flow.modes))
    np.testing.assert_allclose(*splines, atol=1e-4)


def test_interpolation_is_of_fourth_order_anywhere():
    positions, errors = np.random.default_rng(0).uniform(-30, 30, (2000, 3)), []
    for box in (Box(24), Box(48)):
        spline = box.spline(box.to_modes(drifting_abc(places(box)).astype(np.float32)))
        errors.append(np.abs(interpolate(spline, positions) - drifting_abc(positions.T).T).max())
    assert errors[1] < 2e-5
    assert np.log2(errors[0] / errors[1]) == pytest.approx(4, abs=0.3)


def test_tracers_follow_an_unsteady_flow():
    box, start = Box(32), np.random.default_rng(0).uniform(0, 6, (20, 3))

    def spline(time):
        return box.spline(box.to_modes(drifting_abc(places(box), time, 0.1).astype(np.float32)))

    tracers = Tracers(start, spline(0), 0.05)
    for step in range(1, 41):
        tracers.advance(spline(0.05 * step))
    exact = solve_ivp(
        lambda time, x: drifting_abc(x.reshape(3, -1), time, 0.1).ravel(), (0, 2), start.T.ravel(), rtol=1e-9
    ).y[:, -1]
    np.testing.assert_allclose(tracers.positions.T.ravel(), exact, atol=1e-3)
    np.testing.assert_allclose(tracers.velocities.T, drifting_abc(exact.reshape(3, -1), 2, 0.1), atol=1e-3)


def test_increments_are_intermittent_at_the_kolmogorov_time_and_gaussian_at_a_hundred():
    records, plan = catalogue.training("turbulence"), catalogue.plan("turbulence")
    curve = checks.flatness(records, (10, 1000))
    assert (records.length, records.spacing) == (2000, 0.1)
    assert plan.simulator.summary(plan.chunks).spacing == pytest.approx(0.1, rel=0.1)
    assert curve.value[0] - 2 * curve.error[0] > 6
    assert curve.value[1] == pytest.approx(3, abs=0.3)


def test_one_component_records_are_the_components_of_the_same_tracers():
    single = catalogue.training("turbulence")
    triple = catalogue.training("turbulence", parameters={"components": 3})
    assert triple.values.shape == (1000, 2000, 3)
    assert len(np.unique(single.groups[:1000])) == 1000
    assert {row.tobytes() for row in single.values[single.groups == 7]} == {
        row.tobytes() for row in triple.values[7].T
    }


def test_the_error_of_the_flatness_is_its_scatter_and_ignores_copies():
    random = np.random.default_rng(0)
    sets = [Records(random.standard_normal((100, 40))) for _ in range(40)]
    curves = [checks.flatness(each, (3,)) for each in sets]
    values = [curve.value[0] for curve in curves]
    assert np.mean(values) == pytest.approx(3, abs=0.04)
    assert np.std(values) == pytest.approx(np.mean([curve.error for curve in curves]), rel=0.25)
    copied = sets[0].take(np.repeat(np.arange(100), 4))
    assert checks.flatness(copied, (3,)).error == pytest.approx(curves[0].error)
