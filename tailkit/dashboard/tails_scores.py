"""The scores of the sets that the Tails page shows, which all its tabs share."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import streamlit as st

from tailkit import runs
from tailkit.dashboard import access, selection, widgets
from tailkit.dashboard.shelf import Shelf
from tailkit.dashboard.tails_sets import Chosen
from tailkit.datasets import Dataset, Source, catalogue
from tailkit.errors import InputError
from tailkit.figures.tails import Scene, Style, styles
from tailkit.observables import Observable
from tailkit.runs import Run
from tailkit.runs.estimate import duration
from tailkit.runs.run import SAMPLES
from tailkit.tails import Comparison, Judge, assess, prepare
from tailkit.tails.comparison import Limits
from tailkit.tails.outside import HELD_OUT_NOTE, arrange, read_samples

_UNASKED_SECONDS = 20
_JUDGES = Shelf(6)


@dataclass(frozen=True, eq=False)
class Shown:
    """`runs` and `files` go by their names in the scene. `results` are those that rest on its judge."""

    scene: Scene
    runs: dict[str, Run]
    files: dict[str, Source]
    possible: Limits
    notes: list[str]
    results: Shelf


def score(dataset: Dataset, observable: Observable, side: str, chosen: Chosen) -> Shown:
    has_reference = selection.is_split(dataset) or _is_simulated_already(dataset.source)
    # Listed first, so that a job that ends during the scoring is noticed.
    simulations = [
        run for run in runs.list_runs() if run.kind == "simulation" and run.source == dataset.source
    ]
    active = [run for run in [*chosen.runs, *simulations] if run.status().active]

    def new_judge() -> tuple[Judge, Shelf]:
        with widgets.progress_bar() as progress:
            reference = dataset.load_reference(progress) if has_reference else None
            return prepare(reference, dataset.training, observable, side, progress), Shelf(60)

    records = dataset.records
    data = dataset.source, records.fingerprint, records.unit, records.spacing, records.spacing_unit
    judge, results = _JUDGES.get((*data, has_reference, observable, side), new_judge)
    shown = Shown(Scene(judge, {}), {}, {}, chosen.possible, [], results)

    sets: list[Run | Source] = [*chosen.runs, *chosen.files]
    labels = [(name, run.settings.model) for run, name in chosen.runs.items()]
    for style, each in zip(styles([*labels, *((x.label, None) for x in chosen.files)]), sets, strict=True):
        if each in chosen.hidden:
            continue
        try:
            _add(shown, style, each, dataset.training.fingerprint)
        except InputError as error:
            st.warning(widgets.literal(f"{style.name}: {error}"), icon=":material/warning:")
    if shown.files and selection.is_split(dataset):
        shown.notes.append(HELD_OUT_NOTE)
    _watch(active)
    return shown


def _add(shown: Shown, style: Style, each: Run | Source, fingerprint: str) -> None:
    judge = shown.scene.judge
    read: Callable[[], np.ndarray]
    if isinstance(each, Source):
        path, read = Path(each.name), partial(read_samples, each)
    elif each.description()["data"]["fingerprint"] != fingerprint:
        raise InputError("The data has changed since this run. `tailkit report` scores it on its own copy.")
    elif (samples := each.generated()) is None:
        return _offer_samples(each)
    else:
        path, read = each.folder / SAMPLES, lambda: samples

    def compare() -> tuple[Comparison, str]:
        arranged, note = arrange(read(), judge.shape)
        with widgets.progress_bar() as progress:
            return assess(arranged, judge, shown.possible, progress), note

    try:
        file = path.stat()
    except OSError as error:
        raise InputError(f"The file cannot be read: {error.strerror}.") from error
    version = (path, file.st_size, file.st_mtime_ns, file.st_ctime_ns, shown.possible)
    shown.scene.generated[style], note = shown.results.get(version, compare)
    shown.notes.extend([f"{style.name}: {note}"] if note else [])
    if isinstance(each, Run):
        shown.runs[style.name] = each
    else:
        shown.files[style.name] = each
    return None


def _offer_samples(run: Run) -> None:
    if (status := run.status()).active:
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        st.caption(widgets.literal(f"{run.name} is {status.state}, and has no samples."), width="content")
        sample_more_button(run, "Generate 10,000", 10_000)


def sample_more_button(run: Run, label: str, count: int) -> None:
    allowed = run.status().state == "finished" and access.may_change(run.owner)
    if allowed and st.button(label, key=f"sample-{run.folder.name}"):
        with widgets.input_errors():
            run.sample_more(count)
            st.rerun()


def _watch(active: list[Run]) -> None:
    """Show the progress of this dataset's jobs, and score afresh when one ends."""

    @st.fragment(run_every=2)
    def follow() -> None:
        for run in active:
            if not (status := run.status()).active:
                st.rerun()
            with suppress(InputError):  # another tab may have deleted it
                widgets.bar(status.fraction, f"{run.name}: {status.activity or status.state}")

    if active:
        follow()


def _is_simulated_already(source: Source) -> bool:
    """A slow simulation goes to the background, and only when asked for."""
    if not source.simulated:
        return False
    seconds = catalogue.estimated_seconds(source.name, **source.simulation, role="reference")
    if seconds > _UNASKED_SECONDS and st.button(
        f"Simulate the reference (about {duration(seconds)})", type="primary"
    ):
        runs.start_simulation(source, access.visitor())
    return seconds <= _UNASKED_SECONDS
