"""What installing a draft would do to an assignment, to be shown before it is done."""

from dataclasses import dataclass
from pathlib import Path

from pydantic import JsonValue
from pydantic_core import to_jsonable_python

from unknot.core.errors import InputError
from unknot.course.folder import load_assignment
from unknot.serving.courses.catalog import own_files
from unknot.serving.editing.drafts import settings_of


@dataclass(frozen=True)
class SettingChange:
    key: str
    before: JsonValue
    after: JsonValue


@dataclass(frozen=True)
class TestCount:
    tests: int
    hidden: int


@dataclass(frozen=True)
class Changes:
    new: bool
    """There is no assignment of this name yet."""
    added: tuple[str, ...]
    """Files, as are `changed` and `removed`."""
    changed: tuple[str, ...]
    removed: tuple[str, ...]
    settings: tuple[SettingChange, ...]
    before: TestCount | None
    """None for an assignment that does not load."""
    after: TestCount | None


def changes_between(folder: Path, draft: Path) -> Changes:
    old, new = own_files(folder), own_files(draft)
    before, after = (to_jsonable_python(settings_of(each)) for each in (folder, draft))
    return Changes(
        new=not folder.exists(),
        added=tuple(name for name in new if name not in old),
        changed=tuple(n for n in new if n in old and old[n].read_bytes() != new[n].read_bytes()),
        removed=tuple(name for name in old if name not in new),
        settings=tuple(
            SettingChange(key, before.get(key), after.get(key))
            for key in before | after
            if before.get(key) != after.get(key)
        ),
        before=_count(folder),
        after=_count(draft),
    )


def _count(folder: Path) -> TestCount | None:
    try:
        tests = load_assignment(folder).tests
    except InputError:
        return None
    return TestCount(len(tests), sum(test.hidden for test in tests))
