"""numpy's and pandas's values as text that holds every element and every type."""

from __future__ import annotations

import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_LONGEST = 2000


def is_array(value: object) -> bool:
    return any(type(value) is kind for kind in _kinds())


def _kinds() -> list[type]:
    named = (("numpy", "ndarray"), ("pandas", "Series"), ("pandas", "DataFrame"))
    return [getattr(sys.modules[module], name) for module, name in named if module in sys.modules]


def array_text(value: Any) -> str:
    """Their own `repr` rounds numbers, and leaves out the middle of a long one."""
    text = _whole(value)
    return text if len(text) <= _LONGEST else f"{text[:_LONGEST]}... ({hash(text):x})"


def _whole(value: Any) -> str:
    kind = type(value).__name__
    if kind == "ndarray":
        return f"array({_items(value)}, shape={value.shape}, dtype={value.dtype})"
    index = f"index={_items(value.index)} of {value.index.dtype} named {[*value.index.names]}"
    if kind == "Series":
        return f"Series({_items(value)}, {index}, dtype={value.dtype}, name={value.name!r})"
    columns = [f"{name!r}: {_items(column)} of {column.dtype}" for name, column in value.items()]
    return f"DataFrame({{{', '.join(columns)}}}, {index})"


def _items(values: Any) -> str:
    is_plain = type(values).__name__ == "ndarray" and values.dtype.kind in "biufc"
    if is_plain and values.size > _LONGEST:
        return f"{values.ravel()[:20].tolist()}... ({hash(values.tobytes()):x})"
    return repr(values.tolist())


def owner(value: Any) -> object:
    """A view shares its elements with the array that it was taken from."""
    while type(value).__name__ == "ndarray" and type(value.base) is type(value):
        value = value.base
    return value
