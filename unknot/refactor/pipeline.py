"""Refactoring one program: propose, gate, select, present."""

import time
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice, pairwise

from pydantic import TypeAdapter

from unknot.change import minimise
from unknot.change.lessons import lesson_for
from unknot.core.cache import digest
from unknot.core.errors import SourceError
from unknot.core.settings import RefactorSettings
from unknot.core.source import Source
from unknot.course.assignment import Assignment
from unknot.explain import refactoring_names
from unknot.gate.gate import Decision, Gate
from unknot.loop.runtime import Runtime
from unknot.loop.sampling import Progress
from unknot.peers import Classmates, classmates_for
from unknot.program.metrics import Metrics, measure, similarity
from unknot.refactor import by_model, by_peers
from unknot.refactor.by_extraction import extract_duplicates
from unknot.refactor.by_rules import apply_rules, tips
from unknot.refactor.closeness import floor_for_model
from unknot.refactor.prompts import Example, when_tuned
from unknot.refactor.results import Refactoring, Status, Step, diff
from unknot.refactor.salvage import combine
from unknot.refactor.search import Search
from unknot.refactor.versions import Version, complexity

_ANSWERS = TypeAdapter(Refactoring)
_SIMPLEST = (1, 0)
_MOST_MINED = 8


def refactor(
    source: Source,
    assignment: Assignment,
    runtime: Runtime,
    settings: RefactorSettings | None = None,
    progress: Progress = lambda _: None,
    classmates: Classmates | None = None,
) -> Refactoring:
    """The simplest version that passes the gate, or else the student's own text.

    `classmates` replaces those that the settings lead to.
    """
    settings = settings or runtime.settings.refactor
    judge = runtime.judge_for(assignment)
    progress("running the tests")
    judgement = judge.judge(source.code)
    if not judgement.accepted:
        metrics = _metrics(source.code)
        failed = Refactoring(Status.INPUT_FAILS, source.saved, metrics, metrics)
        return replace(
            failed, verdict=judgement.verdict, message=judgement.message, failure=judgement.failure
        )
    search = Search(runtime, settings, Gate(judge, source.code), progress, Version(source.code))
    engine = runtime.engine_for(assignment).identity if "model" in settings.sources else None
    classmates = _classmates(search, classmates)
    options = settings.model_dump() | {"sources": sorted(settings.sources)}
    help_ = classmates and (classmates.digest, bool(runtime.settings.peers.folder))
    key = digest("answer", judge.identity, engine, options, help_ or None, source.saved)
    if row := runtime.cache.get(key):
        return _ANSWERS.validate_python(row)
    simplify(search, classmates)
    extract_duplicates(search)
    answer = _present(search, source)
    if search.gate.repeatable:
        runtime.cache.put(key, _ANSWERS.dump_python(answer, mode="json"))
    return answer


def programs_in_flight(runtime: Runtime) -> int:
    """Enough to keep the engine full while other programs' candidates are judged."""
    if "model" in runtime.settings.refactor.sources:
        return runtime.engine.concurrency + runtime.engine.concurrency // 2
    return runtime.settings.sandbox.workers + 1


def simplify(search: Search, classmates: Classmates) -> None:
    """Gives each proposer its turn, the cheapest first."""
    sources = search.settings.sources
    if "rules" in sources:
        apply_rules(search, search.original)
    if "peers" in sources:
        borrow(search, classmates)
    if "model" in sources:
        ask_the_model(search, classmates)


def ask_the_model(search: Search, classmates: Classmates) -> None:
    if complexity(search.original.code) > _SIMPLEST:
        _brief_the_model(search, classmates)
        _rounds(search)


def borrow(search: Search, classmates: Classmates) -> None:
    search.floors["peers"] = search.settings.min_similarity
    _gather(search, by_peers.whole_programs(search, classmates), 1)
    _gather(search, by_peers.single_functions(search, classmates), 1)
    _gather(search, by_peers.single_edits(search, classmates), 1)


def _classmates(search: Search, given: Classmates | None) -> Classmates:
    """Those whose work may help, as candidates or as examples."""
    sources, peers = search.settings.sources, search.runtime.settings.peers
    if not ("peers" in sources or ("model" in sources and peers.folder)):
        return Classmates()
    found = classmates_for(search.gate.judge.assignment, peers) if given is None else given
    if not (others := found.others(search.original.code)):
        search.notes.append("There are no classmates' programs to learn from.")
    return others


def _brief_the_model(search: Search, classmates: Classmates) -> None:
    """A model that has seen classmates' code, in training or in its prompt, may recite it."""
    if tuned := search.runtime.is_tuned(search.gate.judge.assignment):
        search.settings = when_tuned(search.settings)
    if search.runtime.settings.peers.folder and classmates:
        nearest = islice(_nearest_pairs(search, classmates), search.settings.shots)
        search.examples = tuple(nearest)[::-1]  # the nearest stands next to the student's
    if tuned or search.examples:
        search.floors["model"] = floor_for_model(search)


def _nearest_pairs(search: Search, classmates: Classmates) -> Iterator[Example]:
    """Mined as they are needed. Each is an answer in its own right, and is cached as one."""
    judge, runtime = search.gate.judge, search.runtime
    settings = RefactorSettings.model_validate(
        {"sources": "rules,peers", "min_similarity": search.settings.min_similarity}
    )
    for peer in islice(classmates.accepted(search.original.code, judge), _MOST_MINED):
        search.progress("mining examples from classmates' programs")
        answer = refactor(
            Source(peer.code), judge.assignment, runtime, settings, classmates=classmates
        )
        if answer.before and answer.after and answer.after.cc < answer.before.cc:
            yield Example("classmate", peer.code, answer.code)


def _rounds(search: Search) -> None:
    """The model sees the student's program, then the best so far for as long as CC falls."""
    base, shown, deadline = search.original, set[str](), float("inf")
    for round_ in range(1, search.settings.rounds + 1):
        for unit in by_model.units(base.code):
            if time.monotonic() > deadline:
                search.notes.append("The time budget ran out, so more may be possible.")
                return
            if unit.code not in shown and complexity(base.code) > _SIMPLEST:
                shown.add(unit.code)
                deadline = min(deadline, time.monotonic() + search.settings.time_budget)
                _gather(search, by_model.propose(search, base, unit, round_), round_)
        if complexity(search.best.code)[0] >= complexity(base.code)[0]:
            return
        base = search.best


def _gather(search: Search, proposed: list[Version], round_: int) -> None:
    earlier = search.best
    search.versions += proposed
    combined = combine(search, earlier, proposed)
    if combined is not earlier:
        search.versions.append(combined)
        proposed = [*proposed, combined]
    for version in proposed if "rules" in search.settings.sources else ():
        apply_rules(search, version, round_)


def _present(search: Search, source: Source) -> Refactoring:
    search.progress("splitting the change into steps")
    best = search.best
    steps = tuple(_steps(search, best, source))
    evidence = search.gate.check(best.code).evidence if steps else None
    chosen = {version.candidate for version in best.trail}
    sources = {step.source for step in steps}
    return Refactoring(
        status=Status.IMPROVED if steps else Status.UNCHANGED,
        code=steps[-1].code if steps else source.saved,
        before=measure(source.code),
        after=measure(best.code),
        source=min(sources, default=None),
        candidates=tuple(
            replace(candidate, fate=Decision.CHOSEN) if place in chosen else candidate
            for place, candidate in enumerate(search.candidates)
        ),
        steps=steps,
        tips=tips(search, best.code) if "rules" in search.settings.sources else (),
        inputs_tried=evidence.inputs_tried if evidence else 0,
        notes=tuple(dict.fromkeys([*(evidence.notes if evidence else ()), *search.notes])),
        similarity=similarity(source.code, best.code),
    )


def _steps(search: Search, best: Version, source: Source) -> Iterator[Step]:
    for old, new in pairwise(best.trail):
        codes = [new.code] if new.rule else _split(search, old.code, new.code)
        for before, after in pairwise([old.code, *codes]):
            if new.rule:
                name, lesson = new.rule.name, new.rule.lesson
            else:
                found = lesson_for(before, after)
                name, lesson = found.name, found.text
            change = complexity(after)[0] - complexity(before)[0]
            shown, named = diff(before, after), refactoring_names(before, after)
            yield Step(name, lesson, new.proposer, change, shown, source.as_saved(after), named)


def _split(search: Search, before: str, after: str) -> list[str]:
    """An edit that simplifies nothing by itself has no lesson, so it stays with one that does."""
    reached = [before]

    def is_a_step(code: str) -> bool:
        between = complexity(after) < complexity(code) < complexity(reached[-1])
        if passes := between and search.gate.check(code).passed:
            reached.append(code)
        return passes

    return minimise.split(before, after, is_a_step)


def _metrics(code: str) -> Metrics | None:
    try:
        return measure(code)
    except SourceError:
        return None
