"""What the user is looking at. It is mirrored in the page's address, so a refresh or a link restores it."""

import json
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import streamlit as st

from tailkit.dashboard import access, widgets
from tailkit.dashboard.shelf import Shelf
from tailkit.datasets import Dataset, Source, catalogue, open_dataset, readers
from tailkit.errors import InputError
from tailkit.observables import Observable
from tailkit.paths import home
from tailkit.records import Records
from tailkit.runs.run import TRAINING, Run
from tailkit.units import with_units

type FileVersion = tuple[tuple[int, int, int], ...]

FIRST_DATASET = "geomagnetic"
WAIT_SECONDS = 60
"""A longer simulation runs in the background."""

_ABOUT_THE_QUESTION = ("observable", "tau", "side", "view")
_ABOUT_THE_COLUMN = ("unit", "sampling", "lowest", "highest")
_DATASETS = Shelf(8)


class Whole(Dataset):
    """Records that a run was given from Python. It learnt from them all, so none can be held out."""

    @property
    def training(self) -> Records:
        return self.records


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
    if chosen.builtin or chosen.is_upload or holder(chosen):
        return chosen
    if not access.is_private():
        raise InputError("This server is shared, so it opens no file by its path. Upload the file instead.")
    if version := file_version(chosen):
        _require_harmless(chosen.name, version)
    return chosen


def source_of(run: Run) -> Source:
    """A run that was given its records from Python has its own copy of them as its source."""
    return run.source or Source(str(run.folder / TRAINING))


def label(source: Source) -> str:
    """A short name for people. It may hold the user's own text."""
    return f"Records of “{run.name}”" if (run := holder(source)) else source.label


def holder(source: Source) -> Run | None:
    """The run whose own copy of its records this is."""
    run = Run(Path(source.name).parent)
    with suppress(InputError):
        if run.folder.parent == home("runs") and source_of(run) == source:
            return run
    return None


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


def choose(source: Source) -> None:
    """Switch to a dataset, forgetting the settings that belonged to the last one."""
    if (recall("data") or FIRST_DATASET) not in catalogue.CATALOGUE:
        earlier_files()[str(recall("data"))] = dict(st.session_state["link"])
    options = source.to_json()
    _follow(
        {
            "data": options.pop("name"),
            "options": json.dumps(options, separators=(",", ":")) if options else None,
        }
    )


def adjust(new: Source) -> None:
    """Switch to other records of the same data, keeping the settings that still hold."""
    same_column = new.column == source().column
    kept = {name: recall(name) for name in _ABOUT_THE_QUESTION + _ABOUT_THE_COLUMN * same_column}
    choose(new)
    _follow(st.session_state["link"] | kept)


def choose_by_name(name: str) -> None:
    """A built-in set, or one of the `earlier_files` as it was left."""
    choose(Source(name))
    if name in earlier_files():
        _follow(earlier_files()[name])


def choose_run(run: Run) -> None:
    """Switch to the data of a run, in its units, and to its observable."""
    wanted, is_chosen = source_of(run), False
    with suppress(InputError):
        is_chosen = source() == wanted
    if not is_chosen:
        choose(wanted)
        if not wanted.builtin:
            known = run.training()
            remember("unit", known.unit or None)
            if known.spacing_unit != "samples":
                remember("sampling", f"{known.spacing:.9g} {known.spacing_unit}")
    remember("observable", run.observable.kind)
    remember("tau", str(run.observable.tau))


def earlier_files() -> dict[str, dict[str, str]]:
    """The link with which this tab left each file."""
    return st.session_state.setdefault("earlier_files", {})


def _follow(link: Mapping[str, str | None]) -> None:
    for name in [*st.session_state["link"], *link]:
        remember(name, link.get(name))


def dataset() -> Dataset:
    """The chosen dataset in the user's units, opened once for all tabs that show it."""
    chosen = source()
    key = chosen, file_version(chosen)
    opened = _DATASETS.get(key, lambda: _open(chosen))
    if chosen.builtin or not any(given := (recall("unit"), recall("sampling"))):
        return opened
    return _DATASETS.get((*key, *given), lambda: replace(opened, records=with_units(opened.records, *given)))


def is_split(dataset: Dataset) -> bool:
    """Whether some of the records are held out from training."""
    return not (dataset.source.simulated or isinstance(dataset, Whole))


def _open(chosen: Source) -> Dataset:
    if run := holder(chosen):
        return Whole(chosen, run.training(), run.observable, run.settings.image_width)
    if chosen.simulated and catalogue.estimated_seconds(chosen.name, **chosen.simulation) > WAIT_SECONDS:
        raise InputError("This set has not been simulated yet. Start it on the Data page.")
    with widgets.progress_bar() as progress:
        return open_dataset(chosen, progress)
