"""Who answers "simplify" and "hint": this machine or a server, both in the API's JSON."""

import threading
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

from unknot.client import Client, ClientError, Job, texts
from unknot.client.answers import Json
from unknot.client.keys import key_for
from unknot.clones.project import CloneProject
from unknot.core.errors import CancelledError, InputError
from unknot.core.settings import Settings
from unknot.core.source import Source
from unknot.course.assignment import Assignment
from unknot.course.folder import load_assignment
from unknot.lsp.documents import Document
from unknot.lsp.editor import Progress

if TYPE_CHECKING:
    from unknot.loop.runtime import Runtime

_ASSIGNMENT_FILES = ("assignment.toml", "tests/*.in", "tests/*.call")


def assignment_of(document: Document, project: CloneProject) -> Assignment | None:
    """The one that the settings name, or else the nearest that the file lies in."""
    if named := project.settings.editor.assignment:
        return load_assignment(project.root / named)
    above: list[Path] = list(document.path.parents) if document.path else []
    found = (each for each in above if any(any(each.glob(name)) for name in _ASSIGNMENT_FILES))
    return next(map(load_assignment, found), None)


class LocalTutor:
    """Opens the sandbox and the model only when first asked."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._opened: Runtime | None = None
        self._lock = threading.Lock()

    def ask(self, kind: str, document: Document, project: CloneProject, progress: Progress) -> Json:
        """`kind` is `refactor` or `repair`, as in a server's jobs."""
        from unknot.loop.runtime import Runtime
        from unknot.refactor.pipeline import refactor
        from unknot.repair.pipeline import repair
        from unknot.repair.results import for_student

        if not (assignment := assignment_of(document, project)):
            raise InputError(
                "this needs the assignment's tests. Name their folder in unknot.toml: "
                'under `[editor]`, write `assignment = "FOLDER"`.'
            )
        with self._lock:
            self._opened = self._opened or Runtime(self._settings)
        given = Source(document.code), assignment, self._opened
        if kind == "refactor":
            return asdict(refactor(*given, progress=progress)) | {"degraded": False}
        return asdict(for_student(repair(*given, progress=progress), assignment.settings))

    def close(self) -> None:
        if self._opened:
            self._opened.close()


class RemoteTutor:
    def __init__(self, url: str) -> None:
        self._url = url

    def ask(self, kind: str, document: Document, project: CloneProject, progress: Progress) -> Json:
        client, named = Client(self._url, key_for(self._url)), project.settings.editor
        task = {"assignment": Path(named.assignment or project.root).name, "course": named.course}
        body = {"code": document.code} | {key: value for key, value in task.items() if value}

        def watch(job: Job) -> None:
            try:
                progress(texts.progress(job))
            except CancelledError:
                with suppress(ClientError):
                    client.cancel(job.id)
                raise

        return client.run(kind, body, watch)

    def close(self) -> None:
        """There is nothing to close: each request has its own connection."""
