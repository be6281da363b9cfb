"""One page for each student, with no script and nothing to fetch."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache

from jinja2 import Template

from unknot.eval.report import environment
from unknot.feedback.formats.packing import OutputFile, encoded
from unknot.feedback.sheets import AdviceSheet
from unknot.importers.export import folder_name
from unknot.peers.identities import plain


def files(assignment: str, sheets: Sequence[AdviceSheet]) -> Iterator[OutputFile]:
    """Namesakes' files also have their ids, or else their pseudonyms."""
    stems = [folder_name(", ".join(sheet.names)[:60]) for sheet in sheets]
    for mark in ("number", "author"):
        holders = Counter(map(plain, stems))
        stems = [
            folder_name(f"{stem[:45]} ({getattr(sheet, mark)})")
            if holders[plain(stem)] > 1 and getattr(sheet, mark)
            else stem
            for stem, sheet in zip(stems, sheets, strict=True)
        ]
    for stem, sheet in zip(stems, sheets, strict=True):
        yield f"{assignment}/{stem}.html", page(sheet)


def page(sheet: AdviceSheet) -> bytes:
    _ = sheet.translator.gettext
    return encoded(_template().render(sheet=sheet, own_program=_("Your program")))


@cache
def _template() -> Template:
    return environment("unknot.feedback.formats").get_template("page.html.j2")
