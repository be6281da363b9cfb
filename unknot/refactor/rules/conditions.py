"""Reading and writing conditions."""

import ast
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from unknot.program.nodes import SIGNS
from unknot.refactor.rules.brackets import grouped
from unknot.refactor.rules.edits import Safety
from unknot.refactor.rules.patterns import MIRROR, same
from unknot.refactor.rules.preconditions import ordered, proven_if
from unknot.refactor.rules.subject import Subject

_PAIRS = {"<": ">=", ">": "<=", "==": "!=", "in": "not in", "is": "is not"}
OPPOSITE = _PAIRS | {no: yes for yes, no in _PAIRS.items()}
_LETTERS = {"<": "<", "<=": "<=", ">": ">", ">=": ">=", "==": "=", "!=": "<>"}
OUTCOMES = {sign: frozenset(letters) for sign, letters in _LETTERS.items()}
"""For each sign, which of less, equal and greater make it true."""
ORDER_SIGNS = ("<", "<=", ">", ">=")


@dataclass(frozen=True)
class Relation:
    left: ast.expr
    sign: str
    right: ast.expr

    def sides(self) -> Iterator["Relation"]:
        """Itself, and the same written the other way round."""
        yield self
        if self.sign in MIRROR:
            yield Relation(self.right, MIRROR[self.sign], self.left)

    def sign_for(self, left: ast.expr, right: ast.expr) -> str | None:
        """Its sign when written with these two sides, if those are its sides."""
        fitting = (s for s in self.sides() if same(s.left, left) and same(s.right, right))
        return next((side.sign for side in fitting), None)


def comparison(test: ast.expr | None) -> Relation | None:
    match test:
        case ast.Compare(left, [op], [right]):
            return Relation(left, SIGNS[type(op)], right)
    return None


def negated(program: Subject, test: ast.expr, swaps: Mapping[ast.expr, str] | None = None) -> str:
    """A test with the opposite outcome. `negation` tells how sure that is."""
    if isinstance(test, ast.UnaryOp) and isinstance(test.op, ast.Not):
        return program.text(test.operand, swaps)
    answer = program.match(test, "F == False", "F != True")
    if answer and program.kind(answer["F"]) is bool:
        return program.text(answer["F"], swaps)
    if (found := comparison(test)) and _flip(program, found) is not Safety.UNSAFE:
        left, right = program.text(found.left, swaps), program.text(found.right, swaps)
        return grouped(f"{left} {OPPOSITE[found.sign]} {right}")
    if isinstance(test, ast.BoolOp):
        word = " or " if isinstance(test.op, ast.And) else " and "
        parts = ((x, negated(program, x, swaps)) for x in test.values)
        return grouped(
            word.join(f"({text})" if isinstance(x, ast.BoolOp) else text for x, text in parts)
        )
    return grouped(f"not {program.text(test, swaps)}")


def negation(program: Subject, test: ast.expr | None) -> Safety:
    if isinstance(test, ast.BoolOp):
        return min(negation(program, part) for part in test.values)
    found = comparison(test)
    return proven_if(not found or _flip(program, found) is not Safety.UNPROVEN)


def _flip(program: Subject, found: Relation) -> Safety:
    is_order = found.sign in ORDER_SIGNS
    return ordered(program, found.left, found.right) if is_order else Safety.SAFE


def as_boolean(program: Subject, test: ast.expr, outcome: bool = True) -> str:
    """Code that is True just when `test` has this outcome, and otherwise False."""
    text = program.text(test) if outcome else negated(program, test)
    is_boolean = program.kind(test) is bool if outcome else _has_boolean_opposite(program, test)
    return text if is_boolean else f"bool({text})"


def _has_boolean_opposite(program: Subject, test: ast.expr) -> bool:
    if isinstance(test, ast.BoolOp):
        return all(_has_boolean_opposite(program, part) for part in test.values)
    inner = program.match(test, "not X")
    return not inner or program.kind(inner["X"]) is bool


def operands(test: ast.expr, kind: type[ast.boolop]) -> list[ast.expr]:
    """The parts that `and`, or `or`, joins; or else the test alone."""
    return test.values if isinstance(test, ast.BoolOp) and isinstance(test.op, kind) else [test]


def joined(program: Subject, word: str, parts: Sequence[ast.expr | str]) -> str:
    """One `and` or `or` of all the parts. Mixed words get brackets, for the reader's sake."""
    kind = ast.And if word == "and" else ast.Or
    flat = [
        x for part in parts for x in ([part] if isinstance(part, str) else operands(part, kind))
    ]
    texts = []
    for part in flat:
        if isinstance(part, ast.BoolOp) and len(flat) > 1:
            texts.append(f"({program.written(part)})")
        else:
            texts.append(part if isinstance(part, str) else program.text(part))
    return f" {word} ".join(texts)


def with_run(
    program: Subject, test: ast.BoolOp, start: int, stop: int, *new: ast.expr | str
) -> str:
    """`test` with `new` in place of some neighbouring operands."""
    word = "and" if isinstance(test.op, ast.And) else "or"
    return joined(program, word, [*test.values[:start], *new, *test.values[stop:]])


def chain(branch: ast.If) -> list[ast.If]:
    """An `if` and each `elif` after it."""
    links = [branch]
    while len(rest := links[-1].orelse) == 1 and isinstance(rest[0], ast.If):
        links.append(rest[0])
    return links


def merged(program: Subject, first: ast.expr, second: ast.expr, word: str) -> str | None:
    """`first WORD second` as one comparison, where both compare the same two values."""
    one, other = comparison(first), comparison(second)
    sign = other.sign_for(one.left, one.right) if one and other else None
    if not one or one.sign not in OUTCOMES or sign not in OUTCOMES:
        return None
    if ordered(program, one.left, one.right) is Safety.UNSAFE:
        return None
    combine = frozenset.union if word == "or" else frozenset.intersection
    for new, outcomes in OUTCOMES.items():
        if outcomes == combine(OUTCOMES[one.sign], OUTCOMES[sign]):
            return f"{program.text(one.left)} {new} {program.text(one.right)}"
    return None
