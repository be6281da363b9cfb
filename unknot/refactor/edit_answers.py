"""An answer that gives only the edit: each passage as it stands, and what takes its place.

    if total > 10:
        return True
    return False
# becomes
    return total > 10

`# and` stands between two passages. The code that the model is shown has no comments.
"""

from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher

from unknot.program.pieces import indent_of

_BECOMES, _AND = "# becomes", "# and"
_GAP = 1  # unchanged lines that may lie inside one passage


def as_edits(before: str, after: str) -> str:
    """`with_edits` undoes it. Empty if the two have the same lines."""
    old, new = _lines(before), _lines(after)
    passages = (
        [*old[start:end], _BECOMES, *new[first:last]]
        for start, end, first, last in _passages(old, new)
    )
    return f"\n{_AND}\n".join(map("\n".join, passages))


def with_edits(code: str, answer: str) -> str | None:
    """None unless the answer is empty, or one of its passages stands in `code`."""
    lines, done, found = _lines(code), 0, not answer.strip()
    for passage in _split(_lines(answer), _AND):
        old, *others = _split(passage, _BECOMES)
        if others and (at := _place(lines, old, done)) is not None:
            new = _moved(others[0], indent_of(old[0]), indent_of(lines[at]))
            lines[at : at + len(old)] = new
            done, found = at + len(new), True
    return "\n".join(lines) + "\n" if found else None


def _place(lines: list[str], passage: list[str], start: int) -> int | None:
    """A small model often quotes a passage at the wrong depth."""
    if (at := _find(lines, passage, start)) is not None:
        return at
    return _find([*map(str.strip, lines)], [*map(str.strip, passage)], start)


def _moved(lines: list[str], quoted: str, real: str) -> list[str]:
    return [real + line.removeprefix(quoted) if line.startswith(quoted) else line for line in lines]


def _passages(old: list[str], new: list[str]) -> Iterator[tuple[int, int, int, int]]:
    """Each is widened until it is the first of its kind after the one before."""
    merged: list[tuple[int, int, int, int]] = []
    for tag, start, end, first, last in SequenceMatcher(None, old, new, False).get_opcodes():
        if tag == "equal":
            continue
        if start == end == 0:  # nothing stands above it to be quoted
            end, last = 1, last + 1
        done = merged[-1][1] if merged else 0
        while start > done and _find(old, old[start:end], done) != start:
            start, first = start - 1, first - 1
        if merged and start - done <= _GAP:
            start, _, first, _ = merged.pop()
        merged.append((start, end, first, last))
    yield from merged


def _find(lines: Sequence[str], passage: Sequence[str], start: int) -> int | None:
    places = range(start, len(lines)) if passage else ()
    return next((at for at in places if lines[at : at + len(passage)] == passage), None)


def _split(lines: Sequence[str], mark: str) -> list[list[str]]:
    parts: list[list[str]] = [[]]
    for line in lines:
        if line.strip() == mark:
            parts.append([])
        else:
            parts[-1].append(line)
    return parts


def _lines(text: str) -> list[str]:
    return [line.rstrip() for line in text.split("\n") if line.strip()]
