"""Writing an assignment's tests from its reference."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

from unknot.authoring.extending import Extension
from unknot.authoring.samples import Recorder, free_names, unanswered
from unknot.core.errors import InputError
from unknot.core.limits import MAX_TESTS
from unknot.core.writing import write_files
from unknot.course.assignment import Assignment, Case, Kind
from unknot.course.folder import load_assignment
from unknot.course.listing import entries, inner, own_file
from unknot.course.locking import assignment_lock
from unknot.course.pairs import SUFFIXES, Parts, grouped, read_pairs
from unknot.gate.policy.usage import usage
from unknot.loop.runtime import Runtime

USES_RANDOM = (
    "reference.py uses `random`. The jail seeds it, so only a program that draws "
    "the same numbers in the same order can pass."
)
_REVIEW = (
    "Read the generated tests before students are marked by them. "
    "Delete any that the statement rules out; validator.py keeps such inputs away."
)


@dataclass(frozen=True)
class Written:
    name: str
    input: str
    output: str
    generated: bool


@dataclass(frozen=True)
class Recording:
    tests: int
    written: tuple[Written, ...]
    uncovered: tuple[str, ...]
    notes: tuple[str, ...]


def record(
    folder: Path, samples: Sequence[Case], runtime: Runtime, most: int = 20, update: bool = False
) -> Recording:
    """Nothing is written unless the reference has an answer to every sample."""
    entries(folder)  # a mistyped folder gets no lock file
    with assignment_lock(folder):
        return _record(folder, samples, runtime, most, update)


def _record(
    folder: Path, samples: Sequence[Case], runtime: Runtime, most: int, update: bool
) -> Recording:
    pairs = _Pairs(folder)
    assignment = pairs.assignment(samples)
    recorder = Recorder(runtime, assignment, assignment.reference, "reference.py")
    answered = {}
    for test in assignment.tests:
        if not pairs.has_answer(test) or _is_stale(test, recorder, update):
            answered[test.name] = recorder.answer(test)
    tests = tuple(answered.get(test.name, test) for test in assignment.tests)
    extension = Extension(replace(assignment, tests=tests), runtime)
    generated = list(islice(extension.new_tests(), min(most, MAX_TESTS - len(tests))))
    pairs.write(written := [*answered.values(), *generated])
    return Recording(
        tests=len(tests) + len(generated),
        written=tuple(Written(t.name, t.given, t.expected, t in generated) for t in written),
        uncovered=tuple(map(str, extension.gaps())),
        notes=tuple(_notes(assignment, extension, generated)),
    )


def _is_stale(test: Case, recorder: Recorder, update: bool) -> bool:
    if (judgement := recorder.judge(test)).accepted:
        return False
    if not update:
        raise InputError(
            f"reference.py gets {judgement.verdict.replace('_', ' ')} on test {test.name}; "
            "mend it, or let --update replace what the test expects"
        )
    return True


def _notes(assignment: Assignment, extension: Extension, new: Sequence[Case]) -> Iterator[str]:
    for test in new:
        if odd := extension.oddities(test.given):
            yield f"{test.name} has {' and '.join(sorted(odd))}, which no sample has."
    if new:
        yield _REVIEW
    if "random" in usage(assignment.reference).imports:
        yield USES_RANDOM


class _Pairs:
    """An assignment's tests that are an input and an `.out` file, which may be missing."""

    def __init__(self, folder: Path) -> None:
        if not own_file(folder, "reference.py"):
            raise InputError(f"{folder} has no reference.py; save your solution there")
        groups = grouped(folder, unanswered=True)
        self._folder = folder
        self._home = inner(folder, "tests") or (folder if groups else folder / "tests")
        self._parts = {parts.name: parts for parts in groups}

    def assignment(self, samples: Sequence[Case]) -> Assignment:
        """A sample that is a test already is not added again."""
        empty = load_assignment(self._folder, [unanswered("", Kind.INPUT, "")])
        hidden = empty.settings.hidden
        tests = list(read_pairs(list(self._parts.values()), hidden))
        names = free_names("", tests)
        for sample in samples:
            if not any(_same_input(sample, test) for test in tests):
                name = next(names)
                secret = self._new_parts(replace(sample, name=name)).is_hidden(hidden)
                tests.append(replace(sample, name=name, hidden=secret))
        if not tests:
            raise InputError(
                "there is no sample to record: give --input FILE or --call EXPR, "
                f"or save one as {self._home / '01.in'}"
            )
        return load_assignment(self._folder, tests)

    def has_answer(self, test: Case) -> bool:
        return not self._parts.get(test.name, {}).keys().isdisjoint({".out", ".writes", ".doctest"})

    def write(self, tests: Sequence[Case]) -> None:
        files = {}
        for test in tests:
            if not (parts := self._parts.get(test.name)):
                parts = self._new_parts(test)
                files[parts[_suffix(test)]] = test.given
            files[parts.get(".out", self._home / f"{test.name}.out")] = test.expected
        write_files(files)

    def _new_parts(self, test: Case) -> Parts:
        parts = Parts(test.name, self._folder)
        parts[_suffix(test)] = self._home / f"{test.name}{_suffix(test)}"
        return parts


def _suffix(test: Case) -> str:
    return SUFFIXES.get(test.kind, ".in")


def _same_input(sample: Case, test: Case) -> bool:
    alone = not (test.args or test.files or test.stdin)
    return alone and (sample.kind, sample.given.rstrip()) == (test.kind, test.given.rstrip())
