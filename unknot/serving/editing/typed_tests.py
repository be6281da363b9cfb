"""Adding, changing and removing single tests of a draft, and keeping `hidden` true to them."""

import glob
import re
from collections.abc import Mapping, Sequence
from itertools import count
from pathlib import Path

from pydantic import Field

from unknot.core.errors import InputError
from unknot.course.assignment import AssignmentSettings, Case, Kind
from unknot.course.folder import load_assignment, read_tests
from unknot.course.listing import matches, names_below_home
from unknot.course.pairs import Parts, grouped
from unknot.course.settings_file import UnmatchedPatternsError
from unknot.serving.bodies import RequestBody, Test, Text
from unknot.serving.courses.catalog import own_files
from unknot.serving.editing import drafts
from unknot.serving.refusals import ConflictError

_GIVEN = {Kind.INPUT: ".in", Kind.CALL: ".call"}
_PAIR_SUFFIXES = (".in", ".call", ".snippet", ".args", ".files", ".out", ".ans", ".writes")


class NewTest(Test):
    hidden: bool | None = Field(default=None, description="By default, only if it was hidden.")


class TestChange(RequestBody):
    """What is not given stays as it is."""

    input: Text | None = None
    call: Text | None = None
    output: Text | None = None
    hidden: bool | None = None


class TypedTests:
    """The tests of a folder as they are when this is made. Each method is called at most once."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        settings = drafts.settings_of(folder)
        given = settings.get("hidden")
        self._patterns = [str(each) for each in given] if isinstance(given, list) else []
        self._kinds = {"doctests": settings.get("doctests") is True or None}
        self._pairs: dict[str, Parts] = {}
        self._tests: dict[str, Case] = {}
        self.files: list[Path] = []
        """Those that are tests, and not their data or helpers."""
        self.fault: InputError | None = None
        try:
            self._read()
        except InputError as error:
            self.fault = error
        self._hidden = {name for name in self._tests if self._hides(self._patterns, name)}
        self._unused = self._unused_patterns()
        self._in_use = [pattern for pattern in self._patterns if pattern not in self._unused]

    def edit(self, changes: Mapping[str, TestChange | None], added: Sequence[NewTest]) -> None:
        if self.fault:
            raise self.fault
        wanted = {name: name in self._hidden for name in self._tests}
        for name, change in changes.items():
            if name not in self._pairs:
                raise ConflictError(f"there is no test {name[:100]!r} of inputs or calls")
            if change is None:
                self._remove(name)
                del wanted[name]
                continue
            self._change(name, change)
            wanted[name] = wanted[name] if change.hidden is None else change.hidden
        for test in added:
            name = self._new_name([*self._tests, *wanted])
            self._write(test.case(name))
            wanted[name] = bool(test.hidden)
        if self._tests and not self.files:  # docstrings are tests by default only with no others
            drafts.change_settings(self._folder, {"doctests": True})
        TypedTests(self._folder)._set_hidden(wanted, self._in_use)

    def replace_all(self, tests: Sequence[NewTest]) -> None:
        """In this order. A test that stays as it was keeps its name and its files."""
        if self.fault:
            self.remove_all()
        if not all(test.is_plain for test in self._tests.values()):
            name = self._folder.name
            raise ConflictError(f"{name} has tests that `tests` cannot hold; upload it as a zip")
        left, added = list(self._tests.values()), []
        changes: dict[str, TestChange | None] = dict.fromkeys(self._tests)
        secrets = self._hidden_inputs()
        for test in tests:
            case = test.case("")
            hidden = _input(case) in secrets if test.hidden is None else test.hidden
            if not left:
                added.append(test.model_copy(update={"hidden": hidden}))
                continue
            at = next((at for at, old in enumerate(left) if _input(old) == _input(case)), 0)
            changes[left[at].name] = TestChange.model_validate(dict(test) | {"hidden": hidden})
            del left[: at + 1]
        self.edit(changes, added)

    def remove_all(self) -> None:
        """Where the tests cannot be read, every file of a test that can be told by its suffix."""
        strays = self._home.glob("*.*") if self.fault else ()
        for path in [*self.files, *(p for p in strays if p.suffix.lower() in _PAIR_SUFFIXES)]:
            drafts.remove(self._inside(path))
        self.fault = None

    def move_into_tests_folder(self) -> None:
        """Pairs beside a folder called tests would not be read."""
        if self._home == self._folder:
            (self._folder / "tests").mkdir()
            for path in (path for parts in self._pairs.values() for path in parts.values()):
                target = self._folder / "tests" / path.relative_to(self._folder)
                target.parent.mkdir(parents=True, exist_ok=True)
                path.rename(target)

    def keep_hidden(self, before: "TypedTests") -> None:
        """A test that was hidden stays so under a new name."""
        secrets = before._hidden_inputs()
        wanted = {
            name: name in self._hidden or _input(test) in secrets
            for name, test in self._tests.items()
        }
        self._set_hidden(wanted, before._in_use)

    @property
    def _home(self) -> Path:
        """Where pairs lie, or where the first should."""
        inner = drafts.entry(self._folder, "tests")
        return inner if inner.is_dir() or not (self._pairs or self.fault) else self._folder

    def _read(self) -> None:
        tests, project = read_tests(self._folder, AssignmentSettings.model_validate(self._kinds))
        self._tests = {test.name: test for test in tests.tests}
        groups = grouped(self._folder, lenient=True)
        self._pairs = {parts.name: parts for parts in groups if parts.name in self._tests}
        self.files = [
            *(path for parts in self._pairs.values() for path in parts.values()),
            *(project.files[path] for path in project.suites),
            *project.doctests.values(),
        ]

    def _hidden_inputs(self) -> set[tuple[Kind, str]]:
        return {_input(self._tests[name]) for name in self._hidden}

    def _change(self, name: str, change: TestChange) -> None:
        old = self._tests[name]
        texts = change.model_dump(exclude={"hidden"}, exclude_none=True)
        if not texts:
            return
        if not old.is_plain:
            raise ConflictError(f"test {name} holds more than an input or a call; upload a zip")
        if change.input is not None and change.call is not None:
            raise InputError(f"test {name}: give either input or call")
        given = {} if texts.keys() - {"output"} else {old.kind.value: old.given}
        new = Test(**given | {"output": old.expected} | texts).case(name)
        if new != Case(name, old.kind, old.given, old.expected):
            if new.kind is not old.kind:
                self._remove(name)
            self._write(new)

    def _write(self, test: Case) -> None:
        if not (test.given.strip() or test.expected.strip()):
            raise InputError(f"test {test.name} is blank; give its input or its output")
        parts: Mapping[str, Path] = self._pairs.get(test.name, {})
        for role, text in (_GIVEN[test.kind], test.given), (".out", test.expected):
            drafts.write(self._inside(parts.get(role) or self._home / f"{test.name}{role}"), text)

    def _remove(self, name: str) -> None:
        for path in self._pairs.pop(name).values():
            drafts.remove(self._inside(path))

    def _inside(self, path: Path) -> Path:
        """Refuses a path through a link, which leads out of the draft."""
        return drafts.entry(self._folder, path.relative_to(self._folder).as_posix())

    def _new_name(self, names: Sequence[str]) -> str:
        """The next number, or `test` and a number where some names are words."""
        numbers = [re.match(r"(?:test)?([0-9]{1,9})", name) for name in names]
        last = max((found[1] for found in numbers if found), key=int, default="00")
        words = any(name in self._pairs and not name[0].isdigit() for name in names)
        stems = {path.stem.lower() for path in self._home.glob("*")}
        free = (f"{'test' if words else ''}{n:0{len(last)}}" for n in count(int(last) + 1))
        return next(name for name in free if name not in stems)

    def _hides(self, patterns: Sequence[str], name: str) -> bool:
        parts = self._pairs.get(name)
        return parts.is_hidden(patterns) if parts else matches(patterns, name)

    def _unused_patterns(self) -> Sequence[str]:
        """Those that hide nothing. While the folder does not load, none is known to hide any."""
        try:
            if self._patterns:
                load_assignment(self._folder)
        except UnmatchedPatternsError as error:
            return error.patterns
        except InputError:
            return self._patterns
        return ()

    def _data_of(self, pattern: str) -> list[str]:
        """The files that it hides and that are no part of a pair."""
        paired = {path for parts in self._pairs.values() for path in parts.values()}
        return [
            name
            for name, path in own_files(self._folder).items()
            if path not in paired and matches([pattern], *names_below_home(name))
        ]

    def _check_possible(self, wanted: Mapping[str, bool]) -> None:
        if self.fault:
            raise self.fault
        if lost := wanted.keys() - self._tests.keys():
            raise ConflictError(f"test {min(lost)} would not be read; upload the tests as a zip")
        if stuck := [
            name for name, hidden in wanted.items() if not hidden and self._hides([], name)
        ]:
            raise ConflictError(f"test {stuck[0]} is hidden by the name of its folder")

    def _set_hidden(self, wanted: Mapping[str, bool], were_in_use: Sequence[str]) -> None:
        """The instructor's patterns stay wherever they are still right."""
        self._check_possible(wanted)
        has_suites = any(test.kind is Kind.SUITE for test in self._tests.values())
        patterns: list[str] = []
        for pattern in self._patterns:
            wrong = [n for n, hidden in wanted.items() if not hidden and self._hides([pattern], n)]
            if wrong and has_suites and glob.has_magic(pattern):
                raise ConflictError(f"the pattern {pattern!r} in `hidden` hides test {wrong[0]}")
            if wrong:
                patterns += map(glob.escape, self._data_of(pattern))
            elif pattern not in self._unused or pattern not in were_in_use:
                patterns.append(pattern)
        for name in (name for name, hidden in wanted.items() if hidden):
            if not self._hides(patterns, name):
                patterns.append(glob.escape(name))
        if patterns != self._patterns:
            drafts.change_settings(self._folder, {"hidden": patterns or None})


def _input(test: Case) -> tuple[Kind, str]:
    return test.kind, test.given.strip()
