"""One import, from an export to a course."""

import shutil
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from unknot.core.errors import InputError
from unknot.importers import history
from unknot.importers.archive import MAX_UNPACKED_BYTES, unpack
from unknot.importers.export import Export, entries, folder_name, natural
from unknot.importers.keys import ImportKeys, open_keys
from unknot.importers.layouts import MODULES, Layout, recognise
from unknot.importers.names import StudentNames
from unknot.importers.receipts import receipt_for
from unknot.importers.records import (
    AssignmentResult,
    Event,
    ImportedAttempt,
    ImportedTask,
    ImportProgress,
    ImportSummary,
)
from unknot.importers.scrub import scrub
from unknot.importers.spool import Spool
from unknot.importers.staging import StagingArea, staged
from unknot.importers.tasks import given_task, stage_task, words_in_tests
from unknot.peers.identities import keys_folder

_EARLIER = (
    "is the same as an earlier attempt, and has no date, so the later one still counts as the "
    "latest. If the student went back to this one, delete the later one from the course"
)


@dataclass(frozen=True)
class ImportOptions:
    assignment: str | None = None
    tests: Path | None = None
    layout: Layout | None = None
    pattern: str | None = None
    keys: Path | None = None
    max_unpacked: int = MAX_UNPACKED_BYTES


def import_export(
    source: Path, course: Path, options: ImportOptions, report: Callable[[Event], None]
) -> ImportSummary:
    """Adds to `course` what is new in `source`, a zip or a folder."""
    source, course = source.resolve(), course.resolve()
    folder = (options.keys or keys_folder(course) or Path(f"{course}.keys")).resolve()
    try:
        _check(source, course, folder, options)
        with open_keys(folder) as keys, staged(course, keys) as stage:
            layout, export = _open(source, keys.scratch, options, report)
            results = _Import(layout, export, keys, stage, _tests(options, keys.scratch)).run()
            keys.save()
            stage.publish()
    except InputError as error:
        raise type(error)(str(error).replace(f"{folder}/unpacked/zip", str(source))) from error
    except OSError as error:
        raise InputError(f"cannot use {error.filename or course}: {error.strerror}") from error
    except UnicodeEncodeError as error:
        raise InputError(f"cannot name a file {error.object!r}; use a UTF-8 locale") from error
    return ImportSummary(layout, course, keys.map, results)


def _check(source: Path, course: Path, keys: Path, options: ImportOptions) -> None:
    if not (source.is_dir() or source.is_file()):
        raise InputError(f"there is no file or folder {source}")
    if source.is_file() and source.suffix.lower() not in (".zip", ".xml"):
        raise InputError(
            f"{source} is not a .zip; name a zip, the folder that holds the files, "
            "or CodeRunner's .xml"
        )
    if course.exists() and not course.is_dir():
        raise InputError(f"{course} is a file; -o names the course's folder")
    if course.is_relative_to(source) or source.is_relative_to(course):
        raise InputError("the export holds real names, so keep it and the course apart")
    if any(keys.is_relative_to(one) or one.is_relative_to(keys) for one in (course, source)):
        raise InputError("--keys must name a folder of its own, outside the course and the export")
    if options.tests and not (options.tests.is_dir() or options.tests.suffix.lower() == ".zip"):
        raise InputError(f"--tests must name a folder or a zip, and {options.tests} is neither")
    if options.assignment is not None and folder_name(options.assignment) != options.assignment:
        raise InputError(f"{options.assignment!r} cannot name a folder; use letters and digits")


def _open(
    source: Path, scratch: Path, options: ImportOptions, report: Callable[[Event], None]
) -> tuple[Layout, Export]:
    folder, name = source, source.name
    wanted = options.layout
    if source.is_file():
        name, folder = source.stem, scratch / "zip"
        if source.suffix.lower() == ".xml":
            wanted = Layout.CODERUNNER
            folder.mkdir(parents=True)
            shutil.copyfile(source, folder / "questions.xml")
        else:
            unpack(source, folder, options.max_unpacked)
    layout, root = recognise(folder, wanted)
    if root != folder and layout in (Layout.KATTIS, Layout.CLASSROOM):  # their folders are names
        name = root.name
    return layout, Export(root, name, report, scratch, options.assignment, options.pattern)


def _tests(options: ImportOptions, scratch: Path) -> Path | None:
    if not (options.tests and options.tests.is_file()):
        return options.tests
    unpack(options.tests, folder := scratch / "tests-zip", options.max_unpacked)
    inner = list(entries(folder))
    is_wrapped = len(inner) == 1 and inner[0].is_dir() and inner[0].name != "tests"
    return inner[0] if is_wrapped else folder


@dataclass
class _Import:
    layout: Layout
    export: Export
    keys: ImportKeys
    stage: StagingArea
    tests: Path | None
    counts: defaultdict[str, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))
    tested: dict[str, set[str]] = field(default_factory=dict)
    read: int = 0
    written: int = 0

    def run(self) -> tuple[AssignmentResult, ...]:
        # Everybody is enrolled before anything is scrubbed: headers name classmates too.
        with Spool[tuple[str, ImportedAttempt]]() as spool:
            self._gather(MODULES[self.layout].read(self.export), spool)
            if not self.counts:
                raise InputError(f"{self.export.name}, read as {self.layout}, holds no programs")
            for name in list(self.counts):
                self._add_given_tests(name)
            for group in spool.groups():
                self._add_author(group[0][0], [attempt for _, attempt in group])
        return tuple(self._result(name) for name in sorted(self.counts, key=natural))

    def _gather(
        self,
        found: Iterable[ImportedAttempt | ImportedTask],
        spool: Spool[tuple[str, ImportedAttempt]],
    ) -> None:
        for item in found:
            if isinstance(item, ImportedTask):
                quiet = replace(self.export, report=lambda _: None)
                if not (self.tests and given_task(quiet, self.tests, item.assignment)):
                    self._add_task(item)
                elif item.tests or item.in_files:
                    self.counts[item.assignment]["tests"] = 0
                    self.export.skip(item.assignment, "the export's tests: --tests replaces them")
            elif item.files:
                self._add_attempt(item, spool)

    def _add_attempt(
        self, attempt: ImportedAttempt, spool: Spool[tuple[str, ImportedAttempt]]
    ) -> None:
        count = self.counts[attempt.assignment]
        pseudonym = self.keys.ledger.enrol(self.layout, attempt.assignment, attempt.people)
        if pseudonym is None:
            self.export.skip(attempt.origin, "the work of a student who was deleted, or their team")
            return
        spool.add((attempt.assignment, pseudonym), (pseudonym, attempt))
        count["read"] += 1
        self.read += 1
        self.export.report(ImportProgress(self.read, 0))

    def _add_given_tests(self, name: str) -> None:
        if task := self.tests and given_task(self.export, self.tests, name):
            self._add_task(task)
        elif "tests" not in self.counts[name]:
            self._add_task(ImportedTask(name))

    def _add_task(self, task: ImportedTask) -> None:
        self.stage.lock(task.assignment)
        old, new = self.stage.course / task.assignment, self.stage.new / task.assignment
        self.counts[task.assignment]["tests"] = stage_task(self.export, task, old, new)

    def _add_author(self, pseudonym: str, attempts: list[ImportedAttempt]) -> None:
        assignment = attempts[0].assignment
        people = {person for attempt in attempts for person in attempt.people}
        names = StudentNames.of(people, pseudonym, self.keys.ledger.roster)
        place = Path(assignment, "submissions", pseudonym)
        ledger = self.keys.ledger.history(assignment, pseudonym)
        old = self.stage.course / place
        merged = history.merge(old, ledger, attempts, lambda attempt: self._scrub(attempt, names))
        if merged.added:
            history.write(merged, old, self.stage.new / place)
        elif history.is_an_earlier_one(attempts[-1], merged):
            self.export.note(attempts[-1].origin, _EARLIER)
        if merged.entries != ledger:
            self.keys.ledger.record(assignment, pseudonym, merged.entries)
        if receipt := receipt_for(self.layout.value, merged, attempts, names):
            is_first = self.keys.ledger.keep_receipt(assignment, pseudonym, receipt)
            self.counts[assignment]["addressed"] += is_first and bool(ledger) and not merged.added
        self.counts[assignment].update(authors=1, added=merged.added)
        self.written += len(attempts)
        self.export.report(ImportProgress(self.read, self.written))

    def _scrub(self, attempt: ImportedAttempt, names: StudentNames) -> history.Files:
        scrubbed = scrub(attempt.files, names, partial(self._is_tested, attempt.assignment))
        if scrubbed.named_in_code:
            message = "a name, id or address stays in its code, since the program may depend on it"
            self.export.note(attempt.origin, message)
        self.counts[attempt.assignment]["folders"] += len(scrubbed.files) > 1
        return scrubbed.files

    def _is_tested(self, assignment: str, word: str) -> bool:
        if assignment not in self.tested:  # authors come assignment by assignment
            folders = (self.stage.course / assignment, self.stage.new / assignment)
            self.tested = {assignment: words_in_tests(folders)}
        return word in self.tested[assignment]

    def _result(self, name: str) -> AssignmentResult:
        count = self.counts[name]
        if not count["tests"]:
            self.export.note(name, "has no tests yet; import again with --tests")
        if count["folders"]:
            self.export.note(
                name,
                f"attempts of several files, kept as folders: {count['folders']}. `judge`, "
                "`refactor` and `eval` take them; --file picks one file as the program",
            )
        if count["addressed"]:
            message = f"earlier submissions now ready for `unknot feedback`: {count['addressed']}"
            self.export.note(name, message)
        known = max(0, count["read"] - count["added"])
        return AssignmentResult(name, count["authors"], count["added"], known, count["tests"])
