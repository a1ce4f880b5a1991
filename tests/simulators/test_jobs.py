"""Simulations as jobs: progress, cancelling, the cache and the stored samples."""

import os
import threading
from dataclasses import dataclass
from unittest import mock

import numpy as np
import pytest
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from tailkit.datasets import catalogue
from tailkit.datasets.simulators import checks, mmt, stored, turbulence
from tailkit.datasets.simulators.__main__ import rebuild
from tailkit.datasets.simulators.solved import Solved
from tailkit.errors import InputError
from tailkit.progress import silent
from tailkit.records import Records

SMALL_MMT = {"cutoff": 20, "step": 0.1, "amplitude": 0.03}
SMALL_FLOW = {"grid": 16, "tracers": 100, "reference_tracers": 200}


class Cancelled(Exception):
    pass


@dataclass(frozen=True)
class Stuck(Solved):
    """Only its first chunk ever finishes."""

    activity, width, chunk_seconds = "Waiting", 1, 1.0

    def simulate(self, chunk, progress):
        while chunk.index:
            progress(0.0, "")
            threading.Event().wait(0.01)
        return {"values": np.ones((1, 1))}

    def records(self, chunk, progress):
        return Records(self.arrays(chunk, progress)["values"])


def test_cancelling_stops_the_threads_and_keeps_the_finished_chunks(empty_home):
    def cancel(fraction, activity):
        assert threading.current_thread() is threading.main_thread()
        if fraction > 0:
            raise Cancelled

    simulator, before = Stuck(), threading.active_count()
    chunks = simulator.chunks("training", 0, 20_000)
    with pytest.raises(Cancelled):
        simulator.prepare(chunks, cancel)
    assert threading.active_count() == before
    assert [simulator.seconds([chunk]) for chunk in chunks] == [0, 1, 1, 1, 1]


def test_an_mmt_set_grows_from_its_cached_chunks(empty_home):
    options, fractions = {"parameters": SMALL_MMT, "seed": 5}, []
    assert catalogue.estimated_seconds("mmt", count=20, **options) > 0
    few = catalogue.training("mmt", count=20, **options, progress=lambda done, _: fractions.append(done))
    assert catalogue.estimated_seconds("mmt", count=104, **options) == 0
    assert fractions == sorted(fractions)
    with mock.patch.object(mmt.MMT, "simulate", autospec=True, side_effect=mmt.MMT.simulate) as simulate:
        many = catalogue.training("mmt", count=120, **options)
    assert simulate.call_count == 1
    np.testing.assert_array_equal(many.values[:20], few.values)
    np.testing.assert_array_equal(np.bincount(many.groups)[np.unique(many.groups)], [13] * 9 + [3])
    assert many.notes == ()


@pytest.fixture(scope="module")
def small_flow():
    return catalogue.plan("turbulence", count=300, seed=2, parameters=SMALL_FLOW)


def test_one_flow_gives_the_training_set_and_its_reference(small_flow):
    training = small_flow.records(silent)
    options = {"count": 300, "seed": 2, "parameters": SMALL_FLOW}
    assert catalogue.estimated_seconds("turbulence", role="reference", **options) == 0
    reference = catalogue.reference("turbulence", **options)
    assert (training.values.shape, reference.values.shape) == ((300, 2000), (600, 2000))
    assert not np.isin(training.values[:, 0], reference.values[:, 0]).any()
    # Tracers sample an incompressible flow evenly, so their energy is the flow's.
    flow = small_flow.simulator.summary(small_flow.chunks)
    assert 1.5 * np.mean(reference.values**2) * flow.viscosity**0.5 == pytest.approx(flow.energy, rel=0.03)
    assert checks.flatness(reference, (10,)).value[0] > 3.5


def test_a_missing_gpu_is_named(empty_home):
    with mock.patch("torch.cuda.is_available", return_value=False), pytest.raises(InputError, match="to cpu"):
        catalogue.training("turbulence", parameters={"device": "cuda"})


@given(arrays(float, (3, 5), elements=st.floats(-1000, 1000)), st.sampled_from([3e-4, 0.02, 7.0]))
def test_packing_moves_a_value_by_half_a_quantum_at_most(values, quantum):
    restored = stored.unpack(stored.pack(values, quantum), quantum)
    np.testing.assert_allclose(restored, values, atol=0.5001 * quantum, rtol=2e-7)


def test_the_rebuild_command_stores_a_set_with_its_tail_unharmed(small_flow, tmp_path, monkeypatch):
    exact = small_flow.records(silent)
    plan = catalogue.plan
    monkeypatch.setattr(stored, "FOLDER", tmp_path)
    monkeypatch.setattr(
        catalogue, "plan", lambda *asked: plan(*asked, count=300, seed=2, parameters=SMALL_FLOW)
    )
    assert CliRunner().invoke(rebuild, ["sample", "turbulence"]).exit_code == 0
    with mock.patch.dict(os.environ, TAILKIT_HOME=str(tmp_path / "cold")):
        assert small_flow.simulator.seconds(small_flow.chunks) == 0
        rounded = small_flow.records(silent)
    assert "rounded" in rounded.notes[-1]
    assert 0 < np.std(rounded.values - exact.values) < turbulence.Turbulence.quantum / np.sqrt(12)
    tails = [
        np.quantile(np.abs(x.values[:, 10:] - x.values[:, :-10]), [0.9, 0.9999]) for x in (rounded, exact)
    ]
    np.testing.assert_allclose(*tails, rtol=2e-3)


def test_the_ap_index_is_rebuilt_from_observed_days_only(tmp_path, monkeypatch):
    day = "1957 10 01 1700 19 43 40 30 20 37 23 43 37 273  32  27  15   7  22   9  32  22  21 1.1 5 334\n"
    table = tmp_path / "SW-All.txt"
    table.write_text(f"# header\nBEGIN OBSERVED\n{day * 2}END OBSERVED\nBEGIN DAILY_PREDICTED\n{day}")
    monkeypatch.setattr(stored, "FOLDER", tmp_path)
    assert CliRunner().invoke(rebuild, ["geomagnetic", str(table)]).exit_code == 0
    assert np.load(tmp_path / "geomagnetic.npz")["ap"].tolist() == [32, 27, 15, 7, 22, 9, 32, 22] * 2
