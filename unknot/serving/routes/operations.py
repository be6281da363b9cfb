"""Liveness, readiness and metrics."""

from contextlib import suppress
from itertools import product

from fastapi import APIRouter, Depends, Response
from fastapi.responses import PlainTextResponse
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, generate_latest

from unknot.serving.jobs.records import UNFINISHED, Lane
from unknot.serving.refusals import DATABASE_AWAY
from unknot.serving.routes.depends import TheService, signed_in
from unknot.serving.service import Readiness

router = APIRouter(tags=["operations"])


@router.get("/healthz")
async def healthz() -> dict[str, str]:
    """Answers for as long as the process does."""
    return {"status": "ok"}


@router.get("/readyz", responses={503: {"model": Readiness}})
def readyz(service: TheService, response: Response) -> Readiness:
    """Whether to send work here. With only the engine down it is `degraded`, and still 200."""
    found = service.readiness()
    response.status_code = 503 if found.status == "unavailable" else 200
    return found


@router.get("/metrics", response_class=PlainTextResponse, dependencies=[Depends(signed_in)])
def prometheus(service: TheService) -> Response:
    """For Prometheus. Any key will do."""
    meters = service.meters
    for part, works in service.readiness().checks.items():
        meters.working.labels(part).set(works)
    with suppress(*DATABASE_AWAY):
        counts = service.history.unfinished()
        for labels in product(Lane, UNFINISHED):
            meters.unfinished.labels(*labels).set(counts.get(labels, 0))
    return Response(generate_latest(meters.registry), media_type=CONTENT_TYPE_PLAIN_0_0_4)
