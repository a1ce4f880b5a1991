"""Markers must be caught, and real extremes left alone."""

import numpy as np
import pytest
from scipy.signal import lfilter

from tailkit import InputError, load


def red(size=5000, seed=0):
    return lfilter([0.14], [1, -0.99], np.random.default_rng(seed).normal(size=size))


WIND = np.abs(8 + 3 * red()).round(1)
RIVER = np.exp(4 + 1.5 * red()).round()
PRESSURE = (1010 + 6 * red()).round(1)


def planted(series, value, count):
    series = series.copy()
    series[np.random.default_rng(1).choice(len(series), count, replace=False)] = value
    return series


@pytest.mark.parametrize(
    ("series", "marker", "count"),
    [
        (WIND, 99, 1),
        (WIND, 99, 400),
        (WIND.astype(np.float32), 99.9, 3),
        (WIND, -9999, 1),
        (WIND, 73.4, 4),
        (WIND, 21.5, 30),
        (WIND, 1e20, 2),
        (WIND.astype(np.float32), 9.96921e36, 2),
        (RIVER, -999.25, 1),
        (RIVER, -9999, 20),
        (RIVER, 999, 30),
        (PRESSURE, 0, 1),
        (PRESSURE, 32767, 1),
        (red(400_000), -999, 1),
        (red(400_000), 12.5, 3),
    ],
)
def test_a_marker_is_named_and_either_answer_is_taken(series, marker, count):
    series = planted(series, marker, count)
    with pytest.raises(InputError, match=r"--missing (\S+) to drop it, or --real \1") as asked:
        load(series, window=4)
    dropping, keeping = asked.value.answers.values()
    assert float(dropping["missing"][0]) == pytest.approx(marker)
    assert series.dtype.type(marker) not in load(series, window=4, **dropping).values
    assert series.dtype.type(marker) in load(series, window=4, **keeping).values


def test_one_marker_does_not_hide_another():
    series = planted(WIND, 9999, 5)
    series[7] = 99
    for answer in ({"missing": 9999}, {"real": 9999}):
        with pytest.raises(InputError, match="The value 99 "):
            load(series, **answer)


def real_series(seed):
    random = np.random.default_rng(seed)
    crash = 50 + 15 * red(seed=seed).round(2)
    crash[3000] = -36.98
    return {
        "directions that pass 99": (100 + 90 * red(seed=seed)).round() % 360,
        "humidity capped at 99": np.minimum(80 + 20 * red(seed=seed), 99).round(),
        "negative price": crash,
        "quantised floods": np.exp(2 * red(seed=seed)).round(),
        "rain": np.where(red(seed=seed) > 1, random.exponential(2, 5000), 0).round(1),
        "sparse showers": np.where(random.random(5000) < 0.3, random.exponential(2, 5000), 0).round(2),
        "calms": np.where((wind := 3 + 2 * red(seed=seed)) < 0.5, 0, wind).round(2),
        "heavy tails": random.standard_cauchy(5000),
        "counts": random.poisson(2, 5000),
        "three levels": random.integers(-1, 2, 5000),
        "clipped": red(seed=seed).clip(-1, 1),
        "bytes": (128 + 60 * red(seed=seed)).clip(0, 255).astype(np.uint8),
    }


@pytest.mark.parametrize("seed", range(5))
def test_real_values_raise_no_alarm(seed):
    for name, series in real_series(seed).items():
        assert load(series, window=100, burst=0).values.size == 5000, name


def test_no_stretch_of_the_capped_ap_index_raises_an_alarm():
    for decade in np.array_split(load("geomagnetic").values, 7):
        assert len(load(decade)) == len(decade)
