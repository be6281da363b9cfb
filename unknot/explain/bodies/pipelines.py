"""A loop, a comprehension and a call such as `sum` in one form, so that they can be compared."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from unknot.explain.bodies.decisions import LOGIC, is_same_test, negated
from unknot.explain.bodies.idioms import applied, increment
from unknot.explain.model import Statement
from unknot.explain.trees import BREAK, CONTINUE, ITEM, JUMPS, ONE, TRUE, ZERO, Form, Node, name

_COLLECTS = {"append": "list", "push_back": "list", "add": "set"}
_REDUCERS = ("list", "tuple", "set", "dict", "sum", "max", "min", "any", "all", "join", "extend")


@dataclass(frozen=True)
class Pipeline:
    reducer: str
    element: Node
    loops: tuple[Node, ...]
    tests: tuple[Node, ...] = ()

    @property
    def source(self) -> Node:
        return self.plain().loops[0].children[1]

    @property
    def node(self) -> Node:
        tests = (Node(Form.IF, "", (test,)) for test in self.tests)
        return Node(Form.COMPREHENSION, self.reducer, (self.element, *self.loops, *tests))

    def where(self, test: Node) -> "Pipeline":
        return replace(self, tests=(*self.tests, test))

    def plain(self) -> "Pipeline":
        """With numbered variables, and over the items where it only counted to look them up."""
        found = self
        for at in range(len(self.loops)):
            target, items = found.loops[at].children
            if (whole := counted(items)) and (lookup := Node(Form.INDEX, "", (whole, target))):
                direct = found._with(
                    {found.loops[at]: Node(Form.FOR, "", (ITEM, whole)), lookup: ITEM}
                )
                found = direct if target not in direct.node.walk() else found
            bound = found.loops[at].children[0].targets()
            found = found._with({each: name(f"({at}.{i})") for i, each in enumerate(bound)})
        return found

    def equals(self, other: "Pipeline") -> bool:
        a, b = self.plain(), other.plain()
        tests = (Node(Form.AND, "", each.tests) for each in (a, b))
        return replace(a, tests=b.tests) == b and is_same_test(*tests)

    def _with(self, values: dict[Node, Node]) -> "Pipeline":
        loops, tests = (
            tuple(n.substitute(values) for n in part) for part in (self.loops, self.tests)
        )
        return Pipeline(self.reducer, self.element.substitute(values), loops, tests)


def counted(items: Node) -> Node | None:
    """`xs`, from `range(len(xs))`."""
    given = [each for each in items.children[1:] if each != ZERO]
    is_count = items.called == "range" and len(given) == 1 and given[0].called == "len"
    return given[0].children[-1] if is_count else None


def of_expression(node: Node) -> tuple[Pipeline, bool] | None:
    """The pipeline, and whether the expression is its negation, as `all` is of an `any`."""
    word, given = node.called, node.children[1:]
    if node.form is Form.COMPREHENSION and node.label:
        return replace(_stream(node), reducer=node.label), False
    if node[:2] in ((Form.COMPARE, "in"), (Form.COMPARE, "not in")):
        return _search("any", TRUE, *node.children), node.label != "in"
    if word == "count" and len(given) == 1 and node.children[0].children:
        return _search("sum", ONE, given[0], node.children[0].children[0]), False
    if word == "accumulate" and len(given) == 3 and given[0].called == "begin":
        items = given[0].walk()[2 if given[0].children[0].children else -1]
        return replace(_stream(items), reducer="sum"), False
    if word in ("max", "min") and len(given) == 2 and given[1].label == "key=":
        stream = _stream(given[0])
        key = applied(given[1].children[0], stream.element)
        return replace(stream, reducer=word, element=_by_key(stream.element, key)), False
    return _reduced(word, given[0]) if len(given) == 1 else None


def _reduced(word: str, items: Node) -> tuple[Pipeline, bool] | None:
    stream = _stream(items)
    if word == "len" and items.form is Form.COMPREHENSION:
        return replace(stream, reducer="sum", element=ONE), False
    if word in ("any", "all"):
        test = stream.element if word == "any" else negated(stream.element)
        return replace(stream.where(test), reducer="any", element=TRUE), word == "all"
    if word == "sum" and stream.element.form in LOGIC:
        return replace(stream.where(stream.element), reducer=word, element=ONE), False
    return (replace(stream, reducer=word), False) if word in _REDUCERS else None


def _search(reducer: str, element: Node, wanted: Node, items: Node) -> Pipeline:
    stream = _stream(items)
    test = Node(Form.COMPARE, "==", (stream.element, wanted))
    return replace(stream.where(test), reducer=reducer, element=element)


def _stream(node: Node) -> Pipeline:
    if node.form is Form.COMPREHENSION:
        element, *clauses = node.children
        tests = tuple(each.children[0] for each in clauses if each.form is Form.IF)
        return Pipeline("", element, tuple(c for c in clauses if c.form is Form.FOR), tests)
    if node.called in ("map", "filter") and len(node.children) == 3:
        function, inner = node.children[1], _stream(node.children[2])
        result = applied(function, inner.element)
        return replace(inner, element=result) if node.called == "map" else inner.where(result)
    return Pipeline("", ITEM, (Node(Form.FOR, "", (ITEM, node)),))


@dataclass(frozen=True)
class LoopSummary:
    pipeline: Pipeline
    result: Node | None
    """What it collects into. None for a search."""
    found: Sequence[Statement] = ()
    """What a search does on a hit."""


def of_loop(loop: Statement) -> LoopSummary | None:
    if not loop.orelse:
        return _read(loop)
    found = _read(replace(loop, orelse=()))
    leaves = [each for each in loop.subtree() if each.node == BREAK]
    is_flat = found and len(found.pipeline.loops) == 1
    return found if found and found.result is None and is_flat and leaves else None


def _read(loop: Statement) -> LoopSummary | None:
    pipeline, block, values = Pipeline("", TRUE, ()), [loop], dict[Node, Node]()
    while block:
        first, node = block[0], block[0].node.substitute(values)
        if node.form is Form.FOR and len(block) == 1 and not first.orelse:
            pipeline, block = replace(pipeline, loops=(*pipeline.loops, node)), list(first.body)
        elif node.form is Form.IF and [each.node for each in first.body] == [CONTINUE]:
            pipeline, block = pipeline.where(negated(node.children[0])), [*first.orelse, *block[1:]]
        elif node.form is Form.IF and len(block) == 1 and _is_idle(first.orelse):
            pipeline, block = pipeline.where(node.children[0]), list(first.body)
        elif (
            node.is_assignment
            and block[1:]
            and block[1].node != BREAK
            and node.children[0].form is Form.NAME
        ):
            values[first.node.children[0]], block = node.children[1], block[1:]
        elif pipeline.loops:
            return _searching(pipeline, block) or _collecting(pipeline, _one_step(block, values))
        else:
            break
    return None


def _is_idle(block: Sequence[Statement]) -> bool:
    return all(each.node == CONTINUE for each in block)


def _one_step(block: list[Statement], values: dict[Node, Node]) -> Node | None:
    """Two branches that differ in their last part are one step with a choice."""
    first = block[0]
    if len(block) == len(first.body) == len(first.orelse) == 1 and first.node.form is Form.IF:
        a, b = first.body[0].node, first.orelse[0].node
        if a.children and b.children and (a[:2], a.children[:-1]) == (b[:2], b.children[:-1]):
            choice = Node(
                Form.TERNARY, "", (first.node.children[0], a.children[-1], b.children[-1])
            )
            return a._replace(children=(*a.children[:-1], choice)).substitute(values)
    return first.node.substitute(values) if len(block) == 1 and not first.body else None


def _searching(pipeline: Pipeline, block: list[Statement]) -> LoopSummary | None:
    bound = {each for loop in pipeline.loops for each in loop.children[0].targets()}
    last = block[-1].node
    is_flag = last.is_assignment and last.children[1].form is Form.LITERAL
    leaves = last.form in JUMPS and last != CONTINUE
    stops = leaves or (is_flag and len(block) == 1)
    if (
        pipeline.tests
        and stops
        and all(not s.body and bound.isdisjoint(s.variables) for s in block)
    ):
        return LoopSummary(
            replace(pipeline, reducer="any"), None, [s for s in block if s.node != BREAK]
        )
    return None


def _collecting(pipeline: Pipeline, step: Node | None) -> LoopSummary | None:
    def loop(reducer: str, element: Node, result: Node) -> LoopSummary:
        return LoopSummary(replace(pipeline, reducer=reducer, element=element), result)

    if step and (added := increment(step)):
        return loop("sum", added[1], added[0])
    match step:
        case Node(Form.CALL, _, (Node(Form.MEMBER, word, (result,)), item)) if word in _COLLECTS:
            return loop(_COLLECTS[word], item, result)
        case Node(Form.ASSIGN, "", (Node(Form.INDEX, _, (result, key)), value)):
            return loop("dict", Node(Form.SEQUENCE, "()", (key, value)), result)
        case Node(Form.ASSIGN, "", (result, value)):
            return _extreme(pipeline, result, value)
    return None


def _extreme(pipeline: Pipeline, result: Node, value: Node) -> LoopSummary | None:
    given = value.children[1:]
    if value.called in ("max", "min") and len(given) == 2 and result in given:
        other = given[1] if given[0] == result else given[0]
        return LoopSummary(replace(pipeline, reducer=value.called, element=other), result)
    if not pipeline.tests or (test := pipeline.tests[-1]).form is not Form.COMPARE:
        return None
    for held, seen in (test.children, test.children[::-1]):
        if held.substitute({result: value}) == seen != held:
            # By a key, `>=` would keep the last of equals, and `max` keeps the first.
            signs = {">": "max", "<": "min"} | ({">=": "max", "<=": "min"} if seen == value else {})
            for sign, word in signs.items():
                if is_same_test(test, Node(Form.COMPARE, sign, (seen, held))):
                    rest = pipeline.tests[:-1]
                    return LoopSummary(
                        Pipeline(word, _by_key(value, seen), pipeline.loops, rest), result
                    )
    return None


def _by_key(element: Node, key: Node) -> Node:
    return element if key == element else Node(Form.OTHER, "by", (element, key))
