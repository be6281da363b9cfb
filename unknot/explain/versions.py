"""Reads two versions of a program, and explains the change between them."""

import posixpath
from collections import defaultdict
from collections.abc import Iterable, Mapping
from importlib.util import decode_source

from unknot.core.errors import InputError, LimitError, SourceError
from unknot.core.limits import MIB
from unknot.core.notebooks import is_notebook
from unknot.core.source import Source, plain_text
from unknot.explain.compare import compare
from unknot.explain.findings import Explanation, Finding, RefactoringType, Skipped, finding
from unknot.explain.matching.programs import Snapshot
from unknot.explain.model import Container
from unknot.explain.readers.python import read_python
from unknot.program.languages import HEADERS, Language, language_of

MAX_FILE_BYTES = MIB


def decoded(data: bytes, language: Language | None) -> str:
    """As Python reads a file; or as a C++ compiler does, which lets any byte pass."""
    if b"\0" in data:
        raise SourceError("it is UTF-16, or not text; save it as UTF-8")
    try:
        if language is Language.PYTHON:
            return decode_source(data)
        return data.decode(errors="backslashreplace")
    except (SyntaxError, UnicodeError, LookupError) as error:
        raise SourceError(f"Python cannot decode it ({error}); save it as UTF-8") from error


def explain(
    before: Mapping[str, str], after: Mapping[str, str], unread: Mapping[str, str] = {}
) -> Explanation:
    """Each version maps paths to texts. A file that does not parse is left out of both.

    So is each file in `unread`, which says why the caller could not read it.
    """
    findings: list[Finding] = []
    skipped = [Skipped(*each) for each in unread.items()]
    paths = sorted({*before, *after} - unread.keys())
    for language in Language:
        old, new, context = [], [], []
        for path in (each for each in paths if language_of(each) is language):
            try:
                if before.get(path) == after.get(path) and not path.lower().endswith(HEADERS):
                    context.append(_read(path, before[path], language))
                    continue
                found = [
                    [_read(path, s[path], language)] if path in s else [] for s in (before, after)
                ]
            except InputError as error:
                skipped.append(Skipped(path, str(error)))
            else:
                old += found[0]
                new += found[1]
        findings += _compare(old, new, context, language)
    return _explanation(_with_moves_joined(findings, before, after), skipped)


def _with_moves_joined(
    findings: list[Finding], before: Mapping[str, str], after: Mapping[str, str]
) -> list[Finding]:
    """Files that went unchanged from one folder to another are one move, with all their classes."""
    moves: dict[tuple[str, ...], list[Finding]] = defaultdict(list)
    rest = []
    for each in findings:
        is_move = each.type is RefactoringType.MOVE_CLASS
        if is_move and before[each.before[0].file] == after[each.after[0].file]:
            moves[
                tuple(posixpath.dirname(side[0].file) for side in (each.before, each.after))
            ].append(each)
        else:
            rest.append(each)
    for folders, group in moves.items():
        old, new = ([each.before[0] for each in group], [each.after[0] for each in group])
        files = dict.fromkeys(posixpath.basename(place.file) for place in new)
        what = f"{', '.join(files)} from {folders[0] or '.'}/ to {folders[1] or '.'}/"
        rest.append(finding(RefactoringType.MOVE_CLASS, what, old, new) if group[1:] else group[0])
    return rest


def explain_texts(
    before: str,
    after: str,
    language: Language = Language.PYTHON,
    names: tuple[str, str] | None = None,
) -> Explanation:
    """Two versions of one file, whatever their `names`. `SourceError` if one does not parse."""
    name = "program.py" if language == Language.PYTHON else "program.cpp"
    sides: list[list[Container]] = []
    for path, text in zip(names or (name, name), (before, after), strict=True):
        try:
            module = _read(path, text, Language(language))
        except SourceError as error:
            side = "after" if sides else "before"
            raise SourceError(f"{path if names else side}: {error}") from error
        module.name = name
        sides.append([module])
    return _explanation(_compare(sides[0], sides[1], [], Language(language)), [])


def refactoring_names(before: str, after: str) -> tuple[str, ...]:
    """Each kind of refactoring between two Python programs, once."""
    found = explain_texts(before, after).refactorings
    return tuple(dict.fromkeys(each.type.value for each in found))


def _read(path: str, text: str, language: Language) -> Container:
    if language is Language.PYTHON and is_notebook(text):
        text = Source(text, limit=MAX_FILE_BYTES).code
    if len(text) > MAX_FILE_BYTES:
        raise LimitError(f"{path} is larger than the limit of {MAX_FILE_BYTES // MIB} MiB")
    if language is Language.PYTHON:
        return read_python(path, plain_text(text))
    from unknot.explain.readers.cpp import read_cpp  # `refactor` needs no C++ parser

    return read_cpp(path, plain_text(text))


def _compare(
    old: list[Container], new: list[Container], context: list[Container], language: Language
) -> Iterable[Finding]:
    if language is Language.CPP and (old or new):
        from unknot.explain.readers.cpp_linking import link

        link(old)
        link(new)
    return compare(Snapshot(old, context), Snapshot(new, context))


def _explanation(findings: Iterable[Finding], skipped: list[Skipped]) -> Explanation:
    def position(each: Finding) -> tuple[str, int]:
        first = (each.after or each.before)[0]
        return first.file, first.start

    ordered = sorted(dict.fromkeys(findings), key=position)
    return Explanation(
        tuple(each for each in ordered if isinstance(each.type, RefactoringType)),
        tuple(each for each in ordered if not isinstance(each.type, RefactoringType)),
        tuple(skipped),
    )
