"""Which functions of a test's code work out an answer, and do not just run or check the program.

A value is observed if it comes from the program. Computing with an observed value is checking, and
computing the program's input is running. Any other computing may be a solution.
"""

import ast
import bisect
import builtins
import collections
import heapq
import itertools
import math
import re
import statistics
from collections.abc import Callable, Iterable, Iterator, Set
from typing import TypeAlias

from unknot.course.privacy import is_named_as_secret
from unknot.program.interface import is_main_guard
from unknot.program.nodes import FUNCTIONS, called, last_name, string_value, walk
from unknot.program.scopes import bound_name, parameters

Function: TypeAlias = ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda

_CALLABLES = (*FUNCTIONS, ast.Lambda)
_STARTS_OR_CAPTURES = frozenset(
    "subprocess runpy importlib import_module __import__ system popen exec patch Mock MagicMock "  # noqa: SIM905
    "StringIO getvalue readouterr stdout stderr".split()
)
_PLACES_AND_TIMES = frozenset(
    {"__file__", "Path", "path", "tempfile", "tmp_path", "time", "perf_counter"}
)
_READS = re.compile(r"read\w*|loads?")
_ONLY_MOVES_DATA = frozenset(
    "print open input isinstance issubclass callable getattr setattr hasattr delattr vars dir "  # noqa: SIM905
    "globals locals compile exec super type id repr str bytes int float bool list tuple dict len "
    "range zip enumerate iter next map format exit quit strip rstrip lstrip split splitlines join "
    "encode decode append extend insert pop remove clear copy update get setdefault items keys "
    "values deque defaultdict namedtuple property staticmethod classmethod".split()
)
_LIBRARIES = (builtins, str, list, set, math, statistics, itertools, collections, heapq, bisect)
_COMPUTES = frozenset(
    {name for owner in _LIBRARIES for name in dir(owner) if name.islower() and name[0] != "_"}
    | {"Counter", "Fraction", "reduce", "sub", "findall", "fullmatch"}
).difference(_ONLY_MOVES_DATA)


class Observations:
    """Follows the program's values through the names of some modules, in no order of time."""

    def __init__(self, trees: Iterable[ast.Module], program: Set[str]) -> None:
        """`program` has the names by which the modules know the program and its functions."""
        self._inside: dict[ast.AST, list[ast.AST]] = {}
        self._outer: dict[ast.AST, ast.AST] = {}
        for tree in trees:
            self._enter(tree)
        self._shared = {*program, *_STARTS_OR_CAPTURES}
        """Observed attributes and globals, and the functions that return an observed value."""
        self._bound = {scope: _variables(nodes) for scope, nodes in self._inside.items()}
        self._local: set[tuple[ast.AST, str]] = set()
        self._named = collections.defaultdict(list)
        for scope in self._inside:
            # A fixture may give out a function of its own, which tests call by the fixture's name.
            for owner in scope, self._outer.get(scope):
                self._named[getattr(owner, "name", None)].append(scope)
        # Values are followed as far as they go before any is handed on: see `_oracles`.
        while self._spread(self._follow) or self._spread(self._hand_on):
            pass

    def solving(self, node: ast.AST, must_return: bool = False) -> Iterator[Function]:
        """The outermost such functions in it. A test case is never one: it is meant to be seen.

        With `must_return`, only those that give a value and observe nothing count.
        """
        for inner in ast.iter_child_nodes(node):
            if isinstance(inner, FUNCTIONS) and inner.name.startswith("test"):
                continue
            if isinstance(inner, _CALLABLES) and self._solves(inner, must_return):
                yield inner
            elif not isinstance(inner, ast.JoinedStr):
                yield from self.solving(inner, must_return)

    def computes(self, scope: ast.AST, node: ast.AST) -> bool:
        """Whether this part of a module or function does, apart from the functions in it."""
        if isinstance(node, (*_CALLABLES, ast.Raise)) or self._runs(scope, node):
            return False
        if _is_computation(node) and not self._checks(scope, node):
            return True
        if isinstance(node, ast.Assert):
            return self.computes(scope, node.test)
        parts = [*vars(node)["body"]] if is_main_guard(node) else ast.iter_child_nodes(node)
        return any(self.computes(scope, part) for part in parts)

    def _solves(self, function: Function, must_return: bool) -> bool:
        nodes = self._inside[function]
        observes = any(self._is_observed(function, node) for node in nodes if called(node))
        if must_return and (observes or not any(_returned(function, node) for node in nodes)):
            return False
        body = function.body if isinstance(function.body, list) else [function.body]
        return any(self.computes(function, part) for part in body)

    def _checks(self, scope: ast.AST, node: ast.AST) -> bool:
        """`sorted(expected)` is checking too, beside `sorted(got)`."""
        alike = [one for one in self._inside[scope] if called(node) and called(one) == called(node)]
        return any(self._is_observed(scope, one) for one in (node, *alike))

    def _runs(self, scope: ast.AST, node: ast.AST) -> bool:
        """Whether it calls the program, or sets a variable that is handed to the program."""
        if isinstance(node, ast.Call):
            return self._is_observed(scope, node.func)
        targets = {last_name(target) for target in _assigned(node)[0]}
        if not (targets and isinstance(node, ast.Assign | ast.AugAssign)):
            return False
        calls = [one for one in self._inside[scope] if isinstance(one, ast.Call)]
        given = [[*one.args, *one.keywords] for one in calls if self._is_observed(scope, one.func)]
        return targets <= {last_name(inner) for each in given for inner in walk(each)}

    def _enter(self, scope: ast.AST) -> None:
        self._inside[scope] = nodes = list(ast.iter_child_nodes(scope))
        for node in nodes:  # it grows
            if isinstance(node, _CALLABLES):
                self._outer[node] = scope
                self._enter(node)
            else:
                nodes += ast.iter_child_nodes(node)

    def _spread(self, step: Callable[[ast.AST], None]) -> bool:
        """Whether the step finds a new observed name in any scope."""
        known = len(self._shared) + len(self._local)
        for scope in self._inside:
            step(scope)
        return len(self._shared) + len(self._local) > known

    def _follow(self, scope: ast.AST) -> None:
        """Through assignments, and out of functions."""
        for node in self._inside[scope]:
            targets, value = _assigned(node)
            for target in walk(targets) if value and self._is_observed(scope, value) else ():
                if last_name(target) in ("", "self", "cls"):
                    continue
                if isinstance(target, ast.Name) and scope in self._outer:
                    self._local.add((scope, target.id))
                else:
                    self._shared.add(last_name(target))
            value = _returned(scope, node)
            if isinstance(scope, FUNCTIONS) and value and self._comes_from_a_run(scope, value):
                self._shared.add(scope.name)

    def _hand_on(self, scope: ast.AST) -> None:
        """From arguments to parameters."""
        compared = {side for node in self._inside[scope] for side in self._oracles(scope, node)}
        for node in self._inside[scope]:
            if isinstance(node, ast.Call) and node not in compared:
                self._pass(scope, node)

    def _comes_from_a_run(self, function: ast.AST, value: ast.expr) -> bool:
        """A function that is only handed observed values returns none to its other callers."""
        is_handed = any((function, one.arg) in self._local for one in parameters(function))
        return not is_handed and self._is_observed(function, value)

    def _oracles(self, scope: ast.AST, node: ast.AST) -> Iterator[ast.AST]:
        """In `box.area() == area_of(box)`, `area_of` gives the answer and does not check one."""
        if isinstance(node, ast.Compare) or called(node).startswith("assert"):
            sides = [side for side in ast.iter_child_nodes(node) if self._is_observed(scope, side)]
            yield from sides if len(set(map(called, sides))) > 1 else ()

    def _pass(self, scope: ast.AST, call: ast.Call) -> None:
        name = called(call)
        is_oracle = is_named_as_secret(name.lower()) or name.lstrip("_").startswith("expected")
        for function in () if is_oracle else self._named.get(name, ()):
            names = [one.arg for one in parameters(function) if one.arg not in ("self", "cls")]
            given = [*zip(names, call.args, strict=False), *((k.arg, k) for k in call.keywords)]
            self._local |= {(function, n) for n, it in given if n and self._is_observed(scope, it)}

    def _is_observed(self, scope: ast.AST, node: ast.AST) -> bool:
        match node:
            case ast.Name(name):
                return self._is_observed_name(scope, name)
            case ast.Attribute(attr=name) if name in self._shared:
                return True
            case ast.Call(ast.Name(), [ast.Starred(), *_], [*_, ast.keyword(None)]):
                return True  # a decorator's call of what it wraps
        parts = list(ast.iter_child_nodes(node))
        if _READS.fullmatch(called(node)) and _PLACES_AND_TIMES & set(map(last_name, walk(parts))):
            return False  # a test's own data
        return any(self._is_observed(scope, part) for part in parts)

    def _is_observed_name(self, scope: ast.AST, name: str) -> bool:
        if (scope, name) in self._local:
            return True
        if scope not in self._outer:
            return name in self._shared or name in _PLACES_AND_TIMES
        is_own = name in self._bound[scope] and not _is_fixture_of(scope, name)
        return not is_own and self._is_observed_name(self._outer[scope], name)


def _variables(nodes: Iterable[ast.AST]) -> set[str | None]:
    """What a function imports may be the program, so it does not count as the function's own."""
    own = (node for node in nodes if not isinstance(node, ast.alias))
    return {node.arg if isinstance(node, ast.arg) else bound_name(node) for node in own}


def _is_fixture_of(scope: ast.AST, name: str) -> bool:
    """pytest fills the parameters of cases and fixtures by their names."""
    marks = map(last_name, walk(getattr(scope, "decorator_list", [])))
    is_filled = getattr(scope, "name", "").startswith("test") or "fixture" in marks
    return is_filled and any(one.arg == name for one in parameters(scope))


def _assigned(node: ast.AST) -> tuple[list[ast.expr], ast.expr | None]:
    match node:
        case ast.Assign(targets, value):
            return targets, value
        case ast.AugAssign() | ast.AnnAssign() | ast.NamedExpr():
            return [node.target], node.value
        case ast.For() | ast.comprehension():
            return [node.target], node.iter
        case ast.withitem(value, ast.expr() as target):
            return [target], value
    return [], None


def _returned(function: ast.AST, node: ast.AST) -> ast.expr | None:
    if isinstance(function, ast.Lambda):
        return function.body
    return node.value if isinstance(node, ast.Return | ast.Yield) else None


def _is_computation(node: ast.AST) -> bool:
    match node:
        case ast.BinOp(left, ast.Add() | ast.Mod() | ast.Div(), right):  # or it builds a text
            return string_value(left) is None and string_value(right) is None
        case ast.Compare(ops=[ast.Is() | ast.IsNot()]) | ast.Compare(_, [ast.Eq()], [ast.Name()]):
            return False
        case ast.Subscript(slice=ast.Slice(step=step)):
            return step is not None
    kinds = ast.BinOp | ast.AugAssign | ast.Compare | ast.Match
    return isinstance(node, kinds) or called(node) in _COMPUTES
