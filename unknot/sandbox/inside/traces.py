"""What outlives a call besides its value: variables, shared storage, and the order of keys.

No code of the program's runs here, and no iterator is advanced.
"""

from __future__ import annotations

import sys

from .arrays import array_text, is_array, owner
from .values import show

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_PLAIN = frozenset({type(None), bool, int, float, complex, str, bytes, range})
_LONGEST, _MOST_PLACES = 120, 2000
_Module = type(sys)


def variables(namespace: dict[str, Any]) -> dict[str, tuple[object, str]]:
    """The data in a module and in its classes, each with a text that changes when it does."""
    found = {}
    for name, value in list(namespace.items()):
        if name[:2] == "__":
            continue
        if _is_data(value):
            found[name] = value, _brief(value)
        elif isinstance(value, type) and value.__module__ == namespace.get("__name__"):
            for member, held in list(vars(value).items()):
                if member[:2] != "__" and _is_data(held):
                    found[f"{name}.{member}"] = held, _brief(held)
    return found


def _is_data(value: object) -> bool:
    return not (callable(value) or type(value) is _Module or hasattr(type(value), "__get__"))


def _brief(value: object) -> str:
    try:
        text = _text(value, set())
    except (RecursionError, ValueError):  # too deep, or a number with too many digits
        return f"<{type(value).__name__}>"
    return text if len(text) <= _LONGEST else f"{text[:_LONGEST]}... ({hash(text) & 0xFFFFFFFF:x})"


def _text(value: Any, seen: set[int]) -> str:
    kind = type(value)
    if kind in _PLAIN:
        return repr(value)
    if kind in (list, tuple) and _PLAIN.issuperset(map(type, value)):
        return repr(value)
    if is_array(value):
        return array_text(value)
    if kind.__module__ == "numpy":
        return repr(value)
    if isinstance(value, set | frozenset):
        return "{" + ", ".join(sorted([_text(item, seen) for item in value])) + "}"
    if kind is not tuple and id(value) in seen:
        return "..."
    seen.add(id(value))
    parts = _parts(value)
    if kind is list:
        return "[" + ", ".join([_text(part, seen) for _, part in parts]) + "]"
    if not parts and kind.__module__ in ("datetime", "decimal", "fractions", "itertools", "re"):
        return repr(value).partition(" at 0x")[0]
    inner = ", ".join([f"{step} = {_text(part, seen)}" for step, part in parts])
    return f"{kind.__name__}({inner})"


def _parts(value: Any) -> list[tuple[str, Any]]:
    """What it holds, each with the subscript or attribute that leads there."""
    if isinstance(value, dict):
        return [(f"[{_key(key)}]", item) for key, item in dict.items(value)]
    for base in type(value).__mro__:
        if base in (list, tuple, bytearray) or base.__name__ == "deque":
            return [(f"[{at}]", item) for at, item in enumerate(vars(base)["__iter__"](value))]
    if not _is_own(value):
        return []
    held = dict(getattr(value, "__dict__", ()))
    for name in getattr(type(value), "__slots__", ()):
        if hasattr(value, name):
            held[name] = getattr(value, name)
    return [(f".{name}", held[name]) for name in sorted(held) if name[:2] != "__"]


def _key(key: object) -> str:
    return show(key, False)


def _is_own(value: object) -> bool:
    """Whether its class is the program's or the course's, and no library's."""
    module = sys.modules.get(type(value).__module__)
    return not callable(value) and str(getattr(module, "__file__", "")).startswith("/tmp/")


def _can_change(value: object) -> bool:
    return isinstance(value, list | dict | set) or _is_own(value) or is_array(value)


class Storage:
    """Finds the places in arguments and results that hold one and the same changeable object."""

    def __init__(self) -> None:
        self._first: dict[int, tuple[object, str, str]] = {}
        """The object, which is kept so that its id stays its own, its root, and its place."""

    def given(self, root: str, value: object) -> None:
        """Before the call, which may move the argument's items elsewhere."""
        self._walk(root, value, None)

    def facts(self, roots: list[tuple[str, object]]) -> list[str]:
        found: list[str] = []
        given = set(self._first)
        for root, value in roots:
            self._walk(root, value, found, given)
        return found

    def _walk(self, root: str, top: object, facts: list[str] | None, given: Any = ()) -> None:
        waiting, visited = [(root, top)], set()
        for place, value in waiting:
            if type(value) in _PLAIN or len(waiting) > _MOST_PLACES:
                continue
            parts, value = _parts(value), owner(value)
            if not isinstance(value, tuple):
                if not (parts or _can_change(value)):
                    continue
                _, its_root, first = self._first.setdefault(id(value), (value, root, place))
                if its_root != root or id(value) in visited:
                    if facts is not None and (its_root != root or id(value) not in given):
                        facts.append(f"{place} is the same object as {first}")
                    continue
                visited.add(id(value))
            if facts is not None:
                facts += _unseen(place, value, parts)
            waiting += [(place + step, part) for step, part in parts if type(part) not in _PLAIN]


def _unseen(place: str, value: object, parts: list[tuple[str, Any]]) -> list[str]:
    """What the value's text does not show."""
    if isinstance(value, dict):
        keys = ", ".join([step[1:-1] for step, _ in parts])
        return [f"{place} has its keys in the order {keys}"] if len(parts) > 1 else []
    is_opaque = type(value).__repr__ is not object.__repr__ or not hasattr(value, "__dict__")
    if not (is_opaque and _is_own(value)):
        return []
    return [f"{place}{step} is {_brief(part)}" for step, part in parts if step[0] == "."]
