"""Training and held-out records that share no group and no sample."""

from dataclasses import replace
from numbers import Integral

import numpy as np
from numpy.typing import ArrayLike

from tailkit.errors import InputError
from tailkit.records import Records, as_records
from tailkit.wording import counted


def split(
    records: Records | ArrayLike, *, fold: int = 0, folds: int = 5, seed: int = 0
) -> tuple[Records, Records]:
    """Training records, and the held-out records of one fold. Over all folds, each is held out once.

    Every run of `folds` consecutive groups gives one group to each fold, in a seeded order. So both
    parts see every era of a series that drifts, and no cycle in it can line up with the split.
    """
    records = as_records(records)
    if not all(isinstance(number, Integral) and number >= 0 for number in (fold, folds, seed)):
        raise InputError("The fold, the number of folds and the seed must be whole numbers, not below 0.")
    if folds < 2 or fold >= folds:
        raise InputError(f"Fold {fold} of {folds} does not exist. Take at least 2 folds, counted from 0.")
    labels, group = np.unique(records.groups, return_inverse=True)
    if len(labels) < max(2, fold + 1):
        raise InputError(
            f"The data has only {counted(len(labels), 'independent group')}, too few to hold any out. "
            "Choose a shorter window, or bring more data."
        )
    folds = min(folds, len(labels))
    rounds = np.tile(np.arange(folds), (-(-len(labels) // folds), 1))
    held = np.random.default_rng(seed).permuted(rounds, axis=1).ravel()[group] == fold
    leaking = ~held & _overlaps(records, held)
    training = records.take(~held & ~leaking)
    if leaking.any():
        note = f"Left out of training: {counted(leaking.sum(), 'window')} overlapping held-out ones."
        training = replace(training, notes=(*training.notes, note))
    return training, records.take(held)


def _overlaps(records: Records, chosen: np.ndarray) -> np.ndarray:
    """Which records share a sample with a chosen one."""
    if records.starts is None:
        return chosen
    starts = np.sort(records.starts[chosen])
    before = np.searchsorted(starts, records.starts - records.length, side="right")
    return np.searchsorted(starts, records.starts + records.length) > before
