"""Time order, gaps, bursts and groups."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

from tailkit import InputError, load
from tailkit.datasets.bursts import burst_length


def notes(records):
    return " ".join(records.notes)


@given(
    absent=st.sets(st.integers(0, 199), max_size=12),
    empty=st.sets(st.integers(0, 199), max_size=12),
    window=st.integers(1, 8),
    stride=st.integers(1, 10),
    reverse=st.booleans(),
)
def test_windows_equal_a_plain_scan(absent, empty, window, stride, reverse):
    series = pd.Series(np.sin(np.arange(200)), pd.date_range("2024-01-01", periods=200, freq="10min"))
    expected, start = [], 0
    while start + window <= 200:
        if spoilt := (absent | empty) & set(range(start, start + window + 0)):
            start = min(spoilt) + 1
            continue
        expected.append(series.to_numpy()[start : start + window].copy())
        skipped = (absent | empty) & set(range(start, start + stride))
        start = min(skipped) + 1 if skipped else start + stride
    series.iloc[list(empty)] = np.nan
    series = series.drop(series.index[list(absent)])
    assert_array_equal(
        load(series[::-1] if reverse else series, window=window, stride=stride).values, expected
    )


def test_the_notes_count_what_was_dropped_and_why(walk):
    series = pd.Series(walk, pd.date_range("2024-01-01", periods=321, freq="h").delete(40))
    series.iloc[200] = np.nan
    series.iloc[35] = 1200.0
    records = load(series, window=32)
    assert len(records) == 1 + 5 + 3
    assert "has 1 gap" in notes(records)
    assert "Dropped 1 window because of gaps" in notes(records)
    assert "They hold 288 of the 320 samples" in notes(records)
    assert "The highest value, 1200, lies in no record" in notes(records)


@pytest.mark.parametrize("week", ["Mon Tue Wed Thu Fri", "Sun Mon Tue Wed Thu"])
@pytest.mark.parametrize("zone", [None, "Europe/London"])
def test_a_trading_calendar_has_no_gaps_but_a_lost_month_is_one(week, zone, walk):
    days = pd.bdate_range("2023-01-01", periods=345, freq="C", weekmask=week, tz=zone).delete([20, 90, 91])
    whole = load(pd.Series(walk, days[:320]), window=320)
    assert (len(whole), whole.spacing_unit) == (1, "trading days")
    assert_array_equal(
        load(pd.Series(walk, days.delete(range(100, 122))), window=64).starts, [0, 100, 164, 228]
    )


def test_a_weekend_lost_from_daily_data_is_a_gap(walk):
    days = pd.date_range("2024-01-01", periods=322).delete([47, 48])
    assert_array_equal(load(pd.Series(walk, days), window=128).starts, [47, 175])


@pytest.mark.parametrize("freq", ["MS", "YS", "W", "781250us"])
def test_calendar_steps_are_even(freq, walk):
    assert len(load(pd.Series(walk, pd.date_range("1700-01-01", periods=320, freq=freq)), window=320)) == 1


def test_a_repeated_hour_is_a_break_and_is_not_sorted(walk):
    local = pd.date_range("2024-10-26", periods=320, freq="10min", tz="Europe/Paris").tz_localize(None)
    assert_array_equal(load(pd.Series(walk, local), window=150).values, [walk[:150], walk[162:312]])


def test_uneven_times_are_asked_about(walk):
    table = pd.DataFrame({"time": np.random.default_rng(0).exponential(size=320).cumsum(), "x": walk})
    with pytest.raises(InputError, match=r"not evenly spaced.*--time none"):
        load(table)
    assert len(load(table, "x", window=32, time="none")) == 10


@pytest.mark.parametrize("by", ["particle", "time"])
def test_a_long_table_gives_each_group_its_records(by):
    tracks = np.random.default_rng(0).normal(size=(30, 50))
    particle, time = np.indices(tracks.shape).reshape(2, -1)
    table = pd.DataFrame({"particle": particle, "time": time, "u": tracks.ravel()}).sort_values(
        by, kind="stable"
    )
    assert_array_equal(load(table).values, tracks)
    assert_array_equal(load(table, window=20).groups, np.repeat(range(30), 2))
    assert_array_equal(load(table.rename(columns={"particle": "fish"}), "u", group="fish").values, tracks)


def test_interleaved_series_are_never_mixed_silently(walk):
    table = pd.DataFrame(
        {"date": pd.date_range("2024-01-01", periods=160).repeat(2), "city": ["A", "B"] * 160, "x": walk}
    )
    with pytest.raises(InputError, match=r"repeats its times.*--group"):
        load(table)


def sea(random, size):
    time = np.arange(size)[:, None]
    return np.cos(time * random.uniform(0.05, 0.15, 20) + random.uniform(0, 7, 20)).sum(axis=1)


def test_joined_bursts_are_found():
    random = np.random.default_rng(0)
    series = np.concatenate([sea(random, 1000) for _ in range(5)])
    records = load(series, window=300)
    assert "5 bursts of 1,000" in notes(records)
    assert_array_equal(records.starts % 1000, [0, 300, 600] * 5)
    assert len(load(series, window=300, burst=0)) == 16
    assert len(load(series, window=300, burst=500)) == 10


def test_unbroken_series_have_no_bursts():
    random = np.random.default_rng(0)
    spiked = random.normal(size=7200)
    spiked[::720] += 30
    for series in (spiked, sea(random, 7200), *(random.standard_t(2, 7200).cumsum() for _ in range(50))):
        assert burst_length(series) == 0


def test_the_default_window_is_stated(walk):
    ap = load("geomagnetic")
    assert ap.values.shape == (1547, 128)
    assert (ap.spacing, ap.spacing_unit) == (3, "h")
    assert "windows of 128 samples by default" in notes(ap)
    assert load(walk).values.shape == (10, 32)


def test_records_with_a_missing_value_are_dropped_and_constant_ones_kept():
    matrix = np.random.default_rng(0).normal(size=(9, 20))
    matrix[2, 4], matrix[5] = np.inf, 0.5
    records = load(matrix)
    assert_array_equal(records.values, np.delete(matrix, 2, axis=0))
    for part in ("record 3, sample 5", "Dropped 1 of 9 records", "Constant, and kept: 1 of the 8"):
        assert part in notes(records)


@pytest.mark.parametrize("scale", [1e-30, 1e30])
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_units_change_nothing(scale, dtype, walk):
    values = (walk * scale).astype(dtype)
    assert_array_equal(load(values, window=32).values.ravel(), values)
