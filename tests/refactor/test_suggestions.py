"""Programs whose suggestion was once wrong or unfit to show. Each row's `why` has the fault."""

import json
import re
from pathlib import Path

import pytest

from unknot.authoring.own_reference import refactor_alone, without_tests
from unknot.core.settings import load_settings
from unknot.core.source import Source, lines
from unknot.course.assignment import Assignment, Case, Kind
from unknot.loop.runtime import Runtime
from unknot.refactor.pipeline import refactor
from unknot.sandbox.jobs import run_case

ROWS = Path(__file__).parents[1].joinpath("data", "suggestions.jsonl").read_text("utf-8")
CASES = {row["name"]: row for row in map(json.loads, ROWS.splitlines())}
FAULTS = {
    "or-constant-bug": r"True|if True|\A(?!.*answer == \"y\" or \"Y\":)",
    "or-constant-menu": r"True|\A(?!.*if day == \"Sat\" or \"Sun\":)",
    "comment-in-any": r"\n(#|m <)",
    "comment-inverted": r"\A(?=.*all\().*# somebody failed",
    "comments-idle-branch": r"# sold out[^\n]*\n(?! *pass)",
    "comment-on-dropped-else": r"happen[^\n]*\n(?! *return \"error)|# positive numbers\n *#",
    "comment-describes-other-branch": r"has to wait\n(?! *label = \"back order\")",
    "comments-merge": r"(^ *#[^\n]*\n){3}|# (praise|most of the class)\n *# hardly",
    "lookup-comments": r"(^ *#[^\n]*\n){2}",
    "enumerate-alias": r"letter = \w+\n",
    "half-merged": r"\A(?=.*return True)(?!.*if h1 < h2:.*m1 < m2:.*s1 < s2:.*return False)",
    "index-comprehension": r"range\(len\(names\)\)\]",
    "none-if-not-in": r"None if",
}
"""What no program that is offered may match."""
FALSE_LESSONS = {"idle-lesson-no-loop": "loop", "extend-lesson": "comprehension|empty list"}


@pytest.fixture(scope="module")
def runtime(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cache")
    with Runtime(load_settings(cache_dir=folder, refactor={"sources": "rules"})) as opened:
        yield opened


def case(number, given):
    kind, blank = (Kind.CALL, "None") if "call" in given else (Kind.INPUT, "")
    return Case(str(number), kind, given[kind.value], given.get("output", blank))


def patched(code, diff):
    rows = [line.removesuffix("\n") + "\n" for line in lines(code)]
    hunks = re.findall(r"^@@ -(\d+)[^\n]*\n((?:[ +-][^\n]*\n)*)", diff, re.MULTILINE)
    for start, hunk in reversed(hunks):
        old, new = ([row[1:] for row in lines(hunk) if row[0] != sign] for sign in "+-")
        rows[int(start) - 1 : int(start) - 1 + len(old)] = new
    return "".join(rows)


def behaviour(runtime, task, code, witness):
    with runtime.sandbox.session(code, task) as session:
        result = run_case(session, case(0, witness))
    return result.run.exit_code, result.printed, result.value, result.error.partition(":")[0]


@pytest.mark.parametrize("name", CASES)
def test_nothing_offered_has_the_fault(runtime, name):
    row = CASES[name]
    source = Source(row["before"])
    given = tuple(case(*each) for each in enumerate(row.get("tests") or row["samples"], 1))
    if "tests" in row:
        answer = refactor(source, task := Assignment(given), runtime)
    else:
        answer = refactor_alone(source, task := without_tests(given), runtime)
    assert answer.status != "input_fails"
    assert bool(answer.likely_bugs) == name.startswith("or-constant")
    offered = [step.code for step in answer.steps]
    offered += [patched(answer.code, tip.diff) for tip in answer.tips]
    if "witness" in row:
        original = behaviour(runtime, task, source.code, row["witness"])
        assert [c for c in offered if behaviour(runtime, task, c, row["witness"]) != original] == []
    elif name in FALSE_LESSONS:
        assert answer.steps and not re.search(FALSE_LESSONS[name], answer.steps[0].lesson)
    else:
        fault = re.compile(FAULTS[name], re.DOTALL | re.MULTILINE)
        assert fault.search(row["got"]) if "got" in row else not fault.search(source.code)
        assert [code for code in offered if fault.search(code)] == []
    told = " ".join(step.lesson for step in answer.steps)
    assert all(c in answer.code or c in told for c in re.findall("#.*", source.code))
