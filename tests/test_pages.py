"""No link gives a traceback on any page."""

import json
from functools import partial
from runpy import run_path
from types import SimpleNamespace

import numpy as np
import pytest
from streamlit.testing.v1 import AppTest

from app import PAGES
from tailkit.paths import APP_FOLDER

NOISE = np.random.default_rng(0).standard_t(4, (60, 24))
FILES = {
    "one record": NOISE[:1],
    "two samples": NOISE[:, :2],
    "constant": np.ones((60, 24)),
    "identical": np.tile(NOISE[:1], (60, 1)),
    "tiny": NOISE * 1e-30,
    "huge": (NOISE * 1e30).astype(np.float32),
    "channels": NOISE.reshape(20, 24, 3),
}
LINKS = [
    {"tau": "9999"},
    {"tau": "-1"},
    {"tau": "9" * 400},
    {"tau": "x", "observable": "nothing"},
    {"observable": "log_return"},
    {"observable": "wave_height"},
    {"delta": "0"},
    {"delta": "1e300", "side": "x", "lowest": "nan", "runs": "7", "samples": "[null]"},
    {"delta": "nan"},
    {"options": "[1"},
    {"options": '"text"'},
    {"options": json.dumps({"window": 0})},
    {"options": json.dumps({"window": 10**8})},
    {"options": json.dumps({"parameters": {"a": []}})},
    {"data": "no such file"},
    {"data": "~nobody-at-all/x"},
    {"data": "\0"},
    {"data": "/"},
    {"data": "x" * 5000},
]


def visit_every_page(link, monkeypatch):
    monkeypatch.setattr("tailkit.dashboard.access.is_private", lambda: True)
    # AppTest cannot run an st.App, so the test stands in for its navigation.
    monkeypatch.setattr(
        "streamlit.Page",
        lambda path, title: SimpleNamespace(title=title, run=partial(run_path, APP_FOLDER / path)),
    )
    monkeypatch.setattr("streamlit.page_link", lambda *_, **__: None)
    for number, name in enumerate(PAGES):
        monkeypatch.setattr("streamlit.navigation", lambda pages, number=number, **_: pages[number])
        page = AppTest.from_string("import app; app.main()", default_timeout=120)
        page.query_params.update(link)
        assert not page.run().exception, name
        assert page.main.children, name


@pytest.mark.parametrize("link", LINKS, ids=lambda link: repr(link)[:50])
def test_odd_links(link, tmp_path, monkeypatch):
    np.save(tmp_path / "x.npy", NOISE)
    visit_every_page({"data": str(tmp_path / "x.npy")} | link, monkeypatch)


@pytest.mark.parametrize("kind", FILES)
def test_odd_files(kind, tmp_path, monkeypatch):
    np.save(tmp_path / "x.npy", FILES[kind])
    visit_every_page({"data": str(tmp_path / "x.npy")}, monkeypatch)
