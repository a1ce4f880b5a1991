"""One model trained on one set. Its weights and its samples are cached, so no experiment repeats another."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from tailkit import cache
from tailkit.diffusion.settings import Settings
from tailkit.progress import Progress, part, silent
from tailkit.records import Records

if TYPE_CHECKING:
    from tailkit.diffusion.model import Model

VERSION = 1
"""Raise it when a change to the models changes what they generate."""


@dataclass(frozen=True, eq=False)
class Trial:
    """The budget in `settings` is in steps, so the outcome does not depend on the machine's speed."""

    records: Records
    settings: Settings

    def samples(
        self, count: int, sampler: str | None = None, steps: int | None = None, progress: Progress = silent
    ) -> np.ndarray:
        def generate() -> cache.Arrays:
            model, batches = self._model(part(progress, 0, 0.7)), []
            for batch in model.batches(0, count, settings.seed, settings):
                batches.append(batch)
                progress(0.7 + 0.3 * sum(map(len, batches)) / count, "Generating")
            return {"samples": np.concatenate(batches)}

        settings = self.settings.for_sampling(sampler, steps)
        key = [*self._key, count, settings.sampler_name, settings.sampler_steps]
        return cache.cached(key, generate)["samples"]

    @property
    def _key(self) -> list[Any]:
        return ["trial", VERSION, self.records.fingerprint, asdict(self.settings)]

    def _model(self, progress: Progress) -> Model:
        from tailkit.diffusion.model import Model
        from tailkit.diffusion.training import Trainer

        def train() -> cache.Arrays:
            model = Model.untrained(self.records.values, self.settings)
            Trainer(model, self.records, tau=1).run(progress)
            description, arrays = model.state()
            return arrays | {"description": np.array(json.dumps(description))}

        arrays = dict(cache.cached(self._key, train))
        return Model.restored(self.settings, json.loads(arrays.pop("description").item()), arrays)


def in_turn[Job](jobs: Sequence[Job], progress: Progress) -> Iterator[tuple[Job, Progress]]:
    """Each job with the callback for its equal share of the work."""
    for done, job in enumerate(jobs):
        yield job, part(progress, done / len(jobs), (done + 1) / len(jobs))
