"""The curves of a measured set, each with a 95 % band, in the data's units."""

from dataclasses import dataclass, replace

import numpy as np

from tailkit import cache
from tailkit.observables import Observable
from tailkit.tails.grid import just_below
from tailkit.tails.measured import Measured, Units
from tailkit.tails.resampling import (
    REFERENCE,
    TRAINING,
    Estimate,
    Interval,
    Tally,
    by_block,
    record_exceedance,
    record_quantiles,
)
from tailkit.tails.sets import BLOCKS, keep, usable
from tailkit.tails.summary import Summary


@dataclass(frozen=True, eq=False)
class Curve:
    """`off_axis` counts the values that lie outside a density's bins. They stay in its normalisation."""

    x: np.ndarray
    y: Interval
    off_axis: int = 0


def density(summary: Summary, edges: np.ndarray) -> Curve:
    """The PDF of the signed observable, on the grid's `bulk_edges` or `tail_edges`."""
    curve = _density(summary.histogram(edges), edges)
    return replace(curve, x=curve.x + summary.grid.centre)


def tail_thresholds(reference: Summary, side: str, training: Summary | None = None) -> np.ndarray:
    """The stretch of the grid's ladder from the bulk to well beyond the largest measured value."""
    grid = reference.grid
    first = max(grid.thresholds(side)[0] / 2, grid.scale / 300)
    last = max(np.abs(grid.tail_edges).max(), 1.2 * training.maxima(side).max() if training else 0)
    return grid.ladder[(grid.ladder >= first) & (grid.ladder <= last)]


def exceedance(summary: Summary, side: str, thresholds: np.ndarray) -> Curve:
    return Curve(thresholds, summary.exceedance(side, thresholds).estimate().interval())


def quantiles(summary: Summary, side: str, levels: np.ndarray) -> Estimate:
    """The magnitudes that shares `levels` of the values exceed, read off the grid's ladder."""
    ladder = summary.grid.ladder
    return summary.exceedance(side, ladder).estimate().inverse(ladder, levels)


def spanning_edges(low: float, high: float, bins: int, log: bool) -> np.ndarray:
    """Bins that include their upper edges, and between them hold both `low` and `high`."""
    if low == high:
        low, high = low - (abs(low) / 2 or 1), high + (abs(high) / 2 or 1)
    edges = (np.geomspace if log else np.linspace)(low, high, bins + 1)
    edges[0] = just_below(edges[0])
    return np.unique(edges)


def maximum_edges(reference: Measured, others: list[Measured]) -> tuple[np.ndarray, bool]:
    """Bins for the per-record maximum, and whether they are logarithmic."""
    truth = reference.summary.maxima(reference.side)
    pooled = np.concatenate([truth, *(other.summary.maxima(other.side) for other in others)])
    usual = np.quantile(truth, [0.01, 0.5, 0.99])
    log = bool(0 < 20 * usual[0] < usual[2])
    low = max(pooled[pooled > 0].min(), usual[0] / 10) if log else max(pooled.min(), min(0, truth.min()))
    high = min(pooled.max(), (100 if log else 5) * abs(usual[2]) or np.inf)
    return spanning_edges(low, high, int(np.clip(2 * len(truth) ** (1 / 3), 10, 40)), log), log


def record_density(values: np.ndarray, groups: np.ndarray, edges: np.ndarray, stream: int) -> Curve:
    """The PDF of one value a record."""
    beyond = record_exceedance(values, groups, edges, stream)
    return _density(replace(beyond, sums=-np.diff(beyond.sums, axis=1)), edges)


def maximum_density(measured: Measured, edges: np.ndarray) -> Curve:
    summary = measured.summary
    return record_density(summary.maxima(measured.side), summary.groups, edges, summary.stream)


def return_levels(measured: Measured, units: Units, periods: np.ndarray | None = None) -> Curve:
    """The magnitude that is exceeded once in each period, on average. A record counts as one event at most.

    If events come at the rate 1 / T, a record of duration D holds one with probability 1 − exp(−D / T).
    The periods are in the unit of the spacing. Beyond the set's own duration, the level is NaN.
    """
    summary, (shortest, longest) = measured.summary, return_periods(measured, units)
    periods = np.geomspace(shortest, longest, 40) if periods is None else periods
    shares = -np.expm1(-shortest / periods)
    levels = record_quantiles(
        summary.maxima(measured.side), summary.groups, shares, summary.stream
    ).interval()
    return Curve(periods, levels.scaled(np.where(periods <= longest, 1, np.nan)))


def return_periods(measured: Measured, units: Units) -> tuple[float, float]:
    """The shortest and the longest that a set can show: one record's duration, and all of theirs."""
    summary = measured.summary
    positions = summary.records.shape[0] - (summary.observable.tau if summary.observable.lagged else 0)
    # Overlapping windows show the same time again. Generated records do not.
    records = len(summary.groups) * (units.advance if summary.stream in (REFERENCE, TRAINING) else 1)
    return positions * units.spacing, positions * units.spacing * max(1, records)


def spectral_density(measured: Measured, units: Units) -> Curve:
    """Variance per unit of frequency, against cycles per unit of the spacing."""
    edges, variance = measured.spectrum.edges, measured.spectrum.variance
    step = 1 / (2 * edges[-1] * units.spacing)
    bands = variance.estimate(0.0).interval().scaled(measured.origin[1] ** 2 / (np.diff(edges) * step))
    return Curve((edges[1:-1] + edges[2:] - 1) / 2 * step, bands[1:])


def flatness(measured: Measured) -> Curve:
    """⟨Δτ⁴⟩ / ⟨Δτ²⟩² against τ in samples, on a sample of the records. It is 3 for Gaussian data."""
    records = measured.summary.records
    logarithmic = measured.summary.observable.kind == "log_return"
    length, spread = records.shape[0], 1.0 if logarithmic else measured.origin[1]
    lags = np.unique(np.geomspace(1, max(1, length // 2), 12).round().astype(int))[: length - 1]

    def compute() -> cache.Arrays:
        moments, totals = np.zeros((2, BLOCKS, len(lags))), np.zeros(BLOCKS)
        for batch in records.sample.read():
            values, groups = keep(batch, usable(batch[0], positive=logarithmic))
            totals += np.bincount(groups % BLOCKS, minlength=BLOCKS)
            for index, lag in enumerate(lags if len(values) else []):
                with np.errstate(over="ignore"):
                    increments = Observable("log_return" if logarithmic else "increment", lag).of(values)
                    squares = np.square(increments.reshape(len(values), -1) / spread)
                    per_record = np.stack([squares.mean(axis=1), np.square(squares).mean(axis=1)], axis=1)
                moments[:, :, index] += by_block(per_record, groups).T
        return {"moments": moments, "totals": totals}

    arrays = records.cached(["flatness", logarithmic, spread], compute)
    second, fourth = (
        Tally(sums, arrays["totals"], measured.summary.stream).estimate(0.0) for sums in arrays["moments"]
    )
    with np.errstate(over="ignore"):
        squared = Estimate(second.value**2, second.low**2, second.low**2)
    return Curve(lags, (fourth / squared).interval())


def nearness(measured: Measured) -> Curve:
    """The distance to the nearest training record, against the share of records that lie closer."""
    closer = np.linspace(0.02, 0.9, 45)
    return Curve(closer, record_quantiles(*measured.nearest, 1 - closer, measured.summary.stream).interval())


def examples(measured: Measured) -> np.ndarray:
    """A typical record and the most severe one, of the set's sample; the first channel. May be empty."""
    summary = measured.summary
    values, _ = summary.records.sample.pick(summary.records.sample.count)
    values = values[usable(values, positive=summary.observable.kind == "log_return")]
    if len(values):
        with np.errstate(over="ignore", invalid="ignore"):
            values = values[np.argsort(summary.observable.severity(values))[[len(values) // 2, -1]]]
    return np.atleast_3d(values)[:, :, 0]


def _density(shares: Tally, edges: np.ndarray) -> Curve:
    widths = np.diff(edges)
    outside = round(shares.totals.sum() - shares.sums.sum())
    return Curve(edges[:-1] + widths / 2, shares.estimate().interval().scaled(1 / widths), outside)
