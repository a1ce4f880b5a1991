"""What the user is looking at. It is mirrored in the page's address, so a refresh or a link restores it."""

import json
from contextlib import suppress
from pathlib import Path

import streamlit as st

from tailkit.dashboard import access, widgets
from tailkit.datasets import Dataset, Source, catalogue, open_dataset, readers
from tailkit.errors import InputError
from tailkit.observables import Observable

type FileVersion = tuple[tuple[int, int, int], ...]

FIRST_DATASET = "geomagnetic"
WAIT_SECONDS = 60
"""A longer simulation runs in the background."""


def restore() -> None:
    """Read the address on a tab's first run, and put back what a change of page took out of it."""
    link = st.session_state.setdefault("link", st.query_params.to_dict())
    for name, text in link.items():
        if st.query_params.get(name) != text:
            st.query_params[name] = text


def remember(name: str, text: str | None) -> None:
    """Set a link parameter, or remove it with None."""
    if text is None:
        st.session_state["link"].pop(name, None)
        st.query_params.pop(name, None)
    elif recall(name) != text:
        st.session_state["link"][name] = st.query_params[name] = text


def recall(name: str) -> str | None:
    return st.session_state["link"].get(name)


def source() -> Source:
    try:
        options = {**json.loads(recall("options") or "{}"), "name": recall("data") or FIRST_DATASET}
    except (ValueError, TypeError) as error:
        raise InputError("The link's options cannot be read. Choose a dataset to go on.") from error
    chosen = Source.from_json(options)
    if not (chosen.builtin or chosen.is_upload or access.is_private()):
        raise InputError("This server is shared, so it opens no file by its path. Upload the file instead.")
    if not (chosen.builtin or chosen.is_upload) and (version := file_version(chosen)):
        _require_harmless(chosen.name, version)
    return chosen


def file_version(source: Source) -> FileVersion | None:
    """What changes when the file or the folder does, for cache keys."""
    if source.builtin:
        return None
    path = Path(source.name)
    with suppress(OSError):  # the reader names the cause
        files = [each.stat() for each in (sorted(path.iterdir()) if path.is_dir() else [path])]
        return tuple((file.st_size, file.st_mtime_ns, file.st_ctime_ns) for file in files)
    return None


@st.cache_resource(max_entries=64, show_spinner=False)
def _require_harmless(path: str, version: FileVersion) -> None:
    if Path(path).is_file():
        readers.require_harmless(Path(path))


def observable() -> Observable:
    """The user's choice, or else the dataset's suggestion."""
    suggested = dataset().observable
    try:
        tau = int(recall("tau") or suggested.tau)
    except ValueError as error:
        raise InputError("The link's τ is not a whole number. Choose τ in the sidebar.") from error
    return Observable(recall("observable") or suggested.kind, tau)


def choose(source: Source, observable: Observable | None = None) -> None:
    """Switch to a dataset, forgetting the settings that belonged to the last one."""
    for name in list(st.session_state["link"]):
        remember(name, None)
    options = source.to_json()
    remember("data", options.pop("name"))
    remember("options", json.dumps(options, separators=(",", ":")) if options else None)
    if observable is not None:
        remember("observable", observable.kind)
        remember("tau", str(observable.tau))


def dataset() -> Dataset:
    """The chosen dataset, opened once for all tabs that show it."""
    chosen = source()
    slot = _slot(chosen, file_version(chosen))
    if not slot:
        if chosen.simulated and catalogue.estimated_seconds(chosen.name, **chosen.simulation) > WAIT_SECONDS:
            raise InputError("This set has not been simulated yet. Start it on the Data page.")
        with widgets.progress_bar() as progress:
            slot.append(open_dataset(chosen, progress))
    return slot[0]


@st.cache_resource(max_entries=6, show_spinner=False, hash_funcs={Source: repr})
def _slot(source: Source, version: FileVersion | None) -> list[Dataset]:
    """Filled by the caller, because Streamlit would replay a progress bar drawn inside a cached function."""
    return []
