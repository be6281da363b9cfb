"""A pair as the prompts that serving would send for it, each with the answer to learn."""

import ast
from collections.abc import Iterator
from contextlib import suppress

from unknot.change.functions import functions, splice
from unknot.core.errors import InputError, SourceError
from unknot.core.source import parse
from unknot.core.unparsing import unparse
from unknot.course.assignment import Assignment
from unknot.engine.base import Request
from unknot.finetune.job import Exercise
from unknot.finetune.pairs import Pair, Task
from unknot.loop.runtime import Runtime
from unknot.refactor.prompts import request_for, when_tuned
from unknot.refactor.units import Unit, units
from unknot.repair import training


def exercises(pair: Pair, assignment: Assignment | None, runtime: Runtime) -> Iterator[Exercise]:
    """Raises `SourceError` for a pair that does not compile."""
    parse(pair.after)
    if pair.task is Task.REPAIR:
        if assignment is None:
            raise InputError(f"a repair pair needs the tests of {pair.assignment}; give --course")
        taught = training.exercises(pair.before, pair.after, assignment, runtime)
        yield from (_exercise(request, code) for request, code in taught)
        return
    settings = when_tuned(runtime.settings.refactor)
    for unit in units(pair.before):  # a long program is served a function at a time
        if answer := _answer(unit, pair):
            yield _exercise(request_for(unit.code, settings, assignment), answer)


def _exercise(request: Request, code: str) -> Exercise:
    return Exercise(request=request, answer=f"{code.strip()}\n{request.stop}")


def _answer(unit: Unit, pair: Pair) -> str | None:
    """A function's new version comes with the imports and helpers that the program lacked."""
    if unit.function is None:
        return pair.after
    with suppress(SourceError):
        if spliced := splice(pair.before, unit.function, pair.after):
            had = {each.name for each in functions(pair.before)} - {unit.function}
            new = [each.code for each in functions(spliced) if each.name not in had]
            imports = [line for line in _imports(spliced) if line not in _imports(pair.before)]
            return "".join(imports) + "\n".join(new)
    return None


def _imports(code: str) -> list[str]:
    found = (node for node in parse(code).body if isinstance(node, ast.Import | ast.ImportFrom))
    return [unparse(node) + "\n" for node in found]
