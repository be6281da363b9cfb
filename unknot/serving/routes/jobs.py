"""Jobs: submit, look up, follow, cancel."""

import asyncio
import json
import time
from collections.abc import AsyncIterator
from contextlib import aclosing, suppress
from dataclasses import replace
from typing import Annotated

from fastapi import APIRouter, Depends, Header, Query, Response
from fastapi.responses import FileResponse, StreamingResponse
from fastapi.sse import format_sse_event

from unknot.serving.access.people import Name, UserName
from unknot.serving.advice.reader import Reader
from unknot.serving.bodies import RequestBody
from unknot.serving.envelope import reply
from unknot.serving.jobs.kinds import ANY_JOB
from unknot.serving.jobs.records import Job
from unknot.serving.opinions import Mark
from unknot.serving.refusals import NotFoundError
from unknot.serving.routes.depends import SignedIn, TheReader, TheService
from unknot.serving.service import Service

router = APIRouter(prefix="/v1/jobs", tags=["jobs"])

_PING_SECONDS = 15
# A report holds students' text. It gets no script and no access to this site.
_REPORT_POLICY = "sandbox; default-src 'none'; img-src data: 'self'; style-src 'unsafe-inline'"


class _Events(StreamingResponse):
    media_type = "text/event-stream"


def _visible(id: Name, caller: SignedIn, service: TheService) -> Job:
    return service.history.get(id, caller)


VisibleJob = Annotated[Job, Depends(_visible)]
_Reveal = Annotated[bool, Query(description="Asks for the code that practice holds back.")]


class MarkBody(RequestBody):
    mark: Mark | None


def _as_json(job: Job, reader: Reader) -> dict[str, object]:
    return reader.job(job).model_dump(mode="json")


@router.post(
    "",
    status_code=202,
    response_model=Job,
    responses={200: {"model": Job, "description": "The job that this key made before."}},
)
def submit_job(
    body: ANY_JOB,
    reader: TheReader,
    service: TheService,
    idempotency_key: Annotated[str | None, Header(min_length=1, max_length=200)] = None,
) -> Response:
    """Accepts a job, which from then on survives a crash."""
    job, new = service.submit(body, reader.caller, idempotency_key)
    return reply(_as_json(job, reader), 202 if new else 200)


@router.get("", response_model=list[Job])
def list_jobs(
    reader: TheReader,
    service: TheService,
    course: Name | None = None,
    assignment: Name | None = None,
    kind: Name | None = None,
    user: UserName | None = None,
    limit: Annotated[int, Query(ge=1, le=500)] = 50,
    before: Annotated[Name | None, Query(description="The last id of the page before.")] = None,
) -> Response:
    """The caller's jobs and those of the courses that they teach, newest first and in brief."""
    asked = {"course": course, "assignment": assignment, "kind": kind, "user": user}
    where = {name: value for name, value in asked.items() if value}
    found = reader.briefs(service.history.latest(reader.caller, limit, before, **where))
    return reply([job.model_dump(mode="json") for job in found])


@router.get("/{id}", response_model=Job)
async def get_job(
    job: VisibleJob,
    service: TheService,
    reader: TheReader,
    reveal: _Reveal = False,
    wait: Annotated[float, Query(ge=0, le=30, description="Seconds to wait for its end.")] = 0,
) -> Response:
    deadline = time.monotonic() + wait
    async with aclosing(service.watch.follow(job)) as changes:
        async for job in changes:  # noqa: B007 - the last one is the answer
            if time.monotonic() >= deadline or not service.workers.working:
                break
    return reply(await asyncio.to_thread(_as_json, job, replace(reader, reveal=reveal)))


@router.get("/{id}/events", response_class=_Events)
async def job_events(
    job: VisibleJob, service: TheService, reader: TheReader, reveal: _Reveal = False
) -> Response:
    """The job, without its request, at once and at each change, until it ends."""
    headers = {"X-Accel-Buffering": "no"}
    return _Events(_events(job, service, replace(reader, reveal=reveal)), 200, headers)


@router.post("/{id}/cancel", response_model=Job)
def cancel_job(job: VisibleJob, service: TheService, reader: TheReader) -> Response:
    """A job that has ended stays as it is."""
    service.queue.cancel(job.id)
    service.watch.nudge()
    return reply(_as_json(service.history.get(job.id), reader))


@router.put("/{id}/marks/{suggestion}", status_code=204)
def mark_suggestion(job: VisibleJob, suggestion: Name, body: MarkBody, reader: TheReader) -> None:
    """A student says what they think of one of their answer's `items`. `null` takes it back."""
    reader.mark(job, suggestion, body.mark)


@router.get("/{id}/files/{name}", response_class=FileResponse)
def job_file(job: VisibleJob, name: str, service: TheService) -> Response:
    """One of the `files` in a run's result."""
    path = service.history.folder(job.id) / name
    if name not in (job.result or {}).get("files", ()) or not path.is_file():
        raise NotFoundError("this job has no such file")
    headers = {"Content-Security-Policy": _REPORT_POLICY, "Cache-Control": "no-store"}
    return FileResponse(path, headers=headers)


async def _events(job: Job, service: Service, reader: Reader) -> AsyncIterator[bytes]:
    sent, sent_at = None, 0.0
    with suppress(NotFoundError):
        async with aclosing(service.watch.follow(job)) as changes:
            async for job in changes:
                if job != sent:
                    shown = await asyncio.to_thread(_as_json, job, reader)
                    data = json.dumps(shown | {"request": None})
                    yield format_sse_event(data_str=data, event="job")
                    sent, sent_at = job, time.monotonic()
                elif time.monotonic() > sent_at + _PING_SECONDS:
                    yield format_sse_event(comment="waiting")
                    sent_at = time.monotonic()
                if not service.workers.working:
                    return
