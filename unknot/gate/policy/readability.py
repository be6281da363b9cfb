"""Lower complexity that reads worse than the student's own code."""

import ast
from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from itertools import chain

from unknot.change.contrast import identity
from unknot.change.polarity import turned_filters, turned_flags
from unknot.change.sentences import brief
from unknot.core.unparsing import unparse
from unknot.gate.policy.clumsy import Clumsy, clumsiness, density, has_half_a_ladder, is_unrolled
from unknot.gate.policy.naming import contradicted, misnamed
from unknot.program.metrics import cognitive
from unknot.program.nodes import FUNCTIONS, called, names, nodes_of
from unknot.program.pieces import ProgramText, read

_DENSE = 12


@lru_cache(maxsize=512)
def reads_worse(original: str, candidate: str) -> str | None:
    """The first reason, which completes "The suggestion ...". Raises `SourceError`."""
    old, new = read(original), read(candidate)
    reasons = (check(old, new) for check in (_clumsy, _dense, _function_by_function))
    return next(chain(*reasons, _names(original, candidate)), None)


def _clumsy(old: ProgramText, new: ProgramText) -> Iterator[str]:
    brought = clumsiness(new.tree) - clumsiness(old.tree)
    yield from (each.value for each in Clumsy if each in brought)


def _dense(old: ProgramText, new: ProgramText) -> Iterator[str]:
    """A new statement may be as dense as one of those that it replaces."""
    before, after = ({identity(piece): piece for piece in each.pieces} for each in (old, new))
    replaced: dict[tuple[str, ...], int] = defaultdict(int)
    for piece in (before[key] for key in before.keys() - after.keys()):
        replaced[piece.scope] = max(replaced[piece.scope], density(piece.parts))
    for piece in (piece for key, piece in after.items() if key not in before):
        own = replaced.get(piece.scope) or max(replaced.values(), default=0)
        if density(piece.parts) > max(_DENSE, own + 1):
            yield f"packs too much into `{brief(piece.text)}`"


def _function_by_function(old: ProgramText, new: ProgramText) -> Iterator[str]:
    before, after = _functions(old), _functions(new)
    for scope in (each for each in before if each in after):
        was, now = before[scope], after[scope]
        if has_half_a_ladder(was, now):
            yield "turns some branches of a ladder into an expression, and leaves the others"
        if _nested_ifs(now) > _nested_ifs(was) and _cognitive(now) > _cognitive(was):
            yield "saves a test only by nesting branches, which is harder to follow"
        if is_unrolled(was, now):
            yield "writes one computation out several times, in place of a loop"
        if _calls(now, "ord") < _calls(was, "ord") and _letter_codes(now) - _letter_codes(was):
            yield "writes a letter's code as a bare number"
        if after.keys() <= before.keys():
            for kind in sorted(_types_checked(was) - _types_checked(now)):
                yield f"no longer checks for the type `{kind}`, which another caller may rely on"


def _functions(program: ProgramText) -> dict[tuple[str, ...], ast.AST]:
    """With the code outside them under the empty name."""
    found = {piece.scope: piece.node for piece in program.pieces if piece.keyword == "def"}
    outside = [each for each in program.tree.body if not nodes_of(each, *FUNCTIONS)]
    return {**found, (): ast.Module(outside, [])}


def _nested_ifs(tree: ast.AST) -> int:
    return sum(
        isinstance(inner, ast.If) for outer in nodes_of(tree, ast.If) for inner in outer.body
    )


def _cognitive(tree: ast.AST) -> int:
    return cognitive(unparse(tree))


def _calls(tree: ast.AST, name: str) -> int:
    return sum(called(node) == name for node in ast.walk(tree))


def _letter_codes(tree: ast.AST) -> set[int]:
    codes = {ord(letter) + offset for letter in "0aAzZ" for offset in (-1, 0, 1)}
    return codes.intersection(node.value for node in nodes_of(tree, ast.Constant))


def _types_checked(tree: ast.AST) -> set[str]:
    """Tests seldom pass every type that a function was written for."""
    found: set[str] = set()
    for node in ast.walk(tree):
        match node:
            case ast.Call(ast.Name("isinstance"), [_, kinds]):
                found |= names(kinds)
            case ast.Compare(ast.Call(ast.Name("type")), _, kinds):
                found |= names(kinds)
    return found


def _names(original: str, candidate: str) -> Iterator[str]:
    trees = read(original).tree, read(candidate).tree
    for name in (*turned_flags(*trees), *turned_filters(*trees)):
        yield f"turns the meaning of `{name}` round, and keeps its name"
    belied = sorted(contradicted(trees[1]) - contradicted(trees[0]))
    for name in chain(belied, misnamed(original, candidate)):
        yield f"uses the name `{name}` for something that it does not describe"
