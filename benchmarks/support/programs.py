"""A seeded choice of a course's programs, spread over its assignments."""

import random
from collections.abc import Collection, Iterator
from itertools import chain, islice, zip_longest
from pathlib import Path

from unknot.core.errors import InputError
from unknot.core.source import Source
from unknot.course.assignment import Assignment
from unknot.course.folder import assignment_folders, load_assignment, submissions
from unknot.loop.runtime import Runtime

Program = tuple[Path, Source, Assignment]


def chosen_programs(
    runtime: Runtime, course: Path, count: int, seed: int = 0, accepted: bool = True
) -> list[Program]:
    """Programs that pass their tests, or with `accepted` off, programs that fail them."""
    return list(islice(programs_in_turn(runtime, course, seed, accepted), count))


def programs_in_turn(
    runtime: Runtime,
    course: Path,
    seed: int = 0,
    accepted: bool = True,
    without: Collection[str] = (),
) -> Iterator[Program]:
    """One from each assignment, then another from each. A program is judged when it is reached."""

    def suitable(folder: Path) -> Iterator[Program]:
        assignment, files = load_assignment(folder), list(submissions(folder))
        random.Random(f"{seed} {folder.name}").shuffle(files)
        for file in files:
            try:
                source = Source.read(file)
            except InputError:
                continue
            if runtime.judge_for(assignment).judge(source.code).accepted == accepted:
                yield file.resolve(), source, assignment

    folders = [each for each in assignment_folders(course) if each.name not in without]
    random.Random(seed).shuffle(folders)
    in_turn = chain.from_iterable(zip_longest(*map(suitable, folders)))
    return filter(None, in_turn)
