"""This loop reads lines until reading fails. `for line in sys.stdin` stops at the end of the input
by itself, with no `try` and no `break`.
"""

import ast
from collections.abc import Iterator

from unknot.program.nodes import nodes_of
from unknot.refactor.rules.edits import Block, Edit, Import, Part, Replace
from unknot.refactor.rules.subject import Subject


def find(program: Subject, loop: ast.While) -> Iterator[Edit]:
    if not program.fits(loop.test, "True", "1") or loop.orelse:
        return
    match loop.body:
        case [ast.Try([ast.Assign() as first, *rest], [handler], orelse, []), *after]:
            reads = [call for call in nodes_of(first, ast.Call) if program.fits(call, "input()")]
            tried = [c.func for c in nodes_of([first, *rest], ast.Call) if c not in reads]
            if len(reads) != 1:
                return
            read = reads[0]
            is_all = not rest and first.value is read
            if _only_ends(program, handler, is_all) and not _may_read(program, tried):
                stdin, imports = _stdin(program, loop)
                line = program.fresh("line", "text")
                text = line if _ignores_newline(program, read) else _stripped(program, line)
                body: list[Part] = [program.written(first, {read: text}), *rest, *orelse, *after]
                yield [Replace([loop], [Block(f"for {line} in {stdin}", body)]), *imports]


def _only_ends(program: Subject, handler: ast.ExceptHandler, only_reads: bool) -> bool:
    """A bare `except` also ends the loop on a line that cannot be converted."""
    is_eof = program.fits(handler.type, "EOFError") if handler.type else only_reads
    return is_eof and isinstance(handler.body[0], ast.Break)


def _may_read(program: Subject, called: list[ast.expr]) -> bool:
    """Whether something else that is tried can meet the end of the input."""
    return any(
        isinstance(each, ast.Name) and (each.id == "input" or program.is_shadowed(each))
        for each in called
    )


def _stdin(program: Subject, loop: ast.While) -> tuple[str, list[Import]]:
    name, imports = program.imported("sys", "stdin", loop)
    if imports and program.fresh("sys") == "sys":
        return "sys.stdin", [Import("import sys")]
    return name, imports


def _ignores_newline(program: Subject, read: ast.Call) -> bool:
    parent = program.parent[read]
    call = program.parent[parent] if isinstance(parent, ast.Attribute) else parent
    uses = ("int(X)", "float(X)", "X.split()", "X.strip()", "X.rstrip()")
    return program.fits(call, *uses)


def _stripped(program: Subject, line: str) -> str:
    newline = program.quoted("\n")
    return f"{line}.rstrip({newline})"
