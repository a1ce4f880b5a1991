"""One model trained on one set. Its weights and its samples are cached, so no experiment repeats another."""

import json
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from tailkit import cache
from tailkit.diffusion.settings import Settings
from tailkit.progress import Progress, part, silent
from tailkit.records import Records

if TYPE_CHECKING:
    from tailkit.diffusion.model import Model

VERSION = 2
"""Raise it when a change to the models changes what they generate."""
MODELS = {"ddpm": "Plain DDPM", "auto": "Default model"}
"""The two that the thesis's cases and the test of the verdict set side by side."""


@dataclass(frozen=True, eq=False)
class Trial:
    """The budget in `settings` is in steps, so the outcome does not depend on the machine's speed."""

    records: Records
    settings: Settings
    tau: int = 1

    def generate(
        self, count: int, progress: Progress = silent, settings: Settings | None = None
    ) -> np.ndarray:
        """Samples that are not cached, for a set too large to keep."""
        model = self.model(part(progress, 0, 0.7))
        return model.sample(count, self.settings.seed, settings, part(progress, 0.7, 1))

    def samples(
        self, count: int, sampler: str | None = None, steps: int | None = None, progress: Progress = silent
    ) -> np.ndarray:
        settings = self.settings.for_sampling(sampler, steps)
        key = [*self.key, count, settings.sampler_name, settings.sampler_steps]
        return cache.cached(key, lambda: {"samples": self.generate(count, progress, settings)})["samples"]

    @property
    def key(self) -> list[Any]:
        calibrated_at = [self.tau] if self.settings.model == "auto" else []
        return ["trial", VERSION, self.records.fingerprint, asdict(self.settings), *calibrated_at]

    def model(self, progress: Progress = silent) -> Model:
        from tailkit.diffusion.model import Model
        from tailkit.diffusion.training import Trainer

        def train() -> cache.Arrays:
            model = Model.untrained(self.records.values, self.settings)
            Trainer(model, self.records, self.tau).run(progress)
            description, arrays = model.state()
            return arrays | {"description": np.array(json.dumps(description))}

        arrays = dict(cache.cached(self.key, train))
        return Model.restored(self.settings, json.loads(arrays.pop("description").item()), arrays)


def in_turn[Job](jobs: Sequence[Job], progress: Progress) -> Iterator[tuple[Job, Progress]]:
    """Each job with the callback for its equal share of the work."""
    for done, job in enumerate(jobs):
        yield job, part(progress, done / len(jobs), (done + 1) / len(jobs))


def side_by_side[Value](
    jobs: Sequence[Callable[[Progress], Value]], workers: int, progress: Progress = silent
) -> list[Value]:
    """Each job's value, in order. A small network gains more from processes than from threads."""
    if workers == 1:
        return [job(share) for job, share in in_turn(jobs, progress)]
    from joblib import Parallel, delayed

    values = []
    for value in Parallel(workers, return_as="generator", batch_size=1)(delayed(job)(silent) for job in jobs):
        values.append(value)
        progress(len(values) / len(jobs), "Training and scoring")
    return values
