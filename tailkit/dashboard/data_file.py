"""The preview of a file, and the choices that turn it into records."""

from collections.abc import Callable, Sequence
from typing import Any

import streamlit as st

from tailkit.dashboard import selection, widgets
from tailkit.dashboard.data_sources import change
from tailkit.datasets import Source, images, readers
from tailkit.datasets.readers.contents import Preview, position
from tailkit.datasets.signal import Question
from tailkit.errors import InputError
from tailkit.records import Records
from tailkit.units import spoken, step_of

_AUTOMATIC = "Automatic"
_SHARES = {2: "Half", 3: "A third", 5: "A fifth", 10: "A tenth"}


def show(source: Source) -> bool:
    """Draw the choices for a measured set, and say whether they lead to records."""
    if selection.holder(source):
        with st.container(horizontal=True):
            _units(selection.dataset().records)
        return True
    preview, problem, records = None, None, None
    try:
        preview = None if source.builtin or images.is_folder(source) else _preview(source)
        records = selection.dataset().records
    except InputError as error:
        problem = error
    unchosen = problem and preview and source.column is None and len(preview.signals) > 1

    if preview or source.builtin:
        _main_choices(source, preview, records)
    if unchosen:
        st.info("Choose the column or variable to analyse.", icon=":material/arrow_upward:")
    elif problem:
        _ask(problem)
    if preview:
        # The browser would build the table and the widgets even while they are folded away.
        key = "more-open" if problem else "more"
        more = st.expander(
            "Preview and more choices", bool(problem), key=key, icon=":material/table:", on_change="rerun"
        )
        if more.open:
            with more:
                rows = len(next(iter(preview.head.values()), ()))
                st.dataframe(preview.head, hide_index=True, height=min(35 * rows + 38, 320))
                _further_choices(source, preview)
    return problem is None


def _preview(source: Source) -> Preview:
    glance = Source(source.name, source.column, decimal=source.decimal)
    return _cached_preview(glance, selection.file_version(source))


@st.cache_resource(max_entries=16, show_spinner="Reading the file", hash_funcs={Source: repr})
def _cached_preview(source: Source, version: selection.FileVersion | None) -> Preview:
    return readers.preview(source)


def _ask(problem: InputError) -> None:
    if not (isinstance(problem, Question) and problem.answers):
        st.error(widgets.literal(str(problem)), icon=":material/error:")
        return
    st.warning(widgets.literal(problem.problem), icon=":material/help:")
    with st.container(horizontal=True):
        for number, (label, fields) in enumerate(list(problem.answers.items())[:12]):
            st.button(widgets.literal(label), key=f"answer-{number}", on_click=change, kwargs=fields)


def _main_choices(source: Source, preview: Preview | None, records: Records | None) -> None:
    row = st.container(horizontal=True)
    if preview:
        names = list(preview.signals)
        found = position(source.column, names) if source.column and not source.column.isdecimal() else None
        chosen = (
            names[found] if found is not None else source.column or (names[0] if len(names) == 1 else None)
        )
        row.selectbox(
            "Column or variable",
            list(dict.fromkeys([*names, chosen] if chosen else names)),
            index=None,
            key=_mirror("column", chosen),
            # A marker in one column may be a measurement in the next.
            on_change=lambda: change(column=st.session_state["source-column"], missing=(), real=()),
            width=260,
        )
    with row:
        if preview:
            _units(records)
        _number(source, "window", "Window (samples)", "Samples in each record that is cut from a series.")
        _held_out(source)
        if not preview:
            _windowing(source)


def _units(records: Records | None) -> None:
    """What the file says is the placeholder. These only label the records, so runs keep matching them."""
    unit, step = (records.unit, records.spacing_unit) if records else ("", "samples")
    step = spoken(records.spacing, step) if records and step != "samples" else ""
    for name, label, placeholder, help_text in (
        ("unit", "Unit", unit or "Such as cm", "Of the values, for the axes. Nothing is converted."),
        ("sampling", "Sampling", step or "Such as 20 Hz", "A rate such as 20 Hz, or a step such as 5 min."),
    ):
        key = _mirror(name, selection.recall(name) or "")
        st.text_input(
            label,
            key=key,
            max_chars=40,
            help=help_text,
            placeholder=placeholder,
            on_change=_label,
            args=(name,),
        )


def _label(name: str) -> None:
    text = st.session_state[f"source-{name}"].strip()
    with widgets.later_errors():
        if name == "sampling" and text:
            step_of(text)
        selection.remember(name, text or None)


def _held_out(source: Source) -> None:
    st.selectbox(
        "Held out",
        sorted({*_SHARES, source.folds}),
        format_func=lambda folds: _SHARES.get(folds, f"1 in {folds}"),
        key=_mirror("folds", source.folds),
        help="The share kept from training, to judge models by. More of it judges rarer events.",
        on_change=lambda: change(folds=st.session_state["source-folds"], fold=0),
    )


def _windowing(source: Source) -> None:
    _number(source, "stride", "Stride (samples)", "From one window's start to the next. Less overlaps them.")
    _markers(source, "missing", "Missing-value markers", "Such as -9999. Separate several with semicolons.")


def _further_choices(source: Source, preview: Preview) -> None:
    with st.grid(4, min_column_width=170):
        _windowing(source)
        if max(preview.signals.values(), default=1) > 1:
            _option(source, "orientation", "Each record is one of the", ("rows", "columns"))
        if max(preview.signals.values(), default=1) > 2:
            _number(source, "component", "Component", "One channel, counted from 1. By default all are kept.")
        _option(source, "time", "Time", ("none", *(preview.columns or preview.head.get("variable", ()))))
        if preview.columns:
            _option(source, "group", "Group (particle, station)", ("none", *preview.columns))
            _option(source, "decimal", "Decimal mark", ("point", "comma"))
            _option(source, "dates", "Dates", ("day-first", "month-first"))
        _number(source, "burst", "Burst length", "For bursts joined end to end. 0 is one unbroken series.", 0)
        _number(source, "count", "Records at most", "Take only this many, from the start.")
        _markers(
            source, "real", "Values that are real", "They look like markers of missing data, and are not."
        )


def _mirror(field: str, value: Any) -> str:
    """The key of a widget that shows this value, since the source, not the widget, holds the state."""
    st.session_state[key := f"source-{field}"] = value
    return key


def _setter(field: str, parse: Callable[[Any], Any] = lambda value: value) -> Callable[[], None]:
    return lambda: change(**{field: parse(st.session_state[f"source-{field}"])})


def _number(source: Source, field: str, label: str, help_text: str, least: int = 1) -> None:
    key = _mirror(field, getattr(source, field))
    st.number_input(
        label, least, 10**9, None, key=key, help=help_text, placeholder=_AUTOMATIC, on_change=_setter(field)
    )


def _markers(source: Source, field: str, label: str, help_text: str) -> None:
    text = "; ".join(str(marker).removesuffix(".0") for marker in getattr(source, field))
    setter = _setter(
        field, lambda typed: [word.replace("−", "-") for word in typed.split(";") if word.strip()]
    )
    st.text_input(label, key=_mirror(field, text), help=help_text, placeholder="None", on_change=setter)


def _option(source: Source, field: str, label: str, choices: Sequence[str]) -> None:
    chosen = getattr(source, field)
    options = list(dict.fromkeys([*choices, chosen] if chosen else choices))
    st.selectbox(
        label, options, None, key=_mirror(field, chosen), placeholder=_AUTOMATIC, on_change=_setter(field)
    )
