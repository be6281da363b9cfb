"""Runs a notebook's program as Jupyter's graders do: a cell that fails stops no other."""

from __future__ import annotations

import builtins
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from types import CodeType
    from typing import Any

_MARKER, _TREE_ONLY = "Notebook cell ", 1024


def split(code: str, path: str) -> list[tuple[str, CodeType]]:
    """Each cell's id, if it has one, and its code. Empty for a program that is no notebook."""
    if _MARKER not in code:
        return []
    tree: Any = compile(code, path, "exec", _TREE_ONLY, True)
    groups: list[tuple[str, list[Any]]] = [("", [])]
    for node in tree.body:
        text = type(node).__name__ == "Expr" and getattr(node.value, "value", None)
        if isinstance(text, str) and text.startswith(_MARKER):
            groups.append((text.partition(": ")[2].partition(" ")[2], []))
        else:
            groups[-1][1].append(node)
    compiled = [
        (name, compile(type(tree)(body, []), path, "exec", 0, True)) for name, body in groups
    ]
    return compiled if groups[1:] else []


def run(
    cells: list[tuple[str, CodeType]],
    namespace: dict[str, Any],
    given: Mapping[str, str],
    until: str,
) -> None:
    """`given` has the instructor's code for some cells. Those that are gone run at the end."""
    vars(builtins)["display"] = print
    left = dict(given)
    for name, code in cells:
        if name and name == until:
            break
        _run(left.pop(name) if name in left else code, namespace)
    for text in left.values():
        _run(text, namespace)


def _run(code: CodeType | str, namespace: dict[str, Any]) -> None:
    try:
        exec(compile(code, "<test>", "exec") if isinstance(code, str) else code, namespace)
    except MemoryError:
        raise
    except Exception as fault:
        if not isinstance(code, str):
            fault.__traceback__ = fault.__traceback__ and fault.__traceback__.tb_next
            sys.excepthook(type(fault), fault, fault.__traceback__)
