"""ProgSnap2: events in `MainTable.csv`, and the code that they point to in `CodeStates/`."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath

from unknot.core.errors import InputError
from unknot.importers.export import Export, entries, exact, find
from unknot.importers.formats import read_rows, timestamp, whole_number
from unknot.importers.names import fold
from unknot.importers.programs import Upload, program, uploads
from unknot.importers.records import Attempt, Person
from unknot.importers.spool import Spool

_TABLE = "MainTable.csv"
NEEDS = f"it has no {_TABLE}"
_COLUMNS = ("SubjectID", "EventType", "CodeStateID")
# The first of these that an assignment has marks its attempts.
_ATTEMPT_EVENTS = ("submit", "runprogram", "runtest", "compile", "filesave")


@dataclass(frozen=True)
class _Event:
    assignment: str
    subject: str
    state: str
    order: int | None
    time: float | None
    submitted: bool


def recognises(folder: Path) -> bool:
    return find(folder, _TABLE) is not None


def read(export: Export) -> Iterator[Attempt]:
    table = find(export.root, _TABLE) or export.root / _TABLE
    states = find(export.root, "CodeStates")
    if not states:
        raise InputError(f"there is no CodeStates folder beside {table}")
    with Spool[_Event]() as events, Spool[tuple[str, str]]() as tabled:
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
                    yield Attempt(event.assignment, (person,), origin, files, when)
                before = files


def _load_states(export: Export, states: Path, tabled: Spool[tuple[str, str]]) -> None:
    metadata = find(export.root, "DatasetMetadata.csv")
    for _, row in read_rows(metadata, "Property", "Value") if metadata else ():
        if (row["property"].lower(), row["value"].lower()) == ("codestaterepresentation", "git"):
            raise InputError(f"{metadata}: code states in Git are not read; use Table or Directory")
    for path in entries(states):
        if path.name.lower() in ("codestates.csv", "codestate.csv"):
            for where, row in read_rows(path, "CodeStateID", "Code"):
                state, name = row["codestateid"], row.get("codestatesection", "")
                known = dict(tabled.get(state))
                if known.get(name, row["code"]) != row["code"]:
                    raise InputError(f"{where}: {state!r} is listed twice, with other code")
                if name not in known:
                    tabled.add(state, (name, row["code"]))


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


def _events(export: Export, table: Path) -> Iterator[_Event]:
    kinds: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for _, row in read_rows(table, *_COLUMNS):
        kinds[_problem(row)][fold(row["eventtype"])] += 1
    marks = {
        problem: kind
        for problem, found in kinds.items()
        if (kind := next((kind for kind in _ATTEMPT_EVENTS if kind in found), None))
    }
    names = export.choose(marks)
    others: Counter[str] = Counter()
    for problem, found in kinds.items():
        others.update({kind: count for kind, count in found.items() if kind != marks.get(problem)})
    for kind, count in sorted(others.items()):
        export.skip(table, f"events of type {kind!r}, which are not attempts: {count}")
    for where, row in read_rows(table, *_COLUMNS):
        problem = _problem(row)
        if problem not in names or fold(row["eventtype"]) != marks[problem]:
            continue
        if not (row["subjectid"] and row["codestateid"]):
            export.skip(table, f"{where}: the event has no SubjectID or no CodeStateID")
            continue
        order = whole_number(row["order"], f"{where}: Order") if row.get("order") else None
        subject, state, submitted = row["subjectid"], row["codestateid"], marks[problem] == "submit"
        yield _Event(names[problem], subject, state, order, _time(row, where), submitted)


def _problem(row: dict[str, str]) -> str:
    return "-".join(filter(None, (row.get("assignmentid"), row.get("problemid"))))


def _time(row: dict[str, str], where: str) -> float | None:
    for side in ("server", "client"):
        if text := row.get(f"{side}timestamp"):
            zone = row.get(f"{side}timezone", "")
            zoned = re.search(r"(Z|[+-]\d\d:?\d\d)$", text) or not re.fullmatch(r"[+-][\d:]+", zone)
            return timestamp(text if zoned else text + zone, f"{where}: {side.title()}Timestamp")
    return None


def _in_order(
    events: list[_Event], note: Callable[[str], None]
) -> Iterator[tuple[_Event, float | None]]:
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
