"""Repairing one program: mend its syntax, then propose, cheapest first, and keep the nearest."""

from dataclasses import replace

from unknot.change.diffs import diff
from unknot.core.errors import EngineError
from unknot.core.settings import RepairSettings
from unknot.core.source import Source
from unknot.course.assignment import Assignment
from unknot.gate.gate import Decision
from unknot.loop.runtime import Runtime
from unknot.loop.sampling import Progress
from unknot.loop.search import Candidate, Context
from unknot.peers import Classmates, classmates_for
from unknot.repair import by_peers
from unknot.repair.by_rules import MutantSearch
from unknot.repair.hinting import hints, is_rewrite
from unknot.repair.model.phases import semantic_phase, syntax_phase
from unknot.repair.results import CheckedAgainst, Repair, RepairStatus
from unknot.repair.search import RepairSearch, open_search
from unknot.repair.syntax.mending import mended
from unknot.repair.text.outline import syntax_error
from unknot.repair.text.tokens import stream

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
    lenders: set[str] | None = None,
) -> Repair:
    """The passing program nearest to the student's. A server shows it through `for_student`.

    The authors whose code the answer drew on are added to `lenders`.
    """
    settings = settings or runtime.settings.repair
    judge = runtime.judge_for(assignment)
    progress("running the tests")
    judgement = judge.judge(source.code)
    if judgement.accepted:
        return judgement.told_in(Repair(RepairStatus.ALREADY_PASSES, source.saved))
    if classmates is None:
        classmates = classmates_for(assignment, runtime.settings.peers).others(source.code)
    with open_search(
        source.code, settings, Context(runtime, judge, progress, classmates)
    ) as search:
        search.run(mend_syntax, mend_logic)
    if lenders is not None:
        lenders.update(search.lenders(search.best))
    return judgement.told_in(_present(search, source))


def programs_in_flight(runtime: Runtime) -> int:
    """The search is Python's own work, so more threads help only while a model is answering."""
    is_remote = "model" in runtime.settings.repair.sources and runtime.settings.engine.url
    return runtime.engine.concurrency if is_remote else min(2, runtime.settings.sandbox.workers)


def mend_syntax(search: RepairSearch) -> None:
    """Fills `search.starts`, and offers them: mending the syntax may be all that it takes."""
    settings, original = search.settings, search.original.code
    if not syntax_error(original):
        search.begin({original: 0})
        return
    if "rules" in settings.sources:
        search.begin(mended(original))
        search.offer(Candidate(code, "rules") for code in search.starts)
    if not search.starts and "model" in settings.sources and settings.syntax_phase:
        search.begin(dict.fromkeys(syntax_phase(search), 0))
        search.offer(Candidate(code, "model") for code in search.starts)


def mend_logic(search: RepairSearch) -> None:
    """A slower proposer has its turn only while the patch is still large."""
    settings = search.settings
    if len(stream(search.original.code)) > MOST_TOKENS:
        if not search.kept:
            search.notes.append(TOO_LONG)
        return
    may_borrow = "peers" in settings.sources and search.assignment.settings.released()
    classmates = search.classmates if may_borrow else Classmates()
    mutants = MutantSearch(search) if "rules" in settings.sources else None
    if mutants:
        mutants.go_on(1)
    if may_borrow and search.bound > _TINY:
        by_peers.propose(search, classmates)
    if mutants and search.bound > 2 * _TINY:
        mutants.go_on(settings.effort // 24 if search.kept else settings.effort - 1)
    if "model" in settings.sources and search.bound > settings.small_patch:
        try:
            semantic_phase(search, classmates)
        except EngineError:
            if not search.kept:
                raise
            search.notes.append(NO_MODEL)


def _present(search: RepairSearch, source: Source) -> Repair:
    best, before, oracle = search.best, search.original.code, search.oracle
    code = best.code if search.kept else search.start
    rewrite = bool(search.kept) and is_rewrite(before, code)
    answer = Repair(
        RepairStatus.REPAIRED if search.kept else RepairStatus.FAILED,
        source.as_saved(code),
        search.distance(code),
        diff(before, code),
        hints=hints(before, code, rewrite) if code != before else (),
        rewrite=rewrite,
        notes=tuple(dict.fromkeys(search.notes)),
    )
    if not search.kept:
        differed = any(r.decision is Decision.BEHAVES_DIFFERENTLY for _, r in search.log)
        why = {
            ONLY_SYNTAX: code != before,
            ONLY_FIT_TESTS: search.prober.only_fit_tests or differed,
        }
        return replace(answer, notes=(*filter(why.get, why), *answer.notes))
    evidence = search.gate.check([code])[0].evidence
    tried = evidence.inputs_tried if evidence else len(oracle.generated)
    check = CheckedAgainst.REFERENCE if evidence and tried else oracle.check
    notes = (TESTS_DECIDE, *answer.notes) if check is CheckedAgainst.TESTS else answer.notes
    return replace(
        answer, source=best.source, checked_against=check, inputs_tried=tried, notes=notes
    )
