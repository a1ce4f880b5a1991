import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tailkit.datasets import catalogue
from tailkit.datasets.catalogue import CATALOGUE
from tailkit.errors import InputError
from tailkit.observables import extreme_cutoff
from tailkit.records import BATCH_VALUES, Records, RecordStream

SIMULATED = [name for name, builtin in CATALOGUE.items() if builtin.series is None]
DRAWN = [name for name in SIMULATED if name not in ("mmt", "turbulence")]


@pytest.mark.parametrize("name", SIMULATED)
def test_quick_sets_open_at_once_with_enough_extremes(name, empty_home):
    assert catalogue.estimated_seconds(name) == 0
    assert catalogue.estimated_seconds(name, role="reference") == 0
    builtin, training = CATALOGUE[name], catalogue.training(name)
    severity = (
        builtin.observable.severity(training.values) if training.severity is None else training.severity
    )
    assert len(training) == builtin.sizes["quick"].training >= 1000
    assert (severity > extreme_cutoff(severity)).sum() >= 25
    assert (training.name, training.unit, training.spacing) == (builtin.title, builtin.unit, builtin.spacing)


@pytest.mark.parametrize("name", SIMULATED)
def test_the_reference_shares_no_record_with_the_training_set(name):
    training, reference = catalogue.training(name), catalogue.reference(name)
    assert len(reference) == CATALOGUE[name].sizes["quick"].reference
    starts = [{row.tobytes() for row in each.points[:, :16]} for each in (training, reference)]
    assert len(starts[0] | starts[1]) == len(training) + len(reference)


@pytest.mark.parametrize("name", DRAWN)
def test_a_seed_fixes_the_records_and_a_larger_count_extends_them(name):
    few, many = (catalogue.training(name, count=count, seed=3) for count in (7, 4100))
    np.testing.assert_array_equal(few.values, many.values[:7])
    assert len(np.unique(many.groups)) == len(many) == 4100
    assert not np.isin(catalogue.training(name, count=7, seed=4).points[:, 0], few.points[:, 0]).any()


def test_the_hyperball_reference_of_the_thesis_is_a_repeatable_stream():
    stream = catalogue.reference("hyperball", size="thesis")
    assert isinstance(stream, RecordStream)
    assert len(stream) == 330_000
    batches = stream.batches()
    first, second = next(batches), next(batches)
    assert first.values.size <= BATCH_VALUES
    assert first.groups.max() < second.groups.min()
    np.testing.assert_array_equal(next(stream.batches()).values, first.values)


def test_a_stream_holds_the_same_records_as_the_set_in_memory(monkeypatch):
    held = catalogue.reference("disc")
    monkeypatch.setattr(catalogue, "MAX_HELD_REFERENCE_VALUES", 0)
    streamed = list(catalogue.reference("disc").batches())
    for field in ("values", "groups", "severity"):
        np.testing.assert_array_equal(np.concat([getattr(b, field) for b in streamed]), getattr(held, field))


def test_the_ap_index_is_the_published_series():
    ap = CATALOGUE["geomagnetic"].series().astype(float)
    assert (len(ap), ap[0], ap[-1], ap.max()) == (198_120, 32, 5, 400)
    assert (ap.mean(), ap.std()) == pytest.approx((12.828917, 18.891918), abs=1e-6)
    assert "CC BY 4.0" in CATALOGUE["geomagnetic"].origin


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("ball", {}, "Choose from hyperball"),
        ("geomagnetic", {}, "measured"),
        ("mmt", {"size": "huge"}, "quick, thesis"),
        ("mmt", {"count": 0}, "from 1 to 60,000"),
        ("mmt", {"count": 2.5}, "whole number"),
        ("mmt", {"seed": -1}, "seed must be"),
        ("mmt", {"parameters": {"lambda": 1}}, "It has amplitude, cutoff"),
        ("mmt", {"parameters": {"amplitude": float("nan")}}, "from 0.001 to 1"),
        ("disc", {"parameters": {"extremes": "edge"}}, "rim, middle"),
        ("hyperball", {"count": 10**6}, "at most 268,435"),
        ("turbulence", {"count": 250_000, "size": "thesis"}, "room for"),
    ],
)
def test_a_bad_request_is_refused_with_the_remedy(name, options, message):
    with pytest.raises(InputError, match=message):
        catalogue.training(name, **options)


def test_equal_parameters_mean_the_same_however_they_are_spelt():
    spelt = (("cutoff", "500"), ("nonlinearity", -4))
    assert catalogue.estimated_seconds("mmt", parameters=spelt) == 0
    assert catalogue.estimated_seconds("turbulence", parameters={"components": 3.0}) == 0
    assert catalogue.estimated_seconds("mmt", parameters={"cutoff": 499}) > 0


@pytest.mark.parametrize("components", [1, 3])
def test_the_turbulence_reference_of_the_thesis_has_its_327680_tracers(components):
    plan = catalogue.plan("turbulence", "reference", size="thesis", parameters={"components": components})
    assert plan.count * components == 3 * 327_680


@given(st.data(), st.sampled_from(DRAWN))
def test_any_parameters_within_the_limits_give_finite_records(data, name):
    def allowed(parameter):
        if parameter.limits is None:
            return st.sampled_from(parameter.choices)
        numbers = st.integers if isinstance(parameter.default, int) else st.floats
        return st.sampled_from(parameter.limits) | numbers(*parameter.limits)

    parameters = {each.name: data.draw(allowed(each)) for each in CATALOGUE[name].parameters}
    records = catalogue.training(name, count=3, parameters=parameters)
    assert isinstance(records, Records)
    assert records.values.std() > 0
    assert records.severity is None or np.isfinite(records.severity).all()


@given(st.none() | st.text() | st.floats() | st.integers() | st.lists(st.integers()))
def test_any_value_of_a_parameter_is_accepted_or_refused_plainly(value):
    for parameter in CATALOGUE["turbulence"].parameters:
        try:
            checked = parameter.checked(value)
        except InputError as refusal:
            assert parameter.name in str(refusal)
        else:
            assert type(checked) is type(parameter.default)


def test_stored_sets_open_without_the_compiler_or_torch():
    script = (
        "import sys; from tailkit.datasets import catalogue\n"
        "catalogue.training('mmt', count=1); catalogue.training('turbulence', count=1)\n"
        "sys.exit('numba' in sys.modules or 'torch' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0
