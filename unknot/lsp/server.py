"""The protocol's requests and notifications."""

import asyncio
import os
from collections import defaultdict
from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any

from lsprotocol import types

from unknot.client import ClientError
from unknot.core.errors import CancelledError, InputError, UnknotError
from unknot.lsp import features
from unknot.lsp.documents import Document
from unknot.lsp.duplicates import duplicates
from unknot.lsp.editor import Changes, Editor
from unknot.lsp.tips import Complexities
from unknot.lsp.tutoring import Tutoring
from unknot.lsp.tutors import LocalTutor, RemoteTutor
from unknot.lsp.workspace import Workspace

_WATCHED = ("**/*.py", "**/unknot.toml", "**/pyproject.toml")


def serve(tutor: LocalTutor | RemoteTutor) -> None:
    """Over standard input and output, until the editor leaves."""
    editor = Editor()
    Handlers(editor, Tutoring(editor, tutor)).register()
    output = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # what a library prints must not reach the protocol
    try:
        editor.start_io(stdout=output)
    finally:
        editor.leaving = True
        tutor.close()


class Handlers:
    def __init__(self, editor: Editor, tutoring: Tutoring) -> None:
        self._editor, self._tutoring = editor, tutoring
        self._workspace = Workspace(editor, tutoring)
        self._complexities: dict[str, Complexities] = defaultdict(Complexities)

    def register(self) -> None:
        handlers: dict[str, Callable[..., Any]] = {
            types.INITIALIZED: self._initialized,
            types.SHUTDOWN: lambda _: setattr(self._editor, "leaving", True),
            types.TEXT_DOCUMENT_DID_OPEN: self._opened,
            types.TEXT_DOCUMENT_DID_CHANGE: self._changed,
            types.TEXT_DOCUMENT_DID_CLOSE: self._closed,
            types.WORKSPACE_DID_CHANGE_WATCHED_FILES: lambda _: self._workspace.review_all(True),
            types.WORKSPACE_DID_CHANGE_WORKSPACE_FOLDERS: lambda _: self._workspace.review_all(),
            types.TEXT_DOCUMENT_CODE_LENS: self._lenses,
            types.TEXT_DOCUMENT_CODE_ACTION: self._actions,
        }
        options = {types.TEXT_DOCUMENT_CODE_ACTION: types.CodeActionOptions(features.KINDS)}
        for name, handler in handlers.items():  # pygls marks a handler, which a method refuses
            self._editor.feature(name, options.get(name))(partial(handler))
        commands: dict[str, Callable[..., Awaitable[None]]] = {
            features.EXTRACT: self._extract,
            features.SIMPLIFY: self._simplify,
            features.HINT: self._hint,
        }
        for name, command in commands.items():
            self._editor.command(name)(self._with_errors_shown(command))

    def _initialized(self, _: types.InitializedParams) -> None:
        if self._editor.can("workspace.did_change_watched_files.dynamic_registration"):
            watchers = {"watchers": [{"globPattern": pattern} for pattern in _WATCHED]}
            asked = types.Registration("files", types.WORKSPACE_DID_CHANGE_WATCHED_FILES, watchers)
            self._editor.client_register_capability(types.RegistrationParams([asked]))

    def _opened(self, params: types.DidOpenTextDocumentParams) -> None:
        item, codec = params.text_document, self._editor.workspace.position_codec
        if item.language_id.lower() == "python" or item.uri.lower().endswith(".py"):
            self._editor.documents[item.uri] = Document(item.uri, item.text, codec, item.version)
            self._workspace.review(self._editor.documents[item.uri])

    def _changed(self, params: types.DidChangeTextDocumentParams) -> None:
        if document := self._editor.documents.get(params.text_document.uri):
            for change in params.content_changes:
                document = document.changed(change, params.text_document.version)
            self._editor.documents[document.uri] = document
            self._workspace.review(document, after_delay=True)

    def _closed(self, params: types.DidCloseTextDocumentParams) -> None:
        if document := self._editor.documents.pop(params.text_document.uri, None):
            self._complexities.pop(document.uri, None)
            self._workspace.publish(document, [])
            self._workspace.review(document)

    async def _lenses(self, params: types.CodeLensParams) -> list[types.CodeLens]:
        document = self._editor.documents.get(params.text_document.uri)
        if not document or not self._workspace.folder(document).project.settings.editor.complexity:
            return []
        found = await asyncio.to_thread(self._complexities[document.uri].of, document)
        return [
            types.CodeLens(document.span(line, line), types.Command(f"CC {cc}", ""))
            for line, cc in found
        ]

    async def _actions(self, params: types.CodeActionParams) -> list[types.CodeAction]:
        if not (document := self._editor.documents.get(params.text_document.uri)):
            return []
        lines = range(params.range.start.line + 1, params.range.end.line + 2)
        only = [getattr(kind, "value", kind) for kind in params.context.only or ()]
        return await self._workspace.ask(document, lambda each: each.actions(lines, only))

    def _with_errors_shown(self, command: Callable[..., Awaitable[None]]) -> Callable[..., Any]:
        async def run(*arguments: Any) -> None:
            try:
                document = self._editor.documents.get(str(arguments[0])) if arguments else None
                if not document:
                    raise InputError("a command's first argument is an open Python file's URI")
                await command(document, *arguments[1:])
            except CancelledError:
                return
            except (UnknotError, ClientError) as error:
                self._editor.tell(error, types.MessageType.Error)

        return run

    async def _extract(self, document: Document, line: object = None, name: object = None) -> None:
        """`line` counts from 0, as the protocol's do."""
        if not isinstance(line, int) or not isinstance(name, str | None):
            raise InputError(f"{features.EXTRACT} takes a URI, a line and optionally a name")
        lines, chosen = range(line + 1, line + 2), name

        def work(asked: features.Features) -> tuple[str, Changes]:
            for duplicate in duplicates(asked.folder, document, lines):
                return duplicate.extracted(chosen)
            raise InputError("there is no duplicate on this line")

        title, changes = await self._workspace.ask(document, work)
        await self._editor.apply(title, changes)
        self._editor.tell(f"{title}: done.")

    async def _simplify(self, document: Document, *_: object) -> None:
        project = await self._workspace.ask(document, lambda asked: asked.folder.project)
        await self._tutoring.simplify(document, project)

    async def _hint(self, document: Document, *_: object) -> None:
        project = await self._workspace.ask(document, lambda asked: asked.folder.project)
        await self._tutoring.hint(document, project)
        self._workspace.review(document)
