"""The dataset, the observable and τ, which all pages share."""

from contextlib import suppress

import numpy as np
import streamlit as st

from tailkit.dashboard import data_sources, selection, widgets
from tailkit.datasets import Dataset, Source
from tailkit.datasets.catalogue import CATALOGUE
from tailkit.errors import InputError
from tailkit.observables import OBSERVABLES, few_waves_note
from tailkit.records import Records
from tailkit.units import SECONDS, spoken
from tailkit.wording import counted

_RECORDS_GLANCED_AT = 8
_WHICH_OBSERVABLE = """What makes an event extreme.
- **Increment**: a sudden change, such as a gust.
- **Value**: a high or low level, such as a flood.
- **Log return**: a relative change, such as a price's.
- **Wave height**: crest to trough, over the record's Hs. Above 2 is a rogue wave."""


def show() -> None:
    with st.sidebar:
        st.title("tailkit")
        st.caption("Will a generative model get my extreme events right?")
        _dataset_choice()
        # The page says what is wrong; the Data page must still open, to put it right.
        with suppress(InputError):
            source = selection.source()
            try:
                dataset = selection.dataset()
            except InputError:
                if source.window:  # it may be the cause
                    _window_choice(source.window)
                raise
            _observable_choice(dataset)
            _records(dataset)


def _dataset_choice() -> None:
    labels = {name: builtin.title for name, builtin in CATALOGUE.items()}
    st.session_state["dataset"] = None
    for name in selection.earlier_files():
        with suppress(InputError):
            labels[name] = selection.label(Source(name))
    with suppress(InputError):
        source = selection.source()
        labels[source.name] = selection.label(source)
        st.session_state["dataset"] = source.name
    st.selectbox(
        "Dataset",
        labels,
        format_func=lambda name: labels.get(name, name),
        key="dataset",
        on_change=lambda: selection.choose_by_name(st.session_state["dataset"] or selection.FIRST_DATASET),
    )
    st.page_link("pages/data.py", label="Bring your own file", icon=":material/upload_file:")


def _observable_choice(dataset: Dataset) -> None:
    try:
        observable = selection.observable()
    except InputError:
        observable = dataset.observable
    st.session_state["observable"], st.session_state["tau"] = observable.kind, min(observable.tau, 10**9)
    st.selectbox(
        "Observable",
        OBSERVABLES,
        format_func=OBSERVABLES.__getitem__,
        key="observable",
        on_change=_remember,
        args=("observable",),
        help=_WHICH_OBSERVABLE,
    )
    if observable.lagged:
        st.number_input(
            "Lag τ (samples)",
            min_value=1,
            key="tau",
            on_change=_remember,
            args=("tau",),
            help="The increment is Δτ = x(t + τ) − x(t).",
        )
        if dataset.records.spacing_unit != "samples":
            st.caption(widgets.literal(f"τ = {_span(observable.tau, dataset.records)}"))
    elif observable.kind == "wave_height":
        heights = observable.of(dataset.records.values[:_RECORDS_GLANCED_AT])
        if note := few_waves_note(np.isfinite(heights).sum(axis=1).mean()):
            st.caption(f":orange[{note}]")


def _records(dataset: Dataset) -> None:
    records = dataset.records
    can_be_cut = records.starts is not None or (records.length > 2 and not dataset.image_width)
    if selection.is_split(dataset) and can_be_cut:
        _window_choice(records.length)
    size = f"{counted(len(records), 'record')} of {counted(records.length, 'sample')}"
    st.caption(f"{size} ({_span(records.length, records)})" if records.spacing_unit in SECONDS else size)


def _window_choice(window: int) -> None:
    st.session_state["window"] = window
    st.number_input(
        "Window (samples)",
        min_value=1,
        max_value=10**9,
        step=32,
        key="window",
        on_change=lambda: data_sources.change(window=st.session_state["window"]),
        help="The data is cut into records of this length. A shorter window gives more of them.",
    )


def _span(samples: int, records: Records) -> str:
    return spoken(min(samples, 10**9) * records.spacing, records.spacing_unit)


def _remember(name: str) -> None:
    selection.remember(name, str(st.session_state[name]))
