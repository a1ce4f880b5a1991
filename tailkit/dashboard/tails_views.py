"""The Tails page's headline, and its views, each computed only when its tab is open."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import streamlit as st

from tailkit.dashboard import selection, widgets
from tailkit.dashboard.tails_scores import Shown, sample_more_button
from tailkit.dashboard.tails_sets import Chosen, other_runs
from tailkit.errors import InputError
from tailkit.figures.tails import VIEWS, Panel, Scene, tables
from tailkit.tails import Comparison
from tailkit.wording import one_in, span

_TABS = [*VIEWS, "Scores"]
_MOST_LAGS = 8
_MOST_IN_FULL = 2


def headline(shown: Shown, chosen: Chosen) -> None:
    judge, generated = shown.scene.judge, shown.scene.generated
    notes = [*shown.scene.notes, *shown.notes]
    brief = len(generated) > _MOST_IN_FULL and len(judge.levels) > 0
    if brief and judge.training_score is not None:
        notes.insert(0, f"The training data's own reach is {one_in(judge.training_score.reach)}.")
    with st.container(border=True, gap="xsmall"):
        for style, comparison in generated.items():
            mark = f':color[■]{{foreground="{style.colour}"}} **{widgets.literal(style.name)}**:'
            summary = widgets.literal(comparison.summary)
            with st.container(horizontal=True, vertical_alignment="center"):
                text = f"{mark} {_badge(comparison)} {_in_brief(comparison) if brief else summary}"
                st.markdown(text, help=summary if brief else None, width="stretch")
                run = shown.runs.get(style.name)
                if run and comparison.limit == "generated":
                    more = 3 * comparison.generated.summary.records.count
                    sample_more_button(run, f"Generate {more:,} more", more)
        if not generated:
            _baselines(shown)
        if not shown.files and set(shown.runs.values()) <= set(chosen.examples):
            with st.container(horizontal=True, vertical_alignment="center"):
                label = "Train your own" if generated else "Train a model"
                st.page_link("pages/train.py", label=label, icon=":material/model_training:")
                other_runs(chosen, "other-run")
        st.caption(widgets.literal(" ".join(notes)))


def tabs(shown: Shown) -> None:
    st.session_state["view"] = selection.recall("view") if selection.recall("view") in _TABS else _TABS[0]
    places = st.tabs(
        _TABS, key="view", on_change=lambda: selection.remember("view", st.session_state["view"])
    )
    for name, place in zip(_TABS, places, strict=True):
        if place.open:
            with place, widgets.input_errors():
                if name in VIEWS:
                    _view(shown, name)
                else:
                    _scores(shown)


def _badge(comparison: Comparison) -> str:
    if comparison.failures:
        return ":red-badge[fails a check]"
    return ":green-badge[extends the tail]" if comparison.extends else ""


def _in_brief(comparison: Comparison) -> str:
    interval, limit = span(comparison.reach_interval), tables.LIMITS[comparison.limit]
    return f"reach **{one_in(comparison.reach)}** (95 % interval: {interval}), stopped by {limit}."


def _baselines(shown: Shown) -> None:
    judge = shown.scene.judge
    text = "No generated samples are shown yet, so these are the baselines to beat."
    if judge.training_score is not None and len(judge.levels):
        with st.spinner("Fitting the baselines"):
            found = {
                "the training data alone": judge.training_score,
                "a Pareto fit": judge.baselines.pareto_score,
                "a Gaussian surrogate": judge.baselines.surrogate_score,
            }
        reaches = [f"{name}, **{one_in(score.reach)}**" for name, score in found.items() if score]
        text += f" Reach of {'; of '.join(reaches)}."
    st.markdown(text + " Another generator's samples go under **Sets**.")


def _view(shown: Shown, name: str) -> None:
    scene = replace(shown.scene, lags=_lags()) if name == "Lags" else shown.scene
    with st.spinner("Measuring"):
        panels = shown.results.get((name, scene.lags, *scene.generated.items()), lambda: VIEWS[name](scene))
    if not panels:
        needs = "an independent reference" if name == "Copying" else "records of more than one sample"
        st.info(f"This view needs {needs}.")
        return
    for column, panel in zip(st.columns(len(panels)), panels, strict=True):
        with column:
            _panel(panel)
    if name == "Copying":
        for style, comparison in scene.generated.items():
            if (beyond := comparison.beyond_training) is not None:
                text = f"{style.name}: {beyond[0]:,} records pass the training maximum. "
                st.markdown(widgets.literal(text + f"At the reference's rate, {beyond[1]:,.1f} would."))
    elif name == "Return levels":
        _table(shown, "return-levels", tables.return_levels, tables.RETURN_LEVELS_CAPTION)


def _panel(panel: Panel) -> None:
    with st.container(gap=None):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.markdown(f"**{panel.title}**", width="stretch")
            file_name = "-".join(filter(str.isalnum, panel.title.lower().replace(",", "").split())) + ".csv"
            widgets.csv_download("CSV", panel.table(), file_name, key=f"csv-{panel.title}", type="tertiary")
        widgets.chart(panel.figure, key=panel.title, alt=panel.title)
        st.caption(widgets.literal(panel.caption))


def _lags() -> tuple[int, ...]:
    text = st.text_input(
        "Lags", placeholder="Other lags, such as 1, 10, 50", label_visibility="collapsed", width=260
    )
    words = text.replace(",", " ").split()
    if len(words) > _MOST_LAGS or not all(word.isdecimal() and len(word) < 10 for word in words):
        raise InputError(f"Give up to {_MOST_LAGS} lags, as whole numbers of samples.")
    return tuple(map(int, words))


def _scores(shown: Shown) -> None:
    _table(shown, "scores", tables.scores, tables.SCORES_CAPTION)
    _table(shown, "checks", tables.checks, tables.CHECKS_CAPTION)
    _table(shown, "ratios", tables.ratios, tables.RATIOS_CAPTION)


def _table(shown: Shown, name: str, make: Callable[[Scene], tables.Table], caption: str) -> None:
    with st.spinner("Scoring"):
        table = shown.results.get((name, *shown.scene.generated.items()), partial(make, shown.scene))
    if any(table.values()):
        st.dataframe(table, hide_index=True, height="content")
        with st.container(horizontal=True):
            st.caption(caption, width="stretch")
            widgets.csv_download("CSV", table, f"{name}.csv", key=f"csv-{name}", type="tertiary")
