"""The auto model's last step: bring its tails to the training set's, as far as that set can tell.

A small network gets the shape of an extreme event about right and its size only roughly. So for the values
and for the increments at several lags, the quantiles of a trial batch are set beside the training set's.
Their difference is smoothed by a Gaussian process whose noise is the sampling error of both, which leaves
the model alone where the training set is too thin to contradict it. A few rounds of monotone maps then move
the batch to those quantiles. Each later record goes through the same maps.
"""

from dataclasses import dataclass, field
from itertools import product
from typing import Self

import numpy as np
from scipy import linalg, optimize, special

from tailkit.progress import Progress, silent

_SCORES = np.linspace(-5, 5, 41)
"""The normal scores at which quantiles are matched."""
_ROUNDS = 3
_DAMPING = 0.75
_FEWEST_GROUPS = 4
_FEWEST_FOR_COVARIANCE = 30
_FEWEST_VALUES = 6
_BENDS = {0.0: 3, 0.25: 1, 0.5: 1, 0.75: 1, 1.0: 1}
"""How far before the last supported score the gap may start to grow, with each choice's prior weight."""
_BEND_LENGTH = 0.5
_BOTH_ENDS = 0.8
"""The prior correlation between how much the upper and the lower tail bend outwards."""
_TREND = 0.2
"""The prior sd of the trend in the log of a quantile, at a normal score of 4."""
_FAR = 1e6


@dataclass(frozen=True, eq=False)
class Calibration:
    """Maps applied in order. Map i adds `shifts[i]`, given at `knots[i]`, to the increments at the lag
    `targets[i, 1]` of the channel `targets[i, 0]`. A lag of 0 stands for the values themselves.

    `floors` is the conditioning's, and is empty unless a channel is skewed.
    """

    targets: np.ndarray
    knots: np.ndarray
    shifts: np.ndarray
    floors: np.ndarray = field(default_factory=lambda: np.empty((0, 2)))

    @classmethod
    def fit(
        cls,
        trial: np.ndarray,
        training: np.ndarray,
        groups: np.ndarray,
        lags: list[int],
        floors: np.ndarray,
        progress: Progress = silent,
    ) -> Self:
        """Both sets are standardised records × samples × channels. `trial` is calibrated in place."""
        targets = list(product(range(trial.shape[2]), lags))
        wanted: dict[tuple[int, int], np.ndarray] = {}
        knots: list[np.ndarray] = []
        shifts = []
        work = len(targets) * (2 + _ROUNDS)
        for channel, lag in targets:
            progress(2 * len(wanted) / work, "Calibrating the tails")
            wanted[channel, lag] = _wanted_quantiles(
                _increments(trial[..., channel], lag), _increments(training[..., channel], lag), groups
            )
        for channel, lag in targets * _ROUNDS:
            progress((2 * len(targets) + len(knots)) / work, "Calibrating the tails")
            current = _quantiles(_increments(trial[..., channel], lag))
            shift = (wanted[channel, lag] - current) * (_DAMPING if lag else 1)
            # Past the last quantile, the map goes on stretching by the same factor.
            ends = current[[0, -1]] - np.median(current)
            stretch = shift[[0, -1]] / np.where(ends == 0, np.inf, ends)
            far = np.array([-_FAR, _FAR])
            knots.append(np.insert(current, [0, len(current)], current[[0, -1]] + far))
            shifts.append(np.insert(shift, [0, len(shift)], shift[[0, -1]] + far * np.maximum(stretch, -1)))
            _move(trial[..., channel], lag, knots[-1], shifts[-1], *floors[channel : channel + 1].flat)
        return cls(np.array(targets * _ROUNDS), np.array(knots), np.array(shifts), floors)

    def apply(self, standard: np.ndarray) -> None:
        """Calibrate records in place."""
        for (channel, lag), knots, shifts in zip(self.targets, self.knots, self.shifts, strict=True):
            _move(standard[..., channel], lag, knots, shifts, *self.floors[channel : channel + 1].flat)
        for channel, (origin, knee) in enumerate(self.floors):
            if knee:
                height = (standard[..., channel] - origin) / knee
                standard[..., channel] = origin + knee * np.maximum(height, np.tanh(height))


def calibrated_lags(length: int, tau: int) -> list[int]:
    """Powers of two, then the values, then τ, which comes last so as to be matched best."""
    powers = [lag for lag in (128, 64, 32, 16, 8, 4, 2, 1) if lag <= length // 4 and lag != tau]
    return [*powers, 0, tau] if powers and tau < length else [*powers, 0]


def _increments(values: np.ndarray, lag: int) -> np.ndarray:
    return values[:, lag:] - values[:, :-lag] if lag else values


def _move(
    values: np.ndarray, lag: int, knots: np.ndarray, shifts: np.ndarray, origin: float = 0, knee: float = 0
) -> None:
    """Change each increment by moving its two ends apart, which keeps the change local.

    In skewed data an end near the floor moves less, or a flood's rise would be preceded by a plunge.
    """
    later = earlier = np.interp(_increments(values, lag), knots, shifts / 2 if lag else shifts)
    if lag and knee:
        room = 1 + np.maximum((values - origin) / knee, 0)
        ratio = room[:, lag:] / room[:, :-lag]
        later, earlier = later * np.minimum(ratio, 1), earlier / np.maximum(ratio, 1)
    values[:, lag:] += later
    if lag:
        values[:, :-lag] -= earlier


def _resolved_scores(count: int) -> np.ndarray:
    """`_SCORES`, held at the last level that `count` values can resolve."""
    limit = max(-special.ndtri(min(_FEWEST_VALUES / count, 0.25)), 0)
    return np.clip(_SCORES, -limit, limit)


def _quantiles(values: np.ndarray) -> np.ndarray:
    ordered = np.sort(values.astype(np.float32), axis=None)
    return ordered[(special.ndtr(_resolved_scores(values.size)) * values.size).astype(int)].astype(np.float64)


def _wanted_quantiles(trial: np.ndarray, training: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """The trial batch's quantiles, corrected by what the training set can show."""
    have, seen = _quantiles(trial), _quantiles(training)
    centre = seen[len(seen) // 2]
    scale = np.mean(np.abs(training - centre)) or 1.0
    have_log, seen_log = np.arcsinh((have - centre) / scale), np.arcsinh((seen - centre) / scale)

    training_noise, supported = _score_covariance(training, groups, seen)
    trial_noise, resolved = _score_covariance(trial, np.arange(len(trial)), have)
    used = supported & resolved
    if used.sum() < 3:
        return have
    slope = np.gradient(have_log + seen_log, _SCORES)[used] / 2
    noise = (training_noise + trial_noise)[np.ix_(used, used)] * np.outer(slope, slope)
    correction = _smoothed((seen_log - have_log)[used], _SCORES[used], noise, _resolved_scores(trial.size))
    return centre + scale * np.sinh(optimize.isotonic_regression(have_log + correction).x)


def _score_covariance(
    values: np.ndarray, groups: np.ndarray, quantiles: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The sampling covariance of the normal scores at these quantiles, and which are well supported."""
    _, group = np.unique(groups, return_inverse=True)
    if group.max() < _FEWEST_FOR_COVARIANCE:
        group = np.arange(len(values))
    ordered = np.sort(values.astype(np.float32), axis=1)
    edges = quantiles.astype(np.float32)
    below = np.array([np.searchsorted(row, edges[_SCORES < 0], "right") for row in ordered])
    above = ordered.shape[1] - np.array([np.searchsorted(row, edges[_SCORES >= 0]) for row in ordered])
    beyond = np.zeros((group.max() + 1, len(edges)))
    np.add.at(beyond, group, np.hstack([below, above]))
    expected = np.outer(np.bincount(group) / len(group), beyond.sum(axis=0))
    density = np.exp(-(_SCORES**2) / 2) / np.sqrt(2 * np.pi)
    # With tied values more lies beyond a quantile than its level says, so errors are taken as relative.
    relative = (beyond - expected) / beyond.sum(axis=0) * special.ndtr(-np.abs(_SCORES))
    errors = relative / density * np.where(_SCORES < 0, -1, 1)
    enough = np.count_nonzero(beyond, axis=0) >= min(_FEWEST_GROUPS, len(beyond))
    return errors.T @ errors, enough & (_resolved_scores(values.size) == _SCORES)


def _smoothed(gaps: np.ndarray, scores: np.ndarray, noise: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    """The posterior mean at the scores `wanted`, averaged over priors by how well each explains the gaps.

    A prior is a Matérn process, held level past the last gap. It may add a bend close to the end, and a
    trend that steepens outwards, which is how a network that saw few extremes falls short.
    """
    top, count = np.abs(scores).max(), len(scores)
    # Each kernel's first rows are at the gaps, and the rest at the wanted scores.
    both = np.append(scores, wanted)
    distances = np.sqrt(3) * np.abs(np.clip(both, scores[0], scores[-1])[:, None] - scores)

    def widening(profile: np.ndarray) -> np.ndarray:
        """A tail that is too light has gaps of opposite signs at its two ends."""
        sides = np.sign(np.outer(both, scores))
        return np.outer(profile, profile[:count]) * np.maximum(sides, _BOTH_ENDS * sides)

    materns = [(1 + distances / reach) * np.exp(-distances / reach) for reach in (1, 3, 8)]
    bends = {s: widening(np.clip(np.abs(both) - top + s, 0, _BEND_LENGTH) * (s > 0)) for s in _BENDS}
    trend = widening(_TREND * (np.minimum(np.abs(both), top + 1) / 4) ** 4)

    # An estimated covariance is too sure of the directions that the sample happened to miss.
    noise = noise + np.diag(0.2 * np.diag(noise) + 1e-6)
    evidence, means = [], []
    for size, matern, start, trends in product((0.07, 0.25, 0.8, 3), materns, _BENDS, (0, 1)):
        prior = size**2 * matern + bends[start] + trends * trend
        for roughness in (0, 0.03, 0.15):
            factor = linalg.cho_factor(prior[:count] + noise + roughness**2 * np.eye(count))
            weights = linalg.cho_solve(factor, gaps)
            evidence.append(-gaps @ weights / 2 - np.log(np.diag(factor[0])).sum() + np.log(_BENDS[start]))
            means.append(prior[count:] @ weights)
    return special.softmax(evidence) @ np.array(means)
