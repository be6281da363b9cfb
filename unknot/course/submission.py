"""Where a program goes among an assignment's files, and which other modules go with it."""

import ast
import re
from collections import ChainMap
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from unknot.core.errors import InputError
from unknot.core.notebooks import SUFFIX, module_stem
from unknot.core.source import parse
from unknot.core.unparsing import unparse
from unknot.course.assignment import (
    Assignment,
    Case,
    File,
    Kind,
    Module,
    module_name,
    module_path,
)
from unknot.course.check50 import is_check50
from unknot.course.imports import TEST_FOLDER, Tree, folders_above, home_of, read_code
from unknot.course.listing import OWN_CODE, matches, read_file, walk
from unknot.course.privacy import is_named_as_secret, is_solution
from unknot.course.project import Project, under_test
from unknot.program.nodes import FUNCTIONS, is_prose

_WITHHELD = re.compile(r"(^|/)(tests?/|submissions/|test_|conftest\.)|(^|[/_])tests?\.py$", re.I)
_PLACEHOLDER = re.compile(r"pass|\.{3}|raise NotImplemented.*|return( None| 0| ''| \[])?")


@dataclass(frozen=True)
class SubmittedFile:
    """One file of a submission, and the assignment with the other files in their places."""

    file: Path
    assignment: Assignment


def placed(assignment: Assignment, project: Project, handed_in: Sequence[str] = ()) -> Assignment:
    """For a program of any name: it stands in for the module that the tests use.

    `handed_in` has the paths that the course's own tool takes for the student's.
    """
    wanted = sorted(under_test(assignment.tests), key=lambda one: one.path not in handed_in)
    is_open = any(test.path and not is_check50(test.given) for test in assignment.tests)
    is_open &= (
        len({home_of(test.path) for test in assignment.tests if test.path}) == 1
    )  # one exercise
    assignment = replace(
        assignment, module_in_doubt=is_open and len(wanted) != 1 and not _is_named(assignment)
    )
    if _is_named(assignment):
        name = assignment.settings.module
        used = [module for test in assignment.tests for module in test.uses]
        wanted = [module for module in used if f".{module.name}".endswith(f".{name}")]
    if not wanted:
        _check_is_used(assignment)
        return assignment
    path = wanted[0].path
    beside = _imported_by(path, project) if path in project.files else []
    return _with_files(_aimed(assignment, wanted[0]), beside)


def _check_is_used(assignment: Assignment) -> None:
    """Tests that run only the folder's own modules would accept any program."""
    name, tests = assignment.settings.module, assignment.tests
    there = {file.path for test in tests for file in test.files}
    own = [module.name for module in under_test(tests) if module.path in there]
    if (
        own
        and _is_named(assignment)
        and all(test.path and name.rpartition(".")[2] not in test.given for test in tests)
    ):
        raise InputError(
            f'assignment.toml has module = "{name}", but the tests use {", ".join(own[:5])}'
        )


def programs(assignment: Assignment, path: Path) -> list[SubmittedFile]:
    """`path` is a file, or a folder of modules. The one that runs first comes first."""
    if not path.is_dir():
        return [SubmittedFile(path, fitted(assignment, path))]
    files = _Modules(path)
    entries = [name for name in files if _wanted_as(assignment, path / name)]
    entries = entries or [_only_entry(path, files, assignment)]
    whole = assignment = replace(assignment, module_in_doubt=False)
    if not assignment.has_suites or len(entries) == 1:
        whole = _aimed(assignment, _wanted_as(assignment, path / entries[0]) or _entry(assignment))
    places: dict[str, str] = {}
    for entry in entries:
        module = _wanted_as(assignment, path / entry) or _entry(whole)
        places = _places(entry, module.path, files) | places | {entry: module.path}
    whole = _with_files(whole, [read_file(place, files[name]) for name, place in places.items()])
    order = dict.fromkeys([*entries, *places])
    return [SubmittedFile(files[name], _standing_in(whole, places[name])) for name in order]


def by_file(assignment: Assignment, paths: Iterable[Path]) -> dict[Path, Assignment]:
    """With each folder opened into its modules."""
    return {one.file: one.assignment for path in paths for one in programs(assignment, path)}


def changed(assignment: Assignment, before: Path, after: Path) -> tuple[SubmittedFile, Path]:
    """The file in which two versions differ, and its new version. Both may be folders."""
    old = programs(assignment, before)
    if not (before.is_dir() or after.is_dir()):
        return old[0], after
    if not (before.is_dir() and after.is_dir()):
        raise InputError(f"name two files or two folders, not {before} and {after}")
    pairs = [(program, after / program.file.relative_to(before)) for program in old]
    differing = [(one, new) for one, new in pairs if read_code(one.file) != read_code(new)]
    if len(differing) > 1:
        names = " and ".join(new.name for _, new in differing[:2])
        raise InputError(f"{names} both changed; verify one module's change at a time")
    return (differing or pairs)[0]


def fitted(assignment: Assignment, file: Path) -> Assignment:
    """The assignment as it applies to this file.

    A file with the name of a module that the tests use takes that module's place, is judged by the
    tests that use it, and brings the modules beside it that it imports. Any other stands alone.
    """
    module = _wanted_as(assignment, file)
    if module is None:
        helping = _as_helper(assignment, file)
        nearest = _nearest(assignment, file) if helping is assignment else None
        return _about(nearest, assignment) if nearest else helping
    assignment = replace(assignment, module_in_doubt=False)
    depth = module.name.count(".") + module.path.endswith("__init__.py")
    root = file.resolve().parents[min(depth, len(file.resolve().parents) - 1)]
    if assignment.folder and file.resolve() == assignment.folder / module.path:
        root = assignment.folder
    entry = file.resolve().relative_to(root).as_posix()
    files = _Modules(root)
    places = _places(entry, module.path, ChainMap({entry: file}, files))  # type: ignore[arg-type]
    if root == assignment.folder:  # what lies there is not all for students to import
        places = {name: at for name, at in places.items() if not _is_secret(name, assignment)}
        assignment = _as_own_repository(assignment)
    beside = [read_file(place, files[name]) for name, place in places.items()]
    return _with_files(_about(module, assignment), [*beside, *_also_checked(assignment, file)])


def _also_checked(assignment: Assignment, file: Path) -> Iterator[File]:
    """check50's checks may ask for more files, such as the student's own tests."""
    for test in assignment.tests:
        for module in test.uses if test.path and is_check50(test.given) else ():
            other = file.parent / module.path
            if other != file and other.is_file() and not other.is_symlink():
                yield read_file(module.path, other)


def _as_own_repository(assignment: Assignment) -> Assignment:
    """The program lies among the modules that its tests import, so they are its author's too."""

    def own(file: File) -> File:
        is_own = file.path.endswith(".py") and not TEST_FOLDER.search(file.path)
        is_secret = is_named_as_secret(file.path) or _is_secret(file.path, assignment)
        return replace(file, private=False) if is_own and not is_secret else file

    tests = (replace(test, files=tuple(map(own, test.files))) for test in assignment.tests)
    return replace(assignment, tests=tuple(tests))


def _is_secret(path: str, assignment: Assignment) -> bool:
    patterns = ("*solution*", *assignment.settings.hidden)
    return matches(patterns, *path.removesuffix(".py").split("/"), path)


def _about(module: Module, assignment: Assignment) -> Assignment:
    """Of a repository with many exercises, the tests and the data of one."""
    tests = tuple(test for test in assignment.tests if _concerns(test, module, assignment))
    if others := [test.name for test in assignment.tests if test not in tests]:
        names = ", ".join(others[:5]) + (f" and {len(others) - 5} more" if others[5:] else "")
        homes = tuple(
            {home_of(test.path) for test in assignment.tests}
            - {home_of(test.path) for test in tests}
            - {""}
        )
        near = (reason for reason in assignment.left_out if not reason.startswith(homes))
        assignment = replace(assignment, left_out=(*near, f"{names}: about other modules"))
    if assignment.folder and tests != assignment.tests and all(t.path for t in assignment.tests):
        there = walk(assignment.folder)
        project = Project(there, assignment.settings.hidden)
        given = [file for file in assignment.files if file.path not in there]
        assignment = replace(assignment, tests=tests, files=(*project.data(tests), *given))
        if module.path in there:
            assignment = _with_files(assignment, _imported_by(module.path, project))
    return _aimed(replace(assignment, tests=tests), module)


def _nearest(assignment: Assignment, file: Path) -> Module | None:
    """For a file of any name in an exercise's own folder, the module that its tests use."""
    if not assignment.folder or not file.resolve().is_relative_to(assignment.folder):
        return None
    path = file.resolve().relative_to(assignment.folder).as_posix()
    homes = {test: home_of(test.path) for test in assignment.tests if test.path}
    home = max((home for home in homes.values() if path.startswith(home)), key=len, default="")
    near = [test for test in homes if homes[test] == home]
    return next(iter(under_test(near)), None) if home else None


def _as_helper(assignment: Assignment, file: Path) -> Assignment:
    """A module that the assignment's own module, beside it, imports."""
    entry = file.with_name(Path(assignment.program_path).name)
    if file.name.lower() in OWN_CODE or not file.stem.isidentifier() or not entry.is_file():
        return assignment
    whole = fitted(assignment, entry)
    place = Path(whole.program_path).with_name(file.name).as_posix()
    if place not in _places(entry.name, whole.program_path, _Modules(file.parent)).values():
        return assignment
    return _standing_in(_with_files(whole, [read_file(whole.program_path, entry)]), place)


def _is_named(assignment: Assignment) -> bool:
    return "module" in assignment.settings.model_fields_set


def _entry(assignment: Assignment) -> Module:
    return Module(assignment.settings.module, assignment.program_path)


def _wanted_as(assignment: Assignment, file: Path) -> Module | None:
    """Of the modules that have this file's name, the one whose folders agree most with its own."""

    named = file.resolve()
    if named.suffix == SUFFIX:
        named = named.with_name(f"{module_stem(named.stem)}.py")

    def agreement(module: Module) -> int:
        pairs = zip(reversed(module.path.split("/")), reversed(named.parts), strict=False)
        return [*(ours == theirs for ours, theirs in pairs), False].index(False)

    best = max([_entry(assignment), *under_test(assignment.tests)], key=agreement)
    return best if agreement(best) else None


def _concerns(test: Case, module: Module, assignment: Assignment) -> bool:
    """A test that uses only other modules is about another exercise."""
    paths = {used.path for used in under_test([test])}
    anyone = any(module.path == used.path for other in assignment.tests for used in other.uses)
    return not paths or module.path in paths or not anyone


def _aimed(assignment: Assignment, module: Module) -> Assignment:
    if module == _entry(assignment):
        return assignment
    if not all(test.uses or test.path for test in assignment.tests) and assignment.place:
        return _standing_in(assignment, module.path)  # other tests still start the first module
    settings = assignment.settings.model_copy(update={"module": module.name})
    return replace(assignment, settings=settings, place=module.path)


def _standing_in(assignment: Assignment, place: str) -> Assignment:
    """With the program as the module at `place`. Test files may call into any module."""
    moved = replace(assignment, place=place)
    if any(not test.path for test in assignment.tests):
        return moved
    root = assignment.program_path.removesuffix(module_path(assignment.settings.module))
    used = (one.name for test in assignment.tests for one in test.uses if one.path == place)
    name = next(used, module_name(place.removeprefix(root)))
    return replace(moved, settings=assignment.settings.model_copy(update={"module": name}))


def _with_files(assignment: Assignment, files: Sequence[File]) -> Assignment:
    """They replace the copies that came with the tests."""
    if not files:
        return assignment
    new = {file.path: file for file in files}
    tests = tuple(
        replace(test, files=tuple(file for file in test.files if file.path not in new))
        if test.kind in (Kind.SUITE, Kind.DOCTEST)
        else test
        for test in assignment.tests
    )
    every = {file.path: file for file in assignment.files} | new
    return replace(assignment, tests=tests, files=tuple(every.values()))


class _Modules(Mapping[str, Path]):
    """A folder's modules, less the instructor's code and tests, which no program may ask for.

    Looking one up lists nothing: a lone file may lie in a very large folder.
    """

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def __getitem__(self, name: str) -> Path:
        path = self._folder / name
        with suppress(OSError):
            linked = path.resolve() != self._folder.resolve() / name
            if _may_be_imported(name) and path.is_file() and not linked:
                return path
        raise KeyError(name)

    def __iter__(self) -> Iterator[str]:
        return filter(_may_be_imported, walk(self._folder))

    def __len__(self) -> int:
        return sum(1 for _ in self)


def _may_be_imported(name: str) -> bool:
    return name.endswith(".py") and name.lower() not in OWN_CODE and not _WITHHELD.search(name)


def _imported_by(path: str, project: Project) -> list[File]:
    """For the folder's own copy of the program. Unless that is unfinished, they may solve it."""
    names = [name for name in _reached(path, project.tree) if _may_be_imported(name)]
    given = names if names and _is_unfinished(project.files[path]) else project.given_modules
    return [
        read_file(name, project.files[name], name not in given or is_solution(name, path))
        for name in names
    ]


def _is_unfinished(program: Path) -> bool:
    """As starter code is: at least half of its functions have nothing in them, or it has gaps."""
    try:
        tree = parse(read_code(program))
    except InputError:
        return True
    functions = [node for node in ast.walk(tree) if isinstance(node, FUNCTIONS)]
    bodies = [[n for n in one.body if not is_prose(n)] for one in functions]
    empty = [body for body in bodies if all(_PLACEHOLDER.fullmatch(unparse(n)) for n in body)]
    return bool(empty) and 2 * len(empty) >= len(bodies)


def _reached(path: str, tree: Tree) -> list[str]:
    packages = [f"{folder}/__init__.py" for folder in folders_above(path) if folder]
    found = [name for name in packages if name in tree.files]
    for name in [path, *found]:
        with suppress(InputError):
            found += [module.path for module in tree.reached(read_code(tree.files[name]), name)]
    return [name for name in dict.fromkeys(found) if name in tree.files and name != path]


def _places(entry: str, place: str, files: Mapping[str, Path]) -> dict[str, str]:
    """Where the modules that `entry` imports go, if it goes to `place`."""
    ours, theirs = entry.split("/")[:-1], place.split("/")[:-1]
    while ours and theirs and ours[-1] == theirs[-1]:
        ours.pop(), theirs.pop()
    old, new = ("".join(f"{part}/" for part in parts) for parts in (ours, theirs))
    reached = _reached(entry, Tree(files, ["", "src"]))
    return {name: new + name.removeprefix(old) for name in reached}


def _only_entry(folder: Path, files: Mapping[str, Path], assignment: Assignment) -> str:
    """The one module that no other imports."""
    imported = {name for path in files for name in _reached(path, Tree(files))}
    free = [name for name in files if name not in imported and not name.endswith("__init__.py")]
    if len(free) != 1:
        raise InputError(
            f"{folder} has no {assignment.program_path}, and {_choice(free)}; "
            "name the one that runs first as `module` in assignment.toml"
        )
    return free[0]


def _choice(names: Iterable[str]) -> str:
    listed = ", ".join(list(names)[:5])
    return f"several programs ({listed})" if listed else "no other program"
