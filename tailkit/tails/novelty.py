"""How far records lie from the training set: copies lie closer than held-out records do."""

import numpy as np

from tailkit import cache
from tailkit.tails.sets import RecordSet, keep, usable

QUERIES = 1000


def nearest_training(
    records: RecordSet, training: RecordSet, mean: np.ndarray, spread: float
) -> tuple[np.ndarray, np.ndarray]:
    """For up to 1,000 records, the rms difference from the nearest training record, and their groups."""

    def points(values: np.ndarray) -> np.ndarray:
        return (np.subtract(values, mean, dtype=np.float64) / spread).reshape(-1, records.record_size)

    def compute() -> cache.Arrays:
        picked, labels = records.sample.pick(records.sample.count)
        rows = np.random.default_rng(0).permutation(len(picked))[:QUERIES]
        values, groups = keep((picked[rows], labels[rows]), usable(picked[rows]))
        queries, nearest = points(values), np.full(len(values), np.inf)
        for batch, _ in training.read():
            for start in range(0, len(batch), 2048):
                known = points(batch[start : start + 2048])
                with np.errstate(over="ignore", invalid="ignore"):
                    closest = (np.square(known).sum(axis=1) / 2 - queries @ known.T).argmin(axis=1)
                    # The product above loses the digits that tell a copy from a near miss.
                    nearest = np.fmin(nearest, np.square(queries - known[closest]).mean(axis=1))
        return {"distances": np.sqrt(nearest.clip(max=1e300)) * spread, "groups": groups}

    arrays = records.cached(["nearest", training.key], compute)
    return arrays["distances"], arrays["groups"]
