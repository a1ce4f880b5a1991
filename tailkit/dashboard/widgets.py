"""Small pieces that every page uses."""

import re
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import plotly.graph_objects as go
import streamlit as st
from numpy.typing import ArrayLike

from tailkit.errors import InputError
from tailkit.export import csv_text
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
def progress_bar() -> Iterator[Progress]:
    """A bar that appears if the work is slow. A rerun of the page cancels the work at its next report."""
    place, drawn = st.empty(), time.monotonic()

    def report(fraction: float, activity: str) -> None:
        nonlocal drawn
        if time.monotonic() - drawn > _REDRAW_SECONDS:
            place.progress(min(max(fraction, 0.0), 1.0), literal(activity))
            drawn = time.monotonic()

    try:
        yield report
    except InputError:
        place.empty()
        raise
    place.empty()


def chart(figure: go.Figure, **options: Any) -> Any:
    return st.plotly_chart(figure, config={"displaylogo": False}, **options)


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
