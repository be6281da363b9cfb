"""Parsing C++ without its headers, and reading declarators."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

import tree_sitter_cpp
from tree_sitter import Language, Parser
from tree_sitter import Node as Syntax

from unknot.core.errors import SourceError
from unknot.core.limits import MAX_NESTING
from unknot.explain.readers.cpp_macros import repaired, undecorated

_CPP = Language(tree_sitter_cpp.language())
_MAX_DEPTH = 2 * MAX_NESTING  # each `else if` is two levels
_MODIFIERS = frozenset(
    {"storage_class_specifier", "type_qualifier", "virtual_specifier", "virtual", "noexcept"}
    | {"explicit_function_specifier", "ref_qualifier"}
)
_WRAPPERS = ("pointer", "reference", "array", "parenthesized", "attributed", "init", "variadic")
_WRAPPING = frozenset(f"{kind}_declarator" for kind in _WRAPPERS)


def parse_cpp(code: str) -> Syntax:
    """`SourceError` unless it parses, once the usual macros are set aside."""
    code = undecorated(code)
    root = Parser(_CPP).parse(code.encode(errors="replace")).root_node
    if root.has_error:
        root = Parser(_CPP).parse(repaired(code).encode(errors="replace")).root_node
    if root.has_error:
        while inner := next((child for child in root.children if child.has_error), None):
            root = inner
        cause = f"`{root.type}` is missing" if root.is_missing else "invalid syntax"
        raise SourceError(f"line {root.start_point.row + 1}: {cause}")
    level = [root]
    for _ in range(_MAX_DEPTH):
        if not (level := [child for node in level for child in node.named_children]):
            return root
    raise SourceError(f"nesting is deeper than the limit of {_MAX_DEPTH} levels")


def parts(node: Syntax | None) -> list[Syntax]:
    return [child for child in node.named_children if child.type != "comment"] if node else []


def text(node: Syntax) -> str:
    return (node.text or b"").decode(errors="replace")


def spelled(*nodes: Syntax | None) -> str:
    """In one spelling, however it is spaced and commented."""
    joined = "\0".join(token for node in nodes if node for token in _tokens(node))
    return re.sub(r"(?<=\w)\0(?=\w)|(?<=,)\0", " ", joined).replace("\0", "")


def _tokens(node: Syntax) -> Iterator[str]:
    if node.type == "preproc_arg":
        pieces = re.findall(r"""//.*|/\*.*?\*/|"(?:\\.|[^"\\])*"|\w+|\\\n|\S""", text(node))
        yield from (each for each in pieces if not each.startswith(("//", "/*", "\\\n")))
    elif not node.child_count or node.type.endswith("literal"):
        if node.type != "comment" and text(node).strip():
            yield text(node)
    else:
        for child in node.children:
            yield from _tokens(child)


def modifiers(node: Syntax) -> tuple[str, ...]:
    return tuple(spelled(child) for child in node.children if child.type in _MODIFIERS)


@dataclass(frozen=True)
class Declarator:
    """`*const x[3] = 0`, taken apart."""

    core: Syntax | None
    """The name, or for a function its name with its parameters."""
    suffix: str
    """What it adds to the type."""
    value: Syntax | None


def declarator(node: Syntax | None) -> Declarator:
    suffix, value = "", None
    while node and (node.type in _WRAPPING or _points_to_function(node)):
        inner = node.child_by_field_name("declarator") or next(iter(parts(node)), None)
        if node.type == "init_declarator":
            value = node.child_by_field_name("value")
        elif node.type != "parenthesized_declarator":
            suffix += spelled(*(child for child in node.children if child != inner))
        node = inner
    if node and node.type.startswith("abstract_"):
        return Declarator(None, suffix + spelled(node), value)
    return Declarator(node, suffix, value)


def _points_to_function(node: Syntax) -> bool:
    return node.type == "function_declarator" and parts(node)[0].type == "parenthesized_declarator"
