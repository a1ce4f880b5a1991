"""A warm change to every page, and a change of τ on it, in Chromium without a GPU.

    python benchmarks/pages.py [--repeats 5] [small] [large]

The clock runs from the click until the server is done and the page's last change is on the screen.
The targets are 500 ms for a page, and 300 ms for τ on Geometry.
"""

import argparse
import os
import shutil
import tempfile
from collections import defaultdict
from pathlib import Path
from urllib.parse import urlencode

import numpy as np
import psutil
from explorer import serving
from playwright.sync_api import Locator, Page, sync_playwright

import tailkit
from tailkit.paths import APP_FOLDER
from tailkit.runs import list_runs

INPUTS = {"small": (300, 64), "large": (4000, 2000)}
WITH_TAU = ("Geometry", "Data", "Tails")

CLICK = """async (control) => {
  const app = document.querySelector("[data-testid=stApp]"), start = performance.now();
  let ran = false, last = start;
  const changed = () => requestAnimationFrame(() => setTimeout(() => (last = performance.now())));
  const content = new MutationObserver(changed);
  const state = new MutationObserver(() => ((ran = true), (last = performance.now()), changed()));
  content.observe(app.querySelector("[data-testid=stMain]"), { subtree: true, childList: true });
  state.observe(app, { attributeFilter: ["data-test-script-state"] });
  control.click();
  while (!ran || app.dataset.testScriptState !== "notRunning" || performance.now() - last < 700) {
    await new Promise((resume) => setTimeout(resume, 50));
  }
  content.disconnect(), state.disconnect();
  if (app.querySelector("[data-testid=stException]")) throw new Error("The page failed.");
  return last - start;
}"""


def timed_click(control: Locator, server: psutil.Process) -> tuple[float, float, float]:
    """Milliseconds on the clock, of the server's processor and of the page's thread."""
    element = control.element_handle()  # finding it is no part of the page's work
    tools = control.page.context.new_cdp_session(control.page)
    tools.send("Performance.enable", {"timeDomain": "threadTicks"})
    before = sum(server.cpu_times()[:2])
    elapsed = element.evaluate(CLICK)
    metrics = {metric["name"]: metric["value"] for metric in tools.send("Performance.getMetrics")["metrics"]}
    tools.detach()
    return elapsed, 1000 * (sum(server.cpu_times()[:2]) - before), 1000 * metrics["TaskDuration"]


def prepared(folder: str, shape: tuple[int, int]) -> Path:
    """A file of bursty random walks, with one short run on it for the Train and Tails pages to show."""
    rng, path = np.random.default_rng(1), Path(folder, f"{shape[0]}x{shape[1]}.npy")
    np.save(
        path, (rng.weibull(2, (shape[0], 1)) * rng.standard_t(5, shape).cumsum(axis=1)).astype(np.float32)
    )
    if not any(run.source and run.source.name == str(path) for run in list_runs()):
        run = tailkit.train(path, "ddim", steps=2, sampling_steps=2)
        run.extend(count=500)
        run.finish()
    return path


def measure(page: Page, server: psutil.Process, repeats: int) -> dict[str, list[tuple[float, float, float]]]:
    """The first round fills the caches, and is not counted. Every τ is a new one."""
    links, times = page.get_by_test_id("stHeader").get_by_role("link"), defaultdict(list)
    first, *others = links.all_inner_texts()
    for name in [*others, first] * (repeats + 1):
        times[f"To {name}"].append(timed_click(links.filter(has_text=name), server))
    plus = page.locator(".st-key-tau").get_by_test_id("stNumberInputStepUp")
    for name in reversed(WITH_TAU):
        timed_click(links.filter(has_text=name), server)
        times[f"Another τ on {name}"] = [timed_click(plus, server) for _ in range(repeats + 1)]
    return {action: rows[1:] for action, rows in times.items()}


def main(page: Page, folder: str, sizes: list[str], repeats: int) -> None:
    print("| Records × samples | Action | Median | Server's CPU | Page's CPU |\n|---|---|---|---|---|")
    for shape in map(INPUTS.get, sizes):
        path = prepared(folder, shape)
        with serving(APP_FOLDER / "app.py", folder) as (url, server):
            page.goto(f"{url}/?{urlencode({'data': path})}")
            page.wait_for_selector(".explorer[data-step]", timeout=600_000)
            for action, rows in measure(page, server, repeats).items():
                cells = " | ".join(f"{value:,.0f} ms" for value in np.median(rows, axis=0))
                print(f"| {shape[0]:,} × {shape[1]:,} | {action} | {cells} |", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sizes", nargs="*", choices=INPUTS)
    parser.add_argument("--repeats", type=int, default=5)
    parser.add_argument("--home", help="A folder in which to keep the inputs, runs and cache for next time.")
    options = parser.parse_args()
    with sync_playwright() as playwright, tempfile.TemporaryDirectory() as scratch:
        os.environ["TAILKIT_HOME"] = home = options.home or scratch
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=["--disable-gpu"])
        tab = browser.new_page(viewport={"width": 1920, "height": 1080})
        main(tab, home, options.sizes or list(INPUTS), options.repeats)
