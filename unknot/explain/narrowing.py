"""The lines on which a modified statement differs.

A statement may fill many lines, as a table does. It may also hold a value that is written
elsewhere: an extracted variable's, or an argument of an extracted function.
"""

import re
from collections.abc import Callable, Iterator
from difflib import SequenceMatcher
from itertools import zip_longest

from rapidfuzz.distance import Prefix

from unknot.explain.findings import ChangeType, Finding, Place, finding
from unknot.explain.model import Statement, one_line
from unknot.explain.trees import NOTHING, Form, Leaf, Node, Replacement, aligned

_MAX_LINES = 8  # with more changed lines than this, the statement as a whole has changed
_CONTEXT = 30  # characters shown before the first difference in a long line
_Row = tuple[Place, str]
_Change = tuple[_Row | None, _Row | None]
_Same = Callable[[Node, Node], bool]


def modifications(
    old: Statement, node: Node, new: Statement, is_same: _Same, scope: str
) -> list[Finding]:
    """`node` is the old statement with its new names."""
    differences = list(_differences(node, new.node, is_same))
    swaps = {(b, a) for a, b in differences}
    rows: list[_Change] = []
    for a, b in differences:
        are_swapped = (a, b) in swaps
        pair = _row(a, b, old, are_swapped), _row(b, a, new, are_swapped)
        rows += _in_long_string(_leaves(a, old), _leaves(b, new)) or [pair]
    by_row = {after or before: (before, after) for before, after in rows}
    if 0 < len(by_row) <= _MAX_LINES and by_row.keys().isdisjoint(map(_whole, (old, new))):
        return [_finding(before, after, scope) for before, after in by_row.values()]
    only, *others = {before for before, _ in rows} or {None}
    is_placed = not others and only not in (None, _whole(old))
    return [_finding(only if is_placed else _in_full(old), _in_full(new), scope)]


def _whole(statement: Statement) -> _Row:
    return statement.place, statement.text


def _differences(old: Node, new: Node, is_same: _Same) -> Iterator[Replacement]:
    if is_same(old, new):
        return
    if old[:2] == new[:2] and old.children and new.children:
        for pair in aligned(old.children, new.children):
            yield from _differences(*pair, is_same)
    else:
        yield old, new


def _leaves(node: Node, statement: Statement) -> list[Leaf]:
    """Those of its own file and version: undoing a refactoring brings in others."""
    own = (p for p in node.walk() if isinstance(p, Leaf) and p.file is statement.file)
    # Before Python 3.12, a part of an f-string may claim a line that the file lacks.
    return [each for each in own if each.lines[-1] <= len(each.file.rows)]


def _row(part: Node, other: Node, statement: Statement, are_swapped: bool) -> _Row | None:
    """The one line that holds a part, or else the whole statement. None for no part."""
    if part == NOTHING:
        return None
    leaves, place = _leaves(part, statement), statement.place
    lines = {line for leaf in leaves for line in leaf.lines}
    if len(lines) != 1 or part.form is other.form is Form.MEMBER:
        return _whole(statement)
    row = _line(leaves[0], leaves[0].lines[0])
    if row[0].start in place.lines:
        return row if place.lines[1:] else _whole(statement)
    # In an extracted function, the wrong sign or the wrong parameter is no fault of the call.
    is_a_sign = bool(part.children) and part.children == other.children
    is_passed = other.form is Form.NAME and other.label in re.findall(r"\w+", row[1])
    is_of_callee = statement.origin and (is_a_sign or (is_passed and not are_swapped))
    return _whole(statement) if is_of_callee else row


def _line(leaf: Leaf, line: int) -> _Row:
    return Place(leaf.file.path, line, line), leaf.file.rows[line - 1]


def _in_long_string(old: list[Leaf], new: list[Leaf]) -> list[_Change]:
    if not all(len(side) == 1 and side[0].lines[1:] for side in (old, new)):
        return []
    before, after = ([_line(leaf, line) for line in leaf.lines] for leaf in (*old, *new))
    was, now = ([text for _, text in side] for side in (before, after))
    found: list[_Change] = []
    for tag, i, k, j, m in SequenceMatcher(None, was, now).get_opcodes():
        if tag != "equal":
            found += zip_longest(before[i:k], after[j:m])
    return found


def _in_full(statement: Statement) -> _Row:
    """With all of its line, if its text is cut short."""
    place = statement.place
    if statement.file and statement.text.endswith("...") and place.start == place.end:
        return place, statement.file.rows[place.start - 1]
    return _whole(statement)


def _finding(before: _Row | None, after: _Row | None, scope: str) -> Finding:
    texts = [row[1].strip() for row in (before, after) if row]
    shared = Prefix.similarity(*texts) if len(set(texts)) > 1 else 0
    if any(one_line(each).endswith("...") for each in texts) and shared > _CONTEXT:
        texts = ["..." + each[shared - _CONTEXT :] for each in texts]
    what = " to ".join(f"`{each}`" for each in dict.fromkeys(map(one_line, texts)))
    what += "" if before and after else " added" if after else " removed"
    old, new = ([row[0]] if row else [] for row in (before, after))
    return finding(ChangeType.MODIFY_STATEMENT, what, old, new, scope)
