"""Both processes against exact characteristic functions, which owe nothing to the draws of A."""

import numpy as np
import pytest
from scipy import stats

from tailkit.diffusion.schedules import betas
from tailkit.geometry.shares import wilson_interval
from tailkit.lessons import noise

COUNT = 20_000
KEPT = np.append(1, np.cumprod(1 - betas("cosine", noise.STEPS)))


def exact(alpha, early, late, u, v):
    """E exp(i(u·x_early + v·x_late)) of the forward process."""
    step = KEPT[late] / KEPT[early]
    w = u + v * step ** (1 / alpha)
    data = noise.WEIGHTS @ np.exp(1j * w * KEPT[early] ** (1 / alpha) * noise.VALUES)
    return data * np.exp(-(1 - KEPT[early]) * abs(w) ** alpha - (1 - step) * abs(v) ** alpha)


@pytest.mark.parametrize("alpha", [1.1, 1.7, 2.0])
@pytest.mark.parametrize("process", [noise.forward, noise.reverse])
def test_levels_and_pairs_of_levels_have_the_forward_law(process, alpha):
    paths = process(alpha, COUNT, seed=3)
    for early, late in [(0, 1), (0, 20), (10, 11), (15, 35), (30, 31), (48, 49), (40, 50)]:
        for u, v in [(0, 0.3), (0, 1), (0.5, 0), (2, 0), (1, -1), (4, -4), (0.4, 0.4)]:
            found = np.exp(1j * (u * paths[early] + v * paths[late])).mean()
            assert abs(found - exact(alpha, early, late, u, v)) < 3.5 / np.sqrt(COUNT), (early, late, u, v)
    values, counts = np.unique(paths[0], return_counts=True)
    np.testing.assert_array_equal(values, noise.VALUES)
    assert stats.chisquare(counts, COUNT * noise.WEIGHTS).pvalue > 0.001


def test_what_the_lesson_says_holds_at_every_alpha():
    *stable, gaussian = noise.diffusions()
    assert gaussian.beyond == pytest.approx(stats.norm(0, np.sqrt(2)).sf(noise.EXTREME))
    rare = wilson_interval(gaussian.strayed.mean(), len(gaussian.strayed))[1]
    for each in stable:
        assert wilson_interval(each.strayed.mean(), len(each.strayed))[0] > rare
    for each in (*stable, gaussian):
        starts, ends = each.reverse[-1] > noise.EXTREME, each.reverse[0] == noise.EXTREME
        assert stats.binomtest(starts.sum(), noise.PATHS, each.beyond).pvalue > 0.001
        assert stats.binomtest(ends.sum(), noise.PATHS, noise.WEIGHTS[-1]).pvalue > 0.001
