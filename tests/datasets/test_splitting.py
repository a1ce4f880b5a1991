import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal
from scipy.signal import lfilter

from tailkit import InputError, Records, load
from tailkit.datasets import Source, open_dataset, split

SERIES = np.random.default_rng(0).normal(size=3001)


@given(
    window=st.integers(2, 100), stride=st.integers(1, 100), folds=st.integers(2, 5), seed=st.integers(0, 9)
)
def test_folds_share_no_sample_and_hold_out_every_record_once(window, stride, folds, seed):
    records, held_starts = load(SERIES, window=window, stride=stride), []
    for fold in range(folds):
        training, held = split(records, fold=fold, folds=folds, seed=seed)
        assert not np.isin(training.values, held.values).any()
        assert not np.isin(training.groups, held.groups).any()
        held_starts += held.starts.tolist()
    assert sorted(held_starts) == records.starts.tolist()


def test_held_out_blocks_are_interleaved_and_seeded():
    dataset = open_dataset(Source("geomagnetic"))
    tenths = np.bincount(dataset.reference.starts * 10 // 198_120)
    assert tenths.min() >= 24 and tenths.max() <= 40
    assert len(dataset.training) + len(dataset.reference) == len(dataset.records)
    assert dataset.observable.tau == 1
    assert_array_equal(open_dataset(Source("geomagnetic")).reference.starts, dataset.reference.starts)
    assert set(open_dataset(Source("geomagnetic", seed=1)).reference.starts) != set(dataset.reference.starts)


def test_overlapping_windows_lost_to_the_split_are_counted():
    records = load(SERIES, window=32, stride=4)
    training, held = split(records)
    assert f"Left out of training: {len(records) - len(training) - len(held)} windows" in training.notes[-1]


def test_few_simultaneous_rows_are_held_out_at_the_same_times():
    training, held = split(load(np.array([SERIES, SERIES]), window=20))
    assert not np.isin(training.values, held.values).any()


def test_error_bars_from_blocks_match_the_scatter_between_realisations():
    """Volatility lasts two windows here, so windows taken one by one would understate the error."""
    rates, by_block, by_window = [], [], []
    for random in np.random.default_rng(0).spawn(50):
        volatility = np.exp(0.5 * lfilter([0.125], [1, -0.992], random.normal(size=128_000)))
        records = load(volatility * random.normal(size=128_000), window=64)
        counts = (np.abs(np.diff(records.values)) > 5).sum(axis=1)
        rates.append(counts.sum())
        by_block.append(np.linalg.norm(np.bincount(records.groups, counts - counts.mean())))
        by_window.append(np.linalg.norm(counts - counts.mean()))
    assert np.mean(by_block) / np.std(rates) == pytest.approx(1, abs=0.25)
    assert np.mean(by_window) < 0.8 * np.mean(by_block)


def test_one_record_opens_and_cannot_be_split(tmp_path):
    np.save(path := tmp_path / "one.npy", SERIES[None])
    dataset = open_dataset(Source(str(path)))
    assert len(dataset.records) == 1
    with pytest.raises(InputError, match="only 1 independent group"):
        dataset.load_reference()
    for options in ({"fold": 0.5}, {"seed": -1}):
        with pytest.raises(InputError, match="whole numbers"):
            split(np.eye(10), **options)
    with pytest.raises(InputError, match="does not exist"):
        split(Records(np.eye(9)), fold=5)


def test_a_simulated_reference_is_made_only_when_asked_for(monkeypatch):
    calls = []
    monkeypatch.setattr("tailkit.datasets.catalogue.reference", lambda *_, **__: calls.append(1) or "made")
    dataset = open_dataset(Source("disc", count=10))
    assert (dataset.training is dataset.records, calls) == (True, [])
    assert (dataset.reference, dataset.reference, calls) == ("made", "made", [1])
