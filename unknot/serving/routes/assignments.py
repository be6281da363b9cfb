"""A course's assignments, and its class at a glance."""

import asyncio
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import Annotated, Literal

from fastapi import APIRouter, Header, Request, Response

from unknot.course.assignment import Assignment
from unknot.serving.access.people import Name
from unknot.serving.courses import editing, views
from unknot.serving.courses.catalog import read
from unknot.serving.courses.overview import Overview, overview
from unknot.serving.refusals import NotFoundError
from unknot.serving.routes.depends import OwnCourse, SignedIn, TaughtCourse, TheService, raw_body

router = APIRouter(prefix="/v1/courses/{course}", tags=["assignments"])


@router.get("/assignments")
def list_assignments(own: OwnCourse, caller: SignedIn) -> list[views.Listed]:
    staff = caller.teaches(own.name)
    return [
        views.listed(name, found, staff)
        for name, found in own.assignments().items()
        if staff or isinstance(found, Assignment)
    ]


@router.get("/assignments/{name}")
def get_assignment(own: OwnCourse, name: str, caller: SignedIn) -> views.Shown:
    """A student gets no hidden test, settings or reference."""
    found, staff = read(own.folder_of(name)), caller.teaches(own.name)
    if not (staff or isinstance(found, Assignment)):
        raise NotFoundError(f"the assignment {name} is not ready")
    return views.shown(name, found, staff)


@router.put("/assignments/{name}", responses={201: {"model": views.Shown}})
def put_assignment(
    taught: TaughtCourse,
    name: Name,
    body: editing.Change,
    response: Response,
    if_none_match: Annotated[Literal["*"] | None, Header(description="Only create.")] = None,
) -> views.Shown:
    """Creates an assignment, or changes what the body names. Submissions stay."""
    if editing.change(taught, name, body, only_new=bool(if_none_match)):
        response.status_code = 201
    return views.shown(name, read(taught.folder / name), staff=True)


@router.delete("/assignments/{name}", status_code=204)
def delete_assignment(taught: TaughtCourse, name: str) -> None:
    """Deletes its folder, with the submissions in it."""
    editing.delete(taught, name)


@router.post("/uploads", status_code=201, openapi_extra=raw_body("application/zip"))
async def upload_assignments(
    taught: TaughtCourse,
    request: Request,
    service: TheService,
    name: Name | None = None,
    replace: bool = False,
) -> list[views.Listed]:
    """A zip of one assignment, of a bare folder of tests, or of several assignments."""

    def take(archive: Path) -> list[views.Listed]:
        names = editing.upload(taught, archive, name, replace)
        return [views.listed(each, read(taught.folder / each), staff=True) for each in names]

    with NamedTemporaryFile(prefix=".upload-", dir=service.database.folder) as file:
        async for chunk in request.stream():
            file.write(chunk)
        file.flush()
        return await asyncio.to_thread(take, Path(file.name))


@router.get("/overview")
def class_overview(
    taught: TaughtCourse, service: TheService, assignment: str | None = None
) -> Overview:
    """Complexity and the commonest lessons, from each student's latest refactorings."""
    staff = service.accounts.staff(taught.name)
    return overview(
        (user, name, result)
        for user, name, result in service.history.last_refactorings(taught.name)
        if user not in staff and (not assignment or assignment == name)
    )
