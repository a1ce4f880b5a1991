"""The parts of the Geometry page around the explorer."""

import numpy as np
import streamlit as st

from tailkit.dashboard import widgets
from tailkit.dashboard.geometry_state import Geometry
from tailkit.figures import geometry as figures
from tailkit.geometry import Check, correlation_dimension
from tailkit.geometry.summary import caveat, evidence_rows
from tailkit.geometry.views import SweepView
from tailkit.reproduce.track_record import track_record

MOST_DRAWN = 5


def verdict(check: Check) -> None:
    show, icon = {
        "interior": (st.success, ":material/adjust:"),
        "boundary": (st.warning, ":material/radio_button_unchecked:"),
        "undecided": (st.info, ":material/help:"),
    }[check.verdict]
    show(f"**{check.verdict.capitalize()}.** {check.reason} {caveat(check)}", icon=icon)
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        st.caption(track_record(check.verdict))
        st.page_link("pages/train.py", label="Test it: train a model", icon=":material/arrow_forward:")


def picked_records(view: SweepView, step: int, picked: np.ndarray) -> None:
    """The picked records, or else the most severe one."""
    chosen = (
        picked[np.argsort(-view.severity[picked])] if len(picked) else view.severity.argmax(keepdims=True)
    )
    if view.records.points.shape[1] == 2 and view.records.severity is not None:
        st.caption("Click or lasso points above to find them in the plane.")
        widgets.chart(figures.points_in_plane(view, step, chosen))
    else:
        if len(picked) > MOST_DRAWN:
            which = f"The {MOST_DRAWN} most severe of the {len(picked):,} records picked."
        else:
            which = (
                "" if len(picked) else "The most severe record. Click or lasso points above to see others."
            )
        marked = f"Diamonds mark the largest {view.observable.magnitude_symbol}."
        st.caption(f"{which} {marked if view.records.severity is None else ''}")
        widgets.chart(figures.chosen_records(view.records, view.observable, chosen[:MOST_DRAWN]))
    if len(picked):
        rows = {name: column[chosen] for name, column in view.table(step).items() if name != "delta"}
        st.dataframe(rows, hide_index=True, height=min(36 + 35 * len(chosen), 250))


def across_delta(view: SweepView, step: int) -> None:
    left, right = st.columns([3, 2])
    with left:
        widgets.chart(figures.interior_share(view, step))
    with right:
        widgets.chart(figures.degree_histogram(view, step))
    st.caption(
        "The extremes stand out only where their interval (95%, shaded) leaves the base rate. "
        f"The histogram is at δ = {view.sweep.deltas[step]:.4g}."
    )


def side_by_side(view: SweepView) -> None:
    """Three δ from across the admissible range, or any that the user prefers."""
    deltas, admissible = view.sweep.deltas, np.flatnonzero(view.sweep.admissible)
    spread = admissible if len(admissible) else np.arange(1, len(deltas) - 1)
    default = np.unique(spread[np.linspace(0, len(spread) - 1, 3).astype(int)]).tolist()
    steps = st.multiselect(
        "Values of δ",
        range(len(deltas)),
        default,
        format_func=lambda step: f"{deltas[step]:.6g}",
        max_selections=4,
    )
    for column, step in zip(st.columns(len(steps) or 1), sorted(steps), strict=False):
        with column:
            widgets.chart(figures.degrees_at(view, step), key=f"degrees_at_{step}")


def evidence(shown: Geometry) -> None:
    left, right = st.columns(2)
    with left:
        widgets.chart(figures.distance_from_centre(shown.view, shown.survey.radii, shown.survey.unit))
    with right:
        st.markdown("\n".join(f"- **{name}:** {text}" for name, text in evidence_rows(shown.check)))


def dimension(view: SweepView) -> None:
    found = correlation_dimension(view.sweep)
    st.write(str(found))
    left, right = st.columns(2)
    with left:
        widgets.chart(figures.correlation_integral(found, view.delta_unit))
    with right:
        widgets.chart(figures.local_slopes(found, view.delta_unit))
    if view.records.starts is not None:
        st.caption("Windows of one series resemble their neighbours in time, which can lower the slopes.")
