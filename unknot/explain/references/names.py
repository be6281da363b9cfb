"""Uses of a name or a member that reach nothing now, or something else."""

import builtins
from collections.abc import Iterator, Sequence
from functools import cached_property

from unknot.explain.bodies.pairing import Pairing
from unknot.explain.matching.programs import Match
from unknot.explain.model import Function, Statement, base_name
from unknot.explain.references.breaches import Breach, of_modifiers, of_name
from unknot.explain.references.definitions import Definitions
from unknot.explain.trees import Form, Node


class StaleNames:
    def __init__(
        self, old: Definitions, new: Definitions, match: Match, pairings: Sequence[Pairing]
    ) -> None:
        self._old, self._new, self._match = old, new, match
        self._origins = {each.new: each.old for each in pairings}
        self._renames = {each.new: each.renames for each in pairings}
        self._told = {variable.label for each in pairings for variable in each.lost}
        for module in match.new.context:
            self._origins |= {
                f: f for home in module.subtree() for f in (home.code, *home.functions)
            }

    def breaches(self) -> Iterator[Breach]:
        for function, statement in self._new.statements():
            for word, why in (
                *self._names(function, statement),
                *self._members(function, statement),
            ):
                yield Breach(statement.text, statement.place, function.title, why, of_name(word))
        yield from self._bases()
        yield from self._imports()
        yield from self._overrides()

    @cached_property
    def _defined(self) -> set[str]:
        """The names that the old version defines somewhere, and nowhere takes from outside."""
        old = self._old
        found = {word for function in old.functions for word in old.locals(function)}
        for function in old.functions:
            used = {v.label for s in function.body.all for v in s.reads if not v.is_field} & found
            found -= {word for word in used if not old.scope_of(word, function)}
        return found - self._told

    def _names(self, function: Function, statement: Statement) -> Iterator[tuple[str, str]]:
        origin = self._origins.get(function)
        for variable in sorted(each for each in statement.reads if not each.is_field):
            word, is_defined = variable.label, bool(self._new.scope_of(variable.label, function))
            users = origin.body.uses.get(variable, ()) if origin else ()
            is_kept = origin and any(each.node == statement.node for each in users)
            was_defined = bool(origin and self._old.scope_of(word, origin))
            is_own = variable in function.body.bindings or function.parameter(variable)
            is_called = function.owner.is_cpp and any(p.called == word for p in statement.parts)
            if word in vars(builtins) or is_called:  # it has a meaning without the program
                if is_kept and is_defined != was_defined:
                    yield (
                        word,
                        f"{word} is {'now' if is_defined else 'no longer'} the program's own",
                    )
            elif not is_defined and word in self._defined and not self._has_new_star(function):
                yield word, f"{word} is no longer defined here"
            elif is_kept and variable in self._renames.get(function, ()) and not is_own:
                yield word, f"{word} now means the outer {word}"

    def _has_new_star(self, function: Function) -> bool:
        module = function.owner.module
        had = self._match.origins.get(module, module).imports
        return any(word.endswith("*") and word not in had for word in module.imports)

    @cached_property
    def _lost_members(self) -> set[str]:
        """Those that some class or module has no longer."""
        found: set[str] = set()
        for old, new in self._match.containers.items():
            if old.is_class:
                found |= self._old.members(old).keys() - self._new.members(new).keys()
            else:
                found |= self._old.locals(old.code).keys() - self._new.locals(new.code).keys()
        return found

    def _members(self, function: Function, statement: Statement) -> Iterator[tuple[str, str]]:
        if not (self._lost_members and (origin := self._origins.get(function))):
            return
        for part in statement.parts:
            if part.form is Form.MEMBER and part.label in self._lost_members:
                if _is_found(self._old, part, origin) and not _is_found(self._new, part, function):
                    yield part.label, f"{part.label} is no longer defined here"
            elif part.form is Form.CALL:
                yield from self._fields(part, function)

    def _fields(self, call: Node, function: Function) -> Iterator[tuple[str, str]]:
        """The keywords given to a class without a constructor, such as a dataclass."""
        given = {each.label[:-1] for each in call.children if each.form is Form.KEYWORD}
        made = self._new.class_of(call, function) if given & self._lost_members else None
        if made and not self._new.callee(call, function):
            for word in sorted(given & self._lost_members - self._new.members(made).keys()):
                yield word, f"{made.name} no longer has {word}"

    def _bases(self) -> Iterator[Breach]:
        for made in self._new.containers:
            for word in (each for each in made.bases if each == base_name(each)):
                if word in self._defined and not self._new.scope_of(word, made.code):
                    why = f"{word} is no longer defined here"
                    yield Breach(made.name, made.place, made.module.title, why, of_name(word))

    def _imports(self) -> Iterator[Breach]:
        for module in self._new.modules:
            for statement in (each for each in module.imports.values() if each.node.children):
                word, source = (each.label for each in statement.parts)
                if _offers(self._old, source, word) and _offers(self._new, source, word) is False:
                    why = f"{source} no longer has {word}"
                    yield Breach(statement.text, statement.place, module.title, why, of_name(word))

    def _overrides(self) -> Iterator[Breach]:
        """Methods that are called without their names being written: by a base, or by Python."""
        for old, new in self._match.functions:
            if not (old.owner.is_class and new.owner.is_class):
                continue
            if old.name != new.name and any(f.name.endswith("__") for f in (old, new)):
                why = (
                    f"Python calls {old.name if old.name.endswith('__') else new.name} by its name"
                )
                yield Breach(
                    new.name, new.place, new.owner.title, why, of_name(old.name), old.place
                )
            elif ("virtual" in old.modifiers) != ("virtual" in new.modifiers):
                if self._is_overridden(new) and not _inherited(self._new, new):
                    why = "`virtual` decides whether its overrides are called"
                    yield Breach(
                        new.name, new.place, new.owner.title, why, of_modifiers(new), old.place
                    )
            elif (was := _inherited(self._old, old)) and not _inherited(self._new, new):
                renamed = (b for a, b in self._match.functions if a is was)
                if any(each.name != new.name for each in renamed):
                    why = f"it no longer overrides a method of {was.owner.name}"
                    yield Breach(
                        new.name, new.place, new.owner.title, why, of_name(old.name), old.place
                    )

    def _is_overridden(self, method: Function) -> bool:
        others = (each for each in self._new.functions if each.name == method.name)
        return any(method.owner in self._new.lineage(each.owner)[1:] for each in others)


def _is_found(definitions: Definitions, node: Node, function: Function) -> bool:
    module = definitions.imported_module(node.children[0], function)
    if module:
        return node.label in definitions.locals(module.code)
    if node.is_field and any(  # a subclass may supply it
        function.owner in definitions.lineage(each) and node.label in definitions.members(each)
        for each in definitions.containers
        if each.bases
    ):
        return True
    return bool(definitions.member(node, function))


def _offers(definitions: Definitions, source: str, word: str) -> bool | None:
    """None for a module that is not among the files, or that imports `*` itself."""
    module = definitions.module(source)
    if not module or any(each.endswith("*") for each in module.imports):
        return None
    return word in definitions.locals(module.code)


def _inherited(definitions: Definitions, method: Function) -> Function | None:
    above = (f for home in definitions.lineage(method.owner)[1:] for f in home.functions)
    return next((f for f in above if f.name == method.name and not f.is_constructor), None)
