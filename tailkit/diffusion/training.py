"""The training loop. A step depends only on the seed and the stored state, so a run resumes exactly."""

import copy
import math
import time
from dataclasses import asdict, dataclass, field
from typing import Any

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor
from torch.optim.swa_utils import get_ema_multi_avg_fn

from tailkit.diffusion import devices, sizing
from tailkit.diffusion.calibration import Calibration, calibrated_lags
from tailkit.diffusion.conditioning import fitting_rows
from tailkit.diffusion.denoiser import Denoiser
from tailkit.diffusion.losses import LOSSES
from tailkit.diffusion.model import (
    STEPS,
    TRIALS,
    VALIDATION,
    Arrays,
    Model,
    load_weights,
    weights_of,
)
from tailkit.diffusion.optimiser import Adam
from tailkit.diffusion.process import TrainingLevels
from tailkit.errors import TrainingError
from tailkit.progress import Progress, part, silent
from tailkit.ranks import rank, world_size
from tailkit.records import Records, batch_slices

_TRAINING_ACTIVATIONS = 2**22
_WARM_UP_STEPS, _STEADY_STEPS = 30, 500
_LABEL_NOISE = 0.2
_CHECK_EVERY, _LEAST_PATIENCE, _VALIDATION_BATCHES = 100, 800, 8
_CALIBRATION_SHARE = 0.2
_TRIAL_VALUES, _FEWEST_TRIALS, _MOST_TRIALS = 2**23, 64, 2**17
_LONGEST_HISTORY = 400


@dataclass
class Tally:
    """How far training has come. `losses` holds (step, running mean of the loss), thinned as it grows."""

    step: int = 0
    seconds: float = 0.0
    loss: float = 0.0
    losses: list[tuple[int, float]] = field(default_factory=list)
    best_step: int = 0
    best_loss: float | None = None


class Trainer:
    """Trains a copy of the model's network. The model itself holds a running average of that copy; the auto
    model holds the average that did best on records kept aside, which stops it from memorising."""

    def __init__(self, model: Model, records: Records, tau: int) -> None:
        self.model, self.records, self.tau, self.tally = model, records, tau, Tally()
        settings, conditioning = model.settings, model.conditioning
        self.latent = torch.empty((len(records), *model.layout), device=model.device)
        self.labels = np.empty((len(records), conditioning.label_count))
        for rows in batch_slices(records.values):
            latent, labels = conditioning.encode(
                conditioning.standardise(np.atleast_3d(records.values[rows]))
            )
            self.latent[rows] = model.tensor(latent).mT.reshape(-1, *model.layout)
            self.labels[rows] = conditioning.network_labels(labels)
        aside = _kept_aside(records.groups, settings.seed) & (settings.model == "auto")
        self.rows, self.validation_rows = np.flatnonzero(~aside), np.flatnonzero(aside)

        self.loss, self.levels = LOSSES[settings.method.loss], TrainingLevels(settings)
        self.crop = sizing.crop_length(model.layout, model.architecture, settings)
        self.batch = sizing.batch_size(model.layout, model.architecture, self.crop)
        self.live = copy.deepcopy(model.denoiser).requires_grad_(True)
        self.average = copy.deepcopy(model.denoiser) if aside.any() else model.denoiser
        self.parameters = list(self.live.parameters())
        self.averaged = list(self.average.parameters())
        self.rate = settings.learning_rate or (1e-4 if model.architecture.classic else 5e-3)
        self.optimiser = Adam(self.live)

    def run(self, progress: Progress = silent) -> None:
        """Train until the budget is spent, and calibrate the auto model."""
        settings = self.model.settings
        calibrates = settings.model == "auto" and not settings.image_width
        share = 1 - _CALIBRATION_SHARE if calibrates else 1.0
        clock = time.monotonic() - self.tally.seconds
        while not self.converged:
            spent = self.tally.seconds / (60 * settings.minutes * share)
            spent = self.tally.step / settings.steps if settings.steps else devices.from_all_ranks(spent)[0]
            if spent >= 1 and self.tally.step:
                break
            progress(min(spent, 1) * share, "Training")
            self.step()
            self.tally.seconds = time.monotonic() - clock
        if settings.image_width and len(self.validation_rows):
            self._keep_if_best()
        if calibrates and not self.model.calibration:
            self._calibrate(part(progress, share, 1))
            self.tally.seconds = time.monotonic() - clock

    @property
    def converged(self) -> bool:
        """Whether the records kept aside have long stopped gaining."""
        idle = self.tally.step - self.tally.best_step
        return len(self.validation_rows) > 0 and idle >= max(_LEAST_PATIENCE, self.tally.best_step)

    def step(self) -> None:
        tally = self.tally
        loss = self.gradients()
        norm = torch.nn.utils.clip_grad_norm_(self.parameters, 1.0, foreach=True)
        if not math.isfinite(loss + norm.item()):
            raise self.divergence()
        tally.step += 1
        pace = min(tally.step / _WARM_UP_STEPS, 1, math.sqrt(_STEADY_STEPS / tally.step))
        self.optimiser.step(tally.step, self.rate * pace)
        # The average reaches back over about the last tenth of the run, however long that is.
        get_ema_multi_avg_fn((1 - 1 / tally.step) ** 10)(self.averaged, self.parameters, None)
        self.model.calibration = None

        tally.loss += (loss - tally.loss) / min(tally.step, 50)
        if not tally.losses or tally.step >= tally.losses[-1][0] * (1 + 10 / _LONGEST_HISTORY):
            tally.losses.append((tally.step, tally.loss))
        if len(self.validation_rows) and (tally.step % _CHECK_EVERY == 0 or tally.step == 1):
            self._keep_if_best()

    @torch.no_grad()
    def is_sound(self) -> bool:
        """Whether the weights give a finite loss."""
        rng = np.random.default_rng([self.model.settings.seed, VALIDATION])
        return bool(self._batch_loss(self.live, self.rows, rng, count=1).isfinite())

    def divergence(self) -> TrainingError:
        return TrainingError(
            f"The loss is no longer finite at step {self.tally.step + 1:,}. "
            f"Try a learning rate below {self.rate:g}."
        )

    def gradients(self) -> float:
        """Fill in the gradient of the next step's batch, and return its loss. Each process takes a share."""
        for parameter in self.parameters:
            parameter.grad = None
        rng = np.random.default_rng([self.model.settings.seed, STEPS, self.tally.step])
        total = self._batch_loss(self.live, self.rows, rng)
        if world_size() > 1:
            for parameter in self.parameters:
                parameter.grad = torch.zeros_like(parameter) if parameter.grad is None else parameter.grad
            devices.sum_over_ranks([total, *(p.grad for p in self.parameters if p.grad is not None)])
        return total.item()

    def _batch_loss(
        self, denoiser: Denoiser, rows: np.ndarray, rng: Generator, count: int | None = None
    ) -> Tensor:
        """This process's part of one batch's mean loss, worked through in pieces that fit in memory."""
        model, draws = self.model, self.loss.draws
        count = count or model.settings.batch or max(self.batch // draws, 4)
        chosen = rng.choice(rows, count)
        # Starts beyond either end are moved to that end, or the ends would hardly ever be seen.
        room = model.layout[2] - self.crop
        starts = np.clip(rng.integers(-(room // 8), room + room // 8 + 1, count), 0, room)
        windows = self.latent.unfold(3, self.crop, 1)
        clean, position = windows[chosen, :, :, starts], model.positions().unfold(0, self.crop, 1)[starts]
        labels = model.tensor(self.labels[chosen] + rng.normal(0, _LABEL_NOISE, self.labels[chosen].shape))
        level = self.levels.draw(count, rng)
        signal, spread = model.tensor(level.signal), model.tensor(level.spread)
        noise = model.noise.draw((count * draws, *clean.shape[1:]), rng, model.device)
        noise = noise.unflatten(0, (count, -1))

        budget = _TRAINING_ACTIVATIONS * devices.roominess(model.device)
        fits = sizing.records_at_once(model.layout, model.architecture, self.crop, budget)
        size = min(max(fits // draws, 1), math.ceil(count / world_size()))
        total = torch.zeros((), device=model.device)
        for start in range(rank() * size, count, size * world_size()):
            piece = slice(start, start + size)
            x, gamma, sigma, shown, where = (
                tensor[piece].repeat_interleave(draws, dim=0) if draws > 1 else tensor[piece]
                for tensor in (clean, signal, spread, labels, position)
            )
            epsilon = noise[piece].flatten(0, 1)
            x = gamma.view(-1, 1, 1, 1) * x + sigma.view(-1, 1, 1, 1) * epsilon
            error = (denoiser(x, gamma, sigma, shown, where) - epsilon).reshape(len(x) // draws, draws, -1)
            ratio = spread[piece] * denoiser.noise_scale / signal[piece]
            loss = self.loss.of(error, ratio, model.noise.alpha).sum() / count
            if loss.requires_grad:
                loss.backward()
            total += loss.detach()
        return total

    def _keep_if_best(self) -> None:
        rng = np.random.default_rng([self.model.settings.seed, VALIDATION])
        total = sum(
            self._batch_loss(self.average, self.validation_rows, rng) for _ in range(_VALIDATION_BATCHES)
        )
        loss = sum(devices.from_all_ranks(float(total))) / _VALIDATION_BATCHES
        if self.tally.best_loss is None or loss < self.tally.best_loss:
            self.tally.best_step, self.tally.best_loss = self.tally.step, loss
            self.model.denoiser.load_state_dict(self.average.state_dict())

    def _calibrate(self, progress: Progress) -> None:
        model, settings = self.model, self.model.settings
        if len(self.validation_rows):
            self._keep_if_best()
        count = min(max(_TRIAL_VALUES // math.prod(model.shape), _FEWEST_TRIALS), _MOST_TRIALS)
        count = min(count, max(4 * settings.steps, _FEWEST_TRIALS)) if settings.steps else count
        # The maps take a third as long to fit as their trial batch takes to generate.
        seconds = max(60 * settings.minutes - self.tally.seconds, 1e-3) * 0.65
        batches, started = [], time.monotonic()
        for batch in model.standard_batches(0, count, (settings.seed, TRIALS), settings):
            batches.append(batch[np.isfinite(batch).all(axis=(1, 2))])
            done = sum(map(len, batches))
            late = 0 if settings.steps else devices.from_all_ranks((time.monotonic() - started) / seconds)[0]
            progress(0.65 * min(max(done / count, late), 1), "Generating a trial batch")
            if late >= 1 and done >= _FEWEST_TRIALS:
                break
        trial = np.concatenate(batches)
        if len(trial) < 2:
            raise TrainingError("The trained network generates no finite records. Try a lower learning rate.")
        records = self.records.take(fitting_rows(self.records.values))
        training = model.conditioning.standardise(np.atleast_3d(records.values))
        lags = calibrated_lags(model.shape[0], self.tau)
        model.calibration = Calibration.fit(
            trial, training, records.groups, lags, model.conditioning.floors, part(progress, 0.65, 1)
        )
        if model.lattice:
            some = model.conditioning.in_units(trial[: 2**20 // model.shape[0] + 1])
            model.lattice = model.lattice.with_dead_band(some, records.values)

    def state(self) -> tuple[dict[str, Any], Arrays]:
        """The model's state, with all that is needed to go on training it."""
        description, arrays = self.model.state()
        arrays |= weights_of(self.live, "live")
        if len(self.validation_rows):
            arrays |= weights_of(self.average, "average")
        arrays |= weights_of(self.optimiser, "adam")
        return description | {"tally": asdict(self.tally)}, arrays

    def restore(self, description: dict[str, Any], arrays: Arrays) -> None:
        self.tally = Tally(**description["tally"])
        load_weights(self.live, "live", arrays)
        if len(self.validation_rows):
            load_weights(self.average, "average", arrays)
        load_weights(self.optimiser, "adam", arrays)


def _kept_aside(groups: np.ndarray, seed: int) -> np.ndarray:
    """A tenth of the groups, or of the records if the groups are few, and none of a very small set."""
    labels = groups if len(np.unique(groups)) >= 5 else np.arange(len(groups))
    distinct = np.random.default_rng(seed).permutation(np.unique(labels))
    return np.isin(labels, distinct[: min(round(len(distinct) / 10 + 0.01), 1000)])
