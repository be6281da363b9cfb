"""Calls that did not follow a change of their function's parameters."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import repeat

from unknot.explain.calling import arguments, misfit
from unknot.explain.equivalences import SignatureChange
from unknot.explain.model import Function, Statement
from unknot.explain.references.breaches import Breach, nothing, of_signature
from unknot.explain.references.definitions import Definitions
from unknot.explain.trees import ITEM, NOTHING, Form, Node, name

_Call = tuple[Function, Statement, Node]


def stale_calls(
    old: Definitions, new: Definitions, signatures: Sequence[SignatureChange]
) -> Iterator[Breach]:
    changed = [each for each in signatures if _shape(each.old) != _shape(each.new)]
    if changed:
        before, after = _calls(old, [c.old for c in changed]), _calls(new, [c.new for c in changed])
        for change in changed:
            yield from _breaches(change, before[change.old], after[change.new], new)


def _breaches(
    change: SignatureChange, before: list[_Call], after: list[_Call], new: Definitions
) -> Iterator[Breach]:
    callee, earlier = change.new, {call for _, _, call in before}
    is_followed = any(call not in earlier for _, _, call in after)
    for (caller, statement, call), twin in zip(
        after, [*before, *repeat(None, len(after))], strict=False
    ):
        is_sure = new.callee(call, caller) is callee
        if (call in earlier and misfit(call, change.old)) or (is_followed and not is_sure):
            continue
        why = misfit(call, callee) or (call in earlier and _shifted(call, change))
        if why := why or _other_value(change, twin[2] if twin else None, call):
            disproves = of_signature(change, with_names="keyword" in why) if is_sure else nothing
            why = why if is_sure else f"if it calls {callee.title}, {why}"
            was = twin[1].place if twin else None
            yield Breach(statement.text, statement.place, caller.title, why, disproves, was)


def _shape(function: Function) -> object:
    parameters = [
        (p.name, p.star, p.is_keyword_only, p.value == NOTHING) for p in function.parameters
    ]
    return parameters, function.has_wrong_self, [each.name for each in function.annotations]


def _calls(definitions: Definitions, callees: Sequence[Function]) -> dict[Function, list[_Call]]:
    """With the calls that `map`, `filter` and `key=` make of a function."""
    words = {each.owner.name if each.is_constructor else each.name for each in callees}
    words |= {"__init__", *(each.name for each in definitions.containers if each.bases)}
    found: dict[Function, list[_Call]] = defaultdict(list)
    for caller, statement in definitions.statements():
        for call in (each for part in statement.parts for each in _made_by(part)):
            for callee in definitions.callees(call, caller) if call.called in words else ():
                found[callee].append((caller, statement, call))
    return found


def _made_by(node: Node) -> Iterator[Node]:
    if node.form is Form.CALL:
        yield node
    if node.called in ("map", "filter") and node.children[2:]:
        yield Node(Form.CALL, "", node.children[1:])
    if node.called in ("sorted", "sort", "min", "max"):
        keys = (each.children[0] for each in node.children if each[:2] == (Form.KEYWORD, "key="))
        yield from (Node(Form.CALL, "", (each, ITEM)) for each in keys)


def _shifted(call: Node, change: SignatureChange) -> str:
    """Why a call that is written as before gives its arguments to other parameters."""
    before, after = arguments(call, change.old), arguments(call, change.new)
    for old, new in change.kept.items():
        if before.get(old.name) != after.get(new.name):
            return f"it gives {call.called} another argument for {new.name}"
    return ""


def _other_value(change: SignatureChange, old: Node | None, new: Node) -> str:
    """A parameter and a global of the same name took each other's place, but differ in value."""
    for has, lacks, call in ((change.old, change.new, old), (change.new, change.old, new)):
        for word, value in arguments(call, has).items() if call else ():
            variable = name(word)
            is_global = variable in lacks.body.uses and not lacks.variable(variable)
            is_global = is_global and variable not in lacks.body.bindings
            if is_global and value != variable and word in lacks.owner.module.attributes:
                return f"{change.new.name} now works with another {word}"
    return ""
