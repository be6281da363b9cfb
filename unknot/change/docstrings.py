"""Swaps a candidate's docstrings, and strings used as comments, for the student's."""

import ast
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import islice

from unknot.change.alignment import Alignment
from unknot.program.pieces import CLAUSES, Piece, block_end

_MAX_LOOK_BACK = 5


def restore_docstrings(old: Sequence[Piece], new: Sequence[Piece]) -> list[Piece]:
    code = [piece for piece in new if not piece.is_prose]
    alignment = Alignment([piece for piece in old if not piece.is_prose], code)
    inserted: dict[int, list[Piece]] = defaultdict(list)
    previous = -1
    for piece in old:
        if piece.is_prose:
            place, depth = _place(alignment, previous, piece)
            inserted[place].append(replace(piece, depth=depth))
        else:
            previous += 1
    merged = []
    for place in range(len(code) + 1):
        merged += sorted(inserted[place], key=lambda piece: -piece.depth) + code[place : place + 1]
    return _without_empty_blocks(merged)


def _place(alignment: Alignment, previous: int, prose: Piece) -> tuple[int, int]:
    """Where in the new code `prose` goes, and how deep. It came after old piece `previous`."""
    old, new = alignment.old, alignment.new
    if previous < 0 or not new:
        return 0, 0
    if old[previous].depth < prose.depth and (header := _header(alignment, previous)) is not None:
        return header + 1, new[header].depth + 1
    following = previous + 1
    if following < len(old) and old[following].depth == prose.depth:
        anchor = alignment.anchor(following)
        if not anchor.follows and new[anchor.place].keyword not in (*CLAUSES, "case"):
            place = anchor.place
            while place and new[place - 1].keyword == "@":
                place -= 1
            return place, new[place].depth
    return place_after(alignment, previous, prose.depth, whole_statement=True)


def _header(alignment: Alignment, was: int) -> int | None:
    """The header that old header `was` became, if it is still one."""
    piece = alignment.old[was]
    if piece.keyword in ("def", "class") and was not in alignment.kept:
        same = (piece.keyword, piece.scope)
        return next((j for j, p in enumerate(alignment.new) if (p.keyword, p.scope) == same), None)
    return alignment.kept.get(was)


def place_after(
    alignment: Alignment, previous: int, depth: int, whole_statement: bool = False
) -> tuple[int, int]:
    """The new place and depth of what stood at `depth` after old piece `previous`."""
    old, new = alignment.old, alignment.new
    sibling = _nearest_kept(alignment, previous, depth)
    anchor = alignment.anchor(sibling).place
    if anchor < 0:
        return 0, 0
    is_inside = old[sibling].depth < depth and _takes_statements(new[anchor])
    if depth:
        depth = new[anchor].depth + 1 if is_inside else new[anchor].depth
    place = block_end(new, max(anchor, alignment.anchor(previous).place), depth)
    while whole_statement and place < len(new) and _continues(new, place, depth):
        place = block_end(new, place, depth)
    last = new[place - 1]
    return place, min(depth, last.depth + 1 if _takes_statements(last) else last.depth)


def _nearest_kept(alignment: Alignment, previous: int, depth: int) -> int:
    """The nearest earlier statement of its block that the new code keeps, or else the header."""
    old = alignment.old
    outer = (was for was in range(previous, -1, -1) if old[was].depth <= depth)
    near = list(islice(outer, _MAX_LOOK_BACK))
    return next((w for w in near if old[w].depth < depth or alignment.anchor(w).merged), near[0])


def _takes_statements(piece: Piece) -> bool:
    return piece.is_header and piece.keyword != "match"


def _continues(pieces: Sequence[Piece], place: int, depth: int) -> bool:
    piece = pieces[place]
    return piece.depth == depth and (piece.keyword in CLAUSES or pieces[place - 1].keyword == "@")


def _without_empty_blocks(pieces: list[Piece]) -> list[Piece]:
    filled = []
    for place, piece in enumerate(pieces):
        filled.append(piece)
        if piece.is_header and block_end(pieces, place, piece.depth) == place + 1:
            filled.append(Piece(ast.Pass(), "", piece.depth + 1, piece.scope, "pass"))
    return filled
