"""The `model` proposer: one round of sampling, and the candidates that the samples give."""

import ast
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice

from unknot.change.functions import splice
from unknot.change.restore import restore
from unknot.core.deadline import OutOfTimeError
from unknot.core.errors import LimitError, SourceError
from unknot.core.parallel import in_order
from unknot.core.settings import RefactorSettings
from unknot.core.source import Source, parse
from unknot.engine.base import Finish, Sample
from unknot.gate.gate import Decision, Ruling
from unknot.loop.sampling import extract_code
from unknot.loop.search import Candidate
from unknot.refactor.prompts import tuned_request_for, untuned_request_for
from unknot.refactor.rules.wrapping import with_long_lines_wrapped
from unknot.refactor.salvage import salvage, trimmed
from unknot.refactor.search import RefactorSearch, complexity
from unknot.refactor.units import Unit

_MOST_KEPT, _FEWEST = 3, 4


def propose(search: RefactorSearch, base: Candidate, unit: Unit, round_: int) -> list[Candidate]:
    """The model's versions of `base` that pass the gate and are simpler, the best first."""
    read = list(_answers(search, base.code, unit))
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


def _answers(search: RefactorSearch, base: str, unit: Unit) -> Iterator[str | Ruling]:
    """A slow engine writes the second half only if a rewrite in the first passes the tests."""
    settings, is_slow = search.settings, search.runtime.engine.concurrency == 1
    half = settings.n // 2 if is_slow and settings.n >= 2 * _FEWEST else 0
    first = _samples(search, unit, settings.model_copy(update={"n": settings.n - half}))
    yield from (read := [_read(search, each, base, unit) for each in first])
    if half and any(isinstance(code, str) and search.test(code).passed for code in read):
        with suppress(OutOfTimeError):
            rest = settings.model_copy(
                update={"n": half, "seed": settings.seed + settings.n - half}
            )
            yield from (_read(search, each, base, unit) for each in _samples(search, unit, rest))


def _samples(search: RefactorSearch, unit: Unit, settings: RefactorSettings) -> list[Sample]:
    is_tuned = search.runtime.tuning_for(search.assignment) is not None
    asking = tuned_request_for if is_tuned else untuned_request_for
    requests = (
        asking(unit, each, search.assignment, search.examples)
        for each in (settings, settings.model_copy(update={"shots": 0}))
    )
    samples = search.ask_model(dict.fromkeys(requests), "refactor")
    if samples is None:
        search.notes.append(f"{unit.function or 'The program'} is too long for the model.")
    return samples or []


def _read(search: RefactorSearch, each: Sample, base: str, unit: Unit) -> str | Ruling:
    """The whole program that a sample stands for, in the student's style, or why there is none."""
    if each.finish is Finish.CUT_OFF:
        return Ruling(Decision.CUT_OFF)
    try:
        answer = search.anonymous(Source(extract_code(unit.whole(each.text))).code, "model")
        if not parse(answer).body:
            return Ruling(Decision.SYNTAX_ERROR, "There is no code in it.")
        code = splice(base, unit.function, answer) if unit.function else answer
        if code is None:
            return Ruling(Decision.BREAKS_POLICY, f"It does not define {unit.function}.")
        code = with_long_lines_wrapped(restore(base, code), base)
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
