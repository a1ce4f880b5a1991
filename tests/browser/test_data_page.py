import numpy as np
from playwright.sync_api import expect

NAME = "![x](http://outside.invalid/x.png) <b>$a$"


def test_an_upload_keeps_its_names_as_text_and_survives_a_refresh(server, page):
    values = np.random.default_rng(0).normal(size=1281).round(3)
    values[0] = -9999
    content = "\n".join([f"Title {NAME}", f"{NAME},other", *(f"{x},{-x}" for x in values)])
    page.goto(f"{server.url}/data")
    upload = {"name": "![y](y.png) *a*.csv", "mimeType": "text/csv", "buffer": content.encode()}
    page.locator("input[type=file]").set_input_files(upload)
    page.get_by_role("combobox", name="Column or variable").click()
    page.get_by_role("option", name=NAME).click()
    page.get_by_role("button", name="-9999 means missing").click()
    expect(page.get_by_text("The most extreme records")).to_be_visible()

    page.reload()
    expect(page.get_by_text("Cut into 10 windows of 128")).to_be_visible()
    expect(page.locator(".js-plotly-plot")).to_have_count(3)
    expect(
        page.locator("img[src*='.png'], a[href*='outside.invalid']:not([href*='options='])")
    ).to_have_count(0)
