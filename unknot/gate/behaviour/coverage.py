"""Which lines, branches and handlers of a program some inputs reach, and which they leave out."""

import ast
from collections.abc import Iterator, Sequence, Set
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise

from unknot.core.errors import SourceError
from unknot.core.source import parse
from unknot.core.unparsing import unparse
from unknot.gate.behaviour.probing import ProbeInserter
from unknot.program.flow import leaves
from unknot.program.model import ProgramModel
from unknot.program.nodes import FUNCTIONS, is_prose, nodes_of

_SHOWN = 60
_ORDERINGS = (ast.Lt, ast.LtE, ast.Gt, ast.GtE)
_NUMBER_PAIRS = ("int,int", "int,float", "float,int", "float,float")


@dataclass(frozen=True)
class Gap:
    """Statements or an expression that never ran, or a condition that had only one outcome."""

    nodes: Sequence[ast.stmt | ast.expr] = field(compare=False)
    never: bool | None = None
    """The value that the condition never has."""
    link: ast.Compare | None = None
    """One link of the chain of comparisons in `nodes`."""

    @property
    def start(self) -> int:
        return self.nodes[0].lineno

    @property
    def end(self) -> int:
        return self.nodes[-1].end_lineno or self.start

    @property
    def expression(self) -> ast.expr | None:
        return self.link or (self.nodes[0] if isinstance(self.nodes[0], ast.expr) else None)

    def __str__(self) -> str:
        if not self.expression:
            one = self.start == self.end
            return (
                f"line {self.start} never runs"
                if one
                else f"lines {self.start}-{self.end} never run"
            )
        text = unparse(self.expression)
        brief = text if len(text) <= _SHOWN else text[: _SHOWN - 3] + "..."
        how = "reached" if self.never is None else str(self.never).lower()
        return f"line {self.start}: `{brief}` is never {how}"


class Coverage:
    def __init__(self, code: str) -> None:
        self.model = ProgramModel(code)
        self._sites = {node: site for site, node in enumerate(ast.walk(self.model.tree))}
        self._probes = probes = ProbeInserter(tree := parse(code, grammar_only=True))
        try:
            parse(probed := unparse(probes.visit(tree)))
        except (SourceError, RecursionError):  # past the nesting limit, so nothing is seen to run
            probed = code
        self.probed = probed
        """The program, with probes that leave marks."""

    def gaps(self, reached: Set[str]) -> list[Gap]:
        """In the order of the code. Nothing within a gap is one, nor is code after a jump."""
        return list(self._within(self.model.tree, reached))

    @cached_property
    def cases(self) -> frozenset[str]:
        """The marks that show a case that the author wrote code, or a range check, for."""
        ordered = [
            self._sites[node.comparators[0]]
            for node in self.model.every(ast.Compare)
            if isinstance(node.ops[0], _ORDERINGS) and self.decides_a_branch(node)
        ]
        ran = (f"{site}>" for site in self._probes.runs)
        return frozenset((*ran, *(f"{site}{sign}" for site in ordered for sign in "+-")))

    @cached_property
    def failures(self) -> frozenset[str]:
        """The marks of its handlers and of its `raise` statements."""
        handled = [s for handler in self.model.every(ast.ExceptHandler) for s in handler.body]
        return frozenset(
            f"{self._sites[node]}>" for node in (*handled, *self.model.every(ast.Raise))
        )

    def has_false_argument(self, marks: str) -> bool:
        """Whether a parameter that stands alone as a condition was false in this run."""
        return not self._false_arguments.isdisjoint(marks.split())

    @cached_property
    def _false_arguments(self) -> set[str]:
        given = {each.arg for each in self.model.every(ast.arg)}
        return {f"{self._sites[name]}-" for name in self.model.every(ast.Name) if name.id in given}

    def types(self, reached: Set[str]) -> dict[str, set[str]]:
        """For each side of a comparison, as `ast.dump` has it, the types that it has had."""
        sides = {
            str(self._sites[right]): (left, right)
            for node in self.model.every(ast.Compare)
            for left, right in pairwise([node.left, *node.comparators])
        }
        found: dict[str, set[str]] = {}
        for site, _, names in (mark.partition(":") for mark in reached if ":" in mark):
            for side, name in zip(sides.get(site, ()), names.split(","), strict=False):
                found.setdefault(ast.dump(side), set()).add(name)
        return found

    def orders(self, reached: Set[str]) -> Iterator[tuple[ast.Compare, int, set[str]]]:
        """Each link of each comparison, with its line and the orders that its sides were in."""
        for node in self.model.every(ast.Compare):
            sides = pairwise([node.left, *node.comparators])
            for (left, right), sign in zip(sides, node.ops, strict=True):
                seen = {order for order in "LEG" if f"{self._sites[right]}{order}" in reached}
                yield ast.Compare(left, [sign], [right]), node.lineno, seen

    def gives(self, test: ast.expr, outcome: bool, reached: Set[str]) -> bool:
        """Whether the marks of one run show `test` with this outcome."""
        match test:
            case ast.UnaryOp(ast.Not(), operand):
                return self.gives(operand, not outcome, reached)
            case ast.BoolOp(word, values):
                parts = (self.gives(value, outcome, reached) for value in values)
                return all(parts) if isinstance(word, ast.And) == outcome else any(parts)
        links = test.comparators if isinstance(test, ast.Compare) else [test]
        seen = (f"{self._sites[link]}{'+' if outcome else '-'}" in reached for link in links)
        return all(seen) if outcome else any(seen)

    def meets_boundaries(self, test: ast.expr, reached: Set[str]) -> bool:
        """Whether each ordering of numbers in it has had equal sides, and the next whole number."""
        for node in nodes_of(test, ast.Compare):
            for sign, right in zip(node.ops, node.comparators, strict=True):
                site = self._sites[right]
                kinds = {pair for pair in _NUMBER_PAIRS if f"{site}:{pair}" in reached}
                if kinds and isinstance(sign, _ORDERINGS):
                    beside = 1 if isinstance(sign, ast.Lt | ast.GtE) else -1
                    gaps = (0, beside) if kinds == {"int,int"} else (0,)
                    if not all(f"{site}={gap}" in reached for gap in gaps):
                        return False
        return True

    def decides_a_branch(self, node: ast.AST) -> bool:
        """Whether it is, or is an operand of, the test of an `if`, a loop or a comprehension."""
        while isinstance(parent := self.model.parent[node], ast.BoolOp | ast.UnaryOp):
            node = parent
        is_test = isinstance(parent, ast.If | ast.While | ast.IfExp) and node is parent.test
        return is_test or node in getattr(parent, "ifs", ())

    def _within(self, node: ast.AST, reached: Set[str]) -> Iterator[Gap]:
        for _, value in ast.iter_fields(node):
            children = value if isinstance(value, list) else [value]
            if children and isinstance(children[0], ast.stmt):
                yield from self._in_block(children, reached)
                continue
            for child in children:
                if isinstance(child, ast.expr):
                    yield from self._in_expression(child, reached)
                elif isinstance(child, ast.AST):
                    yield from self._within(child, reached)

    def _in_block(self, block: list[ast.stmt], reached: Set[str]) -> Iterator[Gap]:
        for at, statement in enumerate(block):
            if self._is_missed(statement, reached):
                if not leaves(block[:at]):
                    yield Gap(block[at:])
                return
            yield from self._within(statement, reached)

    def _in_expression(self, node: ast.expr, reached: Set[str]) -> Iterator[Gap]:
        if self._is_missed(node, reached):
            yield Gap([node])
        elif isinstance(node, ast.Compare):
            sides = pairwise([node.left, *node.comparators])
            for (left, right), sign in zip(sides, node.ops, strict=True):
                yield from self._outcomes(right, reached, node, ast.Compare(left, [sign], [right]))
            yield from self._within(node, reached)
        else:
            if not isinstance(self.model.parent[node], ast.Compare):
                yield from self._outcomes(node, reached, node, None)
            yield from self._within(node, reached)

    def _is_missed(self, node: ast.AST, reached: Set[str]) -> bool:
        return (site := self._sites[node]) in self._probes.runs and f"{site}>" not in reached

    def _outcomes(
        self, probed: ast.AST, reached: Set[str], node: ast.expr, link: ast.Compare | None
    ) -> Iterator[Gap]:
        site = self._sites[probed]
        is_true, is_false = f"{site}+" in reached, f"{site}-" in reached
        if site in self._probes.conditions and not (is_true and is_false):
            yield Gap([node], is_false if is_true != is_false else None, link)

    def is_whole_function(self, gap: Gap) -> bool:
        parent = self.model.parent[gap.nodes[0]]
        return isinstance(parent, FUNCTIONS) and all(
            is_prose(statement) or statement in gap.nodes for statement in parent.body
        )
