"""The `model` proposer: one round of sampling, and the candidates that the samples give."""

import ast
from dataclasses import dataclass, replace
from itertools import islice

from unknot.change.functions import functions, splice
from unknot.change.restore import restore
from unknot.core.errors import LimitError, SourceError
from unknot.core.parallel import in_order
from unknot.core.source import Source, lines, parse
from unknot.engine.base import Finish, Sample
from unknot.gate.gate import Decision, Ruling
from unknot.loop.sampling import extract_code
from unknot.loop.search import Candidate
from unknot.refactor.prompts import request_for
from unknot.refactor.salvage import salvage, trimmed
from unknot.refactor.search import RefactorSearch, complexity

_MOST_KEPT = 3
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
    whole = [Unit(None, code)] if outside > 1 else []
    return [*(Unit(each.name, each.code) for each in branching), *whole]


def propose(search: RefactorSearch, base: Candidate, unit: Unit, round_: int) -> list[Candidate]:
    """The model's versions of `base` that pass the gate and are simpler, the best first."""
    read = [_read(search, each, base.code, unit) for each in _samples(search, unit)]
    search.progress("checking candidates")
    codes = list(dict.fromkeys(code for code in read if isinstance(code, str)))
    workers = search.runtime.settings.sandbox.workers
    ruled = in_order(lambda code: _rule(search, base, code), codes, workers)
    seen = set()
    passed, failed = [], []
    blank = Candidate("", "model", base, round=round_, function=unit.function)
    for code in read:
        if isinstance(code, Ruling):
            search.log.append((blank, code))
            continue
        candidate = replace(blank, code=code)
        ruling = Ruling(Decision.DUPLICATE) if code in seen else next(ruled)
        seen.add(code)
        if ruling.passed and (kept := search.offer([candidate])):
            passed.append(kept)
        else:
            search.log.append((candidate, ruling))
            if ruling.decision is not Decision.DUPLICATE:
                failed.append(candidate)
    passed.sort(key=search.merit)
    fit = list(islice(filter(None, (trimmed(search, each) for each in passed)), _MOST_KEPT))
    part = salvage(search, failed, min(fit, key=search.rank, default=base))
    fit += filter(None, [part and trimmed(search, part)])
    return sorted(fit, key=search.rank)[:_MOST_KEPT]


def _samples(search: RefactorSearch, unit: Unit) -> list[Sample]:
    tries = (search.settings, search.settings.model_copy(update={"shots": 0}))
    requests = (request_for(unit.code, s, search.assignment, search.examples) for s in tries)
    samples = search.ask_model(dict.fromkeys(requests), "refactor")
    if samples is None:
        search.notes.append(f"{unit.function or 'The program'} is too long for the model.")
    return samples or []


def _read(search: RefactorSearch, each: Sample, base: str, unit: Unit) -> str | Ruling:
    """The whole program that a sample stands for, in the student's style, or why there is none."""
    if each.finish is Finish.CUT_OFF:
        return Ruling(Decision.CUT_OFF)
    try:
        answer = search.anonymous(Source(extract_code(each.text)).code, "model")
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


def _rule(search: RefactorSearch, base: Candidate, code: str) -> Ruling:
    if not (tested := search.test(code)).passed:
        return tested
    if complexity(code) >= complexity(base.code):
        return Ruling(Decision.NOT_SIMPLER)
    return search.check(code, "model")
