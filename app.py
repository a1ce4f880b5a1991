"""The dashboard: `streamlit run app.py`."""

import streamlit as st
from starlette.middleware import Middleware

from tailkit.dashboard import access, selection, sidebar, widgets
from tailkit.paths import ASSETS

# They have no icons: the browser would fetch a page's icon from Google's servers, to show it on the tab.
PAGES = ("geometry", "data", "train", "tails")
LEARN = "learn"
"""The lessons bring their own data, so this page has no sidebar and opens no dataset."""


def main() -> None:
    st.html("<style>.stMainBlockContainer { padding: 4rem 2rem 2rem }</style>")
    page = st.navigation(
        [st.Page(f"pages/{name}.py", title=name.title()) for name in (*PAGES, LEARN)],
        position="top",
    )
    st.set_page_config(f"{page.title} · tailkit", ASSETS / "icon.svg", layout="wide")
    selection.restore()
    with widgets.input_errors():
        if page.title != LEARN.title():
            sidebar.show()
        page.run()


# With a plain script, a link to a page would skip this file until someone had opened the first page.
app = st.App(main, middleware=[Middleware(access.VisitorMiddleware)])
