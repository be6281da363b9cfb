"""Recognising people's names and ids in a line of text."""

import re
import unicodedata
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from unknot.importers.records import Person

PSEUDONYM = "s[0-9a-f]{12}"
Roster = Callable[[Sequence[str]], Mapping[str, str]]
"""From spellings to the pseudonyms of those who have them."""

_WORD = re.compile(r"(?:[^\W_]|[\u0300-\u036f])+")
_PIECE = re.compile(r"[A-Z]+(?![a-z])|[^\W\d_][^\W\d_A-Z]*|\d+")
_GAP = re.compile(r"[ \t,.'’_-]{0,3}")
_WORD_LIST = Path(__file__).with_name("ordinary_words.txt").read_text("utf-8")
_ORDINARY_WORDS = frozenset(re.sub("#.*", "", _WORD_LIST).split())
_LONGEST_NAME = 5
_SHORTEST_ID = 4
# A plain file's name counts as its author's, but these name nobody.
_GENERIC = re.compile(
    r"(main|sol|solution|submission|assignment|homework|hw|lab|problem|task|exercise|ex|final"
    r"|test|student|participant|group|team|accepted|wrong|answer|program|code|python|py|the|and"
    r"|for|of|q|v)\d{0,2}|\d{0,3}"
)


def fold(text: str) -> str:
    """Letters and digits only, without case or accents."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", text).casefold()))


def spellings(person: Person) -> set[str]:
    """Ways to write the whole of a name or id, folded."""
    found = set()
    for text in _labels(person):
        words = [fold(word) for word in _WORD.findall(text)]
        found.update(_rotations(words[:_LONGEST_NAME]))
        if len(words) > 2 and "@" not in text:  # without the middle names
            found.update(_rotations([words[0], words[-1]]))
    return {text for text in found if _is_telling(text)}


def _labels(person: Person) -> Iterator[str]:
    for text in (person.name, person.number, person.email, *person.aliases):
        if "/" not in text:  # a place in the export, which names nobody
            yield text.partition("@")[0]


def _is_telling(text: str) -> bool:
    return len(text) >= (_SHORTEST_ID if text.isascii() else 2) and not _GENERIC.fullmatch(text)


def _rotations(words: list[str]) -> list[str]:
    return ["".join(words[cut:] + words[:cut]) for cut in range(len(words))]


@dataclass(frozen=True)
class StudentNames:
    """The names to remove from one author's programs."""

    pseudonym: str
    whole: frozenset[str]
    parts: frozenset[str]
    roster: Roster
    are_names: bool
    """False if they come from a file's name, which may as well say what the program does."""

    @classmethod
    def of(cls, people: Collection[Person], pseudonym: str, roster: Roster) -> "StudentNames":
        whole, parts = set[str](), set[str]()
        for person in people:
            whole |= spellings(person)
            parts |= {fold(word) for text in _labels(person) for word in _WORD.findall(text)}
        telling = (part for part in parts if len(part) > 1 and not _GENERIC.fullmatch(part))
        are_names = all(" " in one.name or not one.from_file_name for one in people)
        return cls(pseudonym, frozenset(whole), frozenset(telling), roster, are_names)

    def replace(self, line: str, *, header: bool) -> str:
        """`line` with pseudonyms for names and ids. In a `header`, ordinary words count too."""
        if not line.isascii():  # Chinese and Japanese put no space around a name
            for name in sorted(filter(_is_ideographic, self.whole), key=len, reverse=True):
                line = line.replace(unicodedata.normalize("NFC", name), self.pseudonym)
        words = list(_WORD.finditer(line))
        is_lone = partial(self._is_part, words_in_line=len(words)) if header else self._is_unusual
        line = self._replace_runs(line, words, is_lone)
        return _WORD.sub(lambda word: self._in_compound(word[0]), line)

    def in_identifier(self, name: str) -> tuple[str, bool]:
        """The identifier with pseudonyms, and whether it held what is certainly a name or id."""
        new = self._in_compound(name)
        removed = set(_PIECE.findall(name)) - set(_PIECE.findall(new))
        if not _ORDINARY_WORDS.issuperset(map(fold, removed)):  # `max_price` names nobody
            return new, self.are_names or any(map(self.is_own_id, _PIECE.findall(name)))

        def piece(match: re.Match[str]) -> str:
            named = fold(match[0]) in self.whole | self.parts and self._is_unusual(match[0].lower())
            return self.pseudonym if named else match[0]

        return _PIECE.sub(piece, name), False

    def is_own_id(self, number: str) -> bool:
        return number.isdigit() and len(number) > _SHORTEST_ID and number in self.whole | self.parts

    def in_file_name(self, name: str) -> str:
        """File names run words together, as in `BobSmithLab2`."""

        def piece(match: re.Match[str]) -> str:
            text = fold(match[0])
            named = self._is_part(match[0].title(), 1) or any(one in text for one in self.whole)
            return self.pseudonym if named else match[0]

        words = _WORD.findall(name)
        if any(self.replace(word, header=True) != word for word in words):
            return self.replace(name, header=True)
        apart = _PIECE.sub(piece, name)
        return apart if apart != name else self.replace(name, header=True)

    def _in_compound(self, word: str) -> str:
        """For whole names and ids in a word such as `ann_lee_total` or `AnnLee99`."""
        if (word.isalpha() and word[1:].islower()) or re.search(PSEUDONYM, word):
            return word
        pieces = list(_PIECE.finditer(word))
        return self._replace_runs(word, pieces, lambda _: False) if len(pieces) > 1 else word

    def _replace_runs(
        self, line: str, words: list[re.Match[str]], is_lone_name: Callable[[str], bool]
    ) -> str:
        runs = list(_runs(line, words))
        known = self._known(runs)
        pieces, position = [], 0
        for start, end, run in runs:
            if start < position:
                continue
            found = next(filter(None, map(known.get, _keys(run))), None)
            if not found and len(run) == 1 and is_lone_name(line[start:end]):
                found = self.pseudonym
            if found:
                pieces += [line[position:start], found]
                position = end
        return "".join(pieces) + line[position:]

    def _known(self, runs: list[tuple[int, int, list[str]]]) -> dict[str, str]:
        # One plain word is too little to tell a classmate by, or the author unless it is long.
        keys = {key for _, _, run in runs if _is_specific(run) for key in _keys(run)}
        own = {one for one in self.whole if one in keys or len(one) > 7}
        others = self.roster([key for key in keys if len(key) > _SHORTEST_ID]) if keys else {}
        return {**others, **dict.fromkeys(own, self.pseudonym)}

    def _is_unusual(self, word: str) -> bool:
        """Whether it is a first name, a surname or a login that has no other likely meaning."""
        text = fold(word)
        if len(text) < 3 or text in _ORDINARY_WORDS:
            return False
        if self.are_names and (text in self.parts or text in self.whole):
            return True
        return word.istitle() and self._is_part(word, 1)

    def _is_part(self, word: str, words_in_line: int) -> bool:
        text = fold(word)
        if text in self.whole:
            return True
        if word.islower() and words_in_line > 4:  # it may be "will" or "max" in a sentence
            return self._is_unusual(word)
        if text in self.parts:
            return True
        # Canvas gives only "smithbob".
        ends = (name for name in self.whole if name.startswith(text) or name.endswith(text))
        long_enough = len(text) > (2 if word.islower() else 1) and text.isalpha()
        return long_enough and not _GENERIC.fullmatch(text) and any(map(str.isalpha, ends))


def _is_ideographic(name: str) -> bool:
    return all(unicodedata.east_asian_width(char) == "W" for char in name)


def _runs(line: str, words: list[re.Match[str]]) -> Iterator[tuple[int, int, list[str]]]:
    """Each stretch of neighbouring words, by start and then longest first."""
    folded = [fold(word[0]) for word in words]
    for first, word in enumerate(words):
        last = first
        while last + 1 < min(len(words), first + _LONGEST_NAME) and _GAP.fullmatch(
            line, words[last].end(), words[last + 1].start()
        ):
            last += 1
        for end in range(last, first - 1, -1):
            yield word.start(), words[end].end(), folded[first : end + 1]


def _keys(run: list[str]) -> list[str]:
    if len(run) > 1 and all(map(str.isdigit, run)) and len(run[0]) < 2:  # a list of numbers
        return []
    if len(run) == 3 and len(run[1]) == 1 and run[1].isalpha():  # with a middle initial
        return _rotations(run) + _rotations(run[::2])
    return _rotations(run)


def _is_specific(run: list[str]) -> bool:
    return len(run) > 1 or not (run[0].isalpha() and run[0].isascii())
