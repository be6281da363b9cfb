"""Comparing the copies node by node, to see what corresponds and which literals differ."""

import ast
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from unknot.clones.extract.sites import Declined, Site
from unknot.core.unparsing import unparse
from unknot.program.nodes import FUNCTIONS, is_literal, is_prose
from unknot.program.scopes import Variable

Column = tuple[Variable, ...]
"""What stands at one place in each copy."""
_RENAMEABLE = (ast.Name, ast.ExceptHandler, ast.MatchAs, ast.MatchStar, ast.MatchMapping)
_NOT_CODE = ("kind", "type_comment")


class Matching:
    def __init__(self, sites: Sequence[Site]) -> None:
        """Raises `Declined` if they differ in more than variables and literals."""
        self.sites = sites
        self.columns: dict[Column, list[ast.AST]] = defaultdict(list)
        """Each with its mentions in the first copy."""
        self.literals: dict[tuple[str, ...], list[Sequence[ast.AST]]] = defaultdict(list)
        """The places where literals differ, by their values."""
        self._lists([site.body for site in sites], [site.body[0] for site in sites])

    def _lists(self, lists: Sequence[list[Any]], owners: Sequence[ast.AST]) -> None:
        if not isinstance(owners[0], FUNCTIONS):
            lists = [[item for item in items if not is_prose(item)] for items in lists]
        self._require_same([len(items) for items in lists], owners)
        for items in zip(*lists, strict=True):
            self._values(items, owners)

    def _values(self, values: Sequence[Any], owners: Sequence[ast.AST]) -> None:
        if all(isinstance(value, ast.AST) for value in values):
            placed = all(hasattr(value, "lineno") for value in values)
            self._nodes(values, values if placed else owners)
        elif isinstance(values[0], list):
            self._lists(values, owners)
        else:
            self._require_same(values, owners)

    def _nodes(self, nodes: Sequence[ast.AST], places: Sequence[ast.AST]) -> None:
        if all(map(is_literal, nodes)):
            return self._literals(nodes)
        self._require_same([type(node) for node in nodes], places)
        found = [s.module.names.variable_at.get(n) for s, n in zip(self.sites, nodes, strict=True)]
        self._require_same([variable is None for variable in found], places)
        if found[0]:
            self.columns[tuple(filter(None, found))].append(nodes[0])
        for name in nodes[0]._fields:
            values = [getattr(node, name) for node in nodes]
            if name not in _NOT_CODE and not (type(values[0]) is str and self._is_free(nodes[0])):
                self._values(values, places)
        return None

    def _is_free(self, node: ast.AST) -> bool:
        """Whether nothing but the code around it knows its name."""
        if isinstance(node, ast.arg):
            around = list(self.sites[0].module.ancestors(node))
            return isinstance(around[1], ast.Lambda)
        return isinstance(node, _RENAMEABLE)

    def _literals(self, nodes: Sequence[ast.AST]) -> None:
        values = tuple(map(unparse, nodes))
        if len(set(values)) > 1:
            if isinstance(self.sites[0].module.parent[nodes[0]], ast.pattern | ast.Expr):
                raise self.sites[0].decline("this literal differs, and must stay one", nodes[0])
            self.literals[values].append(nodes)

    def _require_same(self, values: Sequence[Any], places: Sequence[ast.AST]) -> None:
        for site, value, place in zip(self.sites, values, places, strict=True):
            if value != values[0]:
                raise self._difference(places[0], site, place)

    def _difference(self, ours: ast.AST, site: Site, theirs: ast.AST) -> Declined:
        if isinstance(ours, ast.Attribute) and isinstance(theirs, ast.Attribute):
            what = f"`.{theirs.attr}` stands for `.{ours.attr}`, and an attribute is no parameter"
        else:
            what = "they differ in more than variables and literals"
        first = f"{self.sites[0].fragment.file}:{vars(ours)['lineno']}"
        return site.decline(f"compared with {first}, {what}", theirs)
