"""Whether two stretches of code do the same steps, however their conditions turn out.

Nothing is run. A condition is taken to have no side effects, and values to be totally ordered.
"""

import operator
from collections.abc import Callable, Hashable, Sequence
from contextlib import suppress

from unknot.analysis.explain.model import Statement
from unknot.analysis.explain.trees import (
    FALSE,
    TRUE,
    Form,
    Node,
    called,
    is_variable,
    rewrite,
    walk,
)

_MAX_CASES = 300
_TESTS = {
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
_OPPOSITES = {"not in": "in", "is not": "is"}
ZERO = Node(Form.LITERAL, "0")
_EMPTY = {Node(Form.LITERAL, "''"), *(Node(Form.SEQUENCE, kind) for kind in ("()", "[]", "{:}"))}
LOGIC = (Form.COMPARE, Form.NOT, Form.AND, Form.OR)


class _UndecidedError(Exception):
    def __init__(self, question: Hashable, answers: Sequence[int]) -> None:
        self.question, self.answers = question, answers


class Case:
    """One way for the conditions to turn out, as one stretch of code passes through it."""

    def __init__(self, answers: dict[Hashable, int]) -> None:
        self._answers = answers
        self._changed: list[Node] = []

    def fresh(self) -> "Case":
        return Case(self._answers)

    def truth(self, node: Node) -> bool:
        parts = node.children
        match node.form:
            case Form.NOT:
                return not self.truth(parts[0])
            case Form.AND:
                return all(map(self.truth, parts))
            case Form.OR:
                return any(map(self.truth, parts))
            case Form.TERNARY:
                return self.truth(parts[1] if self.truth(parts[0]) else parts[2])
            case Form.COMPARE:
                return self._comparison(node.label, *parts)
        if called(node) in ("bool", "len") and len(parts) == 2:
            return self.truth(parts[1])
        if node in (TRUE, FALSE, ZERO):
            return node == TRUE
        return bool(self._ask(self._now(node), (0, 1)))

    def value(self, node: Node) -> Node:
        """With every choice in it made."""
        return rewrite(node, self._choose)

    def note(self, statement: Statement) -> None:
        """What the statement may have changed is asked about anew."""
        for each in statement.family():
            self._changed += each.binds
            for part in each.parts:
                if part.form in (Form.CALL, Form.ASSIGN) and part.children[0].children:
                    self._changed += filter(is_variable, walk(part.children[0].children[0]))

    def is_equal(self, left: Node, right: Node) -> bool:
        """As far as has been asked."""
        pair = self._now(left), self._now(right)
        return left == right or 0 in (self._answers.get(pair), self._answers.get(pair[::-1]))

    def _comparison(self, sign: str, left: Node, right: Node) -> bool:
        if sign in _OPPOSITES:
            return not self._comparison(_OPPOSITES[sign], left, right)
        if sign == "in" and right.form is Form.SEQUENCE and right.label != "{:}":
            return any(self._comparison("==", left, each) for each in right.children)
        if sign in ("==", "!=", "is") and (right in (TRUE, FALSE) or right in _EMPTY):
            return (self.truth(left) == (right == TRUE)) != (sign == "!=")
        if sign not in _TESTS:
            return bool(self._ask(self._now(Node(Form.COMPARE, sign, (left, right))), (0, 1)))
        if called(left) == "len" and right == ZERO:
            return bool(_TESTS[sign](int(self.truth(left)), 0))
        return bool(_TESTS[sign](self._order(left, right), 0))

    def _order(self, left: Node, right: Node) -> int:
        if (left.form is Form.LITERAL, left) > (right.form is Form.LITERAL, right):
            return -self._order(right, left)
        subject = self._now(left)
        for question, answer in self._answers.items() if right.form is Form.LITERAL else ():
            match question:
                case (asked, (Node(Form.LITERAL) as bound, _)) if asked == subject:
                    step = _literal_order(bound, right)
                    if step and answer in (0, step):
                        return step
        return 0 if left == right else self._ask((subject, self._now(right)), (-1, 0, 1))

    def _choose(self, node: Node) -> Node:
        given = node.children[1:]
        if node.form is Form.TERNARY:
            return given[not self.truth(node.children[0])]
        match called(node), len(given):
            case ("max" | "min") as word, 2 if given[1].form is not Form.KEYWORD:
                return given[self._order(*given) == (1 if word == "min" else -1)]
            case "abs", 1:
                return (
                    Node(Form.OPERATOR, "-", given) if self._order(given[0], ZERO) < 0 else given[0]
                )
            case "get", 2 if node.children[0].children:
                table = node.children[0].children[0]
                is_there = self._comparison("in", given[0], table)
                return Node(Form.INDEX, "", (table, given[0])) if is_there else given[1]
        return node

    def _now(self, node: Node) -> tuple[Node, int]:
        parts = set(walk(node)) if self._changed else ()
        return node, sum(each in parts for each in self._changed)

    def _ask(self, question: Hashable, answers: Sequence[int]) -> int:
        if question not in self._answers:
            raise _UndecidedError(question, answers)
        return self._answers[question]


def _literal_order(left: Node, right: Node) -> int:
    with suppress(ValueError):
        a, b = float(left.label), float(right.label)
        return (a > b) - (a < b)
    is_text = left.label[0] == right.label[0] == "'"
    return (left.label > right.label) - (left.label < right.label) if is_text else 0


def always(claim: Callable[[Case], bool]) -> bool:
    """False also when there are too many cases to try."""
    waiting: list[dict[Hashable, int]] = [{}]
    for _ in range(_MAX_CASES):
        answers = waiting.pop()
        try:
            if not claim(Case(answers)):
                return False
        except _UndecidedError as fork:
            waiting += (answers | {fork.question: answer} for answer in fork.answers)
        if not waiting:
            return True
    return False


def negated(condition: Node) -> Node:
    return Node(Form.NOT, "", (condition,))


def is_same_test(old: Node, new: Node) -> bool:
    return old == new or always(lambda case: case.truth(old) == case.truth(new))
