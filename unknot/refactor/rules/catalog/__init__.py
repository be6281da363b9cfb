"""One rule a file. The file's name is the rule's, and its docstring is the lesson.

A file has `find(program, node)`, whose annotation says which nodes it is shown, or `RUFF`, the
codes of the ruff rules that do the work, and `safety(program, node)` for the node that ruff names.
"""

import ast
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from importlib import import_module
from typing import get_args, get_type_hints

from unknot.refactor.rules.edits import Edit, Safety
from unknot.refactor.rules.subject import Place, Subject

# Rules that remove whole loops come first, and those that would disturb their patterns last.
_ORDER = """
    unreachable-code array-operation
    use-max-min selection-sort swapping-sort drop-duplicates use-count use-counter
    compare-tuples return-condition use-any-all repeat-with-times print-unpacked
    whole-string use-string-method compare-sets flatten-loops build-directly
    copying-comprehension use-map one-pass needless-empty-check idle-branch already-known
    opposite-ifs empty-is-false one-comparison use-in chain-comparisons one-test-for-many
    pick-with-max-min use-abs use-dict-get needless-lookup lookup-table loop-over-table
    loop-condition narrow-range needless-list needless-loop-else unused-variable same-branches
    shared-test shared-check use-sum use-prod sum-of-tests use-join use-comprehension use-extend
    merge-nested-ifs needless-else conditional-expression while-to-for loop-over-items use-enumerate
    throwaway-variable needless-conversion needless-boolean-logic use-or-default compare-to-true
    use-f-string added-text range-from-zero needless-pass unused-import
"""


@dataclass(frozen=True)
class Rule:
    name: str
    lesson: str
    ruff_codes: tuple[str, ...] = ()
    kinds: tuple[type[Place], ...] = ()
    """The nodes that `find` is shown."""
    find: Callable[[Subject, Place], Iterable[Edit]] = lambda program, node: ()
    safety: Callable[[Subject, ast.AST], Safety] = lambda program, node: Safety.UNPROVEN
    """Of a fix by ruff."""


@dataclass(frozen=True)
class Rewrite:
    rule: Rule
    code: str
    """The whole program after one application at one place."""
    line: int
    """Where that place starts in the program before."""
    safe: bool
    """Whether its preconditions prove that it keeps behaviour. If not, only the gate can tell."""


def _load(name: str) -> Rule:
    file = import_module(f"{__name__}.{name.replace('-', '_')}")
    lesson = " ".join(str(file.__doc__).split())
    if hasattr(file, "RUFF"):
        return Rule(name, lesson, file.RUFF, safety=file.safety)
    _, node, _ = get_type_hints(file.find).values()
    return Rule(name, lesson, kinds=get_args(node) or (node,), find=file.find)


RULES = tuple(map(_load, _ORDER.split()))
