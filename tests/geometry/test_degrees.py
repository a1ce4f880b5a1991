import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from numpy.testing import assert_array_equal
from scipy.spatial.distance import cdist, pdist
from scipy.stats import special_ortho_group

from tailkit import InputError, boundary_degrees, sweep
from tailkit.geometry import brim, distances


def by_definition(x, delta):
    x = np.asarray(x, np.float64)
    apart = cdist(x, x)
    counts = (apart < delta).sum(axis=1)
    degrees = []
    for p in range(len(x)):
        near = np.flatnonzero(apart[p] < delta)
        attractor = near[np.lexsort((near, apart[p, near], -counts[near]))[0]]
        w = ((x[near] - x[p]) * (x[attractor] - x[p])).sum(axis=1)
        degrees.append((w >= 0).sum() / (w <= 0).sum())
    return np.array(degrees)


def cloud(dimension=5, count=150, seed=0):
    return np.random.default_rng(seed).standard_normal((count, dimension))


random = np.random.default_rng(1)
SETS = {
    "plane": cloud(2),
    "many dimensions": cloud(400) * random.weibull(1.5, (150, 1)),
    "float32": cloud().astype(np.float32),
    "duplicates": cloud(count=60)[random.integers(60, size=150)],
    "lattice": random.integers(-3, 4, (150, 3)),
    "binary": random.integers(0, 2, (150, 12)).astype(bool),
    "lattice far away": random.integers(-3, 4, (150, 3)) + 1e15,
    "signed zeros": random.choice([-0.0, 0.0, 1.0], (150, 5)),
    "large offset": cloud() + 1e9,
    "sparse": cloud(6) * (random.random((150, 6)) < 0.25),
    "far clusters": cloud() + 1e10 * random.integers(0, 2, (150, 1)),
    "one giant": np.vstack([cloud(), np.full(5, 1e30)]),
    "near duplicates": np.vstack([cloud(count=75), cloud(count=75) + 1e-11 * cloud(count=75, seed=2)]),
    "tiny": (cloud() * 1e-30).astype(np.float32),
    "huge": (cloud() * 1e30).astype(np.float32),
    "equidistant": np.eye(40),
}


@pytest.fixture(params=["whole", "in blocks"])
def blocks(request, monkeypatch, empty_home):
    if request.param == "in blocks":
        monkeypatch.setattr(brim, "KEPT_PAIRS", 0)
        monkeypatch.setattr(brim, "THREAD_ROWS", 10)
        monkeypatch.setattr(distances, "BLOCK_ROWS", 23)


def test_points_on_a_line():
    assert_array_equal(boundary_degrees(np.arange(7)[:, None], 2.5), [3, 1.5, 1, 1, 1, 1.5, 3])


@pytest.mark.parametrize("name", SETS)
def test_a_sweep_equals_the_definition_at_every_point(name, blocks):
    x = SETS[name]
    swept, apart = sweep(x, 14), cdist(x, x)
    for delta, degrees, counts in zip(swept.deltas, swept.degrees, swept.counts, strict=True):
        assert_array_equal(counts, (apart < delta).sum(axis=1))
        assert_array_equal(degrees, by_definition(x, delta))
    assert swept.delta_min == pytest.approx(apart[apart > 0].min(), rel=1e-8, abs=0)
    assert swept.delta_max == pytest.approx(apart.max(), rel=1e-8, abs=0)
    assert np.all(np.diff(swept.deltas) > 0)


@given(
    arrays(np.int8, st.tuples(st.integers(1, 30), st.integers(1, 4)), elements=st.integers(-3, 3)),
    st.integers(1, 20),
    st.sampled_from([0, 2.0**40]),
)
def test_true_ties_with_delta_on_a_pair_distance(x, squared_delta, offset):
    delta = np.sqrt(squared_delta)
    assert_array_equal(boundary_degrees(x + np.float64(offset), delta), by_definition(x, delta))


@given(st.integers(0, 1000), st.integers(2, 12), st.floats(0.05, 0.95))
def test_rigid_motions_padding_scale_and_order_change_nothing(seed, dimension, share):
    x = cloud(dimension, 60, seed)
    delta = np.quantile(pdist(x), share) * (1 + 1e-9)
    expected = boundary_degrees(x, delta)
    moved = x @ special_ortho_group.rvs(dimension, random_state=seed) + 100 * cloud(dimension, 1, seed + 1)
    order = np.random.default_rng(seed).permutation(len(x))
    assert_array_equal(boundary_degrees(moved, delta), expected)
    assert_array_equal(boundary_degrees(np.pad(x, ((0, 0), (3, 40))), delta), expected)
    assert_array_equal(boundary_degrees(-7e20 * x, 7e20 * delta), expected)
    assert_array_equal(boundary_degrees(x[order], delta), expected[order])


def test_channels_are_further_coordinates():
    x = cloud(12)
    assert_array_equal(boundary_degrees(x.reshape(-1, 4, 3), 4), by_definition(x, 4))


def test_given_deltas_keep_their_order():
    deltas = [3.0, 1.0, 2.0, 3.0]
    swept = sweep(cloud(), deltas)
    assert swept.deltas.tolist() == deltas
    assert_array_equal(swept.degrees, [by_definition(cloud(), delta) for delta in deltas])


@pytest.mark.parametrize(
    ("x", "delta"), [(cloud(), 1e-300), (cloud(), 1e300), (np.ones((9, 4)), 1), ([[2]], 1)]
)
def test_isolated_crowded_and_identical_records_have_degree_one(x, delta):
    assert_array_equal(boundary_degrees(x, delta), 1)


@pytest.mark.parametrize("delta", [0, -1, np.nan, np.inf, "wide", None, [1, 2]])
def test_a_delta_that_is_no_distance_is_refused(delta):
    with pytest.raises(InputError, match="δ"):
        boundary_degrees(cloud(), delta)


@pytest.mark.parametrize(
    ("x", "deltas", "message"),
    [
        (np.ones((9, 4)), 128, "identical"),
        (np.ones((1, 4)), 128, "only one record"),
        (cloud() * 1e200, 128, "Change their unit"),
        (cloud() * 1e-200, 128, "Change their unit"),
        (np.zeros((200_001, 1)), 128, "at most 200,000"),
        (cloud(), 2.5, "list of δ"),
        (cloud(), 10**6, "list of δ"),
        (cloud(), [], "flat list"),
    ],
)
def test_a_sweep_refuses_what_it_cannot_do(x, deltas, message):
    with pytest.raises(InputError, match=message):
        sweep(x, deltas)


def test_progress_rises_and_can_cancel(blocks):
    def cancel(fraction, activity):
        if fraction > 0.25:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        sweep(cloud(), progress=cancel)
    fractions = []
    swept = sweep(cloud(), progress=lambda fraction, activity: fractions.append(fraction))
    assert len(fractions) >= 3
    assert fractions == sorted(fractions)
    assert_array_equal(swept.degrees[60], by_definition(cloud(), swept.deltas[60]))
