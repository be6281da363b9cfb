"""A program with one slip put in, of the kinds that tests most often miss."""

import ast
import copy
from collections.abc import Callable, Iterator

from unknot.core.unparsing import unparse

SWAPS = {
    ast.Lt: [ast.LtE, ast.NotEq], ast.LtE: [ast.Lt, ast.Eq], ast.Gt: [ast.GtE, ast.NotEq],
    ast.GtE: [ast.Gt, ast.Eq], ast.Eq: [ast.LtE, ast.GtE], ast.NotEq: [ast.Lt, ast.Gt],
}  # fmt: skip
RARE = ("deleted handler", "deleted raise", "dropped copy", "moved state")
TIDYING = ("strip", "rstrip", "lower", "upper", "casefold")

Slip = tuple[str, dict[ast.AST, ast.AST | list[ast.stmt]]]
"""Its kind, and what takes the place of which node."""


def with_fields(node: ast.AST, **fields: object) -> ast.AST:
    vars(changed := copy.copy(node)).update(fields)
    return changed


def omissions(node: ast.AST) -> Iterator[Slip]:
    match node:
        case ast.Try(body, [_, *_], orelse, finalbody):
            yield "deleted handler", {node: [*body, *orelse, *finalbody]}
        case ast.Raise() | ast.Assert():
            yield "deleted raise", {node: ast.Pass()}
        case ast.Subscript(items, ast.Slice(None, None, None), ast.Load()):
            yield "dropped copy", {node: items}
        case ast.Call(ast.Attribute(items, "copy"), []):
            yield "dropped copy", {node: items}
        case ast.Call(ast.Name("list" | "dict" | "deepcopy"), [ast.Name() | ast.Attribute() as it]):
            yield "dropped copy", {node: it}
        case ast.Call(ast.Name("abs"), [value]):
            yield "dropped call", {node: value}
        case ast.Call(ast.Attribute(value, method)) if method in TIDYING:
            yield "dropped call", {node: value}


def slips(node: ast.AST) -> Iterator[Slip]:
    yield from omissions(node)
    match node:
        case ast.Compare(ops=ops):
            for at, op in enumerate(ops):
                for new in SWAPS.get(type(op), ()):
                    signs = [*ops[:at], new(), *ops[at + 1 :]]
                    yield "comparison", {node: with_fields(node, ops=signs)}
        case ast.Constant(int(value)) if not isinstance(value, bool):
            yield from (("constant", {node: ast.Constant(value + step)}) for step in (1, -1))
        case ast.BoolOp(values=values):
            yield from (("dropped operand", {node: kept}) for kept in values)
        case ast.If(orelse=orelse):
            yield "deleted branch", {node: orelse or [ast.Pass()]}
        case ast.Module() | ast.ClassDef():
            yield from moved_state(node)


def moved_state(owner: ast.Module | ast.ClassDef) -> Iterator[Slip]:
    """A collection that was new for each call or object becomes the module's or the class's."""
    for function in (node for node in owner.body if isinstance(node, ast.FunctionDef)):
        for statement in function.body:
            match statement, owner:
                case ast.Assign([ast.Name()], ast.List([]) | ast.Dict([])), ast.Module():
                    moved: ast.stmt = statement
                case ast.Assign(
                    [ast.Attribute(attr=name)], ast.List() | ast.Dict()
                ), ast.ClassDef():
                    moved = with_fields(statement, targets=[ast.Name(name)])
                case _:
                    continue
            body = [ast.Pass() if each is statement else each for each in function.body]
            yield "moved state", {function: [moved, with_fields(function, body=body)]}


def rebuilt(node: object, new: dict[ast.AST, ast.AST | list[ast.stmt]]) -> object:
    if isinstance(node, list):
        parts = [rebuilt(item, new) for item in node]
        return [item for part in parts for item in (part if isinstance(part, list) else [part])]
    if not isinstance(node, ast.AST):
        return node
    if node in new:
        return new[node]
    return with_fields(node, **{name: rebuilt(held, new) for name, held in ast.iter_fields(node)})


def mutants(code: str) -> list[tuple[str, Callable[[], str]]]:
    """Each one's kind, and a function that writes it."""
    tree = ast.parse(code)
    found = (slip for node in ast.walk(tree) for slip in slips(node))
    return [(kind, lambda new=new: unparse(rebuilt(tree, new))) for kind, new in found]
