"""All the slow work behind a verdict. None of it depends on τ or on the cut-offs."""

from dataclasses import dataclass
from functools import cache as once
from typing import Literal

import numpy as np

from tailkit import cache
from tailkit.errors import InputError
from tailkit.geometry.distances import distances_from
from tailkit.geometry.radial import gaussian_surrogates
from tailkit.geometry.sweeps import Sweep, cached_sweep, sweep
from tailkit.geometry.team import ALONE, Team
from tailkit.observables import Observable
from tailkit.progress import Progress, part, silent
from tailkit.records import Records, batch_slices

VERSION = 1
SHAPE_DELTAS = 64

type Space = Literal["points", "values", "shapes", "log shapes"]
"""Where the verdict looks: at the records as they are, or without what the observable cannot see."""


@dataclass(frozen=True, eq=False)
class Survey:
    """The geometry of a set.

    Attributes:
        given: the sweep of the records as they are, which is the thesis's.
        judged: the sweep in `space`, which the verdict reads.
        radii: each record's distance from the mean record, in `space`.
        roughness: the same distance between the records' successive differences.
        surrogates: Gaussian records with the same mean and covariance in `space`; none for "points".
    """

    records: Records
    space: Space
    given: Sweep
    judged: Sweep
    radii: np.ndarray
    roughness: np.ndarray
    surrogates: np.ndarray
    surrogate_radii: np.ndarray

    @property
    def unit(self) -> str:
        """The unit of distances in `space`."""
        return "" if self.space == "log shapes" else self.records.unit


def space_for(records: Records, observable: Observable) -> Space:
    if records.severity is not None:
        return "points"
    if observable.kind == "value":
        return "values"
    return "log shapes" if observable.kind == "log_return" else "shapes"


def survey(records: Records, space: Space, progress: Progress = silent, team: Team = ALONE) -> Survey:
    as_given = space in ("points", "values")
    given = sweep(records, progress=part(progress, 0, 0.9 if as_given else 0.5), team=team)
    content = [records.fingerprint, space, VERSION]

    @once
    def points() -> np.ndarray:
        return records.points if as_given else _shapes(records.values, space == "log shapes")

    def measure() -> cache.Arrays:
        progress(0.95, "Comparing with Gaussian records")
        centre = points().mean(axis=0, dtype=np.float64)
        radii = distances_from(points(), centre)
        offsets = (
            np.empty((0, len(centre))) if space == "points" else gaussian_surrogates(points(), centre, radii)
        )
        shape = records.values.shape[1:]
        return {
            "radii": radii,
            "roughness": _roughness(points().reshape(-1, *shape), centre.reshape(shape)),
            "surrogates": (centre + offsets).reshape(-1, *shape),
            "surrogate_radii": np.linalg.norm(offsets, axis=1),
        }

    judged = (
        given if as_given else cached_sweep(content, points, SHAPE_DELTAS, part(progress, 0.5, 0.95), team)
    )
    return Survey(records, space, given, judged, **cache.cached(["survey", *content], measure))


def _shapes(values: np.ndarray, logarithm: bool) -> np.ndarray:
    """Each record less its own mean, channel by channel, as points."""
    shapes = np.log(values, dtype=np.float64) if logarithm else values.astype(np.float64)
    size = 1 + np.abs(shapes[:, 0]).max() if logarithm else max(-shapes.min(), shapes.max())
    shapes -= shapes[:, :1].copy()  # a constant record becomes exactly zero
    shapes -= shapes.mean(axis=1, keepdims=True)
    if np.ptp(shapes, axis=0).max() <= 4 * np.finfo(values.dtype).eps * size:
        raise InputError(
            "The records differ only in their level, which this observable does not see. "
            'Use the observable "value".'
        )
    return shapes.reshape(len(shapes), -1)


def _roughness(values: np.ndarray, centre: np.ndarray) -> np.ndarray:
    steps = (np.diff(values[batch] - centre, axis=1) for batch in batch_slices(values))
    return np.sqrt(np.concatenate([np.square(step).sum(axis=tuple(range(1, step.ndim))) for step in steps]))
