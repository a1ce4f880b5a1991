import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import linalg, stats

from tailkit.reproduce import scores
from tailkit.reproduce.plane import CENTRES, GRID_WEIGHTS
from tailkit.reproduce.results import Result, Row, Score, Table, welch


def grid(seed, weights=GRID_WEIGHTS, spread=0.05, count=15_000):
    rng = np.random.default_rng(seed)
    return rng.choice(CENTRES, count, p=weights / weights.sum()) + spread * rng.standard_normal((count, 2))


@pytest.mark.parametrize(
    ("fault", "expected"),
    [({}, 0.994), ({"weights": GRID_WEIGHTS * (GRID_WEIGHTS > 0.02)}, 0.969), ({"spread": 0.1}, 0.861)],
)
def test_f1_has_its_known_values(fault, expected):
    assert scores.f1(grid(1, **fault), grid(0)) == pytest.approx(expected, abs=0.008)


def test_samples_that_are_not_finite_score_worst():
    real, broken = grid(0, count=100), np.vstack([grid(1, count=99), [np.nan, 0]])
    assert (scores.f1(broken, real), scores.msle(broken, real, scores.MIDPOINTS)) == (0, np.inf)
    assert scores.mode_shares(broken, CENTRES).sum() == pytest.approx(0.99)
    assert scores.msle(-np.abs(real), real, scores.MIDPOINTS) == np.inf


def test_mode_shares_are_the_weights():
    assert scores.mode_shares(grid(0), CENTRES) == pytest.approx(GRID_WEIGHTS, abs=0.008)


def test_msle_between_pareto_laws_is_its_integral():
    """The log quantiles differ by ln(1 − p)/4, and the mean of ln² over (0, c) is ln²c − 2·ln c + 2."""
    tail = (np.arange(200_000)[:, None] + 0.5) / 200_000
    heavy, light, end = tail ** (-1 / 2), tail ** (-1 / 4), np.log(0.05)
    assert scores.msle(heavy, light, scores.MIDPOINTS) == pytest.approx((end**2 - 2 * end + 2) / 16, rel=0.01)
    five = np.mean(np.log([1e-2, 5e-3, 1e-3, 5e-4, 1e-4]) ** 2) / 16
    assert scores.msle(heavy, light, scores.FIVE_QUANTILES) == pytest.approx(five, rel=0.01)


@given(st.integers(0, 999), st.integers(2, 6))
def test_the_frechet_distance_equals_its_definition(seed, size):
    rng = np.random.default_rng(seed)
    first, second = rng.standard_normal((2, 50, size)) @ rng.standard_normal((2, size, size))
    a, b = np.cov(first.T), np.cov(second.T)
    root = linalg.sqrtm(linalg.sqrtm(a) @ b @ linalg.sqrtm(a)).real
    expected = np.sum((first - second).mean(axis=0) ** 2) + np.trace(a + b - 2 * root)
    assert scores.frechet_distance(first, second) == pytest.approx(expected, abs=1e-5)
    assert scores.frechet_distance(first, first + 2) == pytest.approx(4 * size, abs=1e-5)


def test_welch_is_scipys_test_on_the_values():
    a, b = (0.1, 0.4, 0.2), (0.9, 0.5, 1.7, 0.8)
    assert welch(Row("a", a).ours, Row("b", b).ours) == pytest.approx(
        stats.ttest_ind(a, b, equal_var=False).pvalue
    )
    assert welch(Row("a", a[:1]).ours, Row("b", b).ours) is None


@pytest.mark.parametrize(
    ("values", "ordering"),
    [
        ((5, 6, 5.5), "holds"),
        ((0, 0.1, 0.2), "reversed"),
        ((0, 9, 3), "undecided"),
        ((np.inf, 1), "undecided"),
    ],
)
def test_an_ordering_is_judged_only_when_it_is_significant(values, ordering):
    table = Table("", (Row("a", (1, 1.1, 1.2), Score(1, 0.1, 20)), Row("b", values, Score(2, 0.1, 20), "a")))
    assert [table.ordering(row) for row in table.rows] == [None, ordering]
    result = Result("title", "protocol", (table,), ("finding",))
    assert Result.from_json(result.to_json()) == result
