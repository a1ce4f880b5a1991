"""Small pieces that every page uses."""

import io
import re
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import numpy as np
import plotly.graph_objects as go
import streamlit as st
from numpy.typing import ArrayLike

from tailkit.errors import InputError
from tailkit.export import csv_text
from tailkit.figures import theme
from tailkit.progress import Progress

_REDRAW_SECONDS = 0.2


def literal(text: str) -> str:
    """Users' text as Markdown that shows it as it is: no image, link, formula, emoji or colour."""
    # Escapes do not stop a bare address from becoming a link, so a word joiner breaks it up unseen.
    unlinked = re.sub(r"(?<=:)(?=\S)|(?<=www)(?=\.)|(?<=@)", "\u2060", text, flags=re.IGNORECASE)
    return re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", unlinked).replace("\n", "  \n")


@contextmanager
def input_errors() -> Iterator[None]:
    """Show bad input as a message in place of the rest of the block."""
    try:
        yield
    except InputError as error:
        st.error(literal(str(error)), icon=":material/error:")


@contextmanager
def later_errors() -> Iterator[None]:
    """A callback runs before the page, which cannot catch its errors. This leaves them for it to show."""
    try:
        yield
    except InputError as error:
        st.session_state["refusal"] = str(error)


def show_later_error() -> None:
    if refusal := st.session_state.pop("refusal", None):
        st.error(literal(refusal), icon=":material/error:")


def bar(fraction: float, activity: str, place: Any = st) -> None:
    place.progress(min(max(fraction, 0.0), 1.0), literal(activity))


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """A bar that appears if the work is slow. A rerun of the page cancels the work at its next report."""
    place, drawn = st.empty(), time.monotonic()

    def report(fraction: float, activity: str) -> None:
        nonlocal drawn
        if time.monotonic() - drawn > _REDRAW_SECONDS:
            bar(fraction, activity, place)
            drawn = time.monotonic()

    try:
        yield report
    except InputError:
        place.empty()
        raise
    place.empty()


def chart(figure: go.Figure, **options: Any) -> Any:
    return st.plotly_chart(figure, config=theme.CONFIG, **options)


def npy_download(label: str, values: np.ndarray, file_name: str, **options: Any) -> None:
    st.download_button(
        label, lambda: npy_file(values), file_name, on_click="ignore", icon=":material/download:", **options
    )


def npy_file(values: np.ndarray) -> io.BytesIO:
    np.save(file := io.BytesIO(), values)
    return file


def csv_download(label: str, columns: Mapping[str, ArrayLike], file_name: str, **options: Any) -> None:
    st.download_button(
        label,
        lambda: csv_text(columns),
        file_name,
        mime="text/csv",
        on_click="ignore",
        icon=":material/download:",
        **options,
    )
