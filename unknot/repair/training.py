"""What a model is taught from a failing program and its fix."""

from collections.abc import Iterator

from unknot.course.assignment import Assignment
from unknot.engine.base import Request
from unknot.loop.runtime import Runtime
from unknot.repair.model.prompts import semantic_request
from unknot.repair.syntax.mending import mended
from unknot.repair.text.outline import syntax_error
from unknot.repair.text.patch import Patch


def exercises(
    before: str, after: str, assignment: Assignment, runtime: Runtime
) -> Iterator[tuple[Request, str]]:
    """The first request of the semantic phase for `before`, without shots, and its answer.

    As in a repair, rules mend the syntax first, and the answer keeps the student's comments.
    """
    settings = runtime.settings.repair
    code = next(iter(mended(before)), before) if syntax_error(before) else before
    judgement = runtime.judge_for(assignment).judge(code)
    if not judgement.accepted:
        patch = Patch(code, after)
        answer = patch.apply(patch.whole)
        request = semantic_request(code, judgement, assignment, settings.prompts[0], settings)
        yield request, after if syntax_error(answer) else answer
