"""The main job, as a new user does it."""

import re

import numpy as np
from playwright.sync_api import expect

from tailkit.runs import list_runs

POINTS = "document.querySelector('.explorer canvas').toDataURL()"


def enter(page, label, text):
    page.get_by_label(label, exact=True).fill(text)
    page.keyboard.press("Enter")


def go_to(page, name):
    page.get_by_test_id("stHeader").get_by_role("link", name=name).click()


def test_pick_data_drag_train_and_compare(start_server, new_tab, empty_home):
    empty_home.mkdir()
    with start_server(empty_home) as server:
        page = new_tab()
        page.goto(f"{server.url}/?data=gaussian")
        page.get_by_role("combobox", name="Dataset").click()
        page.get_by_role("option", name="Geomagnetic ap index").click()
        expect(page.get_by_text("1,547 records of 128 samples")).to_be_visible()
        enter(page, "Window (samples)", "96")
        size = page.get_by_text("2,063 records of 96 samples")
        expect(size).to_have_count(1)  # during a rerun it can stand twice
        expect(size).to_be_visible()
        enter(page, "Lag τ (samples)", "2")
        expect(page).to_have_url(re.compile("tau=2"))
        expect(page.get_by_test_id("stApp")).to_have_attribute("data-test-script-state", "notRunning")

        slider = page.get_by_label("δ", exact=True)
        slider.hover()
        page.mouse.down()
        box, seen = slider.bounding_box(), set()
        for share in (0.3, 0.5, 0.7):
            page.mouse.move(box["x"] + share * box["width"], box["y"] + box["height"] / 2)
            page.evaluate("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))")
            seen.add(page.evaluate(POINTS))
        assert len(seen) == 3
        page.mouse.up()
        expect(page).to_have_url(re.compile("delta="))

        go_to(page, "Train")
        for model in ("Auto", "DDPM", "DLPM"):
            page.get_by_role("button", name=model, exact=True).click()
        expect(page.get_by_role("button", name="Start 2 runs")).to_be_visible()
        page.get_by_text("Expert settings").click()
        enter(page, "Step budget", "40")
        enter(page, "Sampling steps", "5")
        enter(page, "Records to generate", "500")
        page.get_by_role("button", name="Start 2 runs").dblclick()
        expect(page.get_by_text("dlpm on Geomagnetic ap index")).to_be_visible()
        link = page.url
        page.close()
    # The tab is closed and the server is killed. Both runs go on.
    with start_server(empty_home) as again:
        page = new_tab()
        page.goto(link.replace(server.url, again.url))
        expect(page.get_by_role("button", name="See its tails")).to_have_count(2, timeout=180_000)
        assert [(run.settings.model, run.generated().shape) for run in list_runs()] == [
            ("ddpm", (500, 96)),
            ("dlpm", (500, 96)),
        ]
        go_to(page, "Tails")
        expect(page.locator(".js-plotly-plot .ytitle").nth(1)).to_be_visible()
        plots = page.locator(".js-plotly-plot").evaluate_all(
            """plots => plots.map(plot => ({
                axis: plot._fullLayout.yaxis.type, title: plot._fullLayout.xaxis.title.text,
                names: plot._fullData.map(trace => trace.name.toLowerCase()) }))"""
        )
        assert {plot["axis"] for plot in plots} == {"linear", "log"}
        for plot in plots:
            assert "Δτ" in plot["title"]
            assert "nT" in plot["title"]
            assert all(name in " ".join(plot["names"]) for name in ("ddpm", "dlpm", "training", "reference"))
        assert np.isfinite(list_runs()[0].generated()).all()


def test_two_tabs_see_one_job_that_survives_a_refresh_and_either_can_cancel(server, new_tab):
    first, second = new_tab(), new_tab()
    first.goto(f"{server.url}/train?data=disc")
    first.get_by_role("button", name="Start training").click()
    expect(first.get_by_role("button", name="Cancel")).to_have_count(1)
    first.reload()
    second.goto(f"{server.url}/train")
    for tab in (first, second):
        expect(tab.get_by_role("button", name="Cancel")).to_have_count(1)
    second.get_by_role("button", name="Cancel").click()
    expect(first.get_by_role("button", name="Resume")).to_have_count(1)
    first.get_by_role("button", name="Delete").click()
    first.get_by_role("button", name="Yes, delete it").click()
    expect(second.get_by_text("No runs yet")).to_be_visible()
