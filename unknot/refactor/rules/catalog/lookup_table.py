"""These branches all do the same thing, and differ only in one value that depends on the key. A
dictionary holds such pairs, so that the code is written once and a new case is one more entry.
"""

import ast
from collections.abc import Iterator
from itertools import takewhile

from unknot.program.nodes import LOOPS, SCOPES, names
from unknot.program.scopes import bound_name
from unknot.refactor.rules.branches import differences
from unknot.refactor.rules.conditions import chain, comparison
from unknot.refactor.rules.edits import Block, Edit, Import, Replace
from unknot.refactor.rules.patterns import same
from unknot.refactor.rules.subject import REACH, Subject

_WORTH_IT = 3
_OPERATORS = {
    ast.Add: "add",
    ast.Sub: "sub",
    ast.Mult: "mul",
    ast.Div: "truediv",
    ast.FloorDiv: "floordiv",
    ast.Mod: "mod",
    ast.Pow: "pow",
}


def find(program: Subject, branch: ast.If) -> Iterator[Edit]:
    old = _in_a_row(program, branch)
    cases = old if len(old) > 1 else chain(branch)
    links = list(takewhile(lambda link: _is_case(program, link, branch), cases))
    spots = _spots(links) if len(links) >= _WORTH_IT else None
    neighbours = [program.parent[branch], *(program.before(branch)[-1:] if len(old) > 1 else ())]
    if not spots or any(_is_case(program, each, branch) for each in neighbours):
        return
    tests = [found for link in links if (found := comparison(link.test))]
    keys, subject = [test.right for test in tests], program.text(tests[0].left)
    if len({ast.literal_eval(key) for key in keys}) < len(keys):
        return
    for name, values, use, imports in _tables(program, spots):
        pairs = (f"{program.text(key)}: {value}" for key, value in zip(keys, values, strict=True))
        table = f"{name} = {{{', '.join(pairs)}}}"
        line = program.written(branch.body[0], {spots[0]: f"{name}[{subject}]{use}"})
        lookup = Block(f"if {subject} in {name}", [line], links[-1].orelse)
        place = _table_place(program, branch, set(values))
        if place is branch:
            yield [Replace(old, [table, lookup]), *imports]
        else:
            yield [Replace([place], [table, place]), Replace(old, [lookup]), *imports]


def _in_a_row(program: Subject, branch: ast.If) -> list[ast.If]:
    """Separate `if` statements are as good as a chain while none changes what the next tests."""
    row = [branch]
    for line in program.after(branch)[:REACH]:
        last = row[-1]
        if not isinstance(line, ast.If) or line.orelse or not _is_case(program, line, branch):
            break
        if last.orelse or names(branch.test) & program.changed(last.body):
            break
        row.append(line)
    return row


def _table_place(program: Subject, branch: ast.If, values: set[str]) -> ast.stmt:
    """The statement that the table goes above: outside the loops that leave its values alone."""
    place: ast.stmt = branch
    for node in takewhile(lambda node: not isinstance(node, SCOPES), program.ancestors(branch)):
        if isinstance(node, ast.If) and program.is_elif(place) and place in node.orelse:
            place = node
        elif values & set(map(bound_name, ast.walk(node))):
            break
        elif isinstance(node, LOOPS):
            place = node
    return place


def _is_case(program: Subject, link: ast.AST, first: ast.If) -> bool:
    match link:
        case ast.If(ast.Compare(left, [ast.Eq()], [ast.Constant()]), [line]):
            is_same_kind = type(line) is type(first.body[0])
            is_alike = is_same_kind and same(left, getattr(first.test, "left", None))
            return is_alike and program.is_pure(left) and not hasattr(line, "body")
    return False


def _spots(links: list[ast.If]) -> list[ast.expr] | None:
    """For each branch, the one expression in which it differs from the others."""
    found = [differences(links[0].body, link.body) for link in links[1:]]
    pairs = [each[0] for each in found if each and len(each) == 1]
    if len(pairs) < len(found) or any(one is not pairs[0][0] for one, _ in pairs):
        return None
    return [pairs[0][0], *(other for _, other in pairs)]


def _tables(
    program: Subject, spots: list[ast.expr]
) -> Iterator[tuple[str, list[str], str, list[Import]]]:
    """The table's name, its values, what follows a lookup in it, and the imports that it needs."""
    if all(isinstance(spot, ast.Constant | ast.Name) for spot in spots):
        if not any(isinstance(getattr(spot, "ctx", None), ast.Store) for spot in spots):
            yield program.fresh("table", "lookup"), list(map(program.text, spots)), "", []
        return
    sums = [spot for spot in spots if isinstance(spot, ast.BinOp) and type(spot.op) in _OPERATORS]
    if len(sums) < len(spots) or not all(
        same([s.left, s.right], [sums[0].left, sums[0].right]) for s in sums
    ):
        return
    functions = [_OPERATORS[type(spot.op)] for spot in sums]
    if all(program.fresh(function) == function for function in functions):
        use = f"({program.text(sums[0].left)}, {program.text(sums[0].right)})"
        needed = Import(f"from operator import {', '.join(sorted(set(functions)))}")
        yield program.fresh("operations"), functions, use, [needed]
