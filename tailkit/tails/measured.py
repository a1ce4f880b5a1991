"""A set as measured against one reference. Each statistic is computed when it is first asked for."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from tailkit.observables import Observable
from tailkit.progress import Progress, silent
from tailkit.records import Records
from tailkit.tails import novelty, spectrum
from tailkit.tails.grid import survey
from tailkit.tails.resampling import Estimate, record_quantiles
from tailkit.tails.sets import RecordSet
from tailkit.tails.summary import Summary, summarise

MAXIMUM_POINTS = {"Median": 0.5, "90 % point": 0.1}
DISTANCE_POINTS = {"Median": 0.5, "10 % point": 0.9}


@dataclass(frozen=True)
class Units:
    """`advance` is the step from one measured record to the next, in records: below 1 if windows overlap."""

    value: str = ""
    spacing: float = 1.0
    spacing_unit: str = "samples"
    advance: float = 1.0

    @classmethod
    def of(cls, records: Records) -> Units:
        steps = np.diff(np.unique([0] if records.starts is None else records.starts))
        advance = float(np.min(steps, initial=records.length) / records.length)
        return cls(records.unit, records.spacing, records.spacing_unit, advance)


@dataclass(frozen=True, eq=False)
class Measured:
    summary: Summary
    side: str
    reference: RecordSet
    training: RecordSet | None

    @cached_property
    def group_count(self) -> int:
        return len(np.unique(self.summary.groups))

    @cached_property
    def maximum_points(self) -> Estimate:
        """`MAXIMUM_POINTS` of the records' largest magnitudes."""
        levels = np.array([*MAXIMUM_POINTS.values()])
        return record_quantiles(self.summary.maxima("both"), self.summary.groups, levels, self.summary.stream)

    @cached_property
    def origin(self) -> tuple[np.ndarray, float]:
        """The reference's mean and spread, which every set is standardised by."""
        return spectrum.mean_and_spread(self.reference)

    @cached_property
    def spectrum(self) -> spectrum.Spectrum:
        return spectrum.spectrum(self.summary.records, *self.origin, self.summary.stream)

    @cached_property
    def nearest(self) -> tuple[np.ndarray, np.ndarray]:
        """Distances to the nearest training record, and the groups of the records that were tried."""
        assert self.training is not None
        return novelty.nearest_training(self.summary.records, self.training, *self.origin)

    @cached_property
    def distance_points(self) -> Estimate:
        return record_quantiles(*self.nearest, np.array([*DISTANCE_POINTS.values()]), self.summary.stream)

    def alike(self, records: RecordSet, stream: int, progress: Progress = silent) -> Measured:
        """Another set, measured in the same way."""
        summary = summarise(records, self.summary.observable, self.summary.grid, stream, progress)
        return replace(self, summary=summary)

    def sampled(self, observable: Observable) -> Summary:
        """Another observable, on a sample of the records."""
        grid = survey(self.reference.sample, observable)
        return summarise(self.summary.records.sample, observable, grid, self.summary.stream)
