"""The ways to get at data on the Data page: an upload, a path, or the gallery."""

from dataclasses import replace
from typing import Any

import streamlit as st

from tailkit.dashboard import access, selection, widgets
from tailkit.datasets import Source, uploads
from tailkit.datasets.catalogue import CATALOGUE

_FORMATS = "CSV and other delimited text, Excel, Parquet, .npy, .npz, MATLAB, HDF5 or NetCDF."


def show() -> None:
    upload_key = f"upload-{st.session_state.get('uploads', 0)}"
    upload, path = st.columns([3, 2]) if access.is_private() else (st.container(), None)
    upload.file_uploader(
        "Upload a file", key=upload_key, help=_FORMATS, on_change=_take_upload, args=(upload_key,)
    )
    if path is not None:
        path.text_input(
            "Or open one by its path",
            key="path",
            placeholder="~/data/gauge.csv",
            help="Quicker for a large file, and it is read again whenever it changes.",
            on_change=_take_path,
        )
    gallery = st.expander(
        "Gallery of built-in sets", icon=":material/apps:", key="gallery", on_change="rerun"
    )
    if gallery.open:
        with gallery:
            _gallery()
    widgets.show_later_error()


def change(**fields: Any) -> None:
    """Alter the chosen source. For a widget's callback."""
    with widgets.later_errors():
        selection.adjust(replace(selection.source(), **fields))


def _gallery() -> None:
    grid = st.grid(min_column_width=250)
    for name, entry in CATALOGUE.items():
        with grid.container(border=True, height="stretch", gap="xsmall"):
            st.button(entry.title, key=f"open-{name}", width="stretch", on_click=_take_builtin, args=(name,))
            st.caption(widgets.literal(entry.description))


def _take_upload(key: str) -> None:
    if (file := st.session_state[key]) is not None:
        with widgets.later_errors():
            selection.choose(Source(str(uploads.store(file.name, file.getbuffer()))))
        # A new key empties the widget, and frees the copy that the server holds.
        st.session_state["uploads"] = st.session_state.get("uploads", 0) + 1


def _take_path() -> None:
    # Windows puts quotes round a copied path.
    if path := st.session_state["path"].strip().strip("\"'"):
        with widgets.later_errors():
            selection.choose(Source(path))
        st.session_state["path"] = ""


def _take_builtin(name: str) -> None:
    selection.choose(Source(name))
    st.session_state["gallery"] = False
