"""The prompts of both phases. A hidden test feeds none of them."""

import tomllib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from unknot.core.settings import Prompt, RepairSettings
from unknot.course.assignment import Assignment, Kind
from unknot.engine.base import Message, Request
from unknot.sandbox.judge import Judgement

_DATA = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
_MOST_TESTS, _LONGEST_TEST, _LONGEST_STATEMENT = 4, 300, 2000


@dataclass(frozen=True)
class Shot:
    """One author's failing program, and their next one that passes."""

    wrong: str
    right: str
    author: str


def syntax_request(code: str, message: str | None, settings: RepairSettings) -> Request:
    asked = _section("message", message or "") + _fenced(code)
    messages = (Message("system", _DATA["syntax"]), Message("user", asked))
    return Request(messages, settings.n, settings.temperature, settings.seed, 32 + len(code))


def semantic_request(
    code: str,
    judgement: Judgement,
    assignment: Assignment,
    prompt: Prompt,
    settings: RepairSettings,
    shots: Sequence[Shot] = (),
) -> Request:
    """What all of an assignment's prompts share comes first, where an engine can reuse it."""
    parts = prompt.split("+")
    statement = assignment.statement[:_LONGEST_STATEMENT] if "statement" in parts else ""
    system = (
        f"{_DATA['semantic']}\n\n"
        + _section("statement", statement)
        + _section("tests", _tests(assignment) if "tests" in parts else "")
        + _section("rules", ", ".join(assignment.settings.forbid))
    )
    messages = [Message("system", system.strip())]
    for shot in shots:
        messages += [
            Message("user", _fenced(shot.wrong)),
            Message("assistant", _fenced(shot.right)),
        ]
    wrong = _section("diagnostics", _diagnostics(judgement) if "diagnostics" in parts else "")
    messages.append(Message("user", wrong + _fenced(code)))
    longest = 128 + len(code.encode()) * 2 // 3
    return Request(tuple(messages), settings.n, settings.temperature, settings.seed, longest)


def _tests(assignment: Assignment) -> str:
    shown = [
        f"{test.given.strip()} == {test.expected.strip()}"
        if test.kind is Kind.CALL
        else f"Input:\n{test.given.rstrip()}\nOutput:\n{test.expected.rstrip()}"
        for test in assignment.tests
        if test.kind in (Kind.CALL, Kind.INPUT)
        and not test.hidden
        and len(test.given + test.expected) <= _LONGEST_TEST
    ]
    return "\n".join(shown[:_MOST_TESTS])


def _diagnostics(judgement: Judgement) -> str:
    parts = [judgement.verdict.replace("_", " ").capitalize() + "."]
    if (failure := judgement.failure) and not failure.hidden:
        shown = {"Input": failure.input, "Expected": failure.expected, "Got": failure.got}
        parts += [f"{k}: {text.strip()[:_LONGEST_TEST]}" for k, text in shown.items() if text]
    return "\n".join([*parts, *judgement.message.splitlines()[-1:]])


def _section(name: str, text: str) -> str:
    return f"{_DATA['headings'][name]}\n{text.strip()}\n\n" if text.strip() else ""


def _fenced(code: str) -> str:
    return "```python\n" + code.lstrip("\n").rstrip() + "\n```"
