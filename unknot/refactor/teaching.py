"""The lesson for a step or a tip, and whether borrowed code makes a step worth showing."""

import ast
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from itertools import chain

from unknot.change.contrast import Contrast, ProgramFacts
from unknot.change.description import sentences_for
from unknot.change.lessons import VAGUE, Lesson, is_true_of, lesson_for, lessons_about
from unknot.change.sentences import Sentence
from unknot.core.settings import ProposerName
from unknot.explain import RefactoringType, refactoring_names
from unknot.gate.policy.naming import empty_names
from unknot.program.nodes import nodes_of
from unknot.program.pieces import Piece

_MOST_WRITTEN = 3  # statements that one step may take from a classmate
_SLACK = 3  # syntax nodes by which a step may grow
_PLAIN_NUMBERS = {0, 1, 2, 10}
_RENAMES = {RefactoringType.RENAME_VARIABLE, RefactoringType.RENAME_ATTRIBUTE}

explained = lru_cache(maxsize=64)(refactoring_names)


def teach(
    before: str, after: str, rules: Lesson | None, refactorings: tuple[str, ...] = ()
) -> tuple[str, tuple[Sentence, ...]]:
    """The lesson's id and its sentences. `rules` is the lesson of the rule that made the step."""
    if rules and is_true_of(rules, before, after):
        return rules.name, sentences_for(rules, before, after)
    lesson = lesson_for(before, after, refactorings)
    if rules:
        lesson = replace(lesson, name=rules.name)
    return lesson.name, sentences_for(lesson, before, after)


@lru_cache(maxsize=512)
def unfit(before: str, after: str, source: ProposerName) -> str | None:
    """Why a model's or a classmate's change is no step to show. Both must compile."""
    change = Contrast(before, after)
    reasons = _untidy(before, after, change)
    if source == "peers":
        reasons = chain(_too_much(change), reasons, _another_solution(before, after, change))
    return next((f"The change {reason}." for reason in reasons), None)


def _untidy(before: str, after: str, change: Contrast) -> Iterator[str]:
    if _size(change.new) > _size(change.old) + _SLACK:
        yield "makes the program longer"
    if change.fewer("ListComp") and set(change.new_calls) == {"list", "map"}:
        yield "only trades a comprehension for `map`"
    if _depth(change.new.pieces, change) > _depth(change.old.pieces, change):
        yield "nests the code more deeply"
    old, new = (_unused(each) for each in (change.old, change.new))
    for name in sorted(new - old):
        yield f"leaves `{name}` behind, which nothing uses"
    for name in empty_names(before, after):
        yield f"brings in the name `{name}`, which says nothing"


def _too_much(change: Contrast) -> Iterator[str]:
    """A classmate did not start from the student's program, so most of theirs is just different."""
    written = _written(change)
    if len(written) > _MOST_WRITTEN:
        yield "rewrites too much at once"
    if _numbers(written) - _numbers(change.old.pieces) - _PLAIN_NUMBERS:
        yield "brings in a number that nothing explains"


def _another_solution(before: str, after: str, change: Contrast) -> Iterator[str]:
    """A change of several statements needs `explain` to agree on what it is."""
    found = explained(before, after)
    name = lesson_for(before, after, found).name
    if name in VAGUE or (len(_written(change)) > 1 and name not in lessons_about(found)):
        yield "is another way to solve the task, and teaches no one thing"
    if _RENAMES & {*found}:
        yield "renames what the student named"


def _written(change: Contrast) -> list[Piece]:
    return [piece for piece in change.gained_pieces if not piece.is_import]


def _size(program: ProgramFacts) -> int:
    nodes = (node for piece in program.pieces if not piece.is_import for node in piece.nodes())
    return sum(isinstance(node, ast.expr | ast.stmt) for node in nodes)


def _depth(pieces: list[Piece], change: Contrast) -> int:
    """The most blocks that lie one inside another, in the functions that changed."""
    changed = {scope for scope, _ in (*change.lost, *change.gained)}
    return max((p.depth - len(p.scope) for p in pieces if p.scope in changed), default=0)


def _unused(program: ProgramFacts) -> set[str]:
    """Variables and imports that are given a value and never read. A loop's item need not be."""
    loops = (n for n in program.references.nodes if isinstance(n, ast.For | ast.comprehension))
    items = {node for loop in loops for node in ast.walk(loop.target)}
    return {
        name
        for (_, name), mentions in program.references.names.variables.items()
        if all(each.binds and each.node not in items for each in mentions)
        and not isinstance(mentions[0].node, ast.arg)
    }


def _numbers(pieces: list[Piece]) -> set[object]:
    values = (node.value for piece in pieces for node in nodes_of(piece.parts, ast.Constant))
    return {value for value in values if type(value) in (int, float)}
