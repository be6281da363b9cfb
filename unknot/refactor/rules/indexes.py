"""Ranges of numbers, and the items that a loop looks up with them."""

import ast
from collections.abc import Sequence
from dataclasses import dataclass

from unknot.program.nodes import names, nodes_of
from unknot.refactor.rules.brackets import grouped
from unknot.refactor.rules.edits import Safety
from unknot.refactor.rules.patterns import occurrences, same
from unknot.refactor.rules.preconditions import not_negative, of_kind, unless
from unknot.refactor.rules.subject import Subject

ALL_INDEXES = ("range(len(S))", "range(0, len(S))")
BACKWARDS = ("range(len(S) - 1, -1, -1)", "reversed(range(len(S)))")


@dataclass(frozen=True)
class IndexRange:
    """The arguments of a `range` that counts up in ones. No start means zero."""

    start: ast.expr | None
    stop: ast.expr


def index_range(program: Subject, source: ast.expr) -> IndexRange | None:
    found = program.match(source, "range(B)", "range(0, B)", "range(0, B, 1)", "range(A, B)")
    return IndexRange(found.get("A"), found["B"]) if found else None


def range_from(start: str, stop: str) -> str:
    """A call of `range`, without a start of zero."""
    return f"range({stop})" if start == "0" else f"range({start}, {stop})"


def shifted(program: Subject, number: ast.expr, by: int) -> str:
    """The text of `number + by`, worked out as far as it goes."""
    match number:
        case ast.Constant(value=int(value)):
            return str(value + by)
        case ast.BinOp(left, ast.Add() | ast.Sub() as op, ast.Constant(value=int(value))):
            return shifted(program, left, by + (value if isinstance(op, ast.Add) else -value))
    text = program.text(number)
    return grouped(f"{text} {'+' if by > 0 else '-'} {abs(by)}") if by else text


def rounds(program: Subject, source: ast.expr) -> str | None:
    """How many numbers a range holds."""
    match index_range(program, source):
        case IndexRange(None, stop):
            return program.text(stop)
        case IndexRange(ast.Constant(value=int(start)), stop):
            return shifted(program, stop, -start)
    return None


def lookups(program: Subject, index: ast.expr, code: Sequence[ast.AST]) -> list[ast.Subscript]:
    """Each `something[index]` that `code` reads, where `something` stays the same throughout."""
    moving = program.changed(code) | names(index)
    return [
        node
        for node in nodes_of(code, ast.Subscript)
        if isinstance(node.ctx, ast.Load)
        and same(node.slice, index)
        and not names(node.value) & moving
        and program.is_pure(node.value)
    ]


def uses(variable: ast.expr, code: Sequence[ast.AST]) -> int:
    return len(occurrences(variable, code))


def within(program: Subject, sequence: ast.expr, indexes: IndexRange) -> Safety:
    """Whether a slice holds the items that these indexes look up.

    A slice counts a negative end from the back, and passes over what is missing in silence.
    """
    is_whole = program.fits(indexes.stop, "len(S)", "len(S) - 1", S=sequence)
    ends = [*filter(None, [indexes.start]), *([] if is_whole else [indexes.stop])]
    return min(
        of_kind(program, sequence, str, list, tuple),
        unless(not is_whole and program.is_guarded(sequence)),
        *(not_negative(program, end) for end in ends),
        Safety.SAFE,
    )


def sliced(program: Subject, sequence: ast.expr, indexes: IndexRange) -> str:
    """The part of `sequence` at these indexes."""
    stop = "" if program.fits(indexes.stop, "len(S)", S=sequence) else program.text(indexes.stop)
    start = program.text(indexes.start) if indexes.start else ""
    return program.text(sequence) + (f"[{start}:{stop}]" if start or stop else "")
