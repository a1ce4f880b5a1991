"""Two gloo processes on loopback. Under torchrun, this file is the program that each of them runs."""

import os
import socket
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import tailkit
from tailkit.cli import main
from tailkit.diffusion.model import Model
from tailkit.diffusion.settings import Settings
from tailkit.diffusion.training import Trainer
from tailkit.geometry.team import launched_team
from tailkit.ranks import rank
from tailkit.records import Records

RECORDS = Records(np.random.default_rng(0).standard_t(5, (60, 32)))
POINTS = np.random.default_rng(1).standard_normal((1500, 3))
BATCHES = {"ddpm": 7, "dlpm5": 3, "auto": 1}
"""An odd batch splits unevenly, and a batch of one leaves a process idle."""


def gradient(model):
    """After two steps, since the last layer starts at zero and hides all others from the first."""
    trainer = Trainer(Model.untrained(RECORDS.values, Settings(model, batch=BATCHES[model])), RECORDS, tau=1)
    trainer.step()
    trainer.step()
    loss = trainer.gradients()
    return np.concatenate([[loss], *(parameter.grad.numpy().ravel() for parameter in trainer.parameters)])


def work_together():
    with launched_team() as team:
        degrees = tailkit.sweep(POINTS, 8, team=team).degrees
        np.savez(f"rank{rank()}.npz", degrees=degrees, **{model: gradient(model) for model in BATCHES})
        for words in (
            "train records.npy --steps 3 --sampling-steps 2 --samples 700 --out run",
            "sample run --count 1000 --seed 4 --out samples.npy",
        ):
            main(words.split(), standalone_mode=False)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("ranks")
    np.save(folder / "records.npy", RECORDS.values)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    launch = f"-m torch.distributed.run --nproc-per-node 2 --master-addr 127.0.0.1 --master-port {port}"
    environment = {
        "TAILKIT_HOME": str(folder / "home"),
        "PYTHONPATH": str(Path(tailkit.__file__).parents[1]),
        "CUDA_VISIBLE_DEVICES": "",
        "GLOO_SOCKET_IFNAME": socket.if_indextoname(1),
    }
    done = subprocess.run(
        [sys.executable, *launch.split(), __file__],
        cwd=folder,
        env=os.environ | environment,
        capture_output=True,
        text=True,
        timeout=600,
    )
    assert done.returncode == 0, done.stderr
    assert done.stdout.count("Trained") == done.stdout.count("Wrote") == 1
    return folder


@pytest.mark.parametrize("model", BATCHES)
def test_gradients_match_one_process_on_the_same_batch(folder, model):
    first, second = (np.load(folder / f"rank{number}.npz")[model] for number in range(2))
    alone = gradient(model)
    assert np.array_equal(first, second)
    assert np.count_nonzero(alone) > len(alone) / 2
    assert first[0] == pytest.approx(alone[0], rel=1e-5)
    assert np.linalg.norm(first[1:] - alone[1:]) < 1e-4 * np.linalg.norm(alone[1:])


def test_degrees_match_exactly(folder, empty_home):
    alone = tailkit.sweep(POINTS, 8).degrees
    assert all(np.array_equal(np.load(folder / f"rank{n}.npz")["degrees"], alone) for n in range(2))


def test_ranks_draw_different_samples_and_together_those_of_one_process(folder):
    run, samples = tailkit.open_run(folder / "run"), np.load(folder / "samples.npy")
    assert (run.status().state, run.generated().shape) == ("finished", (700, 32))
    assert len(np.unique(samples, axis=0)) == 1000
    assert samples == pytest.approx(run.sample(1000, seed=4), abs=1e-4)


if __name__ == "__main__":
    work_together()
