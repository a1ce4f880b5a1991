"""Can I start it and walk away?"""

import streamlit as st

from tailkit.dashboard import train_form, train_queue, widgets

st.subheader("Train a model, and walk away", anchor=False)
form, queue = st.columns([2, 3], gap="large")
with form, widgets.input_errors():
    train_form.show()
with queue:
    train_queue.show()
