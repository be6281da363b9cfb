"""Where a comprehension stands, and what may take its place there."""

import ast

from unknot.program.nodes import called
from unknot.refactor.rules.edits import Safety, Swap
from unknot.refactor.rules.patterns import Holes
from unknot.refactor.rules.preconditions import eager, proven_if, unless
from unknot.refactor.rules.subject import Subject

_READ_AT_ONCE = (
    "sum(X)",
    "min(X)",
    "max(X)",
    "sorted(X)",
    "list(X)",
    "tuple(X)",
    "set(X)",
    "S.join(X)",
    "S.extend(X)",
)
_FROM_MODULES = ("math.prod", "collections.Counter")


def is_read_once(program: Subject, node: ast.expr) -> bool:
    """Whether all its items are taken straight away, so that any iterable would do."""
    parent = program.parent[node]
    match parent:
        case ast.Assign(targets=[ast.Tuple() | ast.List()]) | ast.Starred():
            return True
        case ast.Call(function, [first]) if first is node:
            is_lazy = isinstance(node, ast.GeneratorExp) and program.fits(function, "any", "all")
            is_imported = program.inference.imported_as(function) in _FROM_MODULES
            return is_lazy or is_imported or program.fits(parent, *_READ_AT_ONCE)
    return False


def in_place_of(program: Subject, node: ast.expr, text: str) -> Swap:
    """As a call's only argument, a generator shares the call's brackets."""
    parent = program.parent[node]
    is_last = program.spans.of(parent)[1] == program.spans.of(node)[1] if called(parent) else False
    return Swap(node, f"({text})" if is_last else text)


def as_list(call: ast.expr) -> ast.expr:
    """A call whose only argument is a generator, with a list comprehension in its place."""
    match call:
        case ast.Call(function, [ast.GeneratorExp(value, clauses)], []):
            return ast.Call(function, [ast.ListComp(value, clauses)], [])
    return call


def match_over(program: Subject, call: ast.expr, *patterns: str) -> Holes | None:
    """For patterns such as `f([E for X in S])`, which also fit a generator. X is one name."""
    found = program.match(as_list(call), *patterns)
    return found if found and isinstance(found["X"], ast.Name) else None


def same_search(program: Subject, source: ast.expr, wanted: ast.expr) -> Safety:
    """Whether `in` and `count` look for an equal item. In a string they look for a substring."""
    kind = program.kind(source)
    if kind is str:
        return unless(not is_character(program, wanted))
    is_plain = kind in (list, tuple) and program.kind(wanted) in (int, str, bool)
    return min(
        proven_if(is_plain),
        unless(kind is object),
        proven_if(eager(program, [wanted]) is Safety.SAFE),
    )


def is_character(program: Subject, value: ast.expr) -> bool:
    match program.origin(value):
        case ast.Constant(str(text)):
            return len(text) == 1
        case ast.Subscript(text, index):
            return program.kind(text) is str and not isinstance(index, ast.Slice)
        case ast.Name() as name:
            loops = [program.parent[each] for each in program.inference.reaching(name)]
            sources = [getattr(loop, "iter", None) for loop in loops]
            return bool(sources) and all(each and program.kind(each) is str for each in sources)
    return False
