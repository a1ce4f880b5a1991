"""The scores of the DLPM paper, as it defines them."""

import numpy as np
from scipy import linalg

FIVE_QUANTILES = np.array([0.99, 0.995, 0.999, 0.9995, 0.9999])
"""The levels in the first author's later toolkit."""
MIDPOINTS = 0.95 + 0.05 * (np.arange(100) + 0.5) / 100
"""The levels of the midpoint rule for the paper's integral over (0.95, 1)."""

_CLUSTERINGS = 10


def msle(generated: np.ndarray, real: np.ndarray, levels: np.ndarray) -> float:
    """The mean squared gap between the logarithms of the upper quantiles, over levels and coordinates.

    It is infinite if a generated value is not finite, or a generated quantile is not positive.
    """
    if not np.isfinite(generated).all() or (ours := np.quantile(generated, levels, axis=0)).min() <= 0:
        return np.inf
    return float(np.mean(np.log(ours / np.quantile(real, levels, axis=0)) ** 2))


def f1(generated: np.ndarray, real: np.ndarray, seed: int = 0) -> float:
    """The harmonic mean of Sajjadi et al.'s (2018) precision and recall, for two sets of equal size.

    Each of ten k-means clusterings of the pooled points gives the two sets' histograms, P and Q.
    """
    from sklearn.cluster import MiniBatchKMeans

    if not np.isfinite(generated).all():
        return 0.0
    pooled, clusters = np.vstack([real, generated]), 100 if len(real) > 2500 else 20
    slopes = np.tan(np.linspace(1e-10, np.pi / 2 - 1e-10, 201))
    precision = np.zeros(len(slopes))
    for state in np.random.SeedSequence(seed).generate_state(_CLUSTERINGS):
        labels = MiniBatchKMeans(clusters, n_init=1, random_state=state).fit_predict(pooled)
        p, q = (np.bincount(part, minlength=clusters) / len(part) for part in np.split(labels, [len(real)]))
        precision += np.minimum(slopes[:, None] * p, q).sum(axis=1) / _CLUSTERINGS
    recall = precision / slopes
    if not precision.any():
        return 0.0
    high, low = (np.max((1 + b**2) * precision * recall / (b**2 * precision + recall)) for b in (8, 1 / 8))
    return float(2 * high * low / (high + low))


def mode_shares(points: np.ndarray, centres: np.ndarray) -> np.ndarray:
    """The share of the points that lies nearest to each centre. Points that are not finite are in none."""
    finite = points[np.isfinite(points).all(axis=1)]
    nearest = np.linalg.norm(finite[:, None] - centres, axis=2).argmin(axis=1)
    return np.bincount(nearest, minlength=len(centres)) / len(points)


def frechet_distance(first: np.ndarray, second: np.ndarray) -> float:
    """‖μ₁ − μ₂‖² + tr(C₁ + C₂ − 2·√(C₁C₂)) between two sets of features, as FID defines it."""
    a, b = (np.atleast_2d(np.cov(features, rowvar=False)) for features in (first, second))
    # The eigenvalues of C₁C₂ are real and not negative, but for rounding.
    shared = np.sqrt(np.abs(linalg.eigvals(a @ b))).sum()
    return float(np.sum((first.mean(axis=0) - second.mean(axis=0)) ** 2) + np.trace(a + b) - 2 * shared)
