"""No link gives a traceback on any page."""

import json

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


def visit_every_page(link, folder, monkeypatch):
    monkeypatch.setattr("tailkit.dashboard.access.is_private", lambda: True)
    # AppTest runs a plain script, and looks for the pages beside it.
    (folder / "pages").symlink_to(APP_FOLDER / "pages")
    (folder / "script.py").write_text("import app\napp.main()")
    page = AppTest.from_file(folder / "script.py", default_timeout=120)
    page.query_params.update(link)
    for number, name in enumerate(PAGES):
        if number:
            page.switch_page(f"pages/{name}.py")
        assert [(name, error.message, error.stack_trace[-3:]) for error in page.run().exception] == []
        assert len(list(page.main)) > 1


@pytest.mark.parametrize("link", LINKS, ids=lambda link: repr(link)[:50])
def test_odd_links(link, tmp_path, monkeypatch):
    np.save(tmp_path / "x.npy", NOISE)
    visit_every_page({"data": str(tmp_path / "x.npy")} | link, tmp_path, monkeypatch)


@pytest.mark.parametrize("kind", FILES)
def test_odd_files(kind, tmp_path, monkeypatch):
    np.save(tmp_path / "x.npy", FILES[kind])
    visit_every_page({"data": str(tmp_path / "x.npy")}, tmp_path, monkeypatch)
