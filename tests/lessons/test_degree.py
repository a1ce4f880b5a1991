import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from tailkit.lessons import degree


def test_the_two_counts_give_the_packages_degree_for_every_point_and_delta():
    disc = degree.disc()
    np.testing.assert_array_equal(disc.ahead / disc.behind, disc.sweep.degrees)
    own = disc.attractors == np.arange(degree.POINTS)
    # The point stands on both sides of its cut. With no cut, every neighbour does.
    counts = disc.sweep.counts
    np.testing.assert_array_equal(disc.ahead + disc.behind, np.where(own, 2 * counts, counts + 1))


def test_points_on_a_line():
    line = degree.dissect(np.column_stack([np.arange(7.0), np.zeros(7)]), np.array([2.5]))
    assert line.attractors[0].tolist() == [2, 2, 2, 3, 4, 4, 4]
    assert line.ahead[0].tolist() == [3, 3, 5, 5, 5, 3, 3]
    assert line.behind[0].tolist() == [1, 2, 5, 5, 5, 2, 1]


@given(st.integers(0, 999), st.floats(0.5, 6))
def test_ties_on_a_lattice_are_broken_as_the_package_breaks_them(seed, delta):
    points = np.random.default_rng(seed).integers(0, 6, (25, 2)).astype(float)
    found = degree.dissect(points, np.array([delta]))
    np.testing.assert_array_equal(found.ahead / found.behind, found.sweep.degrees)
