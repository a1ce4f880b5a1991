import numpy as np
import pytest
from numpy.random import default_rng
from scipy.spatial.distance import pdist

from tailkit import InputError, sweep
from tailkit.geometry import correlation_dimension


def circle():
    angles = default_rng(0).uniform(0, 2 * np.pi, 1500)
    return np.c_[np.cos(angles), np.sin(angles)]


def square():
    return default_rng(0).random((1500, 2))


def henon():
    points = [(0.1, 0.1)]
    for _ in range(2100):
        x, y = points[-1]
        points.append((1 - 1.4 * x * x + y, 0.3 * x))
    return np.array(points[100:])


@pytest.mark.parametrize(("points", "known"), [(circle, 1), (square, 2), (henon, 1.21)])
def test_known_dimensions(points, known):
    found = correlation_dimension(points())
    assert found.dimension == pytest.approx(known, rel=0.05)
    assert found.slope_range[0] <= found.dimension <= found.slope_range[1]


def test_the_integral_counts_every_pair_of_distinct_records():
    x = np.vstack([square()[:300], square()[:100]])
    found, apart = correlation_dimension(x), pdist(x)
    assert found.integral == pytest.approx([np.mean(apart[apart > 0] < delta) for delta in found.deltas])


def test_a_sweep_of_part_of_the_range_is_refused():
    """Its first δ would pass for one with no pairs, and its last for one with all."""
    with pytest.raises(InputError, match="from δmin to δmax"):
        correlation_dimension(sweep(square()[:300], np.geomspace(0.05, 0.5, 40)))


@pytest.mark.parametrize(("count", "message"), [(800, "no scaling range"), (20, "too few"), (2, "too few")])
def test_noise_has_no_dimension(count, message):
    found = correlation_dimension(default_rng(0).standard_normal((count, 50)))
    assert found.dimension is None
    assert message in str(found)
