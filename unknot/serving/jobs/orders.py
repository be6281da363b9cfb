"""Decides whether a caller may have a job, how much help they get, and in which lane it starts."""

from dataclasses import replace

from unknot.core.errors import InputError
from unknot.core.settings import Settings
from unknot.core.source import Source
from unknot.course.assignment import Assignment
from unknot.course.collected import collected, is_collecting
from unknot.course.folder import folder_submissions, submissions
from unknot.course.release import Limit
from unknot.eval.programs import has_reference
from unknot.feedback.audience import Audience, audience_for, strictest
from unknot.serving import bodies
from unknot.serving.access.people import Caller
from unknot.serving.courses.catalog import Catalog, Course
from unknot.serving.jobs.kinds import FeedbackJob, JobBody, RunJob, TrainingJob
from unknot.serving.jobs.records import Allowance, Lane, Order
from unknot.serving.logs import request_id
from unknot.serving.refusals import ForbiddenError


def order_for(
    body: JobBody, caller: Caller, catalog: Catalog, settings: Settings, previews: bool
) -> Order:
    """Whatever can be refused is refused here, before the job is accepted."""
    request = body.model_dump(mode="json", exclude_unset=True)
    order = Order(body.kind, caller.user, request, Lane.JAIL, request_id=request_id.get())
    if isinstance(body, RunJob):
        run = _course_of_run(body, caller, catalog, settings)
        staff = Allowance(staff=True)
        return replace(order, lane=Lane.BATCH, background=True, course=run.name, allowance=staff)
    # A sign-on proxy lets the whole institution in.
    if body.kind != "metrics" and catalog.courses and not catalog.of(caller):
        raise ForbiddenError("you are in no course of this server")
    if not isinstance(body, bodies.TaskBody):  # it only reads code
        return replace(order, background=body.background)
    for key in request.keys() & {"code", "before", "after"}:
        request[key] = Source(request[key]).saved  # a notebook's outputs are not kept
    course = None if body.assignment is None else catalog.named(body.course, caller)
    assignment = body.load(course)
    helps = isinstance(body, bodies.Sampling)
    if course:
        allowance = _for_assignment(caller, course, assignment)
    else:
        allowance = _for_own_tests(caller, catalog) if helps else Allowance()
        allowance = allowance.model_copy(update={"staff": caller.administrator})
    return replace(
        order,
        lane=_lane(body, allowance, settings, previews),
        background=body.background,
        course=course.name if course else None,
        assignment=body.assignment,
        allowance=allowance,
    )


def _course_of_run(body: RunJob, caller: Caller, catalog: Catalog, settings: Settings) -> Course:
    course = catalog.named(body.course, caller)
    caller.must_teach(course.name)
    found = course.assignments()
    for name in body.assignments:
        course.folder_of(name)
        if isinstance(fault := found.get(name), str):
            raise InputError(fault)
    if isinstance(body, bodies.Simplifying):
        body.settings(settings)
    _check_has_work(body, course)
    return course


def _check_has_work(body: RunJob, course: Course) -> None:
    """Feedback is on what was handed in. Others also take what was collected, or references."""
    folders = [*map(course.folder_of, body.assignments)] or course.assignment_folders().values()
    takes_collected = not isinstance(body, FeedbackJob)
    for folder in folders:
        if any(submissions(folder)) or any(folder_submissions(folder)):
            return
        if takes_collected and collected(folder):
            return
        if isinstance(body, TrainingJob) and has_reference(folder):
            return
    cure = "import your course system's export with `unknot import`"
    if takes_collected and is_collecting(course.folder):
        cure = f"wait until students have sent some from the page, or {cure}"
    elif takes_collected:
        cure = f"switch on collection on the Runs page, or {cure}"
    raise InputError(f"there are no students' programs to work on; {cure}")


def _for_assignment(caller: Caller, course: Course, assignment: Assignment) -> Allowance:
    if caller.teaches(course.name):
        return Allowance(staff=True)
    if (limit := assignment.settings.limit()) is Limit.NOTHING:
        release = f"{assignment.settings.release:%Y-%m-%d %H:%M %z}"
        raise ForbiddenError(f"there is no help with this assignment until {release}")
    member, audience = caller.memberships[course.name], audience_for(assignment, ())
    return Allowance(
        limit=limit,
        hints=audience.hints,
        review=audience.review,
        author=member.author,
        aliases=member.aliases,
    )


def _for_own_tests(caller: Caller, catalog: Catalog) -> Allowance:
    """The strictest limits on the student, or an assignment's tests could be sent as their own.

    An assignment that does not load may be one that holds help back, so it allows only tips.
    """
    audiences = [
        audience_for(found, ()) if isinstance(found, Assignment) else Audience(Limit.TIPS)
        for course in catalog.of(caller)
        if not caller.teaches(course.name)
        for found in course.assignments().values()
    ]
    binding = strictest(audiences)
    if binding.limit is Limit.NOTHING:
        raise ForbiddenError("while an assignment is closed, there is no help with your own tests")
    if binding.review:
        raise ForbiddenError("your course reviews its advice, so name the assignment")
    return Allowance(limit=binding.limit, hints=binding.hints)


def _lane(body: JobBody, allowance: Allowance, settings: Settings, previews: bool) -> Lane:
    """Most repairs need no model, so they start without it even if nobody sees the preview."""
    if not isinstance(body, bodies.RefactorBody | bodies.RepairBody):
        return Lane.JAIL
    sources = allowance.sources(body.settings(settings).sources)
    in_stages = len(sources) > 1 and (previews or isinstance(body, bodies.RepairBody))
    return Lane.JAIL if "model" not in sources or in_stages else Lane.MODEL
