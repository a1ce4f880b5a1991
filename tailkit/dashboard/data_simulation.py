"""The settings of a simulated set, and the background jobs that make the slow ones."""

from contextlib import suppress
from typing import Any

import streamlit as st

from tailkit import runs
from tailkit.dashboard import access, selection, widgets
from tailkit.dashboard.data_sources import change
from tailkit.datasets import Source, catalogue
from tailkit.errors import InputError
from tailkit.runs.estimate import duration


def show(source: Source) -> None:
    with st.expander("Size and parameters", icon=":material/tune:"), widgets.input_errors():
        _settings(source)
    _jobs(source)


def _settings(source: Source) -> None:
    """Nothing is simulated until the button is pressed, and the button says how long that takes."""
    entry, key = catalogue.CATALOGUE[source.name], repr(source)
    size = st.segmented_control(
        "Size",
        entry.sizes,
        default=source.size,
        required=True,
        format_func=lambda size: f"{size.title()}: {entry.sizes[size].training:,} records",
        key=f"size-{key}",
    )
    size = size or source.size
    usual, current = entry.settings(size), entry.settings(size, source.parameters)
    with st.grid(4, min_column_width=170):
        given = {each.name: _parameter(each, current[each.name], f"{key}{size}") for each in entry.parameters}
        count = st.number_input(
            "Records",
            1,
            max(entry.max_count, source.count or 0),
            source.count,
            placeholder="By size",
            key=f"count-{key}",
        )
        seed = st.number_input("Seed", 0, catalogue.MAX_SEED, source.seed, key=f"seed-{key}")
    parameters = tuple((name, value) for name, value in given.items() if value != usual[name])
    wanted = Source(source.name, count=count, seed=seed, size=size, parameters=parameters)
    seconds = _seconds(wanted)
    if seconds <= selection.WAIT_SECONDS:
        label = f"Apply (about {seconds:.0f} s)" if seconds >= 2 else "Apply"
        st.button(label, type="primary", disabled=wanted == source, on_click=change, kwargs=wanted.simulation)
        return
    if st.button(f"Simulate in the background (about {duration(seconds)})", type="primary"):
        runs.start_simulation(wanted, access.visitor())
    st.caption("The training set can be opened after that time. The job then goes on to the reference.")


def _parameter(parameter: catalogue.Parameter, value: Any, key: str) -> Any:
    shared: dict[str, Any] = {"help": parameter.help, "key": f"{parameter.name}-{key}"}
    if parameter.limits is None:
        return st.selectbox(parameter.label, parameter.choices, parameter.choices.index(value), **shared)
    low, high = map(float, parameter.limits)
    if isinstance(value, int):
        return st.number_input(parameter.label, int(low), int(high), value, **shared)
    step = float(f"{abs(float(parameter.default)) / 10:.1g}")
    return st.number_input(parameter.label, low, high, value, step, "%g", **shared)


def _seconds(source: Source) -> float:
    return catalogue.estimated_seconds(source.name, **source.simulation)


def _jobs(chosen: Source) -> None:
    """The latest job for each other version of this set."""
    latest: dict[Source, runs.Run] = {}
    for run in runs.list_runs():
        with suppress(InputError):
            if run.kind == "simulation" and (source := run.source) and source.name == chosen.name:
                latest[source] = run
    watched = any(run.status().active for run in latest.values())

    @st.fragment(run_every=2 if watched else None)
    def follow() -> None:
        for source, run in latest.items():
            if source != chosen or run.status().active:
                with suppress(InputError):  # another tab may have deleted it
                    _job(source, run, is_chosen=source == chosen)

    follow()


def _job(source: Source, run: runs.Run, is_chosen: bool) -> None:
    status = run.status()
    text = f"{' '.join(source.arguments())}: {status.activity or status.state}"
    with st.container(horizontal=True, border=True, vertical_alignment="center"):
        if status.active:
            widgets.bar(status.fraction, text)
        else:
            st.caption(widgets.literal(text), width="stretch")
        # The training set is ready long before the reference is.
        if (
            not is_chosen
            and _seconds(source) <= selection.WAIT_SECONDS
            and st.button("Open", key=f"open-{run.folder}")
        ):
            selection.choose(source)
            st.rerun()
        if status.active and access.may_change(run.owner) and st.button("Cancel", key=f"cancel-{run.folder}"):
            run.cancel()
