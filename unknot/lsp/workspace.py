"""The open documents, the folders that they belong to, and the wait before they are looked at."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TypeVar

from lsprotocol import types

from unknot.lsp.documents import Document, path_of
from unknot.lsp.editor import Editor
from unknot.lsp.features import Features
from unknot.lsp.folders import Folder
from unknot.lsp.tutoring import Tutoring

T = TypeVar("T")


class Workspace:
    def __init__(self, editor: Editor, tutoring: Tutoring) -> None:
        self._editor, self._tutoring = editor, tutoring
        self._folders: dict[Path | str, Folder] = {}
        self._waiting: dict[Folder, asyncio.Task[None]] = {}
        self._told: dict[Folder, str] = {}
        self._worker = ThreadPoolExecutor(1)

    def folder(self, document: Document) -> Folder:
        """The innermost workspace folder around it. A file outside them all is on its own."""
        path = document.path
        around = [root for root in self._roots() if path and path.is_relative_to(root)]
        root = max(around, key=lambda root: len(root.parts), default=None)
        if (key := root or document.uri) not in self._folders:
            self._folders[key] = Folder(root, root or (path and path.parent), document.codec)
            self._folders[key].read_settings()
        return self._folders[key]

    def _roots(self) -> list[Path]:
        known = self._editor.workspace
        uris = [each.uri for each in known.folders.values()] or [known.root_uri or ""]
        return [path for path in map(path_of, uris) if path]

    def _open_in(self, folder: Folder) -> list[Document]:
        return [each for each in self._editor.documents.values() if self.folder(each) is folder]

    async def ask(self, document: Document, question: Callable[[Features], T]) -> T:
        """About the folder as it is now."""
        folder = self.folder(document)
        opened = self._open_in(folder)
        features = Features(self._editor, folder, document, self._tutoring.hints(document))

        def work() -> T:
            folder.refresh(opened)
            return question(features)

        return await asyncio.get_running_loop().run_in_executor(self._worker, work)

    def review(self, document: Document, after_delay: bool = False) -> None:
        """Publishes its diagnostics, and then those of its folder's other open documents."""
        folder = self.folder(document)
        if earlier := self._waiting.get(folder):
            earlier.cancel()
        delay = folder.project.settings.clones.delay if after_delay else 0
        self._waiting[folder] = asyncio.create_task(self._review(folder, document.uri, delay))

    def review_all(self, after_delay: bool = False) -> None:
        """Also forgets the folders that have left the workspace."""
        kept = {*self._roots(), *self._editor.documents}
        self._folders = {key: each for key, each in self._folders.items() if key in kept}
        for document in self._editor.documents.values():
            self.review(document, after_delay)

    async def _review(self, folder: Folder, first: str, delay: float) -> None:
        await asyncio.sleep(delay)
        for document in sorted(self._open_in(folder), key=lambda each: each.uri != first):
            if self._editor.documents.get(document.uri) is document:
                self.publish(document, await self.ask(document, Features.diagnostics))
        if folder.problem and folder.problem != self._told.get(folder):
            self._editor.tell(folder.problem, types.MessageType.Warning)
        self._told[folder] = folder.problem

    def publish(self, document: Document, diagnostics: list[types.Diagnostic]) -> None:
        found = types.PublishDiagnosticsParams(document.uri, diagnostics, document.version)
        self._editor.text_document_publish_diagnostics(found)
