"""Strings have methods, such as `upper` and `replace`, and slices that work on the whole text.
There is no need to go through it one character at a time.
"""

import ast
from collections.abc import Iterator

from unknot.program.facts import facts
from unknot.program.nodes import is_literal
from unknot.refactor.rules.comprehensions import is_character, match_over
from unknot.refactor.rules.edits import Edit, Swap
from unknot.refactor.rules.loops import scans
from unknot.refactor.rules.preconditions import of_kind, settled, unless
from unknot.refactor.rules.subject import Subject

# `lower` is missing: in a whole Greek word, it gives the last sigma another form.
_REWRITES = {
    "''.join([X.upper() for X in S])": "{S}.upper()",
    "''.join([X for X in S if X != A])": "{S}.replace({A}, {nothing})",
    "''.join([B if X == A else X for X in S])": "{S}.replace({A}, {B})",
    "''.join([X if X != A else B for X in S])": "{S}.replace({A}, {B})",
}
_OF_EVERY_CHARACTER = ("isdigit", "isalpha", "isalnum", "isspace", "isnumeric", "isdecimal")


def find(program: Subject, node: ast.Call | ast.For) -> Iterator[Edit]:
    if isinstance(node, ast.For):
        yield from _reversed(program, node)
        return
    for pattern, form in _REWRITES.items():
        found = match_over(program, node, pattern)
        if found and all(is_literal(found[hole]) for hole in "AB" if hole in found):
            texts = {hole: program.text(value) for hole, value in found.items()}
            is_one = "A" not in found or is_character(program, found["A"])
            new = form.format(**texts, nothing=program.quoted(""))
            yield [Swap(node, new), of_kind(program, found["S"], str), unless(not is_one)]
    for method in _OF_EVERY_CHARACTER:
        # For an empty string `all` is true, and the method is false.
        if found := match_over(program, node, f"all([X.{method}() for X in S])"):
            is_full = settled(program, found["S"], facts(program, node))[0]
            new = f"{program.text(found['S'])}.{method}()"
            yield [Swap(node, new), of_kind(program, found["S"], str), unless(not is_full)]


def _reversed(program: Subject, loop: ast.For) -> Iterator[Edit]:
    for scan in scans(program, loop):
        found = program.match(scan.body, "T = E + T") if not scan.test else None
        start = scan.setup(found["T"], "''") if found and scan.is_item(found["E"]) else None
        if start and not scan.sees(start.targets[0]) and not scan.source.startswith("reversed("):
            yield scan.stored(start, f"{scan.source}[::-1]", of_kind(program, scan.collection, str))
