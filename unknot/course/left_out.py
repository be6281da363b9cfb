"""Files that look like tests and that nothing runs. No test is left out in silence."""

import posixpath
import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from unknot.course.assignment import Case
from unknot.course.imports import TEST_FOLDER, strings
from unknot.course.suites import is_named_as_suite

OUTSIDE = "is outside the assignment; use the folder above as the assignment"
_CHECKS = re.compile(
    rb"^[ \t]*(assert\b|(async )?def test|class \w+\(.*Test|test *= *\{|@check50|>>> )", re.M
)
_OTHER_KIND = re.compile(
    r"(.*/)?(tests?[^/]*|[^/]*[_.-]tests?)\.(sh|bats|js|java|ipynb|robot)", re.I
)


@dataclass
class FoundTests:
    tests: list[Case] = field(default_factory=list)
    left_out: list[str] = field(default_factory=list)
    read: set[str] = field(default_factory=set)
    """The paths of the files that they come from."""
    sources: list[str] = field(default_factory=list)
    """The paths of the files that students hand in, where the tool's settings say."""


def unused_tests(files: Mapping[str, Path], used: Collection[str]) -> Iterator[str]:
    for path in files.keys() - set(used):
        if _OTHER_KIND.fullmatch(path):
            yield f"{path} is of a kind that Unknot does not run"
        elif path.endswith(".py") and not path.endswith(("conftest.py", "__init__.py")):
            is_named = is_named_as_suite(path)
            may_be = is_named or TEST_FOLDER.search(path) or re.search("test|check|grade", path)
            if is_named and not re.search("util|help|run", path):
                yield f"{path} has no test case"
            elif may_be and _has_checks(files[path]):
                yield f"{path} is not named as a test file is, such as test_NAME.py"


def _has_checks(path: Path) -> bool:
    with path.open("rb") as file:
        return bool(_CHECKS.search(file.read(1 << 16)))


def out_of_reach(suites: Mapping[str, str]) -> Iterator[str]:
    """Data that test files name above the assignment's folder, where nothing is ever read."""
    for path, code in suites.items():
        names = (text for text in strings(code) if re.fullmatch(r"\.\./[\w./-]*\w/?", text))
        for name in names:
            if posixpath.normpath(posixpath.join(posixpath.dirname(path), name)).startswith("../"):
                yield f"{path} with {name}, which {OUTSIDE}"
                break
