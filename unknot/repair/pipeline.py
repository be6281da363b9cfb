"""Repairing one program: mend its syntax, then propose, cheapest first, and keep the nearest."""

import difflib
from dataclasses import replace

from unknot.core.errors import EngineError
from unknot.core.repair_settings import RepairSettings
from unknot.core.source import Source, lines
from unknot.course.assignment import Assignment
from unknot.loop.runtime import Runtime
from unknot.loop.sampling import Progress
from unknot.peers import Classmates, classmates_for
from unknot.repair import by_peers
from unknot.repair.by_rules import Climb
from unknot.repair.hinting import hints
from unknot.repair.model.phases import Model
from unknot.repair.results import Check, Repair, Status
from unknot.repair.search import Search
from unknot.repair.syntax.mending import mended
from unknot.repair.text.outline import syntax_error
from unknot.repair.text.tokens import is_rewrite, stream
from unknot.repair.trying.bench import open_bench
from unknot.repair.trying.standard import standard_for

TESTS_DECIDE = (
    "Only the tests say that this fix is right. It was not compared with a reference, or with "
    "accepted programs, on other inputs."
)
ONLY_FIT_TESTS = "Some changes pass the tests but go wrong on other inputs, so they are not shown."
ONLY_SYNTAX = "The syntax could be mended, but the program still fails."
NO_MODEL = "The model did not answer, so a smaller fix may be possible."
MOST_TOKENS = 3000
TOO_LONG = f"Past {MOST_TOKENS} tokens, only a program's syntax is repaired."
_TINY = 3  # tokens: no classmate's patch is worth looking for below this


def repair(
    source: Source,
    assignment: Assignment,
    runtime: Runtime,
    settings: RepairSettings | None = None,
    progress: Progress = lambda _: None,
    classmates: Classmates | None = None,
) -> Repair:
    """The passing program nearest to the student's. A server shows it through `for_student`."""
    settings = settings or runtime.settings.repair
    judge = runtime.judge_for(assignment)
    progress("running the tests")
    judgement = judge.judge(source.code)
    if judgement.accepted:
        return Repair(Status.ALREADY_PASSES, source.saved)
    if classmates is None:
        classmates = classmates_for(assignment, runtime.settings.peers).others(source.code)
    with open_bench(runtime.sandbox, assignment) as bench:
        progress("finding inputs beyond the tests")
        standard = standard_for(judge, runtime.cache, bench, classmates, settings.generated_inputs)
        search = Search(source.code, runtime, settings, judge, bench, standard, progress)
        _propose(search, classmates)
    answer = _present(search, source)
    return replace(
        answer, verdict=judgement.verdict, message=judgement.message, failure=judgement.failure
    )


def programs_in_flight(runtime: Runtime) -> int:
    """The search is Python's own work, so more threads help only while a model is answering."""
    is_remote = "model" in runtime.settings.repair.sources and runtime.settings.engine.url
    return runtime.engine.concurrency if is_remote else min(2, runtime.settings.sandbox.workers)


def _propose(search: Search, classmates: Classmates) -> None:
    settings, assignment = search.settings, search.judge.assignment
    may_borrow = "peers" in settings.sources and assignment.settings.released()
    model = Model(search, classmates if may_borrow else Classmates())
    _mend_syntax(search, model)
    if len(stream(search.original)) > MOST_TOKENS:
        search.notes += [TOO_LONG] * (not search.best)
        return
    climb = Climb(search) if "rules" in settings.sources else None
    if climb:
        climb.go_on(1)
    if may_borrow and search.bound > _TINY:
        programs = [assignment.reference, *(peer.code for peer in classmates.peers)]
        by_peers.propose(search, [code for code in dict.fromkeys(programs) if code])
    if climb and not (search.best and search.bound <= 2 * _TINY):
        climb.go_on(settings.effort // 24 if search.best else settings.effort - 1)
    if "model" in settings.sources and search.bound > settings.small_patch:
        try:
            model.semantic_phase()
        except EngineError:
            if not search.best:
                raise
            search.notes.append(NO_MODEL)


def _mend_syntax(search: Search, model: Model) -> None:
    """Fills `search.starts`, and offers them: mending the syntax may be all that it takes."""
    settings = search.settings
    if not syntax_error(search.original):
        search.begin({search.original: 0})
        return
    if "rules" in settings.sources:
        search.begin(mended(search.original))
        search.offer(search.starts, "rules")
    if not search.starts and "model" in settings.sources and settings.syntax_phase:
        search.begin(dict.fromkeys(model.syntax_phase(), 0))
        search.offer(search.starts, "model")


def _present(search: Search, source: Source) -> Repair:
    best, before, standard = search.best, search.original, search.standard
    code = best.code if best else search.start
    rewrite = bool(best) and is_rewrite(before, code)
    answer = Repair(
        Status.REPAIRED if best else Status.FAILED,
        source.as_saved(code),
        search.distance(code),
        _diff(before, code),
        hints=hints(before, code, rewrite) if code != before else (),
        rewrite=rewrite,
    )
    if not best:
        notes = [ONLY_SYNTAX] * (code != before) + [ONLY_FIT_TESTS] * search.only_fit_tests
        return replace(answer, notes=(*notes, *search.notes))
    tried = len(standard.generated) or search.compared.get(best.code, 0)
    check = Check.REFERENCE if tried and standard.reference else standard.check
    return replace(
        answer,
        source=best.source,
        checked_against=check,
        inputs_tried=tried,
        notes=(*[TESTS_DECIDE] * (check is Check.TESTS), *search.notes),
    )


def _diff(before: str, after: str) -> str:
    old, new = ([line.removesuffix("\n") + "\n" for line in lines(c)] for c in (before, after))
    return "".join(difflib.unified_diff(old, new, "before", "after"))
