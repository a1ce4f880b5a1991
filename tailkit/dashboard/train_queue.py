"""The list of runs, with what each is doing and what can be done to it."""

from collections.abc import Callable
from datetime import timedelta

import numpy as np
import plotly.graph_objects as go
import streamlit as st

from tailkit import runs
from tailkit.cache import fingerprint
from tailkit.dashboard import access, selection, widgets
from tailkit.dashboard.shelf import Shelf
from tailkit.errors import InputError
from tailkit.figures.tails import preview
from tailkit.figures.training import loss_curve
from tailkit.runs import Run, Status
from tailkit.runs.run import damage_of

_BADGES = {"running": "blue", "finished": "green", "failed": "red", "interrupted": "orange"}
_SHOWN = 8
_PREVIEWED = 2000
_FIGURES = Shelf(8)


@st.fragment(run_every=1.5)
def show() -> None:
    if problem := st.session_state.pop("run_problem", None):
        st.toast(widgets.literal(problem), icon=":material/error:", duration="long")
    listed = [(run, run.status()) for run in runs.list_runs()]
    if not listed:
        st.info("No runs yet. Those you start appear here, with their loss and a preview of their tails.")
    active = [(run, status) for run, status in listed if status.active]
    ended = [(run, status) for run, status in reversed(listed) if not status.active]
    everything = st.session_state.get("all_runs", False)
    for run, status in active + (ended if everything else ended[:_SHOWN]):
        with st.container(border=True, key=f"run-{run.folder.name}"), widgets.input_errors():
            _card(run, status)
    if len(ended) > _SHOWN:
        st.toggle(f"Show all {len(ended)} ended runs", key="all_runs")
    for run in runs.list_runs(damaged=True) if access.is_private() else []:
        st.warning(widgets.literal(f"A run cannot be opened. {damage_of(run)}"))
        _delete_button(run)


def _card(run: Run, status: Status) -> None:
    key, mine = run.folder.name, access.may_change(run.owner)
    st.markdown(f"**{widgets.literal(run.name)}** :{_BADGES.get(status.state, 'gray')}-badge[{status.state}]")
    if status.active:
        left = f", {timedelta(seconds=round(status.seconds_left))} left" if status.seconds_left else ""
        widgets.bar(status.fraction, status.activity + left)
    elif status.activity:
        (st.error if status.state == "failed" else st.caption)(widgets.literal(status.activity))

    with st.container(horizontal=True):
        if status.active and mine:
            _button("Cancel", run, run.cancel)
        elif status.state != "finished" and mine:
            _button("Resume", run, run.resume, type="primary")
        elif status.state == "finished" and run.kind == "training":
            _tails_button(run)
        if mine and not status.active and run.kind == "training":
            with st.popover("More", key=f"more-{key}"):
                _further_work(run)
        if mine:
            _delete_button(run)
    if run.kind == "training" and status.state != "queued":
        running = status.state == "running"
        details = st.expander(
            "Details", running, key=f"details-{key}-{running}", on_change="rerun", type="compact"
        )
        if details.open:
            with details:
                _details(run, status)


def _tails_button(run: Run) -> None:
    if st.button("See its tails", key=f"tails-{run.folder.name}", type="primary"):
        selection.choose_run(run)
        st.switch_page("pages/tails.py")


def _further_work(run: Run) -> None:
    key = run.folder.name
    name = st.text_input("Name", run.name, max_chars=200, key=f"name-{key}")
    _button("Rename", run, lambda: run.rename(st.session_state.get(f"name-{key}", name)))
    st.number_input(
        "More minutes",
        0.01,
        100_000.0,
        2.0,
        step=1.0,
        format="%g",
        key=f"minutes-{key}",
        help="The stored samples are generated anew afterwards.",
    )

    def train_further() -> None:
        run.extend(minutes=st.session_state[f"minutes-{key}"])
        run.resume()

    _button("Train further", run, train_further)
    st.number_input("More records", 1, 10**8, 10_000, step=1000, key=f"count-{key}")
    _button("Sample further", run, lambda: run.sample_more(st.session_state[f"count-{key}"]))


def _details(run: Run, status: Status) -> None:
    checkpoint, generated = run.checkpoint(), run.generated()
    if not checkpoint:
        st.caption("The loss and a preview of the tails appear with the first checkpoint.")
        return
    tally, key = checkpoint["tally"], run.folder.name
    rough = run.preview() if generated is None else generated[:_PREVIEWED]
    version = run, tally["step"], None if rough is None else fingerprint(rough)
    figures = _FIGURES.get(version, lambda: _figures(run, tally["losses"], rough))
    for column, (name, figure) in zip(st.columns(2), figures.items(), strict=False):
        with column:
            widgets.chart(figure, key=f"{name}-{key}", alt=name)
    stored = f"{0 if generated is None else len(generated):,} records stored"
    if generated is None and rough is not None:
        stored = "The preview is a small, quick sample"
    st.caption(f"{tally['step']:,} steps in {timedelta(seconds=round(tally['seconds']))}. {stored}.")
    if choices := run.choices():
        st.caption("\n".join(f"- {widgets.literal(choice)}" for choice in choices))
    if not status.active:
        st.code(run.command(), language=None, wrap_lines=True)


def _figures(run: Run, losses: list[tuple[int, float]], rough: np.ndarray | None) -> dict[str, go.Figure]:
    figures = {"Loss": loss_curve(losses)}
    if rough is not None:
        figures["Preview"] = preview(rough, run.training(), run.observable, run.settings.model)
    return figures


def _delete_button(run: Run) -> None:
    with st.popover("Delete", key=f"delete-{run.folder.name}"):
        st.write("This removes the model and its samples for good.")
        _button("Yes, delete it", run, run.delete, type="primary")


def _button(label: str, run: Run, action: Callable[[], None], **options: str) -> None:
    def act() -> None:
        try:
            action()
        except InputError as error:
            st.session_state["run_problem"] = str(error)
        except OSError as error:  # another tab may have deleted the run
            st.session_state["run_problem"] = f"The run could not be changed: {error.strerror}."

    st.button(label, key=f"{label}-{run.folder.name}", on_click=act, **options)  # type: ignore[arg-type]
