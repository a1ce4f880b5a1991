"""Finding bursts of equal length that were joined end to end, with no times to tell them apart."""

import math

import numpy as np

_SHORTEST, _MOST = 64, 5000
_FALSE_ALARM = 1e-5


def burst_length(series: np.ndarray) -> int:
    """The length of each burst, or 0 if the series is not three or more of them.

    A join is a step out of line with the steps on either side. Only lengths that divide the series
    are tried, and Fisher's test must find their joins unlike its other steps.
    """
    size = len(series)
    counts = [count for count in range(3, min(_MOST, size // _SHORTEST) + 1) if size % count == 0]
    if not counts:
        return 0
    usual = np.sort(_misfit(series, np.arange(2, size - 1, size // 20_000 | 1)))
    surprise = {}
    for count in counts:
        joins = _misfit(series, np.arange(1, count) * (size // count))
        chances = (len(usual) - np.searchsorted(usual, joins) + 1) / (len(usual) + 1)
        if np.sort(chances)[len(chances) // 2] < 0.02:
            # Chernoff's bound on the gamma law of Fisher's statistic.
            mean = float(-np.log(chances).mean())
            surprise[size // count] = len(joins) * (mean - 1 - math.log(mean))
    best = max(surprise, key=surprise.__getitem__, default=0)
    return best if best and surprise[best] > -math.log(_FALSE_ALARM) else 0


def _misfit(series: np.ndarray, firsts: np.ndarray) -> np.ndarray:
    """How far the step onto each of these samples is out of line. A spike, which steps back, scores 0."""
    with np.errstate(over="ignore", invalid="ignore"):
        before, step, after = np.diff(series[firsts + np.arange(-2, 2)[:, None]].astype(np.float64), axis=0)
        is_spike = np.minimum(abs(step + before), abs(step + after)) < abs(step) / 4
        return np.nan_to_num(np.minimum(abs(step - before), abs(step - after)) * ~is_spike)
