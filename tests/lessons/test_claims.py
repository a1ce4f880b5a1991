"""What the words of the geometry lessons say is true of the sets that they show."""

import numpy as np
import pytest
from scipy import stats
from scipy.spatial.distance import cdist, pdist

from tailkit.datasets import catalogue
from tailkit.datasets.simulators.plane import BITE_CENTRE, BITE_RADIUS
from tailkit.geometry import Standing
from tailkit.lessons import admissible, dimensions


@pytest.fixture(scope="module")
def crescent():
    return admissible.crescent()


@pytest.fixture(scope="module")
def hyperballs():
    return dimensions.hyperballs()


def test_the_examples_are_too_small_right_and_too_large(crescent):
    small, right, large = crescent.examples
    standings = crescent.sweep.standings[[small, right, large]]
    assert standings.tolist() == [Standing.SPARSE, Standing.ADMISSIBLE, Standing.CROWDED]
    assert max(crescent.outer[small], crescent.hollow[small]) < 1.7 * crescent.deep[small]
    assert min(crescent.outer[right], crescent.hollow[right]) > 3 * crescent.deep[right]
    crowded = crescent.sweep.standings == Standing.CROWDED
    back = np.linalg.norm(crescent.points - (BITE_CENTRE - BITE_RADIUS, 0), axis=1) < 0.06
    assert np.all(np.median(crescent.sweep.degrees[crowded][:, back], axis=1) < crescent.deep[crowded] / 2)


def test_the_hollows_edge_fades_while_delta_is_still_admissible(crescent):
    last = np.flatnonzero(crescent.sweep.admissible)[-1]
    assert crescent.hollow[last] < 1.3 * crescent.deep[last] < crescent.outer[last] / 4


def test_distances_bunch_up_and_the_rule_fails(hyperballs):
    plane, *_, highest = hyperballs.balls
    assert plane.shares.interior[0] < 0.5 < plane.shares.base_rate[0]
    assert plane.sweep.counts[0, hyperballs.watched] > 10
    assert highest.distances.std() < plane.distances.std() / 2
    assert highest.shares.interior[0] == highest.shares.isolated[0] == 1
    assert np.all(highest.sweep.degrees[0, hyperballs.extreme] == 1)
    assert hyperballs.extreme[hyperballs.watched]
    # The failure is not that of a δ that has become too small for the set as a whole.
    assert all(0.3 < ball.sweep.coverage[0] < 0.7 for ball in hyperballs.balls)


def test_the_flat_view_shows_the_neighbours_that_are_counted(hyperballs):
    for ball in hyperballs.balls:
        seen = cdist(ball.flat, ball.flat[[hyperballs.watched]])[:, 0]
        np.testing.assert_allclose(np.delete(seen, hyperballs.watched), ball.distances, atol=1e-6)
        np.testing.assert_allclose(np.linalg.norm(ball.flat, axis=1), hyperballs.radii, rtol=1e-5)
        assert (seen < hyperballs.delta).sum() == ball.sweep.counts[0, hyperballs.watched]


def test_a_set_in_the_plane_is_only_turned():
    points = np.random.default_rng(0).standard_normal((50, 2))
    np.testing.assert_allclose(pdist(dimensions.flattened(points, 7)), pdist(points), atol=1e-6)


def test_a_lowered_hyperball_is_a_hyperball():
    whole = catalogue.training("hyperball", count=4000, parameters={"dimension": 40}).points
    points = dimensions.lowered(whole, 3)
    radii = np.linalg.norm(points, axis=1)
    assert stats.kstest(radii, stats.weibull_min(1.5).cdf).pvalue > 0.01
    # Archimedes: each coordinate of a uniform point on the sphere is uniform.
    assert stats.kstest(points[:, 2] / radii, stats.uniform(-1, 2).cdf).pvalue > 0.01
