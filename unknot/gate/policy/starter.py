"""The lines of a program that came from the starter code. They may not change.

Starter code has gaps and need not compile, so this works on lines and not on syntax.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from operator import attrgetter

from rapidfuzz.distance import LCSseq

_STRING_OR_COMMENT = re.compile(
    r""" "{3}.*?"{3} | '{3}.*?'{3} | "(?:\\.|[^"\\\n])*" | '(?:\\.|[^'\\\n])*'
    | (?P<comment>\#[^\n]*)""",
    re.DOTALL | re.VERBOSE,
)
_EMPTY = re.compile(r"pass|\.\.\.|raiseNotImplemented.*")
_DUMMY = re.compile(r"""return(None|True|False|-?[0-9.]+|""|\[]|\{}|\(\))?""")
_TO_DO = re.compile(r"todo|fixme|your (code|solution|answer)|replace|fill in|change this", re.I)


@dataclass(frozen=True)
class CodeLine:
    text: str
    """With its indentation, and without its comment."""
    comment: str = ""

    @property
    def key(self) -> str:
        """The same after a formatter has been over the line."""
        return "".join(self.text.split()).replace("'", '"')


def given_lines(starter: str) -> list[CodeLine]:
    """The starter's code without the placeholders that students are meant to replace."""
    rows = code_lines(starter)
    around = zip([CodeLine(""), *rows], rows, [*rows[1:], CodeLine("")], strict=False)
    return [line for above, line, below in around if not _is_placeholder(above, line, below)]


def fixed_lines(starter: str, code: str) -> list[CodeLine]:
    """The lines of `code`, as they are there, that are the starter's."""
    ours = code_lines(code) if starter else []
    keys = ([line.key for line in each] for each in (given_lines(starter), ours))
    blocks = LCSseq.editops(*keys).as_matching_blocks()
    return [line for block in blocks for line in ours[block.b : block.b + block.size]]


def first_missing(
    fixed: Sequence[CodeLine], code: str, any_spacing: bool = False
) -> CodeLine | None:
    """`code` must have them all, in their order."""
    form = attrgetter("key" if any_spacing else "text")
    rest = map(form, code_lines(code))
    return next((line for line in fixed if form(line) not in rest), None)


def code_lines(code: str) -> list[CodeLine]:
    """Without blank lines, comments and docstrings, which the policy keeps anyway."""
    lines = []
    for _, parts in groupby(_parts(code), key=lambda part: part[0]):
        texts, comments = zip(*(part[1:] for part in parts), strict=True)
        text = "".join(texts).rstrip()
        if text and not re.fullmatch(r"\s*[rRuU]?(\"{3}|'{3}).*\1", text, re.DOTALL):
            lines.append(CodeLine(text, "".join(comments)))
    return lines


def _parts(code: str) -> Iterator[tuple[int, str, str]]:
    """Pieces of code and comments, numbered by line. A long string stays on its first line."""
    row = done = 0
    for found in [*_STRING_OR_COMMENT.finditer(code), None]:
        for place, text in enumerate(code[done : found.start() if found else None].split("\n")):
            row += bool(place)
            yield row, text, ""
        if found:
            yield (row, "", found[0]) if found["comment"] else (row, found[0], "")
            done = found.end()


def _is_placeholder(above: CodeLine, line: CodeLine, below: CodeLine) -> bool:
    if _EMPTY.fullmatch(line.key) or _TO_DO.search(line.comment):
        return True
    opens = above.key.endswith(":") and re.match(r"\s*(def |async def |\))", above.text)
    is_whole_body = (opens or _EMPTY.fullmatch(above.key)) and _depth(below) < _depth(line)
    return bool(is_whole_body and _DUMMY.fullmatch(line.key))


def _depth(line: CodeLine) -> int:
    return len(line.text) - len(line.text.lstrip())
