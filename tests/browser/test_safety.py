"""The `new_tab` fixture fails any test whose page asks for something outside the app."""

import http.client
from urllib.parse import urlencode, urlsplit

import numpy as np
import psutil
import pytest
from playwright.sync_api import expect

import tailkit
from app import PAGES

LOUD = "![a](http://outside.invalid/a) <img src=x> www.outside.invalid $x$ :red[b] =1"


def settled(page):
    expect(page.get_by_test_id("stMainBlockContainer")).not_to_be_empty()
    expect(page.get_by_test_id("stApp")).to_have_attribute("data-test-script-state", "notRunning")


def test_the_server_listens_on_loopback_alone(server):
    sockets = psutil.Process(server.process.pid).net_connections()
    assert {socket.laddr.ip for socket in sockets if socket.status == "LISTEN"} == {"127.0.0.1"}


@pytest.mark.parametrize(
    ("host", "origin", "accepted"),
    [
        ("localhost:{}", "localhost:{}", True),
        ("rebound.invalid:{}", "rebound.invalid:{}", False),
        ("localhost:{}", "other.invalid", False),
        ("localhost:{}", "localhost:1", False),
    ],
)
def test_only_the_dashboards_own_page_can_connect(server, host, origin, accepted):
    port = urlsplit(server.url).port
    connection = http.client.HTTPConnection("127.0.0.1", port)
    handshake = {"Connection": "Upgrade", "Upgrade": "websocket", "Sec-WebSocket-Version": "13"}
    names = {"Host": host.format(port), "Origin": f"http://{origin.format(port)}"}
    connection.request(
        "GET", "/_stcore/stream", headers=handshake | names | {"Sec-WebSocket-Key": "A" * 22 + "=="}
    )
    assert connection.getresponse().status == (101 if accepted else 403)
    connection.close()


def test_on_every_page_names_stay_text_and_no_request_leaves(server, page, tmp_path, monkeypatch):
    monkeypatch.setenv("TAILKIT_HOME", str(server.home))
    file = tmp_path / "![f](outside) <b>.csv"
    np.savetxt(file, np.random.default_rng(0).standard_t(4, 40_000), header=f'"{LOUD}"', comments="")
    run = tailkit.train(file, "ddim", steps=2, sampling_steps=2, name=LOUD)
    run.extend(count=200)
    run.finish()
    try:
        for number, name in enumerate(PAGES):
            page.goto(f"{server.url}/{name if number else ''}?{urlencode({'data': file})}")
            expect(page.get_by_text("312 records of 128 samples").first).to_be_visible()
            if name in ("train", "tails"):
                expect(page.get_by_text("<img src=x>").locator("visible=true").first).to_be_visible()
            settled(page)
            expect(
                page.locator("img[src*=outside], img[src=x], a[href^='http://www'], .katex")
            ).to_have_count(0)
            expect(page.get_by_test_id("stException")).to_have_count(0)
    finally:
        run.delete()


def test_guests_open_no_path_and_change_only_their_own_runs(start_server, new_tab, tmp_path):
    np.save(secret := tmp_path / "secret.npy", np.random.default_rng(0).random((50, 20)))
    with start_server(
        tmp_path, "--server.allowedHosts=127.0.0.1", "--server.allowedHosts=class.invalid"
    ) as server:
        owner, guest = new_tab(), new_tab()
        for path in ("", "data"):
            guest.goto(f"{server.url}/{path}?{urlencode({'data': secret})}")
            expect(guest.get_by_text("opens no file by its path").first).to_be_visible()
        owner.goto(f"{server.url}/train?data=disc")
        owner.get_by_role("button", name="Start training").click()
        guest.goto(f"{server.url}/train")
        expect(guest.get_by_text("auto on Disc")).to_be_visible()
        settled(guest)
        for action in ("Cancel", "Delete"):
            expect(guest.get_by_role("button", name=action)).to_have_count(0)
        owner.reload()
        owner.get_by_role("button", name="Delete").click()
        owner.get_by_role("button", name="Yes, delete it").click()
        expect(guest.get_by_text("No runs yet")).to_be_visible()
