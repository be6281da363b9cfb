"""A document's diagnostics and code actions. All of it runs on one thread."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass

from lsprotocol import types
from lsprotocol.types import CodeActionKind as Kind

from unknot.clones import Declined
from unknot.core.errors import InputError
from unknot.lsp.documents import Document
from unknot.lsp.duplicates import Duplicate, duplicates
from unknot.lsp.editor import Editor
from unknot.lsp.folders import Folder
from unknot.lsp.tips import QuickFix, tips
from unknot.lsp.tutoring import Hints
from unknot.lsp.tutors import assignment_of

EXTRACT, SIMPLIFY, HINT = "unknot.extract", "unknot.simplify", "unknot.hint"
KINDS = [Kind.QuickFix, Kind.RefactorExtract, Kind.RefactorRewrite]
_MOST_EXTRACTIONS = 3


@dataclass(frozen=True)
class Features:
    editor: Editor
    folder: Folder
    document: Document
    hints: Hints | None

    def diagnostics(self) -> list[types.Diagnostic]:
        found = duplicates(self.folder, self.document)
        return [
            *(each.diagnostic for each in found if each.finding.recommended),
            *(tip.diagnostic(self.document) for tip in self._tips()),
            *(self.hints.diagnostics(self.document) if self.hints else ()),
        ]

    def actions(self, lines: range, only: Sequence[str] | None) -> list[types.CodeAction]:
        """`lines` count from 1. `only` holds the kinds that are wanted, or their beginnings."""

        def wanted(kind: str) -> bool:
            return not only or any(f"{kind}.".startswith(f"{each}.") for each in only)

        found = []
        if wanted(Kind.RefactorExtract.value) or wanted(Kind.QuickFix.value):
            kind = Kind.RefactorExtract if wanted(Kind.RefactorExtract.value) else Kind.QuickFix
            here = list(duplicates(self.folder, self.document, lines))
            found += [self._extraction(each, kind) for each in here[:_MOST_EXTRACTIONS]]
        if wanted(Kind.QuickFix.value):
            found += self._fixes(lines)
        return found + [each for each in self._commands() if wanted(Kind(each.kind).value)]

    def _extraction(self, duplicate: Duplicate, kind: Kind) -> types.CodeAction:
        shown = [duplicate.diagnostic] if duplicate.finding.recommended else None
        try:
            title, changes = duplicate.extracted()
        except Declined as refusal:
            why = "Why Extract Method is not safe here"
            command = types.Command(
                why, EXTRACT, arguments=[self.document.uri, duplicate.own.start - 1]
            )
            return types.CodeAction(f"{why}: {refusal}", kind, shown, command=command)
        edit = self.editor.edit(changes)
        return types.CodeAction(title, kind, shown, bool(shown), edit=edit)

    def _fixes(self, lines: range) -> Iterator[types.CodeAction]:
        for tip in self._tips():
            if tip.line in lines:
                title = tip.name.replace("-", " ").capitalize()
                edit = self.editor.edit([(self.document, tip.code)])
                yield types.CodeAction(
                    title, Kind.QuickFix, [tip.diagnostic(self.document)], edit=edit
                )
        if self.hints and self.hints.patch:
            edit = self.editor.edit([(self.document, self.hints.patch)])
            what = "Apply the rewrite" if self.hints.answer.rewrite else "Apply the fix"
            yield types.CodeAction(f"{what} (it passes the tests)", Kind.QuickFix, edit=edit)

    def _commands(self) -> Iterator[types.CodeAction]:
        more = "the next hint" if self.hints else "a hint"
        for title, command in (("Simplify this program", SIMPLIFY), (f"Give me {more}", HINT)):
            run = types.Command(title, command, arguments=[self.document.uri])
            yield types.CodeAction(title, Kind.RefactorRewrite, command=run)

    def _tips(self) -> tuple[QuickFix, ...]:
        project, path = self.folder.project, self.document.path
        if not project.settings.editor.tips or (path and project.excludes(path)):
            return ()
        assignment = None
        with suppress(InputError):  # it may be the name of one on a server
            assignment = assignment_of(self.document, project)
        return tips(self.document.code, assignment)
