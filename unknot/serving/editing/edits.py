"""Making and changing an assignment. Only what a change names is touched."""

from pathlib import Path
from typing import Annotated, Self

from pydantic import AfterValidator, Field, JsonValue, model_validator

from unknot.core.errors import InputError
from unknot.core.limits import MAX_TESTS
from unknot.course.folder import load_assignment
from unknot.course.listing import own_file
from unknot.serving.bodies import RequestBody, Text
from unknot.serving.courses import views
from unknot.serving.courses.catalog import NOT_COPIED, Course
from unknot.serving.editing import drafts, versions
from unknot.serving.editing.typed_tests import NewTest, TestChange, TypedTests
from unknot.serving.refusals import ConflictError

_TEXTS = {"statement": "statement.md"} | {n: f"{n}.py" for n in ("reference", "starter", "prelude")}


def _own_path(path: str) -> str:
    parts = path.split("/")
    visible = all(0 < len(part.encode()) < 256 and part[0] != "." for part in parts)
    if not (visible and path.isprintable()) or parts[0].lower() in NOT_COPIED:
        raise ValueError("give a path inside the assignment, such as tests/01.in")
    return path


_Path = Annotated[Text, Field(max_length=500), AfterValidator(_own_path)]


class AssignmentChange(RequestBody):
    """What is not given stays as it is. An empty statement or program removes its file."""

    tests: list[NewTest] | None = Field(
        default=None, min_length=1, max_length=MAX_TESTS, description="In place of all tests."
    )
    add_tests: list[NewTest] = Field(default=[], max_length=MAX_TESTS)
    change_tests: dict[Text, TestChange | None] = Field(
        default={}, description="By the test's name. Null removes one."
    )
    statement: Text | None = None
    reference: Text | None = None
    starter: Text | None = None
    prelude: Text | None = None
    settings: dict[Text, JsonValue] = Field(
        default={}, description="Keys of assignment.toml. Null removes one."
    )
    files: dict[_Path, Text | None] = Field(
        default={}, description="Texts by their paths in the assignment. Null removes one."
    )
    seen: dict[Text, Text] = Field(
        default={}, description="Some of the `fingerprints` of GET. If one has changed: 409."
    )

    @model_validator(mode="after")
    def _one_way_for_tests(self) -> Self:
        if self.tests and (self.add_tests or self.change_tests):
            raise ValueError("give either tests, or add_tests and change_tests")
        return self


def change(course: Course, name: str, asked: AssignmentChange, only_new: bool) -> bool:
    """True if the assignment is new."""
    folder = course.folder / name
    with drafts.scratch_folder(course) as scratch, drafts.locking(course, name):
        new = not folder.exists()
        if only_new and not new:
            raise ConflictError(f"there is an assignment {name} already")
        _check_unchanged(folder, asked.seen)
        draft = drafts.copy_of(folder, scratch / name)
        with drafts.naming_files_from(scratch):
            _apply(asked, draft)
            load_assignment(draft)
        versions.install(draft, folder, versions.Cause.EDITED)
    return new


def _check_unchanged(folder: Path, seen: dict[str, str]) -> None:
    if not seen:
        return
    if not folder.exists():
        raise ConflictError(f"{folder.name} has been deleted since you opened it")
    now = views.shown(folder, staff=True).fingerprints or {}
    if changed := [part for part, fingerprint in seen.items() if now.get(part, "") != fingerprint]:
        raise ConflictError(f"somebody else has changed {', '.join(changed)[:500]} meanwhile")


def _apply(asked: AssignmentChange, draft: Path) -> None:
    files: dict[str, str | None] = {}
    for key, name in _TEXTS.items():
        if (text := getattr(asked, key)) is not None:
            files[(own_file(draft, name) or draft / name).name] = text or None
    files |= asked.files
    for file, text in sorted(files.items(), key=lambda item: item[1] is not None):
        path = drafts.entry(draft, file)
        if path.is_dir() or any(parent.is_file() for parent in path.parents):
            raise InputError(f"{file} is a folder, or lies in a file")
        if text is None:
            drafts.remove(path)
        else:
            drafts.write(path, text)
    if asked.settings:
        released = "release" in asked.settings and asked.settings["release"] is None
        unused = {"before_release": None} if released else {}  # it is refused with no date
        drafts.change_settings(draft, asked.settings | unused)
    if asked.tests:
        TypedTests(draft).replace_all(asked.tests)
    elif asked.add_tests or asked.change_tests:
        TypedTests(draft).edit(asked.change_tests, asked.add_tests)
