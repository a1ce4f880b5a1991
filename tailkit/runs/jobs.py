"""The work of a run. Each job starts from what the folder already holds, so doing it again resumes it."""

import time
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from tailkit.datasets import open_dataset
from tailkit.errors import TrainingError
from tailkit.progress import Progress, part
from tailkit.ranks import rank, world_size
from tailkit.runs import storage
from tailkit.runs.run import CHECKPOINT, PREVIEW, SAMPLES, Run

if TYPE_CHECKING:
    from tailkit.diffusion.model import Model
    from tailkit.diffusion.training import Trainer

CHECKPOINT_SECONDS = 10.0
_PREVIEW_TIME_SHARE = 0.04
_PREVIEW_STEPS = 25


def carry_out(run: Run, progress: Progress, previews: bool) -> None:
    if run.kind == "simulation" and run.source:
        open_dataset(run.source, part(progress, 0, 0.5)).load_reference(part(progress, 0.5, 1))
        return
    settings = run.settings
    trained = run.checkpoint().get("budget_met") == [settings.minutes, settings.steps]
    _store_samples(run, run.model() if trained else _train(run, progress, previews), progress)


def _train(run: Run, progress: Progress, previews: bool) -> Model:
    from tailkit.diffusion.model import Model
    from tailkit.diffusion.training import Trainer

    started, records, settings = time.monotonic(), run.training(), run.settings
    if (run.folder / CHECKPOINT).exists():
        state = storage.read_checkpoint(run.folder / CHECKPOINT)
        trainer = Trainer(Model.restored(settings, *state), records, run.observable.tau)
        trainer.restore(*state)
    else:
        trainer = Trainer(Model.untrained(records.values, settings), records, run.observable.tau)
        trainer.tally.seconds = time.monotonic() - started
    keeper = _Keeper(run, trainer, previews and not trainer.model.architecture.classic and world_size() == 1)

    def report(fraction: float, activity: str) -> None:
        """Between steps the state is whole, so a run that stops here loses nothing."""
        try:
            progress(fraction, activity)
        except TrainingError:
            with suppress(OSError):
                keeper.save()
            raise
        keeper.save_if_due()

    trainer.run(report)
    keeper.save(budget_met=[settings.minutes, settings.steps])
    return trainer.model


class _Keeper:
    """Writes checkpoints and previews as training goes."""

    def __init__(self, run: Run, trainer: Trainer, previews: bool) -> None:
        self.folder, self.trainer, self.saved_step = run.folder, trainer, trainer.tally.step
        self.next_checkpoint = time.monotonic() + CHECKPOINT_SECONDS / 4
        self.next_preview = self.next_checkpoint if previews else np.inf

    def save_if_due(self) -> None:
        if time.monotonic() < self.next_checkpoint:
            return
        self.save()
        if (started := time.monotonic()) >= self.next_preview:
            self._preview()
            self.next_preview = started + (time.monotonic() - started) / _PREVIEW_TIME_SHARE

    def save(self, budget_met: list[float | None] | None = None) -> None:
        self.next_checkpoint = time.monotonic() + CHECKPOINT_SECONDS
        advanced = self.trainer.tally.step > self.saved_step
        if rank() or not (advanced or budget_met):
            return
        description, arrays = self.trainer.state()
        # A step can ruin the weights before any loss shows it.
        if not self.trainer.is_sound():
            raise self.trainer.divergence()
        if advanced:
            (self.folder / SAMPLES).unlink(missing_ok=True)
        storage.write_checkpoint(self.folder / CHECKPOINT, description | {"budget_met": budget_met}, arrays)
        self.saved_step = self.trainer.tally.step

    def _preview(self) -> None:
        model = self.trainer.model
        quick = replace(model.settings, sampling_steps=min(model.settings.sampler_steps, _PREVIEW_STEPS))
        with storage.replacing(self.folder / PREVIEW, durable=False) as file:
            np.save(file, next(model.batches(0, 2**15, 0, quick)))


def _store_samples(run: Run, model: Model, progress: Progress) -> None:
    from tailkit.diffusion.devices import from_all_ranks

    count = run.description()["count"]
    count = model.usual_count() if count is None else count
    stored = run.generated() if rank() == 0 else None
    done = from_all_ranks(0 if stored is None else len(stored))[0]
    for batch in model.batches(done, count, model.settings.seed) if done < count else ():
        if rank() == 0:
            storage.append_rows(run.folder / SAMPLES, batch)
        done += len(batch)
        progress(done / count, "Generating records")
