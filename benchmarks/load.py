"""Ten browser tabs use Geometry and Tails while a run trains.

    python benchmarks/load.py [--minutes 5]

Each tab has its own window and τ, and checks after every action that it still shows them.
"""

import argparse
import os
import random
import shutil
import subprocess
import sys
import tempfile
import time
from urllib.parse import quote

import numpy as np
import psutil
from playwright.sync_api import Page, expect, sync_playwright

import tailkit
from tailkit.datasets import Source
from tailkit.diffusion.settings import Settings
from tailkit.observables import Observable
from tailkit.runs import start_training

PORT, TABS, WINDOWS = 8599, 10, (64, 128, 256)


def settle(page: Page) -> None:
    page.wait_for_timeout(200)
    expect(page.get_by_test_id("stApp")).to_have_attribute("data-test-script-state", "notRunning")


def act(page: Page, tau: int, rng: random.Random) -> int:
    """Do one thing that a user would, and return the τ that the tab should now show."""
    on_tails = "/tails" in page.url
    match rng.choice(["page", "tau", "view"]):
        case "page":
            page.get_by_test_id("stHeader").get_by_role(
                "link", name="Geometry" if on_tails else "Tails"
            ).click()
        case "tau":
            page.get_by_label("Lag τ (samples)", exact=True).fill(str(tau := rng.randint(1, 12)))
            page.keyboard.press("Enter")
        case "view" if on_tails:
            page.get_by_role("tab").nth(rng.randrange(4)).click()
        case "view":
            page.get_by_label("δ", exact=True).click(position={"x": rng.randint(100, 600), "y": 5})
    return tau


def main(minutes: float) -> None:
    for window in WINDOWS:
        run = tailkit.train(Source("geomagnetic", window=window), "ddim", steps=20, sampling_steps=3)
        run.extend(count=2000)
        run.finish()
    training = start_training(tailkit.load("geomagnetic"), Settings("ddpm", minutes=60), Observable())
    command = [sys.executable, "-m", "tailkit.cli", "--port", str(PORT)]
    server = psutil.Popen(
        command, env=os.environ | {"STREAMLIT_SERVER_HEADLESS": "1"}, stdout=subprocess.DEVNULL
    )
    expect.set_options(timeout=120_000)
    time.sleep(5)
    try:
        with sync_playwright() as playwright:
            browser = playwright.chromium.launch(
                executable_path=shutil.which("chromium"), args=["--disable-gpu"]
            )
            pages, taus, rng = (
                [browser.new_page() for _ in range(TABS)],
                list(range(1, TABS + 1)),
                random.Random(0),
            )
            for tab, page in enumerate(pages):
                page.set_default_timeout(120_000)
                options = quote(f'{{"window":{WINDOWS[tab % 3]}}}')
                page.goto(f"http://127.0.0.1:{PORT}/?data=geomagnetic&options={options}&tau={taus[tab]}")
                expect(page.get_by_label("δ", exact=True)).to_be_visible()
            started, errors, actions, memory = time.monotonic(), 0, 0, []
            while time.monotonic() - started < 60 * minutes:
                taus = [act(page, tau, rng) for page, tau in zip(pages, taus, strict=True)]
                for tab, page in enumerate(pages):
                    settle(page)
                    expect(page.get_by_text(f"τ = {3 * taus[tab]} h", exact=True)).to_be_visible()
                    expect(page.get_by_text(f"records of {WINDOWS[tab % 3]} samples").first).to_be_visible()
                    errors += page.locator(
                        "[data-testid=stException], [data-testid=stAlertContentError]"
                    ).count()
                actions += TABS
                memory.append((time.monotonic() - started, server.memory_info().rss / 1e6))
        by_minute = np.interp(60 * np.arange(1, minutes + 1), *np.transpose(memory)).round()
        print(f"{actions} actions, {errors} errors, and no tab showed another's state")
        print(f"The server's memory after each minute (MB): {by_minute}")
        print(f"The run is {training.status().state}, at step {training.checkpoint()['tally']['step']:,}")
    finally:
        server.kill()
        training.delete()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=5)
    with tempfile.TemporaryDirectory() as os.environ["TAILKIT_HOME"]:
        main(parser.parse_args().minutes)
