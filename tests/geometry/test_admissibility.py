import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.random import default_rng
from scipy.stats import binomtest, spearmanr

from tailkit import load, sweep
from tailkit.geometry import Standing
from tailkit.geometry.admissibility import rank_correlation, standings
from tailkit.geometry.shares import wilson_interval


@pytest.mark.parametrize(("count", "seed"), [(500, 0), (1000, 1), (2000, 2)])
def test_on_a_disc_admissible_deltas_are_those_where_b_follows_the_distance_to_the_rim(count, seed):
    points = load("disc", count=count, seed=seed).values
    swept, radii = sweep(points), np.linalg.norm(points, axis=1)
    follows = np.array([rank_correlation(degrees, radii) for degrees in swept.degrees])
    assert swept.admissible.sum() > 40
    assert follows[swept.admissible].min() > 0.5
    assert follows[swept.recommended] > 0.95
    # Conversely, where B follows it well, only a neighbourhood of nearly everything is refused.
    assert set(swept.standings[follows > 0.85]) == {Standing.ADMISSIBLE, Standing.CROWDED}
    assert (swept.standings[0], swept.standings[-1]) == (Standing.SPARSE, Standing.CROWDED)


def test_two_valued_degrees_are_refused():
    graded = np.geomspace(1, 100, 200)
    degrees = np.array([graded, np.where(graded > 10, 100, 1)])
    assert standings(degrees, np.full((2, 200), 50)).tolist() == [Standing.ADMISSIBLE, Standing.TWO_VALUED]


def test_b_marks_thin_places_in_the_plane_and_dense_ones_in_high_dimensions():
    plane, wide = (sweep(default_rng(0).standard_normal((400, dimension))) for dimension in (2, 300))
    assert plane.outwardness[plane.recommended] > 0.9
    assert wide.outwardness[wide.recommended] < -0.9


@given(st.lists(st.tuples(st.integers(0, 5), st.integers(0, 5)), max_size=30))
def test_rank_correlation_is_spearmans(pairs):
    first, second = np.array([(0, 1), (1, 0), *pairs]).T
    assert rank_correlation(first, second) == pytest.approx(spearmanr(first, second).statistic)


@given(st.integers(0, 50), st.integers(1, 50))
def test_the_interval_is_wilsons(inside, outside):
    expected = binomtest(inside, inside + outside).proportion_ci(method="wilson")
    found = wilson_interval(inside / (inside + outside), inside + outside)
    assert found == pytest.approx(tuple(expected), abs=1e-4)
