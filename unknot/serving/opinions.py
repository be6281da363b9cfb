"""What students have said of their suggestions. It outlasts their jobs, and holds no code."""

from collections import Counter, defaultdict
from enum import StrEnum

from sqlalchemy import select

from unknot.serving.store.database import Database
from unknot.serving.store.tables import opinions


class Mark(StrEnum):
    HELPFUL = "helpful"
    UNCLEAR = "unclear"
    WRONG = "wrong"


class Opinions:
    """`where` names some of `course`, `assignment`, `user` and `suggestion`."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def give(self, mark: Mark | None, lesson: str, **where: str) -> None:
        """It takes the place of their earlier mark. None takes that back."""
        with self._database.writing() as connection:
            connection.execute(opinions.delete().filter_by(**where))
            if mark:
                connection.execute(opinions.insert(), where | {"lesson": lesson, "mark": mark})

    def marks(self, **where: str) -> dict[tuple[str, str], Mark]:
        """By user and suggestion."""
        rows = self._database.rows(select(opinions).filter_by(**where))
        return {(row.user, row.suggestion): Mark(row.mark) for row in rows}

    def by_lesson(self, **where: str) -> dict[str, Counter[Mark]]:
        found = defaultdict[str, Counter[Mark]](Counter)
        for row in self._database.rows(select(opinions).filter_by(**where)):
            found[row.lesson][Mark(row.mark)] += 1
        return dict(found)

    def forget(self, **where: str) -> None:
        self._database.change(opinions.delete().filter_by(**where))
