"""Finding the program among the files that a student handed in."""

import io
import re
import tokenize
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from fnmatch import fnmatch
from functools import partial
from pathlib import Path, PurePosixPath

from unknot.core.errors import InputError, LimitError, SourceError
from unknot.core.limits import KIB, MAX_SOURCE_BYTES, MIB
from unknot.core.notebooks import MAX_NOTEBOOK_BYTES, Notebook
from unknot.core.source import compiles, read_bytes
from unknot.importers.archive import MAX_DEPTH, checked_zip, member_path
from unknot.importers.export import Export, is_litter

MAX_PROGRAM_FILES = 100
MAX_UPLOAD_BYTES = 64 * MIB
SUFFIXES = (".py", ".ipynb")

_LIBRARIES = frozenset({"venv", "site-packages", "node_modules"})
_TEST_FILE = re.compile(r"(^|/)(tests?/.*|tests?|test_[^/]*|[^/]*_tests?|conftest)\.py$", re.I)
_IMPORT = re.compile(rb"^[ \t]*(?:from|import)[ \t]+([^#\r\n]+)", re.M)


@dataclass(frozen=True)
class Upload:
    name: PurePosixPath
    """Its place in the submission."""
    origin: str
    read: Callable[[], bytes]


def decode_program(data: bytes) -> tuple[str, str]:
    """A program's text and encoding, as Python would read it."""
    if len(data) > MAX_SOURCE_BYTES:
        raise LimitError(f"larger than the limit of {MAX_SOURCE_BYTES // KIB} KiB")
    try:
        encoding = tokenize.detect_encoding(io.BytesIO(data).readline)[0]
        text = data.decode(encoding)
    except (SyntaxError, UnicodeError, LookupError) as error:
        raise SourceError(f"not in an encoding that Python reads ({error})") from error
    if "\0" in text:
        raise SourceError("holds null bytes, so it is not Python source; it may be UTF-16")
    return text, encoding


def is_ignored(name: PurePosixPath) -> bool:
    return any(is_litter(part) or part.lower() in _LIBRARIES for part in name.parts)


def uploads(export: Export, path: Path, name: str = "") -> Iterator[Upload]:
    """The files in `path`: a file (handed in as `name`), a folder or a student's own zip."""
    pending = [(path, PurePosixPath(name or ("" if path.is_dir() else path.name)))]
    while pending:
        path, place = pending.pop()
        if path.is_dir() and (is_ignored(place) or len(place.parts) > MAX_DEPTH):
            export.skip(path, "installed libraries, or folders nested too deep")
        elif path.is_dir():
            pending += [(inner, place / inner.name) for inner in export.entries(path)]
        elif path.suffix.lower() == ".zip":
            yield from _zipped(export, path)
        else:
            yield Upload(place, export.label(path), partial(read_bytes, path, MAX_NOTEBOOK_BYTES))


def program(
    export: Export, origin: Path | str, found: Iterable[Upload], entry: str | None = None
) -> dict[str, bytes]:
    """The program's files by name. If there are none, the reason has been reported."""
    return handed_in(export, origin, found, entry)[0]


def handed_in(
    export: Export, origin: Path | str, found: Iterable[Upload], entry: str | None = None
) -> tuple[dict[str, bytes], dict[str, tuple[str, str]]]:
    """As `program`, and with each file's path in the submission and in the export."""
    found = sorted(found, key=lambda upload: upload.name)
    if not found:
        export.skip(origin, "holds no files")
    sources = _sources(export, found)
    if len(sources) > MAX_PROGRAM_FILES:
        export.skip(origin, f"more Python files than the limit of {MAX_PROGRAM_FILES}")
        return {}, {}
    files = dict(_readable(export, sources))
    pattern = export.pattern or entry
    kept = _with_imports(_entry_points(files, pattern), files)
    for name in sorted(files.keys() - kept):
        reason = f"not {pattern}, nor imported by it" if pattern else _TEST_REASON
        export.skip(sources[name].origin, reason)
    names = _without_wrapper({name: name for name in sorted(kept)})
    places = {new: (str(sources[old].name), sources[old].origin) for new, old in names.items()}
    return {new: files[old] for new, old in names.items()}, places


_TEST_REASON = "a unittest or pytest file, which is no part of the program"


def _zipped(export: Export, path: Path) -> list[Upload]:
    found = []
    try:
        with checked_zip(path, "the zip", MAX_UPLOAD_BYTES) as archive:
            for member in archive.infolist():
                name = member_path(member)
                if not member.is_dir() and not is_ignored(name):
                    data = archive.read(member) if name.suffix.lower() in SUFFIXES else b""
                    found.append(Upload(name, f"{export.label(path)}/{name}", partial(bytes, data)))
    except InputError as error:
        return [Upload(PurePosixPath("main.py"), export.label(path), partial(_fail, error))]
    return found


def _fail(error: InputError) -> bytes:
    raise error


def _sources(export: Export, found: list[Upload]) -> dict[str, Upload]:
    sources: dict[str, Upload] = {}
    # A script goes before the notebook that it was exported from.
    for upload in sorted(found, key=lambda upload: upload.name.suffix.lower() != ".py"):
        if upload.name.suffix.lower() not in SUFFIXES:
            export.skip(upload.origin, "not a Python file or a notebook")
        elif sources.setdefault(str(upload.name.with_suffix(".py")), upload) is not upload:
            export.skip(upload.origin, "the submission has another program of this name")
    return sources


def _readable(export: Export, sources: dict[str, Upload]) -> Iterator[tuple[str, bytes]]:
    for name, upload in sources.items():
        try:
            data = upload.read()
            if upload.name.suffix.lower() == ".ipynb":
                data = Notebook(data.decode(errors="replace"), compiles).program.encode(
                    errors="replace"
                )
            if not decode_program(data)[0].strip():
                raise InputError("holds no code")
        except InputError as error:
            export.skip(upload.origin, error)
        else:
            yield name, data


def _entry_points(files: dict[str, bytes], pattern: str | None) -> list[str]:
    if pattern:
        wanted = re.sub(r"\.ipynb$", ".py", pattern.lower())
        return [name for name in files if fnmatch(f"/{name.lower()}", f"*/{wanted}")]
    # Beginners do call their program test.py.
    return [name for name in files if not _TEST_FILE.search(name)] or [
        name for name in files if not re.search(rb"\b(unittest|pytest|def test)", files[name])
    ]


def _with_imports(names: list[str], files: dict[str, bytes]) -> set[str]:
    kept = set(names)
    while names and len(kept) < len(files):
        imports = b" ".join(_IMPORT.findall(files[names.pop()])).decode(errors="replace")
        words = set(re.findall(r"\w+", imports))
        more = [name for name in files if name not in kept and _module(name) in words]
        kept.update(more)
        names += more
    return kept


def _module(name: str) -> str:
    return PurePosixPath(name.removesuffix("/__init__.py")).stem


def _without_wrapper(files: dict[str, str]) -> dict[str, str]:
    while len({name.partition("/")[:2] for name in files}) == 1 and "/" in next(iter(files)):
        files = {name.partition("/")[2]: whole for name, whole in files.items()}
    return files
