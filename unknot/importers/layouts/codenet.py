"""Project CodeNet: `data/PROBLEM/Python/ID.py`, with authors in `metadata/PROBLEM.csv`."""

from collections.abc import Iterator
from pathlib import Path

from unknot.core.errors import InputError
from unknot.core.files import read_text
from unknot.course.assignment import Case, Kind
from unknot.importers.export import Export, entries, exact, find
from unknot.importers.formats import read_rows, whole_number
from unknot.importers.names import fold
from unknot.importers.programs import program, uploads
from unknot.importers.records import Attempt, Person, Task
from unknot.importers.spool import Spool

NEEDS = "it needs a data folder, and a metadata folder of CSV files"
_LEAST_MEMORY = 32


def recognises(folder: Path) -> bool:
    tables = entries(find(folder, "metadata"))
    return bool(find(folder, "data")) and any(path.suffix.lower() == ".csv" for path in tables)


def read(export: Export) -> Iterator[Attempt | Task]:
    data = find(export.root, "data")
    problems = {path.name: path for path in export.entries(data) if path.is_dir()}
    listing = find(export.root, "metadata", "problem_list.csv")
    about = (
        {row["id"].lower(): (at, row) for at, row in read_rows(listing, "id")} if listing else {}
    )
    for problem, name in export.choose(problems).items():
        python = find(problems[problem], "Python")
        table = find(export.root, "metadata", f"{problem}.csv")
        for other in sorted(set(entries(problems[problem])) - {python}):
            export.skip(other, "not Python")
        if python and not table:
            export.skip(python, f"there is no metadata/{problem}.csv to say who wrote what")
        if python and table:
            if listing and problem.lower() not in about:
                export.note(listing, f"does not list {problem}, which gets the default limits")
            settings = _settings(*about.get(problem.lower(), ("", {})))
            yield Task(name, _sample(export, problem), settings)
            yield from _attempts(export, name, python, table)


def _settings(where: str, row: dict[str, str]) -> dict[str, object]:
    settings: dict[str, object] = {"title": row["name"]} if row.get("name") else {}
    if time := whole_number(row.get("timelimit") or "0", f"{where}: time_limit"):
        settings["time_limit"] = time / 1000
    if memory := whole_number(row.get("memorylimit") or "0", f"{where}: memory_limit"):
        settings["memory_limit"] = max(_LEAST_MEMORY, memory // 1024)
    return settings


def _sample(export: Export, problem: str) -> tuple[Case, ...]:
    folder = find(export.root, "derived", "input_output", "data", problem)
    given, expected = find(folder, "input.txt"), find(folder, "output.txt")
    if not (folder and given and expected):
        return ()
    try:
        return (Case("01", Kind.INPUT, read_text(given), read_text(expected)),)
    except InputError as error:
        export.skip(folder, error)
        return ()


def _is_python(row: dict[str, str]) -> bool:
    return fold(row.get("language", "")) in ("", "python")


def _attempts(export: Export, name: str, python: Path, table: Path) -> Iterator[Attempt]:
    with Spool[tuple[str, dict[str, str]] | str]() as spool:
        for where, row in read_rows(table, "submission_id", "user_id", "date"):
            if _is_python(row) or exact(python, f"{row['submissionid']}.py"):
                spool.add(row["submissionid"].lower(), (where, row))
        for path in export.entries(python):
            spool.add(path.stem.lower(), path.name)
        for group in spool.groups():
            rows = [item for item in group if not isinstance(item, str)]
            files = [python / item for item in group if isinstance(item, str)]
            if not files:
                export.skip(table, f"{rows[0][1]['submissionid']!r} is listed, but has no file")
            for file in files:
                yield from _attempt(export, name, file, rows)


def _attempt(
    export: Export, name: str, file: Path, rows: list[tuple[str, dict[str, str]]]
) -> Iterator[Attempt]:
    if len({(row["userid"], row["date"]) for _, row in rows}) > 1:
        raise InputError(f"{rows[1][0]}: {file.stem} is listed twice, with other values")
    if not rows or not rows[0][1]["userid"]:
        export.skip(file, "the problem's metadata names no user for it")
        return
    where, row = rows[0]
    person = Person(row["userid"].lower(), number=row["userid"])
    files = program(export, file, uploads(export, file))
    when = whole_number(row["date"], f"{where}: date")
    yield Attempt(name, (person,), export.label(file), files, when)
