"""The compiled loops over pairs of points.

Each reads products ⟨p, q⟩ from a Gram matrix, whose rounding error is at most `rounding`·‖p‖·‖q‖.
A comparison that this error could turn is made again from the coordinates, so that ties, sparse
records and far-apart clusters come out as the definition has them.

`values[rows[p]]` are point p's own coordinates, `norms[p]` is ⟨p, p⟩ and `weights[p]` counts its copies.
A pair's *level* is the index of the first δ at which the two are neighbours.
The loops allocate nothing and avoid even min and max, which keeps their first compilation short.
"""

from math import sqrt

from numba import njit
from numpy import float64, int64, ndarray, uint64

compiled = njit(nogil=True, cache=True, error_model="numpy")


@compiled
def product(values: ndarray, origin: int, first: int, second: int) -> float:
    """⟨first − origin, second − origin⟩, from the coordinates."""
    total = 0.0
    for i in range(values.shape[1]):
        base = values[origin, i]
        total += (values[first, i] - base) * (values[second, i] - base)
    return total


@compiled
def find_levels(
    values: ndarray,
    rows: ndarray,
    norms: ndarray,
    rounding: float,
    gram: ndarray,
    first_row: int,
    first_column: int,
    edges: ndarray,
    guesses: ndarray,
    base: int,
    shift: int,
    levels: ndarray,
    span: ndarray,
) -> None:
    """Fill `levels` for a block of pairs, and widen `span`, the least and greatest squared distance.

    `edges` is −∞, the squared δ, and +∞. Floats sort as their bits do, so `guesses[(bits − base) >> shift]`
    is nearly always the level, at a tenth of the cost of a binary search.
    """
    least, greatest, last = span[0], span[1], len(guesses) - 1
    columns = norms[first_column:]
    for i in range(gram.shape[0]):
        p = first_row + i
        own, products, found = norms[p], gram[i], levels[i]
        for j in range(len(products)):
            size = own + columns[j]
            squared, slack = abs(size - 2 * products[j]), 2 * rounding * size
            cell = (float64(squared).view(int64) - base) >> shift
            level = guesses[uint64(0 if cell < 0 else last if cell > last else cell)]
            low, high = squared - slack, squared + slack
            if low < edges[level] or high >= edges[level + 1] or low < least or high > greatest:
                for exact in range(2):
                    while squared < edges[level]:
                        level -= 1
                    while squared >= edges[level + 1]:
                        level += 1
                    clear = edges[level] <= low and high < edges[level + 1]
                    if exact or (clear and low >= least * (1 - 1e-9) and high <= greatest * (1 + 1e-9)):
                        break
                    q = rows[first_column + j]
                    squared = product(values, rows[p], q, q)
                    if q != rows[p]:
                        least = squared if squared < least else least
                        greatest = squared if squared > greatest else greatest
            found[j] = level
    span[0], span[1] = least, greatest


@compiled
def tally_levels(levels: ndarray, first: int, weights: ndarray, tally: ndarray) -> None:
    """Add a strip of the upper triangle to `tally` (point × level), for both points of each pair."""
    for i in range(levels.shape[0]):
        p = first + i
        tally[p, levels[i, i]] += weights[p]
        for j in range(i + 1, levels.shape[1]):
            tally[p, levels[i, j]] += weights[first + j]
            tally[first + j, levels[i, j]] += weights[p]


@compiled
def find_attractors(
    values: ndarray,
    rows: ndarray,
    norms: ndarray,
    rounding: float,
    gram: ndarray,
    first: int,
    levels: ndarray,
    weights: ndarray,
    counts: ndarray,
    ranking: ndarray,
    attractors: ndarray,
) -> None:
    """Fill `attractors` (block × δ) with p*. `ranking[k]` lists the points by falling `counts[k]`."""
    for i in range(gram.shape[0]):
        p, level = first + i, levels[i]
        for k in range(counts.shape[0]):
            count, order, rank = counts[k], ranking[k], 0
            best, nearest = p, 0.0
            if count[p] == weights[p]:
                attractors[i, k] = p
                continue
            # The first neighbour in the ranking has the most neighbours. At the latest it is p itself.
            while level[order[uint64(rank)]] > k:
                rank += 1
            most = count[order[rank]]
            for tied in range(rank, len(order) if most > count[p] else 0):
                q = order[tied]
                if count[q] < most:
                    break
                if level[q] > k:
                    continue
                squared = norms[p] + norms[q] - 2 * gram[i, q]
                if best != p:
                    lead = nearest - squared
                    if abs(lead) <= 2 * rounding * (2 * norms[p] + norms[q] + norms[best]):
                        lead = sqrt(product(values, rows[p], rows[best], rows[best]))
                        lead -= sqrt(product(values, rows[p], rows[q], rows[q]))
                    if lead <= 0:
                        continue
                best, nearest = q, squared
            attractors[i, k] = best


@compiled
def count_sides(
    values: ndarray,
    rows: ndarray,
    norms: ndarray,
    rounding: float,
    gram: ndarray,
    first: int,
    levels: ndarray,
    weights: ndarray,
    counts: ndarray,
    deltas: ndarray,
    attractors: ndarray,
    attractor_gram: ndarray,
    slots: ndarray,
    scratch: ndarray,
    members: ndarray,
    degrees: ndarray,
) -> None:
    """Fill `degrees` (δ × point) wherever the attractor a has a row, `attractor_gram[slots[a]]`.

    Neighbours are visited by level, so successive δ with one attractor share a single pass. When the
    attractor changes, the neighbours so far are counted again in one vectorised loop.
    """
    steps, count = len(deltas), gram.shape[1]
    ends, neighbours = scratch[: steps + 2], scratch[steps + 2 :]
    for i in range(gram.shape[0]):
        p, own, level = first + i, gram[i], levels[i]
        for k in range(steps + 2):
            ends[k] = 0
        for q in range(count):
            ends[level[q] + 1] += 1
            members[q] = 0
        for k in range(steps):
            ends[k + 1] += ends[k]
        for q in range(count):
            neighbours[ends[level[q]]] = q
            ends[level[q]] += 1

        current, visited, joined, ahead, behind = p, 0, 0, 0, 0
        for k in range(steps):
            attractor, end = attractors[i, k], int(ends[k])
            if attractor == p or slots[attractor] < 0:
                continue
            other, offset = attractor_gram[slots[attractor]], norms[p] - own[attractor]
            reach = 2 * sqrt(norms[p]) + deltas[k]
            slack = rounding * reach * reach
            if attractor != current:
                current, visited, ahead, behind = attractor, 0, 0, 0
                if 8 * end > count:
                    for q in neighbours[joined:end]:
                        members[q] = weights[q]
                    joined = end
                    for q in range(count):
                        w, weight = other[q] - own[q] + offset, members[q]
                        ahead += weight if w >= -slack else 0
                        behind += weight if w <= slack else 0
                    # Only p itself, with its copies, may stand on both sides without a closer look.
                    if ahead + behind == counts[k, p] + weights[p]:
                        visited = end
                    else:
                        ahead, behind = 0, 0
            for q in neighbours[visited:end]:
                w = other[q] - own[q] + offset
                if abs(w) <= slack:
                    w = product(values, rows[p], rows[q], rows[attractor])
                ahead += weights[q] * (w >= 0)
                behind += weights[q] * (w <= 0)
            visited = end
            degrees[k, p] = ahead / behind
