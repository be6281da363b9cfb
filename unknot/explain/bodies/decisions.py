"""Whether two regions of code do the same steps, however their conditions turn out.

Nothing is run. Values are taken to be totally ordered, and unknown calls to have no effects.
"""

import operator
import re
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress

from unknot.explain.bodies.effects import effects, may_raise, reached_by_calls
from unknot.explain.model import Statement
from unknot.explain.trees import FALSE, TRUE, ZERO, Form, Node

_MAX_CASES = 300
_TESTS = {
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
_OF_SEVERAL = ("startswith", "endswith", "isinstance")
_OPPOSITES = {"not in": "in", "is not": "is"}
_EMPTY = {Node(Form.LITERAL, "''"), *(Node(Form.SEQUENCE, kind) for kind in ("()", "[]", "{:}"))}
_PREDICATE = re.compile(r"(bool|any|all|empty|(starts|ends)with)$|_?(is|has)")
LOGIC = (Form.COMPARE, Form.NOT, Form.AND, Form.OR)
_Value = tuple[Node, int]
"""An expression, and how often its variables have changed."""
_Question = tuple[str, _Value] | tuple[str, _Value, _Value]


class _UndecidedError(Exception):
    def __init__(self, question: _Question, answers: Sequence[int]) -> None:
        self.question, self.answers = question, answers


class Scenario:
    """One assumed outcome for each condition, and what a region of code does under them."""

    def __init__(self, answers: dict[_Question, int], shared: Collection[Node] = ()) -> None:
        self._answers, self._shared = answers, shared
        self._changed: list[Node] = []
        self._risks: set[Node] = set()
        self._effects: list[Node] = []

    def then(self, later: "Scenario") -> "Scenario":
        self._risks |= later._risks
        self._effects += later._effects
        return self

    def is_as_safe_as(self, old: "Scenario") -> bool:
        """Its tests had the same effects, and none that may raise was reached only now."""
        return self._effects == old._effects and self._risks <= old._risks

    def _evaluate(self, *operands: Node) -> None:
        self._risks.update(filter(may_raise, operands))
        self._effects += (effect for each in operands for effect in effects(each))

    def fresh(self, shared: Collection[Node] = ()) -> "Scenario":
        """`shared` has the variables that the program's other functions may change."""
        return Scenario(self._answers, shared)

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
                self._evaluate(*(p for each in parts for p in _items(each)))
                return self._comparison(node.label, *parts)
        return self._plain(node)

    def _plain(self, node: Node) -> bool:
        word, given = node.called, node.children[1:]
        if word in ("bool", "len") and len(given) == 1:
            return self.truth(given[0])
        if word in _OF_SEVERAL and given and given[-1][:2] == (Form.SEQUENCE, "()"):
            calls = ((*node.children[:-1], each) for each in given[-1].children)
            return any(self.truth(node._replace(children=each)) for each in calls)
        if node in (TRUE, FALSE, ZERO):
            return node == TRUE
        self._evaluate(node)
        return bool(self._ask(("truth", self._now(node)), (0, 1)))

    def value(self, node: Node) -> Node:
        """With every choice in it made."""
        return node.rewrite(self._choose)

    def note(self, statement: Statement) -> None:
        """Earlier outcomes no longer hold for the variables that the statement may change."""
        for each in statement.subtree():
            self._changed += each.binds
            if (handed := reached_by_calls(each)) is not None:
                self._changed += (*handed, *self._shared)
            for part in each.parts:
                if part.form in (Form.CALL, Form.ASSIGN) and part.children[0].children:
                    subject = part.children[0].children[0]
                    self._changed += (node for node in subject.walk() if node.is_variable)

    def is_equal(self, left: Node, right: Node) -> bool:
        """By the outcomes assumed so far."""
        return self._known(self._now(left), self._now(right)) == 0

    def _comparison(self, sign: str, left: Node, right: Node) -> bool:
        if sign in _OPPOSITES:
            return not self._comparison(_OPPOSITES[sign], left, right)
        if sign == "in" and right.form is Form.SEQUENCE and right.label != "{:}":
            pairs = ((each, left) if left in _EMPTY else (left, each) for each in right.children)
            return any(self._comparison("==", *pair) for pair in pairs)
        is_flag = right in (TRUE, FALSE) and (sign != "is" or is_boolean(left))
        if sign in ("==", "!=", "is") and (is_flag or (right in _EMPTY and sign != "is")):
            return (self.truth(left) == (right == TRUE)) != (sign == "!=")
        if sign not in _TESTS:
            test = Node(Form.COMPARE, sign, (left, right))
            return bool(self._ask(("truth", self._now(test)), (0, 1)))
        if left.called == "len" and right == ZERO:
            return bool(_TESTS[sign](int(self.truth(left)), 0))
        return bool(_TESTS[sign](self._order(left, right), 0))

    def _order(self, left: Node, right: Node) -> int:
        if (left.form is Form.LITERAL, left) > (right.form is Form.LITERAL, right):
            return -self._order(right, left)
        pair = self._now(left), self._now(right)
        if (known := self._known(*pair)) is not None:
            return known
        for third in dict.fromkeys(each for asked in self._answers for each in asked[1:]):
            steps = self._known(pair[0], third), self._known(third, pair[1])
            if None not in steps and set(steps) != {-1, 1}:
                return steps[0] or steps[1] or 0
        return self._ask(("order", *pair), (-1, 0, 1))

    def _known(self, left: _Value, right: _Value) -> int | None:
        if left == right:
            return 0
        if left[0].form is right[0].form is Form.LITERAL:
            return _literal_order(left[0], right[0]) or None
        if ("order", right, left) in self._answers:
            return -self._answers["order", right, left]
        return self._answers.get(("order", left, right))

    def _choose(self, node: Node) -> Node:
        given = node.children[1:]
        if node.form is Form.TERNARY:
            return given[0] if self.truth(node.children[0]) else given[1]
        match node.called, len(given):
            case ("max" | "min") as word, 2 if given[1].form is not Form.KEYWORD:
                return given[1] if self._order(*given) == (1 if word == "min" else -1) else given[0]
            case "abs", 1:
                return (
                    Node(Form.OPERATOR, "-", given) if self._order(given[0], ZERO) < 0 else given[0]
                )
            case "get", 2 if node.children[0].children:
                table = node.children[0].children[0]
                is_there = self._comparison("in", given[0], table)
                return Node(Form.INDEX, "", (table, given[0])) if is_there else given[1]
        return node

    def _now(self, node: Node) -> _Value:
        parts = set(node.walk()) if self._changed else ()
        return node, sum(each in parts for each in self._changed)

    def _ask(self, question: _Question, answers: Sequence[int]) -> int:
        if question not in self._answers:
            raise _UndecidedError(question, answers)
        return self._answers[question]


def _items(node: Node) -> Sequence[Node]:
    return node.children if node.form is Form.SEQUENCE else [node]


def _literal_order(left: Node, right: Node) -> int:
    with suppress(ValueError):
        a, b = float(left.label), float(right.label)
        return (a > b) - (a < b)
    is_text = left.label[0] == right.label[0] == "'"
    return (left.label > right.label) - (left.label < right.label) if is_text else 0


def always(claim: Callable[[Scenario], bool]) -> bool:
    """False also when there are too many cases to try."""
    waiting: list[dict[_Question, int]] = [{}]
    for _ in range(_MAX_CASES):
        answers = waiting.pop()
        try:
            if not claim(Scenario(answers)):
                return False
        except _UndecidedError as fork:
            waiting += (answers | {fork.question: answer} for answer in fork.answers)
        if not waiting:
            return True
    return False


def negated(condition: Node) -> Node:
    return Node(Form.NOT, "", (condition,))


def is_same_test(old: Node, new: Node) -> bool:
    def claim(case: Scenario) -> bool:
        other = case.fresh()
        return case.truth(old) == other.truth(new) and other.is_as_safe_as(case)

    return old == new or always(claim)


def is_boolean(node: Node) -> bool:
    if node.form in (Form.AND, Form.OR):
        return all(map(is_boolean, node.children))
    return node.form in LOGIC or node in (TRUE, FALSE) or bool(_PREDICATE.match(node.called))


def is_same_value(old: Node, new: Node) -> bool:
    """They differ only in how their conditions are put."""
    if old == new or (is_boolean(old) and is_boolean(new) and is_same_test(old, new)):
        return True
    return old.has_same_root(new) and all(map(is_same_value, old.children, new.children))
