"""Uses of a name that reach nothing now, or something else."""

import builtins
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property

from unknot.explain.bodies.pairing import Pairing
from unknot.explain.matching.programs import Match
from unknot.explain.model import Container, Function, Statement
from unknot.explain.references.breaches import Breach, nothing, of_name
from unknot.explain.references.definitions import Definitions
from unknot.explain.trees import Form, Node, free_variables, name
from unknot.program.tokens import STRING

_OWN_NAME = re.compile(r"(?<![\w.])[A-Za-z_]\w*(?![\w=])")  # no attribute, and no keyword


class StaleNames:
    def __init__(
        self, old: Definitions, new: Definitions, match: Match, pairings: Sequence[Pairing]
    ) -> None:
        self._old, self._new, self._match = old, new, match
        self._pairings = {each.new: each for each in pairings}
        self._told = {variable.label for each in pairings for variable in each.lost}

    def breaches(self) -> Iterator[Breach]:
        for function, statement in self._new.statements():
            for variable in sorted(each for each in statement.reads if not each.is_field):
                if why := self._change(variable, function, statement):
                    disproves = of_name(variable.label)
                    yield Breach(statement.text, statement.place, function.title, why, disproves)
        for home in self._new.containers:
            yield from self._heads(home)
            yield from self._redefinitions(home)
        for module in self._new.modules:
            yield from self._imports(module)

    @cached_property
    def _undefined(self) -> set[str]:
        """The names that the old version takes from outside the program, or fails to define."""
        old = self._old
        used = (
            (f, {v.label for s in f.body.all for v in s.reads if not v.is_field})
            for f in old.functions
        )
        return {
            word for function, words in used for word in words if not old.scope_of(word, function)
        }

    @cached_property
    def _defined(self) -> set[str]:
        return {word for function in self._old.functions for word in self._old.locals(function)}

    def _is_lost(self, word: str, function: Function) -> bool:
        if self._new.scope_of(word, function) or word in vars(builtins):
            return False
        module = function.owner.module
        had = self._match.origins.get(module, module).imports
        has_new_star = any(each.endswith("*") and each not in had for each in module.imports)
        return word in self._defined and word not in self._undefined and not has_new_star

    def _change(self, variable: Node, function: Function, statement: Statement) -> str:
        if (word := variable.label) in self._told:
            return ""
        may_be_standard = function.owner.is_cpp and any(p.called == word for p in statement.parts)
        if not may_be_standard and self._is_lost(word, function):
            return f"{word} is no longer defined here"
        pairing = self._pairings.get(function)
        users = pairing.old.body.uses.get(variable, ()) if pairing else ()
        if not pairing or all(each.node != statement.node for each in users):
            return ""
        was, now = self._old.scope_of(word, pairing.old), self._new.scope_of(word, function)
        if bool(was) != bool(now) and (may_be_standard or word in vars(builtins)):
            return f"{word} is {'now' if now else 'no longer'} the program's own"
        if was is pairing.old and now not in (None, function) and variable in pairing.renames:
            return f"{word} now means the outer {word}"
        is_hidden = (
            now is function
            and not function.parameter(variable)
            and variable in function.body.defined
        )
        return (
            f"a local {word} now hides the outer one"
            if is_hidden and was not in (None, pairing.old)
            else ""
        )

    def _heads(self, home: Container) -> Iterator[Breach]:
        """Bases, decorators, defaults and annotations."""
        origin = self._match.origins.get(home) or self._match.origins.get(home.module)
        if home.is_cpp or not origin:
            return
        for declared in (home, *home.functions):
            parameters = declared.parameters if isinstance(declared, Function) else []
            texts = [declared.type, *(each.type for each in parameters)]
            texts += home.bases if declared is home else ()
            words = _OWN_NAME.findall(re.sub(STRING, "", " ".join(texts)))
            words += sorted(
                v.label for p in parameters for v in free_variables(p.value) if not v.is_field
            )
            uses = [(word, declared.name, declared.place) for word in words]
            uses += [(a.name.partition(".")[0], a.text, a.place) for a in declared.annotations]
            for word, text, place in uses:
                if self._is_lost(word, home.code) and self._old.scope_of(word, origin.code):
                    why = f"{word} is no longer defined here"
                    yield Breach(text, place, home.title, why, of_name(word))

    def _redefinitions(self, home: Container) -> Iterator[Breach]:
        """In Python, the second function of a name replaces the first."""
        origin = self._match.origins.get(home)
        if origin and not home.is_cpp:
            had = Counter(each.name for each in origin.functions)
            seen = set()
            for each in (each for each in home.functions if not each.annotations):
                if each.name in seen and had[each.name] < 2:
                    why = f"it replaces the {each.name} above it"
                    yield Breach(each.name, each.place, home.title, why, of_name(each.name))
                seen.add(each.name)

    def _imports(self, module: Container) -> Iterator[Breach]:
        origin = self._match.origins.get(module, module)
        has_stars = any(each.endswith("*") for each in origin.imports)
        for word, statement in module.imports.items():
            at = statement.text, statement.place, module.title
            if word not in origin.imports and not has_stars and self._was_missing(word, origin):
                yield Breach(*at, f"{word} was not defined before", nothing)
            if statement.node.form is Form.MEMBER:
                taken, source = (each.label for each in statement.parts)
                if _offers(self._old, source, taken) and _offers(self._new, source, taken) is False:
                    yield Breach(*at, f"{source} no longer has {taken}", of_name(taken))

    def _was_missing(self, word: str, module: Container) -> bool:
        functions = (f for home in module.subtree() for f in (home.code, *home.functions))
        users = (f for f in functions if any(name(word) in s.reads for s in f.body.all))
        return word not in vars(builtins) and any(not self._old.scope_of(word, f) for f in users)


def _offers(definitions: Definitions, source: str, word: str) -> bool | None:
    """None for a module that is not among the files, or that imports `*` itself."""
    module = definitions.module(source)
    if not module or any(each.endswith("*") for each in module.imports):
        return None
    return word in definitions.locals(module.code)
