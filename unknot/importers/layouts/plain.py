"""A plain folder: a file, a notebook, a zip or a folder for each student."""

import re
from collections.abc import Iterator
from pathlib import Path

from unknot.importers.export import Export, entries, exact, find, natural, some_entries
from unknot.importers.programs import SUFFIXES, handed_in, uploads
from unknot.importers.records import ImportedAttempt, ImportedTask, Person
from unknot.importers.tasks import is_tests_folder, read_task

_COUNTED = re.compile(r"(.*(attempt|version|try|submission|[\W_]v)|v)?[\W_]*[0-9][0-9_.:T-]*", re.I)
_OWN_FILES = re.compile(
    r"tests|files|assignment\.toml|statement\.md"
    r"|(prelude|reference|starter|generator|validator|checker|conftest)\.py",
    re.I,
)


def recognises(folder: Path) -> bool:
    """Any folder will do. This says only that `folder` does not just wrap the export."""
    paths = some_entries(folder)
    return any(_is_assignment(path) or exact(path, "01.py") for path in paths if path.is_dir())


def read(export: Export) -> Iterator[ImportedAttempt | ImportedTask]:
    folders = {"": export.root}
    if any(map(_is_assignment, some_entries(export.root))):
        folders = {path.name: path for path in entries(export.root) if _is_assignment(path)}
        for path in export.entries(export.root):
            if path.name not in folders:
                export.skip(path, "not an assignment: it needs tests and submissions")
    for key, name in export.choose(folders).items():
        folder = folders[key]
        tested = bool(find(folder, "tests")) and is_tests_folder(folder)
        if tested:
            yield read_task(export, folder, name)
        for path in export.entries(find(folder, "submissions") or folder):
            if not (tested and _OWN_FILES.fullmatch(path.name)):
                yield from _student(export, name, path)


def _is_assignment(folder: Path) -> bool:
    return bool(find(folder, "submissions") and find(folder, "tests"))


def _student(export: Export, assignment: str, path: Path) -> Iterator[ImportedAttempt]:
    name = path.name if path.is_dir() else path.stem
    person = Person(name, name, from_file_name=True)
    for attempt in _attempts(export, path):
        files, places = handed_in(export, attempt, uploads(export, attempt))
        yield ImportedAttempt(
            assignment, (person,), export.label(attempt), files, None, name, places
        )


def _attempts(export: Export, path: Path) -> list[Path]:
    """Numbered files or folders are attempts; anything else is one program."""
    inner = sorted(entries(path), key=natural)
    code = [one for one in inner if one.is_dir() or one.suffix.lower() in (*SUFFIXES, ".zip")]
    if not code or not all(_COUNTED.fullmatch(one.stem) for one in code):
        return [path]
    for other in export.entries(path):
        if other not in code:
            export.skip(other, "not a Python file or a notebook")
    return code
