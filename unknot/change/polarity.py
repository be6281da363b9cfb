"""Whether a change has turned a test or a flag round."""

import ast
from collections import defaultdict
from collections.abc import Iterable, Iterator

from unknot.program.nodes import FUNCTIONS, JUMPS, blocks, called, nodes_of, walk
from unknot.program.pieces import Piece

_OPPOSITE_OF: dict[type[ast.cmpop], type[ast.cmpop]] = {
    ast.NotEq: ast.Eq,
    ast.NotIn: ast.In,
    ast.IsNot: ast.Is,
    ast.GtE: ast.Lt,
    ast.LtE: ast.Gt,
}

_Claim = tuple[str, bool]
"""An expression, and whether it is asked for or its opposite is."""
_Outcomes = dict[bool, set[str]]
"""The literals and names in the code that runs when a flag is true, and when it is false."""


def is_inverted(header: Piece, written: Iterable[Piece]) -> bool:
    """Whether the new statements ask only for the opposite of a part of this header's test."""
    old, new = _asked(header, written)
    return any((what, not sign) in new and (what, sign) not in new for what, sign in old)


def is_still_asked(header: Piece, written: Iterable[Piece]) -> bool:
    """Whether the new statements ask some part of this header's test."""
    old, new = _asked(header, written)
    return not old.isdisjoint(new)


def _asked(header: Piece, written: Iterable[Piece]) -> tuple[set[_Claim], set[_Claim]]:
    new = {claim for piece in written for part in piece.parts for claim in _claims(part)}
    return set(_claims(vars(header.node)["test"], inside=False)), new


def _claims(node: ast.AST, sign: bool = True, inside: bool = True) -> Iterator[_Claim]:
    """Without `inside`, only those that `and`, `or` and `not` join."""
    match node:
        case ast.UnaryOp(ast.Not(), operand):
            yield from _claims(operand, not sign, inside)
            return
        case ast.Compare(left, [op], [right]):
            sides = [ast.dump(left), ast.dump(right)]
            plain = _OPPOSITE_OF.get(type(op), type(op))
            if plain is ast.Eq:
                sides.sort()
            elif plain is ast.Gt:
                plain, sides = ast.Lt, sides[::-1]
            yield f"{plain.__name__} {sides}", sign != (type(op) in _OPPOSITE_OF)
        case ast.Name() | ast.Call() | ast.Attribute() | ast.Subscript() | ast.BinOp():
            yield ast.dump(node), sign
    if inside or isinstance(node, ast.BoolOp):
        for child in ast.iter_child_nodes(node):
            yield from _claims(child, sign, inside)


def turned_flags(before: ast.Module, after: ast.Module) -> Iterator[str]:
    """Variables and functions that keep their names, and are now true where they were false.

    The two programs behave the same, so this shows in what each does when the flag is true.
    """
    old, new = _outcomes(before), _outcomes(after)
    for flag in sorted(old.keys() & new.keys()):
        yes, no = old[flag][True] - old[flag][False], old[flag][False] - old[flag][True]
        same = len(yes & new[flag][True]) + len(no & new[flag][False])
        if len(no & new[flag][True]) + len(yes & new[flag][False]) > same:
            yield flag[1]


def turned_filters(before: ast.Module, after: ast.Module) -> Iterator[str]:
    """Variables that keep their names, and now collect or count the items that they left out."""
    old, new = _filters(before), _filters(after)
    for name in sorted(old.keys() & new.keys()):
        opposite = {(what, not sign) for what, sign in old[name]} - old[name]
        if opposite & new[name] and not old[name] & new[name]:
            yield name


def _filters(tree: ast.Module) -> dict[str, set[_Claim]]:
    """What an item must pass to be added to each variable."""
    found: dict[str, set[_Claim]] = defaultdict(set)
    for node in ast.walk(tree):
        match node:
            case ast.If(test, body, orelse):
                for statement in (*body, *orelse):
                    for name in _added_to(statement):
                        found[name].update(_claims(test, statement in body, inside=False))
            case ast.Assign([ast.Name(name)], value):
                for test in (t for loop in nodes_of(value, ast.comprehension) for t in loop.ifs):
                    found[name].update(_claims(test, inside=False))
                if called(value) == "sum":
                    for counted in nodes_of(value, ast.GeneratorExp):
                        found[name].update(_claims(counted.elt, inside=False))
    return found


def _added_to(statement: ast.stmt) -> list[str]:
    match statement:
        case ast.AugAssign(ast.Name(name), ast.Add()):
            return [name]
        case ast.Expr(ast.Call(ast.Attribute(ast.Name(name), "append" | "add"))):
            return [name]
    return []


def _outcomes(tree: ast.Module) -> dict[tuple[str, str], _Outcomes]:
    found: dict[tuple[str, str], _Outcomes] = defaultdict(lambda: {True: set(), False: set()})
    functions = [node for node in ast.walk(tree) if isinstance(node, FUNCTIONS)]
    own = {each.name for each in functions}
    home = {node: each.name for each in functions for node in ast.walk(each)}
    for test, then, otherwise in _choices(tree):
        for flag, sign in _flags(test):
            if isinstance(flag, ast.Call):
                name = getattr(flag.func, "id", None) or getattr(flag.func, "attr", "")
                key = ("", name) if name in own else None
            else:
                key = (home.get(flag, ""), flag.id) if isinstance(flag, ast.Name) else None
                key = ("", flag.attr) if isinstance(flag, ast.Attribute) else key
            if key:
                found[key][sign] |= then
                found[key][not sign] |= otherwise
    return found


def _choices(tree: ast.Module) -> Iterator[tuple[ast.expr, set[str], set[str]]]:
    """Each test, with the marks of what follows if it is true, and of what follows if not."""
    for node in ast.walk(tree):
        match node:
            case ast.IfExp(test, body, orelse):
                yield test, _marks([body]), _marks([orelse])
            case ast.Return(ast.expr() as value) | ast.Expr(ast.Call(ast.Name("print"), [value])):
                yield value, {"True"}, {"False"}
        for block in blocks(node):
            for place, statement in enumerate(block, 1):
                if isinstance(statement, ast.If | ast.While):
                    rest = block[place:] if isinstance(statement.body[-1], JUMPS) else []
                    yield statement.test, _marks(statement.body), _marks(statement.orelse or rest)


def _flags(test: ast.expr, sign: bool = True) -> Iterator[tuple[ast.expr, bool]]:
    match test:
        case ast.UnaryOp(ast.Not(), operand):
            yield from _flags(operand, not sign)
        case ast.BoolOp(values=values):
            yield from (each for value in values for each in _flags(value, sign))
        case ast.Compare(left, [ast.Eq() | ast.Is() | ast.NotEq() | ast.IsNot() as op], [right]):
            if isinstance(right, ast.Constant) and right.value in (True, False):
                is_equal = type(op) not in _OPPOSITE_OF
                yield from _flags(left, sign == (is_equal == bool(right.value)))
        case _:
            yield test, sign


def _marks(code: Iterable[ast.AST]) -> set[str]:
    marks = set()
    for node in walk(list(code)):
        if isinstance(node, ast.Constant):
            marks.add(repr(node.value))
        elif isinstance(node, ast.Name | ast.Raise | ast.Break | ast.Continue):
            marks.add(getattr(node, "id", type(node).__name__))
    return marks
