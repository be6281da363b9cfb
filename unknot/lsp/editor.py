"""Messages, edits and progress for the editor, in the forms that it supports."""

import asyncio
import uuid
from collections.abc import Callable, Sequence
from typing import TypeVar

from lsprotocol import types
from pygls.capabilities import get_capability
from pygls.lsp.server import LanguageServer

from unknot import __version__
from unknot.core.errors import CancelledError, InputError
from unknot.lsp.documents import Document

T = TypeVar("T")
SOURCE = "unknot"
Changes = Sequence[tuple[Document, str]]
"""Documents, each with its new code."""
Progress = Callable[[str], None]


class Editor(LanguageServer):
    def __init__(self) -> None:
        super().__init__(SOURCE, __version__)
        self.documents: dict[str, Document] = {}
        """Those that are open, by URI."""
        self.leaving = False

    def can(self, capability: str) -> bool:
        """As in `window.work_done_progress`."""
        return bool(get_capability(self.client_capabilities, capability))

    def tell(self, text: object, kind: types.MessageType = types.MessageType.Info) -> None:
        self.window_show_message(types.ShowMessageParams(kind, f"Unknot: {text}"))

    def edit(self, changes: Changes) -> types.WorkspaceEdit:
        if not self.can("workspace.workspace_edit.document_changes"):
            return types.WorkspaceEdit({each.uri: each.edits(code) for each, code in changes})
        versioned = types.OptionalVersionedTextDocumentIdentifier
        return types.WorkspaceEdit(
            document_changes=[
                types.TextDocumentEdit(versioned(each.uri, each.version), each.edits(code))
                for each, code in changes
            ]
        )

    async def apply(self, label: str, changes: Changes) -> None:
        """Raises `InputError` sooner than overwrite what was typed meanwhile."""
        for document, _ in changes:
            if (now := self.documents.get(document.uri)) and now.text != document.text:
                raise InputError("the file has changed meanwhile, so it is left as it is")
            if document.version is not None and not now:
                raise InputError("the file was closed meanwhile, so it is left as it is")
        current = [(self.documents.get(each.uri, each), code) for each, code in changes]
        asked = types.ApplyWorkspaceEditParams(self.edit(current), label)
        if not (answer := await self.workspace_apply_edit_async(asked)).applied:
            raise InputError(f"the editor did not apply the edit. {answer.failure_reason or ''}")

    async def working(self, title: str, work: Callable[[Progress], T]) -> T:
        """Runs `work` on a thread, under a progress bar that can cancel it."""
        bar, token, loop = self.work_done_progress, uuid.uuid4().hex, asyncio.get_running_loop()
        if shown := self.can("window.work_done_progress"):
            await bar.create_async(token)
            bar.begin(token, types.WorkDoneProgressBegin(title, cancellable=True))

        def progress(text: str) -> None:
            if self.leaving or (shown and bar.tokens[token].cancelled()):
                raise CancelledError("stopped")
            if shown:
                report = types.WorkDoneProgressReport(message=text)
                loop.call_soon_threadsafe(bar.report, token, report)

        try:
            return await asyncio.to_thread(work, progress)
        finally:
            if shown:
                bar.end(token, types.WorkDoneProgressEnd())
