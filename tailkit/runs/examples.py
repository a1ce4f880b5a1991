"""The finished runs that ship with tailkit. `python -m tailkit.reproduce.examples` rebuilds them.

An example is a run folder without its training set, which is built in, or the optimiser's state, and with its
samples packed. It is unpacked under `$TAILKIT_HOME` on first use, where it can generate more.
"""

import json
import shutil
import tempfile
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import xxhash
from scipy import fft

from tailkit.datasets import Source, open_dataset
from tailkit.datasets.simulators.stored import pack, unpack
from tailkit.paths import ASSETS, home
from tailkit.records import Records
from tailkit.runs import storage
from tailkit.runs.run import CHECKPOINT, DESCRIPTION, HELD_OUT, SAMPLES, STATUS, TRAINING, Run
from tailkit.runs.status import Status, lock_at

if TYPE_CHECKING:
    from tailkit.diffusion.model import Model

FOLDER = ASSETS / "examples"
PACKED = "samples.npz"


def of(source: Source) -> list[Run]:
    """The examples that were trained on this source."""
    shipped = [Run(path.parent) for path in sorted(FOLDER.glob(f"*/{DESCRIPTION}"))]
    return [_unpacked(run, source) for run in shipped if run.source == source]


def ship(run: Run, model: Model, name: str, quantum: float | None) -> Path:
    """Store a new run, with the model that its settings give, as an example.

    The samples' cosine coefficients are rounded to `quantum`, if one is given, so that they compress.
    """
    (folder := FOLDER / name).mkdir(parents=True, exist_ok=True)
    storage.write_json(folder / DESCRIPTION, run.description())
    (description, arrays), settings = model.state(), run.settings
    finished = description | {"budget_met": [settings.minutes, settings.steps]}
    storage.write_checkpoint(folder / CHECKPOINT, finished, arrays)
    samples = model.sample(run.description()["count"], settings.seed)
    if quantum:
        planes = pack(fft.dct(samples, norm="ortho"), quantum)
        np.savez_compressed(folder / PACKED, planes=planes, quantum=quantum)
    else:
        np.savez_compressed(folder / PACKED, samples=samples)
    return folder


def _unpacked(shipped: Run, source: Source) -> Run:
    version = xxhash.xxh3_64_hexdigest(json.dumps(shipped.description()).encode())
    folder = home("examples") / f"{shipped.folder.name}-{version}"
    with lock_at(home("queue") / "examples"):
        if not folder.exists():
            draft = Path(tempfile.mkdtemp(prefix=".new-", dir=folder.parent))
            _fill(draft, shipped, source)
            draft.rename(folder)
    return Run(folder)


def _fill(folder: Path, shipped: Run, source: Source) -> None:
    data, description = open_dataset(source), shipped.description()
    storage.write_records(folder / TRAINING, data.training)
    if not source.simulated and isinstance(data.reference, Records):
        storage.write_records(folder / HELD_OUT, data.reference)
    # Another processor draws or unpacks the same built-in records with other rounding errors.
    description["data"]["fingerprint"] = data.training.fingerprint
    storage.write_json(folder / DESCRIPTION, description)
    storage.write_json(folder / STATUS, asdict(Status("finished", fraction=1.0)))
    shutil.copyfile(shipped.folder / CHECKPOINT, folder / CHECKPOINT)
    with np.load(shipped.folder / PACKED, allow_pickle=False) as packed:
        if "samples" in packed:
            samples = packed["samples"]
        else:
            samples = fft.idct(unpack(packed["planes"], float(packed["quantum"])), norm="ortho")
    storage.append_rows(folder / SAMPLES, samples)
