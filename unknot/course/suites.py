"""A unittest or pytest file, read as text: its test cases, and which of them are hidden."""

import ast
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import PurePosixPath
from textwrap import dedent

from unknot.core.source import lines, parse
from unknot.core.unparsing import unparse
from unknot.course import slicing
from unknot.course.assignment import Case
from unknot.course.check50 import is_check50
from unknot.course.listing import matches
from unknot.program.spans import line_range

_NAME = re.compile(r"(?i:(unit_?)?test.*|.*[_.-]tests?)\.py|.*Tests?\.py")
_HOLDS_CASES = re.compile(
    r"^[ \t]*(async +)?def +test|^class +\w+\(.*Test.*\):|^@check50\.check", re.M
)
_ASSERTS = re.compile(r"^[ \t]*assert\b", re.M)
_USES_PYTEST = re.compile(r"^[ \t]*(import|from)\b.*\bpytest\b", re.M)


@dataclass(frozen=True)
class WrittenCase:
    """A test case as it is written. Parameters and inheritance may make several of it."""

    name: str
    """With its class, as in `TestSum::test_empty`."""
    node: ast.FunctionDef | ast.AsyncFunctionDef
    visibility: str
    """What Gradescope's decorators say, if anything."""

    def names(self, path: str) -> Iterator[str]:
        """All that a pattern in `hidden` may call it, in the file at `path`."""
        for start in ("", f"{path}::", f"{PurePosixPath(path).name}::"):
            for name in (*self.name.split("::"), self.name, self.name.replace("::", ".")):
                yield start + name


def is_named_as_suite(path: str) -> bool:
    return bool(_NAME.fullmatch(PurePosixPath(path).name))


def holds_cases(code: str) -> bool:
    return bool(_HOLDS_CASES.search(code))


def holds_tests(code: str, path: str) -> bool:
    """A script of bare assertions is a test too, unless it is named as a helper is."""
    script = re.search(r"(^|/)test_|_test\.py$", path) and not re.search("util|help", path)
    return holds_cases(code) or bool(script and _ASSERTS.search(code))


def functions(code: str) -> tuple[WrittenCase, ...]:
    return _read(code)[1]


@lru_cache(maxsize=256)
def _read(code: str) -> tuple[ast.Module, tuple[WrittenCase, ...]]:
    return (tree := parse(code)), tuple(_functions(tree, ()))


def _functions(node: ast.AST, scope: tuple[str, ...], usual: str = "") -> Iterator[WrittenCase]:
    """A class's visibility is the `usual` one of its cases."""
    usual = (isinstance(node, ast.ClassDef) and _visibility(node)) or usual
    for inner in ast.iter_child_nodes(node):
        if isinstance(inner, ast.FunctionDef | ast.AsyncFunctionDef):
            if inner.name.startswith("test") or "check50.check(" in _marks(inner):
                yield WrittenCase(
                    "::".join((*scope, inner.name)), inner, _visibility(inner) or usual
                )
        elif isinstance(inner, ast.stmt | ast.ExceptHandler):
            named = (inner.name,) if isinstance(inner, ast.ClassDef) else ()
            yield from _functions(inner, scope + named, usual)


def _marks(node: ast.FunctionDef | ast.AsyncFunctionDef) -> str:
    return " ".join(map(unparse, node.decorator_list))


def _visibility(node: ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef) -> str:
    calls = [unparse(one) for one in node.decorator_list if isinstance(one, ast.Call)]
    if any(re.match(r"(\w+\.)*hide_errors\(|check50\.hidden\(", call) for call in calls):
        return "hidden"
    said = (re.fullmatch(r"(?:\w+\.)*visibility\((?:val=)?'?(.*?)'?\)", call) for call in calls)
    return next((found[1] for found in said if found), "")


def uses_pytest(test: Case) -> bool:
    """unittest is far quicker to start, and runs a file whose tests are all in its classes."""
    if is_check50(test.given):
        return "pytest" in test.given
    modules = (file for file in test.files if file.path.endswith(".py"))
    configured = any(
        file.path.endswith("conftest.py") or _USES_PYTEST.search(file.data.decode("latin-1"))
        for file in modules
    )
    return holds_cases(test.given) and (configured or _needs_pytest(test.given))


@lru_cache(maxsize=256)
def _needs_pytest(code: str) -> bool:
    classes = {node.name: node for node in ast.walk(parse(code)) if isinstance(node, ast.ClassDef)}
    bases = {unparse(base) for node in classes.values() for base in node.bases}
    for function in functions(code):
        owner = classes.get(function.name.rpartition("::")[0].rpartition("::")[2])
        plain = owner is None or {unparse(base) for base in owner.bases} <= {"object"}
        if plain and (owner is None or owner.name not in bases or "unittest" not in code):
            return True
    return bool(_USES_PYTEST.search(code))


def hidden_functions(
    code: str, path: str, patterns: Sequence[str], default: str = "visible"
) -> list[WrittenCase]:
    return [
        function
        for function in functions(code)
        if (function.visibility or default) != "visible" or matches(patterns, *function.names(path))
    ]


def without(code: str, removed: Sequence[WrittenCase]) -> str:
    """Less these cases and whatever only they need. The other lines keep their numbers."""
    return slicing.without(code, _split(code, removed)[1]) if removed else code


def needed_by(code: str, cases: Sequence[WrittenCase]) -> list[ast.stmt]:
    """These cases, and the statements of their file that they need."""
    return _split(code, cases)[0]


def _split(code: str, cases: Sequence[WrittenCase]) -> tuple[list[ast.stmt], ...]:
    tree, every = _read(code)
    places = {line_range(case.node) for case in cases}
    cut = {case.node for case in every if line_range(case.node) in places}
    return slicing.split(tree, {case.node for case in every}, cut)


def function_for(code: str, case: str) -> WrittenCase | None:
    """Where the case that a run names is written."""
    name = case.partition("[")[0]
    last = name.rpartition("::")[2]
    alike = [function for function in functions(code) if function.node.name == last]
    return next((f for f in alike if f.name == name), alike[0] if alike else None)


def source_of(code: str, function: WrittenCase) -> str:
    first, last = line_range(function.node)
    return dedent("".join(lines(code)[first - 1 : last]))


def is_for_learnpack(code: str) -> bool:
    """LearnPack gives its tests the program `app.py` as a fixture, which the course lacks."""
    return "mark.it(" in code and bool(re.search(r"(?m)^def test\w*\(.*\bapp\b", code))
