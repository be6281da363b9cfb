"""Tests in the formats of ok and otter-grader."""

import ast
import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from fnmatch import fnmatchcase
from pathlib import Path, PurePosixPath
from typing import Any

from pydantic import BaseModel, Field

from unknot.core.errors import InputError, SourceError
from unknot.core.files import read_text, validated
from unknot.core.source import parse
from unknot.core.unparsing import unparse
from unknot.course.assignment import Case, Kind, module_name
from unknot.course.consoles import as_examples, console_text, literal_named
from unknot.course.doctests import in_docstrings
from unknot.course.imports import TEST_FOLDER, read_code
from unknot.course.left_out import FoundTests
from unknot.program.nodes import called, last_name

_DEFINES_TEST = re.compile(r"^(test *= *\{|OK_FORMAT *=)", re.M)
_QUESTIONS = ("concept", "wwpp")


class _Config(BaseModel):
    src: list[str] = Field(default_factory=list)
    tests: dict[str, str] = Field(default_factory=dict)
    default_tests: list[str] = Field(default_factory=list)


class _Case(BaseModel):
    code: str = ""
    hidden: bool | None = None
    locked: bool = False


class _Suite(BaseModel):
    type: str = "doctest"
    setup: str | None = ""
    teardown: str | None = ""
    cases: list[_Case] = Field(default_factory=list)


class _Test(BaseModel):
    name: str = ""
    suites: list[_Suite]


def _is_ok_test(code: str) -> bool:
    return bool(_DEFINES_TEST.search(code)) and ("suites" in code or "OK_FORMAT" in code)


def read_ok(files: Mapping[str, Path]) -> FoundTests:
    """Those that `ok` runs when it is given no question. With no `.ok` file, otter's."""
    found = FoundTests()
    paths = [p for p in files if p.endswith(".py") and re.match(r"[^/]*test[^/]*/", p.lower())]
    codes = {path: code for path in paths if _is_ok_test(code := read_code(files[path]))}
    configs = [path for path in files if re.fullmatch(r"[^/]+\.ok", path)]
    found.read = {*codes, *configs}
    if not configs:
        for path, code in codes.items():
            if TEST_FOLDER.match(path):
                read_otter(PurePosixPath(path).stem, code, found)
            else:
                found.left_out.append(f"{path} is not in tests/")
        return found
    try:
        config = validated(
            _Config, json.loads(read_text(files[configs[0]])), str(files[configs[0]])
        )
    except ValueError as error:
        raise InputError(f"{files[configs[0]]} is not valid JSON: {error}") from error
    found.sources = config.src
    found.left_out += [f"{path} is a second .ok file" for path in configs[1:]]
    for pattern in config.tests:
        if not any(
            fnmatchcase(path, pattern.removeprefix("./").partition(":")[0]) for path in files
        ):
            found.left_out.append(f"{pattern}, which {configs[0]} names, matches no file")
    offered = dict(_offered(config, files, found.read))
    for name in config.default_tests or offered:
        _add(name, offered.get(name), any(each.endswith(".ipynb") for each in config.src), found)
    others = [name for name in offered if config.default_tests and name not in config.default_tests]
    others += [PurePosixPath(p).stem for p in codes if PurePosixPath(p).stem not in offered]
    if others:
        found.left_out.append(f"{', '.join(others)}: not among the default tests of {configs[0]}")
    return found


def _offered(
    config: _Config, files: Mapping[str, Path], read: set[str]
) -> Iterator[tuple[str, Any]]:
    for pattern, kind in config.tests.items():
        pattern, _, only = pattern.removeprefix("./").partition(":")
        for path in sorted(path for path in files if fnmatchcase(path, pattern)):
            if kind == "doctest":
                setup = f">>> from {module_name(path)} import *"
                for name, text in in_docstrings(read_code(files[path])):
                    suite = {"setup": setup, "cases": [{"code": _examples_in(text)}]}
                    yield from [(name, {"suites": [suite]})] if only in ("", name) else []
            elif not path.endswith("__init__.py"):
                read.add(path)
                is_python = kind == "ok_test"
                yield (
                    PurePosixPath(path).stem,
                    is_python and literal_named(read_code(files[path]), "test"),
                )


def _examples_in(docstring: str) -> str:
    """To ok, an example ends at a blank line, and a line that ends in `...` is not there."""
    rows, margin = [], None
    for row in docstring.split("\n"):
        if prompt := re.match(r"\s*(?=>>> |\.\.\. )", row):
            margin = prompt.end() if margin is None else margin
            rows.append(row.lstrip())
        elif not row.strip():
            margin = None
        elif margin is not None and not row.endswith("..."):
            rows.append(row[margin:])
    return "\n".join(rows)


def _add(name: str, written: object, in_notebook: bool, found: FoundTests) -> None:
    if not isinstance(written, dict):
        found.left_out.append(f"{name} has no Python examples that can be read")
        return
    suites = validated(_Test, written, f"the test {name}").suites
    for s, suite in enumerate(suites, 1):
        title = f"{name}, suite {s}" if suites[1:] else name
        if suite.type != "doctest":
            kind = "questions for the student" if suite.type in _QUESTIONS else suite.type
            found.left_out.append(f"{title} is not Python to run ({kind})")
            continue
        for c, case in enumerate(suite.cases, 1):
            full = f"{title}, case {c}" if suite.cases[1:] else title
            if case.locked:
                found.left_out.append(f"{full} is locked")
                continue
            own = (f"case {name}" if in_notebook else "case", case.code)
            around = ("setup", suite.setup or ""), ("teardown", suite.teardown or "")
            text = console_text("ok", around[0], own, around[1])
            found.tests.append(Case(full, Kind.DOCTEST, text, "", bool(case.hidden)))


def read_otter(name: str, written: object, found: FoundTests) -> None:
    """`written` is the text of a test file, or what a notebook's metadata holds for the test."""
    if isinstance(written, str) and (test := literal_named(written, "test")) is None:
        found.tests += (cases := [*_test_functions(name, written)])
        found.left_out += [] if cases else [f"{name} has no test that can be read"]
        return
    read = validated(_Test, test if isinstance(written, str) else written, f"the test {name}")
    earlier = ""
    for number, case in enumerate((case for suite in read.suites for case in suite.cases), 1):
        text = console_text("otter", ("setup", earlier), (f"case {name}", case.code))
        found.tests.append(
            Case(f"{name}, case {number}", Kind.DOCTEST, text, "", case.hidden is not False)
        )
        if case.hidden is False:  # the cases share their variables
            earlier += _bindings(case.code)


def _bindings(examples: str) -> str:
    text = console_text("otter", ("case", examples))
    binding = r"(?m)^>>> (?:import |from |def |class |[\w, .\[\]]+=[^=]).*\n(?:\.\.\..*\n)*"
    return "".join(re.findall(binding, text))


def _test_functions(name: str, code: str) -> Iterator[Case]:
    """otter's other format: each function is given the student's variables that it names."""
    try:
        body = parse(code).body
    except SourceError:
        return
    marked = {
        node: mark
        for node in body
        for mark in getattr(node, "decorator_list", ())
        if isinstance(node, ast.FunctionDef) and "test_case" in (called(mark), last_name(mark))
    }
    own = (node for node in body if node not in marked and not _is_otters(node))
    shared = "".join(f"{unparse(node)}\n" for node in own)
    for node, mark in marked.items():
        node.decorator_list = []
        given = (
            "globals()" if a.arg == "env" else f"globals().get({a.arg!r})" for a in node.args.args
        )
        run = as_examples(f"{shared}{unparse(node)}\n{node.name}({', '.join(given)})\n")
        text = console_text("nbgrader", (f"case {name}", run))
        case = Case(f"{name}, {node.name}", Kind.DOCTEST, text, "")
        yield replace(case, hidden="hidden=True" in unparse(mark))


def _is_otters(node: ast.stmt) -> bool:
    return bool(re.match(r"(from|import) otter\b|(OK_FORMAT|name|points) =", unparse(node)))
