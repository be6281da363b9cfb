"""Refactoring one program: propose, gate, select, present."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from itertools import islice, pairwise

from pydantic import TypeAdapter

from unknot.change.diffs import diff
from unknot.change.sentences import text_of
from unknot.core.cache import digest
from unknot.core.errors import SourceError
from unknot.core.notebooks import changed_cell
from unknot.core.settings import RefactorSettings
from unknot.core.source import Source
from unknot.course.assignment import Assignment
from unknot.engine.base import Preloadable
from unknot.gate.gate import Decision
from unknot.gate.policy.bugs import likely_bugs
from unknot.loop.runtime import Runtime
from unknot.loop.sampling import Example, Progress
from unknot.loop.search import Candidate, Context, Proposer
from unknot.peers import Classmates, classmates_for
from unknot.program.metrics import Metrics, measure, similarity
from unknot.refactor import by_model, by_peers
from unknot.refactor.by_excerpts import apply_rules_by_excerpts
from unknot.refactor.by_extraction import extract_duplicates
from unknot.refactor.by_rules import apply_rules
from unknot.refactor.closeness import floor_for_model
from unknot.refactor.excerpts import excerpts
from unknot.refactor.prompts import when_tuned
from unknot.refactor.results import NO_ANSWER, CandidateReport, Refactoring, Status, Step, Tip
from unknot.refactor.salvage import combine
from unknot.refactor.search import RefactorSearch, complexity
from unknot.refactor.teaching import explained, teach
from unknot.refactor.tips import tips
from unknot.refactor.unfinished import PartialSearch, divide
from unknot.refactor.units import units
from unknot.sandbox.verdicts import TOLD_IN_ANSWERS

Early = Callable[[tuple[Step, ...]], None]

_ANSWERS = TypeAdapter(tuple[Refactoring, set[str]])
_MOST_MINED = 8


def refactor(
    source: Source,
    assignment: Assignment,
    runtime: Runtime,
    settings: RefactorSettings | None = None,
    progress: Progress = lambda _: None,
    classmates: Classmates | None = None,
    lenders: set[str] | None = None,
    early: Early | None = None,
) -> Refactoring:
    """The simplest version that passes the gate, or else the student's own text.

    `classmates` replaces those that the settings lead to. The authors whose code the answer drew
    on are added to `lenders`. `early` gets the steps that are found before the model is asked.
    """
    settings = settings or runtime.settings.refactor
    judge = runtime.judge_for(assignment)
    progress("running the tests")
    judgement = judge.judge(source.code)
    if not judgement.accepted:
        metrics = _metrics(source.code)
        return judgement.told_in(Refactoring(Status.INPUT_FAILS, source.saved, metrics, metrics))
    classmates = _classmates(source, assignment, runtime, settings, classmates)
    engine = runtime.engine_for(assignment).identity if "model" in settings.sources else None
    options = settings.model_dump(exclude={"time_budget"}) | {"sources": sorted(settings.sources)}
    borrowed = classmates and (classmates.digest, bool(runtime.settings.peers.folder))
    key = digest("answer", judge.identity, engine, options, borrowed or None, source.saved)
    if row := runtime.cache.get(key):
        answer, authors = _ANSWERS.validate_python(row)
    else:
        if engine and units(source.code):
            _preload(runtime, assignment)
        context = Context(runtime, judge, progress, classmates or Classmates())
        search = RefactorSearch(source.code, settings, context)
        search.for_student = True
        if classmates is not None and not classmates:
            search.notes.append("There are no classmates' programs to learn from.")
        tell = partial(_tell, early, source) if early else None
        search.run(partial(simplify, before_model=tell), extract_duplicates)
        answer, authors = _present(search, source), search.lenders(search.best)
        if search.repeatable:
            runtime.cache.put(key, _ANSWERS.dump_python((answer, authors), mode="json"))
    if lenders is not None:
        lenders.update(authors)
    return judgement.told_in(answer)


def with_passing_parts(
    answer: Refactoring,
    source: Source,
    assignment: Assignment,
    runtime: Runtime,
    settings: RefactorSettings | None = None,
) -> Refactoring:
    """The answer to a failing program, with the rules' steps for the functions that pass."""
    settings = settings or runtime.settings.refactor
    if answer.status is not Status.INPUT_FAILS or "rules" not in settings.sources:
        return answer
    if not (parts := divide(source.code, runtime.judge_for(assignment))):
        return answer
    judge = runtime.judge_for(parts.assignment)
    if not judge.judge(source.code).accepted:
        return answer
    context = Context(runtime, judge, lambda _: None, Classmates())
    search = PartialSearch(source.code, settings, context, parts.passing)
    search.run(apply_rules)
    told = {name: getattr(answer, name) for name in ("status", *TOLD_IN_ANSWERS)}
    return replace(_present(search, source), passing=parts.passing, failing=parts.failing, **told)


def programs_in_flight(runtime: Runtime) -> int:
    """Enough to keep the engine full while other programs' candidates are judged."""
    if "model" in runtime.settings.refactor.sources:
        return runtime.engine.concurrency + runtime.engine.concurrency // 2
    return runtime.settings.sandbox.workers + 1


def simplify(search: RefactorSearch, before_model: Proposer[RefactorSearch] | None = None) -> None:
    """Gives each proposer its turn, the cheapest first."""
    proposers: dict[str, Proposer[RefactorSearch]] = {
        "rules": _rules,
        "peers": borrow,
        "model": partial(ask_the_model, first=before_model),
    }
    search.run(*(proposers[name] for name in proposers if name in search.settings.sources))


def ask_the_model(search: RefactorSearch, first: Proposer[RefactorSearch] | None = None) -> None:
    if units(search.best.code):
        if first:
            first(search)
        _prepare_prompts(search)
        _rounds(search)
        if _is_unanswered(search):
            search.notes.append(NO_ANSWER)


def borrow(search: RefactorSearch, classmates: Classmates | None = None) -> None:
    classmates = search.classmates if classmates is None else classmates
    for propose in (by_peers.whole_programs, by_peers.single_functions, by_peers.single_edits):
        _gather(search, partial(propose, search, classmates), 1)


def _rules(search: RefactorSearch) -> None:
    if parts := excerpts(search.original.code, search.assignment):
        apply_rules_by_excerpts(search, parts)
    else:
        apply_rules(search)


def _preload(runtime: Runtime, assignment: Assignment) -> None:
    """The model loads while the rules run."""
    if isinstance(engine := runtime.engine_for(assignment), Preloadable):
        engine.preload()


def _classmates(
    source: Source,
    assignment: Assignment,
    runtime: Runtime,
    settings: RefactorSettings,
    given: Classmates | None,
) -> Classmates | None:
    """Those whose work may help, as candidates or as examples. None if no proposer uses any."""
    peers = runtime.settings.peers
    if "peers" in settings.sources or ("model" in settings.sources and peers.folder):
        return (classmates_for(assignment, peers) if given is None else given).others(source.code)
    return None


def _prepare_prompts(search: RefactorSearch) -> None:
    """A model that has seen classmates' code, in training or in its prompt, may recite it."""
    if tuned := search.runtime.tuning_for(search.assignment):
        search.settings = when_tuned(search.settings)
    if search.runtime.settings.peers.folder and search.classmates:
        nearest = islice(_nearest_pairs(search), search.settings.shots)
        search.examples = tuple(nearest)[::-1]  # the nearest stands next to the student's
    if tuned or search.examples:
        search.floors["model"] = floor_for_model(search)


def _nearest_pairs(search: RefactorSearch) -> Iterator[Example]:
    """Mined as they are needed. Each is an answer in its own right, and is cached as one."""
    settings = RefactorSettings.model_validate(
        {"sources": "rules,peers", "min_similarity": search.settings.min_similarity}
    )
    for peer in islice(search.classmates.accepted(search.original.code, search.judge), _MOST_MINED):
        search.progress("mining examples from classmates' programs")
        if search.disclosure.hidden_values(peer.code):
            continue
        given, authors = (Source(peer.code), search.assignment, search.runtime), {peer.author}
        in_time = settings.model_copy(update={"time_budget": search.budget.left})
        answer = refactor(*given, in_time, classmates=search.classmates, lenders=authors)
        search.check_time()
        if answer.before and answer.after and answer.after.cc < answer.before.cc:
            search.examples_by |= authors
            yield Example("classmate", peer.code, answer.code)


def _is_unanswered(search: RefactorSearch) -> bool:
    fates = {ruling.decision for each, ruling in search.log if each.source == "model"}
    return bool(fates) and fates <= {Decision.CUT_OFF, Decision.SYNTAX_ERROR}


def _rounds(search: RefactorSearch) -> None:
    """The model sees the best version so far, for as long as CC falls."""
    base, shown = search.best, set[str]()
    for round_ in range(1, search.settings.rounds + 1):
        for unit in units(base.code):
            if unit.code not in shown:
                shown.add(unit.code)
                _gather(search, partial(by_model.propose, search, base, unit, round_), round_)
        if complexity(search.best.code)[0] >= complexity(base.code)[0]:
            return
        base = search.best


def _gather(search: RefactorSearch, propose: Callable[[], list[Candidate]], round_: int) -> None:
    """Keeps only a proposer's finished versions, combines them, and lets the rules go on."""
    earlier, known = search.best, len(search.kept)
    search.kept[known:] = proposed = propose()
    combined = combine(search, earlier, proposed)
    if combined is not earlier:
        search.kept.append(combined)
        proposed = [*proposed, combined]
    for version in proposed if "rules" in search.settings.sources else ():
        apply_rules(search, version, round_)


def _tell(early: Early, source: Source, search: RefactorSearch) -> None:
    early(tuple(_steps(search, search.best, source)))


def _present(search: RefactorSearch, source: Source) -> Refactoring:
    search.budget.allow_overtime()
    best = search.best
    steps = tuple(_steps(search, best, source))
    evidence = search.gate.check([best.code])[0].evidence if steps else None
    found: list[Tip] = []
    if not best.is_by_excerpts:  # each tip would take a check of the whole, long program
        search.run(lambda _: found.extend(tips(search, best)))
    return Refactoring(
        status=Status.IMPROVED if steps else Status.UNCHANGED,
        code=steps[-1].code if steps else source.saved,
        before=measure(source.code),
        after=measure(best.code),
        source=min(best.sources, default=None),
        candidates=tuple(_reports(search, best)),
        steps=steps,
        tips=tuple(found),
        inputs_tried=evidence.inputs_tried if evidence else 0,
        notes=tuple(dict.fromkeys([*(evidence.notes if evidence else ()), *search.notes])),
        similarity=similarity(source.code, best.code),
        likely_bugs=likely_bugs(source.code),
    )


def _reports(search: RefactorSearch, best: Candidate) -> Iterator[CandidateReport]:
    chosen = {version.place for version in best.trail}
    for place, (each, ruling) in enumerate(search.log):
        decision = Decision.CHOSEN if place in chosen else ruling.decision
        said = (each.lesson.name if each.lesson else each.remark, ruling.detail)
        detail, cc = ": ".join(filter(None, said)), complexity(each.code)[0] if each.code else None
        yield CandidateReport(each.source, decision, detail, cc, each.round, each.function)


def _steps(search: RefactorSearch, best: Candidate, source: Source) -> Iterator[Step]:
    for old, new in pairwise(best.trail):
        before, after = new.excerpt or (old.code, new.code)
        named = explained(before, after) if search.budget.left > 0 else ()
        name, said = teach(before, after, new.lesson, named)
        change = complexity(after)[0] - complexity(before)[0]
        shown, saved = diff(old.code, new.code), source.as_saved(new.code)
        yield Step(
            name,
            text_of(said),
            new.source,
            change,
            shown,
            saved,
            named,
            said,
            changed_cell(old.code, new.code),
        )


def _metrics(code: str) -> Metrics | None:
    try:
        return measure(code)
    except SourceError:
        return None
