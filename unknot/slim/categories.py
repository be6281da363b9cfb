"""A program's tokens, each with the categories that it belongs to."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum
from functools import cache
from importlib import import_module

import tree_sitter
from tree_sitter import Node

from unknot.program.languages import Language


class Category(StrEnum):
    SYMBOLS = "symbols"
    OTHER = "other"
    CONTROL = "control"
    INVOCATIONS = "invocations"
    IDENTIFIERS = "identifiers"
    SIGNATURES = "signatures"


@dataclass(frozen=True)
class Token:
    start: int
    """In bytes of UTF-8, as `end` is."""
    end: int
    categories: frozenset[Category]


# The two grammars agree wherever they share a name, so one table serves both.
_WHOLE = {"string", "string_literal", "raw_string_literal", "char_literal", "comment"}
_OPENS = {
    **dict.fromkeys(
        (
            *("if_statement", "elif_clause", "else_clause", "for_statement", "while_statement"),
            *("try_statement", "except_clause", "finally_clause", "with_statement"),
            *("match_statement", "case_clause", "for_in_clause", "if_clause", "for_range_loop"),
            *("do_statement", "switch_statement", "case_statement", "catch_clause"),
            *("break_statement", "continue_statement", "goto_statement"),
        ),
        Category.CONTROL,
    ),
    **dict.fromkeys(("call", "call_expression", "new_expression"), Category.INVOCATIONS),
    **dict.fromkeys(
        (
            *("function_definition", "class_definition", "function_declarator"),
            *("class_specifier", "struct_specifier", "template_declaration"),
        ),
        Category.SIGNATURES,
    ),
}
_BODIES = ("block", "_statement", "declaration_list", "_definition", "field_initializer_list")
_NONE: frozenset[Category] = frozenset()


def categorise(code: bytes, language: Language) -> list[Token]:
    """In source order. Code with syntax errors is read as far as it can be."""
    return list(_tokens(tree_sitter.Parser(_grammar(language)).parse(code).root_node, code))


@cache
def _grammar(language: Language) -> tree_sitter.Language:
    return tree_sitter.Language(import_module(f"tree_sitter_{language}").language())


def _tokens(root: Node, code: bytes) -> Iterator[Token]:
    """A header's category reaches down to its tokens, and stops at its body."""
    waiting = [(root, _NONE)]
    while waiting:
        node, around = waiting.pop()
        if node.type in _WHOLE or not node.child_count:
            text = code[node.start_byte : node.end_byte].rstrip()
            if text and node.type != "line_continuation":
                found = around | _own(node, text) or frozenset({Category.OTHER})
                yield Token(node.start_byte, node.start_byte + len(text), found)
            continue
        if node.type in _OPENS:
            around |= {_OPENS[node.type]}
        documented = _docstring(node)
        for child in reversed(node.children):
            if child == documented:
                waiting.append((child, frozenset({Category.SIGNATURES})))
            else:
                waiting.append((child, _NONE if _is_body(child, node) else around))


def _is_body(child: Node, parent: Node) -> bool:
    labelled = parent.type == "case_statement" and child.type == "declaration"
    return labelled or child.type == "comment" or child.type.endswith(_BODIES)


def _own(node: Node, text: bytes) -> frozenset[Category]:
    if node.type.endswith("identifier"):
        return frozenset({Category.IDENTIFIERS})
    if not node.is_named and not any(map(str.isalnum, text.decode(errors="replace"))):
        return frozenset({Category.SYMBOLS})
    return _NONE


def _docstring(block: Node) -> Node | None:
    """It says what a function is for, as the signature does, and so ranks with it."""
    if block.type != "block":
        return None
    first = next((child for child in block.named_children if child.type != "comment"), None)
    kinds = [child.type for child in first.children] if first else []
    return first if kinds == ["string"] else None
