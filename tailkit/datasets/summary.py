"""A set of records in a few numbers, and the records worth a look."""

from dataclasses import dataclass

import numpy as np

from tailkit.observables import Observable, extreme_cutoff
from tailkit.records import Records, batch_slices


@dataclass(frozen=True)
class Moments:
    """The kurtosis is 3 for a Gaussian, and NaN for a constant. With no value at all, everything is NaN."""

    count: int
    mean: float
    std: float
    kurtosis: float
    minimum: float
    maximum: float


@dataclass(frozen=True, eq=False)
class Summary:
    """`typical` and `most_extreme` are indices of records: of median severity, and of the greatest."""

    values: Moments
    observed: Moments
    is_extreme: np.ndarray
    typical: np.ndarray
    most_extreme: np.ndarray


def summarise(records: Records, observable: Observable, examples: int = 3) -> Summary:
    severity = observable.severity(records.values) if records.severity is None else records.severity
    ranked = np.argsort(severity, kind="stable")
    middle = max(0, (len(ranked) - examples) // 2)
    return Summary(
        _moments(records.values, Observable("value")),
        _moments(records.values, observable),
        severity > extreme_cutoff(severity),
        ranked[middle : middle + examples],
        ranked[::-1][:examples],
    )


def _moments(values: np.ndarray, observable: Observable) -> Moments:
    def observed(rows: slice) -> np.ndarray:
        found = observable.of(values[rows]).ravel()
        return found[~np.isnan(found)] if observable.kind == "wave_height" else found

    batches = list(batch_slices(values))
    parts = [(len(x), x.sum(), x.min(), x.max()) for x in map(observed, batches) if len(x)]
    if not parts:
        return Moments(0, *[np.nan] * 5)
    counts, sums, lows, highs = zip(*parts, strict=True)
    count, mean, low, high = sum(counts), sum(sums) / sum(counts), min(lows), max(highs)
    if low == high:
        return Moments(count, float(low), 0.0, np.nan, float(low), float(high))
    second = fourth = 0.0
    for x in map(observed, batches):
        # In units of the range, fourth powers neither overflow nor vanish.
        squares = np.square((x - mean) / (high - low))
        second, fourth = second + squares.sum() / count, fourth + squares @ squares / count
    return Moments(count, *map(float, (mean, np.sqrt(second) * (high - low), fourth / second**2, low, high)))
