"""Programs on which a rule once went wrong, each with an input that showed it."""

import contextlib
import io
import json
from pathlib import Path
from unittest import mock

import pytest

from unknot.lsp.tips import tips
from unknot.refactor.rules import rewrites
from unknot.refactor.search import complexity

DATA = Path(__file__).parents[2] / "data"
ROWS = {
    row["name"]: row
    for file in (DATA / "quick-fixes.jsonl", DATA / "suggestions.jsonl")
    for row in map(json.loads, file.read_text(encoding="utf-8").splitlines())
}


def behaviour(code, witness):
    """These are the project's own examples, so they may run outside the jail."""
    if isinstance(witness, str):
        witness = {"input" if witness.endswith("\n") else "call": witness}
    namespace, stdin = {}, io.StringIO(witness.get("input", ""))
    with contextlib.redirect_stdout(io.StringIO()) as printed, mock.patch("sys.stdin", stdin):
        try:
            exec(code, namespace)
            result = eval(witness.get("call", "None"), namespace)
        except (Exception, SystemExit) as error:
            result = error
    return repr(result), printed.getvalue()


def versions(code):
    """Every rewrite of it, and of each version on the way to the simplest."""
    while code:
        found = [rewrite.code for rewrite in rewrites(code)]
        yield from found
        code = next((each for each in found if complexity(each) < complexity(code)), None)


@pytest.mark.parametrize("name", [name for name, row in ROWS.items() if "witness" in row])
def test_no_rewrite_differs_on_the_input_that_showed_the_fault(name):
    row = ROWS[name]
    expected = behaviour(row["before"], row["witness"])
    if "got" in row:
        assert behaviour(row["got"], row["witness"]) != expected
    for code in versions(row["before"]):
        assert behaviour(code, row["witness"]) == expected, code


@pytest.mark.parametrize("name", ["or-constant-bug", "or-constant-menu", "comment-in-any"])
def test_a_likely_mistake_or_a_commented_expression_is_left_alone(name):
    assert list(rewrites(ROWS[name]["before"])) == []


@pytest.mark.parametrize(
    "name", [name for name, row in ROWS.items() if row.get("kind") == "misplaced-comment"]
)
def test_no_quick_fix_moves_a_comment(name):
    assert tips(ROWS[name]["before"], None) == ()


@pytest.mark.parametrize(
    ("name", "rule", "line"),
    [
        ("enumerate-alias", "use-enumerate", "for i, letter in enumerate(word):\n        print("),
        ("half-merged", "compare-tuples", "if (h1, m1, s1) < (h2, m2, s2):"),
        ("index-comprehension", "use-comprehension", "for name, mark in zip(names, marks)]"),
        ("none-if-not-in", "use-dict-get", "return PRICES.get(item)"),
        ("extend-lesson", "use-extend", "names.extend(guests)"),
    ],
)
def test_a_rewrite_is_finished(name, rule, line):
    first = next(rewrites(ROWS[name]["before"]))
    assert first.rule.name == rule
    assert line in first.code


def test_the_lesson_of_an_idle_branch_needs_no_loop():
    assert "loop" not in next(rewrites(ROWS["idle-lesson-no-loop"]["before"])).rule.lesson


@pytest.mark.parametrize(("annotation", "is_safe"), [("", False), (": int", True)])
def test_only_what_the_types_prove_is_a_quick_fix(annotation, is_safe):
    code = f"def f(a{annotation}):\n    if a < 0:\n        return False\n    return True\n"
    assert [rewrite.safe for rewrite in rewrites(code)] == [is_safe]
    assert len(tips(code, None)) == is_safe
