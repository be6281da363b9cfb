"""Names what one step of a change teaches, from what the two syntax trees show."""

import ast
import re
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from pathlib import Path

from unknot.change.contrast import Contrast, identity
from unknot.core.files import read_toml
from unknot.program.nodes import contains, strings

TEXTS = read_toml(Path(__file__).with_suffix(".toml"))
VAGUE = frozenset({"fewer-decisions", "rewritten"})
"""The lessons for a change that no other describes."""
_ON_EXPLAINS_WORD = ("inverted-condition", "handlers-merged", "named-value")
_DO_A_LOOP = frozenset(
    {
        *("sum", "min", "max", "any", "all", "sorted", "reversed", "len", "set", "list", "tuple"),
        *("map", "filter", "next", ".count", ".join", ".index", ".find", ".sort", ".reverse"),
        *(".extend", ".replace", ".swapcase", ".lower", ".upper", "dict.fromkeys"),
    }
)
_MAKE_A_CHOICE = frozenset({"min", "max", "abs", "sorted", ".get", ".setdefault", ".swapcase"})
_WRAPPERS = frozenset({"len", "set", "list", "tuple"})
_TELLING = {name.rpartition(".")[2] for name in (_DO_A_LOOP | _MAKE_A_CHOICE) - _WRAPPERS}
"""Functions that are the point of a step which brings them in."""

_Finding = tuple[str, object]
"""A lesson's name, and its evidence, which may be anything true."""


@dataclass(frozen=True)
class Lesson:
    name: str
    text: str


def lesson_for(before: str, after: str, refactorings: Collection[str] = ()) -> Lesson:
    """For a step that has passed the gate. Raises `SourceError` unless both compile.

    `refactorings` are those that `explain` finds in it. A lesson about one of them comes first.
    """
    change = Contrast(before, after)
    findings = (f for look in (_removals, _loops, _branches, _others) for f in look(change))
    fitting = [name for name, evidence in findings if evidence]
    explained = lessons_about(refactorings)
    main = [name for name in fitting if name not in VAGUE and name != "fewer-variables"]
    side = [name for name in _ON_EXPLAINS_WORD if name in explained]
    if change.new.cc < change.old.cc:  # moving a value about does not account for that
        side = [name for name in side if name == "handlers-merged"]
    name = [*(name for name in main if name in explained), *main, *side, *fitting][0]
    return Lesson(name, TEXTS["lessons"][name])


def lessons_about(refactorings: Collection[str]) -> set[str]:
    return {name for each in refactorings for name in TEXTS["explains"].get(each, ())}


def is_true_of(lesson: Lesson, before: str, after: str) -> bool:
    """Whether a rule's lesson fits one of its steps: a rule may do more than it tells."""
    change, text = Contrast(before, after), lesson.text
    touched = [*change.lost_pieces, *change.gained_pieces]
    has_loop = change.old.features["loop"] + change.old.features["comprehension"]
    named = set(re.findall(r"\w+", " ".join(re.findall(r"`(.*?)`", text))))
    brought = {name.rpartition(".")[2] for name in change.new_calls}
    said = named | set(re.findall(r"\w+", text))
    if re.search(r"\bloops?\b", text) and not has_loop:
        return False
    if re.search(r"\ba loop moves on\b", text):
        return any(isinstance(piece.node, ast.Continue) for piece in touched)
    if re.search(r"\breads this variable\b", text):
        return not _is_overwritten(change)
    if _drops_a_wrapper(change):
        return False
    return brought.isdisjoint(_TELLING - said) or not brought.isdisjoint(named)


def _removals(change: Contrast) -> Iterator[_Finding]:
    """Steps that write no new statement."""
    if change.gained:
        return
    old, new, lost = change.old, change.new, change.lost_pieces
    outlines = ([(piece.keyword, piece.depth, piece.key) for piece in v.pieces] for v in (old, new))
    yield "layout", next(outlines) == next(outlines)
    yield "unreachable-code", bool(lost) and not change.lost - (old.unreachable - new.unreachable)
    yield "needless-pass", lost and all(isinstance(piece.node, ast.Pass) for piece in lost)
    yield "unused-name", lost and all(map(old.is_unused, lost))
    yield "overwritten-value", _is_overwritten(change)
    yield "empty-branch", _loses_only_idle_code(change) and not change.fewer("loop")
    only_else = all(piece.keyword == "else" for piece in lost)
    yield "else-if-to-elif", only_else and change.fewer("else") and change.more("elif")
    yield "needless-else", only_else and new.elses_after_jumps < old.elses_after_jumps
    yield "branches-merged", _is_written_once(change)
    yield "needless-check", change.fewer("If") and change.same("loop")
    yield "needless-loop", change.fewer("loop")
    yield "needless-code", bool(lost) and not only_else


def _loops(change: Contrast) -> Iterator[_Finding]:
    if change.fewer("loop"):
        calls = [name for name in change.new_calls if name in _DO_A_LOOP]
        yield "loop-to-extend", calls == [".extend"]
        yield "library-function", _from_library(change)
        yield "loop-to-builtin", [name for name in calls if name not in _WRAPPERS]
        yield "loop-to-comprehension", change.more("comprehension-expression")
        yield "loop-to-membership", change.more("in")
        yield "loop-to-slice", change.more("Slice")
        yield "loop-to-repetition", change.more("repetition")
        yield "loop-to-unpacking", change.more("Starred")
        yield "loop-to-builtin", calls
        yield "loop-to-formula", _is_one_formula(change)
    yield "direct-comprehension", _drops_a_wrapper(change)
    yield "same-value-for-keys", change.fewer("DictComp") and "dict.fromkeys" in change.new_calls
    yield "while-to-for", change.fewer("While") and change.more("For")
    yield "loop-condition", change.fewer("endless", "Break") and change.same("While")
    by_position = change.new.calls["range"] < change.old.calls["range"]
    yield "loop-over-items", by_position and change.same("For") and change.fewer("lookup")


def _branches(change: Contrast) -> Iterator[_Finding]:
    yield "empty-branch", change.fewer("idle") and change.same("loop") and len(change.gained) == 1
    if change.fewer("If") and change.same("loop"):
        returns = change.fewer("return-boolean") and change.more("return-computed")
        yield "return-condition", returns and not change.more("IfExp")
        looks_up = change.more("lookup") or ".get" in change.new_calls
        yield "chain-to-lookup", change.more("table") and looks_up
        yield "library-function", _from_library(change)
        keeps_loops = not any(piece.keyword in ("for", "while") for piece in change.lost_pieces)
        yield "branch-to-builtin", keeps_loops and _MAKE_A_CHOICE.intersection(change.new_calls)
        yield "conditional-expression", change.more("IfExp")
        yield "branches-merged", _is_written_once(change)
        yield "conditions-merged", change.more("join")
        yield (
            "last-case-else",
            change.fewer("elif") and {key for _, key in change.gained} == {"else"},
        )
    if change.fewer("join") or change.fewer("If"):
        yield "membership-test", change.more("in") and change.fewer("Compare")
        yield "chained-comparison", change.more("chain")


def _others(change: Contrast) -> Iterator[_Finding]:
    yield "library-function", _from_library(change)
    yield "extract-function", change.more("def")
    yield "guard-clause", change.more("guard") and change.same("If", "loop") and change.dedents
    is_shorter = change.fewer("join") and change.same("If", "IfExp", "loop")
    yield "simpler-condition", is_shorter and len(change.gained) == len(change.lost)
    yield "swap", change.more("swap") and change.fewer("Assign")
    yield "builtin-function", [name for name in change.new_calls if name in _DO_A_LOOP - _WRAPPERS]
    yield "fewer-decisions", change.new.cc < change.old.cc
    yield "fewer-variables", change.fewer("variable")
    yield "rewritten", True


def _from_library(change: Contrast) -> list[str]:
    return [name for name in change.new_calls if name.partition(".")[0] in change.new.imported]


def _is_written_once(change: Contrast) -> bool:
    """A statement that several branches of one `if` held is still there, but fewer times."""
    if not change.same("loop"):
        return False
    working = [p for p in change.old.in_branches if not isinstance(p.node, ast.Pass | ast.Continue)]
    for header in change.lost_pieces:
        inside = {*ast.walk(header.node)} if isinstance(header.node, ast.If) else set()
        held = Counter(identity(p) for p in working if p.node in inside)
        twins = (key for key, times in held.items() if times > 1 and key in change.lost)
        if any(key in change.new.keys for key in twins):
            return True
    return False


def _is_overwritten(change: Contrast) -> bool:
    """The step only deletes assignments, to variables that are read elsewhere."""
    lost = change.lost_pieces
    is_start = all(isinstance(p.node, ast.Assign) and not contains(p.node, ast.Call) for p in lost)
    is_read = not any(map(change.old.is_unused, lost))
    is_to_a_name = not any(contains(p.node, ast.Subscript, ast.Attribute) for p in lost)
    return bool(lost) and not change.gained and is_start and is_read and is_to_a_name


def _drops_a_wrapper(change: Contrast) -> bool:
    """`set(x for x in xs)` has become `{x for x in xs}`."""
    is_direct = any(change.more(kind) for kind in ("ListComp", "SetComp", "DictComp"))
    return is_direct and change.fewer("Call") and change.same("comprehension", "loop", "If")


def _loses_only_idle_code(change: Contrast) -> bool:
    statements = [piece for piece in change.lost_pieces if not piece.keyword]
    return change.fewer("idle") and all(
        isinstance(p.node, ast.Pass | ast.Continue) for p in statements
    )


def _is_one_formula(change: Contrast) -> bool:
    match change.gained_pieces:
        case [piece] if not piece.keyword and not contains(piece.node, ast.Subscript):
            return contains(piece.node, ast.BinOp) and not strings(piece.nodes())
    return False
