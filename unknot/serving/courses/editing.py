"""Making and changing assignments. A draft takes an assignment's place only once it loads."""

import shutil
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from tempfile import mkdtemp

import tomlkit
from pydantic import Field, JsonValue
from tomlkit.exceptions import TOMLKitError

from unknot.core.errors import InputError, UnknotError
from unknot.core.files import read_text
from unknot.core.limits import MAX_TESTS, MIB
from unknot.course.folder import assignment_folders, load_assignment
from unknot.importers.archive import unpack
from unknot.serving.access.people import folder_name
from unknot.serving.bodies import Body, Test, Text
from unknot.serving.courses.catalog import Course, read
from unknot.serving.courses.views import is_plain
from unknot.serving.refusals import ConflictError

MAX_UNPACKED_BYTES = 256 * MIB
_SUBMISSIONS, _SETTINGS = "submissions", "assignment.toml"
_TEXTS = {"statement": "statement.md"} | {n: f"{n}.py" for n in ("reference", "starter", "prelude")}
_OWN_FILES = (_SETTINGS, ".in", ".out", ".ans", ".call", ".doctest", ".py")
_ONE_AT_A_TIME = threading.Lock()


class NewTest(Test):
    hidden: bool = False


class Change(Body):
    """What is not given stays as it is. An empty text removes its file."""

    tests: list[NewTest] | None = Field(default=None, min_length=1, max_length=MAX_TESTS)
    statement: Text | None = None
    reference: Text | None = None
    starter: Text | None = None
    prelude: Text | None = None
    settings: dict[str, JsonValue] = Field(
        default={}, description="Keys of assignment.toml. Null removes one."
    )


def change(course: Course, name: str, asked: Change, only_new: bool) -> bool:
    """True if the assignment is new."""
    with _scratch(course) as scratch:
        draft, old = scratch / "new" / name, course.assignment_folders().get(name)
        if old and only_new:
            raise ConflictError(f"there is an assignment {name} already")
        if old and asked.tests and _has_richer_tests(old):
            raise ConflictError(f"{name} has tests that `tests` cannot hold; upload it as a zip")
        if old:
            shutil.copytree(old, draft, symlinks=True, ignore=_submissions_of(old))
        draft.mkdir(parents=True, exist_ok=True)
        _apply(asked, draft)
        _check(draft)
        _install(draft, course.folder / name, scratch)
    return old is None


def upload(course: Course, archive: Path, name: str | None, replace: bool) -> list[str]:
    """The names of the assignments in the zip. All are taken, or none."""
    with _scratch(course) as scratch:
        try:
            unpack(archive, scratch / "zip", MAX_UNPACKED_BYTES)
        except InputError as error:
            raise type(error)(str(error).replace(str(archive), "the upload")) from error
        shutil.rmtree(scratch / "zip" / "__MACOSX", ignore_errors=True)
        drafts = _drafts(scratch / "zip", name)
        for draft in drafts.values():
            _check(draft)
        if not replace and (taken := drafts.keys() & course.assignment_folders()):
            raise ConflictError(f"there is an assignment {min(taken)} already; ask to replace it")
        for title, draft in drafts.items():
            _install(draft, course.folder / title, scratch)
    return list(drafts)


def delete(course: Course, name: str) -> None:
    with _scratch(course) as scratch:
        course.folder_of(name).rename(scratch / "deleted")


@contextmanager
def _scratch(course: Course) -> Iterator[Path]:
    """Hidden, and in the course, so that a rename moves a folder in or out."""
    try:
        with _ONE_AT_A_TIME:
            scratch = Path(mkdtemp(prefix=".draft-", dir=course.folder))
            try:
                yield scratch
            finally:
                if not (scratch / "old").exists():  # it may hold the only copy
                    shutil.rmtree(scratch, ignore_errors=True)
    except OSError as error:
        raise UnknotError(f"the server cannot write to the course {course.name}") from error


def _has_richer_tests(folder: Path) -> bool:
    found = read(folder)
    return not (isinstance(found, str) or all(map(is_plain, found.tests)))


def _entry(folder: Path, name: str) -> Path:
    """Letter case makes no difference to a reader, so it must make none here."""
    return next((path for path in folder.iterdir() if path.name.lower() == name), folder / name)


def _submissions_of(folder: Path) -> Callable[[str, list[str]], list[str]]:
    return lambda at, _: [_entry(folder, _SUBMISSIONS).name] if Path(at) == folder else []


def _apply(asked: Change, draft: Path) -> None:
    for key, name in _TEXTS.items():
        if (text := getattr(asked, key)) is not None:
            _write(_entry(draft, name), text)
    settings = dict(asked.settings)
    if asked.tests:
        _remove(_entry(draft, "tests"))
        (folder := draft / "tests").mkdir()
        for number, test in enumerate(asked.tests, 1):
            case = test.case(f"{number:02}" + "-hidden" * test.hidden)
            given = ".in" if test.call is None else ".call"
            (folder / f"{case.name}{given}").write_text(case.given, "utf-8")
            (folder / f"{case.name}.out").write_text(case.expected, "utf-8")
        settings["hidden"] = ["*-hidden"] if any(test.hidden for test in asked.tests) else None
    if settings:
        _set(_entry(draft, _SETTINGS), settings)


def _set(path: Path, settings: Mapping[str, JsonValue]) -> None:
    """The instructor's comments stay."""
    try:
        document = tomlkit.parse(read_text(path) if path.exists() else "")
        for key, value in settings.items():
            if value is None:
                document.pop(key, None)
            else:
                document[key] = value
        _write(path, document.as_string())
    except (TOMLKitError, ValueError, RecursionError) as error:
        raise InputError(f"settings: {ascii(error)[:200]}") from error


def _write(path: Path, text: str) -> None:
    _remove(path)  # never through a link
    if text:
        path.write_text(text, "utf-8")


def _remove(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    path.unlink(missing_ok=True)


def _check(draft: Path) -> None:
    try:
        load_assignment(draft)
    except InputError as error:
        raise type(error)(str(error).replace(f"{draft.parent}/", "")) from error


def _drafts(root: Path, name: str | None) -> dict[str, Path]:
    """One assignment, or a folder of them; either may be wrapped in another folder."""
    top = root
    while not _is_an_assignment(root) and len(inside := assignment_folders(root)) == 1:
        root = inside[0]
    folders = [root] if _is_an_assignment(root) else assignment_folders(root)
    if not folders:
        raise InputError("the upload holds no assignment")
    if name is None and folders == [top]:
        raise InputError("the upload has no folder to name the assignment after; give `name`")
    if name is not None and len(folders) > 1:
        raise InputError(f"the upload holds {len(folders)} assignments, so `name` cannot be given")
    try:
        return {folder_name(name or folder.name): folder for folder in folders}
    except ValueError as error:
        raise InputError(f"a folder of the upload: {error}") from error


def _is_an_assignment(folder: Path) -> bool:
    names = [path.name.lower() for path in folder.iterdir()]
    return "tests" in names or any(n.endswith(_OWN_FILES) for n in names)


def _install(draft: Path, target: Path, scratch: Path) -> None:
    """Students' submissions move over, and win over the draft's."""
    if target.is_symlink() or target.is_file():
        raise ConflictError(f"{target.name} is a link or a file; change it on the server")
    if not target.exists():
        draft.rename(target)
        return
    old = target.rename(scratch / "old")
    draft.rename(target)
    if (theirs := _entry(old, _SUBMISSIONS)).is_dir():
        ours = _entry(target, _SUBMISSIONS)
        for author in list(ours.iterdir()) if ours.is_dir() else ():
            if not (theirs / author.name).exists():
                shutil.move(author, theirs / author.name)
        _remove(ours)
        theirs.rename(target / _SUBMISSIONS)
    shutil.rmtree(old)
