"""A course's members, for its instructors; rosters, keys and users, for administrators."""

import asyncio
from dataclasses import dataclass

from fastapi import APIRouter, Depends, Request

from unknot.serving.access.accounts import Enrolment, Key, NewKey
from unknot.serving.access.people import Member, Name, Role, UserName
from unknot.serving.access.roster import read_roster
from unknot.serving.bodies import Body
from unknot.serving.courses.catalog import Course
from unknot.serving.privacy import Erasure
from unknot.serving.refusals import ForbiddenError, NotFoundError
from unknot.serving.routes.depends import (
    OwnCourse,
    SignedIn,
    TaughtCourse,
    TheService,
    administrator,
    raw_body,
)

router = APIRouter(prefix="/v1", tags=["people"])
_ADMINISTRATOR = [Depends(administrator)]


@dataclass(frozen=True)
class ListedMember:
    user: str
    role: Role
    author: str
    left_out: bool


class KeyBody(Body):
    user: UserName
    administrator: bool | None = None


class LeftOut(Body):
    left_out: bool


@router.get("/courses/{course}/members")
def list_members(taught: TaughtCourse, service: TheService) -> list[ListedMember]:
    return _listed(service.accounts.members(course=taught.name), taught)


@router.put("/courses/{course}/members/{user}/left-out")
def leave_out(
    own: OwnCourse, user: UserName, body: LeftOut, caller: SignedIn, service: TheService
) -> ListedMember:
    """Of training and of classmates' suggestions. For the student, and for their instructors."""
    if user != caller.user:
        caller.must_teach(own.name)
    if not (members := service.accounts.members(course=own.name, user=user)):
        raise NotFoundError(f"{user} is not in the course {own.name}")
    service.privacy.leave_out(own, members[0].author, body.left_out)
    return _listed(members, own)[0]


@router.delete("/courses/{course}/members/{user}")
def delete_student(
    taught: TaughtCourse, user: UserName, caller: SignedIn, service: TheService
) -> Erasure:
    """Deletes their work in this course, and their account if it was their only one."""
    if user in service.accounts.staff(taught.name) and not caller.administrator:
        raise ForbiddenError("only an administrator may delete staff")
    return service.privacy.erase(user, taught)


@router.post(
    "/courses/{course}/roster", dependencies=_ADMINISTRATOR, openapi_extra=raw_body("text/csv")
)
async def enrol(
    own: OwnCourse, request: Request, service: TheService, keys: bool = True
) -> list[Enrolment]:
    """Adds the people of a CSV file, and makes a key for each who has none."""
    data = await request.body()
    return await asyncio.to_thread(
        lambda: service.accounts.enrol(read_roster(data, own.name), keys)
    )


@router.get("/keys", dependencies=_ADMINISTRATOR)
def list_keys(service: TheService) -> list[Key]:
    return service.accounts.keys()


@router.post("/keys", status_code=201, dependencies=_ADMINISTRATOR)
def make_key(body: KeyBody, service: TheService) -> NewKey:
    """The key is shown this once. From the first key on, every caller needs one."""
    return service.accounts.new_key(body.user, body.administrator)


@router.delete("/keys/{id}", status_code=204, dependencies=_ADMINISTRATOR)
def revoke_key(id: Name, service: TheService) -> None:
    service.accounts.revoke(id)


@router.delete("/users/{user}", dependencies=_ADMINISTRATOR)
def delete_user(user: UserName, service: TheService) -> Erasure:
    """Deletes their account, and their work in every course."""
    return service.privacy.erase(user)


def _listed(members: list[Member], course: Course) -> list[ListedMember]:
    out = course.left_out(member.author for member in members)
    return [ListedMember(each.user, each.role, each.author, each.author in out) for each in members]
