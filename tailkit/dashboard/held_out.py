"""What the held-out records can judge, said before any time is spent on training."""

import numpy as np
import streamlit as st

from tailkit.dashboard import selection, widgets
from tailkit.dashboard.shelf import Shelf
from tailkit.datasets import Dataset, Source
from tailkit.observables import Observable
from tailkit.tails.foresight import foresee, remedies
from tailkit.tails.reach import LEAST_GROUPS
from tailkit.wording import counted, one_in

_AMPLE_GROUPS = 200
_FORESEEN = Shelf(64)


def warn_if_scarce(dataset: Dataset, observable: Observable) -> None:
    """For a page that needs no more than the warning, and need not measure an ample set."""
    if len(np.unique(dataset.records.groups)) < _AMPLE_GROUPS * dataset.source.folds:
        rarest_level(dataset, observable)


def rarest_level(dataset: Dataset, observable: Observable) -> float | None:
    """The last level that can be judged. If there is none, the page says so and offers the remedies."""
    if not selection.is_split(dataset):
        return None
    key = dataset.source, dataset.records.fingerprint, observable
    with widgets.progress_bar() as progress:
        present = _FORESEEN.get(key, lambda: foresee(dataset, observable, progress))
        if present.rarest:
            return present.rarest
        offered = _FORESEEN.get((*key, "remedies"), lambda: remedies(dataset, observable, progress))
    st.warning(
        f"**No model could be judged on this split.** It holds out "
        f"{counted(present.groups, 'independent group')}, and {LEAST_GROUPS} must pass a level to judge it."
        + ("" if offered else " Holding out half does not help: it takes more data."),
        icon=":material/warning:",
    )
    for remedy in offered:
        label = f"{_change(dataset.source, remedy.source)}: judges to {one_in(remedy.rarest)}"
        st.button(label, on_click=selection.adjust, args=(remedy.source,), icon=":material/build:", wrap=True)
    return None


def _change(old: Source, new: Source) -> str:
    steps = [f"use windows of {new.window:,}"] if new.window != old.window else []
    steps += ["hold out half"] if new.folds != old.folds else []
    return " and ".join(steps).capitalize()
