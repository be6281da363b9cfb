"""The first comprehension only prepares the items that the next one goes through. Do both jobs in
one comprehension, and one pass over the items is enough.
"""

import ast
from collections.abc import Iterator

from unknot.program.nodes import COMPREHENSIONS, contains, names, root_name, walk
from unknot.refactor.rules.brackets import grouped
from unknot.refactor.rules.comprehensions import is_read_once
from unknot.refactor.rules.conditions import joined
from unknot.refactor.rules.edits import Edit, Replace, Swap
from unknot.refactor.rules.patterns import Holes, occurrences, same
from unknot.refactor.rules.preconditions import skippable, undisturbed, unless
from unknot.refactor.rules.subject import Subject

_BRACKETS = {ast.ListComp: "[]", ast.SetComp: "{}", ast.GeneratorExp: "()"}
_Outer = ast.ListComp | ast.SetComp | ast.GeneratorExp


def find(program: Subject, node: ast.ListComp | ast.GeneratorExp) -> Iterator[Edit]:
    found = program.match(ast.ListComp(node.elt, node.generators), "[E for X in S if T]")
    if not found or contains([found["E"], found["T"]], *COMPREHENSIONS):
        return
    is_wrapped = program.fits(program.parent[node], "tuple(X)", "list(X)")
    for whole, extra in _users(program, program.parent[node] if is_wrapped else node):
        if len(whole.generators) == 1 and (new := _fused(program, found, whole)):
            rest = [whole.elt, *whole.generators[0].ifs]
            # A generator that is kept for later would look at the items later, too.
            is_kept = isinstance(whole, ast.GeneratorExp) and not is_read_once(program, whole)
            safety = skippable(program, node), undisturbed(program, node, rest), unless(is_kept)
            yield [Swap(whole, new), *extra, *safety]


def _fused(program: Subject, first: Holes, whole: _Outer) -> str | None:
    clause, ends = whole.generators[0], _BRACKETS[type(whole)]
    rest = [whole.elt, *clause.ifs]
    places = occurrences(clause.target, rest)
    if not isinstance(clause.target, ast.Name) or contains(rest, *COMPREHENSIONS, ast.JoinedStr):
        return None
    if not same(first["E"], first["X"]) and (len(places) > 1 or not root_name(first["E"])):
        return None  # only a plain lookup may take the place of a name, and only once
    if names(first["X"]) & (names(rest) - {clause.target.id}):
        return None
    swaps = dict.fromkeys(places, program.text(first["E"]))
    later = [grouped(program.written(test, swaps)) for test in clause.ifs]
    test = joined(program, "and", [first["T"], *later])
    source = f"for {program.written(first['X'])} in {program.text(first['S'])}"
    value = program.text(whole.elt, swaps)
    return f"{ends[0]}{value} {source} if {test}{ends[1]}"


def _users(program: Subject, items: ast.AST) -> Iterator[tuple[_Outer, Edit]]:
    """The comprehension that goes through them, at once or on the next line, and what else goes."""
    match program.parent[items]:
        case ast.Assign([ast.Name() as name]) as line if not isinstance(items, ast.Name):
            following = program.after(line)[:1]
            reads = [x for x in occurrences(name, following) if type(vars(x)["ctx"]) is ast.Load]
            if len(reads) != 1 or not isinstance(following[0], ast.Assign | ast.Return):
                return
            is_renewed = same(getattr(following[0], "targets", None), [name])
            if program.is_shared(name.id, line) or (
                not is_renewed and program.used_after({name.id}, following[0])
            ):
                return
            for whole, _ in _users(program, reads[0]):
                is_once = program.around(whole, *COMPREHENSIONS, ast.Lambda, ast.stmt) in following
                others = set(program.impure_calls(following)) - set(walk(whole))
                yield whole, [Replace([line]), unless(not is_once or others)]
        case ast.comprehension(iter=source) as clause if source is items:
            if isinstance(outer := program.parent[clause], _Outer):
                yield outer, []
