"""The Learn page in Chromium: each lesson's first view, and the repaint during a drag.

    python benchmarks/learn.py

"Cold" starts from an empty cache and uncompiled loops, "restarted" is a new server with both filled,
and "warm" is a new visitor to that server. The time runs from the click on a lesson to its picture,
except for the first lesson, where it includes loading the whole dashboard.
"""

import shutil
import tempfile
import time
from functools import partial

from explorer import report, serving
from playwright.sync_api import Browser, Page, sync_playwright

from tailkit.paths import APP_FOLDER

PICTURES = {
    1: ".degree[data-steps]",
    2: ".admissible[data-steps]",
    3: ".dimensions[data-steps]",
    4: ".js-plotly-plot .scatterlayer",
    5: ".noise[data-steps]",
}

# From the input event to the first task after the frame that shows it.
DRAG = """async (slider) => {
  const times = [];
  for (let step = 0; step < 40; step++) {
    await new Promise((resume) => setTimeout(resume, 20));
    const start = performance.now();
    slider.value = step % (Number(slider.max) + 1);
    slider.dispatchEvent(new Event("input"));
    await new Promise((shown) => requestAnimationFrame(() => setTimeout(shown)));
    times.push(performance.now() - start);
  }
  return times;
}"""


def open_lesson(page: Page, url: str, number: int) -> list[float]:
    start = time.perf_counter()
    if number == 1:
        page.goto(f"{url}/learn")
    else:
        page.get_by_text(f"{number} · ").dispatch_event("click")
    page.locator(PICTURES[number]).first.wait_for(state="attached", timeout=120_000)
    return [1000 * (time.perf_counter() - start)]


def main(browser: Browser, folder: str) -> None:
    print("| Action | Median | 95th percentile | Server's CPU | Page's CPU |\n|---|---|---|---|---|")
    for states in (["cold"], ["restarted", "warm"]):
        with serving(APP_FOLDER / "app.py", folder) as (url, server):
            for state in states:
                page = browser.new_page(viewport={"width": 1920, "height": 1080})
                for number in PICTURES:
                    report(
                        f"Lesson {number}, {state}",
                        page,
                        server,
                        partial(open_lesson, url=url, number=number),
                    )
                    for slider in page.get_by_role("slider").all() if state == "warm" else []:
                        name = f"Lesson {number}, repaint for {slider.get_attribute('aria-label')}"
                        report(name, page, server, lambda _, slider=slider: slider.evaluate(DRAG))
                page.close()


if __name__ == "__main__":
    with sync_playwright() as playwright, tempfile.TemporaryDirectory() as scratch:
        main(
            playwright.chromium.launch(executable_path=shutil.which("chromium"), args=["--disable-gpu"]),
            scratch,
        )
