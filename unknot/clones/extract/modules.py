"""A project's files as modules: their names, and what importing one runs."""

import ast
import os
import re
import sys
from collections.abc import Iterator, Mapping
from functools import cached_property
from pathlib import PurePath

from unknot.clones.extract.sites import Declined, SourceModule
from unknot.core.errors import SourceError
from unknot.core.source import parse
from unknot.core.unparsing import unparse
from unknot.program.interface import is_main_guard
from unknot.program.nodes import FUNCTIONS, called, is_prose
from unknot.program.scopes import Variable

_NOT_EVERYWHERE = {"curses", "fcntl", "grp", "msvcrt", "pty", "pwd", "readline", "resource"}
_NOT_EVERYWHERE |= {"termios", "tkinter", "tty", "turtle", "winreg", "winsound"}
_HARMLESS = {"compile", "getLogger", "TypeVar", "NewType", "namedtuple", "frozenset", "set"}
_HARMLESS |= {"tuple", "list", "dict", "object", "Path", "range"}


class Modules:
    def __init__(self, files: Mapping[str, str]) -> None:
        self.files = files
        self._paths = {_path(file): file for file in files}
        self._opened: dict[str, SourceModule] = {}
        self._imports: dict[str, set[str]] = {}

    def open(self, file: str) -> SourceModule:
        if file not in self._opened:
            if file not in self.files:
                raise Declined(f"{file} is not among the files")
            try:
                self._opened[file] = SourceModule(file, self.files[file], self._is_library(file))
            except SourceError as error:
                raise Declined(f"{file}: {error}") from error
        return self._opened[file]

    def _is_library(self, file: str) -> bool:
        path = _path(file)
        imported = re.compile(rf"^\s*(from|import) .*\b{re.escape(path.stem)}\b", re.MULTILINE)
        others = (code for other, code in self.files.items() if other != file)
        return self.root(file) != path.parent or any(map(imported.search, others))

    def root(self, file: str) -> PurePath:
        """The folder above its packages."""
        folders = _path(file).parents
        return next((f for f in folders if f / "__init__.py" not in self._paths), folders[-1])

    def name(self, file: str) -> str:
        parts = _path(file).relative_to(self.root(file)).with_suffix("").parts
        return ".".join(parts).removesuffix(".__init__")

    def package(self, file: str) -> list[str]:
        return list(_path(file).relative_to(self.root(file)).parent.parts)

    def absolute(self, file: str, node: ast.ImportFrom) -> str:
        package = self.package(file)
        base = package[: max(len(package) - node.level + 1, 0)] if node.level else []
        return ".".join([*base, *filter(None, [node.module])])

    def origin(self, module: SourceModule, variable: Variable) -> str:
        """Equal for two modules' global names if they mean the same thing."""
        scope, name = variable
        if scope is None:
            unknown = name.startswith("__") or re.search(r"\bimport\s*\*", module.code)
            return f"{module.file}:{name}" if unknown else name
        found = {self._bound_to(module, each.node, name) for each in module.assignments(variable)}
        return found.pop() if len(found) == 1 else f"{module.file}:{name}"

    def _bound_to(self, module: SourceModule, node: ast.AST, name: str) -> str:
        if not isinstance(node, ast.alias):
            once = isinstance(node, (*FUNCTIONS, ast.ClassDef)) or name.isupper()
            origin = f"{self.name(module.file)}.{name}@{self.root(module.file)}"
            return origin if once else f"{origin}?"
        statement = module.parent[node]
        if isinstance(statement, ast.ImportFrom):
            source = self.absolute(module.file, statement)
            inside = self._find(module.file, source)
            return f"{source}.{node.name}" + (f"@{self.root(inside)}" if inside else "")
        return f"import {node.name}"

    def import_line(self, file: str, home: str, name: str) -> str:
        """Raises `Declined` unless `file` can import from `home` and work as before."""
        dotted = self.name(home)
        if not all(map(str.isidentifier, dotted.split("."))) or dotted.endswith("__main__"):
            raise Declined(f"{home} has no name that {file} could import it by")
        loaded, brought = self._loaded_by(file), self._loaded_by(home)
        if file in brought:
            raise Declined(f"{file} and {home} would import each other")
        if home not in loaded:
            if self.root(file) != self.root(home):
                raise Declined(f"{file} may not be able to import {home}")
            for each in sorted(brought - loaded):
                if not self._only_defines(each):
                    raise Declined(f"importing {home} from {file} would also run {each}")
        return f"from {self._as_seen(file, dotted)} import {name}"

    def _as_seen(self, file: str, dotted: str) -> str:
        """Relative within a package, unless the file is a script or writes them in full."""
        package, parts, code = self.package(file), dotted.split("."), self.files[file]
        in_full = re.search(rf"^(from|import) {parts[0]}\b|__main__", code, re.MULTILINE)
        if package[:1] != parts[:1] or (in_full and "\nfrom ." not in code):
            return dotted
        shared = max(n for n in range(len(package) + 1) if package[:n] == parts[:n])
        return "." * (len(package) - shared + 1) + ".".join(parts[shared:])

    def _loaded_by(self, file: str) -> set[str]:
        """The project's files, and the names of other packages."""
        found, waiting = {file}, [file]
        while waiting:
            new = self._imported(waiting.pop()) - found
            found |= new
            waiting += [each for each in new if each in self.files]
        return found

    def _imported(self, file: str) -> set[str]:
        if file not in self._imports:
            nodes = list(self._run_on_import(file))
            names = [a.name for node in nodes if isinstance(node, ast.Import) for a in node.names]
            for node in nodes:
                if isinstance(node, ast.ImportFrom):
                    names.append(source := self.absolute(file, node))
                    names += [f"{source}.{each.name}" for each in node.names]
            own = self.name(file) + "."  # the packages around a file have been started already
            above = {name.rsplit(".", n)[0] for name in names for n in range(name.count(".") + 1)}
            wanted = {*names, *(name for name in above if not own.startswith(name + "."))}
            files = {self._find(file, name) for name in wanted}
            tops = {name.partition(".")[0] for name in names}
            foreign = {top for top in tops if not self._find(file, top)}
            self._imports[file] = {each for each in files if each} | foreign
        return self._imports[file]

    def _find(self, file: str, dotted: str) -> str | None:
        found = self._by_name.get(dotted, [])
        return min(found, key=lambda each: self.root(each) != self.root(file), default=None)

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for file in self.files:
            found.setdefault(self.name(file), []).append(file)
        return found

    def _run_on_import(self, file: str) -> Iterator[ast.AST]:
        try:
            waiting: list[ast.AST] = [parse(self.files[file], grammar_only=True)]
        except SourceError as error:
            raise Declined(f"what {file} imports is unknown: {error}") from error
        while waiting:
            yield (node := waiting.pop())
            test = unparse(node.test) if isinstance(node, ast.If) else ""
            if is_main_guard(node) or test.endswith("TYPE_CHECKING"):
                waiting += vars(node)["orelse"]
            elif not isinstance(node, (*FUNCTIONS, ast.Lambda, ast.ClassDef)):
                waiting += ast.iter_child_nodes(node)

    def _only_defines(self, module: str) -> bool:
        """Whether importing it has no effect but to define names."""
        if module not in self.files:
            return module in sys.stdlib_module_names and module not in _NOT_EVERYWHERE
        return not any(map(_has_effect, self._run_on_import(module)))


def _path(file: str) -> PurePath:
    return PurePath(os.path.abspath(file))  # noqa: PTH100 (the files need not be on disk)


def _has_effect(node: ast.AST) -> bool:
    if isinstance(node, ast.Call):
        return called(node) not in _HARMLESS
    changes = isinstance(node, ast.Attribute | ast.Subscript) and type(node.ctx) is not ast.Load
    return changes or (isinstance(node, ast.Expr | ast.Raise | ast.While) and not is_prose(node))
