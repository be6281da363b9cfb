"""The `model` proposer: one round of sampling, and the most that can be made of the samples."""

import ast
from dataclasses import dataclass

from unknot.change.functions import functions, splice
from unknot.change.restore import restore
from unknot.core.errors import LimitError, PromptTooLongError, SourceError
from unknot.core.parallel import in_order
from unknot.core.source import Source, lines, parse
from unknot.engine.base import Finish, Sample
from unknot.gate.gate import Decision, Ruling
from unknot.loop.sampling import extract_code, sample
from unknot.refactor.prompts import request_for
from unknot.refactor.results import Candidate
from unknot.refactor.salvage import salvaged, trimmed
from unknot.refactor.search import Search
from unknot.refactor.versions import Version, complexity

_LONG_PROGRAM = 15  # lines from which a small model does better on one function at a time


@dataclass(frozen=True)
class Unit:
    """What the model is shown: one function, or with no name the whole program."""

    function: str | None
    code: str


def units(code: str) -> list[Unit]:
    """The most complex first, since time may run out."""
    every = functions(code)
    branching = sorted((each for each in every if each.cc > 1), key=lambda each: -each.cc)
    if len(lines(code)) < _LONG_PROGRAM or len(every) < 2 or not branching:
        return [Unit(None, code)]
    outside = complexity(code)[0] - 1 - sum(each.cc - 1 for each in branching)
    whole = [Unit(None, code)] * (outside > 1)
    return [*(Unit(each.name, each.code) for each in branching), *whole]


def propose(search: Search, base: Version, unit: Unit, round_: int) -> list[Version]:
    """The model's versions of `base` that pass the gate and are simpler, the best first."""
    samples = _samples(search, unit)
    search.progress("checking candidates")
    read = [_read(each, base.code, unit) for each in samples]
    codes = list(dict.fromkeys(code for code in read if isinstance(code, str)))
    workers = search.runtime.settings.sandbox.workers
    ruled = in_order(lambda code: _rule(search, base, code), codes, workers)
    rulings = dict(zip(codes, ruled, strict=True))
    passed, failed, seen = [], [], set()
    for code in read:
        if isinstance(code, Ruling):
            search.report(Candidate("model", code.fate, code.detail, None, round_, unit.function))
            continue
        ruling = Ruling(Decision.DUPLICATE) if code in seen else rulings[code]
        seen.add(code)
        cc = complexity(code)[0]
        place = search.report(
            Candidate("model", ruling.fate, ruling.detail, cc, round_, unit.function)
        )
        if ruling.passed:
            passed.append(Version(code, base, candidate=place))
        elif ruling.fate is not Decision.DUPLICATE:
            failed.append(code)
    best = min(passed, key=lambda version: version.rank, default=base)
    passed += salvaged(search, base, failed, best, "model")
    return [trimmed(search, version) for version in sorted(passed, key=lambda v: v.rank)[:3]]


def _samples(search: Search, unit: Unit) -> list[Sample]:
    assignment = search.gate.judge.assignment
    engine = search.runtime.engine_for(assignment)
    for shots in dict.fromkeys((search.settings.shots, 0)):
        settings = search.settings.model_copy(update={"shots": shots})
        request = request_for(unit.code, settings, assignment, search.examples)
        try:
            return sample(search.runtime, request, search.progress, engine)
        except PromptTooLongError:
            continue
    search.notes.append(f"{unit.function or 'The program'} is too long for the model.")
    return []


def _read(each: Sample, base: str, unit: Unit) -> str | Ruling:
    """The whole program that a sample stands for, in the student's style, or why there is none."""
    if each.finish is Finish.CUT_OFF:
        return Ruling(Decision.CUT_OFF)
    try:
        answer = Source(extract_code(each.text)).code
        if not parse(answer).body:
            return Ruling(Decision.SYNTAX_ERROR, "There is no code in it.")
        code = splice(base, unit.function, answer) if unit.function else answer
        if code is None:
            return Ruling(Decision.BREAKS_POLICY, f"It does not define {unit.function}.")
        code = restore(base, code)
        same = ast.dump(parse(code)) == ast.dump(parse(base))
    except (SourceError, LimitError) as error:
        return Ruling(Decision.SYNTAX_ERROR, str(error))
    return Ruling(Decision.COPY) if same else code


def _rule(search: Search, base: Version, code: str) -> Ruling:
    if failure := search.gate.tests(code):
        return failure
    if complexity(code) >= complexity(base.code):
        return Ruling(Decision.NOT_SIMPLER)
    return search.check(code, "model")
