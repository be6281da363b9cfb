"""Finds literals that hold the tests' inputs and answers, which the student's program lacks."""

import ast
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

from unknot.core.source import parse
from unknot.course.assignment import Case, Kind
from unknot.program.nodes import is_prose

_ATOM = re.compile(r"\d+(?:\.\d+)?|[^\W\d]+")
_EVERYDAY = frozenset({"0", "1", "2", "10", "True", "False", "None"})
_TABLES = (ast.List, ast.Tuple, ast.Set, ast.Dict)
_LONGEST_TEST = 10_000
"""Characters. No suggestion has room to quote a longer input or answer."""

Atoms = tuple[str, ...]
"""The words and numbers of a value, in order, whatever its type and punctuation."""


@dataclass(frozen=True)
class _Test:
    given: Atoms
    expected: Atoms
    quotable: frozenset[Atoms]
    """The whole input, each argument and the whole answer."""


def is_memorised(original: ast.Module, candidate: ast.Module, cases: tuple[Case, ...]) -> bool:
    own = _atoms([original])
    words = " ".join(own)
    fresh = {
        atom
        for atom in set(_atoms([candidate])) - set(own) - _EVERYDAY
        if atom[0].isdigit() or atom not in words
    }
    if not fresh:
        return False
    tests = _tests(cases)
    nodes = list(ast.walk(candidate))
    return (
        any(_quotes(node, fresh, tests) for node in nodes)
        or any(_answers(*entry, fresh, tests) for node in nodes for entry in _entries(node))
        or any(_tabulates(node, fresh, tests) for node in nodes if isinstance(node, _TABLES))
    )


@lru_cache(maxsize=8)
def _tests(cases: tuple[Case, ...]) -> list[_Test]:
    return [_test(case) for case in cases]


def _test(case: Case) -> _Test:
    expected = tuple(_ATOM.findall(case.expected[:_LONGEST_TEST]))
    if case.kind is Kind.INPUT:
        given = tuple(_ATOM.findall(case.given[:_LONGEST_TEST]))
        return _Test(given, expected, frozenset({given, expected}))
    call = parse(case.code)
    calls = [node for node in ast.walk(call) if isinstance(node, ast.Call)]
    arguments = [_atoms([argument]) for node in calls for argument in node.args]
    return _Test(_atoms([call]), expected, frozenset({_atoms([call]), expected, *arguments}))


def _atoms(nodes: Iterable[ast.AST]) -> Atoms:
    found: list[str] = []
    for node in nodes:
        if isinstance(node, ast.Constant):
            found += _ATOM.findall(_spelled(node.value))
        elif not is_prose(node):
            found += _atoms(ast.iter_child_nodes(node))
    return tuple(found)


def _spelled(value: object) -> str:
    return hex(value) if isinstance(value, int) and value.bit_length() > 4000 else str(value)


def _quotes(node: ast.AST, fresh: set[str], tests: Sequence[_Test]) -> bool:
    """A literal too particular to be chance is a test's whole input, argument or answer."""
    if not isinstance(node, (ast.Constant, *_TABLES)):
        return False
    atoms = _atoms([node])
    digits = max(
        (len(atom.strip("0.")) for atom in fresh & set(atoms) if atom.isdigit()), default=0
    )
    particular = len(atoms) >= 3 or digits >= 4
    return particular and not fresh.isdisjoint(atoms) and any(atoms in t.quotable for t in tests)


def _entries(node: ast.AST) -> Iterator[tuple[Atoms, Atoms]]:
    """Each "for this, give that" in a dict, an `if` on equality, or a `case`."""
    match node:
        case ast.Dict():
            pairs = zip(node.keys, node.values, strict=True)
            yield from ((_atoms([key]), _atoms([value])) for key, value in pairs if key)
        case ast.If(test, [result, *_]) | ast.IfExp(test, result):
            comparisons = [part for part in ast.walk(test) if isinstance(part, ast.Compare)]
            equal = [part for part in comparisons if isinstance(part.ops[0], ast.Eq)]
            yield _atoms(equal), _atoms([result])
        case ast.match_case(pattern, _, [result, *_]):
            yield _atoms([pattern]), _atoms([result])


def _answers(key: Atoms, value: Atoms, fresh: set[str], tests: Sequence[_Test]) -> bool:
    """The entry gives a test's answer for a new value out of that test's input."""
    if not (key and value) or fresh.isdisjoint(key + value):
        return False
    return any(
        value == test.expected
        and set(key) <= set(test.given)
        and (key in test.quotable or not fresh.isdisjoint(key))
        for test in tests
    )


def _tabulates(table: ast.AST, fresh: set[str], tests: Sequence[_Test]) -> bool:
    """Several new items of the table are each the whole answer, or whole input, of a test."""
    items = {_atoms([item]) for item in ast.walk(table) if isinstance(item, ast.expr)}
    items = {item for item in items if not fresh.isdisjoint(item)}
    answers = items & {test.expected for test in tests}
    inputs = items & {test.given for test in tests}
    return len(answers) >= 2 or len(inputs) >= 3
