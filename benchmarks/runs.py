"""How quickly a run is cancelled, and what killing its worker at random moments costs.

python benchmarks/runs.py [--kills 50]
"""

import argparse
import os
import random
import tempfile
import time
from collections import Counter
from collections.abc import Callable

import numpy as np
import psutil

import tailkit
from tailkit.diffusion.settings import Settings
from tailkit.observables import Observable
from tailkit.runs import Run, start_training, storage
from tailkit.runs.run import CHECKPOINT


def seconds_until(condition: Callable[[], object]) -> float:
    started = time.monotonic()
    while not condition():
        time.sleep(0.01)
    return time.monotonic() - started


def cancel_times(records: tailkit.Records) -> None:
    def timed(label: str, run: Run) -> None:
        run.cancel()
        print(f"Cancel {label}: {seconds_until(lambda: not run.status().active):.2f} s")

    def start(**settings: str) -> Run:
        return start_training(records, Settings("ddpm", minutes=10, **settings), Observable())

    timed("while torch loads", start())
    for network in ("small", "thesis"):
        run = start(network=network)
        seconds_until(lambda run=run: run.status().activity == "Training")
        time.sleep(2)
        if network == "small":
            timed("while queued", start(schedule="linear"))
        timed(f"while the {network} network trains", run)


def kills(records: tailkit.Records, wanted: int) -> None:
    """Kill and resume runs until `wanted` kills have landed, and compare each with an unbroken run."""
    settings, count, rng = Settings(steps=300, batch=16), 5000, random.Random(0)
    unbroken = start_training(records, settings, Observable(), count=count)
    whole = seconds_until(lambda: not unbroken.status().active)
    stages: Counter[str] = Counter()
    lost, identical = [], []
    while stages.total() < wanted:
        run = start_training(records, settings, Observable(), count=count)
        while True:
            began, moment = time.time(), rng.uniform(0, 0.6 * whole)
            seconds_until(lambda run=run, end=began + moment: time.time() > end or not run.status().active)
            stage = run.status()
            for child in psutil.Process().children() if stage.active else []:
                child.kill()
            killed = time.time()
            seconds_until(lambda run=run: not run.status().active)
            if run.status().state == "finished":
                break
            assert run.status().state == "interrupted", run.status()
            stages[stage.activity or "Queued"] += 1
            saves = [file for file in (run.folder / CHECKPOINT, run.folder / "samples.npy") if file.exists()]
            lost.append(killed - max([began, *(file.stat().st_mtime for file in saves)]))
            run.resume()
        ours, theirs = (storage.read_checkpoint(each.folder / CHECKPOINT)[1] for each in (run, unbroken))
        same = ours.keys() == theirs.keys() and all(np.array_equal(ours[name], theirs[name]) for name in ours)
        identical.append(same and np.array_equal(run.generated(), unbroken.generated()))
    print(f"{stages.total()} kills, each shown as interrupted: {dict(stages)}")
    print(f"Most work lost: {max(lost):.1f} s")
    print(f"Runs with the unbroken run's weights and samples: {sum(identical)} of {len(identical)}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=50)
    with tempfile.TemporaryDirectory() as os.environ["TAILKIT_HOME"]:
        data = tailkit.load("geomagnetic", window=64)
        cancel_times(data)
        kills(data, parser.parse_args().kills)
