"""A run's stored rows as the answers that they were made from."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from pydantic import TypeAdapter

from unknot.core.errors import InputError
from unknot.core.source import Source
from unknot.eval.programs import CourseListing, ListedProgram, course_folder
from unknot.eval.results import Row, RunResults
from unknot.eval.tasks import SCREEN
from unknot.eval.teaching import StudentWork, Teaching, what_to_teach
from unknot.refactor.results import Refactoring, Status
from unknot.repair.results import Repair

_REFACTORING, _REPAIR = TypeAdapter(Refactoring), TypeAdapter(Repair)


def answer_in(row: Row, source: Source) -> Refactoring | Repair:
    """`row` is a refactoring, a repair, or the verdict on a failing program."""
    if "hints" in row:
        return _REPAIR.validate_python(row)
    failed = {"status": Status.INPUT_FAILS, "code": source.saved, "before": None, "after": None}
    return _REFACTORING.validate_python(failed | row)


def teaching_of(results: RunResults) -> Teaching:
    root = Path(results.plan.root)
    return what_to_teach(_works(results, CourseListing(root)), course_folder(root))


def _works(results: RunResults, course: CourseListing) -> Iterator[StudentWork]:
    """With the failing programs that a refactoring run only screened."""
    evaluated = set(results.plan.programs)
    for program in results.plan.screened:
        row = results.row(program, results.plan.final if program in evaluated else SCREEN)
        is_failing = row and not results.plan.repair and not row["measures"]
        if row and (program in evaluated or is_failing):
            source = _source(course, program)
            yield StudentWork(program.assignment, program.author, source, answer_in(row, source))


def _source(course: CourseListing, program: ListedProgram) -> Source:
    """A program that has changed or gone since the run still counts, and gives no example."""
    with suppress(InputError):
        return course.source(program)
    return Source("")
