"""Boundary degrees at one δ, and across the whole range of δ."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from tailkit import cache
from tailkit.errors import InputError
from tailkit.geometry.admissibility import FEW_NEIGHBOURS, Standing, outwardness, standings
from tailkit.geometry.distances import Cloud
from tailkit.geometry.team import ALONE, Team
from tailkit.progress import Progress, silent
from tailkit.records import Records, as_records

VERSION = 1
MOST_DELTAS = 1024


@dataclass(frozen=True, eq=False)
class Sweep:
    """BRIM across δ.

    Attributes:
        deltas: the radii, in the data's unit.
        degrees: B, as δ × record.
        counts: the size of each neighbourhood, the record itself included, as δ × record.
        standings: each δ's `Standing`.
        outwardness: for each δ, from 1 where B marks the thin places to −1 where it marks the dense ones.
        delta_min, delta_max: the least and the greatest distance between distinct records.
    """

    deltas: np.ndarray = field(repr=False)
    degrees: np.ndarray = field(repr=False)
    counts: np.ndarray = field(repr=False)
    standings: np.ndarray = field(repr=False)
    outwardness: np.ndarray = field(repr=False)
    delta_min: float
    delta_max: float

    @property
    def admissible(self) -> np.ndarray:
        return self.standings == Standing.ADMISSIBLE

    @property
    def admissible_range(self) -> tuple[float, float] | None:
        """The least and the greatest admissible δ. Some between them may not be."""
        deltas = self.deltas[self.admissible]
        return (float(deltas.min()), float(deltas.max())) if len(deltas) else None

    @cached_property
    def coverage(self) -> np.ndarray:
        """For each δ, the share of the set in the median record's neighbourhood."""
        return np.median(self.counts, axis=1) / self.counts.shape[1]

    @cached_property
    def isolated(self) -> np.ndarray:
        """δ × record: whether there are too few neighbours for B to mean anything."""
        return self.counts - 1 < FEW_NEIGHBOURS

    @property
    def recommended(self) -> int:
        """The index of the δ, admissible if any is, whose neighbourhoods are nearest to half the set."""
        return int(np.argmin(np.abs(self.coverage - 0.5) + ~self.admissible))

    def nearest(self, delta: float) -> int:
        """The index of the δ nearest to `delta`."""
        return int(np.argmin(np.abs(self.deltas - np.clip(delta, self.deltas.min(), self.deltas.max()))))


def boundary_degrees(x: Records | ArrayLike, delta: float, *, progress: Progress = silent) -> np.ndarray:
    """Each record's BRIM boundary degree at radius `delta`. An isolated record has B = 1."""
    from tailkit.geometry.brim import degrees_at

    if np.ndim(delta):
        raise InputError("δ must be one number. For several, use sweep(x, deltas).")
    return degrees_at(Cloud.of(as_records(x).points), _radii([delta]), progress).degrees[0]


def sweep(
    x: Records | ArrayLike, deltas: int | ArrayLike = 128, *, progress: Progress = silent, team: Team = ALONE
) -> Sweep:
    """B at the given δ, or at that many from δmin to δmax. The result is kept in the disk cache."""
    records = as_records(x)
    return cached_sweep([records.fingerprint], lambda: records.points, deltas, progress, team)


def cached_sweep(
    content: list[Any], points: Callable[[], np.ndarray], deltas: Any, progress: Progress, team: Team
) -> Sweep:
    """The sweep of `points()`, which `content` identifies and which only a cold cache asks for."""
    if np.ndim(deltas):
        deltas = _radii(deltas).tolist()
    elif isinstance(deltas, Integral) and 3 <= int(deltas) <= MOST_DELTAS:
        deltas = int(deltas)
    else:
        raise InputError(f"Give a list of δ, or how many to take, from 3 to {MOST_DELTAS}; not {deltas}.")
    key = ["sweep", VERSION, deltas, *content]

    def compute(among: Team) -> cache.Arrays:
        return _compute(Cloud.of(points()), deltas, progress, among)

    # Every process must take part, even one whose own cache has the answer.
    if team.size > 1 and team.any(not cache.contains(key)):
        shared = compute(team)
        stored = cache.cached(key, lambda: shared)
    else:
        stored = cache.cached(key, lambda: compute(ALONE))
    delta_min, delta_max = stored["span"].tolist()
    tables = {name: table for name, table in stored.items() if name != "span"}
    return Sweep(**tables, delta_min=delta_min, delta_max=delta_max)


def _compute(cloud: Cloud, deltas: int | list[float], progress: Progress, team: Team) -> cache.Arrays:
    progress(0, "Preparing the distance loops")
    # These load numba, which an answer from the cache should not wait for.
    from tailkit.geometry.brim import degrees_at
    from tailkit.geometry.grid import inner_deltas

    if len(cloud) < 2:
        cause = "There is only one record" if len(cloud.values) == 1 else "All the records are identical"
        raise InputError(f"{cause}, so there are no distances to measure. Geometry needs many that differ.")
    if isinstance(deltas, int):
        # The first δ joins no two points and the last joins all. Their values are known only afterwards.
        rising = np.array([1e-160, *team.agree(inner_deltas(cloud, deltas - 2)), 1e150])
        found, order = degrees_at(cloud, rising, progress, team), np.arange(deltas)
        rising[0], rising[-1] = found.delta_min * (1 - 1e-6), found.delta_max * (1 + 1e-6)
    else:
        rising, order = np.unique(deltas, return_inverse=True)
        found = degrees_at(cloud, rising, progress, team)
    return {
        "deltas": rising[order],
        "degrees": found.degrees[order],
        "counts": found.counts[order],
        "standings": standings(found.degrees, found.counts)[order],
        "outwardness": outwardness(found.degrees, found.counts)[order],
        "span": np.array([found.delta_min, found.delta_max]),
    }


def _radii(deltas: ArrayLike) -> np.ndarray:
    radii = np.asarray(deltas)
    if radii.ndim != 1 or not 1 <= len(radii) <= MOST_DELTAS:
        raise InputError(f"Give a flat list of 1 to {MOST_DELTAS} values of δ.")
    if radii.dtype.kind not in "fiu" or not np.all(np.isfinite(radii) & (radii > 0)):
        raise InputError("δ is a distance: it must be a finite number above 0.")
    return radii.astype(np.float64)
