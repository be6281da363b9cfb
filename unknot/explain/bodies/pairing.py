"""Two versions of a function. Each refactoring that is found is undone in a copy of the body."""

import builtins
from collections.abc import Callable, Iterable, Sequence
from copy import copy
from dataclasses import replace
from typing import TypeVar

from unknot.explain.findings import Finding, Place, RefactoringType, finding
from unknot.explain.matching.statements import Mapping
from unknot.explain.model import Body, Function, Statement, Variable
from unknot.explain.trees import Form, Node, name

T = TypeVar("T")
Edits = dict[Statement, list[Statement]]
"""What takes the place of each of some statements."""


class Pairing:
    def __init__(self, old: Function, new: Function) -> None:
        self.old, self.new = old, new
        self.parameters = [name(each.name) for each in (*old.parameters, *new.parameters)]
        self.mapping = Mapping(_unshadowed(old.body, new), new.body, self.parameters)
        self.findings: list[Finding] = []
        self.renames: dict[Node, Node] = {}
        """The variables that have another name throughout. `before` already has the new ones."""
        self.regrouped: set[Variable] = set()
        """The parameters that were merged or split."""
        self.accounted: set[Statement] = set()
        """Statements that differ, for a reason that a refactoring gives."""
        self.lost: set[Node] = set()
        """Variables whose values an extracted function fails to hand back."""
        self.placed: set[Statement] = set()
        """Statements that run when they did, wherever they stand now."""

    @property
    def before(self) -> Body:
        return self.mapping.old

    @property
    def after(self) -> Body:
        return self.mapping.new

    @property
    def is_settled(self) -> bool:
        return not self.mapping.changed([*self.before.all, *self.after.all])

    def unexplained(self, body: Body) -> list[Statement]:
        return [each for each in self.mapping.changed(body.all) if each not in self.accounted]

    @property
    def shared(self) -> set[Node]:
        """The variables that other functions can see."""
        found: set[Node] = set()
        for function, body in ((self.old, self.before), (self.new, self.after)):
            own = {*body.bindings, *self.parameters} - body.globals
            found.update(each for each in body.uses if each.is_field or each not in own)
            if function is function.owner.code:
                found.update(map(name, function.owner.attributes), function.owner.used_by_functions)
        return found

    def fork(self) -> "Pairing":
        """A copy to try something on."""
        made = copy(self)
        for field in ("findings", "renames", "accounted", "placed"):
            setattr(made, field, copy(getattr(self, field)))
        return made

    def edit_old(self, edits: Edits) -> None:
        View(self, of_new=False).edit(edits)

    def report(
        self, kind: RefactoringType, what: str, before: Iterable[Place], after: Iterable[Place]
    ) -> None:
        self.findings.append(finding(kind, what, before, after, self.new.title))


class View:
    """A pairing seen from one side, for a refactoring and its inverse: extract and inline."""

    def __init__(self, pairing: Pairing, of_new: bool) -> None:
        self.pairing, self.of_new = pairing, of_new
        self.function, self.other_function = self.ordered(pairing.old, pairing.new)

    def ordered(self, own: T, other: T) -> tuple[T, T]:
        """As old and new."""
        return (other, own) if self.of_new else (own, other)

    def select(self, if_old: T, if_new: T) -> T:
        return if_new if self.of_new else if_old

    @property
    def own(self) -> Body:
        return self.select(self.pairing.before, self.pairing.after)

    @property
    def other(self) -> Body:
        return self.select(self.pairing.after, self.pairing.before)

    def partners(self, mapping: Mapping | None = None) -> dict[Statement, Statement]:
        mapping = mapping or self.pairing.mapping
        return self.select(mapping.pairs, mapping.back)

    def trial(self, own: Body) -> Mapping:
        return Mapping(*self.ordered(own, self.other), self.pairing.parameters)

    def remap(self, own: Body) -> None:
        self.pairing.mapping = self.trial(own)

    def edit(self, edits: Edits) -> None:
        if edits:
            self.remap(with_edits(self.own, edits))

    def report(
        self, kind: RefactoringType, what: str, own: Iterable[Place], other: Iterable[Place]
    ) -> None:
        self.pairing.report(kind, what, *self.ordered(own, other))


def edited(
    block: Sequence[Statement], edit: Callable[[Statement], Sequence[Statement]]
) -> list[Statement]:
    """A copy in which `edit` has replaced each statement, and then those that the result holds."""
    found = []
    for statement in (each for original in block for each in edit(original)):
        if statement.body or statement.orelse:
            body, orelse = edited(statement.body, edit), edited(statement.orelse, edit)
            if body != statement.body or orelse != statement.orelse:
                statement = replace(statement, body=body, orelse=orelse)
        found.append(statement)
    return found


def with_edits(body: Body, edits: Edits) -> Body:
    return Body(edited(body.block, lambda statement: edits.get(statement, [statement])))


def with_values(statement: Statement, values: dict[Node, Node]) -> Statement:
    """Only the statement's own head changes."""
    node = statement.node.substitute(values)
    return statement if node == statement.node else replace(statement, node=node)


def extent(statements: Iterable[Statement]) -> list[Place]:
    """The lines of statements and of all that they hold, as few ranges."""
    return joined(each.place for statement in statements for each in statement.subtree())


def joined(places: Iterable[Place]) -> list[Place]:
    found: list[Place] = []
    for place in sorted(places):
        if found and found[-1].file == place.file and place.start <= found[-1].end + 1:
            found[-1] = replace(found[-1], end=max(found[-1].end, place.end))
        else:
            found.append(place)
    return found


def _unshadowed(old: Body, new: Function) -> Body:
    """A variable `sum` gets a trailing space, if the new version calls the built-in instead."""
    lost = old.bindings.keys() - new.body.bindings.keys() - set(map(name, new.parameter_names))
    calls = (p for variable in lost for s in new.body.uses.get(variable, ()) for p in s.parts)
    shadows = lost & {part.children[0] for part in calls if part.form is Form.CALL}
    values = {each: name(f"{each.label} ") for each in shadows if each.label in vars(builtins)}
    return Body(edited(old.block, lambda s: [with_values(s, values)])) if values else old
