"""Whether a change has turned a test or a flag round."""

import ast
from collections import defaultdict
from collections.abc import Iterable, Iterator

from unknot.program.nodes import FUNCTIONS, JUMPS, blocks, walk
from unknot.program.pieces import Piece

_OPPOSITE_OF = {ast.NotEq: ast.Eq, ast.NotIn: ast.In, ast.IsNot: ast.Is}
_OPPOSITE_OF_ORDER = {ast.GtE: ast.Lt, ast.LtE: ast.Gt}

_Claim = tuple[str, bool]
"""An expression, and whether it is asked for or its opposite is."""
_Outcomes = dict[bool, set[str]]
"""The literals and names in the code that runs when a flag is true, and when it is false."""


def is_inverted(header: Piece, written: Iterable[Piece]) -> bool:
    """Whether the new statements ask only for the opposite of a part of this header's test."""
    new = {claim for piece in written for part in piece.parts for claim in _claims(part)}
    old = _claims(vars(header.node)["test"], inside=False)
    return any((what, not sign) in new and (what, sign) not in new for what, sign in old)


def _claims(node: ast.AST, sign: bool = True, inside: bool = True) -> Iterator[_Claim]:
    """Without `inside`, only those that `and`, `or` and `not` join."""
    match node:
        case ast.UnaryOp(ast.Not(), operand):
            yield from _claims(operand, not sign, inside)
            return
        case ast.Compare(left, [op], [right]):
            opposite = {**_OPPOSITE_OF, **_OPPOSITE_OF_ORDER}.get(type(op))
            text = f"{ast.dump(left)} {(opposite or type(op)).__name__} {ast.dump(right)}"
            yield text, sign != bool(opposite)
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
