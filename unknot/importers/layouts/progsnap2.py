"""ProgSnap2: events in `MainTable.csv`, and the code that they point to in `CodeStates/`."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from datetime import UTC, timedelta, timezone, tzinfo
from functools import cache, partial
from pathlib import Path, PurePosixPath

from unknot.core.errors import InputError
from unknot.core.tables import Column, TableRow, read_table, whole_number
from unknot.core.times import day_comes_first, parse_time
from unknot.importers.export import Export, entries, exact, find
from unknot.importers.names import fold
from unknot.importers.programs import Upload, program, uploads
from unknot.importers.records import ImportedAttempt, Person
from unknot.importers.spool import Spool

_TABLE = "MainTable.csv"
NEEDS = f"it has no {_TABLE}"
_COLUMNS = (
    Column("SubjectID", ("Subject", "StudentID", "UserID"), required=True, is_id=True),
    Column("EventType", required=True),
    Column("CodeStateID", required=True, is_id=True),
    Column("AssignmentID", ("Assignment",), is_id=True),
    Column("ProblemID", ("Problem",), is_id=True),
    Column("Order"),
    Column("ServerTimestamp", ("ServerTime", "Timestamp", "DateTime", "Time", "Date")),
    Column("ServerTimezone", ("Timezone",)),
    Column("ClientTimestamp", ("ClientTime",)),
    Column("ClientTimezone"),
)
_METADATA_COLUMNS = (Column("Property", required=True), Column("Value", required=True))
_STATE_COLUMNS = (
    Column("CodeStateID", ("ID",), required=True, is_id=True),
    Column("Code", required=True, verbatim=True),
    Column("CodeStateSection"),
)
_TIMES = ("ServerTimestamp", "ClientTimestamp")
# What tools write for a missing value. Taken for an id, it would make one student of many.
_NO_ID = ("", "UNKNOWN", "NA", "N/A", "#N/A", "NaN", "NULL", "null", "None")
# The first of these that an assignment has marks its attempts.
_ATTEMPT_EVENTS = ("submit", "runprogram", "runtest", "compile", "filesave")


@dataclass(frozen=True)
class _SnapEvent:
    assignment: str
    subject: str
    state: str
    order: int | None
    time: float | None
    submitted: bool


def recognises(folder: Path) -> bool:
    return find(folder, _TABLE) is not None


def read(export: Export) -> Iterator[ImportedAttempt]:
    table = find(export.root, _TABLE) or export.root / _TABLE
    states = find(export.root, "CodeStates")
    if not states:
        raise InputError(f"there is no CodeStates folder beside {table}")
    with Spool[_SnapEvent]() as events, Spool[tuple[str, str]]() as tabled:
        _load_states(export, states, tabled)
        spellings: defaultdict[str, set[str]] = defaultdict(set)
        for event in _events(export, table):
            events.add((event.assignment, event.subject), event)
            spellings[fold(event.subject)].add(event.subject)
        for alike in (sorted(each) for each in spellings.values() if len(each) > 1):
            export.note(table, f"the SubjectIDs {alike} look alike, and count as separate students")
        for group in events.groups():
            before = None
            for event, when in _in_order(group, partial(export.note, table)):
                origin = f"CodeStates/{event.state}"
                if not (found := list(_uploads(export, states, tabled, event.state))):
                    export.skip(origin, f"{_TABLE} names this code state, but it has no code")
                    continue
                files = program(export, origin, found)
                if event.submitted or files != before:  # running again is no new attempt
                    person = Person(event.subject, number=event.subject)
                    yield ImportedAttempt(event.assignment, (person,), origin, files, when)
                before = files


def _load_states(export: Export, states: Path, tabled: Spool[tuple[str, str]]) -> None:
    metadata = find(export.root, "DatasetMetadata.csv")
    for row in read_table(metadata, _METADATA_COLUMNS) if metadata else ():
        if [*map(fold, row.cells.values())] == ["codestaterepresentation", "git"]:
            raise InputError(f"{metadata}: code states in Git are not read; use Table or Directory")
    for path in entries(states):
        if path.name.lower() in ("codestates.csv", "codestate.csv"):
            for row in read_table(path, _STATE_COLUMNS):
                state, code = row.cells["CodeStateID"], row.cells["Code"]
                name, known = row.cells.get("CodeStateSection", ""), dict(tabled.get(state))
                if known.get(name, code) != code:
                    raise InputError(f"{row.where}: {state!r} is listed twice, with other code")
                if name not in known:
                    tabled.add(state, (name, code))


def _uploads(
    export: Export, states: Path, tabled: Spool[tuple[str, str]], state: str
) -> Iterator[Upload]:
    if folder := exact(states, *state.split("/")):
        yield from uploads(export, folder)
    for name, code in tabled.get(state):
        file = PurePosixPath(PurePosixPath(name.replace("\\", "/")).name.lstrip(".") or "main")
        data = code.replace("\r\n", "\n").encode()
        file = file.with_suffix(file.suffix or ".py")
        yield Upload(file, f"CodeStates/{state}", partial(bytes, data))


def _events(export: Export, table: Path) -> Iterator[_SnapEvent]:
    marks = _attempt_kinds(export, table)
    names = export.choose(marks)
    times = (row.cells.get(name, "") for row in read_table(table, _COLUMNS) for name in _TIMES)
    day_first = cache(partial(day_comes_first, times))  # another pass, so only if a date needs it
    for row in read_table(table, _COLUMNS):
        cells, problem = row.cells, _problem(row.cells)
        if problem not in names or fold(cells["EventType"]) != marks[problem]:
            continue
        subject, state = cells["SubjectID"], cells["CodeStateID"]
        if subject in _NO_ID or not state:
            export.skip(table, f"{row.where}: the event has no SubjectID or no CodeStateID")
            continue
        order = whole_number(cells["Order"], f"{row.where}: Order") if cells.get("Order") else None
        time, submitted = _time(row, day_first), marks[problem] == "submit"
        yield _SnapEvent(names[problem], subject, state, order, time, submitted)


def _attempt_kinds(export: Export, table: Path) -> dict[str, str]:
    """For each problem, the type of event that marks an attempt."""
    kinds: defaultdict[str, Counter[str]] = defaultdict(Counter)
    ordered = False
    for row in read_table(table, _COLUMNS):
        kinds[_problem(row.cells)][fold(row.cells["EventType"])] += 1
        ordered = ordered or any(map(row.cells.get, ("Order", *_TIMES)))
    if not ordered:
        export.note(table, "has no Order or ServerTimestamp, so attempts are in the order of rows")
    marks = {
        problem: kind
        for problem, found in kinds.items()
        if (kind := next((kind for kind in _ATTEMPT_EVENTS if kind in found), None))
    }
    others: Counter[str] = Counter()
    for problem, found in kinds.items():
        others.update({kind: count for kind, count in found.items() if kind != marks.get(problem)})
    for kind, count in sorted(others.items()):
        export.skip(table, f"events of type {kind!r}, which are not attempts: {count}")
    return marks


def _problem(cells: Mapping[str, str]) -> str:
    return "-".join(filter(None, (cells.get("AssignmentID"), cells.get("ProblemID"))))


def _time(row: TableRow, day_first: Callable[[], bool | None]) -> float | None:
    for name in _TIMES:
        if text := row.cells.get(name):
            zone = _zone(row.cells.get(name.replace("stamp", "zone"), ""))
            order = None if text[:4].isdigit() else day_first()
            return parse_time(text, f"{row.where}: {name}", day_first=order, zone=zone).timestamp()
    return None


def _zone(text: str) -> tzinfo:
    """An offset such as -0500, of which a spreadsheet makes -500."""
    if not (offset := re.fullmatch(r"([+-])([01]?\d)(?::?([0-5]\d))?", text)):
        return UTC
    ahead = timedelta(hours=int(offset[2]), minutes=int(offset[3] or 0))
    return timezone(ahead if offset[1] == "+" else -ahead)


def _in_order(
    events: list[_SnapEvent], note: Callable[[str], None]
) -> Iterator[tuple[_SnapEvent, float | None]]:
    """`Order` outranks the clock, but only the clock means the same in the next export."""
    ordered = all(event.order is not None for event in events)
    timed = all(event.time is not None for event in events)
    if ordered or timed:
        events.sort(key=lambda event: ((event.order if ordered else 0), event.time or 0))
    elif any((event.order, event.time) != (None, None) for event in events):
        why = f"some events of {events[0].subject!r} have no Order or no time"
        note(f"{why}, so their attempts are in the order of the rows")
    latest = float("-inf")
    for position, event in enumerate(events):
        latest = max(latest, (event.time if timed else event.order if ordered else position) or 0)
        yield event, latest
