"""Canvas: a zip for "Re-Upload Submissions".

Canvas finds the student and the attachment by the file's name, and gives the file back under the
attachment's own name. So each file is what the student handed in, with the advice as comments.
"""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import PurePosixPath

from unknot.core.notebooks import cells_of
from unknot.core.source import BOM, lines
from unknot.feedback.formats.packing import OutputFile, encoded, zipped
from unknot.feedback.formats.text import changes, opening, wrapped
from unknot.feedback.sheets import AdviceSheet, FileAdvice
from unknot.importers.program_text import logical_lines

_MUST_COME_FIRST = re.compile(r"#!|[ \t\f]*#.*coding[:=]")
_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def files(assignment: str, sheets: Sequence[AdviceSheet]) -> Iterator[OutputFile]:
    yield f"{assignment}.zip", zipped(each for sheet in sheets for each in _attachments(sheet))


def _attachments(sheet: AdviceSheet) -> Iterator[OutputFile]:
    assert sheet.receipt
    by_attachment = defaultdict(list)
    for file in sheet.files:
        by_attachment[(file.origin or sheet.receipt.address).partition("/")[0]].append(file)
    for name, held in by_attachment.items():
        if name.lower().endswith(".zip"):
            yield name, zipped((file.path, _in_kind(file.path, sheet, file)) for file in held)
        else:
            yield name, _in_kind(name, sheet, held[0])


def _in_kind(name: str, sheet: AdviceSheet, file: FileAdvice) -> bytes:
    code = _annotated(sheet, file)
    if PurePosixPath(name).suffix.lower() == ".ipynb":
        cell: dict[str, object] = {"cell_type": "code", "metadata": {}, "outputs": []}
        cell["execution_count"] = None
        texts = [text for _, text in cells_of(code) if text.strip()] or [code]
        notebook = {"cells": [cell | {"source": text} for text in texts], "metadata": {}}
        return encoded(json.dumps(notebook | {"nbformat": 4, "nbformat_minor": 4}, indent=1))
    saved = file.source.as_saved(code)
    try:
        return saved.encode(file.source.encoding)
    except UnicodeError:  # of two lines that name an encoding, Python reads the first
        return encoded("# coding: utf-8\n" + saved.removeprefix(BOM))


def _annotated(sheet: AdviceSheet, file: FileAdvice) -> str:
    """Comments go only between statements, so the program does what it did."""
    rows = lines(file.source.code.removesuffix("\n") + "\n")
    starts, above = _statement_starts(file.source.code), defaultdict[int, str](str)
    top = max((at + 1 for at, row in enumerate(rows[:2]) if _MUST_COME_FIRST.match(row)), default=0)
    # Two rules come first, so that no text can be taken for the line that names an encoding.
    above[top] = "#\n#\n" + _comments([sheet.heading, *opening(file)]) + "\n"
    for point in file.points:
        at = max(top, *(start for start in starts if start < min(point.line, len(rows))))
        margin = re.findall(r"^[ \t]*", rows[min(at, len(rows) - 1)])[0]
        above[at] += _comments([wrapped(f"Unknot, {point.title}: {point.text}")], margin)
    ending = [*changes(sheet, file), *map(wrapped, (*file.notes, sheet.footer))]
    body = "".join(above[at] + row for at, row in enumerate([*rows, ""]))
    return f"{body}\n{_comments(ending)}"


def _statement_starts(code: str) -> list[int]:
    """The lines, from 0, that are inside no string and no bracket."""
    starts = [0]
    for line in logical_lines(code)[:-1]:
        starts.append(starts[-1] + sum(part.text.count("\n") for part in line.parts))
    return starts


def _comments(blocks: Iterable[str], margin: str = "") -> str:
    rows = "\n\n".join(blocks).splitlines()
    shown = (_CONTROLS.sub(lambda found: ascii(found[0])[1:-1], row) for row in rows)
    return "".join(f"{margin}# {row}".rstrip() + "\n" for row in shown)
