"""Kinds of syntax nodes, and the questions that a node answers by itself."""

import ast
from collections.abc import Iterable, Iterator, Sequence
from itertools import takewhile
from typing import Any, TypeAlias, TypeVar

FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
DEFINITIONS = (*FUNCTIONS, ast.ClassDef)
SCOPES = (*DEFINITIONS, ast.Lambda, ast.Module)
COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
LOOPS = (ast.For, ast.AsyncFor, ast.While)
JUMPS = (ast.Return, ast.Raise, ast.Break, ast.Continue)
IMPORTS = (ast.Import, ast.ImportFrom)
BLOCK_FIELDS = ("body", "handlers", "cases", "orelse", "finalbody")
SIGNS: dict[type[ast.cmpop], str] = {
    ast.Lt: "<",
    ast.LtE: "<=",
    ast.Gt: ">",
    ast.GtE: ">=",
    ast.Eq: "==",
    ast.NotEq: "!=",
    ast.In: "in",
    ast.NotIn: "not in",
    ast.Is: "is",
    ast.IsNot: "is not",
}

Code: TypeAlias = ast.AST | Sequence[ast.AST]
NodeT = TypeVar("NodeT", bound=ast.AST)


def walk(code: Code) -> Iterator[ast.AST]:
    for root in [code] if isinstance(code, ast.AST) else code:
        yield from ast.walk(root)


def nodes_of(code: Code, *kinds: type[NodeT]) -> list[NodeT]:
    return [node for node in walk(code) if isinstance(node, kinds)]


def contains(code: Code, *kinds: type[ast.AST]) -> bool:
    return any(isinstance(node, kinds) for node in walk(code))


def names(code: Code) -> set[str]:
    return {node.id for node in nodes_of(code, ast.Name)}


def field_items(node: ast.AST) -> Iterator[tuple[str, Any]]:
    """Each field's name with its value, or with each item of its list."""
    for field, value in ast.iter_fields(node):
        for item in value if isinstance(value, list) else [value]:
            yield field, item


def blocks(node: ast.AST) -> list[list[ast.stmt]]:
    """The lists of statements directly under it, without the empty ones."""
    found = (getattr(node, field, None) for field in ("body", "orelse", "finalbody"))
    return [block for block in found if block and isinstance(block, list)]


def preamble(tree: ast.Module) -> list[ast.stmt]:
    """The docstring and the imports that open a program."""
    return list(takewhile(lambda node: is_prose(node) or isinstance(node, IMPORTS), tree.body))


def is_prose(node: ast.AST) -> bool:
    """A docstring, or any other string that stands alone and so serves as a comment."""
    return isinstance(node, ast.Expr) and string_value(node.value) is not None


def string_value(node: ast.AST) -> str | None:
    return node.value if isinstance(node, ast.Constant) and isinstance(node.value, str) else None


def strings(nodes: Iterable[ast.AST]) -> list[str]:
    """The values of those that are string literals."""
    return [text for text in map(string_value, nodes) if text is not None]


def is_literal(node: ast.AST) -> bool:
    if type(node) is ast.UnaryOp and type(node.op) is ast.USub:
        node = node.operand
    return type(node) is ast.Constant


def last_name(node: ast.AST) -> str:
    """`b`, for `b` and for `a.b`. Empty for any other node."""
    return getattr(node, "attr", None) or getattr(node, "id", "")


def called(node: ast.AST) -> str:
    """The last name of what a call calls. Empty for any other node."""
    return last_name(node.func) if isinstance(node, ast.Call) else ""


def root_name(node: ast.AST) -> set[str]:
    """`a`, for `a` and for `a.b[c]`. Empty for any other node."""
    while isinstance(node, ast.Subscript | ast.Attribute):
        node = node.value
    return {node.id} if isinstance(node, ast.Name) else set()


def number_value(node: ast.AST | None) -> int | float | None:
    """The value of a literal number, which may have a minus sign."""
    match node:
        case ast.Constant(value=int(value) | float(value)) if not isinstance(value, bool):
            return value
        case ast.UnaryOp(ast.USub(), operand) if (size := number_value(operand)) is not None:
            return -size
    return None
