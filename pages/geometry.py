"""Are my extremes interior? Is this δ admissible?"""

import streamlit as st

from tailkit.dashboard import geometry_panels as panels
from tailkit.dashboard import widgets
from tailkit.dashboard.explorer import explorer, load_plotly
from tailkit.dashboard.geometry_state import geometry, settings

load_plotly()
# One container holds the progress bar and the verdict, so that the explorer keeps its place and its zoom.
with st.container():
    shown = geometry()
    panels.verdict(shown.check)
view = shown.view
step, picked = explorer(view, on_pick=lambda: st.session_state.update(panel="Records"))

with st.container(horizontal=True, vertical_alignment="bottom"):
    settings(shown)
    widgets.csv_download("Per-record table", view.table(step), "boundary_degrees.csv")

records, across, several, evidence, dimension = st.tabs(
    ["Records", "Across δ", "Side by side", "Evidence", "Correlation dimension"],
    key="panel",
    on_change="rerun",
)
if records.open:
    with records:
        panels.picked_records(view, step, picked)
if across.open:
    with across:
        panels.across_delta(view, step)
if several.open:
    with several:
        panels.side_by_side(view)
if evidence.open:
    with evidence:
        panels.evidence(shown)
if dimension.open:
    with dimension:
        panels.dimension(view)
