"""An assignment as a student or an instructor may see it."""

from dataclasses import dataclass
from typing import Any

from unknot.course.assignment import Assignment, Case, Kind
from unknot.course.release import Limit


@dataclass(frozen=True)
class Listed:
    name: str
    title: str = ""
    release: str | None = None
    before_release: Limit = Limit.RULES
    limit: Limit = Limit.NOTHING
    """What the caller gets now."""
    problem: str | None = None
    """Why it cannot be used. Only staff see such an assignment."""


@dataclass(frozen=True)
class ShownTest:
    name: str
    kind: Kind
    input: str | None
    call: str | None
    """Also the code of any other kind of test."""
    output: str
    hidden: bool
    plain: bool
    """It has nothing more than is shown here, so `PUT` can write it again."""


@dataclass(frozen=True)
class Shown(Listed):
    statement: str = ""
    starter: str = ""
    tests: tuple[ShownTest, ...] = ()
    hidden_tests: int = 0
    settings: dict[str, Any] | None = None
    reference: str | None = None
    prelude: str | None = None


def listed(name: str, found: Assignment | str, staff: bool) -> Listed:
    if isinstance(found, str):
        return Listed(name, problem=found)
    settings = found.settings
    release = settings.release.isoformat() if settings.release else None
    limit = Limit.EVERYTHING if staff else settings.limit()
    return Listed(name, settings.title, release, settings.before_release, limit)


def shown(name: str, found: Assignment | str, staff: bool) -> Shown:
    heading = vars(listed(name, found, staff))
    if isinstance(found, str):
        return Shown(**heading)
    return Shown(
        **heading,
        statement=found.statement,
        starter=found.starter,
        tests=tuple(_test(test) for test in found.tests if staff or not test.hidden),
        hidden_tests=sum(test.hidden for test in found.tests),
        settings=found.settings.model_dump(mode="json") if staff else None,
        reference=found.reference if staff else None,
        prelude=found.prelude if staff else None,
    )


def _test(test: Case) -> ShownTest:
    stdin, call = (test.given, None) if test.kind is Kind.INPUT else (None, test.given)
    return ShownTest(test.name, test.kind, stdin, call, test.expected, test.hidden, is_plain(test))


def is_plain(test: Case) -> bool:
    bare = Case(test.name, test.kind, test.given, test.expected, test.hidden)
    return test.kind in (Kind.INPUT, Kind.CALL) and test == bare
