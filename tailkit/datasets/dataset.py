"""From a source to its records, its training set and its reference."""

import os
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from numpy.typing import ArrayLike

from tailkit.datasets import catalogue, images
from tailkit.datasets.signal import Signal
from tailkit.datasets.source import Source
from tailkit.datasets.splitting import split
from tailkit.datasets.windows import cut
from tailkit.observables import Observable
from tailkit.progress import Progress, part, silent
from tailkit.records import Records, RecordStream


@dataclass(frozen=True, eq=False)
class Dataset:
    """A simulated set trains on all its records and has an independent reference. Measurements are split.

    Neither part is made before it is asked for.
    """

    source: Source
    records: Records
    observable: Observable
    image_width: int | None = None
    _simulated: list[Records | RecordStream] = field(default_factory=list, init=False, repr=False)

    @property
    def training(self) -> Records:
        return self.records if self.source.simulated else self._parts[0]

    @property
    def reference(self) -> Records | RecordStream:
        return self.load_reference()

    def load_reference(self, progress: Progress = silent) -> Records | RecordStream:
        """`reference`, reporting on the simulation that it may take."""
        if not self.source.simulated:
            return self._parts[1]
        if not self._simulated:
            self._simulated.append(
                catalogue.reference(self.source.name, **self.source.simulation, progress=progress)
            )
        return self._simulated[0]

    @cached_property
    def _parts(self) -> tuple[Records, Records]:
        return split(self.records, fold=self.source.fold, folds=self.source.folds, seed=self.source.seed)


def open_dataset(source: Source, progress: Progress = silent, *, keep: bool = False) -> Dataset:
    """With `keep`, a parsed table is cached, which slows its first reading a little and speeds the next."""
    if images.is_folder(source):
        records, width = images.read(source)
        return Dataset(source, records, Observable(tau=1), width)
    if source.builtin:
        records = _builtin(source, progress)
        suggested = catalogue.CATALOGUE[source.name].observable
    else:
        from tailkit.datasets import readers

        signal = readers.read(source, part(progress, 0, 0.8), keep=keep)
        progress(0.8, "Cutting records")
        records = cut(signal, source, origin=Path(source.name).name)
        suggested = Observable()
    if suggested.lagged and suggested.tau >= records.length:
        suggested = Observable(suggested.kind if records.length > 1 else "value", 1)
    return Dataset(source, records, suggested)


def load(
    source: Source | str | os.PathLike[str] | ArrayLike,
    column: str | int | None = None,
    window: int | None = None,
    stride: int | None = None,
    missing: Any = None,
    *,
    progress: Progress = silent,
    **options: Any,
) -> Records:
    """All the records of a built-in set, a file, an array, or a pandas Series or DataFrame.

    A 2-D array is records × samples, and one long series is cut into windows. `Source` describes the
    options. The result's `notes` say what was dropped, reordered or assumed.
    """
    options |= {"column": column, "window": window, "stride": stride, "missing": missing}
    given = {name: value for name, value in options.items() if value is not None}
    if isinstance(source, Source | str | os.PathLike):
        named = source.to_json() if isinstance(source, Source) else {"name": source}
        return open_dataset(Source.from_json(named | given), progress).records
    from tailkit.datasets.readers import memory

    choices = Source.from_json({"name": "data", **given})
    return cut(memory.read(source, choices), choices)


def _builtin(source: Source, progress: Progress) -> Records:
    entry = catalogue.CATALOGUE[source.name]
    if entry.series is None:
        return catalogue.training(source.name, **source.simulation, progress=progress)
    records = cut(Signal(entry.series(), entry.title, entry.unit), source)
    return replace(records, spacing=entry.spacing, spacing_unit=entry.spacing_unit, origin=entry.origin)
