import numpy as np
import pytest

import tailkit
from tailkit.datasets import Source, open_dataset
from tailkit.observables import Observable
from tailkit.tails.foresight import foresee, remedies

pytestmark = pytest.mark.usefixtures("uncached")


def dataset_of(values, folder):
    np.save(folder / "x.npy", values)
    return open_dataset(Source(str(folder / "x.npy")))


@pytest.mark.parametrize(
    ("shape", "changes"), [((48, 300), [(None, 2)]), ((4200,), [(64, 2)]), ((12, 20), [])]
)
def test_a_remedy_judges_as_far_as_it_promises(rng, tmp_path, shape, changes):
    dataset = dataset_of(rng.standard_normal(shape), tmp_path)
    assert foresee(dataset, Observable()).rarest is None
    offered = remedies(dataset, Observable())
    assert [(each.source.window, each.source.folds) for each in offered] == changes
    for remedy in offered:
        better = open_dataset(remedy.source)
        assert tailkit.compare(better.training, better.reference).levels[-1] == remedy.rarest


def test_waves_are_not_cut_shorter_since_that_changes_their_significant_height(rng, tmp_path):
    dataset = dataset_of(rng.standard_normal(4200), tmp_path)
    assert remedies(dataset, Observable("wave_height")) == []
