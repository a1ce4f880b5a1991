import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tailkit import Records
from tailkit.errors import InputError
from tailkit.units import SECONDS, round_spans, spoken, step_of, with_units


@pytest.mark.parametrize(
    ("text", "step"),
    [
        ("1.28 Hz", (0.78125, "s")),
        ("2kHz", (5e-4, "s")),
        (" 5 Minutes ", (5, "min")),
        ("1 day", (1, "days")),
        ("1e-3 s", (1e-3, "s")),
        (".5 mm", (0.5, "mm")),
    ],
)
def test_a_rate_or_a_step_is_read(text, step):
    assert step_of(text) == step


@pytest.mark.parametrize("text", ["20", "Hz", "0 Hz", "-5 min", "1,28 Hz", "1e999 s", "5 mHz", "1e5", "1e"])
def test_anything_else_is_refused(text):
    with pytest.raises(InputError, match="Give"):
        step_of(text)


def test_units_change_no_value_and_keep_what_is_not_given():
    records = Records(np.eye(3), unit="m", spacing=5, spacing_unit="min")
    labelled = with_units(records, None, "4 Hz")
    assert (labelled.unit, labelled.spacing, labelled.fingerprint) == ("m", 0.25, records.fingerprint)
    assert with_units(records, "cm", None).spacing_unit == "min"


@given(st.floats(1e-9, 1e9), st.sampled_from(list(SECONDS)))
def test_a_spoken_time_reads_back_to_three_digits(span, unit):
    number, said = step_of(spoken(span, unit).replace(",", ""))
    assert number * SECONDS[said] == pytest.approx(span * SECONDS[unit], rel=5e-3)


def test_round_spans_follow_the_calendar_for_times_only():
    assert [spoken(x, "min") for x in round_spans(640, 6e5, "min")] == [
        "1 day",
        "7 days",
        "30 days",
        "1 year",
    ]
    assert round_spans(64, 1e4, "samples") == [100, 1000, 10_000]
