import numpy as np
import pytest
import torch

from tailkit.diffusion import devices
from tailkit.diffusion.model import Model
from tailkit.diffusion.settings import Settings
from tailkit.diffusion.training import Trainer
from tailkit.records import Records

needs_cuda = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA device")
WALKS = np.random.default_rng(0).standard_normal((20, 600)).cumsum(axis=1)


@pytest.mark.parametrize("name", ["auto", "ddpm", "dlpm", "student"])
def test_joining_batches_changes_no_record(name, monkeypatch):
    model = Model.untrained(WALKS, Settings(name, sampling_steps=2))
    sampled = []
    for room in (1, 3):
        monkeypatch.setattr(devices, "roominess", lambda device, room=room: room)
        sampled.append(np.concatenate(list(model.batches(50, 400, seed=0))))
    np.testing.assert_allclose(*sampled, rtol=1e-4, atol=1e-3)


@needs_cuda
@pytest.mark.parametrize("name", ["auto", "ddpm", "dlpm5"])
def test_a_gpu_trains_and_samples_as_a_cpu_does(name, monkeypatch):
    def trained():
        trainer = Trainer(Model.untrained(WALKS, Settings(name, sampling_steps=10)), Records(WALKS), tau=1)
        for _ in range(20):
            trainer.step()
        return trainer.tally.loss, trainer.model.sample(300)

    loss, records = trained()
    monkeypatch.setattr(devices, "best_device", lambda: torch.device("cpu"))
    expected_loss, expected = trained()
    assert loss == pytest.approx(expected_loss, rel=0.01)
    assert np.median(np.abs(records - expected)) < 0.02 * np.median(np.abs(expected))
