"""The correlation dimension of Grassberger and Procaccia: the slope of log C against log δ.

C(δ) is the share of the pairs of distinct records closer than δ. A sweep has already counted them.
"""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike

from tailkit.errors import InputError
from tailkit.geometry.sweeps import Sweep, sweep
from tailkit.records import Records

FEWEST_PAIRS = 200
SATURATED = 0.2
"""Above this C, the set's own size bends the curve."""
TOLERANCE = 0.1
"""How far the local slopes of a scaling range may stray from their middle."""
LEAST_RATIO = 3.0
"""A scaling range spans at least this factor in δ."""


@dataclass(frozen=True, eq=False)
class Dimension:
    """The fitted slope over the `scaling_range` of δ; both are None if the slope settles nowhere.

    `slope_range` holds the least and greatest local slope in the scaling range, or, without one, wherever
    there are enough pairs and C is not saturated. `integral` is C at `deltas`, and `slopes` its local slope.
    """

    dimension: float | None
    scaling_range: tuple[float, float] | None
    slope_range: tuple[float, float] | None
    deltas: np.ndarray = field(repr=False)
    integral: np.ndarray = field(repr=False)
    slopes: np.ndarray = field(repr=False)

    def __str__(self) -> str:
        if self.slope_range is None:
            return "There are too few close pairs of records to estimate a dimension."
        slopes = "local slopes {:.3g} to {:.3g}".format(*self.slope_range)
        if self.scaling_range is None:
            return f"There is no scaling range, and so no dimension to report ({slopes})."
        low, high = self.scaling_range
        return f"The dimension is {self.dimension:.2f} for δ from {low:.3g} to {high:.3g} ({slopes})."


def correlation_dimension(x: Sweep | Records | ArrayLike) -> Dimension:
    """The dimension of a set, or of the set behind a sweep from δmin to δmax."""
    swept = x if isinstance(x, Sweep) else sweep(x)
    if not swept.deltas[0] <= swept.delta_min <= swept.delta_max < swept.deltas[-1]:
        raise InputError("A dimension needs a sweep from δmin to δmax. Pass the records, or sweep(x).")
    within = swept.counts.sum(axis=1, dtype=np.int64)
    # Below δmin a record's only neighbours are its own copies.
    pairs = (within - within[0]) / 2
    deltas, integral = swept.deltas[pairs > 0], pairs[pairs > 0] / pairs[-1]
    log_delta, log_integral = np.log(deltas), np.log(integral)
    slopes = _local_slopes(log_delta, log_integral)
    usable = np.flatnonzero((pairs[pairs > 0] >= FEWEST_PAIRS) & (integral <= SATURATED))
    if len(usable) == 0:
        return Dimension(None, None, None, deltas, integral, slopes)

    flat = usable[_widest_plateau(log_delta[usable], slopes[usable])]
    scales = len(flat) >= 4 and deltas[flat[-1]] >= LEAST_RATIO * deltas[flat[0]]
    shown = slopes[flat if scales else usable]
    return Dimension(
        float(np.polyfit(log_delta[flat], log_integral[flat], 1)[0]) if scales else None,
        (float(deltas[flat[0]]), float(deltas[flat[-1]])) if scales else None,
        (float(shown.min()), float(shown.max())),
        deltas,
        integral,
        slopes,
    )


def _local_slopes(log_delta: np.ndarray, log_integral: np.ndarray) -> np.ndarray:
    """Secants over a stretch in which C grows about fourfold, which evens out the counts' noise."""
    index = np.arange(len(log_delta))
    half = np.minimum(0.7, -log_integral)  # C cannot pass 1, so the stretch narrows as it nears that
    below = np.minimum(np.searchsorted(log_integral, log_integral - half), np.maximum(index - 1, 0))
    above = np.searchsorted(log_integral, log_integral + half, side="right") - 1
    above = np.maximum(above, np.minimum(index + 1, index[-1]))
    run = log_delta[above] - log_delta[below]
    return np.divide(log_integral[above] - log_integral[below], run, out=np.zeros(len(run)), where=run > 0)


def _widest_plateau(log_delta: np.ndarray, slopes: np.ndarray) -> slice:
    def reach(start: int) -> int:
        high, low = np.maximum.accumulate(slopes[start:]), np.minimum.accumulate(slopes[start:])
        return start + max(int(np.sum(high - low < TOLERANCE * (high + low))) - 1, 0)

    start = max(range(len(slopes)), key=lambda start: log_delta[reach(start)] - log_delta[start])
    return slice(start, reach(start) + 1)
