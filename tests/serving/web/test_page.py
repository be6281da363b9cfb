"""The web page in headless Chromium, as students and instructors use it."""

import re

from playwright.sync_api import expect

from tests.serving.live import KNOTTED, SECRET, SIMPLE, WRONG
from tests.serving.web.actions import SIGN, button, downloaded, heading, pick, send, write, zipped
from unknot.serving.jobs import runs

MARKUP = "<img src=x onerror=document.title=1><b>bold"


def tab_to(page, target):
    expect(target).to_be_visible()
    for _ in range(20):
        page.keyboard.press("Tab")
        if target.evaluate("element => element === document.activeElement"):
            return
    raise AssertionError("Tab does not reach it")


def test_a_student_signs_in_and_steps_through_a_suggestion_by_keyboard(visit, live):
    page = visit(None, SIGN)
    tab_to(page, page.get_by_label("Your key"))
    page.keyboard.insert_text("wrong")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("unknown")
    page.keyboard.press("Control+a")
    page.keyboard.insert_text(live.keys["ann"])
    page.keyboard.press("Enter")
    tab_to(page, page.get_by_role("textbox", name="Your program"))
    expect(page.get_by_role("navigation").get_by_role("link", name="Class")).to_have_count(0)
    page.keyboard.insert_text(KNOTTED)
    for key in ("Escape", "Tab"):
        page.keyboard.press(key)
    expect(button(page, "Simplify")).to_be_focused()
    page.keyboard.press("Enter")
    expect(page.locator(".figure").first).to_contain_text("2 → 1")
    expect(page.locator(".progress")).to_have_count(0)
    tab_to(page, button(page, "Step by step →"))
    page.keyboard.press("Enter")
    expect(heading(page, "Step 1 of 1")).to_be_visible()
    expect(page.locator(".step .lesson")).not_to_be_empty()
    expect(page.locator(".line.added")).to_have_text(re.compile(r"\+added +return n > 0"))
    expect(page.locator(".line.removed .sign").first).to_contain_text("−")
    left, right = (page.locator(name).first.bounding_box() for name in ("del", "ins"))
    assert left["y"] == right["y"] and left["x"] < right["x"]

    page.get_by_role("link", name="My work").click()
    page.get_by_role("link", name="sign").first.click()
    expect(heading(page, "A simpler version")).to_be_visible()
    button(page, "Sign out").click()
    expect(page.get_by_label("Your key")).to_be_visible()


def test_the_rules_answer_while_the_model_is_busy_and_the_job_outlasts_a_reload(visit, live):
    live.model_may_answer.clear()
    for number in range(3):
        job = {"code": f"{KNOTTED}x = {number}\n", "assignment": "sign", "sources": ["model"]}
        live.client("bob").submit("refactor", job)
    page = visit("ann", SIGN)
    send(page, f"{KNOTTED}y = 1\n")
    expect(heading(page, "A simpler version")).to_be_visible()
    page.reload()
    expect(page.locator(".progress")).to_contain_text(re.compile("You are .* in the queue"))
    expect(page.get_by_role("textbox", name="Your program")).to_contain_text("y = 1")
    button(page, "Cancel").click()
    expect(page.get_by_text("Cancelled.")).to_be_visible()


def test_on_a_phone_an_opened_file_comes_back_as_it_was_saved(visit):
    page = visit("ann", SIGN, width=360)
    pick(page, "Open a file…", "big.py", b"#" * 70_000)
    expect(page.get_by_role("alert")).to_contain_text("64 KiB")
    pick(page, "Open a file…", "old.py", "# é".encode("utf-16"))
    expect(page.get_by_role("alert")).to_contain_text("not UTF-8")
    comment = f"\ufeff# {'long' * 30}\n"
    pick(page, "Open a file…", "a.py", (comment + KNOTTED).replace("\n", "\r\n").encode())
    expect(page.get_by_role("textbox", name="Your program")).to_contain_text("def f")
    button(page, "Simplify").click()
    assert downloaded(page, "Download it") == (comment + SIMPLE).replace("\n", "\r\n").encode()
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_a_simple_program_and_a_failing_one_get_their_own_pages(visit):
    page = visit("ann", SIGN)
    send(page, SIMPLE)
    expect(heading(page, "Already simple")).to_be_visible()
    send(page, WRONG)
    expect(heading(page, "fails test 3")).to_be_visible()
    expect(page.locator(".arrival pre")).to_have_text(["f(1)", "True", "False"])
    send(page, "def f(n):\n    return 0 < n < 100\n")
    expect(heading(page, "fails hidden test 4")).to_be_visible()
    assert SECRET not in page.content()
    send(page, "x = 1\ndef f(n)\n")
    expect(page.locator(".line.marked")).to_contain_text("def f(n)")


def test_a_lost_answer_makes_no_second_job(visit):
    page, made = visit("ann", SIGN), []

    def lose_the_first(route):
        answer = route.fetch()
        made.append(answer.json()["id"])
        route.fulfill(response=answer) if len(made) > 1 else route.abort()

    page.route("**/v1/jobs", lose_the_first)
    send(page, SIMPLE)
    expect(heading(page, "Already simple")).to_be_visible()
    assert len(made) == 2 and made[0] == made[1]


def test_an_instructor_makes_an_assignment_and_sees_the_class(visit, live):
    page = visit("teacher", "assignments?create=1")
    page.get_by_label("Title").fill("Is positive")
    page.get_by_label("Kind").select_option("call")
    page.get_by_label("Call", exact=True).fill("f(2")
    page.get_by_label("Value", exact=True).fill("True")
    page.get_by_label("Release date").fill("2999-01-01T12:00")
    page.get_by_label("Before that date").select_option("tips")
    button(page, "Save").click()
    expect(page.get_by_role("alert")).to_contain_text("not valid Python")
    page.get_by_label("Call", exact=True).fill("f(2)")
    button(page, "Save").click()
    expect(page.get_by_role("row", name="Is positive")).to_contain_text("Tips only")

    page = visit("bob", "simplify?assignment=is-positive")
    send(page, KNOTTED)
    expect(heading(page, "Line 2")).to_be_visible()
    assert "return n > 0" not in page.inner_text("main")
    live.client("ann").refactor(KNOTTED, assignment="sign")
    page = visit("teacher", "class?assignment=sign")
    expect(page.locator(".figure", has_text="Mean CC")).to_contain_text("2.0 → 1.0")
    expect(page.locator(".lessons li").first).to_contain_text("students")


def test_an_instructor_uploads_one_assignment_or_several(visit, live):
    page = visit("teacher", "assignments")
    for folders, names in ([""], "week"), (["w1/tests/", "w2/tests/"], "w1, w2"):
        files = {f"{folder}01.{suffix}": "1\n" for folder in folders for suffix in ("in", "out")}
        pick(page, "Upload a zip…", "week.zip", zipped(files))
        expect(page.locator(".notice")).to_have_text(f"Uploaded: {names}.")
    button(page, "Delete w2").click()
    expect(page.locator(".notice")).to_contain_text("Deleted: w2.")
    assert (live.course / "w1").exists() and not (live.course / "w2").exists()
    button(page, "Restore w2").click()
    button(page, "Restore").click()
    expect(button(page, "Delete w2")).to_be_visible()


def test_markup_in_code_names_and_statements_stays_text(visit, live):
    statement = f"{MARKUP}\n\n[link](javascript:alert(1)) ![picture](missing.png) *{MARKUP}*"
    live.assignment("markup", f'title = "{MARKUP}"', **{"statement.md": statement})

    def shows_it_as_text(page, where):
        expect(page.locator(where).first).to_contain_text(MARKUP)
        assert page.locator("main :is(img[src], b, a[href^=javascript])").count() == 0

    page = visit("admin", "simplify?assignment=markup")
    shows_it_as_text(page, ".prose")
    send(page, f"# {MARKUP}\n{KNOTTED}")
    shows_it_as_text(page, ".diff")
    send(page, f"def f(n):\n    return {MARKUP!r}\n")
    shows_it_as_text(page, ".arrival .samples")
    page.get_by_role("link", name="Assignments").click()
    shows_it_as_text(page, "table")
    page.get_by_role("link", name="People").click()
    pick(page, "Upload a roster…", "roster.csv", f"user\n{MARKUP}\n=1+1\n".encode())
    shows_it_as_text(page, ".question")
    button(page, "Enrol them").click()
    shows_it_as_text(page, "table")
    assert b'"\'=1+1","student","unknot_' in downloaded(page, "Download the keys")


def test_a_comparison_labels_the_lines_of_each_finding(visit):
    page = visit("ann", "explain")
    write(page, "def f(r):\n    print(1)\n    return r * r\n", "Before")
    write(page, "def f(side):\n    return side * side\n", "After")
    button(page, "Compare").click()
    expect(page.locator(".finding")).to_contain_text(["Rename Parameter", "Remove Statement"])
    expect(page.locator(".line.added", has_text="def f(side)")).to_contain_text("R1")
    page.locator(".finding").last.click()
    expect(page.locator(".line.chosen")).to_have_text(re.compile(r"print\(1\)B1"))


def test_hints_come_one_at_a_time_and_stop_where_the_instructor_says(visit, live):
    page = visit("ann", SIGN)
    send(page, KNOTTED.replace(">", "<"))
    button(page, "Give me a hint").click()
    expect(page.locator(".hints")).to_have_text("Line 2")
    button(page, "What kind of mistake?").click()
    expect(page.locator(".hints .lesson")).not_to_be_empty()
    button(page, "Show the fix").click()
    expect(page.locator(".line.added")).to_contain_text("if n > 0:")
    button(page, "Simplify the fixed program").click()
    expect(heading(page, "A simpler version")).to_be_visible()

    live.assignment("strict", 'hint_level = "where"')
    page = visit("ann", "simplify?assignment=strict")
    send(page, WRONG)
    button(page, "Give me a hint").click()
    expect(page.get_by_text("That is the last hint")).to_be_visible()


def test_an_instructor_reads_an_evaluation_and_leaves_a_student_out(visit, monkeypatch):
    monkeypatch.setattr(runs, "in_child", lambda work, progress: work(progress))  # saves imports
    page = visit("teacher", "runs")
    page.get_by_role("form", name="Evaluate").get_by_label("Assignments").select_option("sign")
    page.get_by_label("Rules only").check()
    button(page, "Start evaluation").click()
    expect(page.frame_locator("iframe").locator("table").first).to_be_visible(timeout=240_000)
    page.get_by_role("link", name="People").click()
    with page.expect_response("**/left-out"):
        page.get_by_label("Left out: bob").click()
    page = visit("bob", "history")
    expect(page.get_by_label("Leave my programs out")).to_be_checked()
