"""Project CodeNet: `data/PROBLEM/Python/ID.py`, with authors in `metadata/PROBLEM.csv`."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from unknot.core.errors import InputError
from unknot.core.files import read_text
from unknot.core.tables import Column, TableRow, read_table, whole_number
from unknot.core.times import day_comes_first, parse_time
from unknot.course.assignment import Case, Kind
from unknot.importers.export import Export, entries, exact, find
from unknot.importers.names import fold
from unknot.importers.programs import program, uploads
from unknot.importers.records import ImportedAttempt, ImportedTask, Person
from unknot.importers.spool import Spool

NEEDS = "it needs a data folder, and a metadata folder of CSV files"
_LEAST_MEMORY = 32
_PROBLEM_COLUMNS = (
    Column("id", ("problem_id",), required=True),
    Column("name", ("title",)),
    Column("time_limit"),
    Column("memory_limit"),
)
_SUBMISSION_COLUMNS = (
    Column("submission_id", required=True, is_id=True),
    Column("user_id", ("user",), required=True, is_id=True),
    Column("date", ("timestamp",), required=True),
    Column("language", ("original_language",)),
)


def recognises(folder: Path) -> bool:
    tables = entries(find(folder, "metadata"))
    return bool(find(folder, "data")) and any(path.suffix.lower() == ".csv" for path in tables)


def read(export: Export) -> Iterator[ImportedAttempt | ImportedTask]:
    data = find(export.root, "data")
    problems = {path.name: path for path in export.entries(data) if path.is_dir()}
    listing = find(export.root, "metadata", "problem_list.csv")
    listed = read_table(listing, _PROBLEM_COLUMNS) if listing else ()
    about = {row.cells["id"].lower(): row for row in listed}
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
            settings = _settings(about.get(problem.lower(), TableRow("", {})))
            yield ImportedTask(name, _sample(export, problem), settings)
            yield from _attempts(export, name, python, table)


def _settings(problem: TableRow) -> dict[str, object]:
    row, where = problem.cells, problem.where
    settings: dict[str, object] = {"title": row["name"]} if row.get("name") else {}
    if time := whole_number(row.get("time_limit") or "0", f"{where}: time_limit"):
        settings["time_limit"] = time / 1000
    if memory := whole_number(row.get("memory_limit") or "0", f"{where}: memory_limit"):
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


def _is_python(row: TableRow) -> bool:
    return fold(row.cells.get("language") or "python").startswith("python")


def _attempts(export: Export, name: str, python: Path, table: Path) -> Iterator[ImportedAttempt]:
    day_first = day_comes_first(row.cells["date"] for row in read_table(table, _SUBMISSION_COLUMNS))
    with Spool[TableRow | str]() as spool:
        for row in read_table(table, _SUBMISSION_COLUMNS):
            if _is_python(row) or exact(python, f"{row.cells['submission_id']}.py"):
                spool.add(row.cells["submission_id"].lower(), row)
        for path in export.entries(python):
            spool.add(path.stem.lower(), path.name)
        for group in spool.groups():
            rows = [item for item in group if isinstance(item, TableRow)]
            files = [python / item for item in group if isinstance(item, str)]
            if not files:
                export.skip(table, f"{rows[0].cells['submission_id']!r} is listed, but has no file")
            for file in files:
                yield from _attempt(export, name, file, rows, day_first)


def _attempt(
    export: Export, name: str, file: Path, rows: list[TableRow], day_first: bool | None
) -> Iterator[ImportedAttempt]:
    if len({(row.cells["user_id"], row.cells["date"]) for row in rows}) > 1:
        raise InputError(f"{rows[1].where}: {file.stem} is listed twice, with other values")
    if not rows or not (user := rows[0].cells["user_id"]):
        export.skip(file, "the problem's metadata names no user for it")
        return
    files = program(export, file, uploads(export, file))
    when = _seconds(rows[0].cells["date"], f"{rows[0].where}: date", day_first)
    yield ImportedAttempt(
        name, (Person(user.lower(), number=user),), export.label(file), files, when
    )


def _seconds(date: str, where: str, day_first: bool | None) -> float:
    """CodeNet gives seconds since 1970, which a spreadsheet's user may have turned into dates."""
    with suppress(InputError):
        return whole_number(date, where)
    return parse_time(date, where, day_first=day_first).timestamp()
