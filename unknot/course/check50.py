"""A folder of check50 checks: an `__init__.py`, and the files that its checks include."""

import re
from collections.abc import Mapping
from pathlib import Path

from unknot.course.assignment import File, Module, module_name
from unknot.course.imports import read_code, strings
from unknot.course.listing import read_file

CHECKS = "__init__.py"
HOME = ".checks/"
"""Where the jail has the checks' own files."""
_IMPORTS = re.compile(r"^(import|from) check50\b", re.M)


def is_check50(code: str) -> bool:
    return bool(_IMPORTS.search(code))


def read_checks(files: Mapping[str, Path]) -> str | None:
    code = read_code(files[CHECKS]) if CHECKS in files else ""
    return code if is_check50(code) else None


def handed_in(code: str, files: Mapping[str, Path]) -> tuple[Module, ...]:
    """The Python files that the checks ask for, or run and do not bring."""
    asked = re.findall(r"""[\w./-]+\.py\b""", " ".join(re.findall(r"exists\((.*)\)", code)))
    named = re.findall(r"(?<![\w{}./-])[\w/-]+\.py\b", " ".join(strings(code)))
    paths = dict.fromkeys([*asked, *(path for path in named if path not in files)])
    return tuple(Module(module_name(path), path) for path in paths if ".." not in path)


def own_files(code: str, files: Mapping[str, Path]) -> tuple[File, ...]:
    """All but the programs, since names are often put together as the checks run."""
    left_out = {CHECKS, *(module.path for module in handed_in(code, files))}
    return tuple(read_file(HOME + path, files[path]) for path in files if path not in left_out)
