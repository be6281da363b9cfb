"""A course's members, for its instructors; rosters, keys and users, for administrators."""

from dataclasses import dataclass
from typing import Annotated

from fastapi import APIRouter, Depends, Request, Response

from unknot.peers.consent import OptOuts, read_opt_outs
from unknot.serving.access.accounts import Enrolment, Key, NewKey
from unknot.serving.access.people import Caller, Member, Name, Role, UserName, Via
from unknot.serving.bodies import RequestBody
from unknot.serving.courses.enrolment import RosterPreview, RosterUpload
from unknot.serving.erasure import Eraser, Erasure
from unknot.serving.refusals import ConflictError, ForbiddenError, NotFoundError
from unknot.serving.routes.depends import (
    ADMINISTRATOR,
    OwnCourse,
    SignedIn,
    TaughtCourse,
    TheService,
    raw_body,
)
from unknot.serving.routes.sessions import start_session
from unknot.serving.service import Service

router = APIRouter(prefix="/v1", tags=["people"])
_ROSTER = raw_body("text/csv")


@dataclass(frozen=True)
class ListedMember:
    user: str
    role: Role
    author: str
    left_out: bool


@dataclass(frozen=True)
class MemberDetails(ListedMember):
    authors: list[str]
    """Their folders in `submissions`, with those of their teams."""
    keys: int
    signed_in: bool
    """Whether they have used one of those keys."""


@dataclass(frozen=True)
class People:
    members: list[MemberDetails]
    unlinked: list[str]
    """The authors who have work and no account."""
    problems: list[str]


@dataclass(frozen=True)
class IssuedKey(NewKey):
    administrator_key: str | None
    """The caller's own, where this key has locked a server that had none."""


class KeyBody(RequestBody):
    user: UserName
    administrator: bool | None = None
    replace: bool = False


class LeftOut(RequestBody):
    left_out: bool


async def _body(request: Request) -> bytes:
    return await request.body()


def _upload(
    own: OwnCourse, service: TheService, data: Annotated[bytes, Depends(_body)], keys: bool = True
) -> RosterUpload:
    return RosterUpload(service.accounts, own, data, keys)


def _eraser(
    taught: TaughtCourse,
    user: UserName,
    caller: SignedIn,
    service: TheService,
    account_only: bool = False,
) -> Eraser:
    if user in service.accounts.staff(taught.name) and not caller.administrator:
        raise ForbiddenError("only an administrator may delete staff")
    return Eraser(service, user, taught, account_only)


Upload = Annotated[RosterUpload, Depends(_upload)]
CourseEraser = Annotated[Eraser, Depends(_eraser)]


@router.get("/courses/{course}/members")
def list_members(taught: TaughtCourse, service: TheService) -> list[ListedMember]:
    opt_outs = read_opt_outs(taught.folder)
    return [_listed(member, opt_outs) for member in service.accounts.members(course=taught.name)]


@router.get("/courses/{course}/people")
def list_people(taught: TaughtCourse, service: TheService) -> People:
    """The members with their work and keys, and whatever stops privacy choices from working."""
    opt_outs, links = read_opt_outs(taught.folder), service.links(taught)
    keys, used = service.accounts.live_key_counts(), service.accounts.users_with_used_keys()
    details = [
        MemberDetails(
            **vars(_listed(each, opt_outs)),
            authors=links.authors(each),
            keys=keys[each.user],
            signed_in=each.user in used,
        )
        for each in links.members
    ]
    doubts = [links.doubt(each) for each in links.members if opt_outs.has(each.names)]
    problems = dict.fromkeys(filter(None, (opt_outs.problem, links.missing_keys, *doubts)))
    return People(details, sorted(links.unlinked), list(problems))


@router.put("/courses/{course}/members/{user}/left-out")
def leave_out(
    own: OwnCourse, user: UserName, body: LeftOut, caller: SignedIn, service: TheService
) -> ListedMember:
    """Of training and of classmates' suggestions. For the student, and for their instructors."""
    if user != caller.user:
        caller.must_teach(own.name)
    if not (members := service.accounts.members(course=own.name, user=user)):
        raise NotFoundError(f"{user} is not in the course {own.name}")
    service.privacy.leave_out(own, members[0], body.left_out)
    return _listed(members[0], read_opt_outs(own.folder))


@router.get("/courses/{course}/members/{user}/deletion")
def preview_deletion(eraser: CourseEraser) -> Erasure:
    """What deleting them would remove. It changes nothing."""
    return eraser.preview()


@router.delete("/courses/{course}/members/{user}")
def delete_student(eraser: CourseEraser, service: TheService) -> Erasure:
    """Deletes their work in this course, and their account if it was their only one."""
    return eraser.erase(service.runtime.cache, service.runtime.settings)


@router.post("/courses/{course}/roster/preview", dependencies=ADMINISTRATOR, openapi_extra=_ROSTER)
def preview_roster(upload: Upload) -> RosterPreview:
    """What this roster would change. It changes nothing."""
    return upload.preview()


@router.post("/courses/{course}/roster", dependencies=ADMINISTRATOR, openapi_extra=_ROSTER)
def enrol(
    upload: Upload, caller: SignedIn, service: TheService, request: Request, response: Response
) -> list[Enrolment]:
    """Adds the people of a CSV file, and makes a key for each who has not used one."""
    enrolled = upload.apply()
    if own := _keep_access(caller, service, request, response):
        enrolled.append(Enrolment(own.user, Role.ADMINISTRATOR, own.key))
    return enrolled


@router.get("/keys", dependencies=ADMINISTRATOR)
def list_keys(service: TheService) -> list[Key]:
    return service.accounts.keys()


@router.post("/keys", status_code=201, dependencies=ADMINISTRATOR)
def make_key(
    body: KeyBody, caller: SignedIn, service: TheService, request: Request, response: Response
) -> IssuedKey:
    """The key is shown this once. From the first key on, every caller needs one."""
    if body.administrator is False:
        _check_not_last(service, user=body.user)
    made = service.accounts.new_key(body.user, body.administrator, body.replace)
    if body.replace and body.user == caller.user and caller.via is Via.SESSION:
        start_session(made.id, service, request, response)
    own = _keep_access(caller, service, request, response)
    return IssuedKey(**vars(made), administrator_key=own.key if own else None)


@router.delete("/keys/{id}", status_code=204, dependencies=ADMINISTRATOR)
def revoke_key(id: Name, service: TheService) -> None:
    _check_not_last(service, key_id=id)
    service.accounts.revoke(id)


@router.delete("/users/{user}/keys", status_code=204, dependencies=ADMINISTRATOR)
def revoke_keys(user: UserName, service: TheService) -> None:
    """Ends all of one person's keys and sessions."""
    _check_not_last(service, user=user)
    service.accounts.revoke_all(user)


@router.delete("/users/{user}", dependencies=ADMINISTRATOR)
def delete_user(user: UserName, service: TheService, account_only: bool = False) -> Erasure:
    """Deletes their account, and their work in every course."""
    _check_not_last(service, user=user)
    eraser = Eraser(service, user, None, account_only)
    return eraser.erase(service.runtime.cache, service.runtime.settings)


def _listed(member: Member, opt_outs: OptOuts) -> ListedMember:
    return ListedMember(member.user, member.role, member.author, opt_outs.has(member.names))


def _check_not_last(service: Service, user: str = "", key_id: str = "") -> None:
    keys = service.accounts.administrators_keys()
    if keys and all(key.user == user or key.id == key_id for key in keys):
        raise ConflictError("no administrator would have a key after this; make another key first")


def _keep_access(
    caller: Caller, service: Service, request: Request, response: Response
) -> NewKey | None:
    """The first key locks a server, so the one who made it needs an administrator's key too."""
    accounts = service.accounts
    if caller.via is not Via.OPEN or not accounts.ever_had_a_key():
        return None
    if accounts.administrators_keys():
        return None
    own = accounts.new_administrator()
    start_session(own.id, service, request, response)
    return own
