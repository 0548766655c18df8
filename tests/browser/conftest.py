"""Pages in headless Chromium. Needs `chromium` on the path, and MC or else target/debug/mc."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

MC = os.environ.get("MC", Path(__file__).resolve().parents[2] / "target/debug/mc")


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture
def report(browser, tmp_path):
    """Runs a command on a file and opens its page. The test fails on any message, dialog or request but the page's own."""
    page = browser.new_page(viewport={"width": 1440, "height": 900})
    noise = []
    for event in ("console", "pageerror", "dialog"):
        page.on(event, lambda what: noise.append(what))
    page.on("request", lambda request: request.is_navigation_request() or noise.append(request.url))

    def run(file, *options, text=None, command="verify", name="report.html"):
        if text is not None:
            (tmp_path / file).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / file).write_text(text)
        subprocess.run([MC, command, file, *options], cwd=tmp_path, check=False, capture_output=True)
        page.goto((tmp_path / "mc-output" / name).as_uri())
        return page

    yield run
    page.close()
    assert noise == []
