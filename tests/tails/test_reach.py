"""Reach against its definition, written out with no care for speed, and against exact laws."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from tailkit import InputError, Records
from tailkit.observables import Observable
from tailkit.tails import assess, compare, prepare
from tailkit.tails.reach import score
from tailkit.tails.resampling import Tally
from tailkit.tails.sets import BLOCKS, record_set

pytestmark = pytest.mark.usefixtures("uncached")


def by_definition(generated, reference, observable, side="both"):
    centre = np.median(reference.values) if observable.kind == "value" else 0
    sign = {"both": np.abs, "upper": np.positive, "lower": np.negative}[side]
    own, truth = (sign(observable.of(x) - centre).reshape(len(x), -1) for x in (generated, reference.values))
    ratios, reach, passing = [], None, True
    for level in 10 ** (-np.arange(4, 40) / 4):
        threshold = np.nanquantile(truth, 1 - level)
        if len(set(reference.groups[(truth > threshold).any(axis=1)])) < 20:
            break
        shares = [np.sum(x > threshold) / np.sum(~np.isnan(x)) for x in (own, truth)]
        ratios.append(shares[0] / shares[1])
        if passing := passing and 0.5 <= ratios[-1] <= 2:
            reach = level
    return reach, ratios


def scored(generated, judge):
    return score(judge.measure(record_set(generated)).summary, judge.levels)


@settings(max_examples=20)
@given(
    seed=st.integers(0, 2**32),
    kind=st.sampled_from(["increment", "value", "log_return", "wave_height"]),
    side=st.sampled_from(["both", "upper", "lower"]),
    shape=st.sampled_from([(12,), (40,), (20, 3)]),
    rounded=st.booleans(),
    group_size=st.sampled_from([1, 7]),
)
def test_reach_and_ratios_equal_the_definition(seed, kind, side, shape, rounded, group_size):
    rng, observable = np.random.default_rng(seed), Observable(kind, 3)
    side = "both" if kind == "wave_height" else side
    generated, values = (1000 + 5 * rng.standard_t(df, (600, *shape)) for df in (12, 6))
    if rounded and kind in ("increment", "value"):
        generated, values = generated.round(), values.round()
    reference = Records(values, groups=np.arange(600) // group_size * BLOCKS)
    found = scored(generated, prepare(reference, None, observable, side))
    reach, ratios = by_definition(generated, reference, observable, side)
    assert found.reach == pytest.approx(reach)
    assert found.ratio.value == pytest.approx(ratios)


def test_ratios_follow_the_exact_law_of_a_narrower_gaussian(rng):
    result = compare(
        0.9 * rng.standard_normal((4000, 250)), rng.standard_normal((4000, 250)), observable="value"
    )
    z = stats.norm.isf(result.levels / 2)
    exact = stats.norm.sf(z / 0.9) / stats.norm.sf(z)
    assert result.ratio[:9] == pytest.approx(exact[:9], rel=0.15)
    assert result.reach == result.levels[exact >= 0.5][-1]
    assert result.limit == "model"


@pytest.mark.parametrize("scale", [0.3, 3])
def test_overshooting_is_as_wrong_as_falling_short(rng, scale):
    result = compare(scale * rng.standard_normal((500, 32)), rng.standard_normal((500, 32)))
    assert (result.reach, result.reach_interval, result.limit) == (None, (None, None), "model")
    assert "Not within a factor of 2 even at 1 in 10" in result.summary


def test_ties_do_no_harm(rng):
    """Nine values in ten are zero, and rounding to float32 splits every other tie."""
    values = 20 + 0.1 * rng.geometric(0.7, (2000, 32)) * (rng.random((2000, 32)) < 0.1)
    result = compare(values.astype(np.float32), values, tau=1)
    assert len(result.levels) >= 8
    assert result.ratio == pytest.approx(1)


@pytest.mark.parametrize(("unit", "offset"), [(1e-30, 0), (1e30, 0), (-3, 1e6)])
@pytest.mark.parametrize("kind", ["increment", "value"])
def test_units_and_offsets_change_nothing(bursty, kind, unit, offset):
    sets = [0.9 * bursty(300, 16), bursty(300, 16), bursty(50, 16)]
    dtype = np.float64 if offset else np.float32
    plain = compare(*sets, observable=kind)
    moved = compare(*((unit * x + offset).astype(dtype) for x in sets), observable=kind)
    assert moved.ratio == pytest.approx(plain.ratio)
    assert [c.ratio for c in moved.checks] == pytest.approx([c.ratio for c in plain.checks], rel=1e-4)


def test_intervals_cover_the_exact_ratios_and_reach_of_clustered_data(bursty):
    amplitudes = np.linspace(1e-3, 10, 2000)
    weights = stats.weibull_min(1.5).pdf(amplitudes)

    def exceedance(thresholds):
        return stats.norm.sf(thresholds[:, None] / (np.sqrt(2) * amplitudes)) @ weights

    ratio_covered, reach_covered, widths = [], [], []
    for _ in range(60):
        judge = prepare(bursty(1000), None, Observable())
        found, thresholds = scored(0.85 * bursty(1000), judge), judge.levels.thresholds
        exact = exceedance(thresholds / 0.85) / exceedance(thresholds)
        ratio_covered += list((found.ratio.low <= exact) & (exact <= found.ratio.high))
        commoner, rarer = (end or 1 for end in found.interval)
        reach_covered.append(rarer <= judge.levels.probabilities[exact >= 0.5][-1] <= commoner)
        widths.append(found.ratio.high[0] / found.ratio.low[0])
    assert 0.92 < np.mean(ratio_covered) < 0.995
    assert np.mean(reach_covered) > 0.9
    assert np.median(widths) < 1.4


@pytest.mark.parametrize("count", [0, 1, 10])
def test_independent_events_get_the_exact_poisson_interval(count):
    events = (np.arange(BLOCKS) < count).astype(float)[:, None]
    found = Tally(events, np.full(BLOCKS, 1e6), stream=0).estimate().interval().scaled(BLOCKS * 1e6)
    assert found.high[0] == pytest.approx(stats.gamma.ppf(0.975, count + 1), rel=0.1)
    assert found.low[0] == pytest.approx(stats.gamma.ppf(0.025, count) if count else 0, rel=0.1, abs=0.02)


def test_repeating_records_within_their_groups_buys_no_confidence(bursty):
    generated, values = bursty(3000), bursty(200)
    repeated = Records(values.repeat(10, axis=0), groups=np.arange(200).repeat(10))
    once, tenfold = (scored(generated, prepare(x, None, Observable())).ratio for x in (values, repeated))
    assert len(tenfold.value) == len(once.value)
    assert (tenfold.high / tenfold.low)[0] >= 0.97 * (once.high / once.low)[0]


def test_it_says_which_size_stops_the_score(bursty):
    judge = prepare(bursty(5000), None, Observable())
    few, many = assess(bursty(40), judge), assess(bursty(10_000), judge)
    assert few.limit == "generated"
    assert "size of the generated set, not the model" in few.summary
    assert few.reach_interval[1] == many.reach == judge.levels.probabilities[-1]
    assert "size of the reference, not the model" in many.summary


def test_nineteen_groups_judge_nothing(rng):
    values = rng.standard_normal((380, 64))
    for groups, judged in ((19, False), (20, True)):
        result = compare(rng.standard_normal((380, 64)), Records(values, groups=np.arange(380) % groups))
        assert (result.reach is not None) == judged
        assert result.summary.startswith("Undecided") != judged


def test_only_a_model_that_surely_reaches_further_extends_the_tail(bursty, rng):
    training, reference = bursty(30), Records(bursty(10_000))
    judge = prepare(reference, training, Observable())
    perfect, replayed = assess(bursty(10_000), judge), assess(training[rng.integers(30, size=10_000)], judge)
    assert perfect.extends
    assert perfect.gain[0] <= np.log10(perfect.training_reach / perfect.reach) + 1e-9
    assert perfect.training_reach == by_definition(training, reference, Observable())[0]
    assert "The model extends the tail" in perfect.summary
    assert replayed.gain[0] <= 0 <= replayed.gain[1]
    assert not assess(bursty(30), judge).extends


def test_it_says_when_training_and_reference_disagree(bursty):
    drifted, steady = (prepare(bursty(1000), scale * bursty(1000), Observable()) for scale in (1.4, 1))
    assert "disagree" in drifted.notes[-1]
    assert len(steady.notes) == 1


def test_with_no_reference_the_training_set_stands_in_and_claims_less(bursty):
    result = compare(bursty(500), None, bursty(500))
    assert result.reach is not None
    assert (result.training_reach, result.extends, result.beyond_training) == (None, False, None)
    assert "cannot show extension or copying" in result.judge.notes[-1]


ONES = np.ones((5, 8))


@pytest.mark.parametrize(
    ("sets", "options", "message"),
    [
        ((ONES, ONES), {"tau": 8}, "at most 7"),
        ((ONES[:, :7], ONES), {}, "generated record has 7 values"),
        ((ONES, ONES, ONES[:, :, None]), {}, "training record has 8 × 1"),
        ((ONES, None), {}, "nothing to compare"),
        ((ONES, ONES * np.nan), {}, "reference holds NaN"),
        ((ONES, ONES, ONES * np.inf), {}, "training set has 5 records"),
        ((ONES, -ONES), {"observable": "log_return"}, "positive"),
        ((ONES, ONES), {"observable": "wave_height"}, "no whole wave"),
        ((ONES, ONES), {"observable": "wave_height", "side": "lower"}, "only an upper"),
        ((ONES, ONES), {"side": "left"}, "Unknown side"),
        ((ONES, ONES), {"possible": (1, 0)}, "lower limit first"),
        ((ONES, 1e200 * np.eye(8)), {}, "another unit"),
    ],
)
def test_bad_input_names_its_cause(sets, options, message):
    with pytest.raises(InputError, match=message):
        compare(*sets, **options)
