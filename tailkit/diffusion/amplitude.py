"""The law of a record's amplitude, with a tail that goes past the largest one seen."""

import numpy as np
from scipy import special

SCORES = np.linspace(-7, 7, 281)
"""A law is stored as its log quantiles at these normal scores."""

# Prentice's shape of the generalised gamma family: 0 is the log-normal law and 1 is Weibull's.
# Those two are common in nature, and together get as much prior weight as all other shapes.
_SHAPES = np.linspace(-1, 3, 41) + 0.02 * (np.arange(41) == 10)
_PRIOR = 1 / len(_SHAPES) + 0.5 * np.isin(np.arange(41), (10, 20))
_WORST_FIT = 0.9
"""Anderson–Darling's statistic, near its 2.5 % point for a family with two fitted parameters."""
_MOST_FITTED = 2000
_TAIL_SHARE = 0.2


def fit_amplitudes(amplitudes: np.ndarray) -> tuple[np.ndarray, str]:
    """Log quantiles at `SCORES`, and the law's name.

    A family with few parameters says the most about the tail of a small set, so it is used where it fits.
    """
    logs = np.sort(np.log(amplitudes))
    centre, spread = logs.mean(), logs.std()
    if spread < 1e-6:
        return np.full(len(SCORES), centre), "a constant"
    count = min(len(logs), _MOST_FITTED)
    thinned = logs[((np.arange(count) + 0.5) * len(logs) / count).astype(int)]
    fits = [_generalised_gamma((thinned - centre) / spread, shape) for shape in _SHAPES]
    likelihoods, tables = map(np.array, zip(*fits, strict=True))
    table = centre + spread * special.softmax(likelihoods * len(logs) + np.log(_PRIOR)) @ tables
    if _anderson_darling(np.interp(logs, table, SCORES)) < _WORST_FIT:
        return table, "a fitted generalised gamma law"
    return _with_weibull_tail(logs), "the training set's own law with a fitted tail"


def _generalised_gamma(logs: np.ndarray, shape: float) -> tuple[float, np.ndarray]:
    """The best mean log likelihood and its log quantiles, for a^power ~ Gamma(k = shape⁻²) at any scale."""
    k = shape**-2
    powers = np.sign(shape) * np.sqrt(special.polygamma(1, k)) * np.geomspace(0.6, 1.6, 81)
    log_means = special.logsumexp(powers[:, None] * logs, axis=1) - np.log(len(logs))
    likelihoods = (
        np.log(np.abs(powers)) + k * (np.log(k) - log_means + powers * logs.mean() - 1) - special.gammaln(k)
    )
    best, scores = likelihoods.argmax(), np.sign(shape) * SCORES
    lower, upper = (
        special.gammaincinv(k, special.ndtr(scores)),
        special.gammainccinv(k, special.ndtr(-scores)),
    )
    return likelihoods[best], (np.log(np.where(scores < 0, lower, upper) / k) + log_means[best]) / powers[
        best
    ]


def _anderson_darling(scores: np.ndarray) -> float:
    weights = 2 * np.arange(len(scores)) + 1
    return float(
        -len(scores) - np.mean(weights * (special.log_ndtr(scores) + special.log_ndtr(-scores[::-1])))
    )


def _with_weibull_tail(logs: np.ndarray) -> np.ndarray:
    """The observed quantiles, and above them ln a linear in ln(−ln P(A > a))."""
    count = len(logs)
    rarity = np.log(-np.log1p(-(np.arange(count) + 0.5) / count))
    wanted = np.log(-special.log_ndtr(-SCORES))
    first = count - 1 - max(1, min(int(_TAIL_SHARE * count), int(2 * np.sqrt(count))))
    slope = np.sum(logs[first:] - logs[first]) / np.sum(rarity[first:] - rarity[first])
    tail = logs[first] + slope * (wanted - rarity[first])
    return np.where(wanted > rarity[first], tail, np.interp(wanted, rarity, logs))
