"""The files of one program: only what it imports is sent to a server."""

import ast
import re
import warnings
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from .connection import ClientError
from .programs import ProgramFile

_NO_PROGRAM = re.compile(r"(^|/)(\.|tests?/|test_|conftest\.|.*venv/)|_test\.py$|__init__\.py$")


def beside(file: Path) -> dict[str, object]:
    """The keys of a request for the modules that `file` imports from its own folder."""
    is_module = re.fullmatch(r"\w[\w -]*\.py", file.name)
    return among(file.name, _imported_by(file.parent, file.name)) if is_module else {}


def among(name: str, modules: Mapping[str, ProgramFile]) -> dict[str, object]:
    others = {each: module.code for each, module in modules.items() if each != name}
    return {"file": name, "files": others} if others else {}


def in_folder(folder: Path) -> dict[str, ProgramFile]:
    """By path. The first is the one module that no other imports."""
    names = sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*.py"))
    reached = {name: _imported_by(folder, name) for name in names if not _NO_PROGRAM.search(name)}
    free = [name for name in reached if not any(name in others for others in reached.values())]
    if len(free) != 1:
        found = f"several programs ({', '.join(free[:5])})" if free else "no program"
        raise ClientError(400, f"it holds {found}; name the file that runs first")
    return {free[0]: ProgramFile.read(folder / free[0]), **reached[free[0]]}


def _imported_by(folder: Path, entry: str) -> dict[str, ProgramFile]:
    """The other modules in `folder` that `entry` imports, itself or through them."""
    found, waiting = dict[str, ProgramFile](), [entry]
    for name in waiting:
        with suppress(ClientError):
            found[name] = ProgramFile.read(folder / name)
            paths = dict.fromkeys(_paths(found[name].code, name))
            own = (
                path
                for path in paths
                if (folder / path).is_file() and not (folder / path).is_symlink()
            )
            waiting += [path for path in own if path not in waiting]
    return {name: file for name, file in found.items() if name != entry}


def _paths(code: str, importer: str) -> Iterator[str]:
    with suppress(SyntaxError, ValueError, RecursionError), warnings.catch_warnings():
        warnings.simplefilter("ignore")
        for node in ast.walk(ast.parse(code.removeprefix("\ufeff"))):
            if isinstance(node, ast.Import | ast.ImportFrom):
                level, module = getattr(node, "level", 0), getattr(node, "module", None) or ""
                home = importer.split("/")[:-level] if level else []
                for alias in node.names:
                    parts = [*home, *filter(None, f"{module}.{alias.name}".split("."))]
                    for end in range(1, len(parts) + 1):
                        yield "/".join(parts[:end]) + ".py"
                        yield "/".join([*parts[:end], "__init__.py"])
