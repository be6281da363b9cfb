import os
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.serving.live import live, running_server  # noqa: F401 - fixtures
from tests.support import need

QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-sync"]
NO_THIRD_PARTY_COOKIES = "--test-third-party-cookie-phaseout"
PATIENCE_MS = int(os.environ.get("PATIENCE_MS", "120000"))
expect.set_options(timeout=PATIENCE_MS)


@pytest.fixture(scope="module")
def browser():
    names = ("chromium", "chromium-browser", "google-chrome")
    path = need(next(filter(None, map(shutil.which, names)), None), "Chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=path, args=[*QUIET, NO_THIRD_PARTY_COOKIES]
        )


@pytest.fixture(scope="module")
def _tab(browser):
    """One for all tests, since a new one costs a second of CPU time."""
    page = browser.new_context().new_page()
    page.set_default_timeout(PATIENCE_MS)
    page.on("dialog", lambda dialog: dialog.accept())
    return page


@pytest.fixture
def visit(_tab, live):  # noqa: F811
    """Opens the page as a user. No script may fail, and nothing may come from another address."""
    faults, page = [], _tab
    listeners = {
        "pageerror": lambda error: faults.append(error),
        "console": lambda line: "Policy" in line.text and faults.append(line.text),
        "request": lambda sent: live.url in sent.url or faults.append(sent.url),
    }

    def open_as(user, view="", width=1200):
        if page.url.startswith(live.url):
            page.evaluate("sessionStorage.clear()")
        page.context.clear_cookies()
        if user:
            assert page.request.post(f"{live.url}/v1/session", data={"key": live.keys[user]}).ok
        page.set_viewport_size({"width": width, "height": 800})
        page.goto(f"{live.url}/?{os.urandom(4).hex()}#{view}")
        return page

    for event, listener in listeners.items():
        page.on(event, listener)
    yield open_as
    for event, listener in listeners.items():
        page.remove_listener(event, listener)
    page.unroute_all()
    assert faults == []
