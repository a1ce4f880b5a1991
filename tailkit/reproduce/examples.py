"""Rebuilds the example runs in assets/examples: `python -m tailkit.reproduce.examples [WORKERS]`.

The models are those of `tailkit reproduce thesis`, and two more for the ap index.
"""

import sys
import tempfile
from functools import partial
from itertools import product

import numpy as np

from tailkit.datasets import Source, open_dataset
from tailkit.diffusion.settings import Settings
from tailkit.progress import Progress, silent
from tailkit.reproduce.thesis import STEPS
from tailkit.reproduce.trials import MODELS, Trial, side_by_side
from tailkit.runs import examples
from tailkit.runs.creation import create_training

STORED_RECORDS = {"hyperball": 1000, "mmt": 400, "turbulence": 1500, "geomagnetic": 4000}
"""As many as pack into about a megabyte."""


def rebuild(name: str, model: str, progress: Progress = silent) -> str:
    data, settings = open_dataset(Source(name)), Settings(model, steps=STEPS)
    trained = Trial(data.training, settings, data.observable.tau).model(progress)
    with tempfile.TemporaryDirectory() as folder:
        run = create_training(
            data, settings, data.observable, count=STORED_RECORDS[name], name=MODELS[model], out=folder
        )
        # Rounding to a quarter of a typical step adds at most 1 % to the variance of the steps.
        quantum = None if trained.lattice else float(np.diff(data.training.values).std() / 4)
        shipped = examples.ship(run, trained, f"{name}-{model}", quantum)
    return f"{shipped.name}: {sum(file.stat().st_size for file in shipped.iterdir()) / 1e6:.2f} MB"


if __name__ == "__main__":
    jobs = [partial(rebuild, *job) for job in product(STORED_RECORDS, MODELS)]
    print(*side_by_side(jobs, int(sys.argv[1]) if sys.argv[1:] else 1), sep="\n")
