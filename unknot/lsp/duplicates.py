"""A document's duplicates as diagnostics, and Extract Method as changes to documents."""

from collections.abc import Iterator
from dataclasses import dataclass

from lsprotocol import types

from unknot.clones import CloneGroup, Declined, Fragment, extract_finding
from unknot.lsp.documents import Document
from unknot.lsp.editor import SOURCE, Changes
from unknot.lsp.folders import Folder

_MOST_NAMED = 3


@dataclass(frozen=True)
class Duplicate:
    folder: Folder
    finding: CloneGroup
    own: Fragment

    @property
    def diagnostic(self) -> types.Diagnostic:
        others = [each for each in self.finding.fragments if each != self.own]
        where = ", ".join(map(self.folder.shown, others[:_MOST_NAMED]))
        more = f" and {len(others) - _MOST_NAMED} more" if len(others) > _MOST_NAMED else ""
        return types.Diagnostic(
            self._location(self.own).range,
            f"Duplicate code ({self.finding.kind}), also at {where}{more}. "
            + " ".join(self.finding.reasons),
            types.DiagnosticSeverity.Warning,
            code="duplicate-code",
            source=SOURCE,
            related_information=[
                types.DiagnosticRelatedInformation(self._location(each), "Another copy")
                for each in others
            ],
        )

    def _location(self, fragment: Fragment) -> types.Location:
        document = self.folder.documents[fragment.file]
        return types.Location(document.uri, document.span(fragment.start, fragment.end))

    def extracted(self, name: str | None = None) -> tuple[str, Changes]:
        """A title and the changes. Raises `Declined`, or `InputError` for a bad name."""
        documents = self.folder.documents
        try:
            done = extract_finding({n: d.code for n, d in documents.items()}, self.finding, name)
        except Declined as refusal:
            raise Declined(self.folder.shown(refusal)) from refusal
        part = "" if done.fragments == self.finding.fragments else "part of "
        title = f"Extract Method `{done.name}` from {part}{len(done.fragments)} copies"
        return title, [(documents[file], code) for file, code in done.files.items()]


def duplicates(
    folder: Folder, document: Document, lines: range | None = None
) -> Iterator[Duplicate]:
    """Those in the document, or on these of its lines, which count from 1."""
    for finding in folder.findings(document):
        for own in finding.fragments:
            here = lines is None or (own.start < lines.stop and lines.start <= own.end)
            if own.file == document.name and here:
                yield Duplicate(folder, finding, own)
                if lines is not None:
                    break
