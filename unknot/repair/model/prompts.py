"""The prompts of both phases. A hidden test feeds none of them."""

from collections.abc import Sequence
from pathlib import Path

from unknot.core.files import read_toml
from unknot.core.settings import Prompt, RepairSettings
from unknot.course.assignment import Assignment, Kind
from unknot.engine.base import Request
from unknot.loop.sampling import Example, chat, fenced
from unknot.sandbox.judge import Judgement

_DATA = read_toml(Path(__file__).with_suffix(".toml"))
_MOST_TESTS, _LONGEST_TEST, _LONGEST_STATEMENT = 4, 300, 2000


def syntax_request(code: str, message: str | None, settings: RepairSettings) -> Request:
    messages = chat(_DATA["syntax"], (), _section("message", message or "") + fenced(code))
    return Request(messages, settings.n, settings.temperature, settings.seed, 32 + len(code))


def semantic_request(
    code: str,
    judgement: Judgement,
    assignment: Assignment,
    prompt: Prompt,
    settings: RepairSettings,
    shots: Sequence[Example] = (),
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
    wrong = _section("diagnostics", _diagnostics(judgement) if "diagnostics" in parts else "")
    messages = chat(system.strip(), shots, wrong + fenced(code))
    longest = 128 + len(code.encode()) * 2 // 3
    return Request(messages, settings.n, settings.temperature, settings.seed, longest)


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
