"""Files from disk into an index, and changed files back."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from unknot.clones.index import Index
from unknot.clones.project import CloneProject, package_of
from unknot.core.errors import InputError
from unknot.core.limits import MAX_PROJECT_FILE_BYTES
from unknot.core.source import Source
from unknot.core.writing import write_files


class ProjectFiles:
    """Names files as the user did, and reads each once however it is reached."""

    def __init__(self, project: CloneProject) -> None:
        self.project = project
        self.index = Index(project.settings.clones)
        self.unread: dict[str, str] = {}
        """The files that were left out, each with a sentence that says why."""
        self._sources: dict[str, Source] = {}
        self._seen: set[Path] = set()

    def add(self, paths: Sequence[Path]) -> None:
        for path in paths:
            if not os.path.exists(path):  # noqa: PTH110
                raise InputError(f"there is no file or folder {path}")
        for file in self._new(paths):
            name = str(file)
            try:
                self._sources[name] = Source.read(file, MAX_PROJECT_FILE_BYTES)
                self.index.update(name, self._sources[name].code)
            except InputError as error:
                self.unread[name] = str(error) if name in str(error) else f"{name}: {error}"

    def _new(self, paths: Iterable[Path]) -> Iterator[Path]:
        for path in paths:
            for file in self.project.files(path) if path.is_dir() else [path]:
                if (real := file.resolve()) not in self._seen and not self.project.excludes(file):
                    self._seen.add(real)
                    yield file

    def context(self) -> dict[str, str]:
        """The rest of the files' packages and folders, which tell what imports what."""
        files = [Path(name) for name in self._sources]
        packages = {package_of(file) for file in files}
        near = [file for folder in packages if folder for file in sorted(folder.rglob("*.py"))]
        near += [file for folder in {f.parent for f in files} for file in folder.glob("*.py")]
        found = {name: self._sources[name].code for name in self.unread if name in self._sources}
        for file in near:
            if file.resolve() not in self._seen:
                with suppress(InputError):
                    found[os.path.relpath(file)] = Source.read(file, MAX_PROJECT_FILE_BYTES).code
        return found

    def original(self, file: str) -> str:
        return self._sources[file].code

    def save(self, files: Mapping[str, str]) -> None:
        """All of them or none, each with its own encoding and line ends."""
        write_files({Path(name): self._encoded(name, code) for name, code in files.items()})

    def _encoded(self, name: str, code: str) -> bytes:
        old = self._sources[name]
        if Source.read(Path(name), old.limit) != old:
            raise InputError(f"{name} has changed meanwhile, so no file is written")
        try:
            return old.as_file(old.as_saved(code)).encode(old.encoding)
        except UnicodeError as error:
            raise InputError(f"cannot write {name}: {error}") from error
