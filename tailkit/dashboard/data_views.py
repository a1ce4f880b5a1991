"""What was loaded: the counts, all that was dropped, the PDF and some records."""

from dataclasses import replace

import numpy as np
import streamlit as st

from tailkit.dashboard import held_out, selection, widgets
from tailkit.dashboard.shelf import Shelf
from tailkit.datasets import Dataset, Source
from tailkit.datasets.catalogue import CATALOGUE
from tailkit.datasets.summary import Summary, summarise
from tailkit.errors import InputError
from tailkit.figures import data as figures
from tailkit.observables import Observable
from tailkit.records import Records

_EXAMPLES = ("Typical records", "The most extreme records")
_MEASURED = Shelf(24)


def title(source: Source) -> None:
    st.subheader(widgets.literal(selection.label(replace(source, column=None))), anchor=False)
    if source.builtin:
        entry = CATALOGUE[source.name]
        st.caption(widgets.literal(f"{entry.description} {entry.origin}"))


def show(dataset: Dataset, observable: Observable) -> None:
    records = dataset.records
    key = dataset.source, records.fingerprint, records.unit, records.spacing, records.spacing_unit, observable
    with st.spinner("Measuring the records"):
        summary = _MEASURED.get(key, lambda: summarise(records, observable))
    picture, facts = st.columns([3, 2], gap="medium")
    with facts:
        _numbers(records, observable, summary)
        _account(dataset, observable)
    with picture, widgets.input_errors():
        with widgets.progress_bar() as progress:
            panel = _MEASURED.get(
                (*key, "PDF"), lambda: figures.density(records, observable, summary, progress)
            )
        widgets.chart(panel.figure, alt=panel.title)
        st.caption(f"**{widgets.literal(panel.title)}.** {widgets.literal(panel.caption)}")
    if records.values[0].size == 2:
        plane = _MEASURED.get((*key, "plane"), lambda: figures.plane(records, summary))
        widgets.chart(plane, alt="The records as points in the plane")
    else:
        examples = _MEASURED.get((*key, "examples"), lambda: figures.examples(records, observable, summary))
        for column, heading, figure in zip(st.columns(2), _EXAMPLES, examples, strict=True):
            with column:
                st.markdown(f"**{heading}**")
                widgets.chart(figure, key=heading, alt=heading)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.page_link(
            "pages/geometry.py", label="Next: are the extremes interior?", icon=":material/scatter_plot:"
        )
        widgets.npy_download("Records as .npy", records.values, "records.npy")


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
    if observable.kind == "wave_height" and (waves := summary.observed).count:
        sentence += f" The highest of the {waves.count:,} waves is {waves.maximum:.2f} Hs."
    elif np.isfinite(kurtosis := summary.observed.kurtosis):
        sentence += (
            f" In this sample {observable.symbol} has a kurtosis of {kurtosis:,.1f}; a Gaussian has 3."
        )
    st.markdown(widgets.literal(sentence))


def _account(dataset: Dataset, observable: Observable) -> None:
    notes = list(dataset.records.notes)
    if selection.is_split(dataset):
        try:
            split = f"For training: {len(dataset.training):,} records. Held out: {len(dataset.reference):,}."
            notes = [*dataset.training.notes, split]
            held_out.warn_if_scarce(dataset, observable)
        except InputError as error:
            notes.append(str(error))
    if notes:
        st.markdown("**What was read and dropped**")
        st.caption("\n".join(f"- {widgets.literal(note)}" for note in notes))
