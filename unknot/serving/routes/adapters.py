"""A course's adapters, and which of them it serves."""

from dataclasses import dataclass

from fastapi import APIRouter

from unknot.finetune import catalogue
from unknot.serving.access.people import Name
from unknot.serving.bodies import RequestBody
from unknot.serving.courses.catalog import Course
from unknot.serving.refusals import ConflictError
from unknot.serving.routes.depends import TaughtCourse, TheService

router = APIRouter(prefix="/v1/courses/{course}", tags=["adapters"])


@dataclass(frozen=True)
class ListedAdapter(catalogue.Listed):
    active: bool = False
    """Chosen, and not overridden by the server's `engine.adapter`."""


class Choice(RequestBody):
    name: Name | None


@router.get("/adapters")
def list_adapters(taught: TaughtCourse, service: TheService) -> list[ListedAdapter]:
    return _listed(taught, overridden=bool(service.runtime.settings.engine.adapter))


@router.put("/adapter")
def choose_adapter(taught: TaughtCourse, body: Choice, service: TheService) -> list[ListedAdapter]:
    """From the next request on, on every server. Null is the base model."""
    engine = service.runtime.settings.engine
    if engine.adapter and body.name:
        raise ConflictError("this server's engine.adapter applies to every course")
    catalogue.choose(taught.folder, body.name, None if engine.url else engine.model)
    return _listed(taught)


def _listed(course: Course, overridden: bool = False) -> list[ListedAdapter]:
    found = catalogue.listing(course.folder)
    return [ListedAdapter(**vars(each), active=each.chosen and not overridden) for each in found]
