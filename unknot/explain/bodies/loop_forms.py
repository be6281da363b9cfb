"""A loop that does the same with another head: `while` as `for`, or items in place of positions."""

from dataclasses import replace

from unknot.explain.bodies.decisions import is_same_test, negated
from unknot.explain.bodies.idioms import ONE, ZERO
from unknot.explain.bodies.pairing import Pairing, edited, with_values
from unknot.explain.bodies.pipelines import counted
from unknot.explain.findings import Refactoring
from unknot.explain.matching.candidates import likely_pairs
from unknot.explain.model import Body, Statement
from unknot.explain.trees import TRUE, Form, Node, called, name, substitute, words

_BREAK = Node(Form.JUMP, "break")
_Edits = dict[Statement, list[Statement]]


def undo_loop_forms(pairing: Pairing) -> None:
    old, new = (
        [s for s in body.all if is_loop(s) and not pairing.mapping.is_kept(s)]
        for body in (pairing.before, pairing.after)
    )
    edits: _Edits = {}
    taken = set()
    for loop, other in likely_pairs(old, new, lambda each: words(each.node)):
        is_free = other not in taken and not any(
            s in edits for s in (loop, *pairing.before.ancestors(loop))
        )
        if is_free and (found := _as_while(loop, other) or _as_for(pairing.before, loop, other)):
            edits |= found
            taken.add(other)
            what = f"`{loop.text}` to `{other.text}`"
            pairing.report(
                Refactoring.CHANGE_LOOP_FORM, what, sorted(s.place for s in found), [other.place]
            )
    if edits:
        pairing.remap(Body(edited(pairing.before.block, lambda s: edits.get(s, [s]))))


def undo_loop_else(pairing: Pairing) -> None:
    """Without a `break`, a loop's `else` always runs."""
    edits: _Edits = {}
    for old, new in pairing.mapping.pairs.items():
        is_dropped = is_loop(old) and old.orelse and not new.orelse
        if is_dropped and all(s.node != _BREAK for each in old.body for s in each.family()):
            edits[old] = [replace(old, orelse=()), *old.orelse]
            what = f"after `{old.text}`"
            pairing.report(Refactoring.REMOVE_REDUNDANT_ELSE, what, [old.place], [new.place])
    if edits:
        pairing.remap(Body(edited(pairing.before.block, lambda s: edits.get(s, [s]))))


def is_loop(statement: Statement) -> bool:
    return statement.node.form in (Form.FOR, Form.WHILE) or statement.node.label == "for_statement"


def _as_while(loop: Statement, other: Statement) -> _Edits:
    """`while True: if done: break` as `while not done`, with `:=` for a first assignment."""
    is_endless = loop.node in (Node(Form.WHILE, "", (value,)) for value in (TRUE, ONE))
    if not is_endless or other.node.form is not Form.WHILE or other.orelse:
        return {}
    block, test = list(loop.body), other.node.children[0]
    if block and block[0].node.form is Form.ASSIGN and block[0].node in other.parts:
        assignment = block.pop(0).node
        test = substitute(test, {assignment: assignment.children[0]})
    if not block or block[0].node.form is not Form.IF:
        return {}
    first, *rest = block
    leaves = [each.node for each in first.body] == [_BREAK]
    if leaves and is_same_test(negated(first.node.children[0]), test):
        return {loop: [replace(loop, node=other.node, body=[*first.orelse, *rest])], first: []}
    return {}


def _as_for(body: Body, loop: Statement, other: Statement) -> _Edits:
    counting = _counting(body, loop)
    if other.node.form is not Form.FOR or not counting:
        return {}
    counter, items, dropped = counting
    target, source = other.node.children
    whole, values = counted(items), None
    if _bounds(items) == _bounds(source):
        values = {counter: target} if loop.node.form is not Form.FOR or items != source else None
    elif whole and source == whole:
        values = {Node(Form.INDEX, "", (whole, counter)): target}
    elif (
        whole
        and called(source) == "enumerate"
        and source.children[1:] == (whole,)
        and len(target.children) == 2
    ):
        values = {
            Node(Form.INDEX, "", (whole, counter)): target.children[1],
            counter: target.children[0],
        }
    if values is None:
        return {}
    known = values
    inner = edited(loop.body, lambda s: [] if s in dropped else [with_values(s, known)])
    return {loop: [replace(loop, node=other.node, body=inner, declares=())]} | {
        each: [] for each in dropped
    }


def _bounds(items: Node) -> tuple[Node, ...] | None:
    given = items.children[1:]
    return ((ZERO, *given) if len(given) == 1 else given) if called(items) == "range" else None


def _counting(body: Body, loop: Statement) -> tuple[Node, Node, list[Statement]] | None:
    """The counter, its `range`, and the statements that only served to count."""
    match loop.node:
        case Node(Form.FOR, _, (counter, given)) if _bounds(given):
            return counter, given, []
        case Node(Form.BLOCK, _, (Node(Form.ASSIGN, "", (counter, first)), test, step)):
            items = _range(counter, first, test)
            return (counter, items, []) if items and _is_step(step, counter) else None
        case Node(Form.WHILE, _, (Node(Form.COMPARE, _, (counter, _)) as test,)) if loop.body:
            at, last = body.index[loop], loop.body[-1]
            earlier = [s for s in body.bindings.get(counter, ()) if body.index[s] < at]
            others = [s for s in loop.family() if counter in s.binds or s.node.label == "continue"]
            is_counted = _is_step(last.node, counter) and set(others) <= {last}
            if is_counted and earlier and earlier[-1].node[:2] == (Form.ASSIGN, ""):
                items = _range(counter, earlier[-1].node.children[1], test)
                return (counter, items, [earlier[-1], last]) if items else None
    return None


def _is_step(node: Node, counter: Node) -> bool:
    return node in (
        Node(Form.ASSIGN, "+", (counter, ONE)),
        Node(Form.ASSIGN, "", (counter, Node(Form.OPERATOR, "+", (counter, ONE)))),
        *(Node(Form.OPERATOR, sign, (counter,)) for sign in ("++", "x++")),
    )


def _range(counter: Node, first: Node, test: Node) -> Node | None:
    if (
        test.form is not Form.COMPARE
        or test.label not in ("<", "<=")
        or test.children[0] != counter
    ):
        return None
    last = test.children[1]
    if called(last) == "size" and last.children[0].children:
        last = Node(Form.CALL, "", (name("len"), last.children[0].children[0]))
    stop = last if test.label == "<" else Node(Form.OPERATOR, "+", (last, ONE))
    return Node(Form.CALL, "", (name("range"), first, stop))
