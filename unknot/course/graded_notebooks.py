"""The tests in an assignment's notebooks: nbgrader's cells, and otter's in the metadata."""

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from unknot.core.errors import InputError, SourceError
from unknot.core.notebooks import SUFFIX, Cell, Notebook, module_stem
from unknot.core.source import read_notebook
from unknot.course.assignment import Case, Kind, Module
from unknot.course.consoles import as_examples, console_text
from unknot.course.left_out import FoundTests
from unknot.course.ok import read_otter

_HIDDEN = re.compile(r"(?ims)^[^\n]*BEGIN HIDDEN TESTS.*?(END HIDDEN TESTS[^\n]*|\Z)")
_GENERATED = re.compile(r"(?m)^#+ *(HASHED )?AUTOTEST\b")


def notebook_module(path: str) -> Module:
    stem = module_stem(path.rpartition("/")[2].removesuffix(SUFFIX))
    return Module(stem, f"{stem}.py")


def notebooks_in(files: Mapping[str, Path]) -> list[str]:
    return [path for path in files if path.endswith(SUFFIX) and "/" not in path]


def read_notebook_tests(files: Mapping[str, Path], with_metadata: bool) -> FoundTests:
    """Without `with_metadata`, test files hold otter's tests, and the hidden ones too."""
    found = FoundTests()
    for path in notebooks_in(files):
        own = FoundTests()
        with suppress(InputError):  # not every notebook in a folder is the assignment's
            notebook = read_notebook(files[path])
            _read_cells(notebook, own)
            for name, written in notebook.otter_tests.items() if with_metadata else ():
                read_otter(name, written, own)
        uses = (notebook_module(path),)
        found.tests += [replace(test, uses=uses) for test in own.tests]
        found.left_out += [f"{path}: {reason}" for reason in own.left_out]
        found.read |= {path} if own.tests or own.left_out else set()
    return found


def _read_cells(notebook: Notebook, found: FoundTests) -> None:
    """A test runs in its place, after the instructor's own copy of the locked cells before it."""
    earlier: dict[bool, list[tuple[str, str]]] = {False: [], True: []}
    for cell in notebook.cells.values():
        if cell.grading.grade and cell.grading.solution:
            found.left_out.append(f"{cell.id} is marked by hand")
        if cell.grading.solution or not (cell.is_test or cell.grading.locked):
            continue
        versions = {False: _examples(notebook, _HIDDEN.sub("", cell.text))}
        versions[True] = _examples(notebook, cell.text)
        if cell.is_test:
            _add(cell, versions, earlier, found)
        for hidden, examples in versions.items():
            earlier[hidden].append((f"cell {cell.id}", examples))


def _add(
    cell: Cell,
    versions: dict[bool, str],
    earlier: dict[bool, list[tuple[str, str]]],
    found: FoundTests,
) -> None:
    if _GENERATED.search(cell.text):
        found.left_out.append(f"{cell.id} has AUTOTEST lines, which only nbgrader expands")
    elif not versions[True]:
        found.left_out.append(f"{cell.id} holds no Python that can be run")
    for hidden, examples in versions.items():
        if examples and not (hidden and examples == versions[False]):
            text = console_text("nbgrader", *earlier[hidden], (f"case {cell.id}", examples))
            name = f"{cell.id}, hidden part" if hidden else cell.id
            found.tests.append(Case(name, Kind.DOCTEST, text, "", hidden))


def _examples(notebook: Notebook, text: str) -> str:
    with suppress(SourceError):
        return as_examples(notebook.python(text))
    return ""
