"""An editor: pygls's client, which talks to a real `unknot lsp` and keeps buffers in UTF-16."""

import asyncio
import re
from contextlib import asynccontextmanager

from lsprotocol import types
from pygls.lsp.client import LanguageClient

from tests.support import UNKNOT


def edited(text, edits):
    rows = re.findall(r"[^\r\n]*(?:\r\n?|\n|$)", text)
    data = text.encode("utf-16-le")

    def offset(at):
        return len("".join(rows[: at.line]).encode("utf-16-le")) + 2 * at.character

    for edit in reversed(edits):
        new = edit.new_text.encode("utf-16-le")
        data = data[: offset(edit.range.start)] + new + data[offset(edit.range.end) :]
    return data.decode("utf-16-le")


def at(line, character=0):
    return types.Range(*[types.Position(line, character)] * 2)


class Editor(LanguageClient):
    def __init__(self):
        super().__init__("test", "1")
        self.buffers, self.versions, self.published, self.messages = {}, {}, {}, []

        @self.feature(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)
        def publish(params):
            self.published[params.uri] = params

        @self.feature(types.WINDOW_SHOW_MESSAGE)
        def show(params):
            self.messages.append(params.message)

        @self.feature(types.WORKSPACE_APPLY_EDIT)
        def apply(params):
            self.apply(params.edit)
            return types.ApplyWorkspaceEditResult(True)

        self.feature(types.WINDOW_WORK_DONE_PROGRESS_CREATE)(lambda _: None)
        self.feature(types.PROGRESS)(lambda _: None)

    def open(self, path):
        uri = path.as_uri()
        self.buffers[uri], self.versions[uri] = path.read_bytes().decode(), 1
        item = types.TextDocumentItem(uri, "python", 1, self.buffers[uri])
        self.text_document_did_open(types.DidOpenTextDocumentParams(item))
        return uri

    def type(self, uri, place, text):
        self.buffers[uri] = edited(self.buffers[uri], [types.TextEdit(place, text)])
        self.versions[uri] += 1
        name = types.VersionedTextDocumentIdentifier(self.versions[uri], uri)
        change = types.TextDocumentContentChangePartial(place, text)
        self.text_document_did_change(types.DidChangeTextDocumentParams(name, [change]))

    def apply(self, edit):
        for change in edit.document_changes:
            uri = change.text_document.uri
            assert change.text_document.version == self.versions.get(uri)
            for each in reversed(change.edits):
                self.type(uri, each.range, each.new_text)

    async def diagnostics(self, uri, code="duplicate-code"):
        """Those of the buffer as it is now."""
        async with asyncio.timeout(200):
            while getattr(self.published.get(uri), "version", 0) != self.versions[uri]:
                await asyncio.sleep(0.02)
        return [each for each in self.published[uri].diagnostics if each.code == code]

    async def actions(self, uri, line):
        name, context = types.TextDocumentIdentifier(uri), types.CodeActionContext([])
        asked = types.CodeActionParams(name, at(line), context)
        return {each.title: each for each in await self.text_document_code_action_async(asked)}

    async def lenses(self, uri):
        asked = types.CodeLensParams(types.TextDocumentIdentifier(uri))
        found = await self.text_document_code_lens_async(asked)
        return [(each.range.start.line, each.command.title) for each in found]

    async def run(self, command, *arguments):
        """Returns what the user is told."""
        await self.workspace_execute_command_async(types.ExecuteCommandParams(command, arguments))
        return self.messages[-1]


@asynccontextmanager
async def editing(folders, *options):
    editor = Editor()
    await editor.start_io(*UNKNOT, "lsp", *options)
    edits = types.WorkspaceEditClientCapabilities(document_changes=True)
    can = types.ClientCapabilities(
        types.WorkspaceClientCapabilities(apply_edit=True, workspace_edit=edits),
        window=types.WindowClientCapabilities(work_done_progress=True),
    )
    roots = [types.WorkspaceFolder(folder.as_uri(), folder.name) for folder in folders]
    await editor.initialize_async(types.InitializeParams(can, workspace_folders=roots))
    editor.initialized(types.InitializedParams())
    try:
        yield editor
    finally:
        await editor.shutdown_async(None)
        editor.exit(None)
        await editor.stop()
    assert b"Traceback" not in await editor._server.stderr.read()
