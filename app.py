"""The dashboard: `streamlit run app.py`."""

import streamlit as st
from starlette.middleware import Middleware

from tailkit.dashboard import access, selection, sidebar, widgets

PAGES = {
    "geometry": ":material/scatter_plot:",
    "data": ":material/database:",
    "train": ":material/model_training:",
    "tails": ":material/query_stats:",
}


def main() -> None:
    st.set_page_config(page_title="tailkit", layout="wide")
    st.html("<style>.stMainBlockContainer { padding: 4rem 2rem 2rem }</style>")
    page = st.navigation(
        [st.Page(f"pages/{name}.py", title=name.title(), icon=icon) for name, icon in PAGES.items()],
        position="top",
    )
    selection.restore()
    with widgets.input_errors():
        sidebar.show()
        page.run()


# With a plain script, a link to a page would skip this file until someone had opened the first page.
app = st.App(main, middleware=[Middleware(access.VisitorMiddleware)])
