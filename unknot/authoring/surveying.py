"""The exercises in a course's repository, and whether each is ready."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from unknot.core.errors import InputError
from unknot.course import check50
from unknot.course.assignment import Assignment
from unknot.course.folder import is_graded_by_a_tool, load_assignment
from unknot.course.left_out import OUTSIDE
from unknot.course.listing import SETTINGS, entries, is_litter
from unknot.course.suites import is_named_as_suite
from unknot.loop.runtime import Runtime
from unknot.sandbox.advice import PACKAGES_CURE, missing_package

_DEEPEST = 6
_HOLDS_TESTS = re.compile(r"(unit_?)?tests?|submissions")


@dataclass(frozen=True)
class Readiness:
    exercise: str
    ready: bool
    reason: str
    """Why it is not ready."""
    program: str = ""
    """The file that a student's program stands in for."""
    tests: int = 0
    left_out: tuple[str, ...] = ()


def exercises(folder: Path, depth: int = 0) -> Iterator[Path]:
    """The highest folders that have tests of their own."""
    if is_exercise(folder):
        yield folder
        return
    for name, path in entries(folder).items() if depth < _DEEPEST else ():
        if path.is_dir() and not (
            path.is_symlink() or is_litter(name) or (path / "pyvenv.cfg").exists()
        ):
            yield from exercises(path, depth + 1)


def is_exercise(folder: Path) -> bool:
    there = entries(folder)
    files = {path.name: path for path in there.values() if path.is_file()}
    homes = [path for name, path in there.items() if _HOLDS_TESTS.fullmatch(name) and path.is_dir()]
    if any(
        path.name == "submissions" or any(p.is_file() for p in entries(path).values())
        for path in homes
    ):
        return True
    if any(
        SETTINGS.fullmatch(n) or is_named_as_suite(n) or n.endswith((".in", ".call")) for n in files
    ):
        return True
    with suppress(InputError):
        return bool(check50.read_checks(files)) or is_graded_by_a_tool(folder)
    return True  # reading it names the cause


def readiness(folder: Path, runtime: Runtime) -> Readiness:
    """Its tests can be read and started, and an empty program fails them."""
    try:
        judge = runtime.judge_for(assignment := load_assignment(folder))
        reason = package_problem(runtime, assignment)
        reason += f" {PACKAGES_CURE}" if reason else ""
        reason = reason or next(
            (f"Not run: {each}." for each in assignment.left_out if each.endswith(OUTSIDE)), ""
        )
        if not reason and judge.judge("").accepted:
            reason = "An empty program passes every test."
    except InputError as error:
        return Readiness(str(folder), False, str(error))
    found = judge.assignment
    return Readiness(
        str(folder),
        not reason,
        reason,
        found.program_path,
        len(found.tests),
        tuple(each for each in found.left_out if each not in reason),
    )


def package_problem(runtime: Runtime, assignment: Assignment) -> str:
    """One that the tests import, or the folder's own copy of the program."""
    judge = runtime.judge_for(assignment.unhidden())
    files = (file for test in judge.assignment.tests for file in test.files)
    own = next((file.data for file in files if file.path == judge.assignment.program_path), b"")
    imports = re.findall(
        r"(?m)^(?:import \w[\w., ]*|from \w[\w.]* import \w+)", own.decode("latin-1")
    )
    for code in dict.fromkeys(["", "".join(f"{line.rstrip(', ')}\n" for line in imports)]):
        if name := missing_package(judge.judge(code).message):
            return f"The package `{name}` is not installed."
    return ""
