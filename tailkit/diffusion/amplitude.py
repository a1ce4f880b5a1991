"""The law of a record's amplitude, with a tail that goes past the largest one seen."""

import numpy as np
from scipy import special, stats

SCORES = np.linspace(-7, 7, 281)
"""A law is stored as its log quantiles at these normal scores."""

_FAMILIES = {"Weibull": stats.weibull_min, "gamma": stats.gamma, "log-normal": stats.lognorm}
_WORST_FIT = 0.9
"""Anderson–Darling's statistic, near its 2.5 % point for a family with two fitted parameters."""
_TAIL_SHARE = 0.2


def fit_amplitudes(amplitudes: np.ndarray) -> tuple[np.ndarray, str]:
    """Log quantiles at `SCORES`, and the law's name.

    A two-parameter family says the most about the tail of a small set, so it is used where one fits.
    """
    logs = np.sort(np.log(amplitudes))
    centre, spread = logs.mean(), logs.std()
    if spread < 1e-6:
        return np.full(len(SCORES), centre), "a constant"
    ordered = np.exp(logs - centre)
    laws = {name: family(*family.fit(ordered, floc=0)) for name, family in _FAMILIES.items()}
    name = max(laws, key=lambda name: laws[name].logpdf(ordered).sum())
    if _anderson_darling(laws[name], ordered) < _WORST_FIT:
        lower, upper = laws[name].ppf(special.ndtr(SCORES)), laws[name].isf(special.ndtr(-SCORES))
        return centre + np.log(np.where(SCORES < 0, lower, upper)), f"a {name} law"
    return _with_weibull_tail(logs), "their own distribution with a fitted tail"


def _anderson_darling(law: stats.rv_continuous, ordered: np.ndarray) -> float:
    weights = 2 * np.arange(len(ordered)) + 1
    return float(-len(ordered) - np.mean(weights * (law.logcdf(ordered) + law.logsf(ordered)[::-1])))


def _with_weibull_tail(logs: np.ndarray) -> np.ndarray:
    """The observed quantiles, and above them ln a linear in ln(−ln P(A > a))."""
    count = len(logs)
    rarity = np.log(-np.log1p(-(np.arange(count) + 0.5) / count))
    wanted = np.log(-special.log_ndtr(-SCORES))
    first = count - 1 - max(1, min(int(_TAIL_SHARE * count), int(2 * np.sqrt(count))))
    slope = np.sum(logs[first:] - logs[first]) / np.sum(rarity[first:] - rarity[first])
    tail = logs[first] + slope * (wanted - rarity[first])
    return np.where(wanted > rarity[first], tail, np.interp(wanted, rarity, logs))
