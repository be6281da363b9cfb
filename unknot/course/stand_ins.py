"""Copies of a visible test file and its modules, with nothing in them that solves the problem.

A copy keeps the code that runs and checks a program. Any other function that the test needs only
repeats the answers that it gives to this test. What the test does not need is left out.
"""

import ast
import builtins
import re
from collections.abc import Callable, Iterable, Iterator, Set
from dataclasses import dataclass
from functools import lru_cache

from unknot.core.errors import SourceError
from unknot.core.source import parse, plain_text
from unknot.core.unparsing import unparse
from unknot.course import suites
from unknot.course.assignment import Assignment, Case, File, Module, module_name
from unknot.course.listing import matches_path
from unknot.course.privacy import is_named_as_secret
from unknot.course.slicing import Dependency, imported_names, names_in, replacing, statement
from unknot.course.solving import Function, Observations
from unknot.program.nodes import DEFINITIONS, FUNCTIONS, IMPORTS, contains, nodes_of
from unknot.program.spans import Spans, Splice, position, spliced

ANSWERS = "_unknot_answers"
"""The module in the jail that records and replays."""
IMPORT = f"__import__({ANSWERS!r})"
_TESTING = re.compile(r"unittest|_?pytest|mock|gradescope_utils|subprocess|importlib|runpy")
_CHECKING = re.compile(r"assert[A-Z_]\w*|fail|AssertionError|StringIO|redirect_std\w+|__import__")
_OUTPUT = frozenset({"getvalue", "readouterr", "stdout", "stderr"})
_INPUT = frozenset({"input", "stdin", "argv"})
_LOOPS = (ast.comprehension, ast.For, ast.While)


@dataclass(frozen=True)
class StandIn:
    path: str
    recording: str
    """The module, with a note taken of each answer of the functions that work one out."""
    code: str
    """What stays of it."""
    replaced: tuple[str, ...]
    """The names that `code` lacks and the test needs."""


@lru_cache(maxsize=64)
def private_files(assignment: Assignment, test: Case) -> tuple[tuple[StandIn, ...], set[str]]:
    """The stand-ins for a visible test's code, and the paths of all that it must go without."""
    files = {f.path: f for f in (*assignment.private_files, *test.files) if f.private}
    files.pop(assignment.program_path, None)
    used = {module.path for module in test.uses} | {file.path for file in test.files}
    codes = {path: _code(files[path]) for path in files if path.endswith(".py") and path in used}
    whole_test = codes.pop(test.path, None)
    trees = {path: _tree(code) for path, code in codes.items()}
    tree = parse(test.code)
    asked = asked_by(test, assignment)
    every = [tree, *trees.values()]
    program = [_program_names(each, assignment.settings.module) for each in every]
    observed = Observations(every, asked.union(*program))
    modules = [_Module(path, codes[path], trees[path], assignment, observed) for path in codes]
    names, given_output = set(names_in(tree)), set(_given_output(tree, asked))
    while new := {n for m in modules for n in m.visit(names, asked, given_output)} - names:
        names |= new
    found = {module.path: module.stand_in(names) for module in modules}
    if whole_test:
        solving = _solving_in_suite(whole_test, test.uses)
        found[test.path] = StandIn(test.path, *_rewritten(test.path, whole_test, solving), ())
    whole = {path for path, stand_in in found.items() if not stand_in}
    return tuple(filter(None, found.values())), files.keys() - whole


def without_solutions(code: str, modules: Iterable[Module]) -> str:
    """A test file as students see it. Any of the `modules` that it uses may be the program."""
    return _emptied(code, _solving_in_suite(code, modules), lambda _: "...")


def _solving_in_suite(code: str, modules: Iterable[Module]) -> list[Function]:
    tree = parse(code)
    program = {name for module in modules for name in _program_names(tree, module.name)}
    return list(Observations([tree], program).solving(tree, must_return=True))


def _emptied(code: str, functions: Iterable[Function], value: Callable[[Function], str]) -> str:
    """Each function only returns its `value`. The lines keep their numbers."""
    spans, splices = Spans(code), list[Splice]()
    for function in functions:
        if isinstance(function, ast.Lambda):
            breaks = "\n" * spans.text(function.body).count("\n")
            splices.append((*spans.of(function.body), f"({value(function)}{breaks})"))
        else:
            splices += replacing(spans, function.body, f"return {value(function)}")
    return spliced(code, splices)


def _rewritten(path: str, code: str, functions: list[Function]) -> tuple[str, str]:
    """The code in which these functions record their answers, and that in which they replay."""

    def key(function: Function) -> str:
        return ascii("{}:{}.{}".format(path, *position(function)))

    spans, splices = Spans(code), list[Splice]()
    for function in functions:
        (start, end), noting = spans.of(function), f"{IMPORT}.noting({key(function)})"
        if isinstance(function, ast.Lambda):
            splices.append((start, end, f"{noting}({code[start:end]})"))
        else:
            splices.append((start, start, f"@{noting}\n{spans.before(function)}"))
    replaying = _emptied(code, functions, lambda one: f"{IMPORT}.repeat({key(one)}, locals())")
    return spliced(code, splices), replaying


def _code(file: File) -> str:
    return plain_text(file.data.decode("utf-8-sig", "replace"))


def _tree(code: str) -> ast.Module:
    try:
        return parse(code)
    except SourceError:
        return ast.Module([], [])


def _program_names(tree: ast.Module, module: str) -> set[str]:
    """The names under which this code imports the program, or parts of it."""
    own = module.rpartition(".")[2]
    imports = (node for node in nodes_of(tree, *IMPORTS) if own in _imported_modules(node))
    return {name for node in imports for name in statement(node).binds or _asked(tree, module)}


def _imported_modules(node: ast.stmt) -> set[str]:
    names = [getattr(node, "module", None) or "", *(one.name for one in nodes_of(node, ast.alias))]
    return {part for name in names for part in name.split(".")}


def asked_by(test: Case, assignment: Assignment) -> set[str]:
    """A doctest has the program's names in scope without importing them."""
    return _asked(parse(test.code), assignment.settings.module, in_scope=not test.path)


def _asked(tree: ast.Module, program: str, in_scope: bool = False) -> set[str]:
    """The names that this code takes from the program, or may through `import *`."""
    own = program.rpartition(".")[2]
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
    def __init__(
        self, path: str, code: str, tree: ast.Module, assignment: Assignment, observed: Observations
    ) -> None:
        self.path, self._code = path, code
        name = module_name(path).rpartition(".")[2]
        importing = rf"^[ \t]*(from|import)\b.*\b{re.escape(name)}\b"
        self._is_given = bool(re.search(importing, assignment.reference, re.M))
        """The reference imports it, as students' programs will."""
        solving = [] if self._is_given else list(observed.solving(tree))
        self._recording, replaying = _rewritten(path, code, solving)
        imported, body = imported_names(tree), _tree(replaying).body
        self._statements = [statement(node, imported) for node in body]
        self._written = dict(zip(self._statements, map(statement, tree.body), strict=True))
        self._computing = {node for node in tree.body if observed.computes(tree, node)}
        self._defined = {n.name for n in body if isinstance(n, DEFINITIONS)}
        self._testing = _program_names(tree, assignment.settings.module)
        for node in nodes_of(tree, *IMPORTS):
            if any(map(_TESTING.match, _imported_modules(node))):
                self._testing |= statement(node).binds
        uses = names_in(tree)
        self._is_secret = (
            is_named_as_secret(path, assignment.program_path)
            or matches_path(assignment.settings.hidden, path)
            or bool(uses & _INPUT and not uses & self._testing)  # a program in its own right
        )
        self._kept: set[Dependency] = set()
        self._replaced: set[str] = set()

    def visit(self, names: Set[str], asked: Set[str], given_output: Set[str]) -> Iterator[str]:
        """Decides about the statements that `names` need, and gives what those name in turn."""
        self._is_secret |= bool(self._defined & asked)  # it has the program's own functions
        for each in self._statements:
            is_import = isinstance(each.node, IMPORTS)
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
        return is_needed and self._solves_nothing(self._written[each], given_output)

    def _solves_nothing(self, each: Dependency, given_output: Set[str]) -> bool:
        node = each.node
        if node in self._computing:
            return False
        if each.uses & self._testing or any(map(_CHECKING.fullmatch, each.uses)):
            return True
        if isinstance(node, ast.ClassDef):  # a record or an exception, or a class of tests
            methods = [one.name for one in node.body if isinstance(one, FUNCTIONS)]
            return suites.holds_cases(unparse(node)) or all(n[:2] == "__" for n in methods)
        if isinstance(node, FUNCTIONS):
            return node.name in given_output or _only_checks(node) or _calls_an_argument(node)
        computes = contains(node, *_LOOPS, ast.Lambda, *FUNCTIONS)
        return not (computes or each.uses & self._defined)

    def stand_in(self, names: Set[str]) -> StandIn | None:
        """None if the module may be read as it is."""
        kept = [each.node for each in self._statements if each in self._kept]
        classes = [] if self._is_given else nodes_of(kept, ast.ClassDef)
        pruned = [node for node in classes if _drop_unused_members(node, names)]
        is_read = bool(self._statements) or not self._code.strip()
        is_whole = len(kept) == len(self._statements) and self._recording == self._code
        if is_read and is_whole and not (pruned or self._is_secret):
            return None
        kept = [node for node in kept if getattr(node, "module", "") != "__future__"]
        code = unparse(ast.Module(kept, []))
        return StandIn(self.path, self._recording, code, tuple(sorted(self._replaced)))


def _drop_unused_members(node: ast.ClassDef, names: Set[str]) -> bool:
    """A base class of tests may hold the data of hidden cases. Returns whether anything went."""
    if not any("Test" in unparse(base) for base in node.bases):
        return False
    import unittest

    needed, members = {*names, *dir(unittest.TestCase)}, list(map(statement, node.body))
    kept = [each.node for each in members if each.runs_unasked or each.binds & needed]
    node.body = kept or [ast.Pass()]
    return len(kept) < len(members)


def _only_checks(function: ast.FunctionDef | ast.AsyncFunctionDef) -> bool:
    nodes = list(ast.walk(function))
    returns = any(isinstance(node, ast.Return) and node.value for node in nodes)
    return not returns and any(isinstance(node, ast.Assert) for node in nodes)


def _calls_an_argument(function: ast.FunctionDef | ast.AsyncFunctionDef) -> bool:
    """As a decorator does, or a function that times the program's."""
    nodes = list(ast.walk(function))
    arguments = {node.arg for node in nodes if isinstance(node, ast.arg)}
    return any(isinstance(node, ast.Call) and unparse(node.func) in arguments for node in nodes)
