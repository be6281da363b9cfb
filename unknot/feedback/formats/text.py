"""A sheet as plain text."""

from collections.abc import Iterator
from textwrap import indent, wrap

from unknot.feedback.sheets import AdviceSheet, FileAdvice, Point

_WIDTH = 76


def wrapped(text: str) -> str:
    rows = (wrap(row, _WIDTH, break_on_hyphens=False) for row in text.splitlines())
    return "\n".join(part for row in rows for part in row)


def opening(file: FileAdvice) -> Iterator[str]:
    yield wrapped(file.headline)
    for label, text in file.details:
        yield f"{label}:\n{indent(text, '    ')}"


def changes(sheet: AdviceSheet, file: FileAdvice) -> Iterator[str]:
    """Every diff, for a layout that keeps them apart from their lessons."""
    diffs = [f"{point.title}:\n{point.diff}" for point in file.points if point.diff]
    diffs += [f"{sheet.patch_title}:\n{file.patch}"] if file.patch else []
    if diffs and sheet.practice:
        yield f"{sheet.answer_label}:"
    yield from diffs


def plain(sheet: AdviceSheet) -> str:
    blocks: list[str] = []
    for file in sheet.files:
        blocks += [f"{file.path}:"] if len(sheet.files) > 1 else []
        blocks += opening(file)
        blocks += [_point(point, sheet.practice) for point in file.points]
        blocks += changes(sheet, file) if sheet.practice or file.patch else []
        blocks += map(wrapped, file.notes)
    return "\n\n".join([*blocks, wrapped(sheet.footer)])


def _point(point: Point, practice: bool) -> str:
    parts = f"{point.title} ({point.place})", wrapped(point.text), "" if practice else point.diff
    return "\n".join(filter(None, parts))
