"""A loop that does the same with another head: `while` as `for`, or items in place of positions."""

from collections.abc import Iterable
from dataclasses import replace

from unknot.explain.bodies.decisions import is_same_test, negated
from unknot.explain.bodies.effects import may_change, written
from unknot.explain.bodies.idioms import increment
from unknot.explain.bodies.liveness import is_read_after
from unknot.explain.bodies.pairing import Edits, Pairing, edited, with_values
from unknot.explain.bodies.pipelines import counted
from unknot.explain.findings import RefactoringType, mistake
from unknot.explain.matching.candidates import likely_pairs
from unknot.explain.model import Body, Statement
from unknot.explain.trees import BREAK, ENDLESS, ONE, ZERO, Form, Node, name


def undo_loop_forms(pairing: Pairing) -> None:
    old = pairing.mapping.changed(s for s in pairing.before.all if s.is_loop)
    new = pairing.mapping.changed(s for s in pairing.after.all if s.is_loop)
    edits: Edits = {}
    taken = set()
    for loop, other in likely_pairs(old, new, lambda each: each.node.words()):
        is_free = other not in taken and not edits.keys() & {loop, *pairing.before.ancestors(loop)}
        if is_free and (found := _as_while(loop, other) or _as_for(pairing.before, loop, other)):
            edits |= found
            taken.add(other)
            what = f"`{loop.text}` to `{other.text}`"
            places = sorted(s.place for s in found)
            if why := _obstacle(pairing, loop, other):
                pairing.findings.append(
                    mistake(other.text, why, places, [other.place], pairing.new.title)
                )
            else:
                pairing.report(RefactoringType.CHANGE_LOOP_FORM, what, places, [other.place])
    pairing.edit_old(edits)


def _obstacle(pairing: Pairing, loop: Statement, other: Statement) -> str:
    """Why `other`, a `for` loop, does not do what the counting `loop` did. Empty if it does."""
    counting = _counting(pairing.before, loop)
    if not counting or other.node.form is not Form.FOR:
        return ""
    (counter, items, _), (target, source) = counting, other.node.children
    inside = list(other.subtree())[1:]
    if _bounds(source) is None:
        item = target.targets()[-1]
        is_copy = any(each.is_copy for each in other.declares)
        if any(
            may_change(s, item) if is_copy else not other.declares and item in s.assigns
            for s in inside
        ):
            return f"a change to {item.label} does not reach the item that it came from"
    is_live = loop.node.form is not Form.FOR  # its test is worked out again in each round
    limits = {part for part in items.children[-1].walk() if part.is_variable} - {counter}
    resized = {each for statement in inside for each in _resized(statement)}
    if (changed := sorted(limits & resized)) and is_live != (_bounds(source) is None):
        return f"the loop changes {changed[0].label}, and so runs another number of times"
    is_left = is_live or counter not in other.binds
    if is_left and not loop.declares and is_read_after(pairing.after, other, counter):
        return f"{counter.label} is read after the loop, and has another value there"
    return ""


def _resized(statement: Statement) -> Iterable[Node]:
    """What it writes to, other than by assigning an item."""
    is_item = (
        statement.node.form is Form.ASSIGN and statement.node.children[0].form is not Form.NAME
    )
    return statement.assigns if is_item else written(statement)


def undo_loop_else(pairing: Pairing) -> None:
    """Without a `break`, a loop's `else` always runs."""
    edits: Edits = {}
    for old, new in pairing.mapping.pairs.items():
        is_dropped = old.is_loop and old.orelse and not new.orelse
        if is_dropped and all(s.node != BREAK for each in old.body for s in each.subtree()):
            edits[old] = [replace(old, orelse=()), *old.orelse]
            what = f"after `{old.text}`"
            pairing.report(RefactoringType.REMOVE_REDUNDANT_ELSE, what, [old.place], [new.place])
    pairing.edit_old(edits)


def _as_while(loop: Statement, other: Statement) -> Edits:
    """`while True: if done: break` as `while not done`, with `:=` for a first assignment."""
    if loop.node not in ENDLESS or other.node.form is not Form.WHILE or other.orelse:
        return {}
    block, test = list(loop.body), other.node.children[0]
    if block and block[0].node.form is Form.ASSIGN and block[0].node in other.parts:
        assignment = block.pop(0).node
        test = test.substitute({assignment: assignment.children[0]})
    if not block or block[0].node.form is not Form.IF:
        return {}
    first, *rest = block
    leaves = [each.node for each in first.body] == [BREAK]
    if leaves and is_same_test(negated(first.node.children[0]), test):
        return {loop: [replace(loop, node=other.node, body=[*first.orelse, *rest])], first: []}
    return {}


def _as_for(body: Body, loop: Statement, other: Statement) -> Edits:
    counting = _counting(body, loop)
    if other.node.form is not Form.FOR or not counting:
        return {}
    counter, items, dropped = counting
    values = _counterparts(counter, items, *other.node.children)
    if not values or (loop.node.form is Form.FOR and items == other.node.children[1]):
        return {}
    inner = edited(loop.body, lambda s: [] if s in dropped else [with_values(s, values)])
    made = replace(loop, node=other.node, body=inner, declares=())
    return {loop: [made]} | {each: [] for each in dropped}


def _counterparts(counter: Node, items: Node, target: Node, source: Node) -> dict[Node, Node]:
    """What the counter and its lookups become in `for target in source`."""
    if _bounds(items) == _bounds(source):
        return {counter: target}
    if not (whole := counted(items)):
        return {}
    lookup = Node(Form.INDEX, "", (whole, counter))
    if source.called == "enumerate" and source.children[1:] == (whole,):
        pair = target.children
        return {lookup: pair[1], counter: pair[0]} if len(pair) == 2 else {}
    return {lookup: target} if source == whole else {}


def _bounds(items: Node) -> tuple[Node, ...] | None:
    given = items.children[1:]
    return ((ZERO, *given) if len(given) == 1 else given) if items.called == "range" else None


def _counting(body: Body, loop: Statement) -> tuple[Node, Node, list[Statement]] | None:
    """The counter, its `range`, and the statements that only served to count."""
    match loop.node:
        case Node(Form.FOR, _, (counter, given)) if _bounds(given):
            return counter, given, []
        case Node(Form.BLOCK, _, (Node(Form.ASSIGN, "", (counter, first)), test, step)):
            items = _range(counter, first, test)
            return (counter, items, []) if items and increment(step) == (counter, ONE) else None
        case Node(Form.WHILE, _, (Node(Form.COMPARE, _, (counter, _)) as test,)) if loop.body:
            at, last = body.index[loop], loop.body[-1]
            earlier = [s for s in body.bindings.get(counter, ()) if body.index[s] < at]
            others = [s for s in loop.subtree() if counter in s.binds or s.node.label == "continue"]
            is_counted = increment(last.node) == (counter, ONE) and set(others) <= {last}
            if is_counted and earlier and earlier[-1].node.is_assignment:
                items = _range(counter, earlier[-1].node.children[1], test)
                return (counter, items, [earlier[-1], last]) if items else None
    return None


def _range(counter: Node, first: Node, test: Node) -> Node | None:
    if test[:2] not in ((Form.COMPARE, "<"), (Form.COMPARE, "<=")) or test.children[0] != counter:
        return None
    last = test.children[1]
    if last.called == "size" and last.children[0].children:
        last = Node(Form.CALL, "", (name("len"), last.children[0].children[0]))
    stop = last if test.label == "<" else Node(Form.OPERATOR, "+", (last, ONE))
    return Node(Form.CALL, "", (name("range"), first, stop))
