"""A file as the editor holds it. pygls's own copy also ends lines at a form feed or U+2028."""

from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from functools import cached_property
from pathlib import Path

from lsprotocol import types
from pygls.uris import to_fs_path
from pygls.workspace import PositionCodec

from unknot.core.limits import MAX_PROJECT_FILE_BYTES
from unknot.core.source import BOM, Source, lines, plain_text


def path_of(uri: str) -> Path | None:
    """None for a text that has never been saved."""
    path = to_fs_path(uri) if uri.startswith("file:") else None
    return Path(path).resolve() if path else None


@dataclass(frozen=True)
class Document:
    uri: str
    text: str
    codec: PositionCodec
    version: int | None = None
    """None for a file that is not open."""

    @cached_property
    def path(self) -> Path | None:
        return path_of(self.uri)

    @cached_property
    def name(self) -> str:
        """In an index."""
        return str(self.path or self.uri)

    @cached_property
    def code(self) -> str:
        return plain_text(self.text)

    @cached_property
    def rows(self) -> list[str]:
        """With their ends. After a last line end comes an empty row."""
        rows = lines(self.text)
        return rows if rows and not rows[-1].endswith(("\n", "\r")) else [*rows, ""]

    def changed(self, change: types.TextDocumentContentChangeEvent, version: int) -> "Document":
        text = change.text
        if isinstance(change, types.TextDocumentContentChangePartial):
            start, end = map(self._offset, (change.range.start, change.range.end))
            text = self.text[:start] + text + self.text[end:]
        return replace(self, text=text, version=version)

    def _offset(self, position: types.Position) -> int:
        if position.line >= len(self.rows):
            return len(self.text)
        offset, left = sum(map(len, self.rows[: position.line])), position.character
        for letter in self.rows[position.line].rstrip("\r\n"):
            left -= self.codec.client_num_units(letter)
            if left >= 0:
                offset += 1
        return offset

    def span(self, first: int, last: int) -> types.Range:
        """The code on these lines, which count from 1."""
        top, bottom = (min(max(line, 1), len(self.rows)) - 1 for line in (first, last))
        indent = len(self.rows[top]) - len(self.rows[top].lstrip(" \t"))
        width = self.codec.client_num_units(self.rows[bottom].rstrip("\r\n"))
        return types.Range(types.Position(top, indent), types.Position(bottom, width))

    def edits(self, code: str) -> list[types.TextEdit]:
        """What turns it into `code`, with its own line ends."""
        old = lines(self.text)
        new = lines(Source(self.text, limit=4 * MAX_PROJECT_FILE_BYTES).as_saved(code))
        return [
            types.TextEdit(types.Range(self._start(a), self._start(b)), "".join(new[c:d]))
            for kind, a, b, c, d in SequenceMatcher(None, old, new).get_opcodes()
            if kind != "equal"
        ]

    def _start(self, row: int) -> types.Position:
        if row < len(self.rows):
            return types.Position(row, 0)
        return types.Position(row - 1, self.codec.client_num_units(self.rows[-1]))


def closed(path: Path, codec: PositionCodec) -> Document:
    """As an editor would open it. Raises `InputError`."""
    text = Source.read(path, MAX_PROJECT_FILE_BYTES).saved.removeprefix(BOM)
    return Document(path.as_uri(), text, codec)
