"""Checks of whole records. Pooled increments can be right while the records are absurd, or copied."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from tailkit import cache
from tailkit.observables import Observable
from tailkit.tails.measured import DISTANCE_POINTS, MAXIMUM_POINTS, Measured
from tailkit.tails.reach import FACTOR, judged_levels
from tailkit.tails.resampling import Estimate, ratio
from tailkit.tails.sets import RecordSet
from tailkit.tails.spectrum import energetic
from tailkit.wording import times

CONFIDENCE = 0.99
LEAST_GROUPS = 10
RAREST_AT_OTHER_LAGS = 1e-2

type Outcome = Literal["passed", "failed", "undecided"]


@dataclass(frozen=True)
class Check:
    """A generated statistic over the reference's; where there are several, the worst.

    It has passed if the ratio is within `allowed`, and failed only if its whole 99 % interval is outside.
    `finding` says in words what was found.
    """

    name: str
    outcome: Outcome
    ratio: float
    interval: tuple[float, float]
    allowed: tuple[float, float]
    finding: str


def record_checks(generated: Measured, reference: Measured) -> Iterator[Check]:
    enough = min(generated.group_count, reference.group_count) >= LEAST_GROUPS
    if generated.training is not None:
        yield from _novelty(generated, reference, enough)
    maxima = generated.maximum_points / reference.maximum_points
    for index, point in enumerate(MAXIMUM_POINTS):
        subject = f"the {point.lower()} of the per-record maximum"
        yield _judge(f"{point} of the maximum", maxima, {index: subject}, (0.8, 1.2), enough)
    yield _spectrum(generated, reference, enough)
    for other in other_lags(reference.summary.observable, reference.reference.shape[0]):
        levels = judged_levels(reference.sampled(other), "both")
        common = levels.probabilities >= RAREST_AT_OTHER_LAGS * 0.99
        own, truth = (
            s.exceedance("both", levels.thresholds[common])
            for s in (generated.sampled(other), levels.reference)
        )
        subjects = {
            index: f"the exceedance at τ = {other.tau} and p = {level:.2g}"
            for index, level in enumerate(levels.probabilities[common])
        }
        yield _judge(f"Lag τ = {other.tau}", ratio(own, truth), subjects, (1 / FACTOR, FACTOR), enough)


def other_lags(observable: Observable, length: int) -> list[Observable]:
    """Two lags well apart from the one that is scored and from each other, if the records allow."""
    kind, tau = (observable.kind, observable.tau) if observable.lagged else ("increment", 0)
    wanted = [tau // 5, 5 * tau, 25 * tau, tau // 25] if tau else [1, 25]
    fitting = [lag for lag in wanted if 1 <= lag <= length // 2] + [length // 2, 1, length - 1]
    lags = [lag for lag in dict.fromkeys(fitting) if 1 <= lag < length and lag != tau]
    return [Observable(kind, lag) for lag in sorted(lags[:2])]


def count_impossible(records: RecordSet, lowest: float, highest: float) -> int:
    """How many values lie outside the limits."""
    if (lowest, highest) == (-np.inf, np.inf):
        return 0

    def compute() -> cache.Arrays:
        # A Python float would be rounded to the data's type.
        low, high = np.float64(lowest), np.float64(highest)
        return {"count": np.sum([np.count_nonzero((x < low) | (x > high)) for x, _ in records.read()])}

    return int(records.cached(["impossible", lowest, highest], compute)["count"])


def _novelty(generated: Measured, reference: Measured, enough: bool) -> Iterator[Check]:
    distances = generated.distance_points / reference.distance_points
    # The median misses a model that copies only some of the time.
    for index, (point, least) in enumerate(zip(DISTANCE_POINTS, (0.8, 0.5), strict=True)):
        subject = f"the {point.lower()} of the distance to the nearest training record"
        # Where held-out records repeat training records, a repeat proves nothing.
        subjects = {index: subject} if reference.distance_points.value[index] > 0 else {}
        check = _judge(f"{point} of the distance to training", distances, subjects, (least, np.inf), enough)
        # A few held-out records give no useful interval, yet they can show that most records are copies.
        copies = point == "Median" and check.ratio < 0.01 and reference.nearest[0].min() > 0
        yield replace(check, outcome="failed") if copies and reference.group_count >= 4 else check


def _spectrum(generated: Measured, reference: Measured, enough: bool) -> Check:
    own, truth = generated.spectrum, reference.spectrum
    periods = 4 * truth.edges[-1] / np.maximum(1, truth.edges[:-1] + truth.edges[1:] - 1)
    subjects = {
        int(band): f"the spectrum near a period of {periods[band]:,.0f} samples"
        if band
        else "the variance of the records' means"
        for band in np.flatnonzero(energetic(own) | energetic(truth))
    }
    return _judge(
        "Spectrum", ratio(own.variance, truth.variance, 0.0), subjects, (1 / FACTOR, FACTOR), enough
    )


def _judge(
    name: str, ratios: Estimate, subjects: dict[int, str], allowed: tuple[float, float], enough: bool
) -> Check:
    """Judge the entries of `ratios` that `subjects` names."""
    bounds = ratios.interval(CONFIDENCE)
    judged = [index for index in subjects if not np.isnan(bounds.value[index])]
    if not judged:
        return Check(name, "undecided", np.nan, (0.0, np.inf), allowed, "the data cannot judge this")
    failed = (bounds.high < allowed[0]) | (bounds.low > allowed[1])
    within = (bounds.value >= allowed[0]) & (bounds.value <= allowed[1])
    with np.errstate(divide="ignore"):
        worst = max(judged, key=lambda i: (failed[i], not within[i], abs(np.log(bounds.value[i]))))
    outcome: Outcome = "undecided"
    if enough and (failed[worst] or within[worst]):
        outcome = "failed" if failed[worst] else "passed"
    value, low, high = (float(x[worst]) for x in (bounds.value, bounds.low, bounds.high))
    return Check(
        name, outcome, value, (low, high), allowed, f"{subjects[worst]} is {times(value)} the reference's"
    )
