"""Putting back the names that an import took out of a program."""

import re
from collections.abc import Iterator

from rapidfuzz.distance import Indel

from unknot.core.source import BOM, Source, lines
from unknot.importers.names import PSEUDONYM
from unknot.importers.program_text import PartKind, logical_lines
from unknot.importers.programs import decode_program


class RestoredProgram:
    """A program as it was handed in, and any text about it in the student's own words."""

    def __init__(self, stored: Source, data: bytes | None = None) -> None:
        """`data` is the file as it was handed in, if the import changed it."""
        self._stored = self.source = stored
        self._pieces: dict[str, str] = {}
        if data is not None:
            text, encoding = decode_program(data)
            mark = BOM if encoding.endswith("-sig") else ""
            self.source = Source(mark + text, encoding.removesuffix("-sig"))
            pairs = _pieces(stored.code, self.source.code)
            self._pieces = {old: new for old, new in pairs if re.search(PSEUDONYM, old)}
        longest_first = map(re.escape, sorted(self._pieces, key=len, reverse=True))
        self._known = re.compile(rf"(?<!\w)(?:{'|'.join(longest_first) or '(?!)'})(?!\w)")

    def text(self, text: str) -> str:
        """For a diff, a lesson or a message."""
        return self._known.sub(lambda found: self._pieces[found[0]], text)

    def version(self, code: str) -> str:
        """A later version of the stored program, as the student would have saved it."""
        stored, own, given = lines(self._stored.code), lines(self.source.code), lines(code)
        edited = [self.text(line) for line in given]
        if len(stored) == len(own):
            for block in Indel.editops(stored, given).as_matching_blocks():
                edited[block.b : block.b + block.size] = own[block.a : block.a + block.size]
        return self.source.as_saved("".join(edited))


def _pieces(stored: str, own: str) -> Iterator[tuple[str, str]]:
    """Lines, comments and identifiers. Identifiers come last, so that they win over a comment."""
    yield from zip(map(str.strip, lines(stored)), map(str.strip, lines(own)), strict=False)
    comments = (map(str.strip, _parts(code, PartKind.COMMENT)) for code in (stored, own))
    yield from zip(*comments, strict=False)
    old, new = (re.findall(r"\w+", " ".join(_parts(code, PartKind.CODE))) for code in (stored, own))
    if len(old) == len(new):
        yield from zip(old, new, strict=True)


def _parts(code: str, kind: PartKind) -> Iterator[str]:
    return (part.text for line in logical_lines(code) for part in line.parts if part.kind is kind)
