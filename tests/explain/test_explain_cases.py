"""Beginners' mistakes, real changes inside refactorings, and harmless changes that look alike.

In `tests/data/explain/*.diff`, a case opens with `== its name: its refactorings`. A `!` ends each
line that is to have a behaviour change.
"""

import json
from dataclasses import dataclass
from pathlib import Path

import pytest

from unknot.explain import Language, explain, explain_texts
from unknot.program.languages import language_of

DATA = Path(__file__).parents[1] / "data" / "explain"
MARK = "  !"


@dataclass
class Case:
    title: str
    language: Language
    refactorings: list[str]
    rows: list[str]

    def side(self, without):
        return [row for row in self.rows if row[0] != without]

    def text(self, without):
        return "".join(row[1:].removesuffix(MARK) + "\n" for row in self.side(without))


def cases():
    for path in sorted(DATA.glob("*.diff")):
        for text in ("\n" + path.read_text()).split("\n== ")[1:]:
            head, *rows = text.splitlines()
            title, _, names = head.partition(":")
            refactorings = [each.strip() for each in names.split(",") if each]
            yield Case(f"{path.stem}: {title}", language_of(path.stem), refactorings, rows)


def marked(change):
    """Its lines in the new version; negative ones are of the old."""
    if change.after:
        return change.lines
    return tuple(-line for place in change.before for line in place.lines)


@pytest.mark.parametrize("case", list(cases()), ids=lambda case: case.title)
def test_a_change_gives_its_refactorings_and_marks_only_its_lines(case):
    found = explain_texts(case.text("+"), case.text("-"), case.language)
    old, new = (list(enumerate(case.side(without), 1)) for without in "+-")
    expected = [(-n,) for n, row in old if row.endswith(MARK) and row[0] == "-"]
    expected += [(n,) for n, row in new if row.endswith(MARK)]
    assert sorted(each.type for each in found.refactorings) == case.refactorings
    assert sorted(map(marked, found.behavior_changes)) == sorted(expected)


REPORTED = {
    "extracted-without-return": ([], 5, "total"),
    "rename-misses-a-call": ([], 4, "f is no longer defined"),
    "parameter-without-argument": ([], 3, "nothing for b"),
    "import-removed": ([], 1, "math is no longer defined"),
    "else-dropped-and-sign-changed": (["Remove Redundant Else"], 2, "`if s >= 50` to `if s > 50`"),
    "if-to-elif": ([], 4, "`if n > 5` to `elif n > 5`"),
}
ROWS = list(map(json.loads, (DATA / "reported.jsonl").read_text().splitlines()))


@pytest.mark.parametrize("row", ROWS, ids=lambda row: row["name"])
def test_a_reported_mistake_is_one_behaviour_change_that_says_why(row):
    refactorings, line, words = REPORTED[row["name"]]
    found = explain_texts(row["before"], row["after"])
    (change,) = found.behavior_changes
    assert ([each.type for each in found.refactorings], change.lines) == (refactorings, (line,))
    assert words in change.description


@pytest.mark.parametrize(
    ("user", "line"),
    [
        ("from shapes import area\nprint(area(2))\n", 1),
        ("import shapes\nprint(shapes.area(2))\n", 2),
        ("from shapes import *\nprint(area(2))\n", 2),
    ],
)
def test_a_rename_misses_a_use_in_a_file_that_did_not_change(user, line):
    shapes = "def area(side):\n    return side * side\n"
    before = {"shapes.py": shapes, "main.py": user}
    found = explain(before, before | {"shapes.py": shapes.replace("area", "square")})
    (change,) = found.behavior_changes
    assert (found.refactorings, change.after[0].file, change.lines) == ((), "main.py", (line,))


def test_files_that_move_together_unchanged_are_one_finding():
    files = {
        f"{word}.py": f"class {word.title()}:\n    {word}_count = 0\n" for word in ("ant", "bee")
    }
    found = explain(files, {f"zoo/{path}": text for path, text in files.items()})
    (move,) = found.refactorings
    assert (move.description, found.behavior_changes) == ("ant.py, bee.py from ./ to zoo/", ())


def test_a_change_at_the_end_of_a_long_line_is_shown():
    before = f"xs = {list(range(60))}\n"
    (change,) = explain_texts(before, before.replace("58", "85")).behavior_changes
    assert "57, 58, 59]` to `" in change.description and "57, 85, 59]`" in change.description


@pytest.mark.parametrize(("call", "is_change"), [("show(n)", False), ("show(n); show(n)", True)])
def test_code_that_moves_into_a_function_must_run_as_often(call, is_change):
    moved = "    print('=' * 20, end='')\n    print('report', n)\n"
    program = "def show(n):\n{}    print(n * n)\ndef main(n):\n{}    {}\n"
    found = explain_texts(program.format("", moved, call), program.format(moved, "", call))
    assert [each.type for each in found.refactorings] == ["Move Code"]
    assert bool(found.behavior_changes) == is_change


def test_a_long_line_is_quoted_from_its_own_version():
    before = "\n" * 9 + f"xs = {list(range(60))}\nprint(xs)\n"
    after = before.lstrip().replace("xs", "ys").replace("58", "85")
    (change,) = explain_texts(before, after).behavior_changes
    assert (change.before[0].start, change.lines) == (10, (1,))
    assert change.description.startswith("`xs = [0, 1")
