"""Notebooks, several files and work in progress on the page."""

import json

from playwright.sync_api import expect

from tests.serving.live import KNOTTED, SIMPLE
from tests.serving.web.actions import SIGN, button, downloaded, editor, heading, pick, send
from tests.support import notebook
from unknot.course.collected import collected


def test_a_notebook_is_opened_and_downloaded_with_its_other_cells(visit):
    page, text = visit("ann", SIGN), notebook("%matplotlib inline", KNOTTED)
    pick(page, "Open a file…", "lab.ipynb", text.encode())
    expect(editor(page)).to_contain_text("Notebook cell 2")
    button(page, "Simplify").click()
    expect(page.get_by_text("4 tests were run.")).to_be_visible()
    expected = json.loads(text)
    expected["cells"][1]["source"] = SIMPLE.splitlines(True)
    assert json.loads(downloaded(page, "Download it")) == expected


def test_one_module_of_several_is_simplified(visit):
    page, files = visit("ann", SIGN), {"signs.py": KNOTTED, "main.py": "from signs import f\n"}
    picked = [{"name": n, "mimeType": "text/plain", "buffer": t.encode()} for n, t in files.items()]
    page.get_by_label("Open a file…").set_input_files(picked)
    expect(editor(page)).to_contain_text("from signs")
    page.get_by_label("File to simplify").select_option("signs.py")
    button(page, "Simplify").click()
    assert downloaded(page, "Download it") == SIMPLE.encode()
    page.get_by_label("File to simplify").select_option("main.py")
    expect(editor(page)).to_contain_text("from signs")


def test_what_passes_gets_steps_and_the_rest_gets_hints(visit, live):
    live.assignment("two", **{"tests/5.call": "g()", "tests/5.out": "1", "test_x.sh": ""})
    send(page := visit("ann", "simplify?assignment=two"), KNOTTED + "def g():\n    pass\n")
    expect(heading(page, "These parts pass their tests")).to_be_visible()
    expect(page.get_by_text("Still to finish: g")).to_be_visible()
    expect(button(page, "Give me a hint")).to_be_visible()
    expect(page.get_by_text("test_x.sh is of a kind")).to_be_visible()
    assert downloaded(page, "Download it").startswith(SIMPLE.encode())


def test_a_student_is_told_of_collection_and_can_opt_out(visit, live):
    staff = visit("teacher", "runs")
    staff.get_by_label("Collect the programs that students send").click()
    expect(staff.get_by_text("The course holds 0 programs.")).to_be_visible()
    page = visit("ann", SIGN)
    pick(page, "Open a file…", "sign.py", KNOTTED.encode())
    button(page, "Simplify").click()
    expect(page.get_by_text("4 tests were run.")).to_be_visible()
    assert [file.read_text() for file in collected(live.course / "sign")] == [KNOTTED]
    page.get_by_role("link", name="You can opt out.").click()
    expect(page.get_by_label("Leave my programs out of both")).not_to_be_checked()
    staff = visit("teacher", "runs")
    staff.once("dialog", lambda dialog: dialog.accept())
    staff.get_by_label("Collect the programs that students send").click()
    expect(staff.get_by_text("The course holds")).to_be_hidden()
    assert collected(live.course / "sign") == []
