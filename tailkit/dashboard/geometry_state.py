"""What the Geometry page shows: the survey, held in memory, under the user's cut-offs."""

from dataclasses import dataclass, replace

import streamlit as st

from tailkit.dashboard import selection, widgets
from tailkit.dashboard.shelf import Shelf
from tailkit.geometry.checks import MOST_DEVIATIONS, Check, Cutoffs, judge, severity_of
from tailkit.geometry.surveys import Space, Survey, space_for, survey
from tailkit.geometry.views import SweepView
from tailkit.observables import Observable
from tailkit.records import Records

SLOW_RECORDS = 5000
_SURVEYS = Shelf(4)


@dataclass(frozen=True)
class Geometry:
    survey: Survey
    check: Check
    view: SweepView


def geometry() -> Geometry:
    records, observable = selection.dataset().records, selection.observable()
    cutoffs = Cutoffs(_deviations("extreme"), _deviations("interior"))
    centred = selection.recall("centred") == "1"
    # Most reruns only move δ or open a panel.
    asked = (records, observable, cutoffs, centred)
    if st.session_state.get("geometry_asked") != asked:
        st.session_state.update(geometry=_geometry(*asked), geometry_asked=asked)
    return st.session_state["geometry"]


def _geometry(records: Records, observable: Observable, cutoffs: Cutoffs, centred: bool) -> Geometry:
    # Severity comes first, so that a τ that does not fit is refused before the slow work.
    severity = severity_of(records, observable)
    surveyed = _survey(records, observable)
    sweep, unit = (surveyed.judged, surveyed.unit) if centred else (surveyed.given, records.unit)
    view = SweepView(records, observable, sweep, severity, cutoffs, unit)
    return Geometry(surveyed, judge(surveyed, observable, severity, cutoffs), view)


def settings(shown: Geometry) -> None:
    """The widgets for both cut-offs, and for the space in which distances are measured."""
    for name, label, explanation in (
        (
            "extreme",
            "Extreme above mean + (sd)",
            f"A record is extreme if its {shown.view.symbol} is this high.",
        ),
        (
            "interior",
            "Interior below mean + (sd)",
            "The cut-off on B. The verdict always uses the published 1 sd.",
        ),
    ):
        st.session_state[f"{name}_sd"] = _deviations(name)
        st.number_input(
            label,
            min_value=0.0,
            max_value=MOST_DEVIATIONS,
            step=0.25,
            key=f"{name}_sd",
            on_change=_remember_cutoff,
            args=(f"{name}_sd",),
            help=explanation,
            width=200,
        )
    if shown.survey.judged is not shown.survey.given:
        st.session_state["centred"] = shown.view.sweep is shown.survey.judged
        st.toggle(
            "Remove each record's mean",
            key="centred",
            on_change=_remember_centred,
            help="The thesis measures the records as they are. The verdict first removes their means "
            "(of the logarithm, for log returns), which the observable does not see.",
        )


def _remember_cutoff(key: str) -> None:
    selection.remember(key, f"{st.session_state[key]:g}")


def _remember_centred() -> None:
    selection.remember("centred", "1" if st.session_state["centred"] else None)
    selection.remember("delta", None)


def _deviations(name: str) -> float:
    """The link's cut-off, or the published one in place of one that makes no sense."""
    try:
        return getattr(Cutoffs(**{name: float(selection.recall(f"{name}_sd") or "nan")}), name)
    except ValueError:
        return getattr(Cutoffs(), name)


def _survey(records: Records, observable: Observable) -> Survey:
    space = space_for(records, observable)
    kept = _SURVEYS.get((records.fingerprint, space), lambda: _cancellable_survey(records, space))
    return replace(kept, records=records)


def _cancellable_survey(records: Records, space: Space) -> Survey:
    if st.session_state.get("survey_cancelled") == records.fingerprint:
        st.info("Measuring the distances was cancelled. Start again, or choose a smaller set.")
        st.button("Start again", on_click=lambda: st.session_state.update(survey_cancelled=None))
        st.stop()
    controls = st.empty()
    if len(records) > SLOW_RECORDS:
        with controls.container(horizontal=True, vertical_alignment="center"):
            st.caption(f"Comparing every pair of the {len(records):,} records. The result is kept.")
            st.button(
                "Cancel", on_click=lambda: st.session_state.update(survey_cancelled=records.fingerprint)
            )
    with widgets.progress_bar() as progress:
        surveyed = survey(records, space, progress)
    controls.empty()
    return surveyed
