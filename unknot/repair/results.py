"""What `repair` answers. These are the JSON keys of the command line and of the HTTP API."""

from dataclasses import dataclass, replace
from enum import StrEnum

from unknot.core.settings import ProposerName
from unknot.course.hints import HintLevel, HintRules
from unknot.sandbox.judge import Failure, Verdict

WITHHELD = (
    "The only fix that was found writes most of a function or of the program anew, so it is not "
    "shown. Work from the failing test, or ask your instructor."
)


class RepairStatus(StrEnum):
    REPAIRED = "repaired"
    ALREADY_PASSES = "already_passes"
    FAILED = "failed"


class CheckedAgainst(StrEnum):
    """What says, beyond the tests, that a repair is right."""

    REFERENCE = "reference"
    CLASSMATES = "classmates"
    TESTS = "tests"


class Mistake(StrEnum):
    COLON = "colon"
    BRACKET = "bracket"
    QUOTE = "quote"
    CHARACTER = "character"
    EQUALS = "equals"
    SYNTAX = "syntax"
    INDENTATION = "indentation"
    COMPARISON = "comparison"
    CONDITION = "condition"
    OPERATOR = "operator"
    NUMBER = "number"
    TEXT = "text"
    NAME = "name"
    TYPE = "type"
    CALL = "call"
    LOOP = "loop"
    RETURN = "return"
    EXPRESSION = "expression"
    MISSING_RETURN = "missing_return"
    MISSING_CASE = "missing_case"
    MISSING_CODE = "missing_code"
    EXTRA_CODE = "extra_code"
    LOGIC = "logic"


@dataclass(frozen=True)
class Hint:
    line: int
    """In the student's text, counted from 1."""
    end_line: int
    mistake: Mistake | None
    """None below the level `kind`, as is `text`."""
    text: str | None


@dataclass(frozen=True)
class Repair:
    status: RepairStatus
    code: str | None
    """None below the level `patch`, as are `distance` and `diff`. Where the repair failed, this
    is the student's program, with its syntax mended if that much was possible."""
    distance: int | None = 0
    diff: str | None = ""
    level: HintLevel = HintLevel.PATCH
    verdict: Verdict = Verdict.ACCEPTED
    """With `message` and `failure`, the result of the tests for the student's program."""
    message: str = ""
    failure: Failure | None = None
    hints: tuple[Hint, ...] = ()
    source: ProposerName | None = None
    rewrite: bool = False
    checked_against: CheckedAgainst | None = None
    inputs_tried: int = 0
    notes: tuple[str, ...] = ()
    tests_run: int = 0
    """With `left_out`, as in `Judgement`."""
    left_out: tuple[str, ...] = ()


def up_to(answer: Repair, level: HintLevel, rewrites: bool = True) -> Repair:
    """`answer` without anything above `level`. Without `rewrites`, a rewrite is cut to its test."""
    if answer.status is RepairStatus.ALREADY_PASSES:
        return answer
    if answer.rewrite and not rewrites:
        notes = tuple(dict.fromkeys([*answer.notes, WITHHELD]))
        level, answer = HintLevel.TEST, replace(answer, notes=notes)
    if level.rank >= answer.level.rank:
        return answer
    hints = {
        HintLevel.WHERE: tuple(replace(hint, mistake=None, text=None) for hint in answer.hints),
        HintLevel.KIND: answer.hints,
    }.get(level, ())
    return replace(answer, code=None, distance=None, diff=None, level=level, hints=hints)


def for_student(answer: Repair, rules: HintRules, asked: HintLevel | None = None) -> Repair:
    """What the instructor lets a student see, or less if they ask for less."""
    return up_to(up_to(answer, rules.hint_level, rules.show_rewrites), asked or HintLevel.PATCH)
