"""A loop over an empty sequence simply runs zero times, and the code after it then gives this same
answer. The special case is not needed.
"""

import ast
from collections.abc import Iterator

from unknot.core.unparsing import unparse
from unknot.program.nodes import contains
from unknot.refactor.rules.conditions import operands
from unknot.refactor.rules.edits import Edit, Replace
from unknot.refactor.rules.loops import EMPTY_LIST, index_range
from unknot.refactor.rules.subject import Subject

_EMPTY = (
    "not S",
    "len(S) == 0",
    "len(S) < 1",
    "S == []",
    "S == ()",
    "list(S) == []",
    "tuple(S) == ()",
)


def find(program: Subject, guard: ast.If) -> Iterator[Edit]:
    first, *others = operands(guard.test, ast.Or)
    found, answer = program.match(first, *_EMPTY), program.match(guard.body, "return A")
    if not answer or not found or not all(program.fits(test, *_EMPTY, **found) for test in others):
        return
    if isinstance(sequence := found["S"], ast.Name) and not program.is_elif(guard):
        run = _EmptyRun(program, sequence)
        run.through([line for line in program.before(guard) if isinstance(line, ast.Assign)])
        expected = run.value(answer["A"])
        if expected is not None and run.through([*guard.orelse, *program.after(guard)]) == expected:
            yield [Replace([guard], guard.orelse)]


class _EmptyRun:
    """Follows straight-line code as it would run with the sequence empty. Values are their text."""

    def __init__(self, program: Subject, sequence: ast.Name) -> None:
        self._program = program
        self._values: dict[str, str | None] = {sequence.id: "[]"}

    def through(self, block: list[ast.stmt]) -> str | None:
        """What the block returns, if that can be told."""
        for statement in block:
            match statement:
                case ast.Return(ast.expr() as value):
                    return self.value(value)
                case ast.Assign([ast.Name(id=name)], value) if self.value(value) is not None:
                    self._values[name] = self.value(value)
                case ast.For(iter=source, orelse=[]) if self.value(source) == "[]":
                    continue
                case ast.While(test=test, orelse=[]) if self.value(test) == "[]":
                    continue
                case _:
                    return None
        return None

    def value(self, node: ast.expr) -> str | None:
        match = self._program.match
        if isinstance(node, ast.Name):
            return self._values.get(node.id)
        if isinstance(node, ast.Constant) or self._program.fits(node, *EMPTY_LIST):
            return unparse(node).replace("list()", "[]")
        if found := match(node, "len(S)"):
            return "0" if self.value(found["S"]) == "[]" else None
        if indexes := index_range(self._program, node):
            stop = match(indexes.stop, "N - 1") or {"N": indexes.stop}
            return "[]" if self.value(stop["N"]) == "0" and not contains(node, ast.USub) else None
        views = (
            "enumerate(S)",
            "list(S)",
            "tuple(S)",
            "sorted(S)",
            "sorted(S, key=K)",
            "dict.fromkeys(S)",
        )
        found = match(node, *views, "sorted(S, key=K, reverse=R)", "S.copy()", "S[:N]", "S[:]")
        return "[]" if found and self.value(found["S"]) == "[]" else None
