import subprocess
import sys
from functools import partial
from runpy import run_path
from types import SimpleNamespace

import pytest
from streamlit.testing.v1 import AppTest

from tailkit.dashboard.learn_lessons import LESSONS
from tailkit.paths import APP_FOLDER
from tailkit.reproduce.results import Panel


@pytest.fixture
def visit(monkeypatch):
    # AppTest cannot run an st.App, so the test stands in for its navigation.
    learn = SimpleNamespace(title="Learn", run=partial(run_path, APP_FOLDER / "pages" / "learn.py"))
    monkeypatch.setattr("streamlit.Page", lambda *_, **__: None)
    monkeypatch.setattr("streamlit.navigation", lambda *_, **__: learn)

    def open_link(**link):
        page = AppTest.from_string("import app; app.main()", default_timeout=120)
        page.query_params.update(link)
        assert not page.run().exception
        return page

    return open_link


@pytest.mark.parametrize("name", [name for name in LESSONS if name != "thesis"])
def test_a_link_opens_its_lesson_whatever_the_dataset(visit, name):
    page = visit(lesson=name, data="no such file", tau="x")
    assert page.subheader[0].value == LESSONS[name].point
    assert len(page.get("bidi_component")) == 1
    assert not page.error
    assert not page.sidebar.children


def test_the_thesis_lesson_shows_each_case_with_its_verdict(visit, monkeypatch):
    lines = {"Reference": [[-1, 0, 1], [0.1, 1, 0.1], [0.05, 0.9, 0.05], [0.2, 1.1, 0.2]]}
    verdicts = {"One": "boundary", "Two": "interior", "Three": "undecided"}
    cases = [
        Panel(name, verdict, "Why", (f"Reach of {name}",), "x", lines) for name, verdict in verdicts.items()
    ]
    monkeypatch.setattr("tailkit.reproduce.stored", {"thesis": SimpleNamespace(curves=cases)}.get)
    page = visit(lesson="thesis")
    assert len(page.get("plotly_chart")) == 3
    shown = [each.value for each in page.markdown]
    for name, verdict in verdicts.items():
        assert shown[shown.index(f"**{name}: {verdict}**") + 1] == f"- Reach of {name}"


def test_an_unknown_lesson_opens_the_first(visit):
    assert visit(lesson="7").subheader[0].value == LESSONS["degree"].point


def test_no_lesson_loads_torch():
    modules = "import sys, tailkit.dashboard.learn_lessons, tailkit.figures.reproduce"
    subprocess.run([sys.executable, "-c", f"{modules}; assert 'torch' not in sys.modules"], check=True)
