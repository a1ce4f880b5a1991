"""What was loaded: the counts, all that was dropped, the PDF and some records."""

import io
from pathlib import Path

import numpy as np
import streamlit as st

from tailkit.dashboard import widgets
from tailkit.datasets import Dataset, Source
from tailkit.datasets.catalogue import CATALOGUE
from tailkit.datasets.summary import Summary, summarise
from tailkit.errors import InputError
from tailkit.figures import data as figures
from tailkit.observables import Observable
from tailkit.records import Records


def title(source: Source) -> None:
    st.subheader(widgets.literal(source.label if source.builtin else Path(source.name).name), anchor=False)
    if source.builtin:
        entry = CATALOGUE[source.name]
        st.caption(widgets.literal(f"{entry.description} {entry.origin}"))


def show(dataset: Dataset, observable: Observable) -> None:
    records = dataset.records
    picture, facts = st.columns([3, 2], gap="medium")
    with facts:
        numbers = st.container()
        _account(dataset)
    with picture:
        summary = _summary(
            records.fingerprint, repr(dataset.source), observable.kind, observable.tau, records
        )
        with widgets.input_errors(), widgets.progress_bar() as progress:
            panel = figures.density(records, observable, summary, progress)
            widgets.chart(panel.figure, alt=panel.title)
            st.caption(f"**{widgets.literal(panel.title)}.** {widgets.literal(panel.caption)}")
    with numbers:
        _numbers(records, observable, summary)
    _examples(records, observable, summary)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.page_link(
            "pages/geometry.py", label="Next: are the extremes interior?", icon=":material/scatter_plot:"
        )
        st.download_button(
            "Records as .npy",
            lambda: _npy(records),
            "records.npy",
            on_click="ignore",
            icon=":material/download:",
        )


@st.cache_resource(max_entries=16, show_spinner="Measuring the records")
def _summary(fingerprint: str, source: str, kind: str, tau: int, _records: Records) -> Summary:
    return summarise(_records, Observable(kind, tau))


def _numbers(records: Records, observable: Observable, summary: Summary) -> None:
    with st.container(horizontal=True, gap="medium"):
        st.metric("Records", f"{len(records):,}", width="content")
        st.metric("Samples", " × ".join(f"{size:,}" for size in records.values.shape[1:]), width="content")
        extremes = np.count_nonzero(summary.is_extreme)
        st.metric(
            "Extremes", f"{extremes:,}", help="Records with a severity above mean + 2 sd.", width="content"
        )
    values, unit = summary.values, f" ({records.unit})" if records.unit else ""
    sentence = f"The values run from {values.minimum:.5g} to {values.maximum:.5g}{unit}."
    if np.isfinite(kurtosis := summary.observed.kurtosis):
        sentence += (
            f" In this sample {observable.symbol} has a kurtosis of {kurtosis:,.1f}; a Gaussian has 3."
        )
    st.markdown(widgets.literal(sentence))


def _account(dataset: Dataset) -> None:
    notes = list(dataset.records.notes)
    if not dataset.source.simulated:
        try:
            training, held_out = dataset.training, dataset.reference
            notes = [
                *training.notes,
                f"For training: {len(training):,} records. Held out: {len(held_out):,}.",
            ]
        except InputError as error:
            notes.append(str(error))
    if notes:
        st.markdown("**What was read and dropped**")
        st.caption("\n".join(f"- {widgets.literal(note)}" for note in notes))


def _examples(records: Records, observable: Observable, summary: Summary) -> None:
    if records.values[0].size == 2:
        widgets.chart(figures.plane(records, summary), alt="The records as points in the plane")
        return
    shown = zip(
        ("Typical records", "The most extreme records"),
        figures.examples(records, observable, summary),
        strict=True,
    )
    for column, (heading, figure) in zip(st.columns(2), shown, strict=True):
        with column:
            st.markdown(f"**{heading}**")
            widgets.chart(figure, key=heading, alt=heading)


def _npy(records: Records) -> io.BytesIO:
    np.save(packed := io.BytesIO(), records.values)
    return packed
