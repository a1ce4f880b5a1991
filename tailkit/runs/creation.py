"""New runs."""

import os
import platform
import shutil
import tempfile
from dataclasses import asdict
from datetime import UTC, datetime
from importlib import metadata
from numbers import Integral
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from tailkit.datasets import Dataset, Source, load, open_dataset
from tailkit.diffusion.settings import Settings, checked
from tailkit.errors import InputError
from tailkit.observables import Observable
from tailkit.paths import home
from tailkit.progress import Progress, silent
from tailkit.records import Records, as_records
from tailkit.runs import launch, storage
from tailkit.runs.run import (
    DESCRIPTION,
    FORMAT,
    HELD_OUT,
    MOST_GENERATED_VALUES,
    STATUS,
    TRAINING,
    Run,
    checked_name,
    list_runs,
)
from tailkit.runs.status import Status

_WHAT_MAKES_A_JOB = ("kind", "settings", "observable", "source", "data", "owner")


def train(
    x: Records | ArrayLike | Source | str | os.PathLike[str],
    model: str | None = None,
    tau: int | None = None,
    minutes: float | None = None,
    seed: int = 0,
    *,
    observable: str | None = None,
    preset: str | None = None,
    name: str | None = None,
    out: str | os.PathLike[str] | None = None,
    progress: Progress = silent,
    **settings: Any,
) -> Run:
    """Train a model in this process, and keep it in a run folder.

    Records and arrays are used whole. A built-in name or a file keeps its reference set out of training.
    The defaults are the model "auto", τ = 5 and two minutes; `Settings` describes the other choices.
    """
    chosen = Settings.of(preset, model=model, minutes=minutes, seed=seed, **settings)
    data: Dataset | Records
    if isinstance(x, Source | str | os.PathLike):
        data = open_dataset(x if isinstance(x, Source) else Source(os.fspath(x)), progress)
        suggested = data.observable
    else:
        data = load(x) if not isinstance(x, Records) and np.ndim(x) == 1 else as_records(x)
        suggested = (
            Observable() if data.length > 5 else Observable("increment" if data.length > 1 else "value", 1)
        )
    measured = Observable(observable or suggested.kind, suggested.tau if tau is None else tau)
    run = create_training(data, chosen, measured, count=0, name=name, out=out)
    run.finish(progress)
    return run


def start_training(
    data: Dataset | Records, settings: Settings, observable: Observable, **options: Any
) -> Run:
    """Queue a run in the background. If the same job is already active, that run is returned instead."""
    with launch.desk():
        return _started(create_training(data, settings, observable, **options))


def start_simulation(source: Source, owner: str = "") -> Run:
    """Queue a job that puts a built-in set and its reference in the cache."""
    description = _description(
        "simulation", f"Simulate {source.label}", source, Settings(), Observable(), owner
    )
    with launch.desk():
        return _started(_create(description | {"count": 0, "data": None}, {}, None))


def create_training(
    data: Dataset | Records,
    settings: Settings,
    observable: Observable,
    *,
    count: int | None = None,
    name: str | None = None,
    out: str | os.PathLike[str] | None = None,
    owner: str = "",
) -> Run:
    """A run folder that is ready to be worked on. `count` samples are stored; None is the usual number."""
    source, training = (data.source, data.training) if isinstance(data, Dataset) else (None, data)
    settings = settings.for_data(data)
    observable.require_length(training.length)
    if np.any(training.values.max(axis=(0, 1)) == training.values.min(axis=(0, 1))):
        where = "The training data" if training.values.ndim == 2 else "A channel of the training data"
        raise InputError(f"{where} is constant, so there is nothing to learn.")
    if (width := settings.image_width) and (training.length % width or training.length == width):
        raise InputError(f"Records of {training.length} samples are not images {width} pixels wide.")
    if count is not None:
        count = checked("count", count, Integral, 0, MOST_GENERATED_VALUES // training.values[0].size)
    files = {TRAINING: training}
    if isinstance(data, Dataset) and not data.source.simulated and isinstance(data.reference, Records):
        files[HELD_OUT] = data.reference
    label = f"{settings.model} on {source.label if source else training.name}"[:180]
    name = checked_name(name or label + (f", seed {settings.seed}" if settings.seed else ""))
    summary = {"shape": list(training.values.shape), "fingerprint": training.fingerprint}
    description = _description("training", name, source, settings, observable, owner)
    return _create(description | {"count": count, "data": summary}, files, out)


def _description(
    kind: str, name: str, source: Source | None, settings: Settings, observable: Observable, owner: str
) -> dict[str, Any]:
    installed = {
        package.name: package.version
        for name in ("tailkit", "torch", "numpy", "scipy")
        for package in metadata.distributions(name=name)
    }
    return {
        "format": FORMAT,
        "kind": kind,
        "name": name,
        "created": datetime.now(UTC).isoformat(timespec="seconds"),
        "owner": owner,
        "source": source and source.to_json(),
        "settings": asdict(settings),
        "observable": asdict(observable),
        "versions": {"python": platform.python_version(), **installed},
    }


def _create(
    description: dict[str, Any], files: dict[str, Records], out: str | os.PathLike[str] | None
) -> Run:
    """The folder is filled under a hidden name, so that no one sees half a run."""
    moment = datetime.now(UTC).strftime("%Y%m%d-%H%M%S-%f")
    folder = Path(out).resolve() if out else home("runs") / moment
    if folder.exists() and not (folder.is_dir() and not any(folder.iterdir())):
        raise InputError(f"{folder} exists and is not empty. Choose a new folder for the run.")
    draft = None
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        draft = Path(tempfile.mkdtemp(prefix=".new-", dir=folder.parent))
        for name, records in files.items():
            storage.write_records(draft / name, records)
        storage.write_json(draft / DESCRIPTION, description)
        storage.write_json(draft / STATUS, asdict(Status("queued")))
        # An existing folder is filled, not replaced: it may be someone's working folder.
        for file in draft.iterdir() if folder.exists() else [draft]:
            file.rename(folder / file.name if folder.exists() else folder)
    except OSError as error:
        raise InputError(f"The run cannot be written to {folder}: {error.strerror}.") from error
    finally:
        if draft:
            shutil.rmtree(draft, ignore_errors=True)
    return Run(folder)


def _started(run: Run) -> Run:
    def job(run: Run) -> list[Any]:
        stored = run.description()
        return [stored.get(name) for name in _WHAT_MAKES_A_JOB]

    if run.folder.parent == home("runs"):
        for other in list_runs():
            if other != run and other.status().active and job(other) == job(run):
                run.delete()
                return other
    run.resume()
    return run
