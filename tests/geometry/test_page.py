import json

import numpy as np
import pytest
from streamlit.testing.v1 import AppTest

from tailkit import Records, sweep
from tailkit.figures.geometry import chosen_records
from tailkit.geometry.checks import Cutoffs
from tailkit.geometry.views import SweepView
from tailkit.observables import Observable

PANELS = ["Records", "Across δ", "Side by side", "Evidence", "Correlation dimension"]
NOISE = np.random.default_rng(0).standard_normal((120, 16))


def dashboard():
    import runpy
    from unittest import mock

    from tailkit.dashboard import access, explorer, selection, widgets
    from tailkit.paths import APP_FOLDER

    # Each AppTest has its own registry of components, and this one has no other page to link to.
    explorer._component.cache_clear()
    explorer._plotly_loader.cache_clear()
    selection.restore()
    with mock.patch.object(access, "is_private"), mock.patch("streamlit.page_link"), widgets.input_errors():
        runpy.run_path(APP_FOLDER / "pages" / "geometry.py")


def opened(panel="Records", **link):
    page = AppTest.from_function(dashboard, default_timeout=120)
    page.query_params.update(link)
    page.session_state["panel"] = panel
    page.run()
    assert not page.exception
    return page


@pytest.mark.parametrize("panel", PANELS)
@pytest.mark.parametrize(
    "values",
    [NOISE[:2], NOISE * 1e30, NOISE.reshape(60, 16, 2) * 1e-30, np.eye(16)],
    ids=["two records", "huge", "tiny channels", "equidistant"],
)
def test_every_panel_draws_awkward_data(panel, values, tmp_path):
    np.save(tmp_path / "set.npy", values)
    page = opened(panel, data=str(tmp_path / "set.npy"), options=json.dumps({"orientation": "rows"}))
    assert not page.error
    assert page.get("plotly_chart")


@pytest.mark.parametrize(
    "link",
    [
        {"delta": "nan", "extreme_sd": "-1", "interior_sd": "many"},
        {"delta": "1e308", "extreme_sd": "10", "centred": "1"},
        {"delta": "-5", "extreme_sd": "0", "observable": "wave_height"},
        {"delta": "wide", "observable": "value", "centred": "1"},
    ],
)
def test_no_link_breaks_the_page(link):
    page = opened(
        data="hyperball", options=json.dumps({"count": 200, "parameters": [["dimension", 16]]}), **link
    )
    assert not page.error
    assert page.get("plotly_chart")


def test_a_tau_beyond_the_record_is_a_message():
    assert "does not fit" in opened(data="geomagnetic", tau="128").error[0].value


def test_the_largest_increment_is_marked_in_its_own_channel():
    values = np.zeros((2, 10, 2))
    values[1, 6:, 1] = [-1, -5, -5, -5]
    line, mark = chosen_records(Records(values, spacing=0.5), Observable(tau=2), np.array([1])).data
    assert (line.name, list(mark.x), list(mark.y)) == ("Record 1, channel 2", [2.5, 3.5], [0, -5])


def test_the_table_applies_the_published_rules():
    severity, swept = np.abs(NOISE).max(axis=1), sweep(NOISE)
    table = SweepView(Records(NOISE), Observable(), swept, severity, Cutoffs(1, 0.5), "").table(70)
    degrees, apart = swept.degrees[70], np.linalg.norm(NOISE[:, None] - NOISE, axis=2)
    assert np.array_equal(table["extreme"], severity > severity.mean() + severity.std())
    assert np.array_equal(table["interior"], degrees < degrees.mean() + degrees.std() / 2)
    assert np.array_equal(table["neighbours"], (apart < swept.deltas[70]).sum(axis=1) - 1)
