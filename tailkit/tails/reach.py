"""Reach: the smallest probability down to which a set's exceedance stays within a factor of 2."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from tailkit.tails.resampling import Estimate, Interval, ratio
from tailkit.tails.summary import Summary

FACTOR = 2.0
LEAST_GROUPS = 20

type Limit = Literal["model", "reference", "generated"]


@dataclass(frozen=True, eq=False)
class Levels:
    """The levels that a reference can judge: those that at least 20 of its groups exceed."""

    reference: Summary
    side: str
    probabilities: np.ndarray
    thresholds: np.ndarray
    groups: np.ndarray

    def __len__(self) -> int:
        return len(self.probabilities)

    def at(self, depth: int) -> float | None:
        """The last of the first `depth` levels."""
        return float(self.probabilities[depth - 1]) if depth else None


@dataclass(frozen=True, eq=False)
class Score:
    """How far one set follows the reference.

    Attributes:
        reach: None if the first level fails, or if no level can be judged.
        interval: the 95 % interval of the reach, commoner end first. It ends where the levels do.
        limit: what stops the score: the model, or the size of the reference or of the scored set.
        ratio: the set's exceedance over the reference's at each level, with its 95 % interval.
        depths: the number of levels passed in each resampling.
    """

    reach: float | None
    interval: tuple[float | None, float | None]
    limit: Limit
    ratio: Interval
    depths: np.ndarray


def judged_levels(reference: Summary, side: str) -> Levels:
    thresholds = reference.grid.thresholds(side)
    groups = reference.groups_beyond(side, thresholds)
    judged = groups >= LEAST_GROUPS
    return Levels(reference, side, reference.grid.levels[judged], thresholds[judged], groups[judged])


def score(summary: Summary, levels: Levels, *, fixed: bool = False) -> Score:
    """Score the source of a set or, if `fixed`, the very set: then only the reference is uncertain."""
    own, truth = (s.exceedance(levels.side, levels.thresholds) for s in (summary, levels.reference))
    drawn_ratios = ratio(own, truth)
    ratios, wide = drawn_ratios.interval(), drawn_ratios.interval(0.99)
    depth = _depth(_within(ratios.value))
    limit: Limit = "reference"
    if depth < len(levels):
        # Size is to blame only if a perfect generator could have missed by as much, here and further out.
        if not (wide.low[depth] <= 1 <= wide.high[depth] and _may_be_within(wide).all()):
            limit = "model"
        elif own.totals.sum() <= truth.totals.sum():
            limit = "generated"

    drawn = own.mean[None] if fixed else own.estimate().low
    true_estimate = truth.estimate()
    bounds = (Estimate(own.mean, drawn, drawn) / true_estimate).interval() if fixed else ratios
    with np.errstate(all="ignore"):
        depths = np.logical_and.accumulate(_within(drawn / true_estimate.low), axis=1).sum(axis=1)
    return Score(levels.at(depth), reach_interval(bounds, levels), limit, ratios, depths)


def score_curve(exceedance: Estimate, levels: Levels) -> Score:
    """Score a fitted law, given its exceedance at the levels' thresholds."""
    drawn = exceedance / levels.reference.exceedance(levels.side, levels.thresholds).estimate()
    ratios = drawn.interval()
    depth = _depth(_within(ratios.value))
    depths = np.logical_and.accumulate(_within(drawn.low), axis=1).sum(axis=1)
    limit: Limit = "reference" if depth == len(levels) else "model"
    return Score(levels.at(depth), reach_interval(ratios, levels), limit, ratios, depths)


def reach_interval(ratios: Interval, levels: Levels) -> tuple[float | None, float | None]:
    """From as far as every ratio is surely within the factor, to as far as none is surely outside it."""
    surely = _within(ratios.low) & _within(ratios.high)
    return levels.at(_depth(surely)), levels.at(_depth(_may_be_within(ratios)))


def gain_interval(model: Score, training: Score) -> tuple[float, float]:
    """Decades by which the model reaches further than the training set, against the same resamplings."""
    low, high = np.quantile(model.depths - training.depths, [0.025, 0.975], method="nearest") / 4
    return float(low), float(high)


def _within(ratios: np.ndarray) -> np.ndarray:
    return (ratios >= 1 / FACTOR) & (ratios <= FACTOR)


def _may_be_within(ratios: Interval) -> np.ndarray:
    return (ratios.high >= 1 / FACTOR) & (ratios.low <= FACTOR) & ~np.isnan(ratios.value)


def _depth(passed: np.ndarray) -> int:
    return int(np.logical_and.accumulate(passed).sum())
