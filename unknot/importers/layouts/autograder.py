"""A Gradescope autograder: `run_autograder`, and the unittest files that it runs."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from unknot.core.limits import MAX_SOURCE_BYTES
from unknot.core.source import read_bytes
from unknot.importers.export import Export, find
from unknot.importers.records import ImportedTask
from unknot.importers.tasks import read_task

NEEDS = "it has no run_autograder"


def recognises(folder: Path) -> bool:
    return find(folder, "run_autograder") is not None


def read(export: Export) -> Iterator[ImportedTask]:
    task = read_task(export, export.root, export.only_assignment)
    solution = find(export.root, "solution", f"{task.settings.get('module')}.py")
    if solution and "reference.py" not in task.files:
        reference = read_bytes(solution, MAX_SOURCE_BYTES)
        task = replace(task, files={**task.files, "reference.py": reference})
    export.note("run_autograder", "it and setup.sh are not run; the test files are run directly")
    yield task
