"""Calls that did not follow a change of their function's parameters."""

from collections.abc import Iterator, Sequence

from unknot.explain.bodies.calls import arguments
from unknot.explain.equivalences import SignatureChange
from unknot.explain.model import Function, Statement
from unknot.explain.references.breaches import Breach, of_signature
from unknot.explain.references.definitions import Definitions
from unknot.explain.trees import NOTHING, Form, Node, name

_KEEPS_PARAMETERS = (
    "staticmethod",
    "classmethod",
    "cache",
    "lru_cache",
    "abstractmethod",
    "property",
)


def stale_calls(
    old: Definitions, new: Definitions, signatures: Sequence[SignatureChange]
) -> Iterator[Breach]:
    changed = {each.new: each for each in signatures if _shape(each.old) != _shape(each.new)}
    if not changed:
        return
    before: dict[Function, list[tuple[Statement, Node]]] = {
        each.old: [] for each in changed.values()
    }
    for _, statement, call, callee in _calls(old, list(before)):
        before[callee].append((statement, call))
    after: dict[Function, list[Node]] = {each: [] for each in changed}
    for caller, statement, call, callee in _calls(new, list(changed)):
        change, earlier = changed[callee], before[changed[callee].old]
        if any(each == call and _misfit(each, change.old) for _, each in earlier):
            continue
        twin = earlier[len(after[callee]) : len(after[callee]) + 1]
        after[callee].append(call)
        is_kept = any(each == call for _, each in earlier)
        why = _misfit(call, callee) or (is_kept and _shifted(call, change))
        why = why or _other_value(change, twin[0][1] if twin else None, call)
        if why:
            disproves = of_signature(callee, with_names="keyword" in why)
            was = twin[0][0].place if twin else None
            yield Breach(statement.text, statement.place, caller.title, why, disproves, was)


def _shape(function: Function) -> object:
    parameters = [(each.name, each.star, each.value == NOTHING) for each in function.parameters]
    return parameters, _is_property(function)


def _is_property(function: Function) -> bool:
    return any(each.name == "property" for each in function.annotations)


def _calls(
    definitions: Definitions, callees: Sequence[Function]
) -> Iterator[tuple[Function, Statement, Node, Function]]:
    """With the calls that `map`, `filter` and `key=` make of a function."""
    words = {each.owner.name if each.is_constructor else each.name for each in callees}
    words |= {"__init__", *(each.name for each in definitions.containers if each.bases)}
    wanted = set(callees)
    for caller, statement in definitions.statements():
        for call in (each for part in statement.parts for each in _made_by(part)):
            if call.called in words and (callee := definitions.callee(call, caller)) in wanted:
                yield caller, statement, call, callee


def _made_by(node: Node) -> Iterator[Node]:
    if node.form is Form.CALL:
        yield node
    if node.called in ("map", "filter") and node.children[2:]:
        yield Node(Form.CALL, "", node.children[1:])
    if node.called in ("sorted", "sort", "min", "max"):
        keys = (each.children[0] for each in node.children if each[:2] == (Form.KEYWORD, "key="))
        yield from (Node(Form.CALL, "", (each, name("(item)"))) for each in keys)


def _misfit(call: Node, function: Function) -> str:
    """Why the call fails. Empty if it fits, or if a decorator or a `*` hides whether it does."""
    word, given = call.called, call.children[1:]
    if _is_property(function):
        return f"{word} is a property, and is not to be called"
    is_wrapped = any(
        a.name.rpartition(".")[2] not in _KEEPS_PARAMETERS for a in function.annotations
    )
    if is_wrapped or any(each.label in ("star", "**=") and each.children for each in given):
        return ""
    stars = {each.star for each in function.parameters}
    named = [each for each in function.parameters if not each.star]
    keywords = [each.label[:-1] for each in given if each.form is Form.KEYWORD]
    unknown = [each for each in keywords if each not in function.parameter_names]
    if unknown and "**" not in stars:
        return f"{word} has no parameter for the keyword {unknown[0]}"
    if len(given) - len(unknown) > len(named) and "*" not in stars:
        return f"it gives {word} too many arguments"
    found = arguments(call, function)
    missing = [each.name for each in named if each.value == NOTHING and each.name not in found]
    return f"it gives {word} nothing for {missing[0]}" if missing else ""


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
