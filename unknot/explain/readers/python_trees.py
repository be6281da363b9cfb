"""Python's expressions as the matcher's trees."""

import ast
from collections.abc import Iterable
from itertools import pairwise

from unknot.explain.trees import NOTHING, SELF, Form, Leaf, Node, SourceFile, member, name
from unknot.program.nodes import SIGNS, field_items
from unknot.program.scopes import parameters

_SIGNS = {**SIGNS, ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.USub: "-"}
_SEQUENCES: dict[type, str] = {ast.Tuple: "()", ast.List: "[]", ast.Set: "{}"}
_COMPREHENSIONS: dict[type, str] = {ast.GeneratorExp: "", ast.ListComp: "list", ast.SetComp: "set"}


def sign(operator: ast.AST) -> str:
    return _SIGNS.get(type(operator), type(operator).__name__)


def parameters_of(
    function: ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda,
) -> list[tuple[ast.arg, ast.expr | None, str]]:
    """Each with its default and its stars."""
    args = function.args
    defaults = dict(zip(args.kwonlyargs, args.kw_defaults, strict=True))
    defaults |= zip(reversed(args.posonlyargs + args.args), reversed(args.defaults), strict=False)
    stars = {args.vararg: "*", args.kwarg: "**"}
    return [(each, defaults.get(each), stars.get(each, "")) for each in parameters(function)]


class PythonTrees:
    def __init__(self, file: SourceFile, receiver: str = "") -> None:
        self.file = file
        self.receiver = receiver
        """The name of `self`, inside a method."""

    def all(self, nodes: Iterable[ast.AST | None]) -> tuple[Node, ...]:
        return tuple(map(self.of, nodes))

    def of(self, node: ast.AST | None) -> Node:
        match node:
            case ast.Name(text):
                return SELF if text == self.receiver else self._leaf(Form.NAME, text, node)
            case ast.Attribute(value, text):
                return member(text, self.of(value))
            case ast.Constant(value):
                return self._leaf(Form.LITERAL, repr(value), node)
            case ast.Call(callee, arguments, keywords):
                return Node(Form.CALL, "", self.all([callee, *arguments, *keywords]))
            case ast.keyword(text, value):
                return Node(Form.KEYWORD, f"{text or '**'}=", (self.of(value),))
            case ast.Subscript(value, index):
                return Node(Form.INDEX, "", self.all([value, index]))
            case ast.Tuple(items) | ast.List(items) | ast.Set(items):
                return Node(Form.SEQUENCE, _SEQUENCES[type(node)], self.all(items))
            case None:
                return NOTHING
        return self._operation(node)

    def _leaf(self, form: Form, label: str, node: ast.expr) -> Node:
        return Leaf.at(form, label, self.file, node.lineno, node.end_lineno or node.lineno)

    def _operation(self, node: ast.AST) -> Node:
        match node:
            case ast.BinOp(left, operator, right):
                return Node(Form.OPERATOR, sign(operator), self.all([left, right]))
            case ast.UnaryOp(ast.Not(), value):
                return Node(Form.NOT, "", (self.of(value),))
            case ast.UnaryOp(ast.USub(), ast.Constant(number)):
                return self._leaf(Form.LITERAL, f"-{number!r}", node)
            case ast.UnaryOp(operator, value):
                return Node(Form.OPERATOR, sign(operator), (self.of(value),))
            case ast.Starred(value):
                return Node(Form.OPERATOR, "star", (self.of(value),))
            case ast.BoolOp(operator, values):
                form = Form.AND if isinstance(operator, ast.And) else Form.OR
                return Node(form, "", self.all(values))
            case ast.Compare(left, operators, rest):
                sides = zip(operators, pairwise(self.all([left, *rest])), strict=True)
                links = tuple(Node(Form.COMPARE, sign(operator), pair) for operator, pair in sides)
                return Node(Form.AND, "chain", links) if links[1:] else links[0]
            case ast.IfExp(test, then, otherwise):
                return Node(Form.TERNARY, "", self.all([test, then, otherwise]))
            case ast.NamedExpr(target, value):
                return Node(Form.ASSIGN, "", self.all([target, value]))
        return self._rest(node)

    def _rest(self, node: ast.AST) -> Node:
        match node:
            case ast.Lambda(body=value):
                found = parameters_of(node)
                names = Node(Form.SEQUENCE, "()", tuple(name(arg.arg) for arg, _, _ in found))
                defaults = [default for _, default, _ in found if default]
                stars = "".join(star for _, _, star in found)
                return Node(Form.LAMBDA, stars, (names, *self.all([value, *defaults])))
            case (
                ast.GeneratorExp(item, loops) | ast.ListComp(item, loops) | ast.SetComp(item, loops)
            ):
                return self._comprehension(_COMPREHENSIONS[type(node)], self.of(item), loops)
            case ast.DictComp(key, value, loops):
                entry = Node(Form.SEQUENCE, "()", self.all([key, value]))
                return self._comprehension("dict", entry, loops)
            case ast.Dict(keys, values):
                entries = map(self.all, zip(keys, values, strict=True))
                return Node(Form.SEQUENCE, "{:}", tuple(Node(Form.OTHER, ":", e) for e in entries))
        children = (
            self.of(each) if isinstance(each, ast.AST | None) else Node(Form.LITERAL, repr(each))
            for _, each in field_items(node)
        )
        return Node(Form.OTHER, type(node).__name__, tuple(children))

    def _comprehension(self, label: str, item: Node, loops: list[ast.comprehension]) -> Node:
        clauses = []
        for loop in loops:
            head = self.all([loop.target, loop.iter])
            clauses.append(Node(Form.FOR, "async" if loop.is_async else "", head))
            clauses += [Node(Form.IF, "", (self.of(test),)) for test in loop.ifs]
        return Node(Form.COMPREHENSION, label, (item, *clauses))
