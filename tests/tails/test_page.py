import io
import json

import numpy as np
import pytest
from streamlit.testing.v1 import AppTest

from tailkit.dashboard import tails_export, widgets
from tailkit.figures import tails
from tailkit.paths import APP_FOLDER


@pytest.fixture
def visit(tmp_path, monkeypatch):
    (tmp_path / "pages").symlink_to(APP_FOLDER / "pages")
    (tmp_path / "script.py").write_text(
        "import streamlit as st\nfrom tailkit.dashboard import selection\nselection.restore()\n"
        "st.navigation([st.Page('pages/tails.py'), st.Page('pages/train.py')]).run()"
    )

    def open_page(private=True, **link):
        monkeypatch.setattr("tailkit.dashboard.access.is_private", lambda: private)
        page = AppTest.from_file(tmp_path / "script.py", default_timeout=120)
        page.query_params.update(link)
        assert not page.run().exception
        return page

    return open_page


def text(page):
    return " ".join(x.value for x in [*page.markdown, *page.caption, *page.warning, *page.error]).replace(
        "\\", ""
    )


def names(page):
    charts = [json.loads(chart.proto.spec) for chart in page.get("plotly_chart")]
    return [[trace["name"] for trace in chart["data"] if trace.get("showlegend")] for chart in charts]


def test_with_no_run_it_shows_the_baselines_and_the_next_step(visit, empty_home):
    page = visit()
    assert "baselines to beat" in text(page)
    assert names(page)[1] == ["Reference", "Training", "Gaussian surrogate", "Pareto fit"]


def test_it_opens_on_the_headline_and_the_pdfs_and_computes_no_other_view(visit, run, monkeypatch):
    for name in list(tails.VIEWS)[1:]:
        monkeypatch.setitem(tails.VIEWS, name, None)
    page = visit()
    assert widgets.literal(run.name) in page.markdown[0].value
    assert "factor of 2" in text(page)
    assert [len(shown) for shown in names(page)] == [3, 3]
    page.checkbox[0].uncheck().run()
    assert "baselines to beat" in text(page)


def test_a_run_of_other_data_is_not_drawn(visit, run):
    assert not visit(options=json.dumps({"window": 64})).checkbox


@pytest.mark.parametrize("view", ["Exceedance", "Lags", "Copying", "Scores"])
def test_a_link_opens_a_view(visit, run, view):
    page = visit(view=view, side="upper")
    assert len(page.dataframe if view == "Scores" else names(page)) == {"Copying": 1, "Scores": 3}.get(
        view, 2
    )


def test_uploaded_samples_are_scored_and_kept_in_the_link(visit, empty_home, rng):
    np.save(file := io.BytesIO(), rng.normal(10, 10, (50, 128)))
    page = visit(lowest="0")
    page.file_uploader[0].upload("gan.npy", file.getvalue()).run()
    assert names(page)[0] == ["Reference", "Training", "gan.npy"]
    assert "impossible values" in text(page)
    assert names(visit(private=False, **page.query_params))[0][-1] == "gan.npy"
    next(button for button in page.button if "Remove" in button.label).click().run()
    assert "gan.npy" not in names(page)[0]


def test_a_shared_server_reads_no_samples_by_path(visit, empty_home, tmp_path, rng):
    np.save(tmp_path / "own.npy", rng.standard_normal((50, 128)))
    link = {"samples": json.dumps([str(tmp_path / "own.npy")])}
    assert "own.npy" in names(visit(**link))[0]
    shared = visit(private=False, **link)
    assert "own.npy" not in names(shared)[0]
    assert "opens no file by its path" in text(shared)
    assert not shared.text_input


@pytest.mark.parametrize("junk", ["7", '["", "absent.npy", {}, "\\u0000"]', "nan"])
def test_a_broken_link_still_shows_the_plots(visit, run, junk):
    assert len(names(visit(samples=junk, runs=junk, side=junk, view=junk, lowest=junk))) == 2


def test_downloaded_samples_are_the_run_s(run):
    assert np.array_equal(np.load(io.BytesIO(tails_export._npy(run.generated()).getvalue())), run.generated())
