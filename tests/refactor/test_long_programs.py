"""Long programs go through the rules an excerpt at a time."""

import ast

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support import assignment, calls
from unknot.core.settings import RefactorSettings
from unknot.core.source import Source
from unknot.refactor import excerpts as cutting
from unknot.refactor.excerpts import excerpts, with_versions
from unknot.refactor.pipeline import refactor

RULES = RefactorSettings(sources="rules")
PROJECT = '''\
#!/usr/bin/env python3
"""Marks."""
from __future__ import annotations

LIMIT: int = 50


# One mark
def passes(mark: Mark):
    if mark >= LIMIT:
        return True
    else:
        return False


class Book:
    def __init__(self):
        self.marks = []

    def add(self, mark):
        self.marks.append(mark)

    def len(self):
        return len(self.marks)

    @property
    def total(self):
        total = 0
        for mark in self.marks:
            total += mark
        return total


import sys


def main():
    book = Book(); shown = 0
    for word in sys.stdin.read().split():
        book.add(int(word))
        print(passes(int(word)))
    print(book.total, book.len())


if __name__ == "__main__":
    main()'''
TASK = assignment([("50 3", "True\nFalse\n53 2"), ("70 49 1", "True\nFalse\nFalse\n120 3")])


@pytest.fixture(autouse=True)
def small_excerpts(monkeypatch):
    monkeypatch.setattr(cutting, "_STATEMENTS", 6)
    monkeypatch.setattr(cutting, "_LONG", 6)


def test_each_excerpt_runs_as_the_whole_does(runtime):
    parts = excerpts(PROJECT, TASK)
    assert len(parts) > 3 and sum("def passes" in each.code for each in parts) == 1
    assert all(runtime.judge_for(each.assignment).judge(each.code).accepted for each in parts)


def test_functions_and_methods_are_simplified_in_steps_that_pass(runtime):
    answer = refactor(Source(PROJECT), TASK, runtime, RULES)
    assert "return mark >= LIMIT" in answer.code and "sum(self.marks)" in answer.code
    assert answer.code.startswith(PROJECT[:100]) and answer.code.endswith(PROJECT[-200:])
    assert answer.inputs_tried and "elsewhere" not in repr(answer)
    assert sum(step.cc_change for step in answer.steps) == answer.after.cc - answer.before.cc
    assert all(runtime.judge_for(TASK).judge(step.code).accepted for step in answer.steps)


def test_a_change_that_breaks_a_test_outside_its_excerpt_is_dropped(runtime):
    """Only the whole program shows that `other` finds `first` by its name."""
    flag = "def {}(n):\n    if n > 0:\n        return True\n    return False\n\n\n"
    other = "def other():\n    name = 'fir' + 'st'\n    found = globals()[name].__code__\n"
    other += "    return found.co_consts.count(True)\n"
    code = flag.format("first") + flag.format("second") + flag.format("third") + other
    tests = [(f"{f}({n})", str(n > 0)) for f in ("first", "second", "third") for n in (0, 1, 7)]
    answer = refactor(Source(code), calls([*tests, ("other()", "1")]), runtime, RULES)
    assert answer.code.startswith(flag.format("first")) and answer.code.count("return n > 0") == 2


def test_new_imports_go_to_the_top_once():
    parts = excerpts(PROJECT, TASK)[:2]
    versions = [(p, p.opening + "import math\n\n" + p.head + p.own + p.tail) for p in parts]
    assert with_versions(PROJECT, versions) == PROJECT.replace("ions\n", "ions\nimport math\n")
    assert parts[0].split(parts[0].code + "print()\n") is None


PIECES = ["a = 1; b = 2\n", "# note\n", "\n", "import os\n", "if a:\n    b = '''\n'''\n"]
PIECES += ["@id\ndef f():\n    return 1\n", "class C:\n" + "    def m(self):\n        pass\n" * 4]


@settings(max_examples=40)
@given(st.lists(st.sampled_from(PIECES), min_size=6, max_size=14).map("".join))
def test_excerpts_compile_and_go_back_together(code):
    parts = excerpts(code, TASK)
    assert all(ast.parse(each.code) and ast.parse(each.assignment.prelude) for each in parts)
    assert with_versions(code, [(each, each.code) for each in parts]) == code
