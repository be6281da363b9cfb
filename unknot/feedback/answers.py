"""The answers to a course's imported work, kept in the course so that they can be reviewed."""

import json
from collections import defaultdict
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from unknot.core.errors import InputError
from unknot.core.source import Source
from unknot.course.folder import assignment_folders, folder_submissions, submissions
from unknot.course.listing import natural
from unknot.eval.programs import source_digest
from unknot.eval.results import Row
from unknot.eval.tasks import LENDERS
from unknot.eval.teaching import StudentWork
from unknot.eval.works import answer_in
from unknot.feedback.storage import CourseDatabase
from unknot.peers.consent import among, opted_out
from unknot.peers.identities import plain

_DATABASE = CourseDatabase(
    "answers.sqlite",
    version=1,
    schema="""CREATE TABLE IF NOT EXISTS answers (
        assignment TEXT, program TEXT, sha256 TEXT NOT NULL, key TEXT NOT NULL, row TEXT NOT NULL,
        PRIMARY KEY (assignment, program))""",
)


@dataclass(frozen=True)
class SavedAnswers:
    """A program is named by its path in the assignment's folder. Names are stored as JSON, since
    a file's name need not be valid text."""

    course: Path

    def keys(self, assignment: str) -> dict[str, str]:
        """For each program, a digest of all that its answer depends on."""
        query = "SELECT program, key FROM answers WHERE assignment = ?"
        with _DATABASE.reading(self.course) as db:
            return {json.loads(p): key for p, key in db.execute(query, [json.dumps(assignment)])}

    def save(self, assignment: str, program: str, source: Source, key: str, row: Row) -> None:
        cells = json.dumps(assignment), json.dumps(program), source_digest(source), key
        with _DATABASE.writing(self.course) as db:
            if (self.course / assignment / program).exists():  # or its author was just deleted
                db.execute("REPLACE INTO answers VALUES (?, ?, ?, ?, ?)", (*cells, json.dumps(row)))

    def drop(self, assignment: str, programs: Collection[str]) -> None:
        if programs:
            names = [(json.dumps(assignment), json.dumps(program)) for program in programs]
            with _DATABASE.writing(self.course) as db:
                db.executemany("DELETE FROM answers WHERE assignment = ? AND program = ?", names)

    def forget(self, authors: Collection[str]) -> int:
        """Deletes their answers, and classmates' answers that drew on their code."""
        if not _DATABASE.path(self.course).exists():
            return 0
        gone = 0
        with _DATABASE.writing(self.course) as db:
            for (number,) in db.execute("SELECT rowid FROM answers").fetchall():
                query = "SELECT program, row FROM answers WHERE rowid = ?"
                program, row = map(json.loads, db.execute(query, [number]).fetchone())
                if among([_author(program), *row.get(LENDERS, ())], authors):
                    gone += db.execute("DELETE FROM answers WHERE rowid = ?", [number]).rowcount
        return gone

    def rows(self, assignment: str) -> list[tuple[str, str, str]]:
        query = "SELECT program, sha256, row FROM answers WHERE assignment = ? ORDER BY program"
        with _DATABASE.reading(self.course) as db:
            return db.execute(query, [json.dumps(assignment)]).fetchall()


def saved_work(course: Path, assignment: str | None = None) -> Iterator[StudentWork]:
    """Those answers that still hold. It runs nothing.

    An answer no longer holds once its program has changed or has a later attempt, or once a
    classmate whose code it drew on has opted out.
    """
    left_out = set(map(plain, opted_out(course)))
    for folder in assignment_folders(course) if assignment is None else [course / assignment]:
        rows = SavedAnswers(course).rows(folder.name)
        latest = latest_attempts(folder) if rows else {}
        for name, sha256, text in rows:
            program, row = json.loads(name), json.loads(text)
            author, path = _author(program), folder / program
            is_lent = left_out.isdisjoint(map(plain, row.get(LENDERS, ())))
            if is_lent and author in latest and path.is_relative_to(latest[author]):
                with suppress(InputError):
                    if source_digest(source := Source.read(path)) == sha256:
                        answer = answer_in(row, source)
                        yield StudentWork(folder.name, author, source, answer, program)


def latest_attempts(assignment: Path) -> dict[str, Path]:
    """Each author's last file, or folder of modules."""
    attempts = defaultdict(list)
    for path in (*submissions(assignment), *folder_submissions(assignment)):
        attempts[path.parent.name].append(path)
    return {
        author: max(paths, key=lambda path: natural(path.name.removesuffix(".py")))
        for author, paths in attempts.items()
    }


def imported_authors(course: Path) -> dict[str, list[str]]:
    """By assignment, for those that have any."""
    found = {folder.name: [*latest_attempts(folder)] for folder in assignment_folders(course)}
    return {name: authors for name, authors in found.items() if authors}


def _author(program: str) -> str:
    return Path(program).parts[1]
