"""How far out can I trust it?"""

import streamlit as st

from tailkit.dashboard import held_out, selection, tails_export, tails_scores, tails_sets, tails_views

dataset, observable = selection.dataset(), selection.observable()
with st.container(horizontal=True, vertical_alignment="center"):
    st.subheader("How far out can I trust it?", anchor=False, width="stretch")
    side = tails_sets.side_choice(observable)
    choices, export = (
        st.popover("Sets", icon=":material/layers:"),
        st.popover("Export", icon=":material/download:"),
    )
with choices:
    chosen = tails_sets.choose(dataset)
    tails_sets.other_runs(chosen, "other-set")

# One container holds all that comes and goes, so that the figures below keep their place.
with st.container():
    shown = tails_scores.score(dataset, observable, side, chosen)
    if len(shown.scene.judge.levels) == 0:
        held_out.rarest_level(dataset, observable)
    tails_views.headline(shown, chosen)
tails_views.tabs(shown)
with export:
    tails_export.show(shown, dataset)
