"""Says what a step did to the student's own code and comments."""

import ast
from collections import Counter
from collections.abc import Iterator

from unknot.change.alignment import Alignment
from unknot.change.comment_fates import Fate, fates
from unknot.change.contrast import Contrast
from unknot.change.lessons import TEXTS, Lesson
from unknot.change.polarity import is_inverted
from unknot.change.sentences import Sentence, brief
from unknot.program.nodes import COMPREHENSIONS, JUMPS
from unknot.program.pieces import Piece, read
from unknot.program.spans import Spans

_SAY_LITTLE = ("list", "tuple", "str", "len", "range", "set", "int", "keys", "values", "items")
_Choice = tuple[str, object]
"""A key of the `change` texts, and anything true if that text fits."""


def sentences_for(lesson: Lesson, before: str, after: str) -> tuple[Sentence, ...]:
    """What changed, why that is better, and which comments went with it."""
    general = Sentence(lesson.name, lesson.text)
    return (*_what_changed(before, after), general, *_lost_comments(before, after))


def _sentence(group: str, key: str, **quotes: str) -> Sentence:
    template = TEXTS[group][key]
    used = {name: brief(text) for name, text in quotes.items() if f"{{{name}}}" in template}
    return Sentence(f"{group}.{key}", template, used)


def _lost_comments(before: str, after: str) -> Iterator[Sentence]:
    lost = Counter(read(before).comments) - Counter(read(after).comments)
    inverted = {remark.text for remark, fate in fates(before, after) if fate is Fate.INVERTED}
    for text in lost:
        yield _sentence("comment", "inverted" if text in inverted else "gone", comment=text)


def _what_changed(before: str, after: str) -> Iterator[Sentence]:
    change = Contrast(before, after)
    aligned = Alignment(change.old.pieces, change.new.pieces)
    old = [piece for at, piece in enumerate(aligned.old) if at not in aligned.kept]
    new = [p for at, p in enumerate(aligned.new) if at not in aligned.origin and not p.is_import]
    if not old:
        return
    calls = [name.lstrip(".") for name in change.new_calls]
    function = min(calls, key=lambda name: name in _SAY_LITTLE, default="")
    loops = [piece for piece in old if piece.keyword in ("for", "while")]
    tests = [piece for piece in old if piece.keyword in ("if", "elif")]
    if defined := [piece.scope[-1] for piece in new if piece.keyword == "def"]:
        yield _sentence("change", "new-function", old=_quote(old[0]), function=defined[0])
    elif loops and (key := _first(_of_loop(change, function))):
        yield _sentence("change", key, old=_quote(loops[0]), function=function)
    elif tests and (key := _first(_of_tests(change, tests, new, function))):
        quotes = {"old": _quote(tests[0]), "other": _quote(tests[-1]), "function": function}
        yield _sentence("change", key, **quotes)
    elif old[0].keyword == "else" and not new and (header := _opened_by(old[0], change)):
        yield _sentence("change", "else-removed", old=_quote(header))
    else:
        first = next((piece for piece in old if piece.keyword != "else"), old[0])
        key = "with-call" if function else "rewritten" if new else "deleted"
        quote = _changed_part(before, first, new[0]) if len(old) == len(new) == 1 else None
        yield _sentence("change", key, old=quote or _quote(first), function=function)


def _first(choices: Iterator[_Choice]) -> str | None:
    return next((key for key, fits in choices if fits), None)


def _of_loop(change: Contrast, function: str) -> Iterator[_Choice]:
    if change.fewer("loop"):
        is_built = any(change.more(kind.__name__) for kind in COMPREHENSIONS[:3])
        is_plain = is_built and (not function or function in _SAY_LITTLE)
        yield "loop-to-comprehension", is_plain
        yield "loop-to-call", function
        yield "loop-removed", True
    yield "loop-rewritten", change.same("loop")


def _of_tests(
    change: Contrast, tests: list[Piece], new: list[Piece], function: str
) -> Iterator[_Choice]:
    if not change.fewer("If"):
        yield "test-inverted", change.fewer("else") and is_inverted(tests[0], new)
        return
    new_tests = [piece for piece in new if piece.keyword in ("if", "elif")]
    yield "branch-to-conditional", change.more("IfExp")
    yield "branch-to-lookup", change.more("Dict", "table")
    yield "branch-to-call", function and function not in (*_SAY_LITTLE, "bool", "map")
    is_joined = change.more("join") or change.more("in") or change.more("chain")
    yield "tests-merged", len(tests) == 2 and len(new_tests) == 1 and is_joined
    is_value = change.fewer("Constant") and any(_gives_a_boolean(p) for p in change.lost_pieces)
    yield "test-as-value", is_value and any(not piece.keyword for piece in new)
    yield "test-removed", not new_tests and all(not isinstance(p.node, JUMPS) for p in new)


def _gives_a_boolean(piece: Piece) -> bool:
    value = getattr(piece.node, "value", None)
    return isinstance(value, ast.Constant) and isinstance(value.value, bool)


def _opened_by(clause: Piece, change: Contrast) -> Piece | None:
    return next((piece for piece in change.old.pieces if piece.node is clause.node), None)


def _quote(piece: Piece) -> str:
    rows = piece.text.split("\n")
    for row, comment in piece.inner:
        rows[row] = rows[row].removesuffix(comment)
    text = " ".join(rows)
    return text.removesuffix(":") if piece.is_header else text


def _changed_part(code: str, old: Piece, new: Piece) -> str | None:
    """The smallest expression of `old` that holds all of the change."""
    found, (was, now) = None, (list(old.parts), list(new.parts))
    while len(was) == len(now):
        differing = [(a, b) for a, b in zip(was, now, strict=True) if ast.dump(a) != ast.dump(b)]
        if len(differing) != 1:
            break
        [(one, other)] = differing
        if isinstance(one, ast.expr) and not isinstance(one, ast.Name | ast.Constant):
            found = one
        if type(one) is not type(other) or isinstance(one, ast.JoinedStr):
            break
        was, now = list(ast.iter_child_nodes(one)), list(ast.iter_child_nodes(other))
    return Spans(code).text(found) if found and not old.inner else None
