"""Ways of writing that lower the measured complexity and make a program harder to read."""

import ast
from collections import Counter
from collections.abc import Collection, Iterator
from enum import Enum

from unknot.program.nodes import COMPREHENSIONS, nodes_of
from unknot.program.references import References


class Trick(Enum):
    """Each value completes "The suggestion ..."."""

    LAMBDA_LOOP = "hides a loop in map, filter or reduce with a lambda or a special method"
    REFLECTION = "uses eval, exec or other reflection, so a reader cannot see what will run"
    BITWISE_LOGIC = "writes & or | where it means `and` or `or`"
    BOOLEAN_ARITHMETIC = "computes with True and False as numbers in place of a branch"
    BOOLEAN_INDEX = "looks a value up by a condition in place of a branch"
    LISTED_CONDITIONS = "puts conditions in a list in place of `and` or `or`"
    SIDE_EFFECT = "uses an expression for its side effects in place of an `if` or a `for`"
    NESTED_CONDITIONAL = "nests one conditional expression in another"
    DEEP_COMPREHENSION = "nests comprehensions more than two loops deep"


_REFLECTION = frozenset(
    {
        *("eval", "exec", "compile", "globals", "locals", "vars", "__import__", "__builtins__"),
        *("getattr", "setattr", "delattr", "sys._getframe", "sys.modules"),
        *("operator.methodcaller", "types.FunctionType", "types.CodeType"),
    }
)
_REFLECTIVE_MODULES = frozenset({"importlib", "inspect", "marshal", "ctypes", "runpy", "code"})
_PLAIN_DUNDERS = frozenset({"__init__", "__name__", "__doc__"})
_TAKES_FUNCTION = frozenset(
    {"map", "filter", "reduce", "takewhile", "dropwhile", "filterfalse", "starmap", "accumulate"}
) | {"iter"}
_PREDICATES = frozenset(
    {
        *("bool", "isinstance", "any", "all", "startswith", "endswith", "issubset", "issuperset"),
        *("isalpha", "isdigit", "isalnum", "islower", "isupper", "isspace", "isnumeric"),
        *("isdecimal", "istitle", "isdisjoint", "isclose", "is_integer"),
    }
)
_CONSUMERS = frozenset({"list", "tuple", "set", "any", "all", "sum", "deque"})
_EFFECTS = frozenset({"print", "append", "extend", "add", "insert", "remove", "write", "update"})
_DISPLAYS = (ast.List, ast.Tuple, ast.Set)
_MAX_LOOPS = 2


def tricks(references: References, own_functions: Collection[str]) -> Counter[Trick]:
    """How often each occurs. `own_functions` are the names of those that the student defined."""
    finder = _Finder(references, own_functions)
    return Counter(trick for node in references.nodes for trick in finder.at(node))


class _Finder:
    def __init__(self, references: References, own_functions: Collection[str]) -> None:
        self._references = references
        self._own_functions = own_functions
        self._counted = {
            node.args[0].elt
            for node in references.nodes
            if isinstance(node, ast.Call) and node.args and "sum" in references.called(node)
            if isinstance(node.args[0], ast.GeneratorExp | ast.ListComp)
        }
        self._masks = set(_masks(references.nodes))

    def at(self, node: ast.AST) -> Iterator[Trick]:
        match node:
            case _ if node in self._masks:
                return
            case ast.Call():
                yield from self._call(node)
            case ast.Name() | ast.Attribute() if self._is_reflection(node):
                yield Trick.REFLECTION
            case ast.BinOp() | ast.AugAssign() | ast.UnaryOp():
                yield from self._arithmetic(node)
            case ast.Subscript() | ast.Dict() | ast.Compare():
                yield from self._lookup(node)
            case ast.Expr(value) if self._hides_statement(value):
                yield Trick.SIDE_EFFECT
            case _:
                yield from self._nesting(node)

    def _call(self, node: ast.Call) -> Iterator[Trick]:
        names = self._references.called(node)
        given = [*node.args, *(keyword.value for keyword in node.keywords)]
        if names & _TAKES_FUNCTION and any(map(self._is_lambda, given)):
            yield Trick.LAMBDA_LOOP
        if names & {"int", "float", "range", "abs"} and any(map(self._is_condition, given)):
            yield from [] if node in self._counted else [Trick.BOOLEAN_ARITHMETIC]
        if "get" in names and any(map(self._is_condition, given[:1])):
            yield Trick.BOOLEAN_INDEX
        if names & {"all", "any"} and any(self._listed(value) for value in given):
            yield Trick.LISTED_CONDITIONS
        if names & {"sum", "min", "max", "prod"} and self._holds_conditions(given):
            yield Trick.BOOLEAN_ARITHMETIC

    def _arithmetic(self, node: ast.BinOp | ast.AugAssign | ast.UnaryOp) -> Iterator[Trick]:
        match node:
            case ast.UnaryOp(ast.Not()) | ast.BinOp(ast.Constant(str()), ast.Mod()):
                return
        if any(map(self._is_condition, ast.iter_child_nodes(node))):
            is_logic = isinstance(node.op, ast.BitAnd | ast.BitOr)
            yield Trick.BITWISE_LOGIC if is_logic else Trick.BOOLEAN_ARITHMETIC

    def _lookup(self, node: ast.AST) -> Iterator[Trick]:
        match node:
            case ast.Subscript(slice=ast.Slice() | ast.Tuple() as parts):
                keys = list(ast.iter_child_nodes(parts))
            case ast.Subscript(slice=key):
                keys = [key]
            case ast.Dict():
                keys = [key for key in node.keys if key]
                if len(keys) > 1 and all(map(_is_boolean, keys)):
                    yield Trick.BOOLEAN_INDEX
            case _:
                keys = []
                displays = [part for part in ast.iter_child_nodes(node) if self._listed(part)]
                if self._holds_conditions(displays):
                    yield Trick.LISTED_CONDITIONS
        if any(map(self._is_condition, keys)):
            yield Trick.BOOLEAN_INDEX

    def _nesting(self, node: ast.AST) -> Iterator[Trick]:
        if isinstance(node, ast.IfExp):
            if sum(isinstance(inner, ast.IfExp) for inner in ast.walk(node)) > 1:
                yield Trick.NESTED_CONDITIONAL
        elif isinstance(node, COMPREHENSIONS):
            if _loops(node) > _MAX_LOOPS:
                yield Trick.DEEP_COMPREHENSION
            made = getattr(node, "elt", node)
            tests = [test for loop in node.generators for test in loop.ifs]
            if any(self._has_effect(inner) for part in (made, *tests) for inner in ast.walk(part)):
                yield Trick.SIDE_EFFECT

    def _has_effect(self, node: ast.AST) -> bool:
        return isinstance(node, ast.Call) and bool(self._references.called(node) & _EFFECTS)

    def _hides_statement(self, value: ast.expr) -> bool:
        if isinstance(value, ast.Call) and self._references.called(value) & _CONSUMERS:
            return any(isinstance(given, (*COMPREHENSIONS, ast.Call)) for given in value.args)
        return isinstance(value, (ast.BoolOp, ast.IfExp, *COMPREHENSIONS))

    def _is_reflection(self, node: ast.Name | ast.Attribute) -> bool:
        if isinstance(node, ast.Attribute) and _is_dunder(node.attr):
            return node.attr not in _PLAIN_DUNDERS
        names = self._references.dotted(node) if isinstance(node.ctx, ast.Load) else set()
        modules = {name.partition(".")[0] for name in names if "." in name}
        return bool(names & _REFLECTION or modules & _REFLECTIVE_MODULES)

    def _is_lambda(self, node: ast.AST) -> bool:
        """Named or not. A new function that only returns one expression is one too."""
        for source in (node, *self._references.bindings(node)):
            match source:
                case ast.Lambda():
                    return True
                case ast.Attribute(attr=name) if _is_dunder(name):
                    return True
                case ast.FunctionDef(name, body=[ast.Return()]) if name not in self._own_functions:
                    return True
                case ast.Call() if source is node and "partial" in self._references.called(source):
                    return True
        return False

    def _listed(self, node: ast.AST) -> list[ast.expr]:
        """The items of a list that is written out, here or in a variable's only assignment."""
        sources = self._references.bindings(node)
        display = sources[0] if len(sources) == 1 else node
        items = display.elts if isinstance(display, _DISPLAYS) else []
        if display is not node and not any(map(self._is_condition, items)):
            return []
        return items if len(items) > 1 else []

    def _holds_conditions(self, given: Collection[ast.AST]) -> bool:
        items = [*given, *(item for value in given for item in self._listed(value))]
        return any(map(self._is_condition, items))

    def _is_condition(self, node: ast.AST, follow: bool = True) -> bool:
        match node:
            case ast.Compare() | ast.UnaryOp(ast.Not()):
                return True
            case ast.BoolOp(values=values):
                return all(self._is_condition(value, follow) for value in values)
            case ast.BinOp(left, ast.BitAnd() | ast.BitOr() | ast.BitXor(), right):
                return self._is_condition(left, follow) and self._is_condition(right, follow)
            case ast.NamedExpr(value=value):
                return self._is_condition(value, follow)
            case ast.Call():
                return bool(self._references.called(node) & _PREDICATES)
            case ast.Name(ctx=ast.Load()) if follow:
                sources = self._references.bindings(node)
                return bool(sources) and all(
                    _is_boolean(source) or self._is_condition(source, follow=False)
                    for source in sources
                )
        return False


def _masks(nodes: Collection[ast.AST]) -> Iterator[ast.AST]:
    """With arrays, a condition in brackets, and `&` between conditions there, are the usual way."""
    imports = (node.name for node in nodes if isinstance(node, ast.alias))
    if {"numpy", "pandas"}.isdisjoint(imports):
        return
    for node in nodes:
        match node:
            case ast.Subscript(value, key) if not isinstance(
                value, (*_DISPLAYS, ast.Dict, ast.Constant)
            ):
                yield from (node, *nodes_of(key, ast.BinOp, ast.UnaryOp))
            case ast.Call(ast.Attribute(attr="where"), [key, *_]) | ast.Attribute(key, "sum"):
                yield from nodes_of(key, ast.BinOp, ast.UnaryOp)


def _is_boolean(node: ast.AST) -> bool:
    return isinstance(node, ast.Constant) and isinstance(node.value, bool)


def _is_dunder(name: str) -> bool:
    return name.startswith("__") and name.endswith("__")


def _loops(node: ast.AST) -> int:
    """The most loops that run one inside another."""
    inner = max(map(_loops, ast.iter_child_nodes(node)), default=0)
    return inner + len(node.generators) if isinstance(node, COMPREHENSIONS) else inner
