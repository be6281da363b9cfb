"""When another C++ type gives a variable other values."""

import re
from collections.abc import Callable, Iterable
from typing import NamedTuple

from unknot.explain.trees import Form, Node

_RANKS = {"bool": 0, "char": 1, "short": 2, "int": 3, "long": 4, "float": 5, "double": 6}
_ALIASES = {"size_t": "unsigned long", "int64_t": "long", "int32_t": "int", "unsigned": "unsigned"}
_NUMBER = re.compile(rf"\b(?:(?:{'|'.join([*_RANKS, *_ALIASES])}|signed)\b ?)+")
_CONTAINERS = re.compile(
    r"\b(?:(?:unordered_)?(?:multi)?(?:set|map)|(?:priority_)?queue|stack|vector)\b"
)
_ARITHMETIC = ("+", "-", "*", "/")


class _Number(NamedTuple):
    rank: int
    is_unsigned: bool

    @property
    def has_fraction(self) -> bool:
        return self.rank >= _RANKS["float"]


def _numbers(written: str) -> list[_Number]:
    """Those that a type is made of: two for `map<int, double>`."""
    found = []
    for text in _NUMBER.findall(written):
        words = " ".join(_ALIASES.get(word, word) for word in text.split()).split()
        ranks = [_RANKS[word] for word in words if word in _RANKS and word != "int"]
        found.append(_Number(max(ranks, default=_RANKS["int"]), "unsigned" in words))
    return found


def loss(old: str, new: str) -> str:
    """What the new type cannot do as the old one did, in words. Empty if nothing is known."""
    kinds = [_CONTAINERS.findall(each) for each in (old, new)]
    if all(kinds) and kinds[0] != kinds[1]:
        return f"{new} does not keep or order its items as {old} does"
    for was, now in zip(_numbers(old), _numbers(new), strict=False):
        if was.has_fraction and not now.has_fraction:
            return f"{new} drops the fraction that {old} keeps"
        changes_sign = was.is_unsigned != now.is_unsigned and (
            now.is_unsigned or now.rank == was.rank
        )
        if now.rank < was.rank or changes_sign:
            return f"{new} cannot hold every value of {old}"
        if now.rank > was.rank and was.rank <= _RANKS["char"]:
            return f"{new} is read and printed in another way than {old}"
    return ""


def is_text_for_number(old: str, new: str) -> bool:
    """Or the reverse. `+`, `<` and reading input all mean something else then."""
    return any(
        "string" in a and not _numbers(a) and _numbers(b) for a, b in ((old, new), (new, old))
    )


def gains_fraction(old: str, new: str) -> bool:
    pairs = zip(_numbers(old), _numbers(new), strict=False)
    return any(now.has_fraction and not was.has_fraction for was, now in pairs)


def type_of(value: Node, declared: Callable[[Node], str]) -> str:
    """Of a number, a variable or arithmetic on them. Empty if it is not known."""
    if value.form is Form.LITERAL:
        if re.fullmatch(r"-?\d+", value.label):
            return "int"
        return "double" if re.fullmatch(r"-?(\d*\.\d*|\d+)(e-?\d+)?", value.label) else ""
    if value.form is Form.OPERATOR and value.label in _ARITHMETIC:
        return _widest(type_of(each, declared) for each in value.children)
    return declared(value).rstrip("&") if value.is_variable else ""


def _widest(types: Iterable[str]) -> str:
    known = {each: _numbers(each) for each in types}
    widest = max(known, key=known.__getitem__)
    is_sure = all(known.values()) or any(each.has_fraction for each in known[widest])
    return widest if is_sure else ""
