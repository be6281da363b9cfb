"""Strings have a method that does exactly this, such as `startswith`, `strip` or `ljust`. It needs
no check of its own, and its name says what is going on.
"""

import ast
from collections.abc import Iterator
from itertools import pairwise

from unknot.refactor.rules.comprehensions import is_character
from unknot.refactor.rules.conditions import with_run
from unknot.refactor.rules.edits import Edit, Replace, Safety, Swap
from unknot.refactor.rules.patterns import occurrences
from unknot.refactor.rules.preconditions import of_kind, skippable, unless
from unknot.refactor.rules.subject import Subject

_NOT_EMPTY = ("S", "len(S) > 0", "len(S) >= 1", "len(S) != 0", "S != ''", "len(S)")
_ENDS = {"0": "startswith", "-1": "endswith"}
# In each, S is the text. C is one character, and P any text that is not empty.
_STATEMENTS = {
    "while S and S[0] == C:\n S = S[1:]": "lstrip({C})",
    "while S.startswith(C):\n S = S[1:]": "lstrip({C})",
    "while S and S[-1] == C:\n S = S[:-1]": "rstrip({C})",
    "while S.endswith(C):\n S = S[:-1]": "rstrip({C})",
    "while len(S) < N:\n S += C": "ljust({N}, {C})",
    "while len(S) < N:\n S = C + S": "rjust({N}, {C})",
    "if len(S) < N:\n S += C * (N - len(S))": "ljust({N}, {C})",
    "if S.startswith(C):\n S = S[1:]": "removeprefix({C})",
    "if S.endswith(C):\n S = S[:-1]": "removesuffix({C})",
    "if S.startswith(P):\n S = S[len(P):]": "removeprefix({P})",
}


def find(program: Subject, node: ast.BoolOp | ast.While | ast.If) -> Iterator[Edit]:
    if isinstance(node, ast.BoolOp):
        yield from _tests(program, node)
        return
    for pattern, method in _STATEMENTS.items():
        found = program.match(node, pattern)
        if found and ("C" not in found or is_character(program, found["C"])):
            text, others = found["S"], [value for hole, value in found.items() if hole != "S"]
            given = method.format(**{hole: program.text(value) for hole, value in found.items()})
            yield [
                Replace([node], [f"{program.text(text)} = {program.text(text)}.{given}"]),
                of_kind(program, text, str),
                of_kind(program, found["N"], int) if "N" in found else Safety.SAFE,
                unless(occurrences(text, others)),
                skippable(program, [*found.values()]),
            ]


def _tests(program: Subject, test: ast.BoolOp) -> Iterator[Edit]:
    for index, (first, second) in enumerate(pairwise(test.values)):
        joins = _at_an_end if isinstance(test.op, ast.And) else _letter_or_number
        for new, text in joins(program, first, second):
            is_question = program.is_tested(test) or program.kind(first) is bool
            shorter = with_run(program, test, index, index + 2, new)
            safety = of_kind(program, text, str), skippable(program, text), unless(not is_question)
            yield [Swap(test, shorter), *safety]


def _at_an_end(
    program: Subject, first: ast.expr, second: ast.expr
) -> Iterator[tuple[str, ast.expr]]:
    for place, method in _ENDS.items():
        found = program.match(second, f"S[{place}] == C")
        if found and program.fits(first, *_NOT_EMPTY, S=found["S"]):
            text, letter = found["S"], found["C"]
            if is_character(program, letter) and program.kind(text) is str:
                yield f"{program.text(text)}.{method}({program.text(letter)})", text


def _letter_or_number(
    program: Subject, first: ast.expr, second: ast.expr
) -> Iterator[tuple[str, ast.expr]]:
    """`isdigit` will not do, since `isalnum` also accepts such numbers as ½."""
    both = ast.Tuple([first, second], ast.Load())
    found = program.match(both, "C.isalpha(), C.isnumeric()", "C.isnumeric(), C.isalpha()")
    if found and is_character(program, found["C"]):
        yield f"{program.text(found['C'])}.isalnum()", found["C"]
