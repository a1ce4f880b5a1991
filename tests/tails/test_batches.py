"""Large sets are read in pieces, once, and give the same answer as small ones."""

import tracemalloc

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from tailkit import Records
from tailkit.observables import Observable
from tailkit.records import RecordStream
from tailkit.tails import compare, grid, prepare
from tailkit.tails.resampling import Estimate
from tailkit.tails.sets import record_set

GRID = grid.survey(record_set(np.random.default_rng(0).poisson(3, (200, 20)), stored=False), Observable())


@given(st.lists(st.floats() | st.sampled_from(GRID.cuts.tolist()), min_size=1))
def test_the_quick_search_equals_numpy_s(values):
    values = np.array([*values, 0.0, -0.0, -np.nan, np.inf, -np.inf])
    assert GRID.place(values).tolist() == np.searchsorted([*GRID.cuts, np.inf], values).tolist()


def streamed(values, groups, key, reads):
    def batches():
        reads.append(key)
        for start in range(0, len(values), 77):
            yield Records(values[start : start + 77], groups=groups[start : start + 77])

    return RecordStream(len(values), batches, [key])


def test_a_stream_a_mapped_file_and_an_array_agree(bursty, tmp_path):
    generated, values, groups = bursty(500), bursty(1000), np.arange(1000) % 300
    np.save(tmp_path / "generated.npy", generated)
    held = compare(generated, Records(values, groups=groups))
    read = compare(np.load(tmp_path / "generated.npy", mmap_mode="r"), streamed(values, groups, "same", []))
    assert read.summary == held.summary
    assert read.checks == held.checks
    assert read.score.ratio.high.tolist() == held.score.ratio.high.tolist()


def test_runs_share_the_reference_s_summary_and_changed_samples_get_a_new_one(bursty):
    reads, generated = [], bursty(500)
    reference = streamed(bursty(1000), np.arange(1000), "shared", reads)
    first = compare(generated, reference)
    reads.clear()
    generated *= 3
    assert compare(generated, reference).reach != first.reach
    assert reads == []


def test_rare_quantiles_stay_exact_when_only_some_values_are_kept(rng, monkeypatch, uncached):
    monkeypatch.setattr(grid, "KEPT", 5000)
    values = rng.standard_t(5, (4000, 100))
    found = prepare(values, None, Observable(tau=1)).levels
    magnitudes = np.abs(np.diff(values))
    exact, rare = np.quantile(magnitudes, 1 - found.probabilities), found.probabilities <= 0.0101
    assert found.thresholds[rare] == pytest.approx(exact[rare], rel=1e-12)
    assert found.thresholds == pytest.approx(exact, rel=0.05)
    counted = found.reference.exceedance("both", found.thresholds).sums.sum(axis=0)
    assert counted.tolist() == [np.sum(magnitudes > threshold) for threshold in found.thresholds]


def test_memory_does_not_grow_with_the_stream(rng, monkeypatch, uncached):
    monkeypatch.setattr(grid, "KEPT", 2**15)
    batch = rng.standard_normal((100, 2000), np.float32)

    def peak(count):
        stream = RecordStream(100 * count, lambda: (Records(batch * (1 + i / 99)) for i in range(count)), [])
        tracemalloc.start()
        prepare(stream, None, Observable())
        _, most = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        return most

    assert peak(60) < 1.2 * peak(6)


@given(st.lists(st.floats(0, 1), min_size=1, max_size=40, unique=True), st.floats(1e-6, 1 - 1e-6))
def test_inverting_exceedance_equals_interpolation(shares, level):
    falling, thresholds = np.sort(shares)[::-1], np.arange(1.0, len(shares) + 1)
    assume(level != falling[0])
    found = Estimate(falling, falling[None], falling[None]).inverse(thresholds, np.array([level]))
    assert found.low[0, 0] == pytest.approx(np.interp(-level, -falling, thresholds, left=0, right=np.inf))
