"""Makes a model's candidate the student's again: their text, comments, names and layout."""

import ast
import copy
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import cast

from unknot.change.alignment import Alignment
from unknot.change.docstrings import restore_docstrings
from unknot.change.literals import respell
from unknot.change.renames import undo_renames
from unknot.change.writer import Writer
from unknot.core.errors import SourceError
from unknot.core.source import parse
from unknot.core.unparsing import unparse
from unknot.program.layout import usual_step
from unknot.program.nodes import FUNCTIONS, blocks, is_prose
from unknot.program.pieces import Piece, ProgramText, ended, read
from unknot.program.scopes import parameters


def restore(original: str, candidate: str) -> str:
    """The candidate's program in the student's writing. docs/style.md says what comes back.

    Never raises. A candidate that does not compile gives `original`.
    """
    try:
        renamed = undo_renames(original, candidate)
    except SourceError:
        return original
    except ValueError:  # `ast.dump` refuses to print an integer of thousands of digits
        return candidate
    with suppress(SourceError, ValueError):
        wanted = meaning(renamed)
        if wanted == meaning(original):
            return original
        text = rewrite(read(original), read(respell(original, renamed)))
        if ended(original) != original:
            text = text.removesuffix("\n")
        if meaning(text) == wanted:
            return text
    return renamed


def meaning(code: str) -> str:
    """Equal for programs that differ only in layout, comments, docstrings and signatures' types."""
    tree = parse(code)
    for node in ast.walk(tree):
        _drop_annotations(node)
        for block in blocks(node):
            block[:] = [statement for statement in block if not is_prose(statement)]
            block += [] if block or node is tree else [ast.Pass()]
    return ast.dump(tree)


def rewrite(before: ProgramText, after: ProgramText) -> str:
    """`after` in the writing of `before`, with a final newline."""
    old = before.pieces
    new = restore_docstrings(old, _nested_again(old, _with_signatures(old, after.pieces)))
    return Writer(Alignment(old, new), before.ending, usual_step(after.pieces)).text()


def _drop_annotations(node: ast.AST) -> None:
    if isinstance(node, FUNCTIONS):
        node.returns = None
        for parameter in parameters(node):
            parameter.annotation = None


def _unannotated(piece: Piece) -> Piece:
    node = copy.copy(cast(ast.FunctionDef, piece.node))
    node.args, node.body, node.decorator_list = copy.deepcopy(node.args), [ast.Pass()], []
    _drop_annotations(node)
    text = unparse(node).rpartition("\n")[0]
    bare = replace(piece, node=node, text=text, inner=(), quoted=frozenset())
    return piece if bare.key == piece.key else bare


def _with_signatures(old: Sequence[Piece], new: Sequence[Piece]) -> list[Piece]:
    """Each function has the annotations that the student gave it, and no others."""
    own = {(p.scope, _unannotated(p).key): p for p in old if p.keyword == "def"}
    written = {(piece.scope, piece.key) for piece in old}
    pieces = list(new)
    for place, piece in enumerate(new):
        if piece.keyword == "def" and (piece.scope, piece.key) not in written:
            bare = _unannotated(piece)
            pieces[place] = replace(own.get((piece.scope, bare.key), bare), depth=piece.depth)
    return pieces


def _nested_again(old: Sequence[Piece], new: list[Piece]) -> list[Piece]:
    """An unchanged `if` that the student wrote under `else:` goes back there from its `elif`."""
    nested = _ifs_under_else(old)
    pieces: list[Piece] = []
    open_until: list[int] = []
    for piece in new:
        open_until = [end for end in open_until if piece.rows.start < end]
        if nested and piece.keyword == "elif" and ast.dump(piece.node) in nested:
            pieces.append(
                Piece(piece.node, "else", piece.depth + len(open_until), piece.scope, "else:")
            )
            open_until.append(vars(piece.node)["end_lineno"])
            piece = replace(piece, keyword="if", text=piece.text.removeprefix("el"))
        pieces.append(replace(piece, depth=piece.depth + len(open_until)) if open_until else piece)
    return pieces


def _ifs_under_else(pieces: Sequence[Piece]) -> set[str]:
    parents = [p.node for p in pieces if p.keyword == "else" and isinstance(p.node, ast.If)]
    nested = {ast.dump(parent.orelse[0]) for parent in parents if len(parent.orelse) == 1}
    return nested - {ast.dump(piece.node) for piece in pieces if nested and piece.keyword == "elif"}
