"""GitHub Classroom: a repository for each student, whose commits are the attempts."""

from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache, partial
from itertools import takewhile
from pathlib import Path, PurePosixPath
from statistics import mode

from unknot.core.errors import InputError
from unknot.core.git import GitCommit, GitRepository
from unknot.core.limits import MAX_TEST_BYTES
from unknot.core.source import read_bytes
from unknot.importers.autograding import Suite, read_suites, tests_file
from unknot.importers.export import Export, entries, exact, folder_name, some_entries
from unknot.importers.programs import SUFFIXES, Upload, handed_in, is_ignored, uploads
from unknot.importers.records import Event, ImportedAttempt, ImportedTask, Person, SkippedItem
from unknot.importers.repositories import commonest, with_test_files

# Enough repositories to tell what the class was given from what one student changed.
_SAMPLE = 25


def recognises(folder: Path) -> bool:
    inner = some_entries(folder)
    return bool(tests_file(folder)) or any(_git_folder(one) or tests_file(one) for one in inner)


def read(export: Export) -> Iterator[ImportedAttempt | ImportedTask]:
    repositories = _repositories(export)
    prefix = _prefix(export, list(repositories))
    lone = len(repositories) == 1  # then the export's name may be the student's
    name = export.assignment or folder_name(prefix[:-1] or ("assignment" if lone else export.name))
    sample = list(repositories.values())[:_SAMPLE]
    suites = _suites(export, sample)
    targets: dict[str | None, str] = {}
    tasks = {
        entry: ImportedTask("", suite.tests, suite.settings) for entry, suite in suites.items()
    }
    tasks = with_test_files(export, sample, tasks)
    for entry, task in tasks.items():
        suffix = f"-{entry.removesuffix('.py')}" if len(tasks) > 1 else ""
        targets[entry] = folder_name(name + suffix)
        yield replace(task, assignment=targets[entry])
    starter = _starter_commits(export, sample)
    for repository, folder in repositories.items():
        login = repository.removeprefix(prefix)
        try:
            for attempt in _attempts(export, folder, login, targets or {None: name}, starter):
                yield replace(attempt, address=repository)
        except InputError as error:
            export.skip(folder, error)


def _git_folder(folder: Path) -> Path | None:
    """Where a clone or a bare repository keeps its history."""
    inner = exact(folder, ".git") or folder
    return inner if exact(inner, "HEAD") and exact(inner, "objects") else None


def _repositories(export: Export) -> dict[str, Path]:
    inner = list(entries(export.root))
    if not any(_git_folder(one) or tests_file(one) for one in inner) and (
        _git_folder(export.root) or tests_file(export.root)
    ):
        return {export.name.removesuffix(".git"): export.root}
    found = {}
    for path in sorted(export.entries(export.root)):
        if path.is_dir():
            found[path.name.removesuffix(".git")] = path
        else:
            export.skip(path, "not a repository")
    return found


def _prefix(export: Export, names: list[str]) -> str:
    """Repositories are named ASSIGNMENT-LOGIN, and both parts may hold hyphens."""
    cloned = export.name.endswith("-submissions") and export.name.removesuffix("-submissions")
    for hint in (cloned, export.assignment):
        if hint and all(name.startswith(f"{hint}-") for name in names):
            return f"{hint}-"
    columns = zip(*(name.split("-")[:-1] for name in names), strict=False)
    shared = takewhile(lambda words: len(words) > 1 and len(set(words)) == 1, columns)
    return "".join(f"{words[0]}-" for words in shared)


def _suites(export: Export, sample: list[Path]) -> dict[str, Suite]:
    copies = {path: read_bytes(path, MAX_TEST_BYTES) for path in map(tests_file, sample) if path}
    return read_suites(export, commonest(export, copies, "the tests")) if copies else {}


def _starter_commits(export: Export, sample: list[Path]) -> set[str]:
    counts: Counter[str] = Counter()
    for folder in filter(None, map(_git_folder, sample)):
        with suppress(InputError):  # reported when its attempts are read
            repository = GitRepository.objects_only(folder, export.scratch)
            counts.update(commit.id for commit in repository.main_line(*SUFFIXES))
    return {commit for commit, count in counts.items() if count > max(1, len(sample) // 2)}


def _attempts(
    export: Export, folder: Path, login: str, targets: dict[str | None, str], starter: set[str]
) -> Iterator[ImportedAttempt]:
    export = _each_skip_once(export, targets)
    person = Person(login.lower(), login)
    if not (history := _git_folder(folder)):
        export.note(folder, "has no Git history, so its files are one attempt")
        for entry, name in targets.items():
            files, places = handed_in(export, folder, uploads(export, folder), entry)
            yield ImportedAttempt(name, (person,), export.label(folder), files, uploads=places)
        return
    repository = GitRepository.objects_only(history, export.scratch)
    commits = repository.main_line(*SUFFIXES)
    own = {one.id: one for one in commits if one.id not in starter and "[bot]" not in one.author}
    if not own:
        raise InputError("no commit by the student changes a Python file")
    aliases = {text for commit in own.values() for text in (commit.author, commit.email)}
    # The last commit may be a tutor's, whose name must not be linked to this student's work.
    author, email = mode((one.author, one.email) for one in own.values())
    person = Person(login.lower(), author, login, email, tuple(sorted(aliases)))
    for entry, name in targets.items():
        before = None
        for commit, when, found in _snapshots(export.label(folder), repository, commits):
            files, places = handed_in(export, folder, found, entry) if found else ({}, {})
            if files != before and commit.id in own:
                origin = f"{export.label(folder)}, commit {commit.id[:8]}"
                yield ImportedAttempt(name, (person,), origin, files, when, uploads=places)
            before = files


def _snapshots(
    label: str, repository: GitRepository, commits: list[GitCommit]
) -> Iterator[tuple[GitCommit, int, list[Upload]]]:
    tree: dict[str, str | None] = {}
    read = lru_cache(maxsize=128)(lambda blob: repository.read([blob])[0])
    when = 0
    for commit in commits:
        tree.update(commit.changes)
        when = max(when, commit.time)  # a wrong clock must not reorder the history
        found = [
            Upload(PurePosixPath(path), f"{label}/{path}", partial(read, blob))
            for path, blob in tree.items()
            if blob and not path.startswith("/") and not is_ignored(PurePosixPath(path))
        ]
        yield commit, when, found


def _each_skip_once(export: Export, targets: Collection[str | None]) -> Export:
    """The same file is in commit after commit, and may be another assignment's program."""
    seen: set[Event] = set()

    def report(event: Event) -> None:
        if isinstance(event, SkippedItem) and event.reason.endswith("nor imported by it"):
            if any(f"/{event.path}".endswith(f"/{target}") for target in targets):
                return
            event = SkippedItem(event.path, "no test runs it") if len(targets) > 1 else event
        if not (isinstance(event, SkippedItem) and event in seen):
            seen.add(event)
            export.report(event)

    return replace(export, report=report)
