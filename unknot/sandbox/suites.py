"""What a unittest or pytest file needs in the jail: libraries, paths, files and time."""

import posixpath
import re
import secrets
from dataclasses import dataclass

from unknot.course.assignment import Case, module_name
from unknot.course.check50 import is_check50
from unknot.course.imports import folders_above, home_of
from unknot.course.project import as_utf8
from unknot.course.suites import functions, holds_cases, is_for_learnpack, uses_pytest
from unknot.sandbox.jail import inside_file
from unknot.sandbox.sandbox import Session

_SLACK = 3.0  # CPU seconds for starting pytest and finding the cases
_MOST_CASES = 30  # whose time limits add up to a file's
_STAND_INS = ".stand-ins"
_BUFFERED = re.compile(rb"\bbuffer ?= ?True|\bsys\.std(out|err)\.getvalue")
_SHELL = ".shell/sh.py"


@dataclass(frozen=True)
class Plan:
    job: dict[str, object]
    files: dict[str, bytes]
    cpu: float
    token: str


def plan(session: Session, test: Case) -> Plan:
    own = (file.data for file in test.files if file.path == test.path)
    files = {test.path: next(own, None) or as_utf8(test.given)}
    folder = posixpath.dirname(test.path)
    sources = b"\n".join([*files.values(), *(f.data for f in test.files if f.path.endswith(".py"))])
    if b"gradescope_utils" in sources or b"/autograder" in sources:
        files |= _gradescope(session)
    runner = "check50" if is_check50(test.given) else "pytest" if uses_pytest(test) else "unittest"
    if runner == "check50":
        files[f"{_STAND_INS}/check50.py"] = inside_file("check50.py")
        files[f"{_STAND_INS}/sitecustomize.py"] = inside_file("terminal.py")
    starts = re.search(rb"subprocess|os\.system|popen|check50", sources)
    files |= {_SHELL: inside_file("shell.py")} if starts else {}
    wanted = [
        module.path.removesuffix("/__init__.py").removesuffix(".py").removesuffix(stem)
        for module in test.uses
        if (stem := module.name.replace(".", "/"))
    ]
    roots = [_inside(root) for root in dict.fromkeys([folder, *wanted, *folders_above(test.path)])]
    packages = [*session.packages, f"/tmp/{_STAND_INS}"]
    token = secrets.token_hex(8)
    job = {
        "token": token,
        "path": test.path,
        "name": _import_name(test),
        "runner": runner,
        "buffer": bool(_BUFFERED.search(sources)),
        "learnpack": is_for_learnpack(test.given),
        "watch": session.assignment.module_in_doubt,
        "folder": _inside(home_of(test.path)),
        "shell": _inside(_SHELL) if starts else "",
        "roots": roots,
        "last": packages[-1],
        "search": [*roots, *packages],
        "environment": {"PATH": "/usr/bin"},
        "cpu": session.limits.cpu,
        "slack": _SLACK,
    }
    cases = min(max(len(functions(test.given)), 5), _MOST_CASES)
    return Plan(job, files, _SLACK + cases * session.limits.cpu, token)


def _import_name(test: Case) -> str:
    if is_check50(test.given):
        return "checks"
    if not holds_cases(test.given):
        return "__main__"
    relative = "from ." in test.given and "." not in test.path.removesuffix(".py")
    return module_name(test.path if relative else posixpath.basename(test.path))


def _inside(folder: str) -> str:
    return posixpath.normpath(f"/tmp/{folder}")


def _gradescope(session: Session) -> dict[str, bytes]:
    """The stand-in for its library, and the folders that `/autograder` links to."""
    package = f"{_STAND_INS}/gradescope_utils/autograder_utils"
    files = {
        f"{package}/{n}.py": inside_file("gradescope.py")
        for n in ("decorators", "files", "json_test_runner")
    }
    assignment = session.assignment
    for file in assignment.files:
        if file.path.endswith(".py") and not file.private:
            files[f".submission/{file.path}"] = file.data
    files[f".submission/{assignment.program_path}"] = session.code.encode()
    return files | {".results/.empty": b""}
