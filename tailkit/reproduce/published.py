"""The published figures: the DLPM paper's tables by model and α, and then the thesis's."""

from tailkit.reproduce.results import Score

ALPHAS = (1.5, 1.6, 1.7, 1.8, 1.9, 2.0)

type Published = dict[tuple[str, float], Score]


def _row(model: str, runs: int, means: list[float], sds: list[float]) -> Published:
    cells = zip(ALPHAS, means, sds, strict=False)
    return {(model, alpha): Score(mean, sd, runs) for alpha, mean, sd in cells}


MSLE = {
    **_row(
        "dlpm", 20, [0.160, 0.081, 0.071, 0.099, 0.132, 0.798], [0.128, 0.078, 0.028, 0.044, 0.101, 0.601]
    ),
    **_row("lim", 20, [0.743, 0.497, 0.267, 0.653, 2.444, 1.239], [0.290, 0.311, 0.077, 0.413, 1.067, 0.240]),
    ("ddpm", 2.0): Score(0.528, 0.400, 20),
}
F1 = {
    **_row(
        "dlpm", 30, [0.933, 0.923, 0.933, 0.923, 0.907, 0.862], [0.018, 0.005, 0.028, 0.024, 0.034, 0.028]
    ),
    **_row("dlpm5", 30, [0.944, 0.943, 0.943, 0.941, 0.928], [0.013, 0.021, 0.010, 0.014, 0.016]),
    **_row("lim", 30, [0.842, 0.850, 0.868, 0.874, 0.884, 0.874], [0.039, 0.046, 0.034, 0.030, 0.017, 0.027]),
    ("ddpm", 2.0): Score(0.867, 0.029, 30),
}
MNIST_FID = {"DDPM": 3.43, "DDIM": 5.16, "DLPM": 2.94, "DLIM": 2.81}
"""At 1,000 steps, and α = 1.7 for the last two."""

HYPERBALL_FAILS_PAST = 0.2
MMT_DELTAS = (16.0, 23.0, 16.0, 20.0)
"""The smallest and largest distance, and the range within which δ is admissible."""
MMT_SHAPE_HOLDS = (0.7, 1.5)
"""The stretch of |Δτ| over which the generated tail has the right shape."""
INTERIOR_SHARES = {10: 0.70, 20: 0.65, 50: 0.54, 1000: 0.46}
"""The least share of turbulence's extremes that is interior, by the lag in samples."""
