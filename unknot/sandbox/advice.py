"""Failures that an assignment's set-up may cause: what a student reads, and the cure for staff."""

import re
from collections.abc import Iterator

from unknot.course.assignment import Assignment
from unknot.course.comparison import Prompts
from unknot.course.known_packages import BY_IMPORT

PROMPTS = {
    Prompts.SHOWN: "The expected output holds the prompts of input(), and not what is typed.",
    Prompts.OMITTED: "The expected output leaves out the prompts of input().",
    Prompts.ECHOED: "The expected output holds the prompts of input(), and what is typed.",
}
WITHHELD = "This test uses the instructor's own code or data, so what went wrong is not shown."
PACKAGES_CURE = "Run `unknot packages` on the course's folder."
_NO_FILES = "This assignment gives the program no files to read."
_NO_MODULE = re.compile(r"^ModuleNotFoundError: No module named '([\w.]+)'.*\Z", re.M)
_NO_FILE = re.compile(r"^FileNotFoundError: .*: '[^/].*'\Z", re.M)
_CURES = {
    **{
        re.escape(sentence): f'If that is meant, set prompts = "{prompts}" in assignment.toml.'
        for prompts, sentence in PROMPTS.items()
    },
    r"The program is .* here, and there is no module `(.*)`\.": (
        r"If the program should be `\1`, set `module` in assignment.toml; "
        r"if it is a package, run `unknot packages COURSE --add \1`."
    ),
    r"The package `.*` is not installed here\.": PACKAGES_CURE,
    re.escape(_NO_FILES): "Files for programs to read go in the assignment's files/ folder.",
    re.escape(WITHHELD): "Modules and data that students may see go in the assignment's files/.",
}


def missing(message: str, assignment: Assignment) -> str:
    if package := missing_package(message):
        return f"The package `{package}` is not installed here."
    if found := _NO_MODULE.search(message):
        return (
            f"The program is {assignment.program_path} here, and there is no module `{found[1]}`."
        )
    return _NO_FILES if _NO_FILE.search(message) and not assignment.files else ""


def missing_package(message: str) -> str:
    """A well-known one that the message says is not there. A test's helper may wrap the error."""
    if found := re.search(r"No module named '(\w+)", message):
        return BY_IMPORT.get(found[1], "")
    return ""


def cures(message: str) -> Iterator[str]:
    """What an instructor can do about a judgement's message. No server sends these."""
    for sentence, cure in _CURES.items():
        if found := re.fullmatch(sentence, message.rpartition("\n")[2]):
            yield found.expand(cure)
