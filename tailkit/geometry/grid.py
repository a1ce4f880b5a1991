"""Where a sweep puts its values of δ."""

import numpy as np

from tailkit.geometry import kernels
from tailkit.geometry.distances import Cloud, outward_order

LANDMARKS = 768


def inner_deltas(cloud: Cloud, count: int) -> np.ndarray:
    """`count` values of δ within the range of the pair distances.

    Half follow the distances' own distribution, because in high dimensions everything happens in a narrow
    band. The rest are spread evenly on a linear and a log scale, to cover both ends.
    """
    distances = np.sort(_landmark_distances(cloud))
    # The margins keep δ off tied distances, where rounding would decide who is a neighbour.
    low, high = max(distances[0], 1e-5 * np.median(distances)) * (1 + 3e-7), distances[-1] * (1 + 7e-7)
    fine = np.geomspace(low, high, 4096)
    position = (
        2 * np.searchsorted(distances, fine) / len(distances)
        + (fine - low) / (high - low)
        + np.linspace(0, 1, len(fine))
    )
    return np.interp(np.linspace(position[0], position[-1], count + 2)[1:-1], position, fine)


def _landmark_distances(cloud: Cloud) -> np.ndarray:
    """The distances among points taken evenly from the centre outwards. They only place the δ."""
    points = np.arange(len(cloud))
    if len(cloud) > LANDMARKS:
        order = outward_order(cloud.shifted, cloud.shifted.mean(axis=0))
        points = order[np.linspace(0, len(cloud) - 1, LANDMARKS).astype(int)]
    landmarks = cloud.shifted[points]
    first, second = np.triu_indices(len(points), 1)
    size = cloud.norms[points[first]] + cloud.norms[points[second]]
    squared = size - 2 * (landmarks @ landmarks.T)[first, second]
    for pair in np.flatnonzero(squared <= 1e4 * cloud.rounding * size):
        p, q = cloud.rows[points[[first[pair], second[pair]]]]
        squared[pair] = kernels.product(cloud.values, p, q, q)
    return np.sqrt(squared[squared > 0])
