"""Names what one step of a change teaches, from what the two syntax trees show."""

import ast
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from unknot.change.contrast import Contrast, identity
from unknot.core.files import read_toml

_TEXTS = read_toml(Path(__file__).with_suffix(".toml"))
_DO_A_LOOP = frozenset(
    {
        *("sum", "min", "max", "any", "all", "sorted", "reversed", "len", "set", "list", "tuple"),
        *("map", "filter", "next", ".count", ".join", ".index", ".find", ".sort", ".reverse"),
        *(".extend", ".replace", ".swapcase", ".lower", ".upper", "dict.fromkeys"),
    }
)
_MAKE_A_CHOICE = frozenset({"min", "max", "abs", "sorted", ".get", ".setdefault", ".swapcase"})
_WRAPPERS = frozenset({"len", "set", "list", "tuple"})

_Finding = tuple[str, object]
"""A lesson's name, and its evidence: anything true, or the functions that it should mention."""


@dataclass(frozen=True)
class Lesson:
    name: str
    text: str


def lesson_for(before: str, after: str) -> Lesson:
    """For a step that has passed the gate. Raises `SourceError` unless both compile."""
    change = Contrast(before, after)
    findings = (f for look in (_removals, _loops, _branches, _others) for f in look(change))
    name, evidence = next((name, evidence) for name, evidence in findings if evidence)
    called = evidence if isinstance(evidence, list) else []
    names = " with ".join(f"`{function.lstrip('.')}`" for function in called[:2])
    return Lesson(name, _TEXTS[name].replace("{names}", names))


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
    only_else = all(piece.keyword == "else" for piece in lost)
    yield "else-if-to-elif", only_else and change.fewer("else") and change.more("elif")
    yield "needless-else", only_else and new.elses_after_jumps < old.elses_after_jumps
    yield "branches-merged", _is_written_once(change)
    yield "needless-check", change.fewer("If") and change.same("loop")
    yield "needless-code", bool(lost) and not only_else


def _loops(change: Contrast) -> Iterator[_Finding]:
    if change.fewer("loop"):
        calls = [name for name in change.new_calls if name in _DO_A_LOOP]
        yield "library-function", _from_library(change)
        yield "loop-to-builtin", [name for name in calls if name not in _WRAPPERS]
        yield "loop-to-comprehension", change.more("comprehension-expression")
        yield "loop-to-membership", change.more("in")
        yield "loop-to-slice", change.more("Slice")
        yield "loop-to-repetition", change.more("repetition")
        yield "loop-to-unpacking", change.more("Starred")
        yield "loop-to-builtin", calls
    yield "while-to-for", change.fewer("While") and change.more("For")
    yield "loop-condition", change.fewer("endless", "Break") and change.same("While")
    by_position = change.new.calls["range"] < change.old.calls["range"]
    yield "loop-over-items", by_position and change.same("For") and change.fewer("lookup")


def _branches(change: Contrast) -> Iterator[_Finding]:
    if change.fewer("If") and change.same("loop"):
        returns = change.fewer("return-boolean") and change.more("return-computed")
        yield "return-condition", returns and not change.more("IfExp")
        looks_up = change.more("lookup") or ".get" in change.new_calls
        yield "chain-to-lookup", change.more("table") and looks_up
        yield "library-function", _from_library(change)
        yield "branch-to-builtin", [name for name in change.new_calls if name in _MAKE_A_CHOICE]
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
    yield "simpler-condition", change.fewer("join") and change.same("If", "loop")
    yield "swap", change.more("swap") and change.fewer("Assign")
    yield "builtin-function", [name for name in change.new_calls if name in _DO_A_LOOP - _WRAPPERS]
    yield "fewer-decisions", change.new.cc < change.old.cc
    yield "fewer-variables", change.fewer("variable")
    yield "rewritten", True


def _from_library(change: Contrast) -> list[str]:
    return [name for name in change.new_calls if name.partition(".")[0] in change.new.imported]


def _is_written_once(change: Contrast) -> bool:
    """A statement that several branches held is still there, but fewer times."""
    repeated = {
        identity(piece)
        for piece in change.lost_pieces
        if not piece.keyword and not isinstance(piece.node, ast.Pass | ast.Continue)
    } & set(change.new.keys)
    in_branches = any(identity(piece) in repeated for piece in change.old.in_branches)
    return in_branches and change.same("loop")
