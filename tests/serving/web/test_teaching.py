"""Review, practice, the class and other languages, by keyboard and at a phone's width."""

from playwright.sync_api import expect

from tests.serving.live import KNOTTED, SIMPLE, WRONG
from tests.serving.school import BUGGY
from tests.serving.web.actions import button, follow, heading, send, write
from tests.serving.web.conftest import PATIENCE_MS
from unknot.serving.jobs import runs

PHONE = 375
MARKUP = "<img src=x onerror=alert(1)>"


def fits(page):
    return page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def saved(page, left):
    expect(page.get_by_role("status").filter(has_text="to review")).to_have_text(
        f"{left} of 3 suggestions to review. Saved."
    )


def test_staff_review_imported_and_sent_work_by_keyboard(visit, live, monkeypatch):
    def lessons(user):
        answer = live.client(user).refactor(KNOTTED, assignment="reviewed")
        return [step.lesson for step in answer.steps]

    monkeypatch.setattr(runs, "in_child", lambda work, progress: work(progress))  # saves imports
    live.assignment("reviewed", "review = true")
    assert lessons("ann") == lessons("bob") == []

    page = visit("teacher", "review?assignment=reviewed", PHONE)
    button(page, "Rules only, which is quicker").click()
    saved(page, 3)
    page.get_by_role("article").first.focus()
    press(page, "e")
    page.get_by_label("What this student reads").fill(f"was {MARKUP}")
    press(page, "Control+Enter")
    expect(page.get_by_role("article", name="bob")).to_be_focused()
    press(page, "w", "a")
    saved(page, 0)
    expect(page.locator("article .end")).to_have_text(["Edited", "Withheld", "Approved"])
    assert (lessons("ann"), lessons("bob")) == ([f"was {MARKUP}"], [])
    assert fits(page) and page.locator("main img[src=x]").count() == 0
    press(page, "Shift+U")
    saved(page, 3)
    press(page, "Shift+A")
    saved(page, 0)
    assert len(lessons("bob")) == 1

    follow(page, "Class")
    page.get_by_label("Assignment", exact=True).select_option("reviewed")
    expect(page.get_by_role("region", name="Commonest lessons")).to_contain_text("3 of 3 students")
    assert fits(page)
    button(page, "Show in a lecture").press("Enter")
    expect(page.get_by_role("dialog")).to_contain_text("return n > 0")
    press(page, "Escape")
    expect(button(page, "Show in a lecture")).to_be_focused()


def test_a_student_practises_and_the_instructor_sees_their_mark(visit, live):
    def check(code):
        write(page, code, "Your version")
        press(page, "Control+Enter")

    live.assignment("drill", "practice = true")
    page = visit("ann", "simplify?assignment=drill", PHONE)
    send(page, KNOTTED)
    expect(page.locator(".line.marked")).to_have_count(3)
    expect(page.get_by_role("button", name="Cancel")).to_have_count(0)
    assert "return n > 0" not in page.inner_text("main")
    button(page, "Unclear").press("Enter")
    expect(button(page, "Unclear")).to_have_attribute("aria-pressed", "true")
    check(SIMPLE.replace(">", ">="))
    expect(page.get_by_role("region", name="behaves differently")).to_contain_text("f(0)")
    assert fits(page)
    check(SIMPLE)
    expect(page.get_by_role("region", name="Your version is simpler")).to_be_focused()
    button(page, "Show the answer").press("Enter")
    expect(page.locator(".line.added")).to_contain_text("return n > 0")

    send(page, KNOTTED.replace(">", "<"))
    for name in ("Give me a hint", "What kind of mistake?", "Show the fix"):
        button(page, name).click()
    expect(page.locator(".line.added")).to_contain_text("if n > 0:")

    send(page, BUGGY)
    expect(heading(page, "Possible bug on line 2")).to_be_visible()

    page = visit("teacher", "lessons")
    first = page.locator(".lessons li").first
    expect(first).to_contain_text("1 unclear")
    first.get_by_role("button", name="Reword").click()
    page.get_by_label("Your words").fill("As in week 2.")
    press(page, "Control+Enter")
    expect(first.locator(".lesson")).to_have_text("As in week 2.")


def test_compare_runs_both_versions_of_an_assignment(visit):
    page = visit("ann", "explain?assignment=sign")
    expect(page.get_by_label("Assignment")).to_have_value("sign")
    write(page, KNOTTED, "Before")
    write(page, SIMPLE.replace(">", ">="), "After")
    button(page, "Compare").click()
    expect(page.get_by_role("region", name="Running both")).to_contain_text("f(0)")
    rare = "def f(n):\n    if hash(str(n)) == 7:\n        return {}\n    return n > 0\n"
    write(page, rare.format("'one'"), "Before")
    write(page, rare.format("'other'"), "After")
    button(page, "Compare").click()
    expect(heading(page, "some changed lines were not checked")).to_be_visible()
    expect(page.locator(".line.marked").first).to_contain_text("return 'one'")


def test_the_browser_chooses_the_language_unless_the_course_has(browser, live):
    page = browser.new_page(locale="es-MX")
    page.set_default_timeout(PATIENCE_MS)
    page.request.post(f"{live.url}/v1/session", data={"key": live.keys["bob"]})
    page.goto(f"{live.url}/#simplify?assignment=sign")
    write(page, WRONG, "Tu programa")
    button(page, "Simplificar").click()
    expect(heading(page, "Tu programa falla la prueba 3")).to_be_visible()
    expect(page.get_by_role("contentinfo")).to_contain_text("traducción automática")
    (file := live.course / "lessons.toml").write_text('language = "ja"')
    page.reload()
    expect(heading(page, "テスト 3 に失敗しています")).to_be_visible()
    expect(page.locator("html")).to_have_attribute("lang", "ja")
    file.unlink()
