"""Launches in Chromium, from Open edX's code on another site, with third-party cookies blocked."""

from urllib.parse import urlencode

import httpx
import pytest
from playwright.sync_api import expect

from tests.serving.live import KNOTTED
from tests.serving.open_edx import CONTEXT, open_edx, private_key
from tests.serving.web.actions import button, editor, follow, heading
from tests.serving.web.conftest import PATIENCE_MS


@pytest.fixture(scope="module")
def edx(running_server):
    with open_edx(running_server.url) as platform:
        yield platform


@pytest.fixture
def register(live, edx):
    def with_changes(**changes):
        signed = {"Authorization": f"Bearer {live.keys['admin']}"}
        body = edx.registration(course="cs1") | changes
        httpx.put(f"{live.url}/v1/lti/platforms/edx", json=body, headers=signed).raise_for_status()

    with_changes()
    return with_changes


@pytest.fixture(scope="module")
def tab(browser):
    page = browser.new_page()
    page.set_default_timeout(PATIENCE_MS)
    return page


@pytest.fixture
def course_page(tab, edx, register):
    def open_frame(site=edx.url, **given):
        tab.goto(f"{site}/course?{urlencode(given)}")
        return tab.frame_locator("iframe")

    return open_frame


def test_a_student_gets_advice_without_cookies_and_a_replay_is_refused(course_page, tab, live, edx):
    live.assignment("second", 'title = "Second"')
    frame = course_page(user="kim", assignment="second")
    expect(frame.get_by_label("Assignment")).to_have_value("second")
    cookies = "document.cookie = 'a=1; SameSite=None; Secure', document.cookie"
    assert tab.frames[1].evaluate(cookies) == ""
    editor(frame).fill(KNOTTED)
    button(frame, "Simplify").click()
    expect(heading(frame, "A simpler version")).to_be_visible()
    expect(frame.get_by_role("link", name="Class")).to_have_count(0)
    button(frame, "Sign out").click()
    expect(frame.get_by_text("Open the link in your course again.")).to_be_visible()
    replayed = course_page(frame=f"{edx.url}/again")
    expect(replayed.get_by_role("alert")).to_contain_text("has been used")


def test_an_instructor_adds_a_link_that_opens_the_assignment(course_page, edx, live):
    frame = course_page(user="max", role="instructor", choose="yes")
    button(frame, "Sign").click()
    expect(frame.get_by_text("The link is saved.")).to_be_visible()
    [link] = edx.links
    assert (link["title"], link["url"]) == ("Sign", f"{live.url}/lti/launch")
    frame = course_page(user="max", role="instructor", **link["custom"])
    expect(frame.get_by_label("Assignment")).to_have_value("sign")
    follow(frame, "People")
    expect(frame.get_by_role("row", name="max Instructor")).to_be_visible()


def test_a_frame_that_can_keep_nothing_offers_a_tab_which_outlasts_a_reload(browser, edx, register):
    page = browser.new_page()
    page.set_default_timeout(PATIENCE_MS)
    page.add_init_script("Object.defineProperty(document, 'cookie', {get: () => '', set() {}})")
    page.goto(f"{edx.url}/course?user=kim&assignment=sign")
    with page.context.expect_page(timeout=PATIENCE_MS) as opened:
        follow(page.frame_locator("iframe"), "Open Unknot in a new tab")
    expect(button(opened.value, "Simplify")).to_be_visible()
    opened.value.reload(timeout=PATIENCE_MS)
    expect(opened.value.get_by_label("Assignment")).to_have_value("sign")


def test_bad_launches_are_refused(course_page, edx, register, monkeypatch):
    def refusal(**given):
        return course_page(user="kim", **given).get_by_role("alert")

    signer = edx.consumer.key_handler
    with monkeypatch.context() as patch:
        sign = signer.encode_and_sign
        patch.setattr(signer, "encode_and_sign", lambda message, expiration: sign(message, -5))
        expect(refusal()).to_contain_text("expired")
    with monkeypatch.context() as patch:
        patch.setattr(edx.consumer, "key_handler", type(signer)(private_key("another"), "key-1"))
        expect(refusal()).to_contain_text("Signature verification failed")
    register(deployments=["2"])
    expect(refusal()).to_contain_text('deployment ID "1" is not recognised')


def test_a_site_that_is_not_registered_cannot_frame_the_page(course_page, tab, edx, live):
    with tab.expect_console_message(lambda line: "frame-ancestors" in line.text):
        course_page(site=edx.url.replace("localhost", "127.0.0.1"), frame=f"{live.url}/lti")


def test_an_administrator_registers_a_system_and_connects_its_course(visit, course_page, edx):
    page = visit("admin", "platforms")
    button(page, "Remove edx").click()
    expect(page.get_by_text("None is registered.")).to_be_visible()
    button(page, "Register one").click()
    given = edx.registration(name="Campus", deployments="1, 2")
    labels = {"name": "Name", "issuer": "Issuer", "client_id": "Client ID", "keys": "public keys"}
    for key, label in (labels | {"deployments": "Deployment", "auth_url": "Authentic"}).items():
        page.get_by_label(label).fill(given[key])
    button(page, "Save").click()
    expect(page.get_by_role("status")).to_have_text("Saved Campus.")
    expect(course_page(user="kim").get_by_role("alert")).to_contain_text(CONTEXT)
    follow(page, "Lessons")
    expect(heading(page, "Lessons")).to_be_visible()
    follow(page, "Course systems")
    page.get_by_label("Programming <b>1</b> leads to").select_option("cs1")
    expect(page.get_by_role("status")).to_contain_text("Saved where")
