import csv
import io

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from tailkit.errors import InputError
from tailkit.export import csv_text
from tailkit.observables import Observable
from tailkit.records import Records


@pytest.mark.parametrize("bad", [np.nan, np.inf, -np.inf])
def test_a_value_that_is_not_finite_is_reported_with_its_row(bad):
    values = np.ones((5, 4))
    values[3, 2] = bad
    with pytest.raises(InputError, match="Record 3, sample 2"):
        Records(values)


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ([[1, 2], [3]], "same length"),
        ([["a"]], "real numbers"),
        ([1.0, 2.0], "window"),
        (np.empty((0, 3)), "empty"),
    ],
)
def test_what_is_not_records_is_named(values, message):
    with pytest.raises(InputError, match=message):
        Records(values)


@given(arrays(float, (3, 9), elements=st.floats(-1e6, 1e6)), st.integers(1, 8))
def test_severity_is_the_largest_increment(values, tau):
    expected = [max(abs(row[i + tau] - row[i]) for i in range(9 - tau)) for row in values]
    assert Observable(tau=tau).severity(values).tolist() == expected


def test_a_sine_wave_has_its_exact_height():
    heights = Observable("wave_height").of(5 + np.sin(2 * np.pi * (np.arange(4000) + 0.5) / 400)[None])
    assert heights[np.isfinite(heights)] == pytest.approx([2 / (4 * np.sqrt(0.5))] * 8, rel=1e-4)


def test_log_returns_refuse_a_negative_price():
    assert Observable("log_return", 1).of(np.array([[1, np.e]])) == pytest.approx(1)
    with pytest.raises(InputError, match="positive"):
        Observable("log_return", 1).of(np.array([[20, -36.98]]))


def test_text_in_a_csv_cell_is_no_formula_and_numbers_stay_numbers():
    text = csv_text({"=name": ["=1+1", " @x", 'a,"b"'], "value": np.array([-1.5, 2, 3])})
    assert list(csv.reader(io.StringIO(text))) == [
        ["'=name", "value"],
        ["'=1+1", "-1.5"],
        ["' @x", "2.0"],
        ['a,"b"', "3.0"],
    ]
