"""An assignment as a student or an instructor may see it."""

from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath
from typing import Any

from unknot.core.cache import digest
from unknot.core.errors import InputError
from unknot.core.files import read_text
from unknot.core.limits import KIB, MIB
from unknot.course.assignment import Assignment, Case, Kind
from unknot.course.release import Limit
from unknot.serving.courses.catalog import own_files, read

_LONGEST_FILE, _ALL_FILES = 256 * KIB, 8 * MIB
_TEXTS = ("statement", "starter", "reference", "prelude")


@dataclass(frozen=True)
class ListedAssignment:
    name: str
    title: str = ""
    release: str | None = None
    before_release: Limit = Limit.RULES
    limit: Limit = Limit.NOTHING
    """What the caller gets now."""
    problem: str | None = None
    """Why it cannot be used. Only staff see such an assignment."""
    review: bool = False
    practice: bool = False


@dataclass(frozen=True)
class ShownTest:
    name: str
    kind: Kind
    input: str | None
    call: str | None
    """Also the code of any other kind of test."""
    output: str
    hidden: bool
    plain: bool
    """It has nothing more than is shown here, so `PUT` can write it again."""


@dataclass(frozen=True)
class ShownAssignment(ListedAssignment):
    statement: str = ""
    starter: str = ""
    tests: tuple[ShownTest, ...] = ()
    hidden_tests: int = 0
    settings: dict[str, Any] | None = None
    reference: str | None = None
    prelude: str | None = None
    program: str | None = None
    """The file name under which the tests import the program, if it is not the default."""
    files: dict[str, str | None] | None = None
    """Of a faulty assignment, so that it can be mended. None for what is large, or not text."""
    fingerprints: dict[str, str] | None = None
    """Of each part that `PUT` can change, for its `seen`. A part that is absent counts as ""."""


def listed(name: str, found: Assignment | str, staff: bool) -> ListedAssignment:
    if isinstance(found, str):
        return ListedAssignment(name, problem=found)
    settings = found.settings
    release = settings.release.isoformat() if settings.release else None
    limit = Limit.EVERYTHING if staff else settings.limit()
    view = ListedAssignment(name, settings.title, release, settings.before_release, limit)
    return replace(view, review=settings.review, practice=settings.practice)


def shown(folder: Path, staff: bool) -> ShownAssignment:
    found = read(folder)
    view = ShownAssignment(**vars(listed(folder.name, found, staff)))
    if isinstance(found, Assignment):
        program = PurePosixPath(found.program_path).name
        view = replace(
            view,
            statement=found.statement,
            starter=found.starter,
            tests=tuple(_test(test) for test in found.tests if staff or not test.hidden),
            hidden_tests=sum(test.hidden for test in found.tests),
            program=program if found.has_suites or program != "main.py" else None,
        )
    if not staff:
        return view
    if isinstance(found, Assignment):
        settings = found.settings.model_dump(mode="json")
        view = replace(view, settings=settings, reference=found.reference, prelude=found.prelude)
    else:
        view = replace(view, files=_texts(folder))
    return replace(view, fingerprints=_fingerprints(view))


def _texts(folder: Path) -> dict[str, str | None]:
    """The smallest first, while there is room."""
    paths, room = own_files(folder), _ALL_FILES
    texts: dict[str, str | None] = dict.fromkeys(paths)
    for name in sorted(paths, key=lambda name: paths[name].stat().st_size):
        with suppress(InputError):
            if not paths[name].is_symlink():
                text = read_text(paths[name], min(room, _LONGEST_FILE))
                texts[name], room = None if "\0" in text else text, room - len(text)
    return texts


def _fingerprints(view: ShownAssignment) -> dict[str, str]:
    parts = {
        **{key: getattr(view, key) for key in _TEXTS},
        **{f"setting {key}": value for key, value in (view.settings or {}).items()},
        **{f"test {test.name}": vars(test) for test in view.tests},
        **{f"file {name}": text for name, text in (view.files or {}).items()},
    }
    return {name: digest(value)[:16] for name, value in parts.items()}


def _test(test: Case) -> ShownTest:
    stdin, call = (test.given, None) if test.kind is Kind.INPUT else (None, test.given)
    return ShownTest(test.name, test.kind, stdin, call, test.expected, test.hidden, test.is_plain)
