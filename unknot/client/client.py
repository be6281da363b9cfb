"""The calls. Whatever runs code is a job, so it outlasts a dropped connection or a restart."""

import uuid
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import Any, Literal, NotRequired, TypedDict, Unpack
from urllib.parse import quote

from . import answers
from .answers import Job, Json, decode
from .connection import ClientError, ServerConnection

_POLL_SECONDS = 2


class Test(TypedDict):
    """Standard `input` and what is printed, or a `call` and its value as a literal."""

    input: NotRequired[str]
    call: NotRequired[str]
    output: str


class Task(TypedDict, total=False):
    """Either `assignment`, with `course` if the user has several, or `tests` with their `rules`."""

    assignment: str
    course: str
    tests: Sequence[Test]
    rules: Mapping[str, object]
    files: Mapping[str, str]
    """The program's other modules, by path. `file` is then the path of the code itself."""
    file: str
    background: bool
    """Batch work, which waits for students' work."""


class _Sampled(Task, total=False):
    n: int
    seed: int
    sources: Sequence[Literal["model", "rules", "peers"]]
    reveal: bool
    """Asks for the code that an assignment in practice holds back."""


class _Hinted(_Sampled, total=False):
    level: Literal["test", "where", "kind", "patch"]


class Client:
    """Safe to share between threads.

    A request that meets a full queue or a restart is sent again for up to `patience` seconds.
    """

    def __init__(self, url: str, key: str | None = None, patience: float = 120) -> None:
        self._connection = ServerConnection(url, key, patience)

    def refactor(self, code: str, **task: Unpack[_Sampled]) -> answers.Refactoring:
        return decode(answers.Refactoring, self.run("refactor", {"code": code, **task}))

    def repair(self, code: str, **task: Unpack[_Hinted]) -> answers.Repair:
        return decode(answers.Repair, self.run("repair", {"code": code, **task}))

    def judge(self, code: str, **task: Unpack[Task]) -> answers.Judgement:
        return decode(answers.Judgement, self.run("judge", {"code": code, **task}))

    def verify(self, before: str, after: str, **task: Unpack[Task]) -> answers.Verification:
        body = {"before": before, "after": after, **task}
        return decode(answers.Verification, self.run("verify", body))

    def metrics(self, code: str) -> answers.Metrics:
        return decode(answers.Metrics, self._connection.call("v1/metrics", {"code": code}))

    def program_in(self, notebook: str) -> str:
        """The cells of a notebook's text, as the program that answers are about."""
        return str(self._connection.call("v1/notebook", {"notebook": notebook})["code"])

    def as_notebook(self, notebook: str, code: str) -> str:
        """The notebook's text with the cells of `code`, which is from an answer about it."""
        return str(
            self._connection.call("v1/notebook", {"notebook": notebook, "code": code})["notebook"]
        )

    def user(self) -> str:
        """Whose key this is."""
        return str(self._connection.call("v1/me")["user"])

    def is_student(self) -> bool:
        """Whether the server holds this key to every limit that a course sets."""
        me = self._connection.call("v1/me")
        return not me["administrator"] and all(c["role"] == "student" for c in me["courses"])

    def assignments(self) -> list[answers.Assignment]:
        """Those of all the user's courses."""
        courses = [course["name"] for course in self._connection.call("v1/me")["courses"]]
        return [
            answers.Assignment(course, found["name"], found["title"])
            for course in courses
            for found in self._connection.call(f"v1/courses/{quote(course, '')}/assignments")
        ]

    def submit(self, kind: str, body: Mapping[str, Any], idempotency_key: str = "") -> Job:
        """With the same `idempotency_key`, a script that is run again gets the same job."""
        headers = {"Idempotency-Key": idempotency_key or uuid.uuid4().hex}
        return decode(Job, self._connection.call("v1/jobs", {**body, "kind": kind}, headers))

    def job(self, id: str, wait: float = 0) -> Job:
        """The job as it is once it has ended or `wait` seconds have passed, 30 at most."""
        return decode(Job, self._connection.call(f"v1/jobs/{quote(id, '')}?wait={wait}"))

    def cancel(self, id: str) -> Job:
        return decode(Job, self._connection.call(f"v1/jobs/{quote(id, '')}/cancel", {}))

    def run(
        self, kind: str, body: Mapping[str, Any], watch: Callable[[Job], None] = lambda _: None
    ) -> Json:
        """Submits a job and waits for its result, as JSON. Ctrl-C cancels the job."""
        job = self.submit(kind, body)
        try:
            while not job.ended:
                watch(job)
                job = self.job(job.id, _POLL_SECONDS)
        except KeyboardInterrupt:
            with suppress(ClientError):
                self.cancel(job.id)
            raise
        if job.error:
            raise ClientError(job.error.status, job.error.detail)
        if job.result is None:
            raise ClientError(409, "the job was cancelled")
        return job.result
