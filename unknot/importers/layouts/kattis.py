"""Kattis and ICPC problem packages: one, or a folder of them."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, Field, FiniteFloat

from unknot.core.errors import InputError
from unknot.core.files import read_text, validated
from unknot.core.limits import MAX_SOURCE_BYTES
from unknot.core.source import Source, parse, read_bytes
from unknot.course.assignment import Case, Kind
from unknot.course.comparison import Comparison
from unknot.course.listing import read_files, walk
from unknot.importers.export import Export, find, folder_name, natural, some_entries
from unknot.importers.formats import read_yaml
from unknot.importers.programs import program, uploads
from unknot.importers.records import ImportedAttempt, ImportedTask, Person

NEEDS = "it has no data/sample or data/secret folder"
_GROUPS = ("sample", "secret")
_TOLERANCES = ("float_tolerance", "float_absolute_tolerance", "float_relative_tolerance")
_NOT_BATCH = {"interactive", "multi-pass", "submit-answer"}

_Words = Annotated[
    tuple[str, ...], BeforeValidator(lambda text: text.split() if isinstance(text, str) else text)
]


class _Limits(BaseModel):
    time_limit: FiniteFloat | None = Field(None, gt=0)
    memory: int | None = Field(None, ge=32)


class _Problem(BaseModel):
    name: str | dict[str, str] = ""
    type: _Words = ()
    validation: _Words = ()
    validator_flags: _Words = ()
    constants: dict[str, object] = Field(default_factory=dict)
    limits: _Limits = _Limits.model_validate({})


class _Group(BaseModel):
    """Settings of a group of tests, or of one test. They are inherited downwards."""

    args: _Words = ()
    output_validator_flags: _Words = ()
    output_validator_args: _Words = ()


def recognises(folder: Path) -> bool:
    return _is_package(folder) or any(map(_is_package, some_entries(folder)))


def read(export: Export) -> Iterator[ImportedAttempt | ImportedTask]:
    packages = {"": export.root}
    if not _is_package(export.root):
        packages = {path.name: path for path in export.entries(export.root)}
        for name in sorted(name for name, path in packages.items() if not _is_package(path)):
            export.skip(packages.pop(name), f"not imported: {NEEDS}")
    for package, name in export.choose(packages).items():
        yield _task(export, packages[package], name)
        for verdict in export.entries(find(packages[package], "submissions")):
            for path in export.entries(verdict):
                place = f"{verdict.name}/{path.name}"
                person = Person(place, path.stem, export.label(path), from_file_name=True)
                files = program(export, path, uploads(export, path))
                yield ImportedAttempt(name, (person,), export.label(path), files)


def _is_package(folder: Path) -> bool:
    return any(find(folder, "data", group) for group in _GROUPS)


def _yaml(path: Path | None) -> dict[str, Any]:
    return {key: value for key, value in read_yaml(path).items() if value} if path else {}


def _task(export: Export, package: Path, name: str) -> ImportedTask:
    path = find(package, "problem.yaml")
    problem = validated(_Problem, _yaml(path), path)
    kinds = {word.lower() for word in problem.type + problem.validation}
    if special := sorted(kinds & _NOT_BATCH):
        export.skip(package / "data", f"the tests of {special[0]} problems cannot be run")
        return ImportedTask(name)
    if problem.constants:
        export.note(package, "its constants are not filled in where files have {{name}}")
    data = find(package, "data")
    inherited = _group_settings(data)
    found = [
        test for group in _GROUPS for test in _tests(export, find(data, group), group, inherited)
    ]
    flags = [problem.validator_flags + own for _, own in found]
    usual = max(flags, key=flags.count, default=())
    files = _statement(package) | _included(export, package)
    custom = "custom" in kinds or bool(find(package, "output_validator"))
    if custom and (checker := _checker(export, package)):
        if len(set(flags)) > 1:
            export.note(
                package, f"its tests differ in validator flags; all get {' '.join(usual)!r}"
            )
        settings = _settings(problem, found) | ({"checker_args": list(usual)} if usual else {})
        tests = tuple(test for test, _ in found)
        return ImportedTask(name, tests, settings, files | {"checker.py": checker})
    ways = {own: _comparison(export, package, own) for own in dict.fromkeys([usual, *flags])}
    tests = tuple(
        test if own == usual else replace(test, comparison=_instead(ways[own], ways[usual]))
        for (test, _), own in zip(found, flags, strict=True)
    )
    return ImportedTask(name, tests, _settings(problem, found) | ways[usual], files)


def _instead(own: dict[str, object], usual: dict[str, object]) -> Comparison:
    return Comparison.model_validate({key: 0 for key in usual if key in _TOLERANCES} | own)


def _checker(export: Export, package: Path) -> bytes | None:
    folder = find(package, "output_validator") or find(package, "output_validators")
    paths = list(walk(folder).values()) if folder else []
    if len(paths) == 1 and paths[0].suffix.lower() == ".py":
        with suppress(InputError):
            parse(Source.read(paths[0]).code)
            return read_bytes(paths[0], MAX_SOURCE_BYTES)
    message = "its output validator is not run, so only the answers in .ans files pass"
    export.note(package, f"{message}; one that is a single Python 3 file would be")
    return None


def _included(export: Export, package: Path) -> dict[str, bytes]:
    folder = find(package, "include", "python3") or find(package, "include", "default")
    files = read_files(folder)
    if any(file.path in ("main.py", "__main__.py") for file in files):
        export.note(package, "the included driver is not started; the program runs by itself")
    return {f"files/{file.path}": file.data for file in files}


def _group_settings(folder: Path | None) -> dict[str, Any]:
    path = find(folder, "test_group.yaml") or find(folder, "testdata.yaml")
    return validated(_Group, _yaml(path), path).model_dump(exclude_unset=True)


def _tests(
    export: Export, folder: Path | None, prefix: str, inherited: dict[str, Any]
) -> Iterator[tuple[Case, tuple[str, ...]]]:
    inherited = inherited | _group_settings(folder)
    paths = {path.name.lower(): path for path in sorted(export.entries(folder), key=natural)}
    for name, path in paths.items():
        stem = name.rpartition(".")[0]
        if path.is_dir() and not name.endswith(".files"):
            yield from _tests(export, path, f"{prefix}-{path.name}", inherited)
        elif name.endswith(".in"):
            own = paths.get(f"{stem}.yaml")
            group = validated(_Group, inherited | _yaml(own), own)
            try:
                if f"{stem}.ans" not in paths:
                    raise InputError("it has no .ans file")
                texts = read_text(path), read_text(paths[f"{stem}.ans"])
                files = read_files(paths.get(f"{stem}.files"))
            except InputError as error:
                export.skip(path, error)
            else:
                test = Case(folder_name(f"{prefix}-{path.stem}"), Kind.INPUT, *texts)
                test = replace(test, args=group.args, files=files)
                yield test, group.output_validator_flags + group.output_validator_args
        elif name.endswith(".ans") and f"{stem}.in" not in paths:
            export.skip(path, "it has no .in file")


def _settings(problem: _Problem, found: list[tuple[Case, tuple[str, ...]]]) -> dict[str, object]:
    names = problem.name if isinstance(problem.name, dict) else {"en": problem.name}
    settings = {
        "title": names.get("en") or next(iter(names.values()), ""),
        "hidden": ["secret-*"] if any(t.name.startswith("secret-") for t, _ in found) else None,
        "time_limit": problem.limits.time_limit,
        "memory_limit": problem.limits.memory,
    }
    return {key: value for key, value in settings.items() if value}


def _comparison(export: Export, package: Path, flags: tuple[str, ...]) -> dict[str, object]:
    tolerances, rest = {}, set()
    words = iter(flags)
    for word in words:
        if word in _TOLERANCES:
            tolerances[word] = _number(next(words, ""), f"{package}: {word}")
        else:
            rest.add(word)
    if unknown := sorted(rest - {"case_sensitive", "space_change_sensitive"}):
        export.note(package, f"validator flags that have no effect here: {' '.join(unknown)}")
    spaced = "space_change_sensitive" in rest
    if spaced and "float_tolerance" in tolerances:  # by itself, it would ignore spacing
        tolerances = dict.fromkeys(_TOLERANCES[1:], tolerances["float_tolerance"])
    compare = "exact" if spaced else "tokens"
    return {"compare": compare, "ignore_case": "case_sensitive" not in rest, **tolerances}


def _number(text: str, where: str) -> float:
    try:
        return float(text)
    except ValueError as error:
        raise InputError(f"{where} needs a number such as 1e-6, not {text!r}") from error


def _statement(package: Path) -> dict[str, bytes]:
    folder = find(package, "statement") or find(package, "problem_statement")
    path = find(folder, "problem.en.md") or find(folder, "problem.md")
    return {"statement.md": read_text(path).encode()} if path else {}
