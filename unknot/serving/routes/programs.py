"""The routes that answer directly. Each waits for a job, so that one queue is fair to all."""

import asyncio
from contextlib import aclosing
from dataclasses import dataclass
from typing import Annotated

from fastapi import APIRouter, Depends, Request, Response

from unknot.core.errors import CancelledError
from unknot.explain import Explanation
from unknot.gate.verify import Verification
from unknot.program.metrics import Metrics
from unknot.sandbox.judge import Judgement
from unknot.serving import bodies, readings
from unknot.serving.envelope import reply
from unknot.serving.jobs.answers import Fix, Suggestion
from unknot.serving.jobs.kinds import JOB_BODY
from unknot.serving.jobs.records import Job, State
from unknot.serving.refusals import ConflictError, JobFailedError
from unknot.serving.routes.depends import SignedIn, TheService, signed_in
from unknot.slim import Slimmed

router = APIRouter(prefix="/v1", tags=["programs"], dependencies=[Depends(signed_in)])


@dataclass(frozen=True)
class _Asking:
    """Submits a job for the caller, and waits for it as long as they do."""

    caller: SignedIn
    service: TheService
    request: Request

    async def __call__(self, kind: str, body: bodies.RequestBody) -> Response:
        ordered = JOB_BODY.validate_python(body.model_dump(exclude_unset=True) | {"kind": kind})
        job, _ = await asyncio.to_thread(self.service.submit, ordered, self.caller, previews=False)
        job = await self._wait(job)
        if job.error:
            raise JobFailedError(job.error)
        if job.state is State.CANCELLED:
            raise ConflictError("the job was cancelled")
        return reply(job.result)

    async def _wait(self, job: Job) -> Job:
        async with aclosing(self.service.watch.follow(job)) as changes:
            async for job in changes:
                if job.ended:
                    return job
                stranded = job.state is State.QUEUED and not self.service.workers.working
                if stranded or await self.request.is_disconnected():
                    break
        await asyncio.to_thread(self.service.queue.cancel, job.id)
        raise CancelledError("the server is stopping, or the client has gone")


Ask = Annotated[_Asking, Depends(_Asking)]


@router.post("/refactor", response_model=Suggestion)
async def refactor(body: bodies.RefactorBody, ask: Ask) -> Response:
    """The simplest version found that passes the tests and behaves the same."""
    return await ask("refactor", body)


@router.post("/repair", response_model=Fix)
async def repair(body: bodies.RepairBody, ask: Ask) -> Response:
    """Hints towards the nearest program that passes, up to the level that the course allows."""
    return await ask("repair", body)


@router.post("/judge", response_model=Judgement)
async def judge(body: bodies.JudgeBody, ask: Ask) -> Response:
    """A program's verdict, with its first failing test."""
    return await ask("judge", body)


@router.post("/verify", response_model=Verification)
async def verify(body: bodies.VerifyBody, ask: Ask) -> Response:
    """Looks for an input on which two programs behave differently."""
    return await ask("verify", body)


@router.post("/explain", response_model=Explanation)
async def explain(body: readings.ExplainBody, ask: Ask) -> Response:
    """The refactorings in a change, and the changes of behaviour."""
    return await ask("explain", body)


@router.post("/clones", response_model=readings.Clones)
async def clones(body: readings.ClonesBody, ask: Ask) -> Response:
    """Duplicated statements, and whether to extract them."""
    return await ask("clones", body)


@router.post("/slim", response_model=Slimmed)
async def slim(body: readings.SlimBody, ask: Ask) -> Response:
    """The code without its least important tokens, for a model to read. It does not run."""
    return await ask("slim", body)


@router.post("/metrics", response_model=Metrics)
async def metrics(body: readings.MetricsBody, ask: Ask) -> Response:
    """A program's complexity and size."""
    return await ask("metrics", body)
