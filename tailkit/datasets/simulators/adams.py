"""Adams's multistep weights, for steps of any length."""

from collections.abc import Sequence

import numpy as np


def adams_weights(ages: Sequence[float], step: float) -> list[float]:
    """Weights on slopes known `ages` ago that integrate, from now to `step` ahead, the polynomial through them."""
    powers = np.vander(-np.array(ages) / step, increasing=True).T
    return (step * np.linalg.solve(powers, 1 / np.arange(1, len(ages) + 1))).tolist()
