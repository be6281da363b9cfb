"""Which modules some code needs, and where in a tree of files they are. No code is run."""

import ast
import posixpath
import re
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from unknot.core.errors import InputError, SourceError
from unknot.core.limits import MAX_PROJECT_FILE_BYTES
from unknot.core.source import Source, parse
from unknot.core.unparsing import unparse
from unknot.course.assignment import Assignment, File, Module, module_name, module_path

# What tests commonly import that is no part of a course.
_LIBRARIES = re.compile(
    r"_?pytest\w*|gradescope_utils|mock|nose2?|hypothesis|parameterized|ddt|timeout_decorator"
    r"|func_timeout|pexpect|freezegun|numpy|pandas|scipy|matplotlib|sympy|sklearn|networkx|PIL"
    r"|check50|otter|IPython|seaborn|statsmodels|lxml|nbformat"
    r"|requests|yaml|pylint|pycodestyle|flake8|python_ta|colorama|typing_extensions|six|__main__"
)
_SCRIPT = re.compile(
    r"(?<![\w*{}%./-])(?:/autograder/\w+/|\.{1,2}/|^/(?=[\w-]+\.py$))*((?:[\w-]+/)*[\w-]+\.py)\b"
)
_DOTTED = re.compile(r"[A-Za-z_]\w*(\.\w+)+")
TEST_FOLDER = re.compile(r"(^|/)(unit_?)?tests?/", re.I)
_IMPORT_LINE = re.compile(r"^[ \t]*(?:import|from)\b.*", re.M)  # also where it does not compile
_LOADERS = re.compile(r"import_module|__import__|run_module|importorskip|find_spec")


def read_code(path: Path) -> str:
    return Source.read(path, MAX_PROJECT_FILE_BYTES).code


@lru_cache(maxsize=64)
def _nodes(code: str) -> list[ast.AST]:
    with suppress(SourceError):
        return list(ast.walk(parse(code, grammar_only=True)))
    return []


def strings(code: str) -> list[str]:
    """Its string literals, less docstrings."""
    return strings_in(_nodes(code)[:1])


def strings_in(trees: Iterable[ast.AST]) -> list[str]:
    nodes = [node for tree in trees for node in ast.walk(tree)]
    notes = {node.value for node in nodes if isinstance(node, ast.Expr)}
    constants = (node for node in nodes if isinstance(node, ast.Constant) and node not in notes)
    return [node.value for node in constants if isinstance(node.value, str)]


def _imported(code: str) -> Iterator[tuple[int, str, list[str]]]:
    """Each import's dots, module, and the names taken from it."""
    for node in _nodes(code):
        match node:
            case ast.Import(names):
                yield from ((0, alias.name, []) for alias in names)
            case ast.ImportFrom(module, names, level):
                yield level, module or "", [alias.name for alias in names]
            case ast.Call(function, [ast.Constant(str(name)), *_]):
                if _LOADERS.search(unparse(function)) and re.fullmatch(r"[\w-][\w.-]*", name):
                    yield 0, name, []


def modules_for(code: str, assignment: Assignment) -> tuple[File, ...]:
    """The private modules, and those that come with test files, that this program imports."""
    files = (*assignment.files, *(f for test in assignment.tests if test.uses for f in test.files))
    left = {file.path: file for file in files if file.path.endswith(".py")}
    left.pop(assignment.program_path, None)
    found, texts = [], [code]
    for text in texts:  # it grows
        names = set(re.findall(r"\w+", " ".join(_IMPORT_LINE.findall(text))))
        for path in [path for path in left if module_name(path).rpartition(".")[2] in names]:
            found.append(left.pop(path))
            texts.append(found[-1].data.decode(errors="replace"))
    return tuple(file for file in found if file.private or file not in assignment.files)


class Tree:
    """Python files by their paths from one folder. `roots` are the folders that imports try."""

    def __init__(self, files: Mapping[str, Path], roots: Sequence[str] = ("",)) -> None:
        self.files = files
        self.roots = roots

    def reached(self, code: str, path: str, scripts: bool = False) -> list[Module]:
        """What the `code` at `path` needs, nearest first. Some may be missing from the tree.

        With `scripts`, a string that names a Python file counts too.
        """
        found: dict[str, Module] = {}
        pending = [(code, path)]
        while pending:
            for module in self._named(*pending.pop(0), scripts):
                if found.setdefault(module.path, module) is module and module.path in self.files:
                    with suppress(InputError):  # Python will say what is wrong with it
                        pending.append((read_code(self.files[module.path]), module.path))
        return [module for module in found.values() if module.path != path]

    def _named(self, code: str, path: str, scripts: bool) -> Iterator[Module]:
        folders = folders_above(path)
        for dots, name, taken in _imported(code):
            package = module_name(folders[dots - 1]) if 0 < dots < len(folders) else ""
            full = ".".join(filter(None, (package, name)))
            roots = [""] if dots else [*folders, *self.roots]
            inner = [f"{full}.{one}".lstrip(".") for one in taken]
            found = [module for one in (*inner, full) for module in self._find(one, roots)]
            yield from found
            top = full.partition(".")[0]
            if top and not (found or top in sys.stdlib_module_names or _LIBRARIES.fullmatch(top)):
                yield Module(full, ("" if dots else home_of(path)) + module_path(full))
        for text in strings(code) if scripts else ():
            for script in _SCRIPT.findall(text[:1000]):
                name = module_name(script)
                yield from self._find(name, [*folders, *self.roots]) or [
                    Module(name, home_of(path) + script)
                ]
            if _DOTTED.fullmatch(text):  # for `import_module`, as in `exercise = "src.sums"`
                yield from self._find(text, [*folders, *self.roots])

    def _find(self, name: str, roots: Sequence[str]) -> list[Module]:
        """The module, and the packages that hold it."""
        parts = name.split(".")
        for root in roots if name else ():
            packages = [
                Module(".".join(parts[:end]), posixpath.join(root, *parts[:end], "__init__.py"))
                for end in range(len(parts), 0, -1)
            ]
            own = Module(name, posixpath.join(root, module_path(name)))
            if own.path in self.files or packages[0].path in self.files:
                return [module for module in (own, *packages) if module.path in self.files]
        return []


def home_of(path: str) -> str:
    """The folder of the exercise that a test file belongs to, with its slash."""
    tests = TEST_FOLDER.search(path)
    return path[: tests.end(1)] if tests else path[: path.rfind("/") + 1]


def folders_above(path: str) -> list[str]:
    """From the file's own folder up to the top, which is the empty string."""
    parts = path.split("/")[:-1]
    return ["/".join(parts[:end]) for end in range(len(parts), -1, -1)]
