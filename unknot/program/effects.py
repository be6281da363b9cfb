"""What calls do besides giving a value, as far as their well-known names tell."""

import ast

from unknot.program.nodes import Code, contains

PURE_FUNCTIONS = frozenset(
    {"abs", "all", "any", "bool", "chr", "dict", "divmod", "enumerate", "float", "format"}
    | {"int", "isinstance", "len", "list", "map", "max", "min", "ord", "pow", "range", "reversed"}
    | {"round", "set", "sorted", "str", "sum", "tuple", "type", "zip"}
)
PURE_METHODS = frozenset(
    {"copy", "count", "endswith", "find", "format", "get", "index", "isalnum", "isalpha"}
    | {"isdigit", "islower", "isspace", "isupper", "items", "join", "keys", "lower", "lstrip"}
    | {"replace", "rstrip", "split", "startswith", "strip", "swapcase", "upper", "values"}
    | {"cos", "fabs", "sin", "sqrt"}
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


def is_movable(code: Code) -> bool:
    """Whether it means the same inside a comprehension or a lambda."""
    return not contains(code, ast.NamedExpr, ast.Yield, ast.YieldFrom, ast.Await)
