import ast
import csv
import io
import json
import re
import shutil
import zipfile
from dataclasses import asdict, replace
from html.parser import HTMLParser
from pathlib import Path

import pytest
from markdown_it import MarkdownIt
from typer.testing import CliRunner

from benchmarks.support.course_systems import PROGRAMS, SYSTEMS, TESTS, Moodle, class_of, faults
from tests.feedback.samples import BROKEN, by_rules, repair
from tests.support import write_files
from unknot.change.diffs import diff
from unknot.cli import app
from unknot.core.errors import InputError
from unknot.course.folder import load_assignment
from unknot.feedback.answers import SavedAnswers, saved_work
from unknot.feedback.formats import FeedbackFormat
from unknot.feedback.gathering import gather
from unknot.feedback.items import advice_items
from unknot.feedback.review import Review, ReviewState
from unknot.feedback.run import FeedbackOptions, write_feedback
from unknot.importers.keys import erase
from unknot.importers.lookup import open_lookup
from unknot.importers.run import ImportOptions, import_export

CLUMSY, _, BEST, SLIP = PROGRAMS
GERMAN = ("ID", "Vollständiger Name", "E-Mail", "Gruppe", "Bewertung", "Geändert", "Feedback")
MARKUP = "</pre></details><script>x()</script> ``` ![a](http://b) {{ 7 * 7 }}"


@pytest.fixture(autouse=True)
def one_cache(monkeypatch, tmp_path_factory, own_cache_and_no_settings):
    """These tests send the same few programs."""
    monkeypatch.setenv("UNKNOT_CACHE_DIR", str(tmp_path_factory.getbasetemp() / "feedback-cache"))


class Instructor:
    def __init__(self, root):
        self.root, self.course, self.output = root, root / "cs1", root / "feedback"

    def imports(self, export, settings="", **tests):
        if isinstance(export, dict):
            export = write_files(self.root / "export", export)
        folder = write_files(self.root / "tests", TESTS | tests)
        import_export(export, self.course, ImportOptions("lab", folder), lambda _: None)
        if settings:
            (self.course / "lab/assignment.toml").write_text(settings)

    def writes(self, name="html", **options):
        asked = FeedbackOptions(self.course, self.output, FeedbackFormat(name), **options)
        return write_feedback(asked, by_rules())

    def files(self):
        """Those in zips too."""
        found = {}
        for path in self.output.rglob("[!.]*.*"):
            name, data = str(path.relative_to(self.output)), path.read_bytes()
            found |= unzip(data) if path.suffix == ".zip" else {name: data}
        return found

    def everything(self):
        return b"".join(self.files().values()).decode()


@pytest.fixture
def me(tmp_path):
    return Instructor(tmp_path)


def unzip(data):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def tags_and_text(html):
    tags, texts, parser = set(), [], HTMLParser()
    parser.handle_starttag, parser.handle_data = lambda tag, _: tags.add(tag), texts.append
    parser.feed(html)
    return tags, "".join(texts)


@pytest.mark.parametrize(
    ("name", "teams"),
    [
        ("moodle", False),
        ("moodle", True),
        ("canvas", False),
        ("gradescope", True),
        ("classroom", True),
    ],
)
def test_every_student_gets_their_own_by_the_systems_rules(me, name, teams):
    students = class_of(8, teams)
    system, options = SYSTEMS[name](students), {}
    me.imports(system.export(me.root))
    if name == "moodle":
        options["worksheets"] = [system.worksheet(me.root / "g.csv", "Teilnehmer/in", GERMAN)]
    summary = me.writes(name, **options)
    assert (summary.skipped, summary.notes) == ({}, [])
    assert list(faults(students, system.deliver(me.output))) == []
    if name == "moodle":
        comments = system.comments(me.output / "lab-worksheet.csv", "Teilnehmer/in", GERMAN)
        assert all(text.startswith(f"Seen {at}.<div") for at, text in comments.items())
        assert list(faults(students, {at: [text.encode()] for at, text in comments.items()})) == []
    if name == "classroom":
        patched = (me.root / "clones/lab-team-0/my_lab.py").read_text()
        assert patched.startswith("# Name: Ann Lee\n") and "max(a, b)" in patched
    assert "Ann Lee" not in "".join(
        repr(p.read_bytes()) for p in me.course.rglob("*.*") if p.is_file()
    )


@pytest.mark.parametrize("name", SYSTEMS)
def test_nothing_unreviewed_or_withheld_is_written_or_left_behind(me, name):
    me.imports(SYSTEMS[name](class_of(1)).export(me.root), "review = true")
    (waiting,) = me.writes(name).assignments
    assert (waiting.students, waiting.waiting > 0, me.files()) == (0, True, {})
    (work,) = saved_work(me.course)
    items = [(work.author, item.id) for item in advice_items(work.answer, work.source)]
    Review(me.course).decide("lab", items, ReviewState.APPROVED, "Edited by Dr Wu.")
    for each in (name, "html"):
        me.writes(each)
        assert "Edited by Dr Wu." in me.everything() and "max(" in me.everything()
    (me.output / "mine.txt").write_text("kept")
    Review(me.course).decide("lab", items, ReviewState.WITHHELD)
    assert me.writes(name).assignments[0].with_suggestions == 0
    assert "Wu" not in me.everything() and "max(" not in me.everything()
    assert me.files()["mine.txt"] == b"kept"


def test_hint_levels_and_hidden_tests_hold(me):
    tricky = BEST + "import sys\nprint(sys.stdin.read(), end='')\n"
    export = {"Ann Lee.py": SLIP, "Bob Ray.py": tricky}
    hidden = {"secret.in": "4242 1\nmore\n", "secret.out": "4242\n"}
    me.imports(export, 'hint_level = "where"\nhidden = ["secret"]', **hidden)
    me.writes()
    ann, bob = (tags_and_text(data.decode())[1] for _, data in sorted(me.files().items()))
    assert "Hint line 2\nLook here." in ann and "comparison" not in ann and "a > b" not in ann
    assert "hidden test secret" in bob and "4242" not in bob


def test_students_text_stays_text(me):
    code = f"print('''=1+1\n```\n{MARKUP}''')\n"
    me.imports(
        {"lab-ann/main.py": code, "lab-ann/.github/classroom/autograding.json": '{"tests": []}'}
    )
    me.writes()
    (page,) = me.files().values()
    me.writes("classroom")
    (markdown,) = (data for name, data in me.files().items() if name.endswith("FEEDBACK.md"))
    for html in (page.decode(), MarkdownIt().render(markdown.decode())):
        tags, text = tags_and_text(html)
        assert MARKUP in text and not tags & {"script", "img", "a"}


def test_a_worksheet_keeps_the_teachers_cells_and_runs_no_formula(me):
    me.imports({"=Eve Roe_12_assignsubmission_file/a.py": CLUMSY})
    me.writes()
    (work,) = saved_work(me.course)
    items = [(work.author, item.id) for item in advice_items(work.answer, work.source)]
    Review(me.course).decide("lab", items, ReviewState.APPROVED, f"{MARKUP} `</div><img>`")
    sheet = me.root / "grades.csv"
    head = "Identifier;Full name;Grade;Last modified (grade);Feedback comments\n"
    sheet.write_text(f"{head}Participant 12;=Eve Roe;+;-;- good\nParticipant 13;Al;;-;\n", "utf-16")
    for _ in range(2):  # the second time, it already holds the advice
        me.writes("moodle", worksheets=[sheet])
        shutil.copy(me.output / "lab-worksheet.csv", sheet)
    _, eve, al = csv.reader(sheet.read_text("utf-8-sig").splitlines())
    assert (eve[:4], al) == (
        ["Participant 12", "'=Eve Roe", "+", "-"],
        ["Participant 13", "Al", "", "-", ""],
    )
    tags, text = tags_and_text(eve[4])
    assert text.startswith("- good") and text.count("made by a program") == 1
    assert tags == {"div", "p", "ul", "li", "code"}


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        ("Id,Name,Grade,Date\nParticipant 100,Ann Lee,,-\n", "Turn on Feedback comments"),
        ("Id,Name,Date,Text\nParticipant 100,Bob Ray,-,\n", "lists nobody"),
        ("Id,Name,Date,Text\nParticipant 555,Ann Lee,-,\n", "lists nobody"),
        ("Id,Name,Date,Text\n" + "Participant 100,Ann Lee,-,\n" * 2, "100 twice"),
        ("Name,Grade\nAnn Lee,3\n", "not a grading worksheet"),
    ],
)
def test_a_wrong_worksheet_is_refused_before_any_work(me, table, cause):
    me.imports(Moodle(class_of(1)).export(me.root))
    with pytest.raises(InputError, match=cause):
        me.writes("moodle", worksheets=[write_files(me.root, {"g.csv": table}) / "g.csv"])
    assert not me.output.exists() and not (me.course / ".feedback").exists()


def test_canvas_gets_each_file_back_in_kind_and_as_the_same_program(me):
    own = '#!/usr/bin/python\n# coding: latin-1\n# By Zoë Ray\n"""a\nb"""\n'
    own += (
        CLUMSY.replace("m =", "rayzoe =").replace("(m)", "(rayzoe)").replace("a > b", "a > \\\n  b")
    )
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        archive.writestr("work/main.py", "import helper\n")
        archive.writestr("work/helper.py", CLUMSY)
    notebook = json.dumps({"cells": [{"cell_type": "code", "source": CLUMSY}]})
    export = {"rayzoe_1_11_a.py": own.encode("latin-1"), "bo_2_22_a.ipynb": notebook}
    me.imports(export | {"cy_3_33_a.zip": packed.getvalue()})
    (me.course / "lessons.toml").write_text(
        '[wording]\npick-with-max-min = "山\\rcoding: x\\u0000"', "utf-8"
    )
    me.writes("canvas")
    files = me.files()
    assert ast.dump(ast.parse(files["rayzoe_1_11_a.py"])) == ast.dump(ast.parse(own))
    assert "# By Zoë Ray" in (text := files["rayzoe_1_11_a.py"].decode()) and "山" in text
    assert "# +rayzoe = max(" in text and not re.search(r"\bs[0-9a-f]{12}", text)
    (cell,) = json.loads(files["bo_2_22_a.ipynb"])["cells"]
    for code in (cell["source"], unzip(files["cy_3_33_a.zip"])["work/helper.py"].decode()):
        assert "# Unknot, Step 1" in code and ast.dump(ast.parse(code)) == ast.dump(
            ast.parse(CLUMSY)
        )


@pytest.mark.parametrize(("borrowed", "is_shown"), [("Bob Rayner", False), ("Bob", True)])
def test_a_fix_that_would_bring_a_classmates_name_is_left_out(me, borrowed, is_shown):
    me.imports({"Bob Rayner.py": BEST, "Ann Lee.py": BROKEN})
    (file,) = (path for path in me.course.rglob("01.py") if path.read_text() == BROKEN)
    answer, source = repair("peers")
    code = f"{answer.code}print('{borrowed}')\n"
    row = asdict(replace(answer, code=code, diff=diff(BROKEN, code)))
    SavedAnswers(me.course).save("lab", str(file.relative_to(me.course / "lab")), source, "", row)
    with open_lookup(me.course) as lookup:
        (gathered,) = gather(load_assignment(me.course / "lab"), lookup)
    assert ("Bob" in repr(gathered.sheet)) == is_shown


def test_a_course_from_the_last_release_is_told_to_import_again(me):
    release = Path(__file__).parents[1] / "data/released/d7d057e"
    for name in ("cs1", "cs1.keys"):
        shutil.copytree(release / name, me.root / name)
    with pytest.raises(InputError, match="Run the same `unknot import` again"):
        me.writes("moodle", only=["double"])
    pages = me.writes(only=["double"])
    assert pages.assignments[0].students == 2 and "`unknot import` again" in pages.notes[0]
    before, events = sorted(me.course.rglob("*.py")), []
    import_export(release / "moodle", me.course, ImportOptions("double"), events.append)
    assert sorted(me.course.rglob("*.py")) == before and "now ready" in repr(events)
    summary = me.writes("moodle")
    assert summary.skipped == {"dry": "it was not imported from moodle; use --format canvas"}
    folders = {name.partition("/")[0] for name in me.files()}
    assert folders == {path.name for path in (release / "moodle").iterdir()}


def test_deleting_a_student_deletes_their_receipt(me):
    me.imports({"leeann_101_7_a.py": "# Ann Lee, known as Bunny\n" + BEST})
    ledger = me.root / "cs1.keys/ledger.sqlite"
    assert b"Bunny" in ledger.read_bytes()
    erase(ledger.parent, [("canvas", "101")])
    assert b"Bunny" not in ledger.read_bytes() and b"leeann" not in ledger.read_bytes()


def test_the_command_reuses_an_evaluation_with_its_sources(me):
    me.imports({f"Ann Lee_{number}_assignsubmission_file/a.py": CLUMSY for number in (1, 2)})

    def unknot(*arguments):
        return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)

    unknot("eval", me.course, "-o", me.root / "run", "--sources", "rules")
    given = "-o", me.output, "--from", me.root / "run", "--report", me.root / "next.html"
    summary = json.loads(unknot("feedback", me.course, *given, "--json").stdout)
    assert (summary["made"], summary["reused"]) == (0, 2)
    assert sorted(me.files()) == ["lab/Ann Lee (1).html", "lab/Ann Lee (2).html"]
    assert "2 of 2 students" in (me.root / "next.html").read_text()
    for output, cause in (
        (me.course / "out", "outside the course"),
        (me.root / "run", "left as it is"),
    ):
        with pytest.raises(InputError, match=cause):
            unknot("feedback", me.course, "-o", output)


def test_a_file_says_that_a_machine_translated_it(me):
    me.imports({"Ann Lee.py": CLUMSY})
    me.writes(language="ja")
    page = me.everything()
    assert '<html lang="ja">' in page and "ステップ 1" in page and "機械翻訳" in page


def test_an_assignment_that_is_a_link_follows_the_decisions_of_the_course_that_holds_it(me):
    me.imports({"Ann Lee.py": CLUMSY})
    (me.course / "lab").symlink_to((me.course / "lab").rename(me.root / "elsewhere"))
    assert me.writes().assignments[0].with_suggestions == 1
    (work,) = saved_work(me.course)
    items = [(work.author, item.id) for item in advice_items(work.answer, work.source)]
    Review(me.course).decide("lab", items, ReviewState.WITHHELD)
    write_feedback(FeedbackOptions(me.course / "lab", me.output), by_rules())
    assert [*me.files()] == ["lab/Ann Lee.html"] and "max(" not in me.everything()
