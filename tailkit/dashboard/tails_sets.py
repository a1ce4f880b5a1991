"""Which sets the Tails page shows, and their scores, which all tabs share."""

import json
import math
from collections.abc import Callable, Hashable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import streamlit as st

from tailkit import runs
from tailkit.dashboard import access, selection, widgets
from tailkit.datasets import Dataset, Source, catalogue, uploads
from tailkit.errors import InputError
from tailkit.figures.tails import Scene, Style, styles
from tailkit.observables import Observable
from tailkit.runs import Run
from tailkit.runs.run import SAMPLES
from tailkit.tails import assess, prepare
from tailkit.tails.comparison import Limits
from tailkit.tails.grid import SIDES
from tailkit.tails.outside import HELD_OUT_NOTE, arrange, read_samples

_RUNS_AT_FIRST = 4
_UNASKED_SECONDS = 20
_KEPT_RESULTS = 60


@dataclass(frozen=True)
class Chosen:
    """`runs` are all those of this dataset, and `hidden` the ones among them that are not to be drawn."""

    runs: list[Run]
    hidden: set[Run]
    files: list[Source]
    possible: Limits


@dataclass(frozen=True, eq=False)
class Shown:
    """`runs` and `files` go by their names in the scene. `results` outlives the page's rerun."""

    scene: Scene
    runs: dict[str, Run]
    files: dict[str, Source]
    possible: Limits
    notes: list[str]
    results: dict[Hashable, Any]


def side_choice(observable: Observable) -> str:
    if observable.kind == "wave_height":
        return "both"
    st.session_state["side"] = selection.recall("side") if selection.recall("side") in SIDES else "both"
    st.segmented_control(
        "Side",
        SIDES,
        format_func=SIDES.__getitem__,
        required=True,
        key="side",
        on_change=lambda: selection.remember("side", st.session_state["side"]),
        label_visibility="collapsed",
    )
    return st.session_state["side"]


def choose(dataset: Dataset) -> Chosen:
    own = [run for run in runs.list_runs() if run.kind == "training" and run.source == dataset.source]
    picked = _recalled("runs")
    hidden = set()
    for run in reversed(own):
        key, usual = f"show-{run.folder.name}", run in own[-_RUNS_AT_FIRST:]
        # The link holds only departures from the usual, so a run that finishes later still appears.
        st.session_state[key] = f"+{run.folder.name}" in picked or (
            usual and f"-{run.folder.name}" not in picked
        )
        if not st.checkbox(widgets.literal(run.name), key=key, on_change=_toggle, args=(run.folder.name,)):
            hidden.add(run)
    files = _outside_files()
    st.caption("Count generated values outside these limits as impossible, such as a negative discharge.")
    with st.container(horizontal=True):
        possible = _limit("lowest"), _limit("highest")
    return Chosen(own, hidden, files, possible)


def score(dataset: Dataset, observable: Observable, side: str, chosen: Chosen) -> Shown:
    # Listed first, so that a job that ends during the scoring is noticed.
    active = [run for run in runs.list_runs() if run.source == dataset.source and run.status().active]
    training, ready = dataset.training, _reference_is_ready(dataset.source)
    held_out = None if dataset.source.simulated else dataset.reference
    results = _results(
        repr(
            (dataset.source, training.fingerprint, getattr(held_out, "fingerprint", ready), observable, side)
        )
    )
    with widgets.progress_bar() as progress:
        judge = kept(
            results,
            "judge",
            lambda: prepare(
                dataset.load_reference(progress) if ready else None, training, observable, side, progress
            ),
        )

    sets: list[Run | Source] = [*chosen.runs, *chosen.files]
    obvious = f" on {dataset.source.label}"
    labels = [
        (x.name.replace(obvious, ""), x.settings.model) if isinstance(x, Run) else (x.label, None)
        for x in sets
    ]
    shown = Shown(Scene(judge, {}), {}, {}, chosen.possible, [], results)
    for style, each in zip(styles(labels), sets, strict=True):
        if each in chosen.hidden:
            continue
        try:
            _add(shown, style, each, training.fingerprint)
        except InputError as error:
            st.warning(widgets.literal(f"{style.name}: {error}"), icon=":material/warning:")
    if shown.files and held_out is not None:
        shown.notes.append(HELD_OUT_NOTE)
    _watch(active)
    return shown


def kept[Result](results: dict[Hashable, Any], key: Hashable, compute: Callable[[], Result]) -> Result:
    """The result under this key, computed if it is not among those last used."""
    result = results.pop(key, None)
    results[key] = result = compute() if result is None else result
    for old in list(results)[:-_KEPT_RESULTS]:
        results.pop(old, None)
    return result


@st.cache_resource(max_entries=6, ttl="1h", show_spinner=False)
def _results(data: str) -> dict[Hashable, Any]:
    """Filled by the caller, because Streamlit would replay a progress bar drawn inside a cached function."""
    return {}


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

    def compare() -> tuple[Any, str]:
        arranged, note = arrange(read(), judge.shape)
        with widgets.progress_bar() as progress:
            return assess(arranged, judge, shown.possible, progress), note

    try:
        file = path.stat()
    except OSError as error:
        raise InputError(f"The file cannot be read: {error.strerror}.") from error
    version = (path, file.st_size, file.st_mtime_ns, file.st_ctime_ns, shown.possible)
    shown.scene.generated[style], note = kept(shown.results, version, compare)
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
                text = f"{run.name}: {status.activity or status.state}"
                st.progress(min(max(status.fraction, 0.0), 1.0), widgets.literal(text))

    if active:
        follow()


def _reference_is_ready(source: Source) -> bool:
    """A slow simulation goes to the background, and only when asked for."""
    if not source.simulated:
        return True
    seconds = catalogue.estimated_seconds(source.name, **source.simulation, role="reference")
    if seconds > _UNASKED_SECONDS and st.button(
        f"Simulate the reference (about {seconds / 60:,.1f} min)", type="primary"
    ):
        runs.start_simulation(source, access.visitor())
    return seconds <= _UNASKED_SECONDS


def _outside_files() -> list[Source]:
    files = []
    for name in _recalled("samples"):
        with widgets.input_errors():
            file = Source(name)
            if not (file.is_upload or access.is_private()):
                raise InputError("This server is shared, so it opens no file by its path. Upload it instead.")
            files.append(file)
        label = widgets.literal(f"Remove {Path(name).name}")
        st.button(label, key=f"remove-{name}", icon=":material/close:", on_click=_drop_file, args=(name,))

    key = f"samples-{st.session_state.get('samples_added', 0)}"
    upload = st.file_uploader(
        "Samples from another generator",
        key=key,
        help="Records × samples in the data's units, in any format that the Data page reads.",
    )
    path = access.is_private() and st.text_input("Or their path on this machine", key=f"{key}-path").strip()
    if upload or path:
        with widgets.input_errors():
            name = str(uploads.store(upload.name, upload.getbuffer())) if upload else Source(str(path)).name
            _remember("samples", [*_recalled("samples"), name])
            st.session_state["samples_added"] = st.session_state.get("samples_added", 0) + 1
            st.rerun()
    return files


def _limit(name: str) -> float | None:
    value = None
    with suppress(ValueError):
        value = float(selection.recall(name) or "")
    st.session_state[name] = value if value is not None and math.isfinite(value) else None

    def remember() -> None:
        selection.remember(name, None if st.session_state[name] is None else repr(st.session_state[name]))

    return st.number_input(name.title(), value=None, step=1.0, format="%g", key=name, on_change=remember)


def _toggle(run: str) -> None:
    others = [entry for entry in _recalled("runs") if entry[1:] != run]
    _remember("runs", [*others, ("+" if st.session_state[f"show-{run}"] else "-") + run])


def _drop_file(name: str) -> None:
    _remember("samples", [other for other in _recalled("samples") if other != name])


def _remember(name: str, entries: list[str]) -> None:
    selection.remember(name, json.dumps(entries) if entries else None)


def _recalled(name: str) -> list[str]:
    """A list from the link. One that cannot be read is taken as empty."""
    with suppress(ValueError, TypeError, RecursionError):
        return list(dict.fromkeys(map(str, json.loads(selection.recall(name) or "[]"))))
    return []
