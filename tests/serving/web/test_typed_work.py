"""What a user types stays until they drop it, and never reaches the next user."""

import pytest
from playwright.sync_api import expect

from tests.serving.live import KNOTTED, SIMPLE
from tests.serving.web.actions import SIGN, button, editor, follow, heading, send, sign_in, write


def test_the_assignment_form_outlasts_navigation_and_an_expired_session(visit, live):
    page = visit("teacher", "assignments?create=1")
    page.get_by_label("Title").fill("Kept")
    page.get_by_label("Input", exact=True).fill("1")
    follow(page, "Assignments")
    expect(page.get_by_text("not saved yet")).to_be_visible()
    follow(page, "New assignment")
    page.context.clear_cookies()
    button(page, "Save").click()
    sign_in(page, live.keys["teacher"])
    button(page, "Save").click()
    expect(page.get_by_role("row", name="Kept")).to_be_visible()
    assert (live.course / "kept/tests/01.in").read_text() == "1\n"
    follow(page, "New assignment")
    expect(page.get_by_label("Title")).to_have_value("")


def test_both_sides_of_a_comparison_outlast_a_reload(visit):
    page = visit("ann", "explain")
    write(page, "int a;", "Before")
    write(page, "int b;", "After")
    page.get_by_label("Language").select_option("cpp")
    page.reload()
    expect(editor(page, "Before")).to_have_text("int a;")
    expect(editor(page, "After")).to_have_text("int b;")
    expect(page.get_by_label("Language")).to_have_value("cpp")


def test_an_unsent_draft_is_never_overwritten(visit, live):
    live.client("ann").refactor(KNOTTED, assignment="sign")
    page = visit("ann", SIGN)
    write(page, "unsent = 1")
    follow(page, "My work")
    follow(page, "sign")
    expect(heading(page, "A simpler version")).to_be_visible()
    expect(editor(page)).to_have_text("unsent = 1")
    button(page, "Put that program in the editor").click()
    expect(editor(page)).to_contain_text("return False")
    button(page, "Put this version in the editor").click()
    page.reload()
    expect(editor(page)).to_contain_text("return n > 0")
    button(page, "Bring it back").click()
    expect(editor(page)).to_have_text("unsent = 1")
    expect(button(page, "Bring it back")).to_have_count(0)


def test_a_sign_out_in_another_tab_clears_this_one(visit, live):
    page = visit("ann", SIGN)
    write(page, "anns = 1")
    with page.expect_popup() as opened:
        page.evaluate("void window.open('.', '_blank', 'noopener')")
    button(opened.value, "Sign out").click()
    expect(page.get_by_label("Your key")).to_be_visible()
    assert "anns" not in page.evaluate("JSON.stringify(sessionStorage)")
    sign_in(opened.value, live.keys["bob"])
    expect(page.locator(".who")).to_have_text("bob")
    opened.value.close()


@pytest.mark.parametrize("noticed_by", ["sending", "focus"])
def test_a_tab_that_slept_files_nothing_under_the_next_student(visit, live, noticed_by):
    page = visit("ann", SIGN)
    write(page, f"{SIMPLE}anns = 1")
    assert page.request.post(f"{live.url}/v1/session", data={"key": live.keys["bob"]}).ok
    if noticed_by == "sending":
        button(page, "Simplify").click()
    else:
        page.evaluate("dispatchEvent(new Event('focus'))")
    expect(page.locator(".who")).to_have_text("bob")
    expect(editor(page)).not_to_contain_text("anns")
    assert "anns" not in page.evaluate("JSON.stringify(sessionStorage)")
    assert page.request.get(f"{live.url}/v1/jobs").json() == []


def test_a_draft_too_large_for_the_browsers_storage_is_still_sent(visit):
    page = visit("ann", SIGN)
    expect(editor(page)).to_be_visible()
    page.evaluate("() => { Storage.prototype.setItem = () => { throw new Error('full'); }; }")
    send(page, SIMPLE)
    expect(heading(page, "Already simple")).to_be_visible()
