"""Finds which module is the student's by running the tests, where their text leaves that open."""

from dataclasses import replace

from unknot.course.assignment import Assignment
from unknot.course.folder import load_assignment
from unknot.course.project import is_namesake, under_test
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
    placings = [load_assignment(folder, seen=seen, program=module.path) for module in modules]
    best = max(placings, key=lambda placing: _evidence(sandbox, placing), default=assignment)
    if best.program_path == assignment.program_path and not seen:
        return replace(assignment, module_in_doubt=False)
    settings = assignment.settings.model_copy(update={"module": best.settings.module})
    return replace(best, settings=settings, module_in_doubt=False)


def _evidence(sandbox: Sandbox, placing: Assignment) -> tuple[bool, bool, bool]:
    """Of equals, the first by the tests' text wins."""
    events = _events(sandbox, placing)
    failing = any(name and event in ("failed", "error") for event, name in events)
    is_missing = not (placing.folder and (placing.folder / placing.program_path).exists())
    return (
        is_namesake(placing.program_path, placing.tests) and len(placing.tests) == 1,
        is_missing,
        failing,
    )


def _events(sandbox: Sandbox, assignment: Assignment) -> list[tuple[str, str]]:
    with sandbox.session(_BLANK, assignment, True) as session:
        runs = [run_case(session, test) for test in assignment.tests[:_MOST_FILES] if test.path]
    return [(row[0].rpartition(" ")[2], row[1]) for run in runs for row in run.rows]
