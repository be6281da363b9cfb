"""The unittest and pytest files of a class's repositories, as assignments."""

import posixpath
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from statistics import mode

from unknot.core.errors import InputError
from unknot.course.assignment import Assignment, Module
from unknot.course.folder import load_assignment
from unknot.course.listing import walk
from unknot.course.project import Project, under_test
from unknot.importers.export import Export
from unknot.importers.records import ImportedTask
from unknot.importers.tasks import case_names, project_files


def with_test_files(
    export: Export, sample: Sequence[Path], tasks: Mapping[str, ImportedTask]
) -> dict[str, ImportedTask]:
    """`tasks` are by the program's file. Each module that test files are about gets one too."""
    found = dict(tasks)
    if not (folder := _with_usual_tests(export, sample)):
        return found
    try:
        assignment = load_assignment(folder)
    except InputError as error:
        export.skip(folder, error)
        return found
    for module in _exercises(assignment):
        task = found.get(module.path, ImportedTask(""))
        tests = tuple(t for t in assignment.tests if t.path and module in (t.uses or [module]))
        own = replace(assignment, tests=tests or assignment.tests, place=module.path)
        files = _given_to_all(folder, sample, own)
        settings = {**task.settings, "module": module.name}
        found[module.path] = replace(
            task, settings=settings, files=files, in_files=case_names(tests)
        )
    return found


def commonest(export: Export, copies: Mapping[Path, Hashable], what: str) -> Path:
    """Students can edit their copy of the tests and add to it, so the commonest one counts."""
    common = mode(copies.values())
    same = [path for path, copy in copies.items() if copy == common]
    if len(same) < len(copies):
        agreement = f"{len(same)} of {len(copies)} agree"
        export.note(same[0], f"{what} differ between repositories; {agreement}")
    return same[0]


def _with_usual_tests(export: Export, sample: Sequence[Path]) -> Path | None:
    copies = {}
    for folder in sample:
        try:
            copies[folder] = tuple(Project(walk(folder), ()).suites.items())
        except InputError as error:
            export.skip(folder, f"its test files are not read: {error}")
    return commonest(export, copies, "test files") if copies and mode(copies.values()) else None


def _exercises(assignment: Assignment) -> list[Module]:
    """For each test file, the module that it is most likely about."""
    likeliest = (under_test([test])[:1] for test in assignment.tests if test.path)
    modules = list(dict.fromkeys(module for found in likeliest for module in found))
    return modules or [Module(assignment.settings.module, assignment.program_path)]


def _given_to_all(folder: Path, sample: Sequence[Path], assignment: Assignment) -> dict[str, bytes]:
    """Nothing of one student's own may reach the assignment, where names are not replaced."""
    own = {module.path for module in under_test(assignment.tests)} if len(sample) < 3 else set()
    named = "\n".join(test.given for test in assignment.tests)
    files = {}
    for name, path in project_files(folder, assignment, ()).items():
        data = path.read_bytes()
        holders = sum(_holds(other / name, data) for other in sample)
        is_suite = any(test.path == name for test in assignment.tests)
        prose = name.lower().endswith((".md", ".rst")) and posixpath.basename(name) not in named
        if is_suite or (2 * holders > len(sample) and name not in own and not prose):
            files[name] = data
    return files


def _holds(path: Path, data: bytes) -> bool:
    return path.is_file() and path.stat().st_size == len(data) and path.read_bytes() == data
