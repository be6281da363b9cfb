"""Uses of a method or an attribute that its class or module has no longer."""

from collections.abc import Iterator, Sequence
from functools import cached_property

from unknot.explain.bodies.pairing import Pairing
from unknot.explain.equivalences import Equivalences
from unknot.explain.matching.programs import Match
from unknot.explain.model import Function, Statement
from unknot.explain.references.breaches import Breach, nothing, of_modifiers, of_name
from unknot.explain.references.definitions import Definitions
from unknot.explain.trees import Form, Node, member

_SETTERS = ("setattr", "__setattr__")


class StaleMembers:
    def __init__(
        self, old: Definitions, new: Definitions, match: Match, equivalences: Equivalences
    ) -> None:
        self._old, self._new, self._match = old, new, match
        self._renames = dict(sorted(equivalences.renames))

    def breaches(self, pairings: Sequence[Pairing]) -> Iterator[Breach]:
        origins = {each.new: each.old for each in pairings}
        for home in (home for module in self._match.new.context for home in module.subtree()):
            origins |= {each: each for each in (home.code, *home.functions)}
        for function, origin in origins.items() if self._lost else ():
            earlier = {
                _spelled_out(p).label for s in origin.body.all for p in s.parts if p.children
            }
            for statement in function.body.all:
                yield from self._uses(statement, function, origin, earlier)
                yield from self._keywords(statement, function)
        for old, new in self._match.functions:
            if old.owner.is_class and new.owner.is_class:
                yield from self._unwritten_calls(old, new)

    @cached_property
    def _parts(self) -> list[Node]:
        return [part for _, statement in self._new.statements() for part in statement.parts]

    @cached_property
    def _lost(self) -> set[str]:
        """The names that some class or module has no longer."""
        found: set[str] = set()
        for old, new in self._match.containers.items():
            if old.is_class:
                found |= self._old.members(old).keys() - self._new.members(new).keys()
            else:
                found |= self._old.locals(old.code).keys() - self._new.locals(new.code).keys()
        setters = (
            (p for p in self._parts if p.called in _SETTERS and p.children[2:]) if found else ()
        )
        return found - {each.children[-2].label.strip("'") for each in setters}

    def _uses(
        self, statement: Statement, function: Function, origin: Function, earlier: set[str]
    ) -> Iterator[Breach]:
        """`earlier` has the members that `origin`, the old version of `function`, mentions."""
        at = statement.text, statement.place, function.title
        called = {part.children[0] for part in statement.parts if part.form is Form.CALL}
        for node in map(_spelled_out, statement.parts):
            if node.form is not Form.MEMBER or (word := node.label) not in self._lost:
                continue
            had = _found(self._old, node, origin, node in called)
            has = _found(self._new, node, function, node in called)
            if had and not has and (node.is_field or word in earlier):
                yield Breach(*at, f"{word} is no longer defined here", of_name(word))
            elif has < had and not node.is_field and self._is_renamed_alone(word):
                yield Breach(*at, f"one of the classes with {word} has it no longer", nothing)

    def _is_renamed_alone(self, word: str) -> bool:
        """No code outside its class uses the new name."""
        now = self._renames.get(word)
        return bool(now) and not any(
            p[:2] == (Form.MEMBER, now) and not p.is_field for p in self._parts
        )

    def _keywords(self, statement: Statement, function: Function) -> Iterator[Breach]:
        """Those given to a class without a constructor, such as a dataclass."""
        for call in (part for part in statement.parts if part.form is Form.CALL):
            given = {each.label[:-1] for each in call.children if each.form is Form.KEYWORD}
            made = self._new.class_of(call, function) if given & self._lost else None
            if made and not self._new.callee(call, function):
                for word in sorted(given & self._lost - self._new.members(made).keys()):
                    why = f"{made.name} no longer has {word}"
                    yield Breach(
                        statement.text, statement.place, function.title, why, of_name(word)
                    )

    def _unwritten_calls(self, old: Function, new: Function) -> Iterator[Breach]:
        """A method may be called by Python itself, or through the method that it overrides."""
        at = new.name, new.place, new.owner.title
        special = [each.name for each in (old, new) if each.name.endswith("__")]
        if old.name != new.name and special:
            yield Breach(
                *at, f"Python calls {special[0]} by its name", of_name(old.name), old.place
            )
        elif _inherited(self._new, new):
            return
        elif (was := _inherited(self._old, old)) and (
            old.name != new.name or old.name in self._renames
        ):
            why = f"it no longer overrides a method of {was.owner.name}"
            yield Breach(*at, why, of_name(old.name), old.place)
        elif ("virtual" in old.modifiers) != ("virtual" in new.modifiers):
            others = (each for each in self._new.functions if each.name == new.name)
            if any(new.owner in self._new.lineage(each.owner)[1:] for each in others):
                why = "`virtual` decides whether its overrides are called"
                yield Breach(*at, why, of_modifiers(new), old.place)


def _spelled_out(node: Node) -> Node:
    """`x.m`, for `getattr(x, "m")`."""
    if (
        node.called in ("getattr", "hasattr")
        and node.children[2:]
        and node.children[2].form is Form.LITERAL
    ):
        return member(node.children[2].label.strip("'"), node.children[1])
    return node


def _found(definitions: Definitions, node: Node, function: Function, is_called: bool) -> int:
    """How many of the program's definitions a member may be."""
    if module := definitions.imported_module(node.children[0], function):
        return node.label in definitions.locals(module.code)
    heirs = (each for each in definitions.containers if each.bases and node.is_field)
    suppliers = (each for each in heirs if function.owner in definitions.lineage(each))
    is_supplied = any(node.label in definitions.members(each) for each in suppliers)
    return len(definitions.member(node, function, is_called)) or is_supplied


def _inherited(definitions: Definitions, method: Function) -> Function | None:
    above = (f for home in definitions.lineage(method.owner)[1:] for f in home.functions)
    return next((f for f in above if f.name == method.name and not f.is_constructor), None)
