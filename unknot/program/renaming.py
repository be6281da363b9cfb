"""Giving variables other names, so that every mention still means what it did."""

import ast
import re
from collections import defaultdict
from collections.abc import Callable, Mapping
from itertools import count

from unknot.core.errors import SourceError
from unknot.core.source import parse
from unknot.program.nodes import nodes_of
from unknot.program.scopes import Names, Variable
from unknot.program.spans import Spans, spliced


def fresh_name(wish: str, is_taken: Callable[[str], bool], separator: str = "") -> str:
    """`wish` if it is free, or else with the lowest free number from 2."""
    numbered = (f"{wish}{separator}{number}" if number > 1 else wish for number in count(1))
    return next(name for name in numbered if not is_taken(name))


class Renaming:
    """New names for some of a program's variables, chosen one at a time."""

    def __init__(self, names: Names) -> None:
        self.chosen: dict[Variable, str] = {}
        self._names = names
        self._holders: dict[str, set[Variable]] = defaultdict(set)
        self._keywords = {node.arg for node in nodes_of(names.module.node, ast.keyword)}

    def is_keyword(self, variable: Variable) -> bool:
        """Whether it is a parameter that some call may give by its name."""
        mentions = self._names.variables[variable]
        return variable[1] in self._keywords and any(type(m.node) is ast.arg for m in mentions)

    def clashes(self, variable: Variable, name: str) -> bool:
        """Whether it could be confused with a variable that has been given `name`."""
        holders = self._holders[name]
        return any(self._hides(variable, v) or self._hides(v, variable) for v in holders)

    def give(self, variable: Variable, name: str) -> None:
        self._holders[self.chosen.get(variable, name)].discard(variable)
        self._holders[name].add(variable)
        self.chosen[variable] = name

    def _hides(self, inner: Variable, outer: Variable) -> bool:
        """Under one name, some mention of `outer` would mean `inner`."""
        for mention in self._names.variables[outer]:
            for scope in mention.scope.outwards:
                if scope is inner[0]:
                    return True
                if scope is outer[0]:
                    break
        return False


def renamed(code: str, names: Names, chosen: Mapping[Variable, str]) -> str | None:
    """None if some mention would then mean another variable."""
    spans, splices = Spans(code), []
    for variable, new in chosen.items():
        if new != variable[1]:
            word = re.compile(rf"{re.escape(variable[1])}(?!\w)")
            whole_word = re.compile(rf"(?<!\w){word.pattern}")
            for mention in names.variables[variable]:
                start = spans.of(mention.node)[0]
                if found := word.match(code, start) or whole_word.search(code, start):
                    splices.append((*found.span(), new))
    if not splices:
        return code
    try:
        after = Names(parse(code := spliced(code, splices)))
    except SourceError:
        return None
    return code if _meaning(after, {}) == _meaning(names, chosen) else None


def _meaning(names: Names, chosen: Mapping[Variable, str]) -> list[object]:
    """Each variable's name with the places of its mentions."""
    place = {mention: number for number, mention in enumerate(names.mentions)}
    return [
        (chosen.get(variable, variable[1]), [place[each] for each in mentions])
        for variable, mentions in names.variables.items()
    ]
