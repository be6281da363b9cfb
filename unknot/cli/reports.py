"""Verdicts and verifications as plain text."""

from textwrap import indent
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from unknot.gate.verify import Verification
    from unknot.refactor.results import Refactoring
    from unknot.sandbox.judge import CaseVerdict, Judgement

_MOST_LINES = 20


def judgement_text(judgement: "Judgement | Refactoring") -> str:
    from unknot.sandbox.advice import cures

    failure = judgement.failure
    parts = [judgement.verdict.replace("_", " ")]
    if failure:
        parts[0] += f" on {'hidden ' if failure.hidden else ''}test {failure.test}"
        shown = {"input": failure.input, "expected": failure.expected, "got": failure.got}
        parts += [_block(name, text) for name, text in shown.items() if text is not None]
    if judgement.message:
        parts += [indent(text, "  ") for text in (judgement.message, *cures(judgement.message))]
    marks = map(_mark_text, getattr(judgement, "tests", ()))
    return "\n".join([*parts, *marks, *(f"  {line}" for line in tests_text(judgement))])


def tests_text(answer: "Judgement | Refactoring") -> list[str]:
    ran = [f"Tests run: {answer.tests_run}."] if answer.tests_run else []
    return [*ran, *(f"Not run: {each}." for each in answer.left_out)]


def _mark_text(mark: "CaseVerdict") -> str:
    outcome = "skipped" if mark.skipped else mark.verdict.replace("accepted", "passed")
    return f"  {outcome.replace('_', ' '):<15}{mark.name}{' (hidden)' if mark.hidden else ''}"


def verification_text(found: "Verification") -> str:
    parts = [f"No difference on {found.inputs_tried} inputs." if found.same else "They differ."]
    if found.unreached:
        parts = [f"Not checked: none of {found.inputs_tried} inputs ran all that changed."]
    if shown := found.counterexample:
        parts += [_block(name, text) for name, text in vars(shown).items()]
    return "\n".join([*parts, *found.notes])


def _block(name: str, text: str) -> str:
    lines = text.removesuffix("\n").split("\n") if text else ["(nothing)"]
    if len(lines) > _MOST_LINES:
        lines[_MOST_LINES:] = [f"… {len(lines) - _MOST_LINES} more lines"]
    return f"  {name:<10}" + ("\n" + " " * 12).join(lines)
