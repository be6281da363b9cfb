"""A workspace folder: its own settings, and its own index."""

from collections.abc import Iterable
from contextlib import suppress
from itertools import islice
from pathlib import Path

from pygls.workspace import PositionCodec

from unknot.clones import CloneGroup, Index
from unknot.clones.project import CloneProject, ProjectSettings, find_project
from unknot.core.errors import InputError
from unknot.core.limits import MAX_PROJECT_FILE_BYTES
from unknot.lsp.documents import Document, closed

_MOST_FILES = 3000


class Folder:
    """For one thread. With no `root`, it holds one file that lies outside the workspace."""

    def __init__(self, root: Path | None, near: Path | None, codec: PositionCodec) -> None:
        self._root, self._near, self._codec = root, near, codec
        self.project = CloneProject(near or Path.cwd(), ProjectSettings())
        self.index = Index(self.project.settings.clones)
        self.documents: dict[str, Document] = {}
        self.problem = ""
        """What the user should know of its settings or size."""
        self._stamps: dict[str, object] = {}
        self._findings: dict[str, list[CloneGroup]] = {}

    def read_settings(self) -> None:
        """While the file has a mistake, the last good settings hold."""
        try:
            self.project = find_project(self._near) if self._near else self.project
            self.problem = ""
        except InputError as error:
            self.problem = str(error)
        if self.project.settings.clones != self.index.settings:
            self.index = Index(self.project.settings.clones)
            self._stamps, self._findings = {}, {}

    def refresh(self, opened: Iterable[Document]) -> None:
        """Reads again only what has changed. An open document counts, and not its file."""
        self.read_settings()
        own = {d.name: d for d in opened if not (d.path and self.project.excludes(d.path))}
        stamps = self._on_disk() | {name: (each.version, each.text) for name, each in own.items()}
        changed = {n for n in {*stamps, *self._stamps} if stamps.get(n) != self._stamps.get(n)}
        for name in changed:
            self._findings.clear()
            self.index.remove(name)
            self.documents.pop(name, None)
            with suppress(InputError):  # half-typed code is left out until it parses
                if name in stamps:
                    self._add(name, own.get(name) or closed(Path(name), self._codec))
        self._stamps = stamps

    def _add(self, name: str, document: Document) -> None:
        self.documents[name] = document
        if len(document.text) <= MAX_PROJECT_FILE_BYTES:
            self.index.update(name, document.code)

    def _on_disk(self) -> dict[str, object]:
        files = list(islice(self.project.files(self._root), _MOST_FILES + 1)) if self._root else []
        if len(files) > _MOST_FILES:
            self.problem = f"{self._root}: only {_MOST_FILES} files are searched; `exclude` some."
        stamps: dict[str, object] = {}
        for file in files[:_MOST_FILES]:
            with suppress(OSError):
                status = file.stat()
                real = file.resolve() if file.is_symlink() else file
                stamps[str(real)] = status.st_mtime_ns, status.st_size
        return stamps

    def findings(self, document: Document) -> list[CloneGroup]:
        if document.name not in self._findings:
            self._findings[document.name] = self.index.findings({document.name})
        return self._findings[document.name]

    def shown(self, text: object) -> str:
        """With paths from the folder."""
        return str(text).replace(f"{self._root or self._near}/", "")
