"""Canvas: `name[_LATE]_USERID_FILEID_original.py`, where a resubmission adds `-1`, `-2`."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path, PurePosixPath

from unknot.importers.export import Export, some_entries
from unknot.importers.programs import SUFFIXES, handed_in, uploads
from unknot.importers.records import ImportedAttempt, Person
from unknot.importers.spool import Spool

_NAME = re.compile(
    r"(?:(?P<name>.*?)_)??(?:LATE_)?(?P<user>[0-9]+|anon_[a-z0-9]{5})_"
    r"(?:(?P<file>[0-9]{1,18})_(?P<original>.+)|(?:text|link)\.html)",
    re.I,
)


def recognises(folder: Path) -> bool:
    paths = some_entries(folder)
    found = [match for path in paths if path.is_file() and (match := _NAME.fullmatch(path.name))]
    # In `ann_2024_01_lab.py` and `ben_2024_01_lab.py`, 2024 is no user's id.
    users = {match["user"] for match in found}
    people = {(match["user"], (match["name"] or "").lower()) for match in found}
    return 2 * len(found) >= len(paths) > 0 and len(people) == len(users)


def read(export: Export) -> Iterator[ImportedAttempt]:
    with Spool[str]() as spool:
        for path in export.entries(export.root):
            match = _NAME.fullmatch(path.name)
            if not match:
                export.skip(path, "not named as Canvas names a submission")
            elif not match["file"] or path.suffix.lower() not in (*SUFFIXES, ".zip"):
                export.skip(path, "not a Python file, a notebook or a zip")
            else:
                spool.add(match["user"], path.name)
        numbered = _numbered_by_students(export, map(_oldest_first, spool.groups()))
        for names in spool.groups():
            yield from _attempts(export, _oldest_first(names), numbered)


def _oldest_first(names: list[str]) -> list[re.Match[str]]:
    """File ids grow with time."""
    matches = filter(None, map(_NAME.fullmatch, names))
    return sorted(matches, key=lambda m: (int(m["file"]), len(m["original"]), m["original"]))


def _split(name: str) -> tuple[str, str]:
    """`problem` and `-2` for `problem-2.py`, for `problem-2-1.py` and for `problem-2 (1).py`."""
    stem = PurePosixPath(name).stem
    base = re.sub(r"(?<=.)(-[0-9]+| ?\([0-9]+\))+$", "", stem)
    number = re.match(r"-[0-9]+", stem[len(base) :])
    return base, number[0] if number else ""


def _numbered_by_students(export: Export, students: Iterable[list[re.Match[str]]]) -> set[str]:
    """The names whose number is the students' own, as in `problem-1.py` and `problem-2.py`.

    Canvas numbers a file only if its plain name is taken. So the number is not Canvas's if more
    students hand in several numbers without the plain name than hand in the plain name.
    """
    votes: Counter[str] = Counter()
    for files in students:
        numbers = defaultdict(set)
        for base, number in (_split(file["original"].lower()) for file in files):
            numbers[base].add(number)
        votes.subtract(base for base, own in numbers.items() if "" in own)
        votes.update(base for base, own in numbers.items() if "" not in own and len(own) > 1)
    base, number = _split((export.pattern or "").lower())
    return {*+votes, base} if number else {*+votes}


def _rounds(files: list[re.Match[str]], numbered: set[str]) -> Iterator[dict[str, re.Match[str]]]:
    """Each attempt's files by name. A name that comes again starts the next attempt, and the
    files that were not handed in again stay."""
    latest: dict[str, tuple[str, re.Match[str]]] = {}
    in_round: set[str] = set()
    for file in files:
        base, number = _split(file["original"])
        stem = base + number if base.lower() in numbered else base
        if stem.lower() in in_round:
            yield dict(latest.values())
            in_round.clear()
        in_round.add(stem.lower())
        latest[stem.lower()] = stem + PurePosixPath(file["original"]).suffix, file
    yield dict(latest.values())


def _attempts(
    export: Export, files: list[re.Match[str]], numbered: set[str]
) -> Iterator[ImportedAttempt]:
    person = Person(files[-1]["user"], files[-1]["name"] or "", files[-1]["user"])
    before = None
    for named in _rounds(files, numbered):
        last = max(named.values(), key=files.index)
        found = [
            upload
            for name, file in named.items()
            for upload in uploads(export, export.root / file.string, name)
        ]
        code, places = handed_in(export, last.string, found)
        if code != before or not export.pattern:  # otherwise only another file has changed
            given = last.string, code, int(last["file"]), last.string, places
            yield ImportedAttempt(export.only_assignment, (person,), *given)
        before = code
