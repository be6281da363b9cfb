"""Copies of the modules that a visible test imports, with nothing in them that solves the problem.

A copy keeps the code that runs and checks a program. Any other function that the test needs is
replaced by its name, to be filled in with the answers that it gives to this test. What the test
does not need is left out.
"""

import ast
import builtins
import re
from collections.abc import Iterator, Set
from dataclasses import dataclass
from functools import lru_cache

from unknot.core.errors import SourceError
from unknot.core.source import parse
from unknot.core.unparsing import unparse
from unknot.course import suites
from unknot.course.assignment import Assignment, Case, File, module_name
from unknot.course.listing import matches_path
from unknot.course.privacy import is_named_as_secret
from unknot.course.slicing import FUNCTIONS, Dependency, imported_names, names_in, statement

_TESTING = re.compile(r"unittest|_?pytest|mock|gradescope_utils|subprocess|importlib|runpy")
_CHECKING = re.compile(r"assert[A-Z_]\w*|fail|AssertionError|StringIO|redirect_std\w+|__import__")
_OUTPUT = frozenset({"getvalue", "readouterr", "stdout", "stderr"})
_INPUT = frozenset({"input", "stdin", "argv"})
_COMPUTING = ast.Lambda | ast.comprehension | ast.For | ast.While | FUNCTIONS


@dataclass(frozen=True)
class StandIn:
    file: File
    code: str
    """What stays of it."""
    replaced: tuple[str, ...]


@lru_cache(maxsize=64)
def private_files(assignment: Assignment, test: Case) -> tuple[tuple[StandIn, ...], set[str]]:
    """The stand-ins for a visible test's modules, and the paths of all that it must go without."""
    files = {f.path: f for f in (*assignment.private_files, *test.files) if f.private}
    files.pop(assignment.program_path, None)
    used = {module.path for module in test.uses} | {file.path for file in test.files}
    modules = [
        _Module(file, assignment)
        for path, file in files.items()
        if path.endswith(".py") and path in used
    ]
    tree = parse(test.code)
    asked = asked_by(test, assignment)
    names, given_output = set(names_in(tree)), set(_given_output(tree, asked))
    while new := {n for m in modules for n in m.visit(names, asked, given_output)} - names:
        names |= new
    whole = {module.file.path for module in modules if module.is_whole}
    found = tuple(module.stand_in() for module in modules if not module.is_whole)
    return found, files.keys() - whole


def asked_by(test: Case, assignment: Assignment) -> set[str]:
    """A doctest has the program's names in scope without importing them."""
    return _asked(parse(test.code), assignment, in_scope=not test.path)


def _asked(tree: ast.Module, assignment: Assignment, in_scope: bool = False) -> set[str]:
    """The names that this code takes from the program, or may through `import *`."""
    own = assignment.settings.module.rpartition(".")[2]
    found, aliases, bound = set(), {own}, {*imported_names(tree), *dir(builtins)}
    for node in ast.walk(tree):
        match node:
            case ast.ImportFrom(str(module), names) if module.rpartition(".")[2] == own:
                found |= {one.name for one in names}
            case ast.alias(name, str(alias)) if name.rpartition(".")[2] == own:
                aliases.add(alias)
    for node in ast.walk(tree):
        match node:
            case ast.Attribute(ast.Name(owner) | ast.Attribute(attr=owner), name) if (
                owner in aliases
            ):
                found.add(name)
            case ast.Call(ast.Name(name)) if (in_scope or "*" in found) and name not in bound:
                found.add(name)
    return found - {"*"}


def _given_output(tree: ast.Module, asked: Set[str]) -> Iterator[str]:
    """The functions that a test calls on what the program gave, such as one that trims it."""
    for scope in (node for node in ast.walk(tree) if isinstance(node, FUNCTIONS)):
        results = {*asked, *_OUTPUT}
        for node in ast.walk(scope):
            if isinstance(node, ast.Assign) and names_in(node.value) & results:
                results |= statement(node).binds
        for node in ast.walk(scope):
            if isinstance(node, ast.Call) and any(names_in(one) & results for one in node.args):
                yield unparse(node.func).rpartition(".")[2]


class _Module:
    def __init__(self, file: File, assignment: Assignment) -> None:
        self.file = file
        try:
            tree = parse(file.data.decode("utf-8-sig", "replace"))
        except SourceError:
            tree = ast.Module([], [])
        imported = imported_names(tree)
        self._statements = [statement(node, imported) for node in tree.body]
        self._defined = {n.name for n in tree.body if isinstance(n, FUNCTIONS | ast.ClassDef)}
        self._testing = set(_testing_names(tree, assignment))
        self._is_secret = (
            is_named_as_secret(file.path, assignment.program_path)
            or matches_path(assignment.settings.hidden, file.path)
            or bool(names_in(tree) & _INPUT and not self._testing)  # a program in its own right
        )
        name = module_name(file.path).rpartition(".")[2]
        importing = rf"^[ \t]*(from|import)\b.*\b{re.escape(name)}\b"
        self._is_given = bool(re.search(importing, assignment.reference, re.M))
        """The reference imports it, as students' programs will."""
        self._kept: set[Dependency] = set()
        self._replaced: set[str] = set()

    def visit(self, names: Set[str], asked: Set[str], given_output: Set[str]) -> Iterator[str]:
        """Decides about the statements that `names` need, and gives what those name in turn."""
        self._is_secret |= bool(self._defined & asked)  # it has the program's own functions
        for each in self._statements:
            is_import = isinstance(each.node, ast.Import | ast.ImportFrom)
            if self._is_secret:
                self._replaced |= each.binds & names if not is_import else set()
            elif is_import or self._is_given or self._stays(each, names, given_output):
                self._kept.add(each)
                yield from each.uses
            else:
                self._replaced |= each.binds & names

    def _stays(self, each: Dependency, names: Set[str], given_output: Set[str]) -> bool:
        is_case = isinstance(each.node, FUNCTIONS) and each.node.name.startswith("test")
        is_needed = bool(each.binds & names) or (each.runs_unasked and not is_case)
        return is_needed and self._solves_nothing(each, given_output)

    def _solves_nothing(self, each: Dependency, given_output: Set[str]) -> bool:
        node = each.node
        if each.uses & self._testing or any(map(_CHECKING.fullmatch, each.uses)):
            return True
        if isinstance(node, ast.ClassDef):  # a record or an exception, or a class of tests
            methods = [one.name for one in node.body if isinstance(one, FUNCTIONS)]
            return suites.holds_cases(unparse(node)) or all(n[:2] == "__" for n in methods)
        if isinstance(node, FUNCTIONS):
            return node.name in given_output or _only_checks(node) or _calls_an_argument(node)
        computes = any(isinstance(one, _COMPUTING) for one in ast.walk(node))
        return not (computes or each.uses & self._defined)

    @property
    def is_whole(self) -> bool:
        return not self._is_secret and len(self._kept) == len(self._statements) and self._is_read

    @property
    def _is_read(self) -> bool:
        return bool(self._statements) or not self.file.data.strip()

    def stand_in(self) -> StandIn:
        kept = [each.node for each in self._statements if each in self._kept]
        kept = [node for node in kept if getattr(node, "module", "") != "__future__"]
        return StandIn(self.file, unparse(ast.Module(kept, [])), tuple(sorted(self._replaced)))


def _testing_names(tree: ast.Module, assignment: Assignment) -> Iterator[str]:
    """What it imports from the program and from libraries for testing."""
    own = assignment.settings.module.rpartition(".")[2]
    for node in ast.walk(tree):
        if isinstance(node, ast.Import | ast.ImportFrom):
            names = [getattr(node, "module", None) or "", *(one.name for one in node.names)]
            if any(_TESTING.match(name) or name.rpartition(".")[2] == own for name in names):
                yield from statement(node).binds or _asked(tree, assignment)


def _only_checks(function: FUNCTIONS) -> bool:
    nodes = list(ast.walk(function))
    returns = any(isinstance(node, ast.Return) and node.value for node in nodes)
    return not returns and any(isinstance(node, ast.Assert) for node in nodes)


def _calls_an_argument(function: FUNCTIONS) -> bool:
    """As a decorator does, or a function that times the program's."""
    nodes = list(ast.walk(function))
    arguments = {node.arg for node in nodes if isinstance(node, ast.arg)}
    return any(isinstance(node, ast.Call) and unparse(node.func) in arguments for node in nodes)
