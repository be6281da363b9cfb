"""Answers each author's latest attempt, on the batch runner of `unknot eval`."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path

from unknot.core.cache import digest
from unknot.core.settings import Settings
from unknot.core.writing import locked, private_folder
from unknot.course.folder import load_assignment
from unknot.course.release import Limit
from unknot.eval.batch import CourseBatch, open_batch
from unknot.eval.manifest import terms
from unknot.eval.options import Options
from unknot.eval.programs import CourseListing, ListedProgram, course_folder, read_course
from unknot.eval.run import for_batches
from unknot.eval.store import RunStore, changed_terms, read_store, scratch_store
from unknot.eval.tasks import ANSWER, REPAIR, SCREEN, Condition, WorkResult
from unknot.feedback.answers import SavedAnswers, latest_attempts
from unknot.feedback.storage import FOLDER
from unknot.feedback.wording import check_lessons
from unknot.loop.sampling import Progress


@dataclass
class Prepared:
    assignments: list[str] = field(default_factory=list)
    made: int = 0
    """Programs that were answered now."""
    reused: int = 0
    """Those whose answer came from an evaluation."""
    kept: int = 0
    """Those whose answer the course had already."""
    skipped: dict[str, str] = field(default_factory=dict)
    """Why a program or an assignment has no answer, by its path in the course."""
    notes: list[str] = field(default_factory=list)


def prepare(
    course: Path,
    settings: Settings,
    only: Sequence[str] = (),
    runs: Sequence[Path] = (),
    progress: Progress = lambda _: None,
    engine_urls: Sequence[str] = (),
) -> Prepared:
    """Refactors passing programs and repairs failing ones. Each answer is saved as it comes.

    `runs` are evaluations. Their answers are taken where they were made under these settings.
    """
    listing, home = read_course(course, only, with_folders=True), course_folder(course)
    check_lessons(home)
    for run in runs:
        with read_store(run):  # a wrong folder is named before any work is done
            pass
    options = Options(course, home / FOLDER, engine_urls=tuple(engine_urls), merge=tuple(runs))
    prepared = Prepared(skipped=listing.skipped)
    busy = f"advice for {home.name} is being made already; wait for that to end"
    with locked(private_folder(home / FOLDER) / "lock", busy):
        for limit, part in _by_limit(listing, prepared).items():
            own = settings if limit is Limit.EVERYTHING else _rules_only(settings)
            _Preparation(part, SavedAnswers(home), own, options, prepared, progress).run()
    return prepared


def sources_of(runs: Sequence[Path]) -> dict[str, list[str]]:
    """The proposers that evaluations had, by task. If one had no model, neither task has."""
    found = {}
    for run in runs:
        with read_store(run) as store:
            if "sources" in (made_under := store.terms()):
                found[made_under.get("task", "refactor")] = made_under["sources"]
    modelless = next((sources for sources in found.values() if "model" not in sources), None)
    return (dict.fromkeys(("refactor", "repair"), modelless) if modelless else {}) | found


def _by_limit(listing: CourseListing, prepared: Prepared) -> dict[Limit, CourseListing]:
    """The latest attempts, apart for the assignments in which only the rules may help so far."""
    parts: dict[Limit, CourseListing] = {}
    for name, folder in listing.folders.items():
        settings = load_assignment(folder).settings
        if settings.limit() is Limit.NOTHING:
            prepared.skipped[name] = f"there is no help until {settings.release:%Y-%m-%d %H:%M %z}"
            continue
        limit = Limit.EVERYTHING if settings.limit() is Limit.EVERYTHING else Limit.RULES
        part = parts.setdefault(limit, CourseListing(listing.root, skipped=listing.skipped))
        latest = {str(path.relative_to(listing.root)) for path in latest_attempts(folder).values()}
        part.folders[name] = folder
        part.programs += [p for p in listing.programs if (p.attempt or p.name) in latest]
        prepared.assignments.append(name)
    return parts


def _rules_only(settings: Settings) -> Settings:
    tasks = {"refactor": settings.refactor, "repair": settings.repair}
    changed = {
        name: own.model_copy(update={"sources": frozenset({"rules"})})
        for name, own in tasks.items()
    }
    return settings.model_copy(update=changed)


@dataclass
class _Preparation:
    course: CourseListing
    saved: SavedAnswers
    settings: Settings
    options: Options
    prepared: Prepared
    progress: Progress

    def run(self) -> None:
        """Only a program of one file is repaired. For a failing folder, the verdict is all."""
        repairing = replace(self.options, repair=True)
        with self._batch(repairing) as batch:
            left = self._unanswered(batch, REPAIR, batch.results.plan.screened)
        with self._batch(self.options) as batch:
            left = self._unanswered(batch, SCREEN, self._unanswered(batch, ANSWER, left))
            self._reuse(batch, SCREEN, left)
            batch.run([SCREEN], left)
            verdicts = {program: batch.results.row(program, SCREEN) for program in left}
            passing = [p for p, row in verdicts.items() if row and row["measures"]]
            failing = [p for p, row in verdicts.items() if row and not row["measures"]]
            files = [program for program in failing if not program.attempt]
            self._answer(batch, ANSWER, passing)
            self._answer(batch, SCREEN, [*verdicts.keys() - {*passing, *files}])
        if files:
            with self._batch(repairing) as batch:
                self._answer(batch, REPAIR, files)
        for name in self.course.folders:
            latest = {self._place(p) for p in self.course.programs if p.assignment == name}
            self.saved.drop(name, self.saved.keys(name).keys() - latest)

    @contextmanager
    def _batch(self, options: Options) -> Iterator[CourseBatch]:
        settings = for_batches(self.settings, options)
        with scratch_store(options.output) as store:
            store.begin(terms(settings, options))
            with open_batch(self.course, store, settings, options, self.progress) as batch:
                yield batch

    def _unanswered(
        self, batch: CourseBatch, condition: Condition, programs: Sequence[ListedProgram]
    ) -> list[ListedProgram]:
        saved = {name: self.saved.keys(name) for name in self.course.folders}
        keys = _keys(batch, condition, programs)
        left = [p for p in programs if saved[p.assignment].get(self._place(p)) != keys[p]]
        self.prepared.kept += len(programs) - len(left)
        return left

    def _answer(
        self, batch: CourseBatch, condition: Condition, programs: Sequence[ListedProgram]
    ) -> None:
        keys, alike = _keys(batch, condition, programs), defaultdict(list)
        for program in programs:  # equal programs share one task
            alike[keys[program]].append(program)
        reused = self._reuse(batch, condition, programs)

        def save(first: ListedProgram) -> None:
            outcome = batch.results.store.outcome(batch.results.plan.key(first, condition))
            for program in alike.pop(keys[first], ()):
                if outcome and outcome.row and not outcome.error:
                    given = self._place(program), self.course.source(program), keys[program]
                    self.saved.save(program.assignment, *given, outcome.row)
                    self.prepared.reused += program in reused
                    self.prepared.made += program not in reused
                else:
                    self.saved.drop(program.assignment, [self._place(program)])
                    self.prepared.skipped[program.name] = outcome.error if outcome else ""

        batch.run([condition], programs, finished=save)
        for program in programs:
            save(program)

    def _reuse(
        self, batch: CourseBatch, condition: Condition, programs: Sequence[ListedProgram]
    ) -> set[ListedProgram]:
        """Copies what the evaluations have for these programs into the batch's store."""
        found, store = set[ListedProgram](), batch.results.store
        for run in self.options.merge if programs else ():
            with read_store(run) as other:
                if condition is not SCREEN and not self._agrees(run, other, store):
                    continue
                for program in programs:
                    if other.done(key := batch.results.plan.key(program, condition)):
                        store.put(key, program.digest, WorkResult(other.row(key)))
                        found.add(program)
        return found

    def _agrees(self, run: Path, other: RunStore, own: RunStore) -> bool:
        old, new = _deciding_terms(other), _deciding_terms(own)
        if old.get("task") != new.get("task"):
            return False
        if changes := changed_terms(old, new):
            self.prepared.notes.append(f"{run} was made with other settings ({changes}): not used")
        return not changes

    def _place(self, program: ListedProgram) -> str:
        path = self.course.root / program.name
        return str(path.relative_to(self.course.folders[program.assignment]))


def _deciding_terms(store: RunStore) -> dict[str, object]:
    """Those of a run's terms that its answers depend on. `model` says all that `engine` does."""
    unused = ("sample", "protocol", "engine", "format")
    return {name: value for name, value in store.terms().items() if name not in unused}


def _keys(
    batch: CourseBatch, condition: Condition, programs: Sequence[ListedProgram]
) -> dict[ListedProgram, str]:
    made_under = _deciding_terms(batch.results.store)
    return {p: digest(made_under, batch.results.plan.key(p, condition)) for p in programs}
