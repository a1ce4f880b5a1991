"""The Data page, run without a browser."""

import json

import numpy as np
import pytest
from streamlit.testing.v1 import AppTest

from tailkit.paths import APP_FOLDER

SCRIPT = f"""
import runpy
from unittest import mock
from tailkit.dashboard import selection, widgets

selection.restore()
with widgets.input_errors(), mock.patch("streamlit.page_link"):
    runpy.run_path({str(APP_FOLDER / "pages" / "data.py")!r})
"""


@pytest.fixture(autouse=True)
def private_server(monkeypatch):
    monkeypatch.setattr("tailkit.dashboard.access.is_private", lambda: True)


def opened(data="geomagnetic", options=None, **link):
    app = AppTest.from_string(SCRIPT, default_timeout=120)
    app.query_params.update(data=str(data), options=json.dumps(options or {}), **link)
    app.run()
    assert not app.exception
    return app


def button(app, label):
    return next(each for each in app.button if each.label.replace("\\", "").startswith(label))


def records_shown(app):
    assert not app.exception
    return app.metric[0].value


def test_from_an_upload_through_its_questions_to_records(walk):
    gusts = np.where(np.arange(320) == 0, -9999, walk)
    text = "\n".join(["wind,gust", *(f"{x},{y}" for x, y in zip(walk, gusts, strict=True))])
    app = opened()
    assert records_shown(app) == "1,547"
    app.file_uploader[0].upload("buoy.csv", text.encode()).run()
    assert "Choose the column" in app.info[0].value
    assert list(app.dataframe[0].value) == ["wind", "gust"]
    app.selectbox(key="source-column").select("gust").run()
    assert "9999 looks like" in app.warning[0].value
    button(app, "-9999 means missing").click().run()
    app.number_input(key="source-window").set_value(64).run()
    assert records_shown(app) == "4"
    app.session_state["more"] = True
    assert app.run().text_input(key="source-missing").value == "-9999"

    link = app.session_state["link"]
    assert records_shown(opened(link["data"], json.loads(link["options"]))) == "4"


def test_a_changed_file_is_shown_afresh(walk, write):
    app = opened(write(list(map(str, walk))), {"window": 32})
    write(list(map(str, walk[:64])))
    assert records_shown(app.run()) == "2"


def test_a_shared_server_has_no_path_box(monkeypatch):
    assert "path" in [box.key for box in opened("disc").text_input]
    monkeypatch.setattr("tailkit.dashboard.access.is_private", lambda: False)
    assert "path" not in [box.key for box in opened("disc").text_input]


def test_quick_settings_apply_and_slow_ones_go_to_the_background(monkeypatch):
    started = []
    monkeypatch.setattr("tailkit.runs.start_simulation", lambda source, owner: started.append(source))
    monkeypatch.setattr(
        "tailkit.datasets.catalogue.estimated_seconds", lambda *_, size, **__: 600 * (size == "thesis")
    )
    app = opened("annulus")
    next(each for each in app.number_input if each.label == "Records").set_value(50).run()
    assert records_shown(button(app, "Apply").click().run()) == "50"
    app.button_group[0].set_value("thesis").run()
    button(app, "Simulate in the background (about 10 minutes)").click().run()
    assert [(source.name, source.size) for source in started] == [("annulus", "thesis")]


NOISE = np.random.default_rng(0).normal(size=(12, 40))


@pytest.mark.parametrize(
    ("values", "options", "link"),
    [
        (NOISE[:1], {}, {}),
        (NOISE * 1e30, {}, {}),
        ((NOISE * 1e-30).astype(np.float32), {}, {"observable": "value"}),
        (NOISE.reshape(4, 40, 3), {}, {"observable": "wave_height"}),
        (NOISE, {"window": 1}, {}),
        (np.arange(480.0).reshape(12, 40), {}, {}),
        (np.arange(480.0).reshape(12, 40), {}, {"observable": "wave_height"}),
    ],
)
def test_odd_data_is_shown(values, options, link, tmp_path):
    np.save(path := tmp_path / "odd.npy", values)
    assert int(records_shown(opened(path, options, **link))) >= len(values)


@pytest.mark.parametrize(
    ("data", "options", "link"),
    [
        ("geomagnetic", {}, {"tau": "999"}),
        ("geomagnetic", {"window": 10**8}, {}),
        ("annulus", {"parameters": {"hole": 7}}, {}),
        ("absent.csv", {}, {}),
    ],
)
def test_a_bad_link_gives_a_message_and_a_way_on(data, options, link):
    app = opened(data, options, **link)
    assert app.error and app.file_uploader


def test_units_label_the_records_and_outlast_a_new_window_but_not_a_new_file(tmp_path):
    np.save(path := tmp_path / "heave.npy", NOISE)
    app = opened(path)
    app.text_input(key="source-unit").set_value("cm").run()
    app.text_input(key="source-sampling").set_value("fast").run()
    assert "not a positive number and a unit" in app.error[0].value
    app.text_input(key="source-sampling").set_value("2 Hz").run()
    app.number_input(key="source-window").set_value(20).run()
    density, typical, _ = (json.loads(chart.proto.spec)["layout"] for chart in app.get("plotly_chart"))
    assert [x["xaxis"]["title"]["text"] for x in (density, typical)] == ["Δτ (cm)", "Position (s)"]
    app.session_state["gallery"] = True
    button(app.run(), "Geomagnetic").click().run()
    assert "unit" not in app.session_state["link"]
