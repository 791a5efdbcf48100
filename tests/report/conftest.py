"""A real headless browser."""

import os
import shutil

import pytest


@pytest.fixture(scope="module")
def browser():
    playwright = pytest.importorskip("playwright.sync_api")
    names = ("chromium", "chromium-browser", "google-chrome", "chrome", "msedge")
    if not (path := next(filter(None, map(shutil.which, names)), None)):
        pytest.skip("No Chromium or Chrome is on PATH.")
    root = hasattr(os, "geteuid") and os.geteuid() == 0
    with playwright.sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=path, args=["--no-sandbox"] * root)
        yield browser
        browser.close()


@pytest.fixture
def visit(browser, tmp_path):
    """Open a copy of a report, alone and offline. It must ask for nothing, and raise nothing."""
    context, trouble = browser.new_context(offline=True), []

    def visit(report):
        address = shutil.copyfile(report, tmp_path / "mailed.html").as_uri()
        page = context.new_page()
        page.on("pageerror", lambda error: trouble.append(error))
        page.on("console", lambda message: trouble.append(message.text))
        page.on("request", lambda request: request.url == address or trouble.append(request.url))
        page.goto(address)
        return page

    yield visit
    context.close()
    assert trouble == []
