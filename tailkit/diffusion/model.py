"""A model: all that is needed to generate records."""

import math
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field, replace
from typing import Any, Self

import numpy as np
import torch
from torch import Tensor

from tailkit.diffusion import devices, process, sizing
from tailkit.diffusion.calibration import Calibration
from tailkit.diffusion.conditioning import Conditioning, fitting_rows
from tailkit.diffusion.denoiser import Denoiser
from tailkit.diffusion.lattice import Lattice
from tailkit.diffusion.networks import Architecture
from tailkit.diffusion.noise import Generators
from tailkit.diffusion.samplers import SAMPLERS
from tailkit.diffusion.settings import Settings
from tailkit.progress import Progress, silent
from tailkit.ranks import rank, world_size

type Arrays = dict[str, np.ndarray]

SAMPLES, TRIALS, STEPS, VALIDATION = range(4)
"""Separate streams of random numbers from one seed."""

_IMAGE_SHRINK = 3
"""Fainter images put more of the training at the high noise levels, where their overall shape is decided."""
_SAMPLING_ACTIVATIONS = 2**19
_USUAL_ACTIVATIONS = 2**30
_STORED_VARIANCES = 2**23


@dataclass(eq=False)
class Model:
    """`shape` and `dtype` are those of one training record. `choices` says what the auto model chose."""

    settings: Settings
    architecture: Architecture
    shape: tuple[int, ...]
    dtype: str
    conditioning: Conditioning
    choices: list[str] = field(default_factory=list)
    lattice: Lattice | None = None
    calibration: Calibration | None = None

    def __post_init__(self) -> None:
        self.layout = sizing.record_shape(self.shape[0], math.prod(self.shape[1:]), self.settings)
        self.noise, self.device = process.noise_law(self.settings), devices.best_device()
        with torch.random.fork_rng(devices=[]):
            torch.default_generator.manual_seed(self.settings.seed)
            denoiser = Denoiser(self.architecture, self.layout, self.conditioning.label_count, self.noise)
        self.denoiser = denoiser.to(self.device).to(memory_format=torch.channels_last).requires_grad_(False)

    @classmethod
    def untrained(cls, values: np.ndarray, settings: Settings) -> Self:
        shape, dtype, values = values.shape[1:], values.dtype.name, np.atleast_3d(values)
        architecture = sizing.choose_architecture(
            sizing.record_shape(shape[0], values.shape[2], settings), settings
        )
        if settings.image_width:
            plain = Conditioning.plain(values)
            return cls(
                settings, architecture, shape, dtype, replace(plain, scale=plain.scale * _IMAGE_SHRINK)
            )
        if settings.model != "auto":
            return cls(settings, architecture, shape, dtype, Conditioning.plain(values))
        conditioning, choices = Conditioning.fitted(fitted := values[fitting_rows(values)])
        if len(fitted) < len(values):
            choices.append(f"The network trains on all records; these choices rest on {len(fitted):,}.")
        choices.append("The generated tails are calibrated to the training set's, within its sampling error.")
        if lattice := Lattice.of(values) if values.shape[2] == 1 else None:
            choices.append(
                f"The data takes only {len(lattice.values):,} distinct values, so generated values are "
                "rounded to the common ones, and none passes an end of the range at which the data piles up."
            )
        return cls(settings, architecture, shape, dtype, conditioning, choices, lattice)

    def state(self) -> tuple[dict[str, Any], Arrays]:
        """A description as JSON, and named arrays."""
        parts = {"conditioning": self.conditioning, "lattice": self.lattice, "calibration": self.calibration}
        arrays = weights_of(self.denoiser, "weights")
        for name, part in parts.items():
            arrays |= prefixed(name, vars(part) if part else {})
        description = {"shape": self.shape, "dtype": self.dtype, "choices": self.choices}
        return description | {"architecture": asdict(self.architecture)}, arrays

    @classmethod
    def restored(cls, settings: Settings, description: dict[str, Any], arrays: Arrays) -> Self:
        lattice, calibration = under("lattice", arrays), under("calibration", arrays)
        model = cls(
            settings,
            Architecture(**description["architecture"]),
            tuple(description["shape"]),
            description["dtype"],
            Conditioning(**under("conditioning", arrays)),
            description["choices"],
            Lattice(**lattice) if lattice else None,
            Calibration(**calibration) if calibration else None,
        )
        load_weights(model.denoiser, "weights", arrays)
        return model

    def usual_count(self) -> int:
        """Up to 10,000 records: as many as the small network generates in about half a minute."""
        at_once = sizing.records_at_once(self.layout, self.architecture, self.layout[2], _USUAL_ACTIVATIONS)
        return min(max(int(float(f"{at_once / self.settings.sampler_steps:.1g}")), 8), 10_000)

    def sample(
        self, count: int, seed: int = 0, settings: Settings | None = None, progress: Progress = silent
    ) -> np.ndarray:
        records, done = np.empty((count, *self.shape), self.dtype), 0
        for batch in self.batches(0, count, seed, settings):
            records[done : (done := done + len(batch))] = batch
            progress(done / count, "Generating records")
        return records

    def batches(
        self, start: int, stop: int, seed: int, settings: Settings | None = None
    ) -> Iterator[np.ndarray]:
        """The records numbered `start` to `stop` of this seed's endless sequence, in the data's units."""
        for standard in self.standard_batches(start, stop, (seed, SAMPLES), settings or self.settings):
            if self.calibration:
                self.calibration.apply(standard)
            values = self.conditioning.in_units(standard)
            with np.errstate(over="ignore"):  # what overflows is counted as non-finite when compared
                values = (self.lattice.snap(values) if self.lattice else values).astype(self.dtype)
            yield values.reshape(-1, *self.shape)

    def standard_batches(
        self, start: int, stop: int, stream: tuple[int, int], settings: Settings
    ) -> Iterator[np.ndarray]:
        """Uncalibrated, standardised records. Under `torchrun` the processes take batches in turn.

        Each batch has its own generator. A GPU takes several at once, and so gives the same records as a CPU.
        """
        size = sizing.records_at_once(self.layout, self.architecture, self.layout[2], _SAMPLING_ACTIVATIONS)
        room = devices.roominess(self.device)
        if settings.sampler_name == "dlpm":
            variances = settings.sampler_steps * (1 if settings.isotropic else math.prod(self.layout))
            size = max(1, min(size, _STORED_VARIANCES // variances))
            room = min(room, _STORED_VARIANCES // (variances * size))
        wanted = range(start // size, math.ceil(stop / size))
        joined = min(devices.from_all_ranks(max(min(room, len(wanted)), 1)))
        for first in wanted[:: joined * world_size()]:
            mine = [np.random.default_rng([*stream, first + rank() * joined + i]) for i in range(joined)]
            batch = np.concatenate(devices.from_all_ranks(self._generate(size, mine, settings)))
            yield batch[max(start - first * size, 0) : stop - first * size]

    @torch.inference_mode()
    def _generate(self, size: int, generators: list[np.random.Generator], settings: Settings) -> np.ndarray:
        labels = np.concatenate([self.conditioning.draw_labels(size, rng) for rng in generators])
        shown = self.tensor(self.conditioning.network_labels(labels))
        position = self.positions()[None]

        def estimate(x: Tensor, signal: float, spread: float) -> Tensor:
            return self.denoiser(x, x.new_tensor([signal]), x.new_tensor([spread]), shown, position)

        sampler = SAMPLERS[settings.sampler_name](
            estimate,
            process.sampling_schedule(settings),
            self.noise,
            (len(labels), *self.layout),
            Generators(generators),
            settings.eta,
        )
        latent = sampler.run(sampler.start().to(self.device)).flatten(2).mT.cpu().numpy()
        with np.errstate(over="ignore", invalid="ignore"):
            return self.conditioning.decode(latent.astype(np.float64), labels)

    def positions(self) -> Tensor:
        return torch.linspace(-1, 1, self.layout[2], device=self.device)

    def tensor(self, array: np.ndarray) -> Tensor:
        return torch.from_numpy(array.astype(np.float32)).to(self.device)


def prefixed(prefix: str, arrays: Arrays) -> Arrays:
    return {f"{prefix}/{name}": array for name, array in arrays.items()}


def under(prefix: str, arrays: Arrays) -> Arrays:
    return {name.partition("/")[2]: array for name, array in arrays.items() if name.startswith(f"{prefix}/")}


def weights_of(module: torch.nn.Module, prefix: str) -> Arrays:
    return prefixed(prefix, {name: tensor.cpu().numpy() for name, tensor in module.state_dict().items()})


def load_weights(module: torch.nn.Module, prefix: str, arrays: Arrays) -> None:
    module.load_state_dict({name: torch.tensor(array) for name, array in under(prefix, arrays).items()})
