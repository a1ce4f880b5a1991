"""BRIM boundary degrees, exactly as defined, for many δ in two passes over the pairs.

N(p) = {q : ‖q − p‖ < δ} includes p. The attractor p* is the member of N(p) with the most neighbours;
ties go to the nearest, then to the lowest index. With w = ⟨q − p, p* − p⟩,

    B(p) = #{q ∈ N(p) : w ≥ 0} / #{q ∈ N(p) : w ≤ 0}

The first pass counts neighbours. The second finds the attractors and counts the two sides, from
w = ⟨p*, q⟩ − ⟨p, q⟩ − ⟨p, p*⟩ + ⟨p, p⟩, so it too needs nothing but rows of the Gram matrix.
"""

import os
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import batched, repeat
from typing import Any

import numpy as np

from tailkit.geometry import kernels
from tailkit.geometry.distances import Cloud
from tailkit.geometry.team import ALONE, Team
from tailkit.progress import Progress, part, silent

KEPT_PAIRS = 2**27
"""A Gram matrix of up to this many products (1 GiB) is kept between the passes, not computed twice."""
THREAD_ROWS = 64

type _Rows = tuple[tuple[Any, ...], np.ndarray]
"""Some rows of the second pass: the kernels' leading arguments, and the rows' attractors."""


@dataclass(frozen=True, eq=False)
class Degrees:
    """`degrees` and neighbour `counts` as δ × record, and the extreme distances between distinct records."""

    degrees: np.ndarray
    counts: np.ndarray
    delta_min: float
    delta_max: float


def degrees_at(cloud: Cloud, deltas: np.ndarray, progress: Progress = silent, team: Team = ALONE) -> Degrees:
    """B of every record at each of the positive, rising `deltas`."""
    kept = np.empty((len(cloud),) * 2) if len(cloud) ** 2 <= KEPT_PAIRS and team.size == 1 else None
    halfway = 0.3 if kept is None else 0.7
    counts, span = _count_neighbours(cloud, deltas, kept, part(progress, 0, halfway), team)
    degrees = _count_sides(cloud, deltas, counts, span, kept, part(progress, halfway, 1), team)
    by_record = (np.take(table, cloud.point_of, axis=1) for table in (degrees, counts))
    return Degrees(next(by_record), next(by_record), *np.sqrt(span).tolist())


def _count_neighbours(
    cloud: Cloud, deltas: np.ndarray, kept: np.ndarray | None, progress: Progress, team: Team
) -> tuple[np.ndarray, np.ndarray]:
    tally = np.zeros((len(cloud), len(deltas) + 1), np.int32)
    span = np.array([np.inf, 0.0])
    for block in team.share(cloud.blocks()):
        progress(1 - (1 - block.start / len(cloud)) ** 2, "Measuring distances")
        strip = cloud.gram(block, block.start)
        levels = _levels(cloud, strip, block.start, block.start, deltas, span)
        kernels.tally_levels(levels, block.start, cloud.weights, tally)
        if kept is not None:
            kept[block, block.start :] = strip
            kept[block.start :, block] = strip.T
    team.combine(tally, "SUM")
    team.combine(span[:1], "MIN")
    team.combine(span[1:], "MAX")
    return np.ascontiguousarray(tally[:, :-1].cumsum(axis=1, dtype=np.int32).T), span


def _count_sides(
    cloud: Cloud,
    deltas: np.ndarray,
    counts: np.ndarray,
    span: np.ndarray,
    kept: np.ndarray | None,
    progress: Progress,
    team: Team,
) -> np.ndarray:
    ranking = np.argsort(-counts, axis=1, kind="stable").astype(np.uint32)
    degrees = np.zeros(counts.shape)

    def attract(gram: np.ndarray, first: int) -> _Rows:
        levels = _levels(cloud, gram, first, 0, deltas, span.copy())
        pairs = (*cloud.coordinates, gram, first, levels, cloud.weights, counts)
        attractors = np.empty((len(gram), len(deltas)), np.int64)
        kernels.find_attractors(*pairs, ranking, attractors)
        return pairs, attractors

    def count(rows: _Rows, attractor_gram: np.ndarray, slots: np.ndarray) -> None:
        scratch = np.empty(len(deltas) + 2 + len(cloud), np.uint32), np.empty(len(cloud), np.int64)
        arguments: tuple[Any, ...] = (*rows[0], deltas, rows[1], attractor_gram, slots, *scratch, degrees)
        kernels.count_sides(*arguments)

    def count_block(block: slice, threads: ThreadPoolExecutor) -> None:
        gram = cloud.gram(block) if kept is None else kept[block]
        cuts = range(0, len(gram), THREAD_ROWS)
        pieces = list(threads.map(lambda at: attract(gram[at : at + THREAD_ROWS], block.start + at), cuts))
        degrees[:, block] = 1
        if kept is not None:
            list(threads.map(count, pieces, repeat(kept), repeat(np.arange(len(cloud)))))
            return
        attractors = np.concatenate([piece[1] for piece in pieces])
        wanted = np.unique(attractors[attractors != np.arange(block.start, block.stop)[:, None]])
        for some in batched(wanted, cloud.block_rows, strict=False):
            progress(block.start / len(cloud), "Finding boundary degrees")
            slots = np.full(len(cloud), -1)
            slots[list(some)] = np.arange(len(some))
            list(threads.map(count, pieces, repeat(cloud.gram(np.array(some))), repeat(slots)))

    with ThreadPoolExecutor(os.process_cpu_count()) as threads:
        for block in team.share(cloud.blocks()):
            progress(block.start / len(cloud), "Finding boundary degrees")
            count_block(block, threads)
    team.combine(degrees, "SUM")
    return degrees


def _levels(
    cloud: Cloud, gram: np.ndarray, first_row: int, first_column: int, deltas: np.ndarray, span: np.ndarray
) -> np.ndarray:
    edges = np.concatenate([[-np.inf], _squared(deltas), [np.inf]])
    # A sweep's first and last δ are far out, and would stretch the table of guesses.
    bits = (edges[2:-2] if len(deltas) > 2 else edges[1:-1]).view(np.int64)
    shift = max(int(bits[-1] - bits[0]).bit_length() - 14, 0)
    base = int(bits[0]) - (1 << shift)
    cells = base + (np.arange((int(bits[-1] - base) >> shift) + 2) << shift)
    guesses = np.searchsorted(edges[1:-1].view(np.int64), cells, side="right").astype(np.uint16)
    levels = np.empty(gram.shape, np.uint16)
    kernels.find_levels(
        *cloud.coordinates, gram, first_row, first_column, edges, guesses, base, shift, levels, span
    )
    return levels


def _squared(deltas: np.ndarray) -> np.ndarray:
    """The least float t with √t ≥ δ, so that D < t just when √D < δ: δ = √2 leaves out a unit diagonal."""
    with np.errstate(over="ignore", under="ignore"):
        squared = deltas * deltas
    squared = np.where(np.sqrt(squared) < deltas, np.nextafter(squared, np.inf), squared)
    below = np.nextafter(squared, 0)
    return np.where(np.sqrt(below) >= deltas, below, squared)
