"""Pairs that are made by spelling simple code out."""

import ast
import random
import re
from itertools import islice, pairwise

import pytest

from tests.finetune.course import SUM, write_course
from tests.support import write_files
from unknot.core.errors import InputError
from unknot.course.folder import load_assignment
from unknot.finetune import backwards
from unknot.finetune.backwards import BackwardsMiner
from unknot.finetune.complicating import COMPLICATIONS, complicated
from unknot.finetune.mining import mine
from unknot.finetune.options import MiningOptions
from unknot.refactor.search import complexity


def versions(code, seed=0):
    return list(complicated(code, random.Random(seed)))


@pytest.mark.parametrize(
    ("simple", "clumsy"),
    [
        (
            "n = sum(X * 2 for X in xs if X)\n",
            "n = 0\nfor X in xs:\n    if X:\n        n += X * 2\n",
        ),
        (
            "def f(xs):\n\treturn all(x > 0 for x in xs)\n",
            "def f(xs):\n\tfor x in xs:\n\t\tif x <= 0:\n\t\t\treturn False\n\treturn True\n",
        ),
        (
            "top = max(marks)\n",
            "top = marks[0]\nfor mark in marks:\n    if mark > top:\n        top = mark\n",
        ),
        ("if a and b:\n  f()\n  g()\n", "if a:\n  if b:\n    f()\n    g()\n"),
        ("ok = not 1 <= n <= 9\n", "ok = n < 1 or n > 9\n"),
        ("y = 2 * abs(a - b)\n", "y = 2 * (a - b if a - b >= 0 else -(a - b))\n"),
        (
            "if n < 0:\n    f()\nelif m:\n    g()\n",
            "if n < 0:\n    f()\nelif n >= 0 and m:\n    g()\n",
        ),
        (
            "def f(xs):\n    return sum(xs)\n",
            "def f(xs):\n    if not xs:\n        return 0\n    return sum(xs)\n",
        ),
    ],
)
def test_simple_code_is_spelt_out_in_its_own_words_and_layout(simple, clumsy):
    assert clumsy in versions(simple)


def test_nothing_is_moved_out_of_a_place_where_it_may_not_run():
    code = "while xs and sum(xs):\n    ys = [max(x) for x in xs]\n"
    assert not [each for each in versions(code) if "total" in each or "largest" in each]


@pytest.mark.parametrize("rule", COMPLICATIONS, ids=lambda rule: rule.short[0])
def test_each_way_fits_its_own_pattern(rule):
    def plain(text):
        return re.sub(r"\b[A-Z]\b", lambda hole: hole[0].lower(), text)

    short = plain(rule.short[0].replace("C", "C > 0") if rule.when else rule.short[0])
    if short == "c":
        short = "if a:\n    return 1\nif c:\n    pass"
    code = (
        "def run():\n    " + short.replace(": pass", ":\n    go()").replace("\n", "\n    ") + "\n"
    )
    found = versions(code)
    for long in rule.long:
        words = set(re.findall(r"\b[a-z]{2,}\b", long)) - {"pass", "not"}
        assert any(words <= set(re.findall(r"\w+", each)) for each in found), long


def test_a_program_that_is_spelt_out_again_and_again_still_compiles():
    start = (
        "def f(rows, word):\n    if not rows or word in ('é', 'b'):\n        return {}\n"
        "    elif len(word) >= 2: return f'{sum(rows)}'\n"
        "    kept = [\n        row for row in rows  # all\n        if any(row)\n    ]\n"
        "    return ', '.join(map(str, kept[1:])) * max(len(word), 1)\n"
    )
    for seed in range(12):
        code, chance = start, random.Random(seed)
        for _ in range(4):
            [code] = islice(complicated(code, chance), 1)
            assert "\0" not in code and ast.parse(code)
        assert complexity(code) > complexity(start)


def test_a_course_with_no_submissions_is_mined_from_its_references(tmp_path, runtime):
    write_files(write_course(tmp_path, total={}) / "total", {"reference.py": SUM})
    pairs = mine(tmp_path, runtime, MiningOptions()).pairs
    assert {(pair.after, pair.source, pair.authors) for pair in pairs} == {(SUM, "backwards", ())}
    for pair in pairs:
        steps = pairwise(map(complexity, [pair.before, *pair.between, pair.after]))
        assert all(old > new for old, new in steps)
    with pytest.raises(InputError, match="holds no program"):
        mine(tmp_path, runtime, MiningOptions(repairs=True))


def test_a_version_that_only_passes_the_tests_is_not_kept(tmp_path, runtime, monkeypatch):
    wrong = SUM.replace("sum(xs)", "sum(x for x in xs if x > 0)")
    monkeypatch.setattr(backwards, "complicated", lambda *_: iter([wrong]))
    task = load_assignment(write_course(tmp_path, total={}) / "total")
    assert runtime.judge_for(task).judge(wrong).accepted
    assert BackwardsMiner(runtime, task).trails(SUM, 1) == []
