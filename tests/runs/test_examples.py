import numpy as np
import pytest

import tailkit
from tailkit.datasets import Source, open_dataset
from tailkit.paths import ASSETS
from tailkit.runs import examples, list_runs


@pytest.mark.parametrize("name", ["hyperball", "mmt", "turbulence", "geomagnetic"])
def test_the_stored_samples_are_what_the_stored_weights_generate(name, empty_home):
    runs = examples.of(Source(name))
    assert [run.settings.model for run in runs] == ["auto", "ddpm"]
    step = np.diff(open_dataset(Source(name)).training.values).std()
    for run in runs:
        assert run.status().state == "finished"
    assert np.median(np.abs(runs[0].sample(5) - runs[0].generated()[:5])) < step / 5
    assert list_runs() == []


def test_an_example_generates_more_and_leaves_the_shipped_files_alone(empty_home):
    def shipped():
        return {file: file.stat().st_mtime_ns for file in examples.FOLDER.rglob("*")}

    before, run = shipped(), examples.of(Source("geomagnetic"))[0]
    count = len(run.generated())
    run.extend(count=10)
    run.finish()
    assert len(examples.of(Source("geomagnetic"))[0].generated()) == count + 10
    assert tailkit.compare(run.generated(), run.reference(), run.training(), 1).reach <= 1e-2
    assert shipped() == before


def test_other_data_has_no_examples():
    assert examples.of(Source("hyperball", count=10)) == []


def test_the_assets_stay_under_25_mb():
    assert sum(file.stat().st_size for file in ASSETS.rglob("*")) < 25e6
