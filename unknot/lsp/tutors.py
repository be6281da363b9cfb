"""Who answers "simplify" and "hint": this machine or a server, both in the client's types."""

import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

from unknot.client import Client, ClientError, Job, Refactoring, Repair, texts
from unknot.client.answers import Json, decode
from unknot.client.keys import key_for
from unknot.clones.project import Project
from unknot.core.errors import CancelledError, InputError
from unknot.core.settings import Settings
from unknot.core.source import Source
from unknot.course.assignment import Assignment
from unknot.course.folder import load_assignment
from unknot.lsp.documents import Document
from unknot.lsp.editor import Progress

if TYPE_CHECKING:
    from unknot.loop.runtime import Runtime

_SIGNS = ("assignment.toml", "tests/*.in", "tests/*.call")


def assignment_of(document: Document, project: Project) -> Assignment | None:
    """The one that the settings name, or else the nearest that the file lies in."""
    if named := project.settings.editor.assignment:
        return load_assignment(project.root / named)
    above: list[Path] = list(document.path.parents) if document.path else []
    found = (folder for folder in above if any(any(folder.glob(sign)) for sign in _SIGNS))
    return next(map(load_assignment, found), None)


class LocalTutor:
    """Opens the sandbox and the model only when first asked."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._opened: Runtime | None = None
        self._lock = threading.Lock()

    def simplify(self, document: Document, project: Project, progress: Progress) -> Refactoring:
        from unknot.refactor.pipeline import refactor

        task, runtime = self._ready(document, project)
        answer = refactor(Source(document.code), task, runtime, progress=progress)
        return decode(Refactoring, asdict(answer) | {"degraded": False})

    def hint(self, document: Document, project: Project, progress: Progress) -> Repair:
        from unknot.repair.pipeline import repair
        from unknot.repair.results import for_student

        task, runtime = self._ready(document, project)
        answer = repair(Source(document.code), task, runtime, progress=progress)
        return decode(Repair, asdict(for_student(answer, task.settings)))

    def _ready(self, document: Document, project: Project) -> "tuple[Assignment, Runtime]":
        from unknot.loop.runtime import Runtime

        if not (assignment := assignment_of(document, project)):
            raise InputError(
                "this needs the assignment's tests. Name their folder in unknot.toml: "
                'under `[editor]`, write `assignment = "FOLDER"`.'
            )
        with self._lock:
            self._opened = self._opened or Runtime(self._settings)
            return assignment, self._opened

    def close(self) -> None:
        if self._opened:
            self._opened.close()


class RemoteTutor:
    def __init__(self, url: str) -> None:
        self._url = url

    def simplify(self, document: Document, project: Project, progress: Progress) -> Refactoring:
        return decode(Refactoring, self._run("refactor", document, project, progress))

    def hint(self, document: Document, project: Project, progress: Progress) -> Repair:
        return decode(Repair, self._run("repair", document, project, progress))

    def _run(self, kind: str, document: Document, project: Project, progress: Progress) -> Json:
        client, named = Client(self._url, key_for(self._url)), project.settings.editor
        task = {"assignment": Path(named.assignment or project.root).name, "course": named.course}
        body = {"code": document.code} | {key: value for key, value in task.items() if value}
        return client.run(kind, body, _watcher(client, progress))

    def close(self) -> None:
        """There is nothing to close: each request has its own connection."""


def _watcher(client: Client, progress: Progress) -> Callable[[Job], None]:
    def watch(job: Job) -> None:
        try:
            progress(texts.progress(job))
        except CancelledError:
            with suppress(ClientError):
                client.cancel(job.id)
            raise

    return watch
