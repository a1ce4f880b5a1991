"""Measurements that say whether a simulated set is what it claims to be, with errors across its groups."""

from dataclasses import dataclass

import numpy as np

from tailkit import cache
from tailkit.cache import Arrays
from tailkit.observables import Observable
from tailkit.records import Records


@dataclass(frozen=True)
class Curve:
    """An estimate at each lag, and its standard error: NaN where there is only one group."""

    lags: np.ndarray
    value: np.ndarray
    error: np.ndarray


def standard_error(by_group: np.ndarray) -> np.ndarray:
    """Of the mean over the first axis."""
    if len(by_group) < 2:
        return np.full(by_group.shape[1:], np.nan)
    return by_group.std(axis=0, ddof=1) / np.sqrt(len(by_group))


def flatness(records: Records, lags: tuple[int, ...]) -> Curve:
    """⟨Δτ⁴⟩/⟨Δτ²⟩² at these lags, in samples. It is 3 for a Gaussian process."""

    def compute() -> Arrays:
        by_record = np.concatenate([_moments(batch.values, lags) for batch in records.batches()])
        labels, group = np.unique(records.groups, return_inverse=True)
        sums = np.zeros((len(labels), *by_record.shape[1:]))
        np.add.at(sums, group, by_record)
        weight, second, fourth = np.moveaxis(sums, 1, 0)
        value = weight.mean(axis=0) * fourth.mean(axis=0) / second.mean(axis=0) ** 2
        influence = weight / weight.mean(axis=0) + fourth / fourth.mean(axis=0)
        influence -= 2 * second / second.mean(axis=0)
        return {"value": value, "error": value * standard_error(influence)}

    key = ["flatness", 1, lags, records.fingerprint, cache.fingerprint(records.groups)]
    return Curve(np.array(lags), **cache.cached(key, compute))


def _moments(values: np.ndarray, lags: tuple[int, ...]) -> np.ndarray:
    """The increments' moments of order 0, 2 and 4, as records × 3 × lags."""
    moments = np.ones((len(values), 3, len(lags)))
    for column, lag in enumerate(lags):
        squares = Observable(tau=lag).of(values).reshape(len(values), -1)
        squares *= squares
        moments[:, 1, column] = squares.mean(axis=1)
        moments[:, 2, column] = np.vecdot(squares, squares) / squares.shape[1]
    return moments


def correlation_within_groups(records: Records, size: int) -> Curve:
    """The correlation between records of one group that stand 1, 2, … places apart.

    The groups are runs of `size` records. An incomplete one at the end is left out.
    """
    whole = len(records) // size
    if whole == 0:
        return Curve(*np.empty((3, 0)))
    runs = records.points[: whole * size].reshape(whole, size, -1)
    matrices = np.array([np.corrcoef(run) for run in runs])
    lags = np.arange(1, size)
    by_group = np.column_stack([matrices.diagonal(lag, 1, 2).mean(axis=1) for lag in lags])
    return Curve(lags, by_group.mean(axis=0), standard_error(by_group))
