"""Finding and reading `assignment.toml`. What was meant as a protection never goes unread."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from unknot.core.errors import InputError
from unknot.core.files import read_text, read_toml, validated
from unknot.course.assignment import AssignmentSettings
from unknot.course.listing import SETTINGS, entries, inner, matches

_MISNAMED = re.compile(
    r"(?!pyproject|examples).*\.(toml|tml|tmol)(\.txt)?"
    r"|(ass?ign?e?ment|settings|config)[^.]*(\.(txt|ini|cfg|conf|ya?ml|json))*"
)
_PROTECTS = re.compile(
    rb"""^[ \t{]*"?(hidden|(before_)?release|hint_level|forbid\w*|keep|level)"? *[=:] *[\["'\d]""",
    re.M,
)
_FORM_KEYS = {"title", "before_release", "level", "hint_level", "compare", "forbid", "hidden"}
_FORM_TEST = re.compile(r"\d{2,}(-hidden)?\.(in|call|out)")


class UnmatchedPatternsError(InputError):
    def __init__(self, path: Path | None, patterns: Sequence[str]) -> None:
        super().__init__(
            f"{path}: `hidden` holds {', '.join(map(repr, patterns))}, which matches no test, "
            "case or file, and so hides nothing; correct it or remove it"
        )
        self.patterns = tuple(patterns)


def settings_file(folder: Path) -> Path | None:
    """Also where Notepad added `.txt`, and in `tests/`. Refuses one that would go unread."""
    files = [
        path
        for home in filter(None, (folder, inner(folder, "tests")))
        for path in entries(home).values()
        if path.is_file()
    ]
    found = [path for path in files if SETTINGS.fullmatch(path.name)]
    for other in found[1:]:
        if read_toml(other) != read_toml(found[0]):
            raise InputError(f"{found[0]} and {other} hold different settings; keep one")
    for path in () if found else files:
        if _MISNAMED.fullmatch(path.name.lower()) and _holds_protection(path):
            raise InputError(
                f"{path} seems to hold this assignment's settings; "
                f"save them as TOML in {folder / 'assignment.toml'}"
            )
    return found[0] if found else None


def _holds_protection(path: Path) -> bool:
    try:
        with path.open("rb") as file:
            start = file.read(1 << 16)
    except OSError:
        return False
    return bool(_PROTECTS.search(start.replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe")))


def read_settings(path: Path | None) -> AssignmentSettings:
    settings = validated(AssignmentSettings, read_toml(path) if path else {}, path)
    if path and settings.lacks_date and not _is_from_first_form(path):
        raise InputError(
            f"{path}: `before_release` is set and `release` is not, so nothing would be held "
            "back; add the release date, or remove `before_release`"
        )
    return settings


def _is_from_first_form(path: Path) -> bool:
    """The web form of 0.1.0 kept `before_release` when the date was cleared to release at once.

    Its assignments have a title, only the form's keys, no `version`, and numbered tests.
    """
    import tomlkit

    keys, tests = read_toml(path), inner(path.parent, "tests")
    is_as_written = "title" in keys and read_text(path) == tomlkit.dumps(keys)
    is_numbered = tests is not None and all(map(_FORM_TEST.fullmatch, entries(tests)))
    return is_as_written and keys.keys() <= _FORM_KEYS and is_numbered


def check_patterns(path: Path | None, patterns: Iterable[str], names: Sequence[str]) -> None:
    if unmatched := [pattern for pattern in patterns if not matches([pattern], *names)]:
        raise UnmatchedPatternsError(path, unmatched)
