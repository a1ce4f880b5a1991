"""A run folder: what it holds, and what a user can do with it. docs/runs.md describes the format."""

import shlex
import shutil
import time
from dataclasses import asdict, dataclass, fields, replace
from numbers import Integral, Real
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from tailkit.datasets import Source, catalogue
from tailkit.diffusion.settings import Settings, checked
from tailkit.errors import InputError
from tailkit.observables import Observable
from tailkit.paths import home
from tailkit.progress import Progress, silent
from tailkit.records import Records, RecordStream
from tailkit.runs import launch, storage
from tailkit.runs.status import Status, is_held, lock_at

if TYPE_CHECKING:
    from tailkit.diffusion.model import Model

FORMAT = 2
"""What new runs are written in. Every earlier format is read as it is."""
MOST_GENERATED_VALUES = 2**33

DESCRIPTION, STATUS, CHECKPOINT = "run.json", "status.json", "checkpoint.safetensors"
TRAINING, HELD_OUT, SAMPLES, PREVIEW = "training.npz", "held_out.npz", "samples.npy", "preview.npy"
LOCK, CANCEL = "lock", "cancel"


@dataclass(frozen=True)
class Run:
    """A handle on a folder. It keeps no state of its own, so every tab and process sees the same run."""

    folder: Path

    def description(self) -> dict[str, Any]:
        """The content of run.json."""
        stored = storage.read_json(self.folder / DESCRIPTION)
        if stored.get("format") not in range(1, FORMAT + 1):
            raise InputError(
                f"{self.folder} has the run format {stored.get('format')}, and this tailkit reads up to "
                f"{FORMAT}. Upgrade tailkit to open it."
            )
        return stored

    @property
    def name(self) -> str:
        return self._field("name", str)

    @property
    def kind(self) -> str:
        """Either "training", or "simulation" for a job that makes a built-in set."""
        return self._field("kind", str)

    @property
    def owner(self) -> str:
        return self._field("owner", str)

    @property
    def settings(self) -> Settings:
        return self._field("settings", lambda stored: Settings(**stored))

    @property
    def observable(self) -> Observable:
        return self._field("observable", lambda stored: Observable(**stored))

    @property
    def source(self) -> Source | None:
        """None for records that were passed in from Python."""
        return self._field("source", lambda stored: stored and Source.from_json(stored))

    def status(self) -> Status:
        # The lock is tried first: a worker writes its last status before it lets go.
        working = is_held(self.folder / LOCK)
        try:
            with storage.reading(self.folder / STATUS) as path:
                status = Status(**storage.read_json(path))
        except InputError as error:
            return Status("failed", str(error))
        if status.active and not working and not is_held(self.folder / LOCK):
            return Status("interrupted", "Its process was stopped from outside.", status.fraction)
        return status

    def training(self) -> Records:
        return storage.read_records(self.folder / TRAINING)

    def reference(self, progress: Progress = silent) -> Records | RecordStream | None:
        """The held-out records, or a simulated set's independent reference, or None."""
        if (self.folder / HELD_OUT).exists():
            return storage.read_records(self.folder / HELD_OUT)
        if (source := self.source) and source.simulated:
            return catalogue.reference(source.name, **source.simulation, progress=progress)
        return None

    def generated(self) -> np.ndarray | None:
        """The samples stored so far, in the data's units."""
        return storage.read_rows(self.folder / SAMPLES)

    def preview(self) -> np.ndarray | None:
        """A few rough samples from a recent moment of training."""
        return storage.read_rows(self.folder / PREVIEW)

    def checkpoint(self) -> dict[str, Any]:
        """The last checkpoint's description, empty before the first."""
        path = self.folder / CHECKPOINT
        return storage.read_checkpoint(path, with_arrays=False)[0] if path.exists() else {}

    def choices(self) -> list[str]:
        """What the auto model chose, a sentence each."""
        return self.checkpoint().get("choices", [])

    def model(self) -> Model:
        from tailkit.diffusion.model import Model

        if not (self.folder / CHECKPOINT).exists():
            raise InputError(f"The run {self.name!r} has no trained model yet.")
        return Model.restored(self.settings, *storage.read_checkpoint(self.folder / CHECKPOINT))

    def sample(
        self,
        count: int,
        seed: int = 0,
        *,
        sampler: str | None = None,
        steps: int | None = None,
        eta: float | None = None,
        progress: Progress = silent,
    ) -> np.ndarray:
        """New records in the data's units. A larger count with the same seed starts with the same records."""
        settings = self.settings.for_sampling(sampler, steps, eta)
        count, seed = self.checked_count(count), checked("seed", seed, Integral, 0, 2**63 - 1)
        return self.model().sample(count, seed, settings, progress)

    def checked_count(self, count: int) -> int:
        size = self._field("data", lambda stored: int(np.prod(stored["shape"][1:])))
        return checked("count", count, Integral, 1, MOST_GENERATED_VALUES // size)

    def command(self) -> str:
        """The command that repeats the run. It gives the steps taken, since the clock never repeats."""
        source, settings, observable = self.source, self.settings, self.observable
        if steps := self.checkpoint().get("tally", {}).get("step"):
            settings = replace(settings, steps=steps, minutes=Settings.minutes)
        words = source.arguments() if source else [str(self.folder / TRAINING), "--column", "values", "--all"]
        words = ["--data-seed" if word == "--seed" else word for word in words]
        for field in fields(settings):
            value = getattr(settings, field.name)
            if field.name == "isotropic":
                words += [] if value else ["--per-coordinate"]
            elif field.name == "model" or value != field.default:
                words += [f"--{field.name.replace('_', '-')}", str(value)]
        words += ["--observable", observable.kind, "--tau", str(observable.tau)]
        return shlex.join(["tailkit", "train", *words])

    def rename(self, name: str) -> None:
        self._update(name=checked_name(name))

    def resume(self) -> None:
        """Go on in the background from the last checkpoint. Does nothing if the run is active."""
        with launch.desk():
            if not self.status().active:
                (self.folder / CANCEL).unlink(missing_ok=True)
                launch.start_worker(self.folder, lambda: self.status().active)

    def finish(self, progress: Progress = silent) -> None:
        """Do what is left of the run in this process, without waiting in the queue."""
        from tailkit.runs.worker import work

        work(self, progress, background=False)

    def extend(
        self, *, minutes: float | None = None, steps: int | None = None, count: int | None = None
    ) -> None:
        """Raise the training budget or the number of stored samples, for `resume` or `finish` to meet.

        Further training replaces the stored samples, which belong to the earlier weights.
        """
        if self.status().active:
            raise InputError(f"The run {self.name!r} is still working. Wait for it, or cancel it first.")
        settings, tally = self.settings, self.checkpoint().get("tally", {"step": 0, "seconds": 0})
        if steps is not None:
            settings = replace(settings, steps=tally["step"] + checked("steps", steps, Integral, 1, 1e9))
        elif minutes is not None:
            more = checked("minutes", minutes, Real, 0, 1e6, closed=False)
            settings = replace(settings, steps=None, minutes=tally["seconds"] / 60 + more)
        changes: dict[str, Any] = {"settings": asdict(settings)}
        if count is not None:
            stored = self.generated()
            changes["count"] = self.checked_count(
                self.checked_count(count) + (0 if stored is None else len(stored))
            )
        self._update(**changes)

    def sample_more(self, count: int) -> None:
        """Store more samples, in the background."""
        self.extend(count=count)
        self.resume()

    def ensure_samples(self, progress: Progress = silent) -> np.ndarray:
        """The stored samples. A finished run that has none generates the usual number first."""
        if self.generated() is None and self.status().state == "finished" and self.kind == "training":
            self._update(count=None)
            self.finish(progress)
        if (generated := self.generated()) is None:
            raise InputError(f"The run {self.name!r} is {self.status().state} and has no samples yet.")
        return generated

    def cancel(self) -> None:
        """Ask the run to stop. It keeps its checkpoint, and can be resumed."""
        if self.status().active:
            (self.folder / CANCEL).touch()

    def delete(self) -> None:
        self.cancel()
        deadline = time.monotonic() + 10
        while is_held(self.folder / LOCK):
            if time.monotonic() > deadline:
                raise InputError(f"The run in {self.folder} has not stopped yet. Try again in a moment.")
            time.sleep(0.05)
        if self.folder.parent == home("runs"):
            return shutil.rmtree(self.folder)
        # A folder that the user named may hold their own files too.
        for name in (
            TRAINING,
            HELD_OUT,
            SAMPLES,
            PREVIEW,
            CHECKPOINT,
            launch.LOG,
            LOCK,
            CANCEL,
            STATUS,
            DESCRIPTION,
        ):
            (self.folder / name).unlink(missing_ok=True)
        return None if any(self.folder.iterdir()) else self.folder.rmdir()

    def _field(self, name: str, parse: Any) -> Any:
        stored = self.description()
        with storage.reading(self.folder / DESCRIPTION):
            return parse(stored[name])

    def _update(self, **changes: Any) -> None:
        with lock_at(home("queue") / "edit"):
            storage.write_json(self.folder / DESCRIPTION, self.description() | changes)


def checked_name(name: str) -> str:
    if not 0 < len(name := " ".join(name.split())) <= 200 or not name.isprintable():
        raise InputError("A run's name needs 1 to 200 printable characters.")
    return name


def list_runs(damaged: bool = False) -> list[Run]:
    """The runs under `$TAILKIT_HOME` that can be read, or else those that cannot, oldest first."""
    runs = [Run(folder) for folder in sorted(home("runs").iterdir()) if folder.is_dir()]
    return [run for run in runs if not run.folder.name.startswith(".") and bool(damage_of(run)) == damaged]


def damage_of(run: Run) -> str | None:
    """Why the run cannot be read, if it cannot."""
    try:
        _ = run.name, run.kind, run.owner, run.settings, run.observable, run.source
    except InputError as error:
        return str(error)
    return None


def open_run(name: str | Path) -> Run:
    """A run by its folder, or by its id or name as `tailkit runs` lists them."""
    for folder in (Path(name), home("runs") / Path(name).name if Path(name).name == str(name) else None):
        if folder and (folder / DESCRIPTION).is_file():
            if damage := damage_of(run := Run(folder.resolve())):
                raise InputError(damage)
            return run
    named = [run for run in list_runs() if run.name == str(name)]
    if len(named) > 1:
        raise InputError(
            f"Several runs are named {name!r}. Give an id: {', '.join(r.folder.name for r in named)}."
        )
    if not named:
        raise InputError(f"{str(name)!r} is not a run. `tailkit runs` lists them.")
    return named[0]
