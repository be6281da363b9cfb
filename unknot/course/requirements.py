"""The packages that a course needs, from its requirements files and its imports. Nothing is run."""

import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml
from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name

from unknot.core.errors import InputError
from unknot.core.files import read_text, read_toml
from unknot.course.imports import read_code
from unknot.course.known_packages import BY_IMPORT, HELPERS, NOT_FOR_PROGRAMS
from unknot.course.listing import entries, is_litter

_IMPORT = re.compile(r"^[ \t]*(?:from +(\w+)[\w.]* +import\b|import +([\w., ]+))", re.M)
_DEEPEST = 8


@dataclass(frozen=True)
class Needs:
    requirements: tuple[str, ...]
    """With the versions that the course asks for."""
    unknown: tuple[str, ...]
    """Imports that are neither the course's own nor well known. A name alone installs nothing."""
    unread: tuple[str, ...]
    """Lists of packages that are not valid."""


def needs_of(course: Path) -> Needs:
    files = [*_files(course, 0)]
    lists = {file: _listed(file) for file in files}
    listed = {canonicalize_name(one.name): one for each in lists.values() for one in each or ()}
    own = {part.removesuffix(".py") for file in files for part in file.relative_to(course).parts}
    imported = {name for file in files for name in _imports(file)} - {*sys.stdlib_module_names}
    for name in sorted(imported & BY_IMPORT.keys() - {file.stem for file in files}):
        listed.setdefault(canonicalize_name(BY_IMPORT[name]), Requirement(BY_IMPORT[name]))
    for name in [*listed]:
        for helper in HELPERS.get(name, ()):
            listed.setdefault(canonicalize_name(helper), Requirement(helper))
    wanted = [str(one) for name, one in listed.items() if not NOT_FOR_PROGRAMS.fullmatch(name)]
    unknown = (n for n in imported - own - BY_IMPORT.keys() if canonicalize_name(n) not in listed)
    unknown = (name for name in unknown if not NOT_FOR_PROGRAMS.fullmatch(name))
    unread = (str(file) for file, each in lists.items() if each is None)
    return Needs(tuple(sorted(wanted)), tuple(sorted(unknown)), tuple(unread))


def requirement(line: str) -> Requirement | None:
    """None for anything but a name and versions: an address or an option could run code."""
    with suppress(InvalidRequirement):
        found = Requirement(line.partition("#")[0].strip())
        return None if found.url else found
    return None


def _files(folder: Path, depth: int) -> Iterator[Path]:
    yield from folder.glob(".cs50.y*ml")
    for name, path in entries(folder).items():
        if path.is_symlink() or is_litter(name):
            continue
        if path.is_file():
            yield path
        elif depth < _DEEPEST and not (path / "pyvenv.cfg").exists():
            yield from _files(path, depth + 1)


def _listed(file: Path) -> list[Requirement] | None:
    """None for a list of packages that cannot be read."""
    name, lines = file.name.lower(), list[Any]()
    try:
        if re.fullmatch(r"requirements.*\.txt", name):
            lines = read_text(file).splitlines()
        elif re.fullmatch(r"environment\.ya?ml", name):
            lines = [*_from_conda(yaml.safe_load(read_text(file))["dependencies"])]
        elif name.startswith(".cs50."):
            own = yaml.load(read_text(file), yaml.BaseLoader).get("check50")
            lines = [*own.get("dependencies", ())] if isinstance(own, dict) else []
        elif name == "pyproject.toml":
            lines = [*read_toml(file).get("project", {}).get("dependencies", ())]
    except (InputError, yaml.YAMLError, LookupError, TypeError, AttributeError):
        return None
    return [*filter(None, (requirement(line) for line in lines if isinstance(line, str)))]


def _from_conda(dependencies: list[Any]) -> Iterator[str]:
    """conda also lists compilers and system libraries, so only known names count."""
    known = set(map(canonicalize_name, BY_IMPORT.values()))
    for each in dependencies:
        if isinstance(each, dict):
            yield from each.get("pip", ())
        elif found := re.match(
            r"(?:.*::)?([\w.-]+?)(?:-base)?(?: *==?([\d.]*\d)|[ <>=]|$)", str(each)
        ):
            name, version = found.groups()
            if canonicalize_name(name) in known:
                yield f"{name}=={version}.*" if version else name


def _imports(file: Path) -> Iterator[str]:
    with suppress(InputError):
        for whole, several in (
            _IMPORT.findall(read_code(file)) if file.suffix in (".py", ".ipynb") else ()
        ):
            yield from [whole] if whole else re.findall(r"(?:^|,) *(\w+)", several)
