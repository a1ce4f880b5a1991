"""What a survey shows about one choice of extremes."""

from dataclasses import dataclass

import numpy as np

from tailkit.geometry.admissibility import Standing, percentiles, rank_correlation
from tailkit.geometry.radial import RadialShare, radial_share
from tailkit.geometry.shares import independent_count, interior_shares, wilson_interval
from tailkit.geometry.surveys import Survey
from tailkit.geometry.sweeps import Sweep
from tailkit.observables import Observable, extreme_cutoff

OUTWARD = 0.5
"""The outwardness from which B is taken to measure nearness to an edge."""


@dataclass(frozen=True)
class Edge:
    """BRIM's reading: medians over the admissible δ at which B marks the thin places.

    `rank` is the share of all records whose B is below the median extreme's.
    """

    interior_share: float
    interior_high: float
    base_rate: float
    rank: float


@dataclass(frozen=True)
class Evidence:
    """All that the verdict reads. For signals it is measured after removing each record's own mean.

    Attributes:
        extremes: how many there are, and `events`, how many independent ones they are worth.
        spread: the severities' standard deviation, as a share of their size.
        radial: the radial share. `gaussian` is the surrogates', and `rough` uses the successive differences.
        correlation: the rank correlation of severity with the distance from the centre.
        outer_rank: the share of all records that are nearer to the centre than the median extreme.
        edge: None where B marks no edge, as in high dimensions.
        peak_rank: the highest `Edge.rank` at any local δ where B leans towards the thin places.
        surrounded: the share of the extremes that are interior and not isolated, at the best admissible δ,
            with `surrounded_low` the low end of its interval. None if no δ is admissible.
        density: the median extreme's neighbour count over the median record's, across the admissible δ.
    """

    extremes: int
    events: float
    spread: float
    radial: RadialShare | None
    gaussian: RadialShare | None
    rough: RadialShare | None
    correlation: float
    outer_rank: float
    edge: Edge | None
    peak_rank: float
    surrounded: float | None
    surrounded_low: float | None
    density: float | None


def gather(
    survey: Survey, observable: Observable, severity: np.ndarray, deviations: float
) -> Evidence | None:
    """The evidence on the records above mean + `deviations` sd, or None if there are none."""
    extreme = severity > extreme_cutoff(severity, deviations)
    if not extreme.any():
        return None
    sweep, groups = survey.judged, survey.records.groups
    events = independent_count(groups[extreme])
    # The interior cut-off stays the published one here: a lax one would call any rim interior.
    shares, ranks = interior_shares(sweep, extreme, groups), _ranks(sweep, extreme)

    outward = sweep.admissible & (sweep.outwardness >= OUTWARD)
    curves = (shares.interior, shares.high, shares.base_rate, ranks)
    edge = Edge(*(float(np.median(curve[outward])) for curve in curves)) if outward.sum() >= 3 else None
    local = ~np.isin(sweep.standings, (Standing.SPARSE, Standing.CROWDED)) & (sweep.outwardness > 0)

    surrounded = surrounded_low = density = None
    if sweep.admissible.any():
        held = (sweep.degrees[:, extreme] < shares.cutoffs[:, None]) & ~sweep.isolated[:, extreme]
        best = held.mean(axis=1)[sweep.admissible].max()
        surrounded, surrounded_low = float(best), float(wilson_interval(best, events)[0])
        coverage = np.median(sweep.counts[:, extreme], axis=1) / len(severity)
        density = float(np.median((coverage / sweep.coverage)[sweep.admissible]))

    signals = survey.space != "points"
    return Evidence(
        extremes=int(extreme.sum()),
        events=events,
        spread=float(severity.std() / np.abs(severity).mean()),
        radial=radial_share(survey.radii, severity, extreme, groups) if signals else None,
        gaussian=_gaussian_share(survey, observable, deviations) if signals else None,
        rough=radial_share(survey.roughness, severity, extreme, groups) if signals else None,
        correlation=rank_correlation(survey.radii, severity),
        outer_rank=float(np.median(percentiles(survey.radii)[extreme])),
        edge=edge,
        peak_rank=float(ranks[local].max(initial=0)),
        surrounded=surrounded,
        surrounded_low=surrounded_low,
        density=density,
    )


def _ranks(sweep: Sweep, extreme: np.ndarray) -> np.ndarray:
    middle = np.median(sweep.degrees[:, extreme], axis=1, keepdims=True)
    return ((sweep.degrees < middle).mean(axis=1) + (sweep.degrees <= middle).mean(axis=1)) / 2


def _gaussian_share(survey: Survey, observable: Observable, deviations: float) -> RadialShare | None:
    if survey.space == "log shapes":
        observable = Observable("increment", observable.tau)
    severity = observable.severity(survey.surrogates)
    # A high cut-off would leave Gaussian records with too few extremes to compare.
    cutoff = min(extreme_cutoff(severity, deviations), np.sort(severity)[-11])
    return radial_share(survey.surrogate_radii, severity, severity > cutoff, np.arange(len(severity)))
