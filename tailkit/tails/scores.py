"""Two scores beside reach: the mean squared logarithmic error, and the error in the tail's shape alone."""

from dataclasses import dataclass

import numpy as np

from tailkit.tails.curves import quantiles
from tailkit.tails.reach import LEAST_GROUPS, Levels
from tailkit.tails.resampling import Estimate
from tailkit.tails.summary import Summary

MSLE_LEVELS = (np.arange(100) + 0.5) / 2000
TAIL_BEGINS = 1e-2


@dataclass(frozen=True)
class Scalar:
    """An estimate with its 95 % interval."""

    value: float
    low: float
    high: float


@dataclass(frozen=True)
class Shape:
    """Multiply the set's exceedance by `1 / weight`, and it is within `factor` of the reference's.

    That holds from 1e-2 to `down_to`, where either set runs short of events. A factor of 1 is the right
    shape, whatever the weight; it is infinite if the set's tail ends early.
    """

    factor: Scalar
    weight: float
    down_to: float


def msle(summary: Summary, levels: Levels) -> Scalar | None:
    """The mean of (ln quantile − ln reference quantile)² at 100 midpoints of the top 5 % of magnitudes.

    None if some of the reference's quantiles there are zero, or if the set is empty.
    """
    own, truth = (quantiles(s, levels.side, MSLE_LEVELS) for s in (summary, levels.reference))
    if not (truth.value > 0).all() or not summary.totals.any():
        return None
    with np.errstate(all="ignore"):
        value, draws = (np.log(a / b) ** 2 for a, b in ((own.value, truth.value), (own.low, truth.low)))
    return _scalar(value.mean(), draws.mean(axis=1))


def shape(summary: Summary, levels: Levels) -> Shape | None:
    """None if fewer than three levels of the tail can be judged."""
    own, truth = (s.exceedance(levels.side, levels.thresholds) for s in (summary, levels.reference))
    events = truth.mean * own.totals.sum() / np.maximum(truth.clump, 1)
    tail = np.logical_and.accumulate(events >= LEAST_GROUPS) & (levels.probabilities <= TAIL_BEGINS * 1.01)
    if np.count_nonzero(tail) < 3:
        return None
    with np.errstate(all="ignore"):
        ratios = np.vstack([own.mean / truth.mean, own.estimate().low / truth.estimate().low])[:, tail]
        factors = np.sqrt(ratios.max(axis=1) / ratios.min(axis=1))
    weight = float(np.sqrt(ratios[0].max() * ratios[0].min()))
    return Shape(_scalar(factors[0], factors[1:]), weight, float(levels.probabilities[tail][-1]))


def _scalar(value: float, draws: np.ndarray) -> Scalar:
    rows = np.nan_to_num(np.append(value, draws)[:, None], nan=np.inf, posinf=np.inf)
    bounds = Estimate(rows[0], rows[1:], rows[1:]).interval()
    return Scalar(bounds.value.item(), bounds.low.item(), bounds.high.item())
