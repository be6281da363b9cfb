"""The difference between two programs, as edits that can be taken or left one by one.

Whatever is taken, the result keeps the first program's comments and layout, and has none of the
second's comments.
"""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from itertools import combinations, pairwise

from rapidfuzz.distance import Levenshtein

from unknot.change.edits import Edits, Pairing, best_pairing
from unknot.program.pieces import CLAUSES
from unknot.repair.text.outline import Line, Outline, flaws, outline
from unknot.repair.text.tokens import TOKEN, is_name, spans, words

_MOST_CELLS = 40_000  # of the alignment's table; past that, lines are paired by equality
_JOINED = re.compile(r"\w\w")


@dataclass
class LinePair:
    """A line of either program, or of both."""

    old: Line | None
    new: Line | None
    old_parent: int = -1
    new_parent: int = -1
    whole: int | None = None
    """The edit that inserts or deletes it."""
    move: int | None = None
    """The edit that puts it under another header."""
    hunks: dict[int, tuple[int, int, int, int]] = field(default_factory=dict)
    """The edits within it: which old tokens give way to which new ones."""

    @property
    def edits(self) -> list[int]:
        return [edit for edit in (self.whole, self.move, *self.hunks) if edit is not None]


class Patch:
    def __init__(self, before: str, after: str, allowed_flaws: int = 0) -> None:
        self._allowed_flaws = allowed_flaws
        self._outline, theirs = outline(before), outline(after)
        self.pairs = _paired(self._outline, theirs)
        self._count = 0
        for pair in self.pairs:
            self._number(pair)
        self.whole: Edits = frozenset(range(self._count))

    def apply(self, chosen: Collection[int]) -> str:
        """Only some choices compile."""
        return self._outline.write(self._lines(chosen))

    def variants(self, kept: Edits, choices: Iterable[Edits]) -> Iterator[tuple[Edits, str]]:
        """Those with no more empty blocks or dead code than `kept` has, or than is allowed."""
        most = max(self._allowed_flaws, flaws(self._lines(kept)))
        for chosen in choices:
            if flaws(lines := self._lines(chosen)) <= most:
                yield chosen, self._outline.write(lines)

    def _lines(self, chosen: Collection[int]) -> list[Line]:
        lines: list[Line] = []
        inner = {-1: 0}  # the depth of what stands under each pair
        deepest, opened = 0, False
        for at, pair in enumerate(self.pairs):
            line = _line(pair, chosen)
            theirs = pair.old is None or pair.move in chosen
            depth = inner[at] = inner[pair.new_parent if theirs else pair.old_parent]
            if line and line.text:
                depth = deepest if opened else min(depth, deepest)
                line, opened = line.at(depth), line.is_header
                deepest = inner[at] = line.next_depth
            if line:
                lines.append(line)
        return lines

    @cached_property
    def groups(self) -> list[Edits]:
        """Sets of edits that may well stand or fall together, single ones too."""
        changed = [frozenset(pair.edits) for pair in self.pairs if pair.edits]
        found = [
            *(frozenset({edit}) for edit in self.whole),
            *changed,
            *(a | b for a, b in pairwise(changed)),
            *self._blocks(),
            *self._runs(),
            *self._by_name(),
            *(
                frozenset(two)
                for pair in self.pairs
                if len(pair.hunks) <= 5
                for two in combinations(pair.hunks, 2)
            ),
        ]
        return [group for group in dict.fromkeys(found) if group]

    def _number(self, pair: LinePair) -> None:
        if pair.old and pair.new:
            for hunk in _hunks(pair.old.text, pair.new.text):
                pair.hunks[self._next()] = hunk
            parent = pair.old_parent
            while parent >= 0 and self.pairs[parent].new is None:
                parent = self.pairs[parent].old_parent
            pair.move = self._next() if parent != pair.new_parent else None
        elif not (pair.old and pair.old.is_prose):
            pair.whole = self._next()

    def _next(self) -> int:
        self._count += 1
        return self._count - 1

    def _blocks(self) -> Iterator[Edits]:
        """Each header with all under it, then with its `else` too, and with only the moves."""
        for side in ("old", "new"):
            lines = [(getattr(pair, side), pair) for pair in self.pairs]
            for at, (header, first) in enumerate(lines):
                if header and header.is_header:
                    edits = set(first.edits)
                    moves = set(edits)
                    for line, pair in lines[at + 1 :]:
                        if line and line.depth <= header.depth:
                            yield frozenset(edits)
                            if line.depth < header.depth or line.words[0] not in CLAUSES:
                                break
                        edits.update(pair.edits if line else ())
                        moves.update(() if pair.move is None else [pair.move])
                    yield from (frozenset(edits), frozenset(moves))

    def _runs(self) -> Iterator[Edits]:
        """Neighbouring changed lines, and among them those that only come or only go."""
        run: list[LinePair] = []
        for pair in [*self.pairs, LinePair(None, None)]:
            if pair.edits:
                run.append(pair)
                continue
            for part in (run, [p for p in run if not p.old], [p for p in run if not p.new]):
                yield frozenset(edit for each in part for edit in each.edits)
            run = []
        yield frozenset(p.whole for p in self.pairs if not p.new and p.whole is not None)

    def _by_name(self) -> Iterator[Edits]:
        """The edits that bring in or take out one name."""
        found: dict[str, set[int]] = {}
        for pair in self.pairs:
            old, new = (line.words if line else () for line in (pair.old, pair.new))
            touched = {edit: old[a:b] + new[c:d] for edit, (a, b, c, d) in pair.hunks.items()}
            if pair.whole is not None:
                touched[pair.whole] = old + new
            for edit, names in touched.items():
                for name in filter(is_name, names):
                    found.setdefault(name, set()).add(edit)
        return map(frozenset, found.values())


def _line(pair: LinePair, chosen: Collection[int]) -> Line | None:
    if pair.old is None:
        return pair.new if pair.whole in chosen else None
    if pair.new is None:
        return pair.old.with_text("") if pair.whole in chosen else pair.old
    taken = tuple(hunk for edit, hunk in pair.hunks.items() if edit in chosen)
    return pair.old.with_text(_edited(pair.old.text, pair.new.text, taken)) if taken else pair.old


@lru_cache(maxsize=4096)
def _edited(old: str, new: str, hunks: tuple[tuple[int, int, int, int], ...]) -> str:
    """The student's spacing stays, also beside their operators. The rest is the other's."""
    ours, theirs = spans(old), spans(new)
    text, done = "", 0
    for a, b, c, d in hunks:
        piece = new[theirs[c].start() : theirs[d - 1].end()] if c < d else ""
        is_swap = a < b and c < d and _is_operator(ours[a][0]) == _is_operator(theirs[c][0])
        keeps_left = a and (_is_operator(ours[a - 1][0]) or (is_swap and _is_operator(piece)))
        keeps_right = a < b < len(ours) and (
            _is_operator(ours[b][0]) or (is_swap and _is_operator(piece))
        )
        left = _gap(old, ours, a) if keeps_left else _gap(new, theirs, c)
        right = _gap(old, ours, b) if keeps_right else _gap(new, theirs, d)
        start = ours[a - 1].end() if a else 0
        middle = left + piece + right if piece else right if keeps_right else left
        text = _join(_join(text, old[done:start]), middle)
        done = ours[b].start() if b < len(ours) else len(old)
    return _join(text, old[done:]).strip()


def _gap(text: str, tokens: Sequence[re.Match[str]], at: int) -> str:
    """What stands before the token."""
    return text[tokens[at - 1].end() : tokens[at].start()] if 0 < at < len(tokens) else ""


def _is_operator(word: str) -> bool:
    return not word.strip("=<>!+-*/%,")


def _join(left: str, right: str) -> str:
    return f"{left} {right}" if _JOINED.match(left[-1:] + right[:1]) else left + right


@lru_cache(maxsize=1 << 14)
def _key(text: str) -> tuple[str, ...]:
    """The kind of quote is the student's to choose."""
    return tuple(word.replace('"', "'") for word in words(text))


@lru_cache(maxsize=4096)
def _hunks(old: str, new: str) -> tuple[tuple[int, int, int, int], ...]:
    found: list[tuple[int, int, int, int]] = []
    for tag, a, b, c, d in Levenshtein.opcodes(_key(old), _key(new)).as_list():
        if tag != "equal":
            if found and found[-1][1::2] == (a, c):
                a, _, c, _ = found.pop()
            found.append((a, b, c, d))
    return tuple(found)


def _paired(ours: Outline, theirs: Outline) -> list[LinePair]:
    kept = [at for at, line in enumerate(theirs.lines) if not line.is_prose]
    bare = [Line(_uncommented(theirs.lines[at].text), theirs.lines[at].depth) for at in kept]
    pairs: list[LinePair] = []
    old_places, new_places = {-1: -1}, {-1: -1}
    for i, j in _aligned(ours.lines, bare):
        pair = LinePair(None if i is None else ours.lines[i], None if j is None else bare[j])
        if i is not None:
            old_places[i], pair.old_parent = len(pairs), old_places[ours.parents[i]]
        if j is not None:
            new_places[kept[j]] = len(pairs)
            pair.new_parent = new_places.get(theirs.parents[kept[j]], -1)
        pairs.append(pair)
    return pairs


def _uncommented(text: str) -> str:
    if "#" not in text:
        return text
    return TOKEN.sub(lambda token: "" if token[0][0] == "#" else token[0], text)


def _aligned(old: Sequence[Line], new: Sequence[Line]) -> Iterator[Pairing]:
    """Both programs' lines in order, paired so that the fewest tokens change."""
    i = j = 0
    texts = [[hash(_key(line.text)) for line in side] for side in (old, new)]
    same = Levenshtein.opcodes(*texts).as_matching_blocks()
    if len(old) * len(new) <= _MOST_CELLS:
        same = same[-1:]
    for a, b, size in same:
        for x, y in _cheapest(old[i:a], new[j:b]):
            yield None if x is None else i + x, None if y is None else j + y
        yield from ((a + n, b + n) for n in range(size))
        i, j = a + size, b + size


def _cheapest(old: Sequence[Line], new: Sequence[Line]) -> Iterator[Pairing]:
    theirs = [(_key(n.text), n.depth) for n in new] if len(old) * len(new) <= _MOST_CELLS else []

    def gains(line: Line) -> list[float]:
        ours = _key(line.text)
        if line.is_prose:
            return [0] * len(theirs)
        return [_gain(ours, key) - 0.9 * min(2, abs(line.depth - depth)) for key, depth in theirs]

    return best_pairing([gains(line) for line in old], len(new))


@lru_cache(maxsize=1 << 15)
def _gain(old: tuple[str, ...], new: tuple[str, ...]) -> float:
    """What pairing two lines saves. A header pairs only with a header."""
    if (old[-1] == ":") != (new[-1] == ":") and old[0] != new[0]:
        return -1
    if "def" in (old[0], new[0]) and old[0] != new[0]:
        return -1
    same_start = 1 if old[0] == new[0] else 0
    bonus = 20 if old[:2] == new[:2] and old[0] == "def" else same_start
    return max(len(old), len(new)) - Levenshtein.distance(old, new) + bonus + 0.5
