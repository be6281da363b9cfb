"""Turns a value into text. No method of the program's own decides how a plain value reads."""

from __future__ import annotations

import sys

from .arrays import array_text, is_array

MOST_ITEMS = 1000  # taken from an iterator, which may have no end
_SCALARS: tuple[type, ...] = (bool, int, float, complex, str, bytes)
_BRACKETS: dict[type, str] = {list: "[]", tuple: "()", set: "{}", frozenset: "{}", dict: "{}"}


def describe(value: object, typed: bool) -> str:
    """A literal that equals `value`, if there is one. `typed` names subclasses too."""
    if value is None:
        return "None"
    kind = type(value)
    for base in (*_SCALARS, *_BRACKETS):
        if issubclass(kind, base):
            text = (
                _collection(value, base, typed)
                if base in _BRACKETS
                else vars(base)["__repr__"](value)
            )
            named = typed and (kind is not base or kind is frozenset)
            return f"{kind.__name__}({text})" if named else text
    if typed and is_array(value):
        return array_text(value)
    return f"<{kind.__name__}{_contents(value) if typed else ' object'}>"


def _collection(value: object, base: type, typed: bool) -> str:
    if isinstance(value, dict):
        items = [f"{describe(k, typed)}: {describe(v, typed)}" for k, v in dict.items(value)]
    else:
        items = [describe(item, typed) for item in vars(base)["__iter__"](value)]
    if base in (set, frozenset) and not items:
        return "set()"
    if base not in (list, tuple):
        items.sort()
    opening, closing = tuple(_BRACKETS[base])
    comma = "," if base is tuple and len(items) == 1 else ""
    return opening + ", ".join(items) + comma + closing


def _contents(value: object) -> str:
    if callable(value):
        return ""
    if hasattr(value, "__next__"):
        return " " + describe([x for _, x in zip(range(MOST_ITEMS), value)], True)  # type: ignore  # noqa: B905
    if type(value).__repr__ is not object.__repr__:
        return f" {value!r}"
    return " " + describe(getattr(value, "__dict__", {}), True)


def show(value: object, typed: bool) -> str:
    digits = sys.get_int_max_str_digits()
    sys.set_int_max_str_digits(0)
    try:
        return describe(value, typed)
    except RecursionError:
        return f"<{type(value).__name__} nested too deeply>"
    finally:
        sys.set_int_max_str_digits(digits)
