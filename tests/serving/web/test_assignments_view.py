"""An instructor edits, replaces and mends assignments, and loses nothing by it."""

from playwright.sync_api import expect

from tests.serving.web.actions import button, follow, heading, pick, zipped

CLOSED = 'release = 2999-01-01\nbefore_release = "nothing"\n'


def files(folder):
    paths = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_text() for path in paths}


def add_test(page, call):
    button(page, "Add a test").click()
    page.get_by_label("Call", exact=True).last.fill(call)
    page.get_by_label("Value", exact=True).last.fill("True")


def save(page):
    button(page, "Save").click()
    expect(heading(page, "Earlier versions")).to_be_visible()


def test_a_test_is_added_beside_a_huge_one_and_a_blank_one_is_refused(visit, live):
    more = {"tests/0.in": "1 " * 1_200_000, "tests/0.out": "", "tests/notes.md": "Mine."}
    before = files(folder := live.assignment("huge", **more))
    page = visit("teacher", "assignments?edit=huge")
    button(page, "Add a test").click()
    button(page, "Save").click()
    expect(page.get_by_role("alert")).to_contain_text("is blank")
    button(page, "Remove").last.click()
    add_test(page, "f(5)")
    save(page)
    assert files(folder) == before | {"tests/5.call": "f(5)", "tests/5.out": "True"}


def test_the_later_of_two_saves_keeps_a_colleagues_work(visit, live):
    folder = live.assignment("shared")
    page = visit("teacher", "assignments?edit=shared")
    add_test(page, "f(5)")
    page.get_by_label("Statement").fill("Mine.")
    page.get_by_label("Title").fill("My title")
    theirs = {
        "statement": "Theirs.",
        "settings": {"title": "Their title"},
        "add_tests": [{"call": "f(6)", "output": "True"}],
    }
    assert page.request.put(f"{live.url}/v1/courses/cs1/assignments/shared", data=theirs).ok
    button(page, "Save").click()
    conflict = page.get_by_role("group", name="Conflict in statement")
    expect(conflict).to_contain_text("Theirs.")
    button(conflict, "Keep theirs").click()
    button(page, "Keep mine").click()
    save(page)
    saved = files(folder)
    assert (saved["tests/5.call"], saved["tests/6.call"]) == ("f(6)", "f(5)")
    assert saved["statement.md"] == "Theirs." and "My title" in saved["assignment.toml"]


def test_a_zip_says_what_it_will_change_in_each_assignment_and_can_be_undone(visit, live):
    one, two = (live.assignment(name, CLOSED) for name in ("one", "two"))
    before = files(one)
    page = visit("teacher", "assignments")
    new = {f"{name}/tests/4.{end}": "1" for name in ("one", "two") for end in ("in", "out")}
    pick(page, "Upload a zip…", "both.zip", zipped(new))
    expect(page.locator(".changes")).to_contain_text(["tests/1.call", "tests/1.call"])
    page.get_by_role("checkbox", name="two").uncheck()
    button(page, "Make these changes").click()
    expect(page.get_by_role("status")).to_have_text("Uploaded: one.")
    kept = {name: text for name, text in before.items() if not name.startswith("tests/")}
    assert files(one) == kept | {"tests/4.in": "1", "tests/4.out": "1"} and files(two) == before
    button(page, "Restore one").click()
    expect(page.locator(".changes")).to_contain_text("1 test, 1 hidden → 4 tests, 1 hidden")
    button(page, "Restore").click()
    expect(page.get_by_role("status")).to_have_text("Restored: one.")
    assert files(one) == before


def test_clearing_the_release_date_releases_the_assignment(visit, live):
    live.assignment("closed", CLOSED)
    page = visit("teacher", "assignments?edit=closed")
    page.get_by_label("Release date").fill("")
    save(page)
    expect(page.get_by_role("row", name="Try closed")).to_contain_text("Released")


def test_a_faulty_assignment_opens_with_its_cause_and_is_mended(visit, live):
    live.assignment("faulty", "colour = 1", **{"tests/9.call": "f(9)"})
    page = visit("teacher", "assignments")
    follow(page, "Mend faulty")
    expect(page.locator(".notice")).to_contain_text("colour")
    page.get_by_label("Its text").fill('hidden = ["4"]')
    button(page, "Save").click()
    expect(page.get_by_role("alert")).to_contain_text("9.out")
    page.get_by_label("File", exact=True).select_option("tests/9.call")
    button(page, "Remove this file").click()
    save(page)
    expect(page.get_by_role("row", name="Try faulty")).to_contain_text("Released")
