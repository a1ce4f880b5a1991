"""The dataset, the observable and τ, which all pages share."""

from contextlib import suppress

import streamlit as st

from tailkit.dashboard import data_sources, selection, widgets
from tailkit.datasets import Source
from tailkit.datasets.catalogue import CATALOGUE
from tailkit.errors import InputError
from tailkit.observables import OBSERVABLES


def show() -> None:
    with st.sidebar:
        st.title("tailkit")
        st.caption("Will a generative model get my extreme events right?")
        _dataset_choice()
        # The page says what is wrong; the Data page must still open, to put it right.
        with suppress(InputError):
            _observable_choice()


def _dataset_choice() -> None:
    labels = {name: builtin.title for name, builtin in CATALOGUE.items()}
    st.session_state["dataset"] = None
    with suppress(InputError):
        source = selection.source()
        labels.setdefault(source.name, source.label)
        st.session_state["dataset"] = source.name
    st.selectbox(
        "Dataset",
        labels,
        format_func=lambda name: labels.get(name, name),
        key="dataset",
        on_change=lambda: selection.choose(Source(st.session_state["dataset"] or selection.FIRST_DATASET)),
    )
    st.page_link("pages/data.py", label="Bring your own file", icon=":material/upload_file:")


def _observable_choice() -> None:
    dataset = selection.dataset()
    records = dataset.records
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
        if records.spacing_unit != "samples":
            st.caption(widgets.literal(f"τ = {observable.tau * records.spacing:.4g} {records.spacing_unit}"))
    if records.starts is not None:
        st.session_state["window"] = records.length
        st.number_input(
            "Window (samples)",
            min_value=1,
            step=32,
            key="window",
            on_change=lambda: data_sources.change(window=st.session_state["window"]),
            help="The long series is cut into records of this length.",
        )
    st.caption(f"{len(records):,} records of {records.length:,} samples")


def _remember(name: str) -> None:
    selection.remember(name, str(st.session_state[name]))
