"""What calls do besides giving a value, as far as their well-known names tell."""

import ast

from unknot.program.nodes import Code, called, contains, number_value, walk

PURE_FUNCTIONS = frozenset(
    {"abs", "all", "any", "bool", "chr", "dict", "divmod", "enumerate", "float", "format"}
    | {"int", "isinstance", "len", "list", "map", "max", "min", "ord", "pow", "range", "reversed"}
    | {"round", "set", "sorted", "str", "sum", "tuple", "type", "zip"}
)
PURE_METHODS = frozenset(
    {"copy", "count", "endswith", "find", "format", "get", "index", "isalnum", "isalpha"}
    | {"isdigit", "islower", "isspace", "isupper", "items", "join", "keys", "lower", "lstrip"}
    | {"replace", "rstrip", "split", "startswith", "strip", "swapcase", "upper", "values"}
    | {"capitalize", "casefold", "isdecimal", "isnumeric", "issubset", "issuperset", "title"}
    | {"removeprefix", "removesuffix", "splitlines", "cos", "fabs", "sin", "sqrt"}
)
WITH_EFFECTS = frozenset(
    {"input", "print", "next", "open", "read", "readline", "readlines", "write", "exit"}
    | {"append", "extend", "insert", "add", "update", "remove", "discard", "clear", "setdefault"}
    | {"pop", "popleft", "popitem", "sort", "reverse", "heappop", "heappush"}
    | {"random", "randint", "randrange", "choice", "shuffle", "time", "now"}
)
"""Functions and methods that read input, write, or change a collection."""
CONSUMERS = frozenset(
    {"sum", "any", "all", "min", "max", "sorted", "list", "tuple", "set", "dict"}
    | {"frozenset", "next", "join", "extend", "update", "sort"}
)
"""They are done with a generator or a `key` function by the time they return."""
SEE_VARIABLES = frozenset({"locals", "globals", "vars", "dir", "eval", "exec"})
"""They reach variables by their names, and so notice a renaming or a move."""
PURE_LIBRARY = ("math.", "re.", "operator.")
"""How the full names of imported functions without effects begin."""
_NEVER_FAIL = frozenset(
    {"abs", "bool", "isinstance", "len", "str", "type", "range", "keys", "values", "items"}
    | {"lower", "upper", "strip", "split", "count", "startswith", "endswith", "isalpha", "isdigit"}
    | {"islower", "isupper", "isspace", "isalnum", "append"}
)
"""Given values of the right types."""


def is_movable(code: Code) -> bool:
    """Whether it means the same inside a comprehension or a lambda."""
    is_bound = contains(code, ast.NamedExpr, ast.Yield, ast.YieldFrom, ast.Await)
    return not is_bound and all(called(node) != "super" for node in walk(code))


def failure_points(code: Code) -> list[ast.AST]:
    """The lookups, divisions and calls that fail for some values of the right types."""
    return [node for node in walk(code) if _may_fail(node)]


def _may_fail(node: ast.AST) -> bool:
    match node:
        case ast.Subscript(slice=index):
            return not isinstance(index, ast.Slice)
        case ast.BinOp(op=ast.Div() | ast.FloorDiv() | ast.Mod(), right=divisor):
            return not number_value(divisor)
        case ast.Call():
            return called(node) not in _NEVER_FAIL
        case ast.Tuple(ctx=ast.Store()) | ast.List(ctx=ast.Store()):
            return True
    return isinstance(node, ast.Raise | ast.Assert)
