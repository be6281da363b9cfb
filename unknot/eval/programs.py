"""The programs of a course, and the paper's way to prepare a sample of them."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from itertools import groupby
from pathlib import Path
from statistics import fmean, pstdev

from unknot.core.cache import digest
from unknot.core.errors import InputError
from unknot.core.source import Source
from unknot.course.folder import assignment_folders, load_assignment, submissions


@dataclass(frozen=True, slots=True)
class Program:
    """Holds no text, so that a course of any size can be listed."""

    name: str
    """Its path inside the course."""
    assignment: str
    digest: str


@dataclass
class Course:
    root: Path
    folders: dict[str, Path] = field(default_factory=dict)
    programs: list[Program] = field(default_factory=list)
    skipped: dict[str, str] = field(default_factory=dict)
    """Why a program or a whole assignment is left out, by its path inside the course."""

    def source(self, program: Program) -> Source:
        source = Source.read(self.root / program.name)
        if _digest(source) != program.digest:
            raise InputError(f"{self.root / program.name} changed during the run")
        return source


def read_course(root: Path, only: Sequence[str] = ()) -> Course:
    """`root` may also be one assignment. What cannot be read is noted, and stops nothing."""
    course = Course(root)
    for name, folder in _chosen(root, only).items():
        try:
            load_assignment(folder)
            paths = list(submissions(folder))
        except InputError as error:
            course.skipped[name] = str(error)
            continue
        course.folders[name] = folder
        for path in paths:
            inside = str(path.relative_to(root))
            try:
                course.programs.append(Program(inside, name, _digest(Source.read(path))))
            except InputError as error:
                course.skipped[inside] = str(error)
    if not course.programs:
        reason = next(iter(course.skipped.values()), "ASSIGNMENT/submissions/AUTHOR/01.py")
        raise InputError(f"{root} holds no program to evaluate ({reason})")
    return course


def prepare(
    programs: Sequence[Program], tokens: Mapping[Program, int], size: int, seed: int
) -> dict[Program, str]:
    """Those to leave out, and why. Under one seed, a larger sample holds every smaller one."""
    dropped: dict[Program, str] = {}
    for _, group in groupby(programs, lambda program: program.assignment):
        unique: dict[str, Program] = {}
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


def _chosen(root: Path, only: Sequence[str]) -> dict[str, Path]:
    def has_submissions(folder: Path) -> bool:
        try:
            return any(each.name.lower() == "submissions" for each in assignment_folders(folder))
        except InputError:
            return True  # loading it names the cause

    inside = {path.name: path for path in assignment_folders(root) if has_submissions(path)}
    every = {root.resolve().name: root} if has_submissions(root) else inside
    chosen: set[str] = set()
    for pattern in only:
        if not (names := {n for n in every if n == pattern or fnmatchcase(n, pattern)}):
            raise InputError(f"{root} has no assignment {pattern!r} with submissions")
        chosen |= names
    return {name: folder for name, folder in every.items() if name in chosen or not only}


def _digest(source: Source) -> str:
    return hashlib.sha256(source.saved.encode(errors="surrogatepass")).hexdigest()
