"""Reaching the standard library from new code."""

import ast

from unknot.program.nodes import IMPORTS
from unknot.refactor.rules.edits import Import
from unknot.refactor.rules.subject import Place, Subject


def imported(program: Subject, module: str, name: str, place: Place) -> tuple[str, list[Import]]:
    """How to write `module.name` at `place`, and the import that this takes, if any."""
    for node in program.tree.body:
        if isinstance(node, IMPORTS) and node.lineno < place.lineno:
            for alias in node.names:
                local = alias.asname or alias.name
                if program.bindings.get(local) != [alias]:
                    continue
                if isinstance(node, ast.Import) and alias.name == module:
                    return f"{local}.{name}", []
                if isinstance(node, ast.ImportFrom) and (node.module, alias.name) == (module, name):
                    return local, []
    local = program.fresh(name, f"{module}_{name}")
    renamed = f" as {local}" if local != name else ""
    return local, [Import(f"from {module} import {name}{renamed}")]
