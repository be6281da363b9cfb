"""A course's assignments."""

import asyncio
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import Annotated, Literal

from fastapi import APIRouter, Header, Query, Request, Response

from unknot.course.assignment import Assignment
from unknot.serving.access.people import Name
from unknot.serving.courses import views
from unknot.serving.editing import edits, uploads, versions
from unknot.serving.editing.changes import Changes
from unknot.serving.refusals import NotFoundError
from unknot.serving.routes.depends import OwnCourse, SignedIn, TaughtCourse, TheService, raw_body

router = APIRouter(prefix="/v1/courses/{course}", tags=["assignments"])
_Preview = Annotated[bool, Query(description="Say what would change, and change nothing.")]


@router.get("/assignments")
def list_assignments(own: OwnCourse, caller: SignedIn) -> list[views.ListedAssignment]:
    staff = caller.teaches(own.name)
    return [
        views.listed(name, found, staff)
        for name, found in own.assignments().items()
        if staff or isinstance(found, Assignment)
    ]


@router.get("/assignments/{name}")
def get_assignment(own: OwnCourse, name: str, caller: SignedIn) -> views.ShownAssignment:
    """A student gets no hidden test, settings or reference."""
    staff = caller.teaches(own.name)
    shown = views.shown(own.folder_of(name), staff)
    if shown.problem is not None and not staff:
        raise NotFoundError(f"the assignment {name} is not ready")
    return shown


@router.put("/assignments/{name}", responses={201: {"model": views.ShownAssignment}})
def put_assignment(
    taught: TaughtCourse,
    name: Name,
    body: edits.AssignmentChange,
    response: Response,
    if_none_match: Annotated[Literal["*"] | None, Header(description="Only create.")] = None,
) -> views.ShownAssignment:
    """Creates an assignment, or changes what the body names. Submissions stay."""
    if edits.change(taught, name, body, only_new=bool(if_none_match)):
        response.status_code = 201
    return views.shown(taught.folder / name, staff=True)


@router.delete("/assignments/{name}", status_code=204)
def delete_assignment(taught: TaughtCourse, name: str) -> None:
    """Moves it, with its submissions, among the earlier versions."""
    versions.delete(taught, name)


@router.get("/versions")
def list_versions(taught: TaughtCourse) -> list[versions.KeptVersion]:
    """What edits, uploads and deletions have displaced in the last 30 days, newest first."""
    versions.expire(taught.folder)
    return versions.versions(taught.folder)


@router.post("/versions/{id}/restore")
def restore_version(taught: TaughtCourse, id: Name, preview: _Preview = False) -> Changes:
    """What the assignment is now becomes a version in its turn. Submissions stay."""
    return versions.restore(taught, id, preview)


@router.delete("/versions/{id}", status_code=204)
def discard_version(taught: TaughtCourse, id: Name) -> None:
    """Deletes it for good."""
    versions.discard(taught, id)


@router.post(
    "/uploads",
    status_code=201,
    responses={200: {"model": list[uploads.Uploaded]}},
    openapi_extra=raw_body("application/zip"),
)
async def upload_assignments(
    taught: TaughtCourse,
    request: Request,
    response: Response,
    service: TheService,
    name: Name | None = None,
    replace: bool = False,
    preview: _Preview = False,
    only: Annotated[tuple[Name, ...], Query(description="Take just these ids of a preview.")] = (),
) -> list[uploads.Uploaded]:
    """A zip of one assignment, of a bare folder of tests, or of several assignments."""
    members = await asyncio.to_thread(service.accounts.members, course=taught.name)
    options = uploads.UploadOptions(name, replace, preview, only, [m.author for m in members])
    if preview:
        response.status_code = 200
    with NamedTemporaryFile(prefix=".upload-", dir=service.database.folder) as file:
        async for chunk in request.stream():
            file.write(chunk)
        file.flush()
        return await asyncio.to_thread(uploads.upload, taught, Path(file.name), options)
