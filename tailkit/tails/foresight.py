"""How far the held-out records can judge, before any model is trained, and what would take that further."""

from dataclasses import dataclass, replace

from tailkit.datasets import Dataset, Source, open_dataset
from tailkit.errors import InputError
from tailkit.observables import Observable
from tailkit.progress import Progress, silent
from tailkit.tails.judge import prepare

_SHORTEST_WINDOW = 16
_HALVINGS = 3
_MOST_RECUT_VALUES = 2**23


@dataclass(frozen=True)
class Foresight:
    """`rarest` is the last level that this source's held-out `groups` can judge; None if there is none."""

    source: Source
    groups: int
    rarest: float | None


def foresee(dataset: Dataset, observable: Observable, progress: Progress = silent) -> Foresight:
    judge = prepare(dataset.load_reference(progress), None, observable, progress=progress)
    return Foresight(dataset.source, judge.reference.group_count, judge.levels.at(len(judge.levels)))


def remedies(dataset: Dataset, observable: Observable, progress: Progress = silent) -> list[Foresight]:
    """The least changes that let some level be judged: half held out, a shorter window, or both.

    Each is tried on the data, since a shorter window gives more groups only if they prove independent.
    """
    for halvings, source in enumerate(_shorter(dataset, observable)):
        progress(halvings / (_HALVINGS + 1), "Trying other splits")
        try:
            cut = dataset if source == dataset.source else open_dataset(source)
            splits = dict.fromkeys([source, replace(source, folds=2, fold=source.fold % 2)])
            tried = [foresee(replace(cut, source=split), observable) for split in splits]
        except InputError:  # too few groups to split
            continue
        if working := [each for each in tried if each.rarest]:
            return working
    return []


def _shorter(dataset: Dataset, observable: Observable) -> list[Source]:
    """The source itself, then with its window halved again and again."""
    source, records = dataset.source, dataset.records
    # A shorter record has another Hs, so for wave heights it would change the question.
    if observable.kind == "wave_height" or dataset.image_width or records.values.size > _MOST_RECUT_VALUES:
        return [source]
    shortest = max(_SHORTEST_WINDOW, 2 * observable.tau * observable.lagged)
    return [source] + [
        replace(source, window=records.length >> n, stride=source.stride and max(1, source.stride >> n))
        for n in range(1, _HALVINGS + 1)
        if records.length >> n >= shortest
    ]
