"""A generalised Pareto law fitted to a set's tail: the classical way to see beyond the data."""

from dataclasses import dataclass

import numpy as np

from tailkit.tails.curves import Curve
from tailkit.tails.resampling import Estimate, block_weights
from tailkit.tails.summary import Summary

LEAST_EXCESSES = 30


@dataclass(frozen=True, eq=False)
class ParetoTail:
    """P(X > threshold + y) = share · (1 + ξ y / σ)^(−1 / ξ).

    `share`, `xi` and `sigma` are columns: the fit to the set, then the fit to each resampling of it.
    """

    summary: Summary
    side: str
    threshold: float
    share: np.ndarray
    xi: np.ndarray
    sigma: np.ndarray

    def exceedance(self, thresholds: np.ndarray) -> Estimate:
        """The fitted law beyond its threshold, and the set itself below."""
        counted = self.summary.exceedance(self.side, thresholds)
        below = np.vstack([counted.mean, counted.estimate().low])
        rows = np.where(thresholds < self.threshold, below, self.survival(thresholds))
        return Estimate(rows[0], rows[1:], rows[1:])

    def survival(self, thresholds: np.ndarray) -> np.ndarray:
        excess = np.maximum(thresholds - self.threshold, 0)
        with np.errstate(divide="ignore"):
            return self.share * np.exp(-np.log1p(np.maximum(self.xi * excess / self.sigma, -1)) / self.xi)


def fit_pareto(summary: Summary, side: str) -> ParetoTail | None:
    """Maximum likelihood on the top 1 % of values (up to 10 % of a small set); None if they are too few.

    For a given θ = ξ / σ the best ξ is the mean of ln(1 + θ y) (Grimshaw, 1993). That is linear in the
    counts, so one product gives the likelihood of every θ in every resampling.
    """
    ladder = summary.grid.ladder
    beyond = summary.exceedance(side, ladder)
    first = np.argmax(beyond.mean <= np.clip(1000 / beyond.totals.sum(), 0.01, 0.1))
    counts = -np.diff(beyond.sums[:, first:], axis=1)
    occupied = counts.any(axis=0)
    if counts.sum() < LEAST_EXCESSES or occupied.sum() < 3:
        return None
    counts = counts[:, occupied]
    excess = ((ladder[first:-1] + ladder[first + 1 :]) / 2 - ladder[first])[occupied]
    typical = np.average(excess, weights=counts.sum(axis=0))
    bounded = np.concatenate([np.geomspace(1e-3, 0.05, 20) - 1, np.linspace(-0.94, -0.01, 94)]) / excess[-1]
    theta = np.concatenate([bounded, np.geomspace(1e-3, 1e4, 400) / typical])
    weights = np.vstack([np.ones(len(counts)), block_weights(summary.stream)[0]])
    drawn = weights @ counts
    xi = drawn @ np.log1p(np.outer(excess, theta)) / drawn.sum(axis=1, keepdims=True)
    best = np.where(xi > -1, -np.log(xi / theta) - xi, -np.inf).argmax(axis=1, keepdims=True)
    xi = np.take_along_axis(xi, best, axis=1)
    share = (weights @ beyond.sums[:, first] / (weights @ beyond.totals))[:, None]
    return ParetoTail(summary, side, float(ladder[first]), share, xi, xi / theta[best])


def pareto_density(summary: Summary, edges: np.ndarray) -> Curve:
    """The PDF of a fit to each tail, and NaN between them."""
    rows = np.full((1, len(edges) - 1), np.nan)
    for side, outwards in (("upper", edges), ("lower", -edges)):
        if (tail := fit_pareto(summary, side)) is not None:
            fitted = np.minimum(outwards[:-1], outwards[1:]) >= tail.threshold
            rows = np.where(fitted, np.abs(np.diff(tail.survival(outwards))) / np.diff(edges), rows)
    draws = rows[1:] if len(rows) > 1 else rows
    return Curve(
        (edges[:-1] + edges[1:]) / 2 + summary.grid.centre, Estimate(rows[0], draws, draws).interval()
    )
