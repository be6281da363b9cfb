"""The routes that answer directly. Each waits for a job, so that one queue is fair to all."""

import asyncio
from contextlib import aclosing
from dataclasses import asdict, dataclass

from fastapi import APIRouter, Depends, Request, Response

from unknot.core.errors import CancelledError, InputError
from unknot.core.notebooks import Notebook
from unknot.core.source import Source, compiles
from unknot.serving import bodies
from unknot.serving.envelope import reply
from unknot.serving.jobs.kinds import JOB_BODY, PROGRAM_KINDS
from unknot.serving.jobs.records import Job, State
from unknot.serving.refusals import ConflictError, JobFailedError
from unknot.serving.routes.depends import TheReader, TheService, raw_body, signed_in

router = APIRouter(prefix="/v1", tags=["programs"], dependencies=[Depends(signed_in)])


def _add_route(kind: str, asked: type[bodies.RequestBody], answer: type) -> None:
    """The route is named after its kind of job, and described by its body's docstring."""

    @router.post(f"/{kind}", name=kind, description=asked.__doc__, response_model=answer)
    async def route(
        body: asked,  # type: ignore[valid-type]
        reader: TheReader,
        service: TheService,
        request: Request,
    ) -> Response:
        ordered = JOB_BODY.validate_python(
            asked.model_dump(body, exclude_unset=True) | {"kind": kind}
        )
        job, _ = await asyncio.to_thread(service.submit, ordered, reader.caller, previews=False)
        job = await _wait(job, service, request)
        if job.error:
            raise JobFailedError(job.error)
        if job.state is State.CANCELLED:
            raise ConflictError("the job was cancelled")
        return reply((await asyncio.to_thread(reader.job, job)).result)


async def _wait(job: Job, service: TheService, request: Request) -> Job:
    """For as long as the caller does."""
    async with aclosing(service.watch.follow(job)) as changes:
        async for job in changes:
            if job.ended:
                return job
            stranded = job.state is State.QUEUED and not service.workers.working
            if stranded or await request.is_disconnected():
                break
    await asyncio.to_thread(service.queue.cancel, job.id)
    raise CancelledError("the server is stopping, or the client has gone")


class NotebookBody(bodies.RequestBody):
    notebook: bodies.Text
    code: bodies.Text | None = None


@dataclass(frozen=True)
class NotebookText:
    code: str
    """The program in the notebook's cells."""
    notebook: str | None
    """With the cells of the `code` that was sent, and all else as it was."""


@router.post("/notebook", response_model=NotebookText, openapi_extra=raw_body("application/json"))
async def notebook(request: Request) -> Response:
    """From `{"notebook": TEXT}` its program, or with `code` the notebook again. Nothing is kept."""
    return reply(asdict(await asyncio.to_thread(_converted, await request.body())))


def _converted(sent: bytes) -> NotebookText:
    try:
        body = NotebookBody.model_validate_json(sent)
    except ValueError as error:
        raise InputError(
            "give a JSON object with the texts `notebook` and, to write it, `code`"
        ) from error
    read = Notebook(body.notebook, compiles)
    if body.code is None:
        return NotebookText(Source(read.program).code, None)
    return NotebookText(code := Source(body.code).code, read.with_program(code))


for _kind, _types in PROGRAM_KINDS.items():
    _add_route(_kind, *_types)
