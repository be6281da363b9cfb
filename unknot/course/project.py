"""An assignment that is a tree of files, as a course's repository or an autograder is."""

import posixpath
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path, PurePosixPath

from unknot.core.errors import LimitError
from unknot.core.limits import MIB
from unknot.core.source import read_bytes
from unknot.course import check50, slicing, suites
from unknot.course.assignment import MAX_FILES, MAX_FILES_BYTES, Case, File, Kind, Module
from unknot.course.imports import (
    TEST_FOLDER,
    Tree,
    folders_above,
    home_of,
    read_code,
    strings,
    strings_in,
)
from unknot.course.known_packages import BY_IMPORT
from unknot.course.listing import OWN_CODE, matches_path, path_names, read_file
from unknot.course.privacy import DataPrivacy, Mentions, is_named_as_secret, is_solution
from unknot.course.stand_ins import without_solutions

_NOT_DATA = re.compile(
    r".*\.(py[cw]?|ipynb|ok|zip|tar|tgz|tar\.\w+|7z|pdf|lock|diff|patch|bak|orig|doctest)|.*~"
    r"|run_autograder|ok|(setup|make_autograder)\.sh|Pipfile"
    r"|(.*/)?(assignment\.toml[^/]*|opt[-_ ]?outs?\.[^/]*)|examples\.toml|statement\.md",
    re.I,
)
_ANSWERS = re.compile("solution|answer_?key", re.I)  # no data, unless a test names the file
_DATA_FILES, _DATA_BYTES = MAX_FILES * 3 // 4, MAX_FILES_BYTES * 3 // 4  # modules need room too
_UNNAMED_BYTES = 3 * MIB  # of data that no code names; it is copied for every run
_FOR_PROGRAMS = ("statement.md", "starter.py", "reference.py", "prelude.py")
_CONFIGS = ("pytest.ini", "pyproject.toml", "setup.cfg", "tox.ini")
_RUNNER_VISIBILITY = re.compile(r"JSONTestRunner\([^)]*\bvisibility *= *['\"](\w+)")
_DOCTEST_TEXT = re.compile(r"((doc)?tests?/.*|.*/.*test.*)\.(txt|rst|md)", re.I)


class Project:
    def __init__(
        self, files: Mapping[str, Path], hidden: Sequence[str], seen: Sequence[str] = ()
    ) -> None:
        """`seen` has the names of modules that a run of the tests asked for."""
        self.files = files = {_as_meant(path, files): file for path, file in files.items()}
        self._hidden, self._seen = hidden, seen
        self.doctests = {name: path for name, path in files.items() if _is_doctest(name, path)}
        named = {path: read_code(files[path]) for path in files if suites.is_named_as_suite(path)}
        self.suites = {path: code for path, code in named.items() if suites.holds_tests(code, path)}
        if checks := check50.read_checks(files):  # any other test file is one that they include
            self.suites, self.doctests = {check50.CHECKS: checks}, {}

    @cached_property
    def tree(self) -> Tree:
        """Tests reach other folders through `sys.path` or pytest's settings, which name them."""
        texts = [text for code in self._test_code for text in strings(code)]
        for path in filter(None, map(self.files.get, _CONFIGS)):
            texts += re.findall(r"pythonpath\s*=(.*)", _text(path))
        words = {"src", *(word for text in texts for word in re.findall(r"[\w-]+", text[:300]))}
        python = {path: file for path, file in self.files.items() if path.endswith(".py")}
        folders = {folder for path in python for folder in folders_above(path)}
        named = (folder for folder in folders if posixpath.basename(folder) in words)
        return Tree(python, ["", *sorted(named, key=lambda folder: (folder.count("/"), folder))])

    @cached_property
    def _test_code(self) -> list[str]:
        setups = {setup for path in self.suites for setup in self._setups(path)}
        return [*self.suites.values(), *(read_code(self.files[path]) for path in sorted(setups))]

    def _setups(self, suite: str) -> list[str]:
        names = ("conftest.py", "__init__.py")
        paths = (posixpath.join(folder, name) for folder in folders_above(suite) for name in names)
        return [path for path in paths if path in self.files]

    def cases(self) -> Iterator[Case]:
        """A file with hidden cases runs twice: without them, and whole for a verdict only."""
        for path, code in self.suites.items():
            name = PurePosixPath(path).name
            twins = sum(other.endswith(f"/{name}") for other in self.suites) > 1
            name = path if twins else name
            whole = Case(name, Kind.SUITE, code, "", path=path)
            shown = self._shown(path)
            if shown is not None and check50.is_check50(code):  # students run these themselves
                yield self.with_files(replace(whole, given=shown))
            elif shown is not None:
                yield _without_solutions(self.with_files(replace(whole, given=shown)))
            if shown != code:
                yield self.with_files(replace(whole, hidden=True))

    def _shown(self, path: str) -> str | None:
        """The file less its hidden cases. None if it has no others."""
        code, secret = self.suites[path], self._hidden_cases(path)
        if self._is_hidden(path) or (secret and len(secret) == len(suites.functions(code))):
            return None
        return suites.without(code, secret)

    def names(self) -> Iterator[str]:
        """All that a pattern in `hidden` may call its files and cases."""
        for path in self.files:
            yield from path_names(path)
        for path, code in self.suites.items():
            for function in suites.functions(code):
                yield from function.names(path)

    def _hidden_cases(self, path: str) -> list[suites.WrittenCase]:
        code = self.suites[path]
        return suites.hidden_functions(code, path, self._hidden, self._default_visibility)

    @cached_property
    def _default_visibility(self) -> str:
        runner = self.files.get("run_tests.py")
        found = runner and _RUNNER_VISIBILITY.search(_text(runner))
        return found[1] if found else "visible"

    def _is_hidden(self, path: str) -> bool:
        return matches_path(self._hidden, path)

    def with_files(self, case: Case) -> Case:
        """With the modules that its code needs."""
        if case.path and check50.is_check50(code := self.suites[case.path]):
            shown = {p: f for p, f in self.files.items() if case.hidden or not self._is_hidden(p)}
            own = check50.own_files(code, {p: f for p, f in shown.items() if not is_solution(p)})
            return replace(case, files=own, uses=check50.handed_in(code, self.files))
        setups = self._setups(case.path) if case.path else []
        uses = [*case.uses, *self.tree.reached(case.code, case.path, scripts=True)]
        if suites.is_for_learnpack(case.given):
            uses += self.tree.reached("import app", case.path)
        for name in self._seen if case.path else ():
            uses += self.tree.reached(f"__import__({name!r})", case.path)
        for path in setups:
            uses += self.tree.reached(read_code(self.files[path]), path, scripts=True)
        paths = [*setups, *(module.path for module in uses if module.path in self.files)]
        files = [self._module(path, case.hidden) for path in dict.fromkeys(paths)]
        if case.hidden:
            files += self._data(list(filter(self._is_hidden, self.files)), [case])
        files = [file for file in (*files, *case.files) if file.path != case.path]
        return replace(case, files=tuple(files), uses=tuple(dict.fromkeys(uses)))

    def _module(self, path: str, hidden: bool) -> File:
        """What the starter code imports was given to students. Any other may be a solution."""
        if path in self.suites and not hidden:
            code, is_hidden = self.suites[path], self._is_hidden(path)
            cut = suites.functions(code) if is_hidden else self._hidden_cases(path)
            rest = slicing.without(code, [case.node for case in cut])
            shown = without_solutions(rest, self.tree.reached(rest, path))
            return File(path, as_utf8(rest), private=is_hidden or shown != code)
        return read_file(path, self.files[path], private=path not in self.given_modules)

    @cached_property
    def given_modules(self) -> set[str]:
        starters = (file for path, file in self.files.items() if path.lower() == "starter.py")
        given = {one.path for file in starters for one in self.tree.reached(read_code(file), "")}
        # Students have TMC's own package, and the whole of an assignment for ok.
        is_whole = any(re.fullmatch(r"[^/]+\.ok", path) for path in self.files)
        theirs = (path for path in self.files if is_whole or re.match(r"(.*/)?tmc/", path))
        return given | {p for p in theirs if not (is_named_as_secret(p) or self._is_hidden(p))}

    def data(self, tests: Sequence[Case]) -> list[File]:
        """What is neither code nor hidden, and lies near these test files or is named by them."""
        paths = [path for path in self.files if not self._is_hidden(path)]
        if not (files := self._data(paths, tests)):
            return []
        privacy = self._privacy(tests)
        return [
            replace(file, private=file.path not in _CONFIGS and privacy.is_private(file.path))
            for file in files
        ]

    def _privacy(self, tests: Sequence[Case]) -> DataPrivacy:
        copies = (one.path for one in under_test(tests) if not is_named_as_secret(one.path))
        own = {*_FOR_PROGRAMS, next(copies, "").lower()}
        program = [_text(file) for path, file in self.files.items() if path.lower() in own]
        visible, cases, hidden = list[str](), list[str](), list[str]()
        for test in tests:
            modules = [file for file in test.files if file.path.endswith(".py")]
            for file in (one for one in modules if one.path not in self.suites):
                is_secret = test.hidden or is_named_as_secret(file.path)
                (hidden if is_secret else visible).extend(strings(file.data.decode("latin-1")))
            if not test.path:
                (hidden if test.hidden else program).extend((test.given, *test.args))
            elif not test.hidden:
                visible += strings(test.given)
                cases += strings_in(case.node for case in suites.functions(test.given))
            elif self._shown(test.path) is None:
                hidden += strings(test.given)
            else:
                hidden += strings_in(suites.needed_by(test.given, self._hidden_cases(test.path)))
        mentions = map(Mentions, (program, visible, cases, hidden))
        return DataPrivacy(*mentions, any(test.hidden for test in tests))  # type: ignore[call-arg, arg-type]

    def _data(self, paths: list[str], tests: Sequence[Case]) -> list[File]:
        """If not all of it fits, what the test files name goes first."""
        tests = [test for test in tests if _brings_data(test)]
        modules = {file for test in tests for file in test.files if file.path.endswith(".py")}
        codes = [file.data.decode(errors="replace") for file in modules]
        in_notebooks = any(
            test.given.startswith(("[otter]", "[nbgrader]", "[ok]\n[case ")) for test in tests
        )
        words = set(
            re.findall(r"[\w-]+(?:\.[\w-]+)*", "\n".join([*codes, *(t.given for t in tests)]))
        )
        homes = tuple({home_of(test.path) for test in tests if test.path or in_notebooks})
        sizes = {
            path: self.files[path].stat().st_size
            for path in paths
            if tests
            and not (_NOT_DATA.fullmatch(path) or path in self.doctests)
            and (not _ANSWERS.search(path) or posixpath.basename(path) in words)
            and (path.startswith(homes) or path in _CONFIGS or words & set(path.split("/")))
        }
        kept: list[File] = []
        room = _DATA_BYTES
        for path in sorted(sizes, key=lambda p: (posixpath.basename(p) not in words, sizes[p])):
            is_named = posixpath.basename(path) in words or bool(words & {*path.split("/")[-2:-1]})
            spare = room if is_named or in_notebooks else room - _DATA_BYTES + _UNNAMED_BYTES
            if sizes[path] <= spare and len(kept) < _DATA_FILES:
                kept.append(read_file(path, self.files[path]))
                room -= sizes[path]
            elif posixpath.basename(path) in words and len(homes) == 1:
                raise LimitError(
                    f"the tests name {self.files[path]}, which takes their data past the limit "
                    f"of {_DATA_FILES} files and {_DATA_BYTES >> 20} MiB"
                )
        return kept


def _brings_data(test: Case) -> bool:
    """The tools that run these start them in the assignment's own folder."""
    if test.path:
        return not check50.is_check50(test.given)
    return test.kind is Kind.DOCTEST and test.given.startswith(
        ("[ok]\n", "[otter]\n", "[nbgrader]\n")
    )


def _without_solutions(case: Case) -> Case:
    """The file that gives the verdict is private if a function of it works out an answer."""
    shown = without_solutions(case.given, case.uses)
    whole = File(case.path, as_utf8(case.given), private=True)
    return case if shown == case.given else replace(case, given=shown, files=(*case.files, whole))


def _as_meant(path: str, files: Mapping[str, Path]) -> str:
    """Notepad saves `test_sum.py` as `test_sum.py.txt`."""
    meant = path.removesuffix(".txt")
    is_code = suites.is_named_as_suite(meant) or meant.lower() in OWN_CODE
    return meant if is_code and meant not in files else path


def under_test(tests: Sequence[Case]) -> list[Module]:
    """The modules that may be the student's, likeliest first."""
    counts = Counter(module for test in tests for module in test.uses if not _is_support(module))
    for test in tests:  # a check may be about the student's own test file
        counts.update(test.uses[:1] if test.path and check50.is_check50(test.given) else ())
    there = {file.path for test in tests for file in test.files}
    own = [m for m in counts if m.path in there or m.name.partition(".")[0] not in BY_IMPORT]

    def rank(m: Module) -> tuple[bool, int, bool, bool]:
        return m.path.endswith("__.py"), -counts[m], not is_namesake(m.path, tests), m.path in there

    return sorted(own or counts, key=rank)


def is_namesake(path: str, tests: Sequence[Case]) -> bool:
    """Whether a test file is named after the module, as `test_sums.py` is after `sums.py`."""
    stem = PurePosixPath(path).stem
    return any(PurePosixPath(t.path).stem in (f"test_{stem}", f"{stem}_test") for t in tests)


def _is_support(module: Module) -> bool:
    path = module.path
    named = suites.is_named_as_suite(path) or path.endswith("conftest.py")
    return (
        named or path in OWN_CODE or bool(TEST_FOLDER.search(path) or re.match(r"(.*/)?tmc/", path))
    )


def _is_doctest(name: str, path: Path) -> bool:
    """Its name or its folder's must say that it is a test: a read-me has examples too."""
    if not _DOCTEST_TEXT.fullmatch(f"{path.resolve().parent.name}/{path.name}"):
        return False
    if re.search(r"(^|/)(readme|statement)\.|^files/", name, re.I):
        return False
    with path.open("rb") as file:
        return any(line.lstrip(b"\xef\xbb\xbf \t").startswith(b">>> ") for line in file)


def as_utf8(code: str) -> bytes:
    """Text that was decoded by its coding line must not be decoded by it again."""
    *head, rest = code.split("\n", 2)
    head = [re.sub(r"^(\s*#.*?coding[:=]\s*)[-\w.]+", r"\1utf-8", line) for line in head]
    return "\n".join([*head, rest]).encode()


def _text(path: Path) -> str:
    return read_bytes(path, MAX_FILES_BYTES).decode(errors="replace")
