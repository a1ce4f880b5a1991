"""What can be had with no model, and what chance alone does to a score."""

from dataclasses import dataclass

import numpy as np

from tailkit.tails.measured import Measured
from tailkit.tails.pareto import ParetoTail, fit_pareto
from tailkit.tails.reach import Levels, Score, judged_levels, score, score_curve
from tailkit.tails.resampling import HALF, SURROGATE
from tailkit.tails.sets import SAMPLE_RECORDS, SAMPLE_VALUES, Batch, RecordSet, deferred
from tailkit.tails.spectrum import cosine_power
from tailkit.tails.summary import Summary


@dataclass(frozen=True, eq=False)
class Baselines:
    """A Pareto fit and a Gaussian surrogate of the training set, and the reference against itself.

    With no training set, the reference is fitted. `half` is scored on the `other_half`'s levels.
    """

    pareto: ParetoTail | None
    pareto_score: Score | None
    surrogate: Measured
    surrogate_score: Score
    half: Summary
    other_half: Levels
    half_score: Score


def baselines(known: Measured, levels: Levels) -> Baselines:
    pareto = fit_pareto(known.summary, levels.side)
    logarithmic = known.summary.observable.kind == "log_return"
    surrogate = known.alike(gaussian_surrogate(known.summary.records, logarithmic), SURROGATE)
    half = levels.reference.half(1, HALF)
    other_half = judged_levels(levels.reference.half(0, levels.reference.stream), levels.side)
    return Baselines(
        pareto,
        score_curve(pareto.exceedance(levels.thresholds), levels) if pareto else None,
        surrogate,
        score(surrogate.summary, levels),
        half,
        other_half,
        score(half, other_half),
    )


def gaussian_surrogate(records: RecordSet, logarithmic: bool = False) -> RecordSet:
    """Gaussian records with the set's mean and spectrum, or with those of its logarithm."""
    count = max(64, min(SAMPLE_RECORDS, SAMPLE_VALUES // records.record_size))

    def make() -> Batch:
        from scipy.fft import idct

        values = records.sample.pick(records.sample.count)[0].astype(np.float64)
        values = np.log(values) if logarithmic else values
        mean = values.mean(axis=(0, 1))
        coefficients = np.random.default_rng(0).standard_normal((count, *records.shape))
        coefficients *= np.sqrt(cosine_power(values - mean).mean(axis=0))
        surrogate = idct(coefficients, axis=1, norm="ortho", overwrite_x=True) + mean
        return np.exp(surrogate) if logarithmic else surrogate, np.arange(count)

    return deferred(count, make, records.derived("surrogate", logarithmic))
