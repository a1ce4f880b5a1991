"""Which sets the Tails page shows."""

import json
import math
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import streamlit as st

from tailkit import runs
from tailkit.dashboard import access, selection, widgets
from tailkit.datasets import Dataset, Source, uploads
from tailkit.errors import InputError
from tailkit.observables import Observable
from tailkit.runs import Run, examples
from tailkit.runs.run import SAMPLES
from tailkit.tails.comparison import Limits
from tailkit.tails.grid import SIDES

_RUNS_AT_FIRST = 4


@dataclass(frozen=True)
class Chosen:
    """`runs` are all those of this dataset, with their short names, and `hidden` those not to be drawn.

    `elsewhere` are the runs of other data.
    """

    runs: dict[Run, str]
    examples: list[Run]
    hidden: set[Run]
    elsewhere: list[Run]
    files: list[Source]
    possible: Limits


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
    trained = [run for run in runs.list_runs() if run.kind == "training"]
    own = [run for run in trained if _is_of(run, dataset)]
    shipped = examples.of(dataset.source)
    names = {run: run.name.replace(f" on {dataset.source.label}", "") for run in own}
    names |= {run: f"{run.settings.model} (example)" for run in shipped}
    # The examples stay until there is something to take their place.
    usual = own[-_RUNS_AT_FIRST:]
    if not (_recalled("samples") or any((run.folder / SAMPLES).exists() for run in usual)):
        usual += shipped
    hidden = {run for run in [*reversed(own), *shipped] if not _is_ticked(run, names[run], run in usual)}
    files = _outside_files()
    st.caption("Count generated values outside these limits as impossible, such as a negative discharge.")
    with st.container(horizontal=True):
        possible = _limit("lowest"), _limit("highest")
    return Chosen(
        names, shipped, hidden, [run for run in reversed(trained) if run not in own], files, possible
    )


def other_runs(chosen: Chosen, key: str) -> None:
    """The way to the runs of other data, of another window or split, or of an array from Python."""
    if not chosen.elsewhere:
        return
    listed = {run.folder.name: run for run in chosen.elsewhere}
    labels = {name: f"{run.name} ({_when(run)})" for name, run in listed.items()}

    def go() -> None:
        with suppress(InputError, KeyError):  # another tab may have deleted it
            selection.choose_run(listed[st.session_state[key]])

    st.session_state[key] = None
    st.selectbox(
        "Runs of other data",
        labels,
        format_func=lambda name: labels.get(name, name),
        placeholder="Open a run of other data, or of another window or split",
        label_visibility="collapsed",
        key=key,
        on_change=go,
        width=440,
    )


def _when(run: Run) -> str:
    return str(run.description().get("created")).replace("T", " ").replace("+00:00", " UTC")


def _is_of(run: Run, dataset: Dataset) -> bool:
    """Records from Python have no source, and are known by their values."""
    if run.source is None:
        return run.description()["data"]["fingerprint"] == dataset.training.fingerprint
    return run.source == dataset.source


def _is_ticked(run: Run, label: str, usually: bool) -> bool:
    """The link holds only departures from the usual, so a run that finishes later still appears."""
    name, picked = run.folder.name, _recalled("runs")
    st.session_state[f"show-{name}"] = f"+{name}" in picked or (usually and f"-{name}" not in picked)
    return st.checkbox(widgets.literal(label), key=f"show-{name}", on_change=_toggle, args=(name,))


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
