"""The parts of a program that other code relies on: its definitions and their signatures."""

import ast
from dataclasses import dataclass

from unknot.core.unparsing import unparse
from unknot.program.nodes import DEFINITIONS
from unknot.program.pieces import ProgramText

_CHANGES_THE_CALL = frozenset({"staticmethod", "classmethod", "property"})


@dataclass(frozen=True)
class Definition:
    kind: str
    signature: str
    decorators: frozenset[str]
    docstring: str | None

    def is_called_as(self, original: "Definition") -> bool:
        added = self.decorators - original.decorators
        kept = self.signature == original.signature and original.decorators <= self.decorators
        return kept and not added & _CHANGES_THE_CALL


def definitions(program: ProgramText) -> dict[str, Definition]:
    """By qualified name. Of two with one name, the later is the one that counts."""
    found = {}
    classes = {piece.scope for piece in program.pieces if piece.keyword == "class"}
    for piece in program.pieces:
        if isinstance(node := piece.node, DEFINITIONS):
            function = "method" if piece.scope[:-1] in classes else "function"
            found[".".join(piece.scope)] = Definition(
                "class" if isinstance(node, ast.ClassDef) else function,
                f"{type(node).__name__} {[ast.dump(p) for p in piece.parts if not _is_object(p)]}",
                frozenset(map(unparse, node.decorator_list)),
                ast.get_docstring(node, clean=False),
            )
    return found


def is_main_guard(node: ast.AST) -> bool:
    guards = ("__name__ == '__main__'", "'__main__' == __name__")
    return isinstance(node, ast.If) and unparse(node.test) in guards


def _is_object(node: ast.AST) -> bool:
    return isinstance(node, ast.Name) and node.id == "object"
