"""Makes a model's candidate the student's again: their text, comments, names and layout."""

import ast
import copy
from collections.abc import Sequence
from dataclasses import replace
from itertools import takewhile

from unknot.analysis.alignment import Alignment
from unknot.analysis.comments import Comments, Margins
from unknot.analysis.docstrings import restore_docstrings
from unknot.analysis.layout import shifted, step, usual_step
from unknot.analysis.pieces import FUNCTIONS, Piece, Program, is_prose, read
from unknot.analysis.renames import undo_renames
from unknot.analysis.scopes import parameters
from unknot.core.errors import SourceError
from unknot.core.source import parse


def restore(original: str, candidate: str) -> str:
    """The candidate's program in the student's writing. docs/style.md says what comes back.

    Never raises. A candidate that does not compile gives `original`.
    """
    try:
        renamed = undo_renames(original, candidate)
        before, after = read(original), read(renamed)
    except SourceError:
        return original
    wanted = meaning(renamed)
    if wanted == meaning(original):
        return original
    text = rewrite(before, after)
    text = text if original.endswith("\n") or not original else text.removesuffix("\n")
    try:
        return text if meaning(text) == wanted else renamed
    except SourceError:
        return renamed


def meaning(code: str) -> str:
    """Equal for programs that differ only in layout, comments, docstrings and signatures' types."""
    tree = parse(code)
    for node in ast.walk(tree):
        _drop_annotations(node)
        for field in ("body", "orelse", "finalbody"):
            if (block := getattr(node, field, None)) and isinstance(block, list):
                block[:] = [statement for statement in block if not is_prose(statement)]
                block += [] if block or node is tree else [ast.Pass()]
    return ast.dump(tree)


def rewrite(before: Program, after: Program) -> str:
    old = before.pieces
    new = restore_docstrings(old, _nested_again(old, _with_signatures(old, after.pieces)))
    alignment = Alignment(old, new)
    steps = (usual_step(after.pieces), usual_step(old) or usual_step(after.pieces) or "    ")
    indents = _indents(alignment, steps[1])
    margins = Comments(alignment, before.ending, indents).margins
    glued = _glued(alignment, margins)
    spellings = {piece.key: piece for piece in old if not piece.inner}
    out: list[str] = []
    for place, piece in enumerate(new):
        own = (
            old[alignment.origin[place]] if place in alignment.origin else spellings.get(piece.key)
        )
        if own and place in glued:
            out[-1] = own.glue
        else:
            out += [*margins[place].closing, *_spacing(alignment, place, margins[place], out)]
            out += [*margins[place].above, indents[place]]
        text = _as_written(own, piece, indents[place]) if own else None
        out += [text or shifted(_uncommented(piece), indents[place], steps)]
        out += [margins[place].trail + "\n"]
    return "".join(out + margins[len(new)].closing + margins[len(new)].above)


def _drop_annotations(node: ast.AST) -> None:
    if isinstance(node, FUNCTIONS):
        node.returns = None
        for parameter in parameters(node):
            parameter.annotation = None


def _unannotated(piece: Piece) -> Piece:
    node = copy.copy(piece.node)
    assert isinstance(node, FUNCTIONS)
    node.args, node.body, node.decorator_list = copy.deepcopy(node.args), [ast.Pass()], []
    _drop_annotations(node)
    text = ast.unparse(node).rpartition("\n")[0]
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
    chained = {piece.node for piece in old if piece.keyword == "elif"}
    parents = [p.node for p in old if p.keyword == "else" and isinstance(p.node, ast.If)]
    nested = {ast.dump(n.orelse[0]) for n in parents if len(n.orelse) == 1}
    nested -= {ast.dump(node) for node in chained} if nested else set()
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


def _indents(alignment: Alignment, usual: str) -> list[str]:
    """A block that the student wrote keeps its own step, even an odd one."""
    old, levels, indents = alignment.old, [""], []
    for place, piece in enumerate(alignment.new):
        del levels[piece.depth + 1 :]
        indents.append(levels[-1])
        if piece.is_header:
            was = alignment.origin.get(place)
            if was is None and not (heir := alignment.origin.get(place + 1)) is None:
                was = heir - 1 if heir else None
            levels.append(levels[-1] + ((was is not None and step(*old[was : was + 2])) or usual))
    return indents


def _glued(alignment: Alignment, margins: dict[int, Margins]) -> set[int]:
    """Pieces that stay on the line of the piece before, as the student had them."""
    old, new = alignment.old, alignment.new
    glued = {
        now
        for was, now in alignment.kept.items()
        if old[was].glue
        and alignment.kept.get(was - 1) == now - 1
        and new[now].depth == new[now - 1].depth + new[now - 1].is_header
        and not (margins[now].above or margins[now].closing or margins[now - 1].trail)
    }
    for first in [place for place in glued if new[place - 1].is_header]:
        block = takewhile(lambda p: new[p].depth >= new[first].depth, range(first, len(new)))  # noqa: B023
        if not glued.issuperset(block):
            glued.remove(first)
    return glued


def _spacing(alignment: Alignment, place: int, margins: Margins, out: list[str]) -> list[str]:
    """The candidate's blank lines stay only around the imports and definitions that it added."""
    new = alignment.new
    if not place or margins.closing or (margins.above and not margins.above[0].strip()):
        return []
    piece, previous = new[place], new[place - 1]
    known = {alignment.old[was].scope for was in (alignment.origin.get(place),) if was is not None}
    borders = piece.scope != previous.scope and not all(
        any(old.scope == scope for old in alignment.old) for scope in (piece.scope, previous.scope)
    )
    imports = [isinstance(p.node, ast.Import | ast.ImportFrom) for p in (previous, piece)]
    first = alignment.origin.get(place) == 0 or not known
    after_import = imports == [True, False] and place - 1 not in alignment.origin and first
    blanks = takewhile(lambda line: not line.strip(), piece.above)
    return ["\n" for _ in blanks] if borders or after_import else []


def _as_written(own: Piece, piece: Piece, indent: str) -> str:
    text = shifted(own, indent)
    return piece.keyword + text.removeprefix(own.keyword) if own.keyword != piece.keyword else text


def _uncommented(piece: Piece) -> Piece:
    rows: list[str | None] = list(piece.text.split("\n"))
    for row, comment in piece.inner:
        rows[row] = (rows[row] or "").removesuffix(comment).rstrip() or None
    kept = [(row, line) for row, line in enumerate(rows) if line is not None]
    quoted = frozenset(now for now, (row, _) in enumerate(kept) if row in piece.quoted)
    return replace(piece, text="\n".join(line for _, line in kept), inner=(), quoted=quoted)
