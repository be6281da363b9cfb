"""The wrong name: misspelt, never defined or imported, or just another variable."""

import ast
import re
import sys
from collections.abc import Iterable, Iterator

from rapidfuzz import process
from rapidfuzz.distance import OSA

from unknot.course.assignment import Kind
from unknot.repair.rules.program import BuggyProgram, Mutant
from unknot.repair.text.naming import renamed
from unknot.repair.text.outline import Line

_METHODS = sorted({m for kind in (str, list, dict, set) for m in dir(kind) if m[0] != "_"})
_RELATED = [
    group.split()
    for group in (
        "min max",
        "int float str eval",
        "list tuple set sorted",
        "any all",
        "sum len",
        "append extend add",
        "remove pop",
        "upper lower",
        "find index count",
        "keys values items",
        "sort reverse",
        "strip split",
    )
]
_LOOKALIKES = {"1": ("i", "l", "I"), "0": ("o", "O")}
_PYTHON_2 = {"raw_input": "input", "xrange": "range", "long": "int"}
_MATH = frozenset({"sqrt", "pi", "floor", "ceil", "sin", "cos", "radians", "factorial", "gcd"})


def mutants(program: BuggyProgram) -> Iterator[Mutant]:
    for node, _ in program.expressions:
        if isinstance(node, ast.Name):
            yield from _name(program, node)
        elif isinstance(node, ast.Subscript) and program.text(node.value) in _LOOKALIKES:
            digit = program.text(node.value)
            for name in (n for n in program.variables_at(node.lineno) if n in _LOOKALIKES[digit]):
                yield Mutant(0.5, node.lineno, re.sub(rf"\b{digit}(?=\[)", name, program.code))
        elif isinstance(node, ast.Attribute):
            close = () if node.attr in _METHODS else _closest(node.attr, _METHODS)
            for new in (*close, *_related(node.attr)):
                yield program.put(1.5, node, f"{program.atom(node.value)}.{new}")
    yield from _respelt(program)
    yield from _called_by_tests(program)


def _name(program: BuggyProgram, node: ast.Name) -> Iterator[Mutant]:
    own, row = program.variables_at(node.lineno), node.lineno
    if node.id not in program.known:
        meant = [_PYTHON_2.get(node.id, node.id), *_closest(node.id, sorted(program.known)), *own]
        for rank, new in enumerate(dict.fromkeys(meant)):
            yield Mutant(0.5 + rank / 10, row, renamed(program.code, {node.id: new}))
        yield program.put(1.5, node, repr(node.id))
        yield from _defined(program, node)
    elif node.id in own:
        yield from (program.put(1.8, node, new) for new in own if new != node.id)
    else:
        yield from (program.put(1.8, node, new) for new in _related(node.id))
        if node.id in (names := [function.name for function in program.functions]):
            yield from (program.put(1.8, node, new) for new in names if new != node.id)


def _defined(program: BuggyProgram, node: ast.Name) -> Iterator[Mutant]:
    """An import or a first value, at the top of the program or of the function."""
    outline = program.outline
    texts = {f"import {node.id}": 0.4} if node.id in sys.stdlib_module_names else {}
    texts |= {f"from math import {node.id}": 0.4} if node.id in _MATH else {}
    heads = (n for n, line in enumerate(outline.lines) if line.row < node.lineno)
    inside = (n for n in heads if outline.lines[n].words[0] == "def")
    home = max(
        (n + 1 for n in inside if outline.lines[outline.end(n) - 1].last_row >= node.lineno),
        default=0,
    )
    at = 0 if texts or home == len(outline.lines) else home
    texts = texts or {f"{node.id} = {value}": 0.9 for value in ("[]", "0", "{}", '""')}
    first = outline.lines[at]
    for text, cost in texts.items():
        lines = [Line(text, first.depth, above=first.above), first._replace(above="")]
        yield Mutant(cost, node.lineno, outline.spliced(at, at + 1, lines))


def _respelt(program: BuggyProgram) -> Iterator[Mutant]:
    """Every unknown name at once, since mending one only moves the crash to the next."""
    used = {node.id for node, _ in program.expressions if isinstance(node, ast.Name)}
    known = sorted(program.known)
    meant = {name: new for name in used - program.known for new in _closest(name, known)[:1]}
    if len(meant) > 1:
        yield Mutant(0.5, 0, renamed(program.code, meant))


def _called_by_tests(program: BuggyProgram) -> Iterator[Mutant]:
    called = (test.given.partition("(")[0] for test in program.shown if test.kind is Kind.CALL)
    for name in dict.fromkeys(called):
        for function in program.functions if name not in program.known else ():
            yield Mutant(0.3, 0, renamed(program.code, {function.name: name}))


def _closest(name: str, known: Iterable[str]) -> list[str]:
    found = process.extract(
        name, list(known), scorer=OSA.normalized_similarity, processor=str.lower, limit=2
    )
    return [match for match, score, _ in found if score >= 0.5]


def _related(name: str) -> list[str]:
    return [other for group in _RELATED if name in group for other in group if other != name]
