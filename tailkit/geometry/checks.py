"""Are the extremes interior? The verdict, with the thesis's own figure and the evidence beside it."""

from dataclasses import dataclass, field, replace
from numbers import Real

import numpy as np
from numpy.typing import ArrayLike

from tailkit.errors import InputError
from tailkit.geometry.admissibility import Standing
from tailkit.geometry.distances import LIMIT
from tailkit.geometry.evidence import Evidence, gather
from tailkit.geometry.shares import Shares, interior_shares
from tailkit.geometry.surveys import Survey, space_for, survey
from tailkit.geometry.team import ALONE, Team
from tailkit.geometry.verdict import Verdict, decide
from tailkit.observables import Observable, extreme_cutoff
from tailkit.progress import Progress, silent
from tailkit.records import Records, as_records

MOST_DEVIATIONS = 10.0


@dataclass(frozen=True)
class Cutoffs:
    """In standard deviations above the mean: of severity for an extreme, and of B for an interior record."""

    extreme: float = 2.0
    interior: float = 1.0

    def __post_init__(self) -> None:
        for deviations in (self.extreme, self.interior):
            if not (isinstance(deviations, Real) and 0 <= deviations <= MOST_DEVIATIONS):
                raise InputError(f"A cut-off must lie from 0 to {MOST_DEVIATIONS:g} sd, not at {deviations}.")


@dataclass(frozen=True, eq=False)
class Check:
    """A verdict and what stands behind it.

    Attributes:
        evidence: what the verdict rests on; None if no record is extreme.
        delta: the recommended δ. The next four figures are the thesis's, at that δ on the records as given.
        interior_share: the share of the extremes that are interior, with its 95 % `interior_interval`.
        base_rate: that share among all records.
        isolated_share: the share of the extremes with too few neighbours to judge.
        deltas: every δ of the sweep, with its `standings` and `shares`.
        severity: each record's; those above `extreme_cutoff` are the `extremes`.
    """

    verdict: Verdict
    reason: str
    records: int
    extremes: int
    extreme_cutoff: float
    evidence: Evidence | None
    delta_min: float
    delta_max: float
    admissible_range: tuple[float, float] | None
    delta: float
    interior_share: float
    interior_interval: tuple[float, float]
    base_rate: float
    isolated_share: float
    deltas: np.ndarray = field(repr=False)
    standings: tuple[str, ...] = field(repr=False)
    shares: Shares = field(repr=False)
    severity: np.ndarray = field(repr=False)

    @property
    def extreme(self) -> np.ndarray:
        return self.severity > self.extreme_cutoff


def check(
    x: Records | ArrayLike,
    tau: int = 5,
    observable: str = "increment",
    severity: ArrayLike | None = None,
    *,
    extreme_sd: float = 2.0,
    interior_sd: float = 1.0,
    progress: Progress = silent,
    team: Team = ALONE,
) -> Check:
    """Say whether the extreme records lie in the interior of the set or on its boundary.

    A record's severity is the largest magnitude of its observable, max|Δτ| by default. For points that are
    not signals, pass one `severity` for each. Distances are cached, so another τ or cut-off is quick.
    """
    records, measured, cutoffs = as_records(x), Observable(observable, tau), Cutoffs(extreme_sd, interior_sd)
    if severity is not None:
        records = replace(records, severity=np.asarray(severity))
    scores = severity_of(records, measured)
    return judge(survey(records, space_for(records, measured), progress, team), measured, scores, cutoffs)


def severity_of(records: Records, observable: Observable) -> np.ndarray:
    if records.severity is None:
        return observable.severity(records.values)
    if records.severity.dtype.kind not in "fiub" or not np.all(
        np.abs(records.severity * np.float64(1)) < LIMIT
    ):
        raise InputError(f"Every severity must be a finite number, smaller than {LIMIT:g}.")
    return records.severity.astype(np.float64)


def judge(surveyed: Survey, observable: Observable, severity: np.ndarray, cutoffs: Cutoffs) -> Check:
    """The quick part of `check`, for a caller that holds on to the survey."""
    sweep, cutoff = surveyed.given, extreme_cutoff(severity, cutoffs.extreme)
    evidence = gather(surveyed, observable, severity, cutoffs.extreme)
    shares = interior_shares(sweep, severity > cutoff, surveyed.records.groups, cutoffs.interior)
    step = sweep.recommended
    return Check(
        *decide(evidence, surveyed.space != "points"),
        records=len(severity),
        extremes=evidence.extremes if evidence else 0,
        extreme_cutoff=cutoff,
        evidence=evidence,
        delta_min=sweep.delta_min,
        delta_max=sweep.delta_max,
        admissible_range=sweep.admissible_range,
        delta=float(sweep.deltas[step]),
        interior_share=float(shares.interior[step]),
        interior_interval=(float(shares.low[step]), float(shares.high[step])),
        base_rate=float(shares.base_rate[step]),
        isolated_share=float(shares.isolated[step]),
        deltas=sweep.deltas,
        standings=tuple(Standing(standing).label for standing in sweep.standings),
        shares=shares,
        severity=severity,
    )
