"""Loops that became a comprehension or a built-in, or the reverse: rewrites each as one step."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace

from unknot.explain.bodies.decisions import negated
from unknot.explain.bodies.pairing import Edits, View, extent
from unknot.explain.bodies.pipelines import LoopSummary, Pipeline, counted, of_expression, of_loop
from unknot.explain.findings import RefactoringType
from unknot.explain.model import Body, Statement
from unknot.explain.trees import NOTHING, ONE, ZERO, Form, Node, member, name

_EMPTY = {
    "sum": (ZERO, Node(Form.LITERAL, "0.0")),
    "join": (Node(Form.LITERAL, "''"),),
    "list": (Node(Form.SEQUENCE, "[]"), Node(Form.CALL, "", (name("list"),))),
    "tuple": (Node(Form.SEQUENCE, "()"), Node(Form.CALL, "", (name("tuple"),))),
    "set": (Node(Form.CALL, "", (name("set"),)),),
    "dict": (Node(Form.SEQUENCE, "{:}"), Node(Form.CALL, "", (name("dict"),))),
}


@dataclass(frozen=True)
class _NewPipeline:
    """A pipeline that the other side has gained."""

    statement: Statement
    expression: Node
    pipeline: Pipeline
    is_negated: bool


def undo_pipelines(view: View) -> None:
    partners = view.partners()
    loops = [s for s in view.own.all if s.node.form is Form.FOR and s not in partners]
    gained: dict[Node, list[_NewPipeline]] = defaultdict(list)
    for new in _new_pipelines(view) if loops else ():
        gained[new.pipeline.source].append(new)
    edits: Edits = {}
    for loop in loops:
        items = loop.node.children[1]
        found = gained[counted(items) or _with_first(items)] or gained[items]
        if found and not any(each in edits for each in view.own.ancestors(loop)):
            edits |= _replaced(view, loop, found)
    view.edit(edits)


def _new_pipelines(view: View) -> Iterator[_NewPipeline]:
    mapping = view.pairing.mapping
    for statement in view.other.all:
        partner = view.select(mapping.back, mapping.pairs).get(statement)
        for part in statement.parts if not mapping.is_kept(statement) else ():
            if not (partner and part in partner.parts) and (found := of_expression(part)):
                yield _NewPipeline(statement, part, *found)


def _replaced(view: View, loop: Statement, gained: list[_NewPipeline]) -> Edits:
    """Removes the pipeline that it matches from `gained`."""
    read = None if _is_read_later(view.own, loop) else of_loop(loop)
    if read and read.result in read.pipeline.node.walk():  # it looks at what it has collected
        read = None
    start = _start(view.own, loop, read.result) if read and read.result else None
    if read:
        read = _by_start(read, start)
        same = [each for each in gained if _is_same(read, start, each)]
        similar = same or [
            each for each in gained if each.pipeline.reducer == read.pipeline.reducer
        ]
    else:
        is_gone = not any(map(view.pairing.mapping.is_kept, loop.subtree()))
        similar = [each for each in gained if is_gone and each.expression.form is not Form.COMPARE]
    if not similar:
        return {}
    gained.remove(new := similar[0])
    what = " to ".join(view.ordered(f"`{loop.text}`", f"`{new.statement.text}`"))
    kind = view.select(
        RefactoringType.REPLACE_LOOP_WITH_PIPELINE, RefactoringType.REPLACE_PIPELINE_WITH_LOOP
    )
    view.report(kind, what, extent([*filter(None, [start]), loop]), [new.statement.place])
    if not read:
        return {loop: [loop]}
    value = new.expression if same else read.pipeline.node
    return _rewritten(loop, read, start, negated(value) if same and new.is_negated else value)


def _is_read_later(body: Body, loop: Statement) -> bool:
    """A comprehension would not leave the loop's variables behind."""
    subtree = list(loop.subtree())
    for variable in loop.binds:
        uses = body.uses[variable]
        later = uses[bisect_right(uses, body.index[subtree[-1]], key=body.index.__getitem__) :]
        if later and variable not in later[0].binds:
            return True
    return False


def _start(body: Body, loop: Statement, result: Node) -> Statement | None:
    """The assignment that sets `result` up, if nothing uses it before the loop."""
    earlier = [s for s in body.uses.get(result, ()) if body.index[s] < body.index[loop]]
    if earlier and body.block_of(earlier[-1]) is body.block_of(loop):
        node = earlier[-1].node
        return earlier[-1] if node.is_assignment and node.children[0] == result else None
    return None


def _by_start(read: LoopSummary, start: Statement | None) -> LoopSummary:
    """`+=` adds, joins or appends, as the first value decides."""
    first, pipeline = start.node.children[1] if start else None, read.pipeline
    if pipeline.reducer == "sum" and first in _EMPTY["join"]:
        pipeline = replace(pipeline, reducer="join")
    match pipeline.reducer, pipeline.element:
        case "sum", Node(Form.SEQUENCE, "[]" | "()" as brackets, (item,)):
            reducer = "list" if brackets == "[]" else "tuple"
            pipeline = replace(pipeline, reducer=reducer, element=item)
    target, items = pipeline.loops[0].children
    is_begun = first == Node(Form.INDEX, "", (_with_first(items), ZERO))
    if pipeline.reducer in ("max", "min") and is_begun:
        whole = Node(Form.FOR, "", (target, _with_first(items)))
        pipeline = replace(pipeline, loops=(whole, *pipeline.loops[1:]))
    return replace(read, pipeline=pipeline)


def _with_first(items: Node) -> Node:
    """`xs`, from `xs[1:]`."""
    rest = Node(Form.OTHER, "Slice", (ONE, NOTHING, NOTHING))
    is_rest = items.form is Form.INDEX and items.children[1:] == (rest,)
    return items.children[0] if is_rest else items


def _is_same(read: LoopSummary, start: Statement | None, new: _NewPipeline) -> bool:
    word, expression = new.expression.called, new.expression
    if word == "extend":
        return replace(new.pipeline, reducer="list").equals(read.pipeline)
    if word == "join" and expression.children[0].children != _EMPTY["join"]:
        return False
    if word == "accumulate" and (not start or expression.children[-1] != start.node.children[1]):
        return False
    return new.pipeline.equals(read.pipeline)


def _is_neutral(read: LoopSummary, first: Node, value: Node) -> bool:
    """For `max` and `min` it is the first item or infinity; a start of 0 could be the answer."""
    pipeline = read.pipeline.plain()
    if pipeline.reducer in _EMPTY:
        return first in _EMPTY[pipeline.reducer] or value.called == "accumulate"
    element = pipeline.element.children[0] if pipeline.element.label == "by" else pipeline.element
    item, items = pipeline.loops[0].children
    if first == element.substitute({item: Node(Form.INDEX, "", (items, ZERO))}):
        return not pipeline.tests
    words = "".join(part.label for part in first.walk())
    return "inf" in words and ("-" in words) == (pipeline.reducer == "max")


def _rewritten(loop: Statement, read: LoopSummary, start: Statement | None, value: Node) -> Edits:
    made = Statement(
        value, extent([loop])[0], loop.text, origin=loop.origin, file=loop.file, is_rewritten=True
    )
    if read.result is None:
        test = Node(Form.IF, "", (value,))
        return {loop: [replace(made, node=test, body=read.found, orelse=loop.orelse)]}
    if value.called == "extend":
        return {loop: [made]}
    if start and _is_neutral(read, start.node.children[1], value):
        node = Node(Form.ASSIGN, "", (read.result, value))
        return {start: [], loop: [replace(made, node=node, declares=start.declares)]}
    if read.pipeline.reducer in ("sum", "join", "list", "tuple"):
        return {loop: [replace(made, node=Node(Form.ASSIGN, "+", (read.result, value)))]}
    return {loop: [replace(made, node=Node(Form.CALL, "", (member("update", read.result), value)))]}
