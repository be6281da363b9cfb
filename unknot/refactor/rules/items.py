"""A loop over positions, read as a loop over the items at those positions."""

import ast
from collections.abc import Mapping
from dataclasses import dataclass

from unknot.program.nodes import called, names, nodes_of, walk
from unknot.program.scopes import bound_name
from unknot.program.types import SEQUENCES
from unknot.refactor.rules.edits import Edit, Replace, Safety, Swap
from unknot.refactor.rules.indexes import (
    ALL_INDEXES,
    BACKWARDS,
    index_range,
    lookups,
    sliced,
    uses,
    within,
)
from unknot.refactor.rules.patterns import occurrences, same
from unknot.refactor.rules.preconditions import of_kind, undisturbed, unless
from unknot.refactor.rules.subject import Subject


@dataclass(frozen=True)
class Items:
    """`for target in source`, with `swaps` made in `body`, does what the loop does."""

    target: str
    source: str
    swaps: Mapping[ast.expr, str]
    """Each `sequence[index]`, and each use of a variable that only names one, with its item."""
    body: list[ast.stmt]
    """Without the lines that only named an item."""
    safety: Safety
    is_numbered: bool
    """Whether the source is an `enumerate`, and the target still holds the index."""


def items_of(program: Subject, loop: ast.For) -> Items | None:
    """The target holds the index too where the loop needs it, and two items for two sequences."""
    index = loop.target
    found = lookups(program, index, loop.body) if called(loop.iter) in ("range", "reversed") else []
    if not found or not isinstance(index, ast.Name) or index.id in program.changed(loop.body):
        return None
    if whole := program.match(loop.iter, *ALL_INDEXES):
        found.sort(key=lambda lookup: not same(lookup.value, whole["S"]))
    sequences = list({program.text(x.value): x.value for x in found}.values())
    is_needed = len(found) < uses(index, loop.body) or program.used_after({index.id}, loop)
    is_whole = whole and same(whole["S"], sequences[0])
    if is_whole and (is_needed or len(sequences) > 2):
        is_needed, sequences = True, sequences[:1]
        source = f"enumerate({program.text(sequences[0])})"
        safety = of_kind(program, sequences[0], *SEQUENCES)
    elif not is_needed and (walked := _walked(program, loop, sequences, bool(is_whole))):
        source, safety = walked
    else:
        return None
    given, swaps, body = _named(program, loop, sequences, found)
    target = ", ".join([index.id, *given] if is_needed else given)
    safety = min(safety, undisturbed(program, sequences, loop.body))
    return (
        None if safety is Safety.UNSAFE else Items(target, source, swaps, body, safety, is_needed)
    )


def _walked(
    program: Subject, loop: ast.For, sequences: list[ast.expr], is_whole: bool
) -> tuple[str, Safety] | None:
    first, indexes = sequences[0], index_range(program, loop.iter)
    if len(sequences) > 1:
        # `zip` stops in silence where the lookup in a shorter sequence failed.
        kinds = (of_kind(program, each, *SEQUENCES) for each in sequences)
        safety = min(Safety.UNPROVEN, unless(not is_whole or program.is_guarded(loop)), *kinds)
        return f"zip({', '.join(map(program.text, sequences))})", safety
    if program.fits(loop.iter, *BACKWARDS, S=first):
        return f"reversed({program.text(first)})", of_kind(program, first, *SEQUENCES)
    return (sliced(program, first, indexes), within(program, first, indexes)) if indexes else None


def _named(
    program: Subject, loop: ast.For, sequences: list[ast.expr], found: list[ast.Subscript]
) -> tuple[list[str], dict[ast.expr, str], list[ast.stmt]]:
    """A name for each sequence's item: the student's own, where a first line gives it one."""
    body, own = list(loop.body), {}
    while len(body) > 1 and (named := program.match(body[0], "N = S[I]", I=loop.target)):
        name, key = named["N"], program.text(named["S"])
        is_new = key not in own and any(same(named["S"], each) for each in sequences)
        if not is_new or not _is_only_a_name(program, name, loop, body[1:]):
            break
        own[key] = name
        del body[0]
    given: list[str] = []
    swaps: dict[ast.expr, str] = {}
    for sequence, fallback in zip(sequences, ("first", "second"), strict=False):
        alias = own.get(program.text(sequence))
        item = program.text(alias) if alias else program.item_name(sequence)
        is_vague = len(sequences) > 1 and not alias and item in (*given, "item")
        given.append(item := program.fresh(fallback, near=loop) if is_vague else item)
        places = [x for x in found if same(x.value, sequence) and x in nodes_of(body, ast.expr)]
        swaps |= dict.fromkeys([*places, *(occurrences(alias, body) if alias else ())], item)
    return given, swaps, body


def _is_only_a_name(program: Subject, name: ast.expr, loop: ast.For, rest: list[ast.stmt]) -> bool:
    if not isinstance(name, ast.Name) or name.id in names([loop.target, loop.iter]):
        return False
    is_rebound = name.id in map(bound_name, walk(rest))
    return not is_rebound and not program.used_after({name.id}, loop)


def over_items(loop: ast.For, items: Items) -> Edit:
    return [
        Swap(loop.target, items.target),
        Swap(loop.iter, items.source),
        *(Swap(lookup, item) for lookup, item in items.swaps.items()),
        *(Replace([line]) for line in loop.body if line not in items.body),
        items.safety,
    ]
