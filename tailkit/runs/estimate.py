"""How long the thesis's network takes on this machine, measured before a run starts.

The measuring is done by `python -m tailkit.runs.estimate`, so that the caller need not load torch.
"""

import json
import os
import platform
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import asdict, dataclass, replace
from importlib import metadata
from pathlib import Path

import numpy as np

import tailkit
from tailkit import cache
from tailkit.diffusion.settings import Settings
from tailkit.errors import InputError
from tailkit.records import Records
from tailkit.wording import counted

LONG_RUN = 10_000
"""A number of steps to put the budget beside. At the presets' learning rate, far fewer teach little."""

_UNITS = {"years": 365.25 * 86_400, "days": 86_400, "hours": 3600, "minutes": 60}
_TIMED_VALUES = 2**22
_HARDWARE_VARIABLES = ("OMP_NUM_THREADS", "CUDA_VISIBLE_DEVICES")


@dataclass(frozen=True)
class Estimate:
    """Seconds for one training step and for one generated record, in one process."""

    device: str
    parameters: int
    step_seconds: float
    record_seconds: float

    def describe(self, settings: Settings, count: int | None) -> str:
        """What the budget buys, and what `count` records then cost."""
        if settings.steps:
            budget = (
                f"{counted(settings.steps, 'step')} will take {duration(settings.steps * self.step_seconds)}"
            )
        else:
            steps = int(60 * settings.minutes / self.step_seconds) + 1
            budget = f"the budget of {settings.minutes:g} min allows {counted(steps, 'step')}"
        count = count if count and count > 1 else 1000
        return (
            f"This network has {self.parameters / 1e6:.1f} million parameters. On this machine's "
            f"{self.device} a step takes about {duration(self.step_seconds)}, so {budget}. "
            f"A run of {counted(LONG_RUN, 'step')} would take {duration(LONG_RUN * self.step_seconds)}. "
            f"Generating takes {duration(self.record_seconds)} a record, "
            f"or {duration(count * self.record_seconds)} for {count:,}."
        )


def estimate(records: Records, settings: Settings) -> Estimate:
    """The first call for a shape of record takes some seconds. It serves every budget, batch and sampler."""
    job = json.dumps([records.values.shape[1:], settings.image_width, settings.method.loss])
    machine = [platform.node(), os.process_cpu_count(), *map(os.environ.get, _HARDWARE_VARIABLES)]
    measured = cache.cached(["estimate", 2, job, *machine, metadata.version("torch")], lambda: _apart(job))
    pace = _Pace(**{name: value.item() for name, value in measured.items()})
    noised = pace.batch if settings.batch is None else settings.batch * pace.draws
    calls = settings.sampler_steps * (2 if settings.sampler_name == "heun" else 1)
    step, record = pace.update + noised * pace.example, calls * pace.call
    return Estimate(pace.device, pace.parameters, step, record)


def duration(seconds: float) -> str:
    """To two digits, in the largest unit of which there are at least two."""
    unit, size = next(((unit, size) for unit, size in _UNITS.items() if seconds >= 2 * size), ("s", 1))
    return f"{float(f'{seconds / size:.2g}'):,g} {unit}"


@dataclass(frozen=True)
class _Pace:
    """Seconds to train on one example, to update the weights, and to call the network on one record."""

    device: str
    parameters: int
    example: float
    update: float
    call: float
    batch: int
    draws: int


def _apart(job: str) -> cache.Arrays:
    # A checkout that was never installed is found through the working folder.
    command, folder = [sys.executable, "-m", __name__, job], Path(tailkit.__file__).parents[1]
    alone = os.environ | {"WORLD_SIZE": "1"}
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, env=alone)
    if done.returncode:
        cause = done.stderr.strip().rpartition("\n")[2] or "its process was stopped, as for lack of memory"
        raise InputError(f"The thesis's network cannot run on these records: {cause}. Use the small network.")
    return {name: np.array(value) for name, value in json.loads(done.stdout).items()}


def _measure(shape: list[int], image_width: int | None, loss: str) -> _Pace:
    from tailkit.diffusion import devices, sizing
    from tailkit.diffusion.losses import LOSSES
    from tailkit.diffusion.model import Model
    from tailkit.diffusion.training import Trainer

    records = Records(np.random.default_rng(0).standard_normal((2, *shape)))
    settings = Settings.of("thesis-mmt", image_width=image_width)
    model = Model.untrained(records.values, settings)
    # Short records are timed several at once, as they are trained, so that they share a call's overhead.
    budget = _TIMED_VALUES * devices.roominess(model.device)
    batch = min(sizing.records_at_once(model.layout, model.architecture, model.layout[2], budget), 32)
    model.settings = replace(settings, batch=batch)
    trainer = Trainer(model, records, tau=1)
    trainer.step()
    gradients, step = _timed(trainer.gradients)[1], _timed(trainer.step)[1]
    batches = model.batches(0, 2**15, 0, settings.for_sampling(steps=2))
    if model.device.type == "cuda":
        next(batches)  # the first call at each shape loads its kernels
    generated, calls = _timed(lambda: next(batches))
    return _Pace(
        model.device.type.upper(),
        sum(parameter.numel() for parameter in trainer.parameters),
        min(gradients, step) / batch,
        max(step - gradients, 0),
        calls / (2 * len(generated)),
        trainer.batch,
        LOSSES[loss].draws,
    )


def _timed[Value](work: Callable[[], Value]) -> tuple[Value, float]:
    started = time.perf_counter()
    return work(), time.perf_counter() - started


if __name__ == "__main__":
    print(json.dumps(asdict(_measure(*json.loads(sys.argv[1])))))
