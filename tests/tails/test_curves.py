"""Curves, baselines and scores against exact laws, and the faults that plots of tails are prone to."""

import numpy as np
import pytest
from scipy import signal, stats

from tailkit import Records
from tailkit.observables import Observable
from tailkit.tails import curves, prepare
from tailkit.tails.pareto import fit_pareto, pareto_density
from tailkit.tails.scores import MSLE_LEVELS, msle, shape
from tailkit.tails.sets import record_set

pytestmark = pytest.mark.usefixtures("uncached")
VALUE = Observable("value")


def summary_of(generated, judge):
    return judge.measure(record_set(generated)).summary


def test_a_tail_is_divided_by_the_whole_sample(rng):
    summary = prepare(rng.exponential(size=(4000, 100)), None, VALUE).reference.summary
    curve = curves.density(summary, summary.grid.tail_edges)
    assert np.interp(3, curve.x, curve.y.value) == pytest.approx(0.05, rel=0.1)
    inside, exact = (curve.x > 0.3) & (curve.x < 9), np.exp(-curve.x)
    assert np.mean(((curve.y.low < exact) & (exact < curve.y.high))[inside]) > 0.85


@pytest.mark.parametrize("wild_reference", [False, True])
def test_one_wild_value_is_counted_off_the_axis_and_stays_in_the_normalisation(rng, wild_reference):
    generated = np.append(rng.standard_normal(10_000), 1e9)[:, None]
    judge = prepare(generated if wild_reference else rng.standard_normal((10_000, 1)), None, VALUE)
    summary = summary_of(generated, judge)
    edges = summary.grid.tail_edges
    curve = curves.density(summary, edges)
    assert curve.off_axis == 1
    assert np.count_nonzero(np.abs(curve.x) < 3) > 20
    assert curve.y.value @ np.diff(edges) == pytest.approx(10_000 / 10_001, abs=1e-12)


@pytest.mark.parametrize("log", [False, True])
def test_the_last_bin_holds_the_maximum(log):
    edges = curves.spanning_edges(1, 10, 9, log)
    curve = curves.record_density(np.arange(1.0, 11), np.arange(10), edges, stream=0)
    counts = curve.y.value * np.diff(edges) * 10
    assert (counts.sum(), curve.off_axis) == (pytest.approx(10), 0)
    assert counts[-1] == pytest.approx(3 if log else 1)


def test_the_values_one_to_ten_are_all_in_the_pdf():
    summary = prepare(np.arange(1.0, 11)[:, None], None, VALUE).reference.summary
    for edges in (summary.grid.bulk_edges, summary.grid.tail_edges):
        assert summary.histogram(edges).sums.sum() == 10


def test_rounded_data_does_not_look_like_a_comb(rng):
    summary = prepare(0.1 * np.round(12 * rng.standard_normal((4000, 100))), None, VALUE).reference.summary
    curve = curves.density(summary, summary.grid.tail_edges)
    bulk = np.abs(curve.x) < 2.5
    assert curve.y.value[bulk] == pytest.approx(stats.norm.pdf(curve.x[bulk], scale=1.2), rel=0.08)


def test_msle_equals_the_plain_formula(rng):
    generated, reference = rng.standard_normal((3000, 50)), rng.standard_t(4, (3000, 50))
    judge = prepare(reference, None, Observable(tau=1))
    own, truth = (np.quantile(np.abs(np.diff(x)), 1 - MSLE_LEVELS) for x in (generated, reference))
    found = msle(summary_of(generated, judge), judge.levels)
    assert found.value == pytest.approx(np.mean(np.log(own / truth) ** 2), rel=0.01)
    assert found.low < found.value < found.high


def test_the_shape_score_forgives_a_wrong_weight_and_nothing_else(rng):
    reference, fresh = rng.laplace(size=(2, 4000, 100))
    judge = prepare(reference, None, VALUE)
    diluted = shape(summary_of(fresh * (rng.random(fresh.shape) < 0.3), judge), judge.levels)
    assert diluted.factor.value < 1.5
    assert 0.3 / 1.5 < diluted.weight < 0.3 * 1.5
    assert shape(summary_of(1.5 * fresh, judge), judge.levels).factor.value > 2
    assert shape(summary_of(fresh.clip(-6, 6), judge), judge.levels).factor.value == np.inf


@pytest.mark.parametrize("xi", [-0.15, 0, 0.4])
def test_the_pareto_fit_agrees_with_scipy(rng, xi):
    values = stats.genpareto.rvs(xi, size=(2000, 100), random_state=rng)
    summary = prepare(values, None, VALUE, "upper").reference.summary
    fit, deviations = fit_pareto(summary, "upper"), values - np.median(values)
    expected, _, sigma = stats.genpareto.fit(deviations[deviations > fit.threshold] - fit.threshold, floc=0)
    assert fit.xi[0, 0] == pytest.approx(expected, abs=0.015)
    assert fit.sigma[0, 0] == pytest.approx(sigma, rel=0.03)
    assert np.quantile(fit.xi, 0.005) < xi < np.quantile(fit.xi, 0.995)
    curve = pareto_density(summary, summary.grid.tail_edges)
    near = np.flatnonzero((curve.x > np.median(values)) & (curve.y.value > 0))[:4]
    assert curve.y.value[near] == pytest.approx(stats.genpareto.pdf(curve.x[near], xi), rel=0.15)


def test_the_surrogate_matches_gaussian_data_and_not_bursty_data(rng, bursty):
    red = 50 + signal.lfilter([1], [1, -0.9], rng.standard_normal((2, 1000, 164)))[:, :, 100:]
    gaussian, heavy = prepare(*red, Observable()), prepare(bursty(1000), bursty(1000), Observable())
    assert gaussian.baselines.surrogate_score.reach == gaussian.levels.probabilities[-1]
    assert heavy.baselines.surrogate_score.reach >= 1e-2
    assert heavy.baselines.half_score.limit != "model"
    halves = heavy.baselines.half.groups, heavy.baselines.other_half.reference.groups
    assert sorted(np.concatenate(halves)) == list(range(1000))


@pytest.mark.parametrize("persistence", [1, 8])
def test_return_levels_count_events_in_the_data_s_time_unit(rng, persistence):
    """A new Exp(1) value comes every `persistence` samples of half an hour; it passes x once in e^x times."""
    values = rng.exponential(size=(4000, 64 // persistence)).repeat(persistence, axis=1)
    judge = prepare(Records(values, spacing=0.5, spacing_unit="h"), None, VALUE, "upper")
    curve = curves.return_levels(judge.reference, judge.units)
    exact = np.log(curve.x / (0.5 * persistence)) - np.median(values)
    assert curve.y.value[:15] == pytest.approx(exact[:15], abs=0.2)
    assert np.mean((curve.y.low <= exact) & (exact <= curve.y.high)) > 0.8


def test_the_spectrum_and_flatness_of_known_processes(rng):
    red = 3 * signal.lfilter([1], [1, -0.5], rng.standard_normal((1000, 288)))[:, 32:]
    judge = prepare(Records(red, spacing=0.25), None, Observable())
    spectrum = curves.spectral_density(judge.reference, judge.units)
    exact = 9 * 2 * 0.25 / np.abs(1 - 0.5 * np.exp(-2j * np.pi * spectrum.x * 0.25)) ** 2
    assert spectrum.y.value == pytest.approx(exact, rel=0.15)
    assert curves.flatness(judge.reference).y.value == pytest.approx(3, rel=0.03)
    laplace = curves.flatness(prepare(rng.laplace(size=(2000, 64)), None, Observable()).reference).y
    assert np.mean((laplace.low < 4.5) & (laplace.high > 4.5)) > 0.8
