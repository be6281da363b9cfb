"""The parts of a program that the model is shown, one at a time."""

import ast
import re
from contextlib import suppress
from dataclasses import dataclass

from unknot.change.functions import functions
from unknot.change.restore import meaning
from unknot.core.errors import SourceError
from unknot.core.source import lines, parse
from unknot.program.interface import is_main_guard
from unknot.program.metrics import cyclomatic
from unknot.program.nodes import nodes_of
from unknot.program.shapes import bare

_MOSTLY_CODE = 0.75
_LONG_PROGRAM = 15  # lines from which a small model does better on one function at a time


@dataclass(frozen=True)
class Unit:
    """One function, or with no name the whole program."""

    function: str | None
    code: str

    @property
    def without_prose(self) -> str:
        """Long comments and docstrings take the model time to copy, and are put back anyway."""
        code = without_comments(self.code)
        return code if len(code) < _MOSTLY_CODE * len(self.code) else self.code

    @property
    def opening(self) -> str:
        """How an answer must start. Left to itself, a model invents a class around a method."""
        return "def" if self.function and re.search(r"^def ", self.code, re.MULTILINE) else ""

    def whole(self, sample: str) -> str:
        """With the opening, unless the engine could not be made to go on from there."""
        return self.opening + sample if re.match(r" \w+\(", sample) else sample


def without_comments(code: str) -> str:
    """And without docstrings and blank lines, unless that would change the program."""
    with suppress(SourceError, ValueError):
        if meaning(plain := bare(code) + "\n") == meaning(code):
            return plain
    return code


def units(code: str) -> list[Unit]:
    """Those that might get simpler. The most complex come first, since time may run out."""
    every = functions(code)
    spare = {each: open_decisions(each.code) for each in every}
    branching = sorted(filter(spare.get, every), key=lambda each: -spare[each])
    if len(lines(code)) < _LONG_PROGRAM or len(every) < 2 or not branching:
        return [Unit(None, code)] if open_decisions(code) else []
    outside = open_decisions(code) - sum(spare.values())
    whole = [Unit(None, code)] if outside > 1 else []
    return [*(Unit(each.name, each.code) for each in branching), *whole]


def open_decisions(code: str) -> int:
    """All but those that no version can do without.

    The gate keeps the `__main__` guard, and each different error needs a test that leads to it.
    """
    tree = parse(code, grammar_only=True)
    branches = nodes_of(tree, ast.If)
    raising = (block[-1] for each in branches for block in (each.body, each.orelse) if block)
    errors = {ast.dump(line) for line in raising if isinstance(line, ast.Raise)}
    return max(0, cyclomatic(tree) - 1 - len(errors) - sum(map(is_main_guard, branches)))
