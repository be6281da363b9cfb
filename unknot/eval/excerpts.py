"""A few lines of a student's program that can be shown to the whole class."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import takewhile
from textwrap import dedent

from rapidfuzz.distance import Indel

from unknot.importers.lookup import ImportLookup
from unknot.importers.names import PSEUDONYM, StudentNames, spellings
from unknot.importers.prose import names_somebody
from unknot.importers.records import Person
from unknot.program.shapes import bare

MOST_LINES = 24
_CONTEXT = 2


@dataclass(frozen=True)
class Excerpt:
    """It has no comments and no docstrings."""

    assignment: str
    before: str
    after: str
    """Empty for a mistake to which no fix is known."""
    note: str = ""
    """What went wrong."""


def around_change(assignment: str, before: str, after: str) -> Excerpt:
    old, new = (bare(code).split("\n") for code in (before, after))
    edits = Indel.opcodes(old, new).as_list()
    changed = [edit[1:] for edit in edits if edit[0] != "equal"] or [(0, len(old), 0, len(new))]
    (old_start, _, new_start, _), (_, old_end, _, new_end) = changed[0], changed[-1]
    below = [*takewhile(lambda row: not row.endswith(":"), old[old_end : old_end + _CONTEXT])]
    sides = (
        old[max(0, old_start - _CONTEXT) : old_end] + below,
        new[max(0, new_start - _CONTEXT) : new_end] + below,
    )
    return Excerpt(assignment, *(dedent("\n".join(side)) for side in sides))


def around_line(assignment: str, code: str, line: int | None, note: str) -> Excerpt:
    """With no line, the whole program."""
    rows = bare(code).split("\n")
    if line and len(rows) > 4 * _CONTEXT:
        place = len(bare("\n".join(code.split("\n")[:line])).split("\n"))
        rows = rows[max(0, place - 3 * _CONTEXT) : place + _CONTEXT]
    return Excerpt(assignment, dedent("\n".join(rows)), "", note)


class NameFinder:
    """Knows the people of the course's imports, and any others that it is given."""

    def __init__(self, lookup: ImportLookup, others: Collection[str] = ()) -> None:
        self._lookup = lookup
        self._others = {each for name in others for each in spellings(Person(name, name))}

    def finds_in(self, text: str, author: str) -> bool:
        """The author's first name is enough. Of anyone else, it takes a whole name or an id."""
        people = self._lookup.people(author) or [Person(author, author)]
        names = StudentNames.of(people, "?", self._roster)
        return bool(re.search(PSEUDONYM, text)) or names_somebody(text, names)

    def _roster(self, words: Sequence[str]) -> dict[str, str]:
        return self._lookup.roster(words) | dict.fromkeys(self._others.intersection(words), "?")
