"""What a layout finds in an export, and what an import reports."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from unknot.course.assignment import Case


@dataclass(frozen=True)
class Person:
    identity: str
    """What stays the same from one export to the next. The pseudonym is made from it."""
    name: str = ""
    number: str = ""
    email: str = ""
    aliases: tuple[str, ...] = ()
    """Other names and ids to remove from this person's programs."""
    by_name: bool = False
    """The identity is only a name, so `number` tells namesakes in one assignment apart."""
    from_file_name: bool = False
    """The name is only that of a file or a folder."""
    has_namesake: bool = False
    """Somebody else in this export has the same name."""


@dataclass(frozen=True)
class ImportedAttempt:
    assignment: str
    people: tuple[Person, ...]
    origin: str
    files: Mapping[str, bytes]
    when: float | None = None
    """Grows with time, across exports too. Without it, the order of arrival counts."""
    address: str = ""
    """The name under which the course system takes feedback for it."""
    uploads: Mapping[str, tuple[str, str]] = field(default_factory=dict)
    """For each of `files`, its path in the submission and in the export."""


@dataclass(frozen=True)
class ImportedTask:
    """An assignment's own material."""

    assignment: str
    tests: tuple[Case, ...] = ()
    settings: Mapping[str, object] = field(default_factory=dict)
    files: Mapping[str, bytes] = field(default_factory=dict)
    """By their paths in the assignment's folder."""
    in_files: tuple[str, ...] = ()
    """The names of the tests that those files hold."""


@dataclass(frozen=True)
class SkippedItem:
    path: str
    reason: str


@dataclass(frozen=True)
class Note:
    """Something was imported, but not quite as its source has it."""

    path: str
    message: str


@dataclass(frozen=True)
class ImportProgress:
    read: int
    written: int


@dataclass(frozen=True)
class AssignmentResult:
    assignment: str
    authors: int
    added: int
    already_there: int
    tests: int


@dataclass(frozen=True)
class ImportSummary:
    layout: str
    course: Path
    map: Path
    assignments: tuple[AssignmentResult, ...]


Event = SkippedItem | Note | ImportProgress
