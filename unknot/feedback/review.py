"""What staff have decided about suggestions. The server and `unknot feedback` both follow it."""

import json
import time
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path

from unknot.core.errors import InputError, LimitError
from unknot.course.lessons import MAX_WORDING
from unknot.feedback.items import AdviceItem
from unknot.feedback.storage import CourseDatabase
from unknot.peers.identities import plain

_DATABASE = CourseDatabase(
    "review.sqlite",
    version=1,
    # A decision on a whole lesson has no owner, and the lesson's name as its subject.
    schema="""CREATE TABLE IF NOT EXISTS decisions (
        assignment TEXT, owner TEXT, subject TEXT,
        state TEXT NOT NULL, text TEXT NOT NULL, reviewer TEXT NOT NULL, at REAL NOT NULL,
        PRIMARY KEY (assignment, owner, subject))""",
)
_EVERYONE = ""


class ReviewState(StrEnum):
    APPROVED = "approved"
    WITHHELD = "withheld"


@dataclass(frozen=True)
class ReviewDecision:
    state: ReviewState
    text: str = ""
    """What the student reads in place of Unknot's words."""
    by: str = ""
    at: float = 0
    """Seconds since 1970."""


@dataclass(frozen=True)
class Decisions:
    """Those that bear on one student's work on one assignment."""

    by_id: Mapping[str, ReviewDecision] = field(default_factory=dict)
    by_lesson: Mapping[str, ReviewDecision] = field(default_factory=dict)

    def of(self, item: AdviceItem) -> ReviewDecision | None:
        """A suggestion's own decision counts, unless its whole lesson was withheld later."""
        own, group = self.by_id.get(item.id), self.by_lesson.get(item.lesson)
        if not (own and group):
            return own or group
        if group.state is ReviewState.WITHHELD:
            return group if group.at >= own.at else own
        return own if own.text else ReviewDecision(own.state, group.text, own.by, own.at)


@dataclass(frozen=True)
class Review:
    """An owner is a folder in `submissions`, or an account. A state of None undoes a decision."""

    course: Path

    def decide(
        self,
        assignment: str,
        items: Iterable[tuple[str, str]],
        state: ReviewState | None,
        text: str = "",
        by: str = "",
    ) -> None:
        """On suggestions, each given by its owner and its id. All are saved, or none is."""
        subjects = [(plain(owner), subject) for owner, subject in items]
        if any(owner == _EVERYONE for owner, _ in subjects):
            raise InputError("a decision on a suggestion must say whose it is")
        self._save(assignment, subjects, state, text, by)

    def decide_lesson(
        self, assignment: str, lesson: str, state: ReviewState | None, text: str = "", by: str = ""
    ) -> None:
        """On every suggestion with this lesson, also on those that are yet to be made."""
        self._save(assignment, [(_EVERYONE, lesson)], state, text, by)

    def decisions(self, assignment: str, owners: Iterable[str]) -> Decisions:
        """`owners` are one student's names. If those were decided apart, withholding wins."""
        query = """SELECT owner, subject, state, text, reviewer, at FROM decisions
            WHERE assignment = ? AND owner IN (SELECT value FROM json_each(?))
            ORDER BY state = 'withheld', at"""
        names = json.dumps([_EVERYONE, *map(plain, owners)])
        by_id, by_lesson = {}, {}
        with _DATABASE.reading(self.course) as db:
            for owner, subject, state, *details in db.execute(query, (plain(assignment), names)):
                decision = ReviewDecision(ReviewState(state), *details)
                if owner == _EVERYONE:
                    by_lesson[subject] = decision
                else:
                    by_id[subject] = decision
        return Decisions(by_id, by_lesson)

    def forget(self, owners: Collection[str]) -> int:
        """Deletes the decisions on their work, and their names as reviewers."""
        if not _DATABASE.path(self.course).exists():
            return 0
        names = [(name,) for name in map(plain, owners) if name != _EVERYONE]
        with _DATABASE.writing(self.course) as db:
            db.executemany("UPDATE decisions SET reviewer = '' WHERE lower(reviewer) = ?", names)
            return max(0, db.executemany("DELETE FROM decisions WHERE owner = ?", names).rowcount)

    def _save(
        self,
        assignment: str,
        subjects: list[tuple[str, str]],
        state: ReviewState | None,
        text: str,
        by: str,
    ) -> None:
        if len(text := text.strip().encode(errors="replace").decode()) > MAX_WORDING:
            raise LimitError(f"the text is longer than the limit of {MAX_WORDING} characters")
        keys = [(plain(assignment), *subject) for subject in subjects]
        with _DATABASE.writing(self.course) as db:
            if state is None:
                where = "assignment = ? AND owner = ? AND subject = ?"
                db.executemany(f"DELETE FROM decisions WHERE {where}", keys)
                return
            # Later than every other, even if another server's clock is ahead.
            latest = db.execute("SELECT max(at) FROM decisions").fetchone()[0] or 0
            details = ReviewState(state).value, text, by, max(time.time(), latest + 1e-3)
            rows = [(*key, *details) for key in keys]
            db.executemany("REPLACE INTO decisions VALUES (?, ?, ?, ?, ?, ?, ?)", rows)
