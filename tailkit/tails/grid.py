"""The thresholds and bins at which every set is counted. The reference alone fixes them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from tailkit import cache
from tailkit.errors import InputError
from tailkit.observables import Observable
from tailkit.progress import Progress, silent
from tailkit.tails.sets import RecordSet, usable

SIDES = {"both": "Both tails", "upper": "Upper tail", "lower": "Lower tail"}
KEPT = 2**20
"""A quantile is exact if no more values than this exceed it. Others come from a random sample this large."""
_TRAILING_BITS = 42
_LARGEST_SCALE = 1e100


@dataclass(frozen=True, eq=False)
class Grid:
    """Everything but `centre` is measured from the centre, in the observable's unit.

    Attributes:
        levels: the probabilities 1e-1, 1e-1.25, ... down to one value of the reference.
        quantiles: the reference's quantile at each level, one row for each of `SIDES`.
        ladder: rising thresholds, 2 % apart around the reference's tail, over 24 decades.
        bulk_edges, tail_edges: the bins of the PDF for linear and for logarithmic axes.
        scale: a typical large magnitude, by which values are divided before they are squared.
    """

    centre: float
    scale: float
    levels: np.ndarray
    quantiles: np.ndarray
    bulk_edges: np.ndarray
    tail_edges: np.ndarray

    def thresholds(self, side: str) -> np.ndarray:
        return self.quantiles[list(SIDES).index(side)]

    @cached_property
    def ladder(self) -> np.ndarray:
        return self.scale * np.exp(2 * np.sinh(np.arange(-332, 333) / 100))

    @cached_property
    def cuts(self) -> np.ndarray:
        """A set's summary holds how many of its values are at most each of these."""
        thresholds = np.concatenate([self.quantiles.ravel(), self.ladder])
        return np.unique(
            np.concatenate([thresholds, just_below(-thresholds), self.bulk_edges, self.tail_edges])
        )

    def place(self, values: np.ndarray) -> np.ndarray:
        """`np.searchsorted` in the cuts, with NaN one place after infinity, several times as fast.

        The leading bits of most values settle their place, and only the others are searched for.
        """
        flat = values.ravel()
        places = self._places.take((flat.view(np.uint64) >> _TRAILING_BITS).view(np.int64))
        unsettled = np.flatnonzero(places < 0)
        places[unsettled] = np.searchsorted(np.append(self.cuts, np.inf), flat[unsettled])
        return places.reshape(values.shape)

    @cached_property
    def _places(self) -> np.ndarray:
        """For each pattern of leading bits, the place of all values that have it, or −1 if they differ."""
        patterns = 2 ** (63 - _TRAILING_BITS)
        halves = []
        for sign, cuts in ((1, self.cuts[self.cuts >= 0]), (-1, -self.cuts[self.cuts <= 0][::-1])):
            marks = np.append(np.abs(cuts), np.inf).view(np.int64) >> _TRAILING_BITS
            first = len(self.cuts) - len(cuts) if sign > 0 else len(cuts)
            places = first + sign * np.arange(len(marks) + 1, dtype=np.int16)
            half = np.repeat(places, np.diff(marks, prepend=0, append=patterns))
            half[marks] = -1
            half[marks[-1] + 1 :] = len(self.cuts) + 1
            halves.append(half)
        return np.concatenate(halves)

    @cached_property
    def key(self) -> str:
        return cache.fingerprint(np.append(self.cuts, self.centre))


def just_below(x: np.ndarray) -> np.ndarray:
    return np.nextafter(x, -np.inf)


def survey(reference: RecordSet, observable: Observable, progress: Progress = silent) -> Grid:
    """One pass over the reference."""
    arrays = dict(
        reference.cached(
            ["grid", observable.kind, observable.lagged and observable.tau],
            lambda: _survey(reference, observable, progress),
        )
    )
    return Grid(centre=float(arrays.pop("centre")), scale=float(arrays.pop("scale")), **arrays)


class _Largest:
    """The `count` largest of all the values that it is shown."""

    def __init__(self, count: int) -> None:
        self.count, self.floor, self.held = count, -np.inf, 0
        self.pieces: list[np.ndarray] = []

    def add(self, above_floor: np.ndarray) -> None:
        self.pieces.append(above_floor)
        self.held += len(above_floor)
        if self.held > 2 * self.count:
            kept = np.partition(np.concatenate(self.pieces), -self.count)[-self.count :].copy()
            self.pieces, self.floor, self.held = [kept], kept[0], self.count

    def rising(self) -> np.ndarray:
        return np.sort(np.concatenate(self.pieces))[-self.count :]


def _survey(reference: RecordSet, observable: Observable, progress: Progress) -> cache.Arrays:
    at_most = reference.count * reference.record_size
    highest, lowest = (_Largest(min(KEPT, at_most // 10 + 2)) for _ in range(2))
    rng, pieces, total = np.random.default_rng(0), [], 0
    for values, _ in reference.pieces(progress, "Finding the reference's quantiles"):
        if not usable(values).all():
            raise InputError("The reference holds NaN or infinite values. Remove the records that hold them.")
        observed = observable.of(values).ravel()
        if observable.kind == "wave_height":
            observed = observed[~np.isnan(observed)]
        total += len(observed)
        highest.add(observed.compress(observed > highest.floor))
        lowest.add(-observed.compress(observed < -lowest.floor))
        if at_most > KEPT and len(observed):
            observed = observed[rng.integers(len(observed), size=-(-len(observed) * KEPT // at_most))]
        pieces.append(observed)
    if total == 0:
        raise InputError("The reference holds no whole wave. Use longer records, or another observable.")

    sample = np.sort(np.concatenate(pieces))
    centre = observable.centre(sample)
    sample -= centre
    upper, lower = highest.rising() - centre, lowest.rising() + centre
    both = _magnitudes(upper, lower)[-len(upper) :]
    levels = 10 ** (-np.arange(4, max(4, int(4 * np.log10(total))) + 1) / 4)
    quantiles = np.array(
        [
            _quantiles(levels, total, top, rising)
            for top, rising in (
                (both, _magnitudes(sample, -sample[::-1])),
                (upper, sample),
                (lower, -sample[::-1]),
            )
        ]
    )
    scale = float(quantiles[0, min(4, len(levels) - 1)] or both[-1] or abs(centre) or 1.0)
    if not 1 / _LARGEST_SCALE < scale < _LARGEST_SCALE:
        raise InputError(f"Magnitudes near {scale:.0e} cannot be squared. Give the data in another unit.")
    # One wild value must not squeeze all the others into a single bin.
    limit = 8 * (both[-min(10, max(1, len(both) // 10))] or scale)
    return {
        "centre": np.array(centre),
        "scale": np.array(scale),
        "levels": levels,
        "quantiles": quantiles,
        **_edges(sample, max(-lower[-1], -limit), min(upper[-1], limit), scale),
    }


def _magnitudes(upper: np.ndarray, lower: np.ndarray) -> np.ndarray:
    """Both come sorted, so a stable sort has only to merge them."""
    return np.sort(np.concatenate([upper[upper >= 0], lower[lower > 0]]), kind="stable")


def _quantiles(levels: np.ndarray, total: int, top: np.ndarray, sample: np.ndarray) -> np.ndarray:
    """As `np.quantile(all values, 1 - levels)`, from the largest values and a sample, both sorted."""
    rank = (total - 1) * levels
    exact = np.interp(rank, np.arange(len(top)), top[::-1])
    sampled = np.interp((len(sample) - 1) * levels, np.arange(len(sample)), sample[::-1])
    sampled = np.minimum(sampled, top[0])
    return np.where(rank <= len(top) - 1, _above_ties(exact, top), _above_ties(sampled, sample))


def _above_ties(thresholds: np.ndarray, rising: np.ndarray) -> np.ndarray:
    """0.3 − 0.1 and 0.4 − 0.2 differ in floating point. A threshold amid such ties moves just past them."""
    margin = 1e-4 * np.abs(thresholds)
    before, after, further = (np.searchsorted(rising, thresholds + k * margin, "right") for k in (-1, 1, 20))
    tied = (after - before >= 4) & (further == after) & (further < len(rising))
    return thresholds + margin * tied


def _edges(sample: np.ndarray, low: float, high: float, scale: float) -> cache.Arrays:
    """Even bins over the middle 99 %, and bins that widen outwards to well beyond the reference's range."""
    bins = int(np.clip(2 * len(sample) ** (1 / 3), 10, 90))
    first, middle, last = np.quantile(sample, [0.005, 0.5, 0.995])
    span = (high - low) or scale
    width = (last - first) or span
    bulk = np.linspace(first - width / 10, last + width / 10, bins + 1)
    start, stop = np.arcsinh((np.array([low - span / 2, high + span / 2]) - middle) / (width / 2))
    tail = middle + width / 2 * np.sinh(np.linspace(start, stop, bins + 21))
    return {
        "bulk_edges": _between_ties(bulk, sample, width),
        "tail_edges": _between_ties(tail, sample, width),
    }


def _between_ties(edges: np.ndarray, sample: np.ndarray, width: float) -> np.ndarray:
    """Rounded data looks like a comb unless each bin holds a whole number of its steps."""
    gaps = np.diff(sample[len(sample) // 200 : len(sample) - len(sample) // 200])
    steps = gaps[gaps > width * 1e-4]
    if not 0 < len(steps) < len(sample) / 4 or np.mean(gaps < width * 1e-9) < 0.5:
        return np.unique(edges)
    step, origin = np.quantile(steps, 0.1, method="lower"), sample[len(sample) // 2]
    places = np.floor((edges - origin) / step) + 0.5
    places[0] -= 1
    places[-1] += 1
    return origin + step * np.unique(places)
