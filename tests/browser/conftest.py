import os
import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect, sync_playwright

APP = Path(__file__).parents[2] / "app.py"
QUIET_CHROMIUM = ["--disable-gpu", "--disable-background-networking", "--disable-component-update"]

expect.set_options(timeout=60_000)


@dataclass
class Server:
    url: str
    home: Path
    process: subprocess.Popen


@contextmanager
def serving(home, *flags):
    """The dashboard, started from a folder outside the checkout."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    command = [sys.executable, "-m", "streamlit", "run", APP, f"--server.port={port}", "--server.headless=1"]
    environment = {**os.environ, "TAILKIT_HOME": str(home)}
    with subprocess.Popen([*command, *flags], cwd=home, env=environment) as process:
        try:
            while process.poll() is None:
                with socket.socket() as probe:
                    if probe.connect_ex(("127.0.0.1", port)) == 0:
                        break
                time.sleep(0.1)
            yield Server(f"http://127.0.0.1:{port}", home, process)
        finally:
            process.kill()


@pytest.fixture(scope="session")
def start_server():
    return serving


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    with serving(tmp_path_factory.mktemp("served")) as running:
        yield running


@pytest.fixture(scope="session")
def browser():
    """The system's Chromium, or else Playwright's own, which is fetched on first use."""
    with sync_playwright() as playwright:
        system = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
        if not system and not Path(playwright.chromium.executable_path).exists():
            subprocess.run([sys.executable, "-m", "playwright", "install", "chromium"], check=True)
        yield playwright.chromium.launch(executable_path=system, args=QUIET_CHROMIUM)


@pytest.fixture
def new_tab(browser):
    """Opens a tab in a fresh profile. A request that would leave the app is stopped and fails the test."""
    contexts, outside = [], []

    def stop(route):
        outside.append(route.request.url)
        route.abort()

    def open_tab():
        contexts.append(browser.new_context(viewport={"width": 1280, "height": 720}))
        contexts[-1].set_default_timeout(60_000)
        contexts[-1].route(lambda url: urlsplit(url).hostname not in ("127.0.0.1", None), stop)
        return contexts[-1].new_page()

    yield open_tab
    for context in contexts:
        context.close()
    assert outside == []


@pytest.fixture
def page(new_tab):
    return new_tab()
