"""What one assignment adds to the plain jail. Only test files add anything."""

import ast
import re
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, lru_cache
from importlib.util import find_spec
from pathlib import Path

from unknot.core.errors import SandboxError, SourceError
from unknot.core.source import parse
from unknot.course.assignment import Assignment, Kind, module_path
from unknot.course.suites import uses_pytest
from unknot.sandbox.interpreter import Interpreter, in_jail

# Imported once, before the forks, if the program imports them. None starts or opens anything.
_PRELOADED = frozenset(
    "array bisect cmath collections copy dataclasses datetime decimal enum fractions functools "  # noqa: SIM905
    "heapq itertools json math numpy operator random re statistics string textwrap typing".split()
)
# These take longer to import than a test may run.
_SLOW = re.compile(r"(numpy|pandas|scipy|sklearn|matplotlib|seaborn|statsmodels|sympy|networkx)\b")
_PYTEST = ("pytest", "_pytest", "pluggy", "iniconfig", "packaging", "pygments", "py")
_LIBRARIES = "/opt/testing"
_GRADESCOPE = {"source": "/tmp", "submission": "/tmp/.submission", "results": "/tmp/.results"}
_HARNESS = {Kind.DOCTEST: ("examples",), Kind.SUITE: ("suites", "checks")}


@dataclass(frozen=True)
class JailExtras:
    interpreter: Interpreter
    options: tuple[str, ...]
    """For nsjail."""
    harness: tuple[str, ...]
    packages: tuple[str, ...]
    preload: tuple[str, ...]
    early: frozenset[str]
    """The tests' slow imports, and `random`: it gets its fixed seed only before the fork."""


@lru_cache(maxsize=32)
def jail_extras(assignment: Assignment, interpreter: Interpreter) -> JailExtras:
    kinds = {test.kind for test in assignment.tests}
    harness = tuple(name for kind, names in _HARNESS.items() if kind in kinds for name in names)
    packages = tuple(map(in_jail, interpreter.packages))
    modules = (*assignment.files, *(file for test in assignment.tests for file in test.files))
    texts = [file.data for file in modules if file.path.endswith(".py")]
    texts += [test.code.encode() for test in assignment.tests]
    early = frozenset({"random"} if any(b"random" in text for text in texts) else ())
    own = {assignment.program_path}
    public = (
        f.data.decode("latin-1") for f in modules if f.path[-3:] == ".py" and f.path not in own
    )
    for text in {*public, *(test.code for test in assignment.tests)} if packages else ():
        with suppress(SourceError):
            early |= set(filter(_SLOW.match, _imports(text)))
    if Kind.SUITE not in kinds:
        return JailExtras(interpreter, (), harness, packages, (), early)
    links = {f"/autograder/{name}": target for name, target in _GRADESCOPE.items()}
    links |= {f"/usr/bin/{name}": in_jail(interpreter.executable) for name in ("python", "python3")}
    options = [f"--symlink={target}:{link}" for link, target in links.items() if link != target]
    with_pytest = any(uses_pytest(test) for test in assignment.tests if test.kind is Kind.SUITE)
    if with_pytest and not any((folder / "pytest").is_dir() for folder in interpreter.packages):
        options += [f"--bindmount_ro={path}:{_LIBRARIES}/{path.name}" for path in pytest_files()]
        packages += (_LIBRARIES,)
    preload = ("unittest", "pytest") if with_pytest else ("unittest",)
    return JailExtras(interpreter, tuple(options), harness, packages, preload, early)


@cache
def pytest_files() -> list[Path]:
    """Unknot's own pytest. It is pure Python, so any interpreter can use it."""
    specs = [find_spec(name) for name in _PYTEST]
    origins = [Path(spec.origin).resolve() for spec in specs if spec and spec.origin]
    if not specs[0]:
        raise SandboxError("these tests need pytest, which is not installed; install Unknot again")
    return [path.parent if path.name == "__init__.py" else path for path in origins]


def setup(
    code: str, assignment: Assignment, extras: JailExtras, judging: bool
) -> dict[str, object]:
    """What the harness loads the program from. Raises `SourceError` if it does not compile."""
    files = {file.path: file.data for file in assignment.files if not file.private}
    place, module = assignment.program_path, assignment.settings.module
    stem = re.escape(module_path(module).removesuffix(".py"))
    named = re.compile(rf"(.*/|){stem}(/__init__)?\.py")
    entry = next(filter(None, map(named.fullmatch, (place, *files))), None)
    root = entry[1] if entry else ""
    # A module of the course's own may have the name of one in the standard library.
    own = {path.rpartition("/")[2].removesuffix(".py") for path in (place, *files)}
    imported = _imports(code) | _imports(assignment.prelude)
    wanted = {name for name in imported if name in _PRELOADED or _SLOW.match(name)} | extras.early
    return {
        "code": code,
        "prelude": assignment.prelude,
        "module": module,
        "place": place,
        "entry": entry[0] if entry else place,
        "roots": list(dict.fromkeys([f"/tmp/{root}".rstrip("/"), "/tmp"])),
        "files": files,
        "prompts": assignment.settings.prompts.value,
        "preload": [*sorted(wanted - own), *(extras.preload if judging else ())],
        "packages": list(extras.packages),
    }


@lru_cache(maxsize=16)
def _imports(code: str) -> set[str]:
    names: set[str] = set()
    for node in ast.walk(parse(code)):
        if isinstance(node, ast.Import):
            names.update(alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            names.add(module := node.module or "")
            names.update(f"{module}.{alias.name}" for alias in node.names if _SLOW.match(module))
    return names
