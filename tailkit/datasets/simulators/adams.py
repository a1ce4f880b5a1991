"""Adams's multistep weights, for steps of any length."""

from collections.abc import Sequence

import numpy as np


def adams_weights(ages: Sequence[float], step: float) -> list[float]:
    """Weights that integrate, over the coming `step`, the polynomial through slopes of these `ages`."""
    powers = np.vander(-np.array(ages) / step, increasing=True).T
    return (step * np.linalg.solve(powers, 1 / np.arange(1, len(ages) + 1))).tolist()
