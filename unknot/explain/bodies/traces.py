"""Compares two regions of branching code by the steps that each takes in every case."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from unknot.explain.bodies.decisions import Scenario, always, is_boolean
from unknot.explain.bodies.effects import effects, is_pure
from unknot.explain.bodies.idioms import canonical
from unknot.explain.matching.statements import Mapping
from unknot.explain.model import Body, Statement
from unknot.explain.trees import CONTINUE, JUMPS, NOTHING, Form, Node

_RETURNS = [Node(Form.RETURN, "", (value,)) for value in (NOTHING, Node(Form.LITERAL, "None"))]
Block = Sequence[Statement]


def reached(block: Block) -> Iterator[Statement]:
    """The statements of a block and of its branches. A loop or a `try` is one step."""
    for statement in block:
        yield statement
        if statement.node.form is Form.IF:
            yield from reached([*statement.body, *statement.orelse])


@dataclass(frozen=True)
class Region:
    mapping: Mapping
    old: Block
    new: Block
    shared: Collection[Node]
    """The variables that other functions can see."""

    @cached_property
    def temporaries(self) -> dict[Node, Statement]:
        """The names that only one side has, and only here, with a first assignment of each."""
        found: dict[Node, Statement] = {}
        old, new = self.mapping.old, self.mapping.new
        for block, body, other in ((self.old, old, new), (self.new, new, old)):
            here = dict.fromkeys(reached(block))
            for statement, variable in ((s, v) for s in here for v in s.binds):
                is_own = variable not in other.uses and variable not in self.shared
                is_local = variable.form is Form.NAME and variable not in body.globals
                if is_own and is_local and all(user in here for user in body.uses[variable]):
                    found.setdefault(variable, statement)
        return found

    def does_the_same(self) -> bool:
        def step(statement: Statement, case: Scenario) -> Node:
            if statement.body:  # what changed inside it is told apart
                return _whole(self.mapping.pairs.get(statement, statement), statement.node)
            node = statement.node
            return canonical(node if self.mapping.is_kept(statement) else case.value(node))

        return self._agrees(step)

    def branches_the_same(self) -> bool:
        """The steps that both sides have are taken in the same cases. Others may have changed."""
        shared = {s.node for s in reached(self.old)} & {s.node for s in reached(self.new)}

        def step(statement: Statement, _: Scenario) -> Node | None:
            partner = self.mapping.pairs.get(statement)
            if partner or statement in self.mapping.back:
                known = partner or statement
                return _whole(known, known.node) if known.body else known.node
            is_known = statement.node in shared or statement.node.form in JUMPS
            return statement.node if is_known else None

        return self._agrees(step)

    def _agrees(self, step: Callable[[Statement, Scenario], Node | None]) -> bool:
        def claim(case: Scenario) -> bool:
            cases = case.fresh(self.shared), case.fresh(self.shared)
            old = self._trace(self.old, self.mapping.old, cases[0], step)
            new = self._trace(self.new, self.mapping.new, cases[1], step)
            if len(old) != len(new):
                return False
            ends = case.fresh(), case.fresh()
            is_same = all(_is_same(*pair, ends) for pair in zip(old, new, strict=True))
            return is_same and cases[1].then(ends[1]).is_as_safe_as(cases[0].then(ends[0]))

        return always(claim)

    def _trace(
        self,
        block: Block,
        body: Body,
        case: Scenario,
        step: Callable[[Statement, Scenario], Node | None],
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
        steps = _folded(steps, self.temporaries)
        return steps[:-1] if steps and steps[-1] in _implied_ends(block[-1], body) else steps


def _whole(statement: Statement, head: Node) -> Node:
    """A statement that holds others, as a step."""
    held = [each.node for each in statement.subtree()][1:]
    return Node(Form.BLOCK, str(hash(tuple(held))), (canonical(head),))


def _folded(steps: list[Node], temporaries: Collection[Node]) -> list[Node]:
    """With the value in place of a temporary that only the next step reads."""
    found: list[Node] = []
    for step in reversed(steps):
        if found and step.is_assignment and step.children[0] in temporaries:
            variable, value = step.children
            readers = [at for at, each in enumerate(found) for p in each.walk() if p == variable]
            is_in_turn = is_pure(value) or not any(map(effects, found[-1].children))
            if readers == [len(found) - 1] and is_in_turn and found[-1].form is not Form.BLOCK:
                found[-1] = found[-1].substitute({variable: value})
                continue
        found.append(step)
    return found[::-1]


def _does_nothing(node: Node, case: Scenario) -> bool:
    return node.is_assignment and case.is_equal(*node.children)


def _overwrites(node: Node, earlier: Node) -> bool:
    if not (node.is_assignment and earlier.is_assignment):
        return False
    target, value = node.children
    is_unread = target == earlier.children[0] and target not in value.walk()
    return is_unread and is_pure(earlier.children[1])


def _implied_ends(last: Statement, body: Body) -> list[Node]:
    """The jumps that happen anyway after this statement."""
    while body.block_of(last)[-1] is last:
        if not (parent := body.parent.get(last)):
            return _RETURNS
        if parent.node.form is not Form.IF:
            return [CONTINUE] if parent.is_loop and last not in body.in_else else []
        last = parent
    return []


def _is_same(old: Node, new: Node, cases: tuple[Scenario, Scenario]) -> bool:
    if cases[0].is_equal(old, new):
        return True
    has_a_subject = old.form in (Form.ASSIGN, Form.MEMBER) or old.label == "Delete"
    if has_a_subject and old.children[:1] != new.children[:1]:  # equal is not identical
        return False
    if is_boolean(old) and is_boolean(new):
        return cases[0].truth(old) == cases[1].truth(new)
    pairs = zip(old.children, new.children, strict=True)
    return old.has_same_root(new) and all(_is_same(*pair, cases) for pair in pairs)
