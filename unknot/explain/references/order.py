"""Uses that now run before the definition that they need."""

import builtins
from collections.abc import Collection, Iterator, Sequence

from unknot.explain.equivalences import Equivalences
from unknot.explain.findings import Place
from unknot.explain.model import Function, Statement, Variable
from unknot.explain.references.breaches import Breach, of_name
from unknot.explain.references.definitions import Definition, Definitions
from unknot.explain.trees import Form


def early_uses(
    old: Definitions, new: Definitions, equivalences: Equivalences, told: Collection[str]
) -> Iterator[Breach]:
    """`told` has the names whose loss is a behaviour change already."""
    if not (found := list(_early(new))):
        return
    known = {*told, *(word for word, *_ in _early(old))}
    known |= {now for was, now in equivalences.renames if was in known}
    for word, text, place, scope in found:
        if word not in known:
            why = f"it needs {word}, which is defined below it"
            yield Breach(text, place, scope.title, why, of_name(word))


def _early(definitions: Definitions) -> Iterator[tuple[str, str, Place, Function]]:
    for scope in definitions.functions:
        if scope.owner.is_cpp:
            yield from _undeclared(definitions, scope)
        elif scope.inner or scope is scope.owner.module.code:
            yield from _not_yet_run(definitions, scope)


def _undeclared(
    definitions: Definitions, scope: Function
) -> Iterator[tuple[str, str, Place, Function]]:
    """C++ wants a function declared above every mention of it."""
    for statement in () if scope.owner.module.has_own_headers else scope.body.all:
        for variable in sorted(each for each in statement.reads if not each.is_field):
            found = definitions.lookup(variable.label, scope)
            if found and all(isinstance(f, Function) and not f.owner.is_class for f in found):
                places = [p for f in found for p in (f.place, *getattr(f, "prototypes", ()))]
                if all(
                    p.file == statement.place.file and p.start > statement.place.end for p in places
                ):
                    yield variable.label, statement.text, statement.place, scope


def _not_yet_run(
    definitions: Definitions, scope: Function
) -> Iterator[tuple[str, str, Place, Function]]:
    own = definitions.locals(scope)
    starts = {
        word: min(map(_start, found)) for word, found in own.items() if word not in vars(builtins)
    }
    home = scope.inner or scope.owner
    for made in home.children:
        yield from (
            (b, made.name, made.place, scope)
            for b in made.bases
            if starts.get(b, 0) > made.place.start
        )
    last, seen = max(starts.values(), default=0), {scope}
    for statement, end in _with_ends(scope.block):
        for word in _needed(definitions, scope, statement, seen) if end < last else ():
            if starts.get(word, 0) > end:
                yield word, statement.text, statement.place, scope


def _with_ends(block: Sequence[Statement]) -> Iterator[tuple[Statement, int]]:
    """Each statement, and the last line that may run before it: in a loop, the loop's last."""
    for statement in block:
        if statement.is_loop:
            end = max(each.place.end for each in statement.subtree())
            yield from ((each, end) for each in statement.subtree())
        else:
            yield statement, statement.place.end
            yield from _with_ends([*statement.body, *statement.orelse])


def _start(definition: Definition) -> int:
    return 0 if isinstance(definition, Variable) else definition.place.start


def _needed(
    definitions: Definitions, scope: Function, first: Statement, seen: set[Function]
) -> Iterator[str]:
    """The names of `scope` that a statement reads, or that a function which it calls reads.

    `seen` gathers the functions that have been followed, for this statement or an earlier one.
    """
    waiting = [(scope, first)]
    for function, statement in waiting:
        for variable in sorted(each for each in statement.reads if not each.is_field):
            if definitions.scope_of(variable.label, function) is scope:
                yield variable.label
        for call in (part for part in statement.parts if part.form is Form.CALL):
            if (callee := definitions.callee(call, function)) and callee not in seen:
                seen.add(callee)
                waiting += ((callee, each) for each in callee.body.all)
