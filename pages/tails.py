"""How far out can I trust it?"""

import streamlit as st

from tailkit.dashboard import selection, tails_export, tails_sets, tails_views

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

shown = tails_sets.score(dataset, observable, side, chosen)
tails_views.headline(shown)
tails_views.tabs(shown)
with export:
    tails_export.show(shown, dataset)
