"""Finds which module is the student's by running the tests, where their text leaves that open."""

from dataclasses import replace

from unknot.course.assignment import Assignment, Module
from unknot.course.folder import load_assignment
from unknot.course.project import under_test
from unknot.course.submission import as_module
from unknot.sandbox.jobs import run_case
from unknot.sandbox.sandbox import Sandbox

_ROUNDS, _MOST_FILES, _MOST_MODULES = 3, 5, 5
# Has every name, and gives no answer.
_BLANK = """
def __getattr__(name):
    if name.startswith("__"):
        raise AttributeError(name)
    return lambda *arguments, **named: None
"""


def with_watched_module(sandbox: Sandbox, assignment: Assignment) -> Assignment:
    """The student's is the module with whose blank copy the tests start and fail.

    With a blank helper they do not load, or they still pass. No student's code is in these runs.
    """
    if not (assignment.module_in_doubt and assignment.folder):
        return assignment
    folder, known, seen = assignment.folder, assignment, list[str]()
    for _ in range(_ROUNDS):
        wanted = [name for event, name in _events(sandbox, known) if event == "wanted"]
        if not (new := [name for name in dict.fromkeys(wanted) if name not in seen]):
            break
        seen += new
        known = replace(load_assignment(folder, seen=seen), module_in_doubt=True)
    modules = under_test(known.tests)[:_MOST_MODULES]
    best = max(modules, key=lambda module: _evidence(sandbox, known, module), default=None)
    if best is None or (best.path == assignment.program_path and not seen):
        return replace(assignment, module_in_doubt=False)
    return as_module(replace(known, settings=assignment.settings), best)


def _evidence(sandbox: Sandbox, assignment: Assignment, module: Module) -> tuple[bool, bool]:
    """Of equals, the first by the tests' text wins."""
    events = _events(sandbox, as_module(assignment, module))
    failing = any(name and event in ("failed", "error") for event, name in events)
    is_missing = all(file.path != module.path for test in assignment.tests for file in test.files)
    return is_missing, failing


def _events(sandbox: Sandbox, assignment: Assignment) -> list[tuple[str, str]]:
    with sandbox.session(_BLANK, assignment, True) as session:
        runs = [run_case(session, test) for test in assignment.tests[:_MOST_FILES] if test.path]
    return [(row[0].rpartition(" ")[2], row[1]) for run in runs for row in run.rows]
