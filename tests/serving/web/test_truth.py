"""The page says what is so, and offers only what can be had."""

from playwright.sync_api import expect

from tests.serving.live import KNOTTED, SIMPLE, WRONG
from tests.serving.web.actions import SIGN, button, follow, heading, send
from tests.support import write_files

TIPS = 'release = 2999-01-01\nbefore_release = "tips"\n'
SUITE = """import unittest
from grades import f

class T(unittest.TestCase):
    def test_one(self): self.assertIs(f(1), True)
"""


def figure(page, label):
    return page.locator(".figure", has_text=label).locator("dd")


def test_the_class_counts_tips_apart_and_no_deleted_assignment(visit, live):
    for name, settings in ("early", TIPS), ("gone", ""):
        live.assignment(name, settings)
        live.client("ann").refactor(KNOTTED, assignment=name)
    live.client("bob").refactor(SIMPLE, assignment="early")
    page = visit("teacher", "assignments")
    button(page, "Delete gone").click()
    expect(page.get_by_text("Deleted: gone")).to_be_visible()
    follow(page, "Class")
    expect(page.get_by_role("table", name="By assignment")).not_to_contain_text("gone")
    page.get_by_label("Assignment", exact=True).select_option("early")
    for label, value in ("Given tips", "1"), ("Already simple", "1"), ("Mean CC", "1.5 → 1.0"):
        expect(figure(page, label)).to_have_text(value)
    follow(page, "Runs")
    expect(page.get_by_label("Sample size")).to_have_accessible_description(
        "Programs from each assignment."
    )


def test_a_test_files_failure_marks_the_students_own_line_and_names_the_download(visit, live):
    write_files(live.course / "suite", {"tests/test_grades.py": SUITE})
    page = visit("ann", "simplify?assignment=suite")
    padding = "\n" * 6
    send(page, WRONG + padding)
    expect(page.locator(".arrival")).to_contain_text("AssertionError")
    expect(page.locator(".line.marked")).to_have_count(0)
    send(page, f"import json\ndef f(n):\n    return json.loads('x'){padding}")
    expect(page.locator(".line.marked")).to_contain_text("json.loads")
    assert "/python3" not in page.inner_text("main")
    follow(page, "My work")
    expect(page.locator("tbody tr").first).to_contain_text("Fails a test")
    expect(page.locator("tbody tr").first.locator(".good")).to_have_count(0)
    page.go_back()
    send(page, KNOTTED)
    with page.expect_download() as download:
        button(page, "Download it").click()
    assert download.value.suggested_filename == "grades.py"


def test_no_hint_is_offered_where_none_can_come(visit, live):
    for name, settings in ("tips", TIPS), ("bare", 'hint_level = "test"'):
        live.assignment(name, settings)
        page = visit("ann", f"simplify?assignment={name}")
        send(page, WRONG)
        expect(heading(page, "fails test 3")).to_be_visible()
        expect(button(page, "Give me a hint")).to_have_count(0)


def test_an_assignment_in_a_condition_with_no_colon_gets_a_hint_that_leads_on(visit):
    page = visit("ann", SIGN)
    send(page, "def f(mm):\n    if mm = 0\n        return False\n    return mm > 0\n")
    button(page, "Give me a hint").click()
    button(page, "What kind of mistake?").click()
    button(page, "Show the fix").click()
    expect(page.locator(".line.added")).to_contain_text("if mm == 0:")


def test_a_student_is_not_told_to_set_up_the_assignment(visit, live):
    live.assignment("elsewhere", 'python = "conda"')
    page = visit("ann", "simplify?assignment=elsewhere")
    send(page, SIMPLE)
    expect(page.get_by_role("alert")).to_contain_text("tell your instructor")
    page = visit("teacher", "simplify?assignment=elsewhere")
    send(page, SIMPLE)
    expect(page.get_by_role("alert")).to_contain_text("conda")


def test_a_comparison_leaves_out_a_projects_virtual_environment(visit, tmp_path):
    page = visit("ann", "explain")
    for at, name in enumerate(("r", "side")):
        files = {f"env/Lib/m{n}.py": f"x = {at}" for n in range(201)} | {"env/pyvenv.cfg": ""}
        files["app.py"] = f"def f({name}):\n    return {name} * {name}\n"
        folder = write_files(tmp_path / name, files)
        page.get_by_label("Open a folder…").nth(at).set_input_files(folder)
        expect(page.get_by_text("A folder of 1 file.")).to_have_count(at + 1)
    button(page, "Compare").click()
    expect(page.locator(".finding")).to_contain_text(["Rename Parameter"])
