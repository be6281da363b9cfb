"""What can be told of a value's type, and the types that Python's own operations give."""

import ast
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from unknot.program.nodes import last_name


class Type(NamedTuple):
    """None is unknown. `float` is a number that need not be whole, and `object` is not built in."""

    kind: type | None = None
    item: type | None = None
    """The kind of what a loop over the value visits."""


class Nothing:
    """The kind of no value at all, such as an empty list's items."""


UNKNOWN, NOTHING, TEXT = Type(), Type(Nothing, Nothing), Type(str, str)
NUMBERS = (bool, int, float)
SEQUENCES = (str, list, tuple, range)
COLLECTIONS = (*SEQUENCES, set, dict)
IMMUTABLE = (*NUMBERS, str, range, type(None))

_BY_NAME = {kind.__name__: kind for kind in (*NUMBERS, *COLLECTIONS)}


def _all_give(result: Type, names: str) -> dict[str, Type]:
    return dict.fromkeys(names.split(), result)


_FUNCTIONS = {
    **_all_give(Type(int), "int len ord"),
    **_all_give(Type(bool), "bool any all isinstance callable hasattr"),
    **_all_give(TEXT, "str input chr repr format bin hex"),
    **_all_give(Type(Iterator), "open enumerate zip"),
    "float": Type(float),
    "range": Type(range, int),
    "dict": Type(dict),
}
_CONVERTERS = {"list": list, "sorted": list, "tuple": tuple, "set": set}
_LAZY = ("reversed", "iter", "filter")
METHODS = {
    **_all_give(TEXT, "lower upper strip lstrip rstrip title capitalize casefold swapcase join"),
    **_all_give(TEXT, "replace format removeprefix removesuffix zfill ljust rjust center"),
    **_all_give(Type(list, str), "split rsplit splitlines"),
    **_all_give(Type(int), "count index find rfind"),
    **_all_give(Type(bool), "startswith endswith isalnum isalpha isdigit isdecimal isnumeric"),
    **_all_give(Type(bool), "islower isupper isspace istitle issubset issuperset isdisjoint"),
}
"""What the methods of built-in values give."""
FILLING = frozenset({"append", "add", "insert", "extend", "update", "setdefault"})
"""The methods that put items into a collection."""
LIBRARY = {
    **_all_give(Type(float), "math.sqrt math.sin math.cos math.log math.pow math.fabs math.pi"),
    **_all_give(Type(int), "math.floor math.ceil math.gcd math.factorial random.randint"),
    **_all_give(TEXT, "string.ascii_lowercase string.ascii_uppercase string.ascii_letters"),
    **_all_give(TEXT, "string.digits string.punctuation re.sub"),
    "re.findall": Type(list),
    "sys.stdin": Type(Iterator, str),
}


def common(kinds: Iterable[type | None]) -> type | None:
    found = set(kinds) - {Nothing}
    if found == {int, float}:
        return float
    return next(iter(found), Nothing) if len(found) < 2 else None


def either(types: Iterable[Type]) -> Type:
    """Of a value that has one of these types."""
    found = list(types)
    return Type(common(each.kind for each in found), common(each.item for each in found))


def item_of(collection: Type) -> Type:
    return {str: TEXT, Nothing: NOTHING}.get(collection.item or object, Type(collection.item))


def annotated(annotation: ast.expr | None) -> Type:
    match annotation:
        case ast.Subscript(outer, inner):
            items = inner.elts if isinstance(inner, ast.Tuple) else [inner]
            kind = annotated(outer).kind
            kinds = (annotated(each).kind for each in (items[:1] if kind is dict else items))
            return Type(kind, common(kinds)) if kind else UNKNOWN
        case ast.Name() | ast.Attribute():
            kind = _BY_NAME.get(last_name(annotation).lower())
            return TEXT if kind is str else Type(kind)
    return UNKNOWN


def operated(left: Type, operator: ast.operator, right: Type) -> Type:
    """The type of `left OPERATOR right`, if that does not fail."""
    kinds = {left.kind, right.kind}
    if Nothing in kinds:
        return NOTHING
    if kinds <= set(NUMBERS):
        is_whole = float not in kinds and not isinstance(operator, ast.Div | ast.Pow)
        is_logic = kinds == {bool} and isinstance(operator, ast.BitAnd | ast.BitOr | ast.BitXor)
        return Type(bool if is_logic else int if is_whole else float)
    if left.kind is str or (right.kind is str and not isinstance(operator, ast.Mod)):
        return TEXT
    if left.kind in (list, tuple, set):
        return left if isinstance(operator, ast.Mult) else Type(left.kind, either([left, right])[1])
    return Type(float) if kinds == {float, None} else UNKNOWN


def returned(function: str, given: Sequence[Type]) -> Type:
    """What a built-in function gives for positional arguments of these types."""
    first = given[0] if given else NOTHING
    if function in _CONVERTERS:
        return Type(_CONVERTERS[function], first.item)
    if function in _LAZY:
        return Type(Iterator, given[-1].item if given else None)
    if function in ("max", "min"):
        return either(given) if len(given) > 1 else item_of(first)
    if function in ("abs", "sum") and len(given) == 1:
        return operated(Type(int), ast.Add(), first if function == "abs" else item_of(first))
    if function == "round" and len(given) == 1:
        return Type(int)
    return _FUNCTIONS.get(function, UNKNOWN)
