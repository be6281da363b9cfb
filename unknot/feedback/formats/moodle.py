"""Moodle: a zip for "Upload multiple feedback files in a zip", and the grading worksheet."""

import re
from collections import UserString
from collections.abc import Iterator, Sequence
from html import escape

from unknot.core.tables import table_text
from unknot.feedback.formats.html import page
from unknot.feedback.formats.packing import OutputFile, encoded, zipped
from unknot.feedback.sheets import AdviceSheet
from unknot.importers.layouts.moodle import participant_in
from unknot.importers.receipts import Receipt
from unknot.importers.worksheets import Row, Worksheet

FILE_NAME = "unknot-feedback.html"
_EARLIER_ADVICE = re.compile(r'<div class="unknot[^>]*>.*?</div>', re.S)


def fault(receipt: Receipt) -> str | None:
    has_number = participant_in(receipt.address)[1]
    return None if has_number else "its folder has no number, so Moodle could not tell whose it is"


def files(assignment: str, sheets: Sequence[AdviceSheet]) -> Iterator[OutputFile]:
    members = ((f"{_folder(sheet)}/{FILE_NAME}", page(sheet)) for sheet in sheets)
    yield f"{assignment}.zip", zipped(members)


def _folder(sheet: AdviceSheet) -> str:
    """Moodle takes the number from after the first underscore, so the name may have none."""
    assert sheet.receipt
    name = participant_in(sheet.receipt.address)[0]
    return name.replace("_", " ") + sheet.receipt.address.removeprefix(name)


def rows_by_author(
    worksheet: Worksheet, receipts: dict[str, Receipt | None]
) -> dict[str, list[Row]]:
    folders = {participant_in(one.address): author for author, one in receipts.items() if one}
    return {folders[folder]: rows for folder, rows in worksheet.rows_of(folders).items()}


def filled(
    worksheet: Worksheet, rows: dict[str, list[Row]], sheets: Sequence[AdviceSheet]
) -> bytes:
    """The advice follows the teacher's own comments, in the place of any earlier advice."""
    column = worksheet.comments_column()
    comments = {
        worksheet.number(row): _comment(sheet)
        for sheet in sheets
        for row in rows.get(sheet.author, ())
    }
    table: list[Sequence[object]] = [worksheet.header]
    for row in worksheet.rows:
        # The comment is HTML, so a leading `-` need not get the `'` that a student would see.
        own = _EARLIER_ADVICE.sub("", row[column])
        own = re.sub(r"^\s*([-=+@])", lambda sign: f"&#{ord(sign[1])};", own)
        cells = [*row[:column], own + comments.get(worksheet.number(row), ""), *row[column + 1 :]]
        # Signs alone are no formula, and may be a grade, so they are written as they are.
        table.append([UserString(c) if re.fullmatch("[-+]+", c) else c for c in cells])
    return encoded("\ufeff" + table_text(table))


def _comment(sheet: AdviceSheet) -> str:
    """The lessons. Their code is in the zip. `nolink` keeps Moodle's filters from making links."""
    parts = []
    for file in sheet.files:
        where = f"{file.path}, " if len(sheet.files) > 1 else ""
        points = (f"{point.title} ({where}{point.place}): {point.text}" for point in file.points)
        items = "".join(f"<li>{_prose(point)}</li>" for point in points)
        parts += [f"<p>{escape(file.headline)}</p>", f"<ul>{items}</ul>" if items else ""]
    return f'<div class="unknot nolink">{"".join(parts)}<p>{escape(sheet.footer)}</p></div>'


def _prose(text: str) -> str:
    return re.sub(r"`([^`]+)`", r"<code>\1</code>", escape(" ".join(text.split())))
