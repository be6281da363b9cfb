"""Finishing a new statement: its brackets, and line breaks if it is too long."""

import ast
from itertools import pairwise

from unknot.core.errors import SourceError
from unknot.core.source import lines
from unknot.program.layout import usual_step
from unknot.program.nodes import COMPREHENSIONS
from unknot.program.pieces import read
from unknot.refactor.rules.brackets import settle
from unknot.refactor.rules.subject import Subject

MAX_COLUMNS = 100
_FUNCTION = "def f():\n "
"""A statement is parsed under this header, since `return` needs a function around it."""


def settled_line(line: str) -> str:
    """With only the brackets that it needs."""
    return settle(_FUNCTION + line).removeprefix(_FUNCTION)


def wrapped(line: str, room: int, indent: str) -> str:
    """`line` with what its last brackets hold on lines of its own, a clause a line if need be."""
    if len(line) <= room or "\n" in line:
        return line
    try:
        program = Subject(_FUNCTION + line)
    except SourceError:
        return line
    kinds = (*COMPREHENSIONS, ast.Dict, ast.List)
    parts: list[ast.expr] = program.places(*kinds)
    if not parts:
        return line
    if isinstance(parts[0], ast.Dict | ast.List):
        return _one_item_a_line(program, parts[0], indent)
    start, end = program.spans.of(parts[0])
    code = program.code
    cuts = [start + 1, end - 1]
    if end - start + len(indent) > room:
        for clause in vars(parts[0])["generators"]:
            cuts.append(code.rindex("for", 0, program.spans.of(clause.target)[0]))
            cuts += [code.rindex("if", 0, program.spans.of(test)[0]) for test in clause.ifs]
    cuts.sort()
    inner = [indent + code[first:last].strip() for first, last in pairwise(cuts)]
    return "\n".join([code[len(_FUNCTION) : start + 1], *inner, code[end - 1 :]])


def with_long_lines_wrapped(code: str, own: str) -> str:
    """Lines that are in `own` stay as they are. Raises `SourceError`."""
    rows, kept, pieces = lines(code), set(map(str.strip, lines(own))), read(code).pieces
    for piece in reversed(pieces):
        is_plain = len(piece.rows) == 1 and not (piece.keyword or piece.packed)
        if is_plain and piece.text not in kept:
            new = wrapped(piece.text, MAX_COLUMNS - len(piece.indent), usual_step(pieces) or "    ")
            at = piece.rows.start
            rows[at] = rows[at].replace(piece.text, new.replace("\n", f"\n{piece.indent}"), 1)
    return "".join(rows)


def _one_item_a_line(program: Subject, table: ast.Dict | ast.List, indent: str) -> str:
    start, end = program.spans.of(table)
    if isinstance(table, ast.Dict):
        entries = zip(table.keys, map(program.written, table.values), strict=True)
        items = [
            f"{program.written(key)}: {value}" if key else f"**{value}" for key, value in entries
        ]
    else:
        items = [program.written(item) for item in table.elts]
    lines = (f"{indent}{item}," for item in items)
    return "\n".join([program.code[len(_FUNCTION) : start + 1], *lines, program.code[end - 1 :]])
