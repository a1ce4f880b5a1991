import re

import numpy as np
from playwright.sync_api import expect

from tailkit.lessons import degree


def picture(page):
    return page.locator(".lesson canvas").evaluate("canvas => canvas.toDataURL()")


def test_a_click_and_the_keyboard_show_the_packages_counts(server, page):
    disc = degree.disc()
    page.goto(f"{server.url}/learn")
    lesson, figures = page.locator(".lesson"), page.locator(".lesson dd b")
    step, middle = disc.sweep.nearest(0.5), np.linalg.norm(disc.points, axis=1).argmin()
    expect(lesson).to_have_attribute("data-steps", str(step))

    def shown(step, point):
        counts = disc.ahead[step, point], disc.behind[step, point]
        return [*map(str, counts), f"{disc.sweep.degrees[step, point]:.2f}"]

    page.get_by_role("button", name="In the middle").click()
    expect(figures).to_have_text(shown(step, middle))
    page.get_by_role("slider", name="δ").press("ArrowRight")
    expect(figures).to_have_text(shown(step + 1, middle))

    canvas = page.locator(".lesson canvas")
    canvas.click(position={"x": 1, "y": canvas.bounding_box()["height"] / 2})
    expect(figures).not_to_have_text(shown(step + 1, middle))
    leftmost = np.flatnonzero((disc.points[:, 0] < -0.9) & (np.abs(disc.points[:, 1]) < 0.2))
    assert figures.all_inner_texts() in [shown(step + 1, point) for point in leftmost]


def test_each_lesson_moves_during_a_drag_and_the_choice_survives(server, page):
    faults = []
    page.on("pageerror", lambda fault: faults.append(fault))
    page.goto(f"{server.url}/?data=no-such-file")
    expect(sidebar := page.get_by_test_id("stSidebar")).to_contain_text("Dataset")
    page.get_by_role("link", name="Learn").click()
    for title, painter in [
        ("Admissible δ", "admissible"),
        ("High dimensions", "dimensions"),
        ("Heavy", "noise"),
    ]:
        page.get_by_text(re.compile(f"· {title}")).click()
        lesson = page.locator(f".{painter}[data-steps]")
        slider, pictures = lesson.get_by_role("slider").first, set()
        box = slider.bounding_box()
        page.mouse.move(box["x"] + box["width"] / 2, y := box["y"] + box["height"] / 2)
        page.mouse.down()
        for share in (0, 0.6, 1):
            page.mouse.move(box["x"] + box["width"] * share, y)
            expect(lesson).to_have_attribute("data-steps", re.compile(rf"^{slider.input_value()}\b"))
            pictures.add(picture(page))
        page.mouse.up()
        assert len(pictures) == 3
    expect(sidebar).to_be_hidden()

    page.reload()
    page.get_by_role("button", name="Play").click()
    time = page.get_by_role("slider", name="Time")
    expect(time).to_have_attribute("aria-valuetext", re.compile("Forward, t = [1-9]"))
    time.press("End")
    expect(page.get_by_role("button", name="Play")).to_be_visible()
    expect(time).to_have_attribute("aria-valuetext", "Reverse, t = 0")
    page.get_by_role("link", name="Geometry").click()
    expect(sidebar).to_be_visible()
    assert faults == []
