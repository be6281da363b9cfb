"""The level that a class has reached, read from what its accepted programs use."""

import random
from collections import Counter
from collections.abc import Iterator, Sequence, Set
from contextlib import suppress
from dataclasses import dataclass
from itertools import groupby, islice, takewhile
from pathlib import Path

from unknot.core.errors import InputError
from unknot.core.parallel import in_order
from unknot.core.source import Source
from unknot.course.folder import load_assignment, submissions
from unknot.course.rules import Level
from unknot.gate.policy.levels import VOCABULARY, added_by
from unknot.gate.policy.usage import Usage, usage
from unknot.loop.runtime import Runtime
from unknot.sandbox.judge import Judge

_SHARE, _FEWEST = 0.2, 2
"""Of the students, who must use a construct for it to count as taught."""
_SIGNS = 3
"""Of a level's additions, that must be taught for the class to have reached it."""
_MOST_STUDENTS, _MOST_ATTEMPTS = 100, 5


@dataclass(frozen=True)
class Inference:
    students: int
    level: Level
    allow: tuple[str, ...]
    allow_imports: tuple[str, ...]
    shares: dict[str, float]
    """Of the students, for each construct and `import MODULE` beyond the lowest level."""

    def as_settings(self) -> dict[str, object]:
        lists = {"allow": list(self.allow), "allow_imports": list(self.allow_imports)}
        return {"level": self.level.value, **lists}


def infer_level(folders: Sequence[Path], runtime: Runtime) -> Inference:
    """What is common in any one of the assignments counts as taught."""
    shares: dict[str, float] = {}
    taught: set[str] = set()
    students = 0
    for folder in folders:
        judge = runtime.judge_for(load_assignment(folder))
        codes = latest_accepted(folder, judge, _MOST_STUDENTS)
        counts = Counter(name for code in codes for name in _names(usage(code)))
        taught |= {name for name, n in counts.items() if n >= max(_FEWEST, _SHARE * len(codes))}
        shares |= {name: max(n / len(codes), shares.get(name, 0)) for name, n in counts.items()}
        students = max(students, len(codes))
    if students < _FEWEST:
        raise InputError(
            f"{folders[0]} has accepted programs from {students} students, and it takes "
            f"{_FEWEST} to infer a level; they go in submissions/AUTHOR/01.py"
        )
    level = _reached(taught)
    known = VOCABULARY[level].constructs
    modules = {name.removeprefix("import ") for name in taught if " " in name}
    ranked = sorted(shares.items(), key=lambda item: (-item[1], item[0]))
    return Inference(
        students,
        level,
        allow=tuple(sorted(name for name in taught - known if " " not in name)),
        allow_imports=tuple(sorted(modules.union(VOCABULARY[level].imports))),
        shares={name: round(share, 2) for name, share in ranked},
    )


def _names(used: Usage) -> set[str]:
    modules = {f"import {name.partition('.')[0]}" for name in used.imports}
    return modules | used.constructs - VOCABULARY[Level.LOOPS_AND_IFS].constructs


def _reached(taught: Set[str]) -> Level:
    """Never `anything`: no class's programs show that it knows everything."""
    lowest, *higher = VOCABULARY
    passed = takewhile(lambda level: len(added_by(level).constructs & taught) >= _SIGNS, higher)
    return [lowest, *passed][-1]


def histories(folder: Path, most: int) -> list[list[Path]]:
    """The last few attempts, newest first, of a seeded choice of students."""
    authors = [list(files) for _, files in groupby(submissions(folder), lambda path: path.parent)]
    chosen = random.Random(0).sample(authors, min(most, len(authors)))
    return [files[: -_MOST_ATTEMPTS - 1 : -1] for files in chosen]


def latest_accepted(folder: Path, judge: Judge, most: int) -> list[str]:
    """One program for each student who has one, among `most` students."""

    def accepted(files: list[Path]) -> Iterator[str]:
        for file in files:
            with suppress(InputError):
                if judge.judge(code := Source.read(file).code).accepted:
                    yield code

    workers = judge.sandbox.settings.workers
    found = in_order(lambda files: [*islice(accepted(files), 1)], histories(folder, most), workers)
    return [code for codes in found for code in codes]
