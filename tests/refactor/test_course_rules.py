"""The course's rules shape the prompt, its examples and the rewrites, ahead of the gate."""

from dataclasses import replace

import pytest

from tests.support import ScriptedEngine, assignment, calls
from unknot.core.settings import RefactorSettings, load_settings
from unknot.core.shipped import EXAMPLES as SHIPPED
from unknot.core.source import Source
from unknot.course.folder import load_assignment
from unknot.course.rules import Level
from unknot.gate.gate import Decision
from unknot.gate.policy.constraints import offences
from unknot.gate.verify import verify
from unknot.loop.runtime import Runtime
from unknot.loop.sampling import Example, extract_code
from unknot.refactor.pipeline import refactor
from unknot.refactor.prompts import EXAMPLES, INSTRUCTION, PLAIN_EXAMPLES, request_for
from unknot.refactor.search import complexity

CODE = "n = int(input())\nwhile n > 9:\n    n = abs(n - 9)\nprint(n)\n"
BY_RULES = RefactorSettings(sources={"rules"})


def prompt(starter="", nearest=(), **rules):
    task = replace(assignment([("1", "1")], **rules), starter=starter)
    system, *turns, last = request_for(CODE, RefactorSettings(), task, nearest).messages
    return system.content, [extract_code(turn.content) for turn in turns[1::2]], last.content


def test_without_rules_the_prompt_is_the_usual_one():
    first = [example.after for example in EXAMPLES.values()][:3]
    assert prompt() == (INSTRUCTION, first, f"```python\n{CODE}```")


@pytest.mark.parametrize("level", Level)
@pytest.mark.parametrize("rules", [{}, {"forbid": ("max", "map")}, {"forbid_syntax": ("while",)}])
def test_no_example_shows_what_is_banned(level, rules):
    settings = assignment([("1", "1")], level=level, **rules).settings
    nearest = [Example("classmate", "print(3)", "import heapq\nprint(max(3, 1))\n")]
    _, answers, _ = prompt(nearest=nearest, level=level, **rules)
    assert len(answers) == 3
    assert [each for answer in answers for each in offences(settings, answer)] == []


def test_the_prompt_states_each_rule():
    rules = {"allow": ("max",), "forbid": ("len",), "forbid_syntax": ("break",), "keep": ("while",)}
    system, answers, last = prompt("n = int(input())", level="loops-and-ifs", **rules)
    assert "built-in functions where they fit" not in system
    assert system.endswith("They also know `max`. Do not use `len` or `break`. Add no imports.")
    assert "while" in answers[0]
    assert last.splitlines()[:3] == [
        "This student may go on using `abs`.",
        "Keep using `while` loops: the assignment asks for it.",
        "Keep these lines exactly as they are: `n = int(input())`.",
    ]


TESTS = {
    "plain-condition": calls([("may_ride(9, 130)", "True")]),
    "plain-for": assignment([("90\n" * 7, "good week")]),
    "plain-while": calls([("years_to_save(0, 600)", "3")]),
    "plain-recursion": calls([("cans(3)", "6")]),
}


@pytest.mark.parametrize("name", PLAIN_EXAMPLES)
def test_each_plain_example_is_a_sound_refactoring(runtime, name):
    example, judge = PLAIN_EXAMPLES[name], runtime.judge_for(TESTS[name])
    assert judge.judge(example.before).accepted
    assert verify(example.before, example.after, judge).same
    assert complexity(example.after) < complexity(example.before)


def test_the_rules_offer_nothing_beyond_the_level(runtime):
    task = load_assignment(SHIPPED / "rainfall")
    task = replace(task, settings=task.settings.model_copy(update={"level": Level.LOOPS_AND_IFS}))
    source = Source.read(SHIPPED / "rainfall/submissions/student/01.py")
    answer = refactor(source, task, runtime, BY_RULES)
    assert answer.after.cognitive < answer.before.cognitive
    offered = answer.code + "".join(tip.diff for tip in answer.tips)
    assert [word for word in ("sum(", "max(", ".count(", "map(") if word in offered] == []
    assert Decision.BREAKS_POLICY not in {candidate.fate for candidate in answer.candidates}


def test_a_model_that_drops_the_recursion_is_refused():
    example, task = PLAIN_EXAMPLES["plain-recursion"], calls([("cans(3)", "6")], keep=["recursion"])
    engine = ScriptedEngine(["def cans(rows):\n    return sum(range(rows + 1))\n", example.after])
    with Runtime(load_settings(refactor={"sources": ["model"], "rounds": 1}), engine) as runtime:
        answer = refactor(Source(example.before), task, runtime)
    assert answer.code == example.after
    assert "no longer uses recursion in `cans`" in answer.candidates[0].detail
