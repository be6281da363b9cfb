"""Which lines and conditions of a program some inputs reach, and which they leave out."""

import ast
from collections.abc import Iterator, Sequence, Set
from dataclasses import dataclass, replace
from typing import Any

from unknot.core.source import parse
from unknot.core.unparsing import unparse
from unknot.course.assignment import Assignment
from unknot.gate.behaviour.recording import recorded
from unknot.gate.behaviour.runs import Trial, outcomes
from unknot.gate.behaviour.samples import given_by_tests, seeds
from unknot.program.nodes import DEFINITIONS, JUMPS, is_prose
from unknot.program.spans import position
from unknot.sandbox.sandbox import Sandbox

_SHOWN = 60
# The gate's probe ends a run after some thousand calls, and a real test may loop for longer.
_ONCE = """
def __once__(site, condition=True, seen=set(), bool=bool):
    if (site, taken := bool(condition)) not in seen:
        seen.add((site, taken))
        __branch__(site, taken)
    return taken
"""


@dataclass(frozen=True, order=True)
class Gap:
    start: int
    end: int
    condition: str = ""
    """With none, the lines never run."""
    never: bool | None = None
    """The value that the condition never has."""

    def __str__(self) -> str:
        if self.condition:
            return f"line {self.start}: `{self.condition}` is never {str(self.never).lower()}"
        one = self.start == self.end
        return (
            f"line {self.start} never runs" if one else f"lines {self.start}-{self.end} never run"
        )


def trials_of(sandbox: Sandbox, assignment: Assignment, code: str) -> list[Trial]:
    """The tests' own inputs. For tests that are code, the calls that they make into `code`."""
    given = (*given_by_tests(assignment, code), *recorded(sandbox, assignment, code))
    return seeds(given, assignment.prelude)


class Coverage(ast.NodeTransformer):
    """Puts the behaviour gate's probe on each run of statements and on each part of a condition."""

    def __init__(self, code: str) -> None:
        self._blocks: dict[str, Gap] = {}
        self._conditions: dict[str, tuple[Gap, list[str]]] = {}
        self._probed = unparse(self.visit(parse(code)))

    def marks(
        self, sandbox: Sandbox, assignment: Assignment, trials: Sequence[Trial]
    ) -> dict[Trial, frozenset[str]]:
        probing = replace(assignment, prelude=f"{assignment.prelude}\n{_ONCE}")
        with sandbox.session(self._probed, probing) as session:
            results = outcomes(session, trials, 5 * session.limits.cpu)
            return {t: frozenset(r.marks.split()) for t, r in zip(trials, results, strict=True)}

    def reached(
        self, sandbox: Sandbox, assignment: Assignment, trials: Sequence[Trial]
    ) -> set[str]:
        return set().union(*self.marks(sandbox, assignment, trials).values())

    def gaps(self, reached: Set[str]) -> list[Gap]:
        """Nothing is said twice: not of lines within a gap, nor of the condition that guards it."""
        gaps: list[Gap] = []
        missed = (gap for mark, gap in self._blocks.items() if mark not in reached)
        for gap in sorted(missed, key=lambda gap: (gap.start, -gap.end)):
            if not gaps or gap.end > gaps[-1].end:
                gaps.append(gap)
        for site, (gap, guarded) in self._conditions.items():
            is_true, is_false = f"{site}+" in reached, f"{site}-" in reached
            if is_true != is_false and all(mark in reached for mark in guarded):
                gaps.append(Gap(gap.start, gap.end, gap.condition, never=is_false))
        return sorted(gaps)

    def visit(self, node: ast.AST) -> Any:
        if isinstance(node, ast.JoinedStr):  # before Python 3.12, quotes in one cannot nest
            return node
        guarded: list[str] = []
        if isinstance(node, ast.If | ast.While | ast.IfExp):
            node.test = self._condition(node.test, guarded)
        if isinstance(node, ast.comprehension):
            node.ifs = [self._condition(test, guarded) for test in node.ifs]
        self.generic_visit(node)
        for field in ("body", "orelse", "finalbody"):
            block = getattr(node, field, None)
            if isinstance(block, list) and not isinstance(node, ast.ClassDef):
                marked = list(self._marked(block, isinstance(node, ast.Module)))
                setattr(node, field, marked)
                guarded += [_mark(block[0])] if block and _mark(block[0]) in self._blocks else []
        return node

    def _condition(self, test: ast.expr, guarded: list[str]) -> ast.expr:
        match test:
            case ast.Constant() | ast.Compare(ast.Name("__name__")):
                return test
            case ast.BoolOp():
                test.values = [self._condition(value, guarded) for value in test.values]
                return test
        site, text = f"C{len(self._conditions)}", unparse(test)
        brief = text if len(text) <= _SHOWN else text[: _SHOWN - 3] + "..."
        self._conditions[site] = Gap(test.lineno, test.end_lineno or test.lineno, brief), guarded
        return _probe(site, test)

    def _marked(self, block: list[ast.stmt], is_top: bool) -> Iterator[ast.stmt]:
        """A new run starts wherever the statement before may have left the block."""
        may_have_left = not is_top
        for statement in block:
            if may_have_left and not is_prose(statement):
                may_have_left = False
                end = block[-1].end_lineno or statement.lineno
                self._blocks[_mark(statement)] = Gap(statement.lineno, end)
                yield ast.Expr(_probe(_mark(statement).removesuffix("+")))
            yield statement
            may_have_left |= _may_leave(statement)


def _may_leave(statement: ast.stmt) -> bool:
    is_compound = hasattr(statement, "body") or isinstance(statement, ast.Match)
    return isinstance(statement, JUMPS) or (is_compound and not isinstance(statement, DEFINITIONS))


def _mark(statement: ast.stmt) -> str:
    return "B{}.{}+".format(*position(statement))


def _probe(site: str, *condition: ast.expr) -> ast.Call:
    return ast.Call(ast.Name("__once__", ast.Load()), [ast.Constant(site), *condition], [])
