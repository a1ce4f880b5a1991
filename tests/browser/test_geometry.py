import csv
import re

from playwright.sync_api import expect


def picture(page):
    return page.locator(".explorer canvas").evaluate("canvas => canvas.toDataURL()")


def open_geometry(page, url):
    page.goto(url)
    page.wait_for_selector(".explorer[data-step]")
    return page.get_by_role("slider", name="δ")


def test_points_move_during_the_drag_and_delta_survives(server, page):
    slider = open_geometry(page, server.url)
    expect(page.get_by_role("alert").filter(has_text="Boundary.")).to_be_visible()
    expect(slider).to_have_attribute("aria-valuetext", re.compile(", admissible$"))

    box, pictures = slider.bounding_box(), set()
    page.mouse.move(box["x"] + box["width"] * 0.3, box["y"] + box["height"] / 2)
    page.mouse.down()
    for share in (0.4, 0.5, 0.7):
        page.mouse.move(box["x"] + box["width"] * share, box["y"] + box["height"] / 2)
        expect(page.locator(".explorer")).to_have_attribute("data-step", slider.input_value())
        pictures.add(picture(page))
    assert len(pictures) == 3
    assert "delta=" not in page.url
    expect(page.locator(".explorer .standing")).to_contain_text("Not admissible")
    page.mouse.up()
    expect(page).to_have_url(re.compile("delta="))

    released, step = page.url, int(slider.input_value()) - 1
    slider.press("ArrowLeft")
    expect(page).not_to_have_url(released)
    page.get_by_role("link", name="Test it: train a model").click()
    expect(slider).to_have_count(0)
    page.get_by_role("link", name="Geometry").click()
    expect(page.locator(".explorer")).to_have_attribute("data-step", str(step))
    page.reload()
    expect(page.locator(".explorer")).to_have_attribute("data-step", str(step))


def test_clicking_and_lassoing_show_the_records_that_the_table_lists(server, page):
    open_geometry(page, server.url)
    with page.expect_download() as download:
        page.get_by_role("button", name="Per-record table").click()
    with download.value.path().open() as file:
        rows = sorted(csv.DictReader(file), key=lambda row: -float(row["severity"]))

    points = page.locator(".explorer .scatterlayer .point")
    expect(points).to_have_count(sum(row["extreme"] == "True" for row in rows))
    boxes = points.evaluate_all("points => points.map(point => point.getBoundingClientRect().toJSON())")
    x, y = max((box["x"] + box["width"] / 2, box["y"] + box["height"] / 2) for box in boxes)
    page.mouse.click(x, y)
    expect(page.get_by_text("The most severe record.")).to_have_count(0)
    expect(page.get_by_test_id("stPlotlyChart")).to_contain_text(f"Record {rows[0]['record']}")

    page.mouse.move(x - 60, y - 25)
    page.mouse.down()
    for right, down in ((15, -25), (15, 15), (-60, 15)):
        page.mouse.move(x + right, y + down, steps=4)
    page.mouse.up()
    expect(page.locator(".explorer .hint")).to_contain_text("2 picked")
    expect(page.get_by_test_id("stPlotlyChart")).to_contain_text(f"Record {rows[1]['record']}")

    before = page.locator(".explorer dl").inner_text()
    page.get_by_label("Extreme above mean + (sd)", exact=True).fill("1")
    page.keyboard.press("Enter")
    expect(page.locator(".explorer dl")).not_to_have_text(before, use_inner_text=True)
