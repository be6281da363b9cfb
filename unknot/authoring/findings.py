"""What `unknot check` finds."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum

_MOST_LISTED = 5


class Severity(StrEnum):
    ERROR = "error"
    """Students would get wrong verdicts or no suggestions."""
    WARNING = "warning"
    """It may be meant."""


@dataclass(frozen=True)
class Flaw:
    severity: Severity
    name: str
    """Stable, for scripts."""
    problem: str
    cure: str


def error(name: str, problem: str, cure: str) -> Flaw:
    return Flaw(Severity.ERROR, name, problem, cure)


def warning(name: str, problem: str, cure: str) -> Flaw:
    return Flaw(Severity.WARNING, name, problem, cure)


def listed(items: Iterable[object], between: str = ", ") -> str:
    every = list(map(str, items))
    more = [f"and {len(every) - _MOST_LISTED} more"] if len(every) > _MOST_LISTED else []
    return between.join([*every[:_MOST_LISTED], *more])
