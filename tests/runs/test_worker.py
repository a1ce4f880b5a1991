"""Real background processes."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import psutil

import tailkit
from tailkit.datasets import Source, catalogue
from tailkit.diffusion.settings import Settings
from tailkit.observables import Observable
from tailkit.records import Records
from tailkit.runs import list_runs, start_simulation, start_training, storage


def start(records, **settings):
    return start_training(Records(records), Settings("ddim", **settings), Observable(), count=10)


def test_the_queue_is_first_in_first_out_and_a_double_click_starts_one_job(records, wait_until):
    with ThreadPoolExecutor() as clicks:
        first, again = clicks.map(lambda _: start(records, minutes=10), range(2))
    second, third, fourth = (start(records, minutes=10, seed=seed) for seed in (1, 2, 3))
    assert first == again
    assert list_runs() == [first, second, third, fourth]

    def states():
        return [run.status().state for run in list_runs()]

    wait_until(lambda: states() == ["running", "queued", "queued", "queued"])
    second.cancel()
    wait_until(lambda: states() == ["running", "cancelled", "queued", "queued"])
    first.cancel()
    wait_until(lambda: "running" in states()[1:])
    assert states() == ["cancelled", "cancelled", "running", "queued"]


def test_a_killed_worker_shows_as_interrupted_and_resumes_to_the_same_weights(records, wait_until):
    run = start(records, steps=10**6, batch=16)
    wait_until(run.checkpoint)
    next(child for child in psutil.Process().children() if str(run.folder) in child.cmdline()).kill()
    wait_until(lambda: not run.status().active)
    assert run.status().state == "interrupted"

    run.extend(steps=10)
    run.resume()
    unbroken = tailkit.train(records, "ddim", steps=run.settings.steps, batch=16)
    wait_until(lambda: not run.status().active)
    assert run.status().state == "finished"
    resumed, expected = (
        storage.read_checkpoint(r.folder / "checkpoint.safetensors")[1] for r in (run, unbroken)
    )
    np.testing.assert_equal(resumed, expected)
    assert np.array_equal(run.generated(), unbroken.sample(10))


def test_a_simulation_job_fills_the_cache(wait_until):
    source = Source("mmt", count=3, seed=7)
    assert catalogue.estimated_seconds("mmt", **source.simulation) > 0
    run = start_simulation(source)
    wait_until(lambda: not run.status().active)
    assert run.status().state == "finished"
    assert catalogue.estimated_seconds("mmt", **source.simulation) == 0
