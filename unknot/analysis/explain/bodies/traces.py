"""Compares two stretches of branching code by the steps that each takes in every case."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from unknot.analysis.explain.bodies.decisions import Case, always, is_boolean
from unknot.analysis.explain.bodies.idioms import canonical
from unknot.analysis.explain.matching.statements import Mapping
from unknot.analysis.explain.model import Body, Statement
from unknot.analysis.explain.trees import NOTHING, Form, Node, walk

JUMPS = (Form.RETURN, Form.JUMP)
_CONTINUE = Node(Form.JUMP, "continue")
_RETURNS = [Node(Form.RETURN, "", (value,)) for value in (NOTHING, Node(Form.LITERAL, "None"))]
Block = Sequence[Statement]


def reached(block: Block) -> Iterator[Statement]:
    """The statements of a block and of its branches. A loop or a `try` is one step."""
    for statement in block:
        yield statement
        if statement.node.form is Form.IF:
            yield from reached([*statement.body, *statement.orelse])


@dataclass(frozen=True)
class Stretch:
    mapping: Mapping
    old: Block
    new: Block

    def does_the_same(self) -> bool:
        def step(statement: Statement, case: Case) -> Node:
            node = statement.node
            return canonical(node if self.mapping.is_kept(statement) else case.value(node))

        return self._agrees(step)

    def branches_the_same(self) -> bool:
        """The steps that both sides have are taken in the same cases. Others may have changed."""
        shared = {s.node for s in reached(self.old)} & {s.node for s in reached(self.new)}

        def step(statement: Statement, _: Case) -> Node | None:
            if partner := self.mapping.pairs.get(statement):
                return partner.node
            is_known = statement in self.mapping.back or statement.node in shared
            return statement.node if is_known or statement.node.form in JUMPS else None

        return self._agrees(step)

    def _agrees(self, step: Callable[[Statement, Case], Node | None]) -> bool:
        def claim(case: Case) -> bool:
            cases = case.fresh(), case.fresh()
            old = self._trace(self.old, self.mapping.old, cases[0], step)
            new = self._trace(self.new, self.mapping.new, cases[1], step)
            if len(old) != len(new):
                return False
            ends = case.fresh(), case.fresh()
            is_same = all(_is_same(*pair, ends) for pair in zip(old, new, strict=True))
            return is_same and cases[1].then(ends[1]).is_as_safe_as(cases[0].then(ends[0]))

        return always(claim)

    def _trace(
        self, block: Block, body: Body, case: Case, step: Callable[[Statement, Case], Node | None]
    ) -> list[Node]:
        steps: list[Node] = []
        waiting = list(reversed(block))
        while waiting:
            statement = waiting.pop()
            if statement.node.form is Form.IF:
                is_true = case.truth(canonical(statement.node.children[0]))
                taken = statement.body if is_true else statement.orelse
                waiting += reversed(taken)
                continue
            if (node := step(statement, case)) and not _does_nothing(node, case):
                steps[-1:] = [*(each for each in steps[-1:] if not _overwrites(node, each)), node]
                case.note(statement)
            if statement.node.form in JUMPS:
                break
        return steps[:-1] if steps and steps[-1] in _implied_ends(block[-1], body) else steps


def _does_nothing(node: Node, case: Case) -> bool:
    return node[:2] == (Form.ASSIGN, "") and case.is_equal(*node.children)


def _overwrites(node: Node, earlier: Node) -> bool:
    if not node[:2] == earlier[:2] == (Form.ASSIGN, ""):
        return False
    target, value = node.children
    is_pure = all(part.form is not Form.CALL for part in walk(earlier))
    return is_pure and target == earlier.children[0] and target not in walk(value)


def _implied_ends(last: Statement, body: Body) -> list[Node]:
    """The jumps that happen anyway after this statement."""
    while body.block_of(last)[-1] is last:
        if not (parent := body.parent.get(last)):
            return _RETURNS
        if parent.node.form is not Form.IF:
            is_loop = (
                parent.node.form in (Form.FOR, Form.WHILE) or parent.node.label == "for_statement"
            )
            return [_CONTINUE] * (is_loop and last not in body.in_else)
        last = parent
    return []


def _is_same(old: Node, new: Node, cases: tuple[Case, Case]) -> bool:
    if cases[0].is_equal(old, new):
        return True
    if is_boolean(old) and is_boolean(new):
        return cases[0].truth(old) == cases[1].truth(new)
    is_alike = old[:2] == new[:2] and len(old.children) == len(new.children)
    pairs = zip(old.children, new.children, strict=True)
    return is_alike and all(_is_same(*pair, cases) for pair in pairs)
