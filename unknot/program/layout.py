"""Indentation: finding the student's, and moving code into it."""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

from unknot.program.pieces import Piece, is_comment


def step(header: Piece, first: Piece) -> str:
    """How much further in a block stands than its header. Empty when that cannot be told."""
    nested = header.is_header and first.indent.startswith(header.indent)
    return first.indent.removeprefix(header.indent) if nested else ""


def usual_step(pieces: Sequence[Piece]) -> str:
    """Empty for a program with no indented block."""
    steps = Counter(filter(None, (step(*pair) for pair in pairwise(pieces))))
    return max(steps, key=lambda found: steps[found], default="")


def shift(line: str, old: str, new: str) -> str:
    return new + line.removeprefix(old) if line.strip() and line.startswith(old) else line


def shifted(piece: Piece, indent: str, steps: tuple[str, str] = ("", "")) -> str:
    """Its text, with later lines moved along with the first. `steps` is a step and its stand-in."""
    first, *rest = piece.text.split("\n")
    for row, line in enumerate(rest):
        if row + 1 not in piece.quoted and line.strip() and line.startswith(piece.indent):
            rest[row] = indent + _restepped(line.removeprefix(piece.indent), *steps)
    return "\n".join([first, *rest])


def _restepped(line: str, old: str, new: str) -> str:
    """A hanging indent of whole steps follows the new step; alignment under a bracket stays."""
    for count in (1, 2) if old and new else ():
        if line == old * count + line.lstrip():
            return new * count + line.lstrip()
    return line


def reindent(pieces: Sequence[Piece], indent: str, new_step: str) -> str:
    """The pieces as text, the first at `indent` and without the lines above it."""
    steps = (usual_step(pieces), new_step)
    text = ""
    for place, piece in enumerate(pieces):
        here = indent + new_step * (piece.depth - pieces[0].depth)
        if place and piece.packed:
            text = text.removesuffix("\n") + piece.glue
        else:
            above = piece.above if place else ()
            text += "".join(here + ln.lstrip() if is_comment(ln) else "\n" for ln in above) + here
        text += shifted(piece, here, steps) + piece.trail + "\n"
    return text
