"""Fits lines together that are each valid alone: indentation, empty blocks, a stray `else`."""

from collections.abc import Iterator, Sequence
from itertools import takewhile

from unknot.program.pieces import CLAUSES
from unknot.repair.text.outline import Line, Outline, syntax_error

Lines = tuple[Line, ...]
_MOST_ROUNDS, _MOST_TRIES = 40, 1500
_FOLLOWS = {
    "elif": {"if", "elif"},
    "else": {"if", "elif", "for", "while", "except"},
    "except": {"try", "except"},
    "finally": {"try", "except", "else"},
}
_LOOPS = {"for", "while"}


def fit_together(program: Outline, lines: Sequence[Line], most: int) -> dict[str, float]:
    """Up to `most` that compile, with costs. Each round mends the first line that does not fit."""
    found: dict[str, float] = {}
    beam: list[tuple[float, Lines]] = [(0, tuple(lines))]
    seen: set[Lines] = set()
    for _ in range(_MOST_ROUNDS):
        reached = []
        for spent, current in beam:
            if (at := next(_misfits(current), None)) is None:
                if not syntax_error(code := program.write(current)):
                    found.setdefault(code, spent)
                continue
            for cost, new in _moves(current, at):
                if new not in seen and len(seen) < _MOST_TRIES:
                    seen.add(new)
                    reached.append((spent + cost, new))
        limit = min(found.values(), default=1e9) + 3
        reached.sort(key=lambda state: state[0] + 1.5 * len(list(_misfits(state[1]))))
        if not (beam := [state for state in reached if state[0] <= limit][: max(most, 4)]):
            break
    return dict(sorted(found.items(), key=lambda item: item[1])[:most])


def _misfits(lines: Lines) -> Iterator[int]:
    """The places that Python would object to. The end of the program is a place too."""
    path: list[Line] = []
    for at, line in enumerate(lines):
        if line.text:
            if not _fits(line, path):
                yield at
            path = [*(outer for outer in path if outer.depth < line.depth), line]
    if path and (path[-1].is_header or any(outer.words[0] == "try" for outer in path)):
        yield len(lines)


def _fits(line: Line, path: list[Line]) -> bool:
    """`path` is the line before, with the headers above that."""
    deepest = path[-1].next_depth if path else 0
    if line.depth > deepest or (path and path[-1].is_header and line.depth < deepest):
        return False
    first = line.words[0]
    sibling = next((outer for outer in path if outer.depth == line.depth), None)
    if sibling and None not in (sibling.indent, line.indent) and _width(sibling) != _width(line):
        return False
    before = sibling.words[0] if sibling else ""
    if first in CLAUSES:
        return before in _FOLLOWS[first]
    if any(outer.words[0] == "try" and outer.depth >= line.depth for outer in path):
        return False
    around = {outer.words[0] for outer in path if outer.depth < line.depth}
    needs = {"return": {"def", "async"}, "break": _LOOPS, "continue": _LOOPS}.get(first)
    return needs is None or bool(needs & around)


def _width(line: Line) -> int:
    return len((line.indent or "").expandtabs())


def _moves(lines: Lines, at: int) -> Iterator[tuple[float, Lines]]:
    earlier = [n for n in range(at) if lines[n].text]
    last = lines[earlier[-1]] if earlier else Line("", 0)
    if last.is_header:
        yield 2.5, (*lines[:at], Line("pass", last.depth + 1), *lines[at:])
    for line in (lines[n] for n in earlier[::-1] if lines[n].words[0] == "try"):
        handler = (Line("except Exception:", line.depth), Line("pass", line.depth + 1))
        yield 4, (*lines[:at], *handler, *lines[at:])
        break
    if at == len(lines):
        return
    deepest = last.next_depth
    for depth in range(deepest, deepest - 1 if last.is_header else -1, -1):
        yield from _shifted(lines, at, depth)
    yield from _reworded(lines, at)
    if lines[at].words[0] in CLAUSES or lines[at].depth > deepest:
        yield from _earlier(lines, earlier[-6:], at)


def _shifted(lines: Lines, at: int, depth: int) -> Iterator[tuple[float, Lines]]:
    """The line alone, with its block, and with more and more of what follows at its depth."""
    own = lines[at].depth
    run = list(
        takewhile(lambda n: lines[n].depth >= own or not lines[n].text, range(at, len(lines)))
    )
    stops = [n for n in run[1:] if lines[n].depth == own][:8]
    for rank, stop in enumerate(dict.fromkeys([run[-1] + 1, at + 1, *stops])):
        moved = (
            line._replace(depth=max(0, line.depth + depth - own), indent=None)
            for line in lines[at:stop]
        )
        size = 0.05 * rank if depth <= own else 0.1 if stop - at > 1 else 0
        yield 1 + size + 0.2 * abs(depth - own), (*lines[:at], *moved, *lines[stop:])


def _reworded(lines: Lines, at: int) -> Iterator[tuple[float, Lines]]:
    line = lines[at]
    rest = line.text.removeprefix(line.words[0]).strip()
    texts = {
        "elif": [f"if {rest}"],
        "else": [f"if True{rest}"],
        "return": [f"print({rest})" if rest else "exit()"],
        "break": ["pass", "exit()"],
        "continue": ["pass"],
    }
    for text in texts.get(line.words[0], ()):
        yield 3 if "True" in text else 2, (*lines[:at], line.with_text(text), *lines[at + 1 :])


def _earlier(lines: Lines, places: list[int], at: int) -> Iterator[tuple[float, Lines]]:
    """The fault may lie before: in lines that cut an `if` off from its `else`, or in an `else`."""
    depth = lines[at].depth
    for start in places:
        if lines[start].depth == depth and lines[at].words[0] in ("except", "finally"):
            guarded = (line.at(line.depth + 1) for line in lines[start:at])
            yield 2, (*lines[:start], Line("try:", depth), *guarded, *lines[at:])
        if lines[start].depth <= depth:
            shift = (depth + 1 if lines[at].words[0] in CLAUSES else depth) - lines[start].depth
            moved = (line.at(max(0, line.depth + shift)) for line in lines[start:at])
            yield 1.4, (*lines[:start], *moved, *lines[at:])
