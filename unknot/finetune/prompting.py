"""A pair as the prompts that serving would send for it, each with the answer to learn."""

import ast
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import pairwise

from unknot.change.functions import functions, splice
from unknot.core.errors import InputError, SourceError
from unknot.core.source import parse
from unknot.core.unparsing import unparse
from unknot.course.assignment import Assignment
from unknot.engine.base import Request
from unknot.finetune.job import Exercise
from unknot.finetune.pairs import Pair, Task
from unknot.loop.runtime import Runtime
from unknot.refactor.prompts import tuned_request_for, when_tuned
from unknot.refactor.search import complexity
from unknot.refactor.units import Unit, units, without_comments
from unknot.repair import training


def all_exercises(
    pairs: Sequence[Pair], assignments: Mapping[str, Assignment], runtime: Runtime
) -> tuple[Exercise, ...]:
    """Each once, though a pair and its steps may give the same for a function."""
    found: list[Exercise] = []
    for number, pair in enumerate(pairs, 1):
        try:
            found += exercises(pair, assignments.get(pair.assignment), runtime)
        except SourceError as error:
            raise InputError(f"training pair {number}, of {pair.assignment}: {error}") from error
    return tuple(dict.fromkeys(found))


def exercises(pair: Pair, assignment: Assignment | None, runtime: Runtime) -> Iterator[Exercise]:
    """The whole change, and each of its steps. Raises `SourceError` if it does not compile."""
    parse(pair.after)
    if pair.task is Task.REPAIR:
        if assignment is None:
            raise InputError(f"a repair pair needs the tests of {pair.assignment}; give --course")
        taught = training.exercises(pair.before, pair.after, assignment, runtime)
        yield from (_exercise(request, code.strip()) for request, code in taught)
        return
    settings = when_tuned(runtime.settings.refactor)
    steps = pairwise([pair.before, *pair.between, pair.after])
    for before, after in dict.fromkeys([(pair.before, pair.after), *steps]):
        for unit in units(before):  # a long program is served a function at a time
            code = _new_version(unit, before, after)
            if code and (before == after or complexity(code) < complexity(unit.code)):
                answer = code if unit.without_prose == unit.code else without_comments(code)
                yield _exercise(tuned_request_for(unit, settings, assignment), answer.strip())


def _exercise(request: Request, answer: str) -> Exercise:
    return Exercise(request=request, answer=f"{answer}\n{request.stop}")


def _new_version(unit: Unit, before: str, after: str) -> str | None:
    """A function's comes with the imports, constants and helpers that the program lacked."""
    if unit.function is None:
        return after
    with suppress(SourceError):
        if spliced := splice(before, unit.function, after):
            had = {each.name for each in functions(before)} - {unit.function}
            new = [each.code for each in functions(spliced) if each.name not in had]
            given = [line for line in _preamble(spliced) if line not in _preamble(before)]
            return "".join(given) + "\n".join(new)
    return None


def _preamble(code: str) -> list[str]:
    kinds = ast.Import | ast.ImportFrom | ast.Assign
    return [unparse(node) + "\n" for node in parse(code).body if isinstance(node, kinds)]
