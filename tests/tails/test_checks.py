"""The checks of whole records catch the cheats, and leave honest generators alone."""

import numpy as np
import pytest
from scipy.spatial.distance import cdist

from tailkit.datasets import Source, open_dataset
from tailkit.observables import Observable
from tailkit.tails import assess, compare, prepare
from tailkit.tails.checks import other_lags

pytestmark = pytest.mark.usefixtures("uncached")


@pytest.fixture(scope="module")
def ap():
    dataset = open_dataset(Source("geomagnetic"))
    return dataset.training.values, prepare(dataset.reference, dataset.training, Observable(tau=1))


def failed(result):
    return {check.name for check in result.checks if check.outcome == "failed"}


def test_replayed_training_records_are_caught(ap, rng):
    training, judge = ap
    replayed = training[rng.integers(len(training), size=2000)]
    result = assess(replayed + 0.1 * rng.standard_normal(replayed.shape), judge)
    assert result.reach <= 1e-2
    assert result.summary.startswith("The records fail their checks: the median of the distance")
    assert not result.extends


def test_a_random_walk_of_resampled_increments_is_caught(ap, rng):
    training, judge = ap
    walk = rng.choice(np.diff(training).ravel(), (2000, training.shape[1])).cumsum(axis=1)
    result = assess(walk + training.mean(), judge)
    assert result.reach == result.training_reach
    assert failed(result) >= {"Spectrum", "Lag τ = 25"}
    assert result.summary.startswith("The records fail their checks")


def test_copies_are_caught_by_six_held_out_records(rng):
    training = rng.standard_normal((24, 256))
    result = compare(training.repeat(20, axis=0), rng.standard_normal((6, 256)), training)
    assert failed(result) == {"Median of the distance to training"}


def test_the_random_walk_is_caught_as_soon_as_the_reference_can_give_a_reach(rng):
    training = rng.standard_normal((80, 128))
    walk = rng.choice(np.diff(training).ravel(), (500, 128)).cumsum(axis=1)
    result = compare(walk, rng.standard_normal((20, 128)), training, tau=1)
    assert result.reach is not None
    assert result.failures


def test_copying_a_quarter_of_the_time_is_caught(rng):
    training, reference, fresh = rng.standard_normal((3, 300, 64))
    result = compare(np.concatenate([fresh, training[:100]]), reference, training)
    assert failed(result) == {"10 % point of the distance to training"}


def test_repeats_prove_nothing_where_held_out_records_repeat_too(rng):
    result = compare(*rng.poisson(3, (3, 2000, 1)), observable="value")
    assert [check.outcome for check in result.checks[:2]] == ["undecided"] * 2
    assert not result.failures


def test_shuffling_values_between_records_keeps_the_reach_and_fails_the_maximum(bursty, rng):
    shuffled = rng.permutation(bursty(3000).ravel()).reshape(3000, -1)
    result = compare(shuffled, bursty(3000), observable="value")
    assert result.limit == "reference"
    assert "Median of the maximum" in failed(result)


def test_an_offset_that_increments_cannot_see_is_caught(bursty):
    assert "records' means" in compare(bursty(1000) + 5, bursty(1000)).summary


@pytest.mark.parametrize("held_out", [2, 5, 12, 40, 1000])
def test_a_perfect_generator_is_not_flagged_however_small_the_reference(rng, held_out):
    def draw(count):
        return rng.lognormal(size=(count, 1)) * rng.standard_normal((count, 16)).cumsum(axis=1)

    assert [compare(draw(500), draw(held_out), draw(100)).failures for _ in range(3)] == [()] * 3


def test_check_ratios_equal_independent_code(bursty):
    generated, reference, training = 1.1 * bursty(300), bursty(200), bursty(100)
    result = compare(generated, reference, training)
    nearest = [cdist(x, training).min(axis=1) for x in (generated, reference)]
    maxima = [np.abs(x[:, 5:] - x[:, :-5]).max(axis=1) for x in (generated, reference, training)]
    expected = [
        np.quantile(pair[0], share) / np.quantile(pair[1], share)
        for pair, share in ((nearest, 0.5), (nearest, 0.1), (maxima, 0.5), (maxima, 0.9))
    ]
    assert [check.ratio for check in result.checks[:4]] == pytest.approx(expected)
    beyond = [np.sum(x > maxima[2].max()) for x in maxima[:2]]
    assert result.beyond_training == pytest.approx((beyond[0], 1.5 * beyond[1]))


def test_non_finite_and_impossible_values_are_counted_in_the_headline(bursty):
    generated, judge = bursty(500), prepare(bursty(500), None, Observable())
    broken = np.concatenate([generated, np.zeros((2, 64))])
    broken[-1, :3], broken[-2, 0] = np.nan, np.inf
    result = assess(broken, judge)
    assert "2 of 502 records cannot be scored, because of 4 non-finite values" in result.summary
    assert result.ratio == pytest.approx(assess(generated, judge).ratio)

    limited = assess(generated, judge, possible=(-2, None))
    assert limited.impossible == np.sum(generated < -2)
    assert f"{limited.impossible:,} impossible values" in limited.summary
    assert limited.ratio == pytest.approx(result.ratio)


def test_generated_values_with_no_logarithm_are_reported_not_raised(rng):
    generated, reference = rng.lognormal(size=(2, 200, 16))
    generated[:3, 0] = 0
    assert (
        "3 of 200 records cannot be scored" in compare(generated, reference, observable="log_return").summary
    )


@pytest.mark.parametrize(
    ("tau", "length", "lags"),
    [(5, 2000, [1, 25]), (1, 128, [5, 25]), (1000, 2000, [40, 200]), (1, 3, [2]), (1, 2, [])],
)
def test_the_other_lags_fit_the_records(tau, length, lags):
    assert [other.tau for other in other_lags(Observable(tau=tau), length)] == lags
