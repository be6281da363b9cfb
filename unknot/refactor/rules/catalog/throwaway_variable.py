"""The loop never uses its variable. Calling it `_` tells the reader that only the number of rounds
matters.
"""

import ast
from collections.abc import Iterator

from unknot.refactor.rules.edits import Edit, Safety, Swap
from unknot.refactor.rules.indexes import uses
from unknot.refactor.rules.subject import Subject


def find(program: Subject, loop: ast.For) -> Iterator[Edit]:
    name = loop.target
    if not isinstance(name, ast.Name) or name.id.startswith("_"):
        return
    underscore = (program.scope_of(loop).owner("_"), "_")
    is_free = all(mention.binds for mention in program.names.variables.get(underscore, ()))
    is_used = uses(name, [*loop.body, *loop.orelse]) or program.used_after({name.id}, loop)
    if is_free and not is_used:
        yield [Swap(name, "_"), Safety.SAFE]
