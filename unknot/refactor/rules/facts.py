"""What earlier tests have already settled by the time a condition is reached."""

import ast
from collections.abc import Iterator
from itertools import islice, pairwise

from unknot.program.flow import leaves
from unknot.program.nodes import LOOPS, SCOPES, SIGNS, names
from unknot.refactor.rules.conditions import OPPOSITE, OUTCOMES, Relation, comparison, operands
from unknot.refactor.rules.patterns import same
from unknot.refactor.rules.subject import REACH, Subject

Fact = tuple[ast.expr, bool]


def facts(program: Subject, statement: ast.stmt) -> list[Fact]:
    """Tests whose outcome is known on reaching `statement`."""
    known: list[Fact] = []
    moved: set[str] = set()
    for step, tests in islice(_way_back(program, statement), REACH):
        moved |= program.changed(step)
        for test, outcome in tests:
            if program.is_pure(test) and not names(test) & moved:
                known += _parts(test, outcome)
    for test, outcome in known[::-1]:
        known += _by_elimination(test, outcome, known)
    return known


def _by_elimination(test: ast.expr, outcome: bool, known: list[Fact]) -> list[Fact]:
    """`a and b` failed, as did `a < x < b`, though all its parts but one are known to hold."""
    if outcome:
        return []
    parts = operands(test, ast.And)
    if isinstance(test, ast.Compare):
        links = zip(pairwise([test.left, *test.comparators]), test.ops, strict=True)
        parts = [ast.Compare(left, [op], [right]) for (left, right), op in links]
    unsure = [part for part in parts if not outcome_of(part, known)] if len(parts) > 1 else []
    return [(unsure[0], False)] if len(unsure) == 1 else []


def _way_back(program: Subject, statement: ast.stmt) -> Iterator[tuple[list[ast.AST], list[Fact]]]:
    """Code that may have run since, with the tests that control passed before it."""
    for node in (statement, *program.ancestors(statement)):
        parent = program.parent[node]
        for earlier in reversed(program.before(node) if isinstance(node, ast.stmt) else []):
            yield from _past(earlier)
        if isinstance(parent, ast.If):
            yield [parent.test], [(parent.test, node in parent.body)]
        elif isinstance(parent, LOOPS):
            yield [parent], []
        else:
            return


def _past(statement: ast.stmt) -> Iterator[tuple[list[ast.AST], list[Fact]]]:
    if isinstance(statement, ast.If) and leaves(statement.body):
        for inner in reversed(statement.orelse):
            yield from _past(inner)
        yield [statement.test], [(statement.test, False)]
    elif not isinstance(statement, SCOPES):
        yield [statement], []


def _parts(test: ast.expr, outcome: bool) -> list[Fact]:
    if isinstance(test, ast.UnaryOp) and isinstance(test.op, ast.Not):
        return _parts(test.operand, not outcome)
    parts = operands(test, ast.And if outcome else ast.Or)
    return [(test, outcome)] if len(parts) == 1 else [f for x in parts for f in _parts(x, outcome)]


def outcome_of(test: ast.expr, known: list[Fact]) -> bool | None:
    """The outcome of `test`, if the facts settle it. Values are taken to be totally ordered."""
    for fact, outcome in known:
        if same(fact, test):
            return outcome
    if isinstance(test, ast.UnaryOp) and isinstance(test.op, ast.Not):
        inner = outcome_of(test.operand, known)
        return None if inner is None else not inner
    if not isinstance(test, ast.Compare):
        return None
    sides = pairwise([test.left, *test.comparators])
    links = zip(sides, test.ops, strict=True)
    found = {_compared(Relation(a, SIGNS[type(op)], b), known) for (a, b), op in links}
    if False in found:
        return False
    return None if None in found else True


def _compared(asked: Relation, known: list[Fact]) -> bool | None:
    signs = set(_signs(asked, known))
    if asked.sign not in OUTCOMES:
        settled = {asked.sign, OPPOSITE[asked.sign]} & signs
        return asked.sign in settled if settled else None
    possible = frozenset("<=>").intersection(*(OUTCOMES[s] for s in signs if s in OUTCOMES))
    if possible <= OUTCOMES[asked.sign]:
        return True
    return None if possible & OUTCOMES[asked.sign] else False


def _signs(asked: Relation, known: list[Fact]) -> Iterator[str]:
    """The signs that are known to hold between the two sides of `asked`."""
    for fact, outcome in known:
        if not (told := comparison(fact)):
            continue
        if sign := told.sign_for(asked.left, asked.right):
            yield sign if outcome else OPPOSITE[sign]
        elif told.sign == "==" and _is_other_parity(asked, told):
            yield "!=" if outcome else "=="


def _is_other_parity(asked: Relation, told: Relation) -> bool:
    match asked.left, asked.right, told.right:
        case ast.BinOp(_, ast.Mod(), ast.Constant(2)), ast.Constant(one), ast.Constant(other):
            return {one, other} == {0, 1} and same(asked.left, told.left)
    return False
