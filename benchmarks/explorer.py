"""The Geometry page in Chromium: the first plot, a change of τ, and the repaint during a drag.

    python benchmarks/explorer.py

The first plot starts from an empty cache and uncompiled loops. To spare a long sweep, the 50,000 points
repeat the degrees of 4,000 with severities of their own; the browser's work is the same.
"""

import json
import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from urllib.parse import urlencode

import numpy as np
import psutil
from playwright.sync_api import Page, sync_playwright

from tailkit.paths import APP_FOLDER

MANY_POINTS = """
from dataclasses import replace
import numpy as np, streamlit as st, tailkit
from tailkit.dashboard import selection
from tailkit.dashboard.explorer import explorer, load_plotly
from tailkit.geometry.checks import Cutoffs
from tailkit.geometry.views import SweepView
from tailkit.observables import Observable

st.set_page_config(layout="wide")
selection.restore()
load_plotly()
random = np.random.default_rng(0)
x, again = random.standard_normal((4000, 3)), np.arange(50_000) % 4000
swept = tailkit.sweep(x)
swept = replace(swept, degrees=swept.degrees[:, again], counts=swept.counts[:, again])
view = SweepView(tailkit.Records(x[again]), Observable(), swept, random.gumbel(5, 1, 50_000), Cutoffs(), "")
explorer(view, on_pick=lambda: None)
"""

# From the input event to the first task after the frame that shows it.
DRAG = """async (slider) => {
  const times = [];
  for (let step = 30; step < 90; step++) {
    await new Promise((resume) => setTimeout(resume, 20));
    const start = performance.now();
    slider.value = step;
    slider.dispatchEvent(new Event("input"));
    await new Promise((shown) => requestAnimationFrame(() => setTimeout(shown)));
    times.push(performance.now() - start);
  }
  return times;
}"""

# From the click on τ's "+" to the frame with the new severities.
NEXT_TAU = """async (button) => {
  const range = () => `${document.querySelector(".explorer .plot").layout.xaxis.range}`;
  const before = range(), start = performance.now();
  button.click();
  while (range() === before) await new Promise(requestAnimationFrame);
  return performance.now() - start;
}"""


@contextmanager
def serving(app: Path, folder: str) -> Iterator[tuple[str, psutil.Process]]:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    flags = [f"--server.port={port}", "--server.headless=1", "--server.address=127.0.0.1"]
    command = [sys.executable, "-m", "streamlit", "run", app, *flags, "--browser.gatherUsageStats=0"]
    paths = {"TAILKIT_HOME": folder, "NUMBA_CACHE_DIR": folder, "PYTHONPATH": str(APP_FOLDER)}
    with subprocess.Popen(command, env=os.environ | paths, stdout=subprocess.PIPE, text=True) as server:
        try:
            next(line for line in server.stdout if "URL" in line)
            yield f"http://127.0.0.1:{port}", psutil.Process(server.pid)
        finally:
            server.kill()


def open_page(page: Page, url: str) -> list[float]:
    start = time.perf_counter()
    page.goto(url)
    page.wait_for_selector(".explorer[data-step]", timeout=600_000)
    return [1000 * (time.perf_counter() - start)]


def change_tau(page: Page) -> list[float]:
    plus, times = page.locator(".st-key-tau").get_by_test_id("stNumberInputStepUp"), []
    for _ in range(9):
        times.append(plus.evaluate(NEXT_TAU))
        page.wait_for_timeout(1500)
    return times


def drag(page: Page) -> list[float]:
    return page.get_by_role("slider", name="δ").evaluate(DRAG)


def report(name: str, page: Page, server: psutil.Process, action: Callable[[Page], list[float]]) -> None:
    """Time an action. The CPU columns include all that follows the repaint, and hold on a busy machine."""
    tools = page.context.new_cdp_session(page)
    tools.send("Performance.enable", {"timeDomain": "threadTicks"})
    before = sum(server.cpu_times()[:2])
    times = action(page)
    metrics = {metric["name"]: metric["value"] for metric in tools.send("Performance.getMetrics")["metrics"]}
    cpu = np.array([sum(server.cpu_times()[:2]) - before, metrics["TaskDuration"]]) * 1000 / len(times)
    cells = " | ".join(f"{value:,.0f} ms" for value in (*np.percentile(times, [50, 95]), *cpu))
    print(f"| {name} | {cells} |", flush=True)
    tools.detach()


def main(page: Page, folder: str) -> None:
    print("| Action | Median | 95th percentile | Server's CPU | Page's CPU |\n|---|---|---|---|---|")
    with serving(APP_FOLDER / "app.py", folder) as (url, server):
        report("First plot, all cold", page, server, partial(open_page, url=url))
        open_page(page, f"{url}/?{urlencode({'data': 'hyperball', 'options': json.dumps({'count': 4000})})}")
        page.wait_for_timeout(3000)
        report("Another τ, 4,000 × 2,000", page, server, change_tau)
        report("Repaint, 4,000 points", page, server, drag)
    script = Path(folder, "many_points.py")
    script.write_text(MANY_POINTS)
    with serving(script, folder) as (url, server):
        open_page(page, url)
        page.wait_for_timeout(3000)
        report("Repaint, 50,000 points", page, server, drag)


if __name__ == "__main__":
    with sync_playwright() as playwright, tempfile.TemporaryDirectory() as scratch:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=["--disable-gpu"])
        tab = browser.new_page(viewport={"width": 1920, "height": 1080})
        tab.route(
            lambda url: url.startswith("http") and "//127.0.0.1:" not in url, lambda route: route.abort()
        )
        main(tab, scratch)
