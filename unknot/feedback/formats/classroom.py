"""GitHub Classroom: for each repository, `FEEDBACK.md` and a patch that `git apply` takes."""

import difflib
import io
import os
import re
from collections.abc import Iterator, Sequence

from unknot.core.source import lines
from unknot.feedback.formats.packing import OutputFile, encoded
from unknot.feedback.sheets import AdviceSheet, FileAdvice

_MARKUP = re.compile(r"[\\`*_\[\]<>&|~$#!@]|:(?=[/\w])|(?<=www)\.", re.I)
_NO_LINE_END = b"\n\\ No newline at end of file\n"


def files(assignment: str, sheets: Sequence[AdviceSheet]) -> Iterator[OutputFile]:
    """Each module has a patch of its own, since the gate has seen no two of them together."""
    for sheet in sheets:
        assert sheet.receipt
        folder, names = f"{assignment}/{sheet.receipt.address}", dict[str, str]()
        for file in sheet.files:
            if file.suggestion and file.path.lower().endswith(".py"):
                names[file.path] = f"feedback-{len(names) + 1}.patch" if names else "feedback.patch"
                yield f"{folder}/{names[file.path]}", _patch(file)
        yield f"{folder}/FEEDBACK.md", encoded("\n\n".join(_markdown(sheet, names)) + "\n")


def _markdown(sheet: AdviceSheet, patches: dict[str, str]) -> Iterator[str]:
    _ = sheet.translator.gettext
    yield f"# {_inert(sheet.heading)}"
    for file in sheet.files:
        yield f"## {_inert(file.path)}"
        yield _inert(file.headline)
        for label, text in file.details:
            yield f"{label}:\n\n{_fenced(text)}"
        for point in file.points:
            yield f"### {point.title} ({point.place})"
            yield _prose(point.text)
            if sheet.practice or not point.diff:
                own = "".join(lines(file.source.code)[point.line - 1 : point.end_line])
                yield _fenced(own.removesuffix("\n"), "python")
            yield from _answer(sheet, point.diff)
        if file.patch:
            yield from (f"### {sheet.patch_title}", *_answer(sheet, file.patch))
        yield from map(_prose, file.notes)
        if name := patches.get(file.path):
            yield _("To make these changes, run `git apply {patch}`.").format(patch=name)
    yield f"---\n\n{_inert(sheet.footer)}"


def _answer(sheet: AdviceSheet, diff: str) -> list[str]:
    if diff and sheet.practice:
        summary = f"<details><summary>{sheet.answer_label}</summary>"
        return [summary, _fenced(diff, "diff"), "</details>"]
    return [_fenced(diff, "diff")] if diff else []


def _fenced(text: str, language: str = "text") -> str:
    """The fence is longer than any that the text holds."""
    fence = "`" * max([2, *map(len, re.findall("`+", text))]) + "`"
    return f"{fence}{language}\n{text}\n{fence}"


def _prose(text: str) -> str:
    parts = re.split(r"(?<!`)(`[^`]+`)(?!`)", " ".join(text.split()))
    return "".join(part if at % 2 else _inert(part) for at, part in enumerate(parts))


def _inert(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", re.sub(r"\s+", " ", text))


def _patch(file: FileAdvice) -> bytes:
    """Of the bytes in the repository, whatever their encoding and line ends."""
    old, new = (
        io.BytesIO(text.encode(file.source.encoding, "backslashreplace")).readlines()
        for text in (file.source.saved, file.suggestion)
    )
    names = _quoted("a", file), _quoted("b", file)
    rows = difflib.diff_bytes(difflib.unified_diff, old, new, *names)
    return b"".join(row if row.endswith(b"\n") else row + _NO_LINE_END for row in rows)


def _quoted(side: str, file: FileAdvice) -> bytes:
    """As Git writes a path with unusual characters."""
    path = os.fsencode(f"{side}/{file.path}")
    if re.fullmatch(rb"[\w./-]+", path):
        return path
    return b'"%s"' % re.sub(rb"[^\w./ -]", lambda found: b"\\%03o" % ord(found[0]), path)
