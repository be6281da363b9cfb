"""The programs of a course, and the paper's way to prepare a sample of them."""

import hashlib
import os
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from itertools import groupby
from pathlib import Path
from statistics import fmean, pstdev

from unknot.core.cache import digest
from unknot.core.errors import InputError
from unknot.core.source import Source
from unknot.course.assignment import Assignment
from unknot.course.collected import collected
from unknot.course.folder import (
    assignment_folders,
    folder_submissions,
    load_assignment,
    submissions,
)
from unknot.course.listing import entries
from unknot.course.submission import by_file
from unknot.peers.identities import plain


@dataclass(frozen=True, slots=True)
class ListedProgram:
    """Holds no text, so that a course of any size can be listed."""

    name: str
    """Its path inside the course."""
    assignment: str
    digest: str
    attempt: str = ""
    """For one module of several, their folder."""

    @property
    def author(self) -> str:
        return Path(self.attempt or self.name).parent.name


@dataclass
class CourseListing:
    root: Path
    folders: dict[str, Path] = field(default_factory=dict)
    programs: list[ListedProgram] = field(default_factory=list)
    skipped: dict[str, str] = field(default_factory=dict)
    """Why a program or a whole assignment is left out, by its path inside the course."""

    def source(self, program: ListedProgram) -> Source:
        source = Source.read(self.root / program.name)
        if not program.attempt and source_digest(source) != program.digest:
            raise InputError(f"{self.root / program.name} changed during the run")
        return source

    def fitted(self, program: ListedProgram, assignment: Assignment) -> Assignment:
        """With the program's other modules."""
        if not program.attempt:
            return assignment
        file = self.root / program.name
        own = by_file(assignment, [self.root / program.attempt]).get(file)
        if not own or _module_digest(file, own) != program.digest:
            raise InputError(f"{self.root / program.attempt} changed during the run")
        return own

    def add(self, name: str, path: Path, assignment: Assignment) -> None:
        """Each module of an attempt that is a folder counts as a program."""
        # What an assignment has collected lies in its course.
        base = self.root if path.is_relative_to(self.root) else self.root.resolve()
        inside = os.path.relpath(path, base)
        try:
            if not path.is_dir():
                self.programs.append(ListedProgram(inside, name, source_digest(Source.read(path))))
                return
            self.programs += [
                ListedProgram(
                    str(file.relative_to(self.root)), name, _module_digest(file, own), inside
                )
                for file, own in by_file(assignment, [path]).items()
            ]
        except InputError as error:
            self.skipped[inside] = str(error)


def read_course(
    root: Path, only: Sequence[str] = (), with_folders: bool = False, with_references: bool = False
) -> CourseListing:
    """`root` may also be one assignment. What cannot be read is noted, and stops nothing.

    `with_references` also lists the assignments that have nothing but a reference solution.
    """
    course = CourseListing(root)
    for name, folder in chosen_assignments(root, only, with_references).items():
        try:
            assignment = load_assignment(folder)
            paths = [*submissions(folder), *(folder_submissions(folder) if with_folders else ())]
            paths += collected(folder)
        except InputError as error:
            course.skipped[name] = str(error)
            continue
        course.folders[name] = folder
        for path in paths:
            course.add(name, path, assignment)
    references = with_references and any(map(has_reference, course.folders.values()))
    if not (course.programs or references):
        reason = next(iter(course.skipped.values()), "ASSIGNMENT/submissions/AUTHOR/01.py")
        raise InputError(f"{root} holds no program to evaluate ({reason})")
    return course


def prepare(
    programs: Sequence[ListedProgram], tokens: Mapping[ListedProgram, int], size: int, seed: int
) -> dict[ListedProgram, str]:
    """Those to leave out, and why. Under one seed, a larger sample holds every smaller one."""
    dropped: dict[ListedProgram, str] = {}
    for _, group in groupby(programs, lambda program: program.assignment):
        unique: dict[str, ListedProgram] = {}
        for program in group:
            if unique.setdefault(program.digest, program) is not program:
                dropped[program] = "duplicate"
        counts = [tokens[program] for program in unique.values()]
        limit = fmean(counts) + 2 * pstdev(counts)
        dropped |= {program: "outlier" for program in unique.values() if tokens[program] > limit}
        usual = [program for program in unique.values() if program not in dropped]
        usual.sort(key=lambda program: digest(seed, program.digest))
        dropped |= dict.fromkeys(usual[size:], "not in the sample")
    return dropped


def draw(programs: Sequence[ListedProgram], size: int | None, seed: int) -> list[ListedProgram]:
    """`size` of each assignment's, in course order. A larger sample holds every smaller one."""
    drawn: set[ListedProgram] = set()
    for _, group in groupby(programs, lambda program: program.assignment):
        drawn.update(sorted(group, key=lambda program: digest(seed, program.name))[:size])
    return [program for program in programs if program in drawn]


def without_paths_of(skipped: Mapping[str, str], authors: Collection[str]) -> dict[str, str]:
    """Drops each entry whose path or reason names a folder of one of these authors."""
    folders = [f"submissions/{plain(author)}/" for author in authors]
    return {
        name: reason
        for name, reason in skipped.items()
        if not any(folder in plain(f"{name}/ {reason}") for folder in folders)
    }


def course_folder(root: Path) -> Path:
    """`root` is a course, or one of its assignments."""
    return root.resolve().parent if root.is_dir() and _has_submissions(root) else root.resolve()


def _has_submissions(folder: Path) -> bool:
    try:
        handed_in = any(each.name.lower() == "submissions" for each in assignment_folders(folder))
        return handed_in or bool(collected(folder))
    except InputError:
        return True  # loading it names the cause


def has_reference(folder: Path) -> bool:
    return "reference.py" in entries(folder)


def chosen_assignments(
    root: Path, only: Sequence[str], with_references: bool = False
) -> dict[str, Path]:
    inside = {
        path.name: path
        for path in assignment_folders(root)
        if _has_submissions(path) or (with_references and has_reference(path))
    }
    every = {root.resolve().name: root} if _has_submissions(root) else inside
    chosen = matching(every, only, root) if only else every
    return {name: folder for name, folder in every.items() if name in chosen}


def matching(names: Collection[str], patterns: Sequence[str], root: Path) -> set[str]:
    """The assignments that these names or patterns mean. Each must mean at least one."""
    found: set[str] = set()
    for pattern in patterns:
        if not (matches := {n for n in names if n == pattern or fnmatchcase(n, pattern)}):
            raise InputError(f"{root} has no assignment {pattern!r} with submissions")
        found |= matches
    return found


def _module_digest(file: Path, assignment: Assignment) -> str:
    beside = [(other.path, other.data.hex()) for other in assignment.files]
    return digest(source_digest(Source.read(file)), assignment.place, beside)


def source_digest(source: Source) -> str:
    return hashlib.sha256(source.saved.encode(errors="surrogatepass")).hexdigest()
