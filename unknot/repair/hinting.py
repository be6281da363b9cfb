"""Where a patch changes the student's program, and what kind of mistake it mends there."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from rapidfuzz.distance import LCSseq

from unknot.core.files import read_toml
from unknot.repair.results import Hint, Mistake
from unknot.repair.text.outline import Line, fault, outline
from unknot.repair.text.patch import LinePair, Patch
from unknot.repair.text.tokens import CLOSERS, OPENERS, is_name, is_string, stream

TEXTS: dict[str, str] = read_toml(Path(__file__).with_suffix(".toml"))
_COMPARISONS = frozenset({"<", "<=", ">", ">=", "==", "!=", "is", "in"})
_OPERATOR = re.compile(r"(\*\*|//|[-+*/%^])=?|=")
_TYPES = frozenset({"int", "float", "str", "list", "tuple", "set", "eval"})
_BRACKETS = frozenset(OPENERS + CLOSERS)
_BY_KEYWORD = {
    "if": Mistake.CONDITION,
    "elif": Mistake.CONDITION,
    "else": Mistake.CONDITION,
    "for": Mistake.LOOP,
    "while": Mistake.LOOP,
    "return": Mistake.RETURN,
}
_PLACEHOLDER = re.compile(
    r"pass|\.\.\.|raise NotImplemented.*|return\s*(None|True|False|-?\d|\W\W)?"
)
_FEW_TOKENS = 8  # so many new ones may mend even the shortest function


def hint_lesson(mistake: Mistake | None) -> str:
    """The name under which a course reviews and rewords this kind of hint."""
    return f"hint-{mistake or 'where'}".replace("_", "-")


def is_rewrite(before: str, after: str) -> bool:
    """Most of the answer is new, or most of one function's body, or most of the program is gone.

    Functions count apart, since given code around a stub says nothing about who solved it.
    """
    if LCSseq.normalized_similarity(stream(before), stream(after)) < 0.5:
        return True
    pairs = Patch(before, after).pairs
    new, every, written = Counter[int](), Counter[int](), set[int]()
    for at, pair in enumerate(pairs):
        if line := pair.new:
            home = pair.new_parent if line.is_header else at  # a `def` may hold its body
            while home >= 0 and not _is_def(pairs[home].new):
                home = pairs[home].new_parent
            added = sum(d - c for _, _, c, d in pair.hunks.values())
            new[home] += added if pair.old else len(line.words)
            every[home] += len(line.words)
            if pair.old and not _PLACEHOLDER.fullmatch(pair.old.text):
                written.add(home)
    return any(
        2 * new[home] > every[home] and (new[home] > _FEW_TOKENS or home not in written)
        for home in every
        if home >= 0 or new[home] > _FEW_TOKENS
    )


def _is_def(line: Line | None) -> bool:
    return line is not None and "def" in line.words[:2]


def hints(before: str, after: str, rewrite: bool) -> tuple[Hint, ...]:
    """No hint holds any of the patch's text. Neighbouring lines with one mistake share a hint."""
    lines = outline(before).lines
    if rewrite or not lines:
        first, last = (lines[0].row, lines[-1].last_row) if lines else (1, 1)
        return (Hint(first, last, Mistake.LOGIC, TEXTS[Mistake.LOGIC]),)
    found: list[Hint] = []
    for line, mistake in _mistakes(before, after):
        if found and found[-1].mistake is mistake and line.row <= found[-1].end_line + 1:
            found[-1] = replace(found[-1], end_line=line.last_row)
        else:
            found.append(Hint(line.row, line.last_row, mistake, TEXTS[mistake]))
    return tuple(found)


def _mistakes(before: str, after: str) -> Iterator[tuple[Line, Mistake]]:
    pairs, anchor = Patch(before, after).pairs, outline(before).lines[0]
    said = False
    for at, pair in enumerate(pairs):
        anchor = pair.old or anchor
        if mistake := _mistake(pair, pairs[at - 1] if at else None):
            said = True
            yield anchor, mistake
            if mistake is not Mistake.COLON and _gains_colon(pair):  # a second slip on the line
                yield anchor, Mistake.COLON
    if not said:  # the same lines at the same depths, which only spaces set apart
        rows = {line.row: line for line in outline(after).lines}
        moved = (n for n in outline(before).lines if n.indent != rows.get(n.row, n).indent)
        yield next(moved, anchor), Mistake.INDENTATION


def _gains_colon(pair: LinePair) -> bool:
    old, new = pair.old, pair.new
    return bool(old and new and new.is_header and ":" not in old.words and fault(old.text))


def _mistake(pair: LinePair, last: LinePair | None) -> Mistake | None:
    if pair.old is None and pair.new:
        if last and last.old is None:
            return None
        missing = {"return": Mistake.MISSING_RETURN}
        missing |= dict.fromkeys(("if", "elif", "else"), Mistake.MISSING_CASE)
        return missing.get(pair.new.words[0], Mistake.MISSING_CODE)
    if not (pair.old and pair.new):
        return Mistake.EXTRA_CODE if pair.edits else None
    if not pair.hunks:
        return Mistake.INDENTATION if pair.move is not None else None
    old = [word for a, b, _, _ in pair.hunks.values() for word in pair.old.words[a:b]]
    new = [word for _, _, c, d in pair.hunks.values() for word in pair.new.words[c:d]]
    if fault(pair.old.text):
        return _slip(pair.old, old, new)
    return _by_tokens(old, new) or _BY_KEYWORD.get(pair.new.words[0], Mistake.EXPRESSION)


def _slip(line: Line, old: list[str], new: list[str]) -> Mistake:
    tests = {
        Mistake.CHARACTER: any(not word.isascii() and len(word) == 1 for word in old),
        Mistake.QUOTE: "'" in line.words or '"' in line.words,
        Mistake.EQUALS: "=" in old and "==" in new,
        Mistake.COLON: new[-1:] == [":"] and not line.is_header,
        Mistake.BRACKET: bool(old + new) and _BRACKETS.issuperset(old + new),
    }
    return next((mistake for mistake, holds in tests.items() if holds), Mistake.SYNTAX)


def _by_tokens(old: list[str], new: list[str]) -> Mistake | None:
    both = old + new
    tests = {
        Mistake.COMPARISON: _COMPARISONS.issuperset(both),
        Mistake.OPERATOR: all(map(_OPERATOR.fullmatch, both)),
        Mistake.NUMBER: all(word[0].isdigit() or word in "+-" for word in both),
        Mistake.TEXT: all(map(is_string, both)),
        Mistake.TYPE: not _TYPES.isdisjoint(both) and (_TYPES | _BRACKETS).issuperset(both),
        Mistake.NAME: len(old) == len(new) and all(map(is_name, both)),
        Mistake.CALL: _BRACKETS.issuperset(both),
        Mistake.RETURN: "return" in both,
    }
    return next((mistake for mistake, holds in tests.items() if holds), None)
