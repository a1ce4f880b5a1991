"""One sweep as it is shown and exported: with the extremes and the cut-offs laid over it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from tailkit.geometry.checks import Cutoffs
from tailkit.geometry.shares import Shares, interior_shares
from tailkit.geometry.sweeps import Sweep
from tailkit.observables import Observable, extreme_cutoff
from tailkit.records import Records


@dataclass(frozen=True, eq=False)
class SweepView:
    """`delta_unit` is the unit of the sweep's distances."""

    records: Records
    observable: Observable
    sweep: Sweep
    severity: np.ndarray
    cutoffs: Cutoffs
    delta_unit: str

    @cached_property
    def extreme_cutoff(self) -> float:
        return extreme_cutoff(self.severity, self.cutoffs.extreme)

    @property
    def extreme(self) -> np.ndarray:
        return self.severity > self.extreme_cutoff

    @cached_property
    def shares(self) -> Shares:
        return interior_shares(self.sweep, self.extreme, self.records.groups, self.cutoffs.interior)

    @property
    def symbol(self) -> str:
        return f"max {self.observable.magnitude_symbol}" if self.records.severity is None else "Severity"

    @property
    def severity_unit(self) -> str:
        return self.observable.unit(self.records.unit) if self.records.severity is None else ""

    def table(self, step: int) -> dict[str, np.ndarray]:
        """One row for each record, at one δ."""
        degrees, starts = self.sweep.degrees[step], self.records.starts
        return {
            "record": np.arange(len(degrees)),
            **({} if starts is None else {"first_sample": starts}),
            "severity": self.severity,
            "extreme": self.extreme,
            "delta": np.full(len(degrees), self.sweep.deltas[step]),
            "boundary_degree": degrees,
            "neighbours": self.sweep.counts[step] - 1,
            "interior": degrees < self.shares.cutoffs[step],
            "isolated": self.sweep.isolated[step],
        }
