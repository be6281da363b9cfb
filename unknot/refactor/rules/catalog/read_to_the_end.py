"""This loop reads lines until reading fails. `for line in sys.stdin` stops at the end of the input
by itself, with no `try` and no `break`.
"""

import ast
from collections.abc import Iterator

from unknot.refactor.rules.edits import Block, Edit, Import, Piece, Replace
from unknot.refactor.rules.imports import imported
from unknot.refactor.rules.program import Program, walk


def find(program: Program, loop: ast.While) -> Iterator[Edit]:
    if program.match(loop.test, "True", "1") is None or loop.orelse:
        return
    match loop.body:
        case [ast.Try([ast.Assign() as first, *rest], [handler], orelse, []), *after]:
            reads = [n for n in walk(first) if program.match(n, "input()") is not None]
            tried = [node for node in walk([first, *rest]) if node not in reads]
            if len(reads) != 1 or not isinstance(read := reads[0], ast.Call):
                return
            is_all = not rest and first.value is read
            if _only_ends(program, handler, is_all) and not _may_read(program, tried):
                stdin, imports = _stdin(program, loop)
                line = program.fresh("line", "text")
                text = line if _ignores_newline(program, read) else _stripped(program, line)
                body: list[Piece] = [program.written(first, {read: text}), *rest, *orelse, *after]
                yield [Replace([loop], [Block(f"for {line} in {stdin}", body)]), *imports]


def _only_ends(program: Program, handler: ast.ExceptHandler, only_reads: bool) -> bool:
    """A bare `except` also ends the loop on a line that cannot be converted."""
    is_eof = program.match(handler.type, "EOFError") is not None if handler.type else only_reads
    return is_eof and isinstance(handler.body[0], ast.Break)


def _may_read(program: Program, nodes: list[ast.AST]) -> bool:
    """Whether something else that is tried can meet the end of the input."""
    called = (node.func for node in nodes if isinstance(node, ast.Call))
    return any(
        isinstance(each, ast.Name) and (each.id == "input" or program.is_shadowed(each))
        for each in called
    )


def _stdin(program: Program, loop: ast.While) -> tuple[str, list[Import]]:
    name, imports = imported(program, "sys", "stdin", loop)
    if imports and program.fresh("sys") == "sys":
        return "sys.stdin", [Import("import sys")]
    return name, imports


def _ignores_newline(program: Program, read: ast.Call) -> bool:
    parent = program.parent[read]
    call = program.parent[parent] if isinstance(parent, ast.Attribute) else parent
    uses = ("int(X)", "float(X)", "X.split()", "X.strip()", "X.rstrip()")
    return program.match(call, *uses) is not None


def _stripped(program: Program, line: str) -> str:
    newline = program.quoted("\n")
    return f"{line}.rstrip({newline})"
