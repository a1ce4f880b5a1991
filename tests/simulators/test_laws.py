"""The sets that are drawn directly, against their exact laws."""

import numpy as np
import pytest
from scipy import signal, stats

from tailkit.datasets import catalogue
from tailkit.datasets.simulators import plane
from tailkit.observables import extreme_cutoff


def draw(name, count, **parameters):
    return catalogue.training(name, count=count, parameters=parameters)


def follows(sample, law):
    return stats.kstest(sample, law.cdf).pvalue > 1e-3


@pytest.mark.parametrize("dimension", [1, 3, 2000])
def test_hyperball_radii_are_weibull(dimension):
    points = draw("hyperball", 3000, dimension=dimension).values
    assert follows(np.linalg.norm(points, axis=1), stats.weibull_min(1.5))


def test_hyperball_directions_are_uniform():
    points = draw("hyperball", 5000, dimension=3).values
    # Archimedes: the height of a uniform point on a sphere is uniform.
    assert follows(points[:, 0] / np.linalg.norm(points, axis=1), stats.uniform(-1, 2))


def test_gaussian_radii_gather_where_the_thesis_says():
    radii = np.linalg.norm(draw("hyperball", 2000, radii="gaussian").values, axis=1)
    assert follows(radii, stats.chi(2000, scale=(2 * np.pi) ** -0.5))
    assert radii.mean() == pytest.approx(17.83, abs=0.03)


def test_the_gaussian_process_is_stationary_with_its_memory():
    x = draw("gaussian", 8000, length=64, memory=5).values
    assert follows(x[:, 0], stats.norm())
    assert follows(x[:, -1], stats.norm())
    for lag in (1, 5, 20):
        assert np.mean(x[:, lag:] * x[:, :-lag]) == pytest.approx(np.exp(-lag / 5), abs=0.015)


def test_the_sea_is_gaussian_with_a_jonswap_spectrum():
    sea = draw("sea", 1000, height=6, period=8)
    assert follows(sea.values[:, 0], stats.norm(scale=1.5))
    assert abs(np.corrcoef(sea.values[:, 0], sea.values[:, -1])[0, 1]) < 0.1
    frequency, power = signal.periodogram(sea.values, 1 / sea.spacing, "hann")
    # Goda's closed form, whose constant 1 − 0.287 ln γ is good to about 1 %.
    for f, width in ((0.109375, 0.07), (0.125, 0.07), (0.25, 0.09)):
        boost = 3.3 ** np.exp(-((8 * f - 1) ** 2) / (2 * width**2))
        exact = (1 - 0.287 * np.log(3.3)) * 5 / 16 * 36 / 8**4 / f**5 * np.exp(-1.25 / (8 * f) ** 4) * boost
        assert power[:, frequency == f].mean() == pytest.approx(exact, rel=0.1)


@pytest.mark.parametrize(("name", "hole"), [("disc", 0.0), ("annulus", 0.5)])
def test_rings_are_uniform(name, hole):
    points = draw(name, 4000).values @ [1, 1j]
    assert follows(np.abs(points) ** 2, stats.uniform(hole**2, 1 - hole**2))
    assert follows(np.angle(points), stats.uniform(-np.pi, 2 * np.pi))


@pytest.mark.parametrize(
    ("name", "place", "centre", "low", "high"),
    [
        ("disc", "rim", 0, 0.95, 1),
        ("disc", "middle", 0, 0, 0.3),
        ("annulus", "outer", 0, 0.95, 1),
        ("annulus", "inner", 0, 0.5, 0.57),
        ("annulus", "middle", 0, 0.76, 0.82),
        ("crescent", "outer", 0, 0.95, 1),
        ("crescent", "inner", 0.5, 0.8, 0.85),
        ("crescent", "middle", -0.65, 0, 0.2),
    ],
)
def test_extremes_lie_where_they_are_asked_to(name, place, centre, low, high):
    toy = draw(name, 2000, extremes=place)
    distances = np.abs(toy.values @ [1, 1j] - centre)[toy.severity > extreme_cutoff(toy.severity)]
    assert len(distances) > 50
    assert low <= distances.min() <= distances.max() <= high


@pytest.mark.parametrize("alpha", [1.0, 1.7, 1.999, 2.0])
def test_the_stable_cloud_has_the_isotropic_characteristic_function(alpha):
    points = draw("stable", 50_000, alpha=alpha, scale=0.5).values
    for u in ([1, 0], [2, 2], [0, 4]):
        assert np.cos(points @ u).mean() == pytest.approx(np.exp(-((0.5 * np.hypot(*u)) ** alpha)), abs=0.012)


def test_the_grid_has_the_published_weights_and_width():
    points = draw("grid", 50_000).values
    cells = np.rint(points).astype(int)
    counts = np.bincount(3 * cells[:, 0] + cells[:, 1])
    assert stats.chisquare(counts, 50_000 * plane.GRID_WEIGHTS).pvalue > 1e-3
    assert counts[2] > counts[6] * 10
    assert follows((points - cells).ravel(), stats.norm(scale=0.05))
