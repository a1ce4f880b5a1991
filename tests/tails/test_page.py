import io
import json

import numpy as np
import pytest
from streamlit.testing.v1 import AppTest

from tailkit.dashboard import widgets
from tailkit.datasets import Source, open_dataset
from tailkit.diffusion.settings import Settings
from tailkit.figures import tails
from tailkit.observables import Observable
from tailkit.paths import APP_FOLDER
from tailkit.records import Records
from tailkit.runs import Run, storage
from tailkit.runs.creation import create_training
from tailkit.runs.run import SAMPLES, STATUS


@pytest.fixture
def visit(tmp_path, monkeypatch):
    monkeypatch.setattr("tailkit.runs.examples.of", lambda source: [])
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
    assert np.array_equal(np.load(io.BytesIO(widgets.npy_file(run.generated()).getvalue())), run.generated())


def press(page, label):
    return next(button for button in page.button if button.label.startswith(label)).click().run()


def test_too_few_groups_are_named_before_training_and_one_click_mends_it(visit, empty_home, tmp_path, rng):
    np.save(tmp_path / "buoy.npy", rng.standard_normal((48, 300)))
    page = visit(data=str(tmp_path / "buoy.npy"), observable="wave_height", unit="cm")
    assert "No model could be judged" in text(page)
    assert "No model could be judged" in text(page.switch_page("pages/train.py").run())
    press(page, "Hold out half")
    assert not page.warning
    assert "24 training records. The 24 held out can judge down to 1 in" in text(page)
    assert {"observable": "wave_height", "unit": "cm"}.items() <= page.session_state["link"].items()


def stored_run(data, samples=None, **options):
    """A finished run, without the training."""
    run = create_training(data, Settings("ddpm"), Observable(tau=1), **options)
    storage.write_json(run.folder / STATUS, {"state": "finished"})
    if samples is not None:
        storage.append_rows(run.folder / SAMPLES, samples)
    return run


def test_a_run_of_an_array_is_found_and_scored_on_its_own_records(visit, empty_home, rng):
    run = stored_run(Records(rng.standard_normal((60, 16)), unit="V"), rng.standard_normal((60, 16)))
    page = visit(private=False, data="disc")
    page.selectbox(key="other-run").set_value(run.folder.name).run()
    assert names(page)[0] == ["Reference", "ddpm on data"]
    assert "The reference, 60 records" in text(page)
    assert "the training set stands in" in text(page)
    assert "Δτ (V)" in json.loads(page.get("plotly_chart")[0].proto.spec)["layout"]["xaxis"]["title"]["text"]


def test_a_run_of_an_array_that_is_the_training_set_gets_its_reference(visit, empty_home):
    training = open_dataset(Source("disc")).training
    stored_run(training, training.values, name="mine")
    assert names(visit(data="disc"))[0] == ["Reference", "Training", "mine"]


def test_examples_fill_the_page_until_a_run_has_samples(visit, empty_home, tmp_path, monkeypatch):
    dataset = open_dataset(Source("geomagnetic"))
    example = stored_run(dataset, dataset.training.values[:99], out=tmp_path / "example")
    monkeypatch.setattr("tailkit.runs.examples.of", lambda source: [example])
    own = stored_run(dataset)
    assert names(visit())[0][2:] == ["ddpm (example)"]
    storage.append_rows(own.folder / SAMPLES, dataset.training.values[:99])
    page = visit()
    assert names(page)[0][2:] == ["ddpm"]
    assert names(page.checkbox(key="show-example").check().run())[0][2:] == ["ddpm", "ddpm (example)"]
    assert [x.label for x in page.switch_page("pages/train.py").run().text_input] == ["Name"]


def test_the_generate_buttons_ask_for_samples(visit, empty_home, monkeypatch):
    asked, dataset = [], open_dataset(Source("geomagnetic"))
    monkeypatch.setattr(Run, "sample_more", lambda run, count: asked.append((run, count)))
    run = stored_run(dataset)
    assert not [button for button in visit(private=False).button if "Generate" in button.label]
    press(visit(), "Generate 10,000")
    storage.append_rows(run.folder / SAMPLES, dataset.training.values[::100])
    press(visit(), "Generate 39 more")
    assert asked == [(run, 10_000), (run, 39)]


def test_a_slow_reference_is_simulated_only_when_asked_for(visit, empty_home, monkeypatch):
    started = []
    monkeypatch.setattr("tailkit.runs.start_simulation", lambda source, owner: started.append(source))
    monkeypatch.setattr(
        "tailkit.datasets.catalogue.estimated_seconds",
        lambda *_, role="training", **__: 300 * (role == "reference" and not started),
    )
    page = visit(data="disc")
    assert "the training set stands in" in text(page)
    assert "the training set stands in" not in text(
        press(page, "Simulate the reference (about 5 minutes)").run()
    )
    assert started == [Source("disc")]
