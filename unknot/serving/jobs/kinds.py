"""The kinds of job: each is a direct route's body with a `kind`, or a run over a course."""

from typing import Annotated, Any, Literal

from pydantic import ConfigDict, Field, TypeAdapter

from unknot.finetune.options import TuningOptions
from unknot.serving import bodies, readings
from unknot.serving.bodies import RequestBody, Text


def _example(schema: dict[str, Any]) -> None:
    if (kind := schema["properties"]["kind"]["const"]) in ("refactor", "judge"):
        schema["examples"] = [{"kind": kind, **bodies.EXAMPLE}]


class _JobBody(RequestBody):
    model_config = ConfigDict(json_schema_extra=_example)

    background: bool = Field(default=False, description="Batch work, which waits for the rest.")


class RefactorJob(bodies.RefactorBody, _JobBody):
    kind: Literal["refactor"]


class RepairJob(bodies.RepairBody, _JobBody):
    kind: Literal["repair"]


class JudgeJob(bodies.JudgeBody, _JobBody):
    kind: Literal["judge"]


class VerifyJob(bodies.VerifyBody, _JobBody):
    kind: Literal["verify"]


class ExplainJob(readings.ExplainBody, _JobBody):
    kind: Literal["explain"]


class ClonesJob(readings.ClonesBody, _JobBody):
    kind: Literal["clones"]


class SlimJob(readings.SlimBody, _JobBody):
    kind: Literal["slim"]


class MetricsJob(readings.MetricsBody, _JobBody):
    kind: Literal["metrics"]


class RunJob(RequestBody):
    """Over the submissions in a course's folder. For its instructors."""

    course: Text | None = None
    assignments: tuple[Text, ...] = Field(default=(), max_length=1000)


class EvaluationJob(RunJob, bodies.Simplifying):
    kind: Literal["evaluation"]
    sample: int | None = Field(
        default=None, ge=1, le=10**6, description="The most programs to take from each assignment."
    )


class TrainingJob(RunJob):
    kind: Literal["training"]
    steps: int | None = Field(default=None, ge=1, le=10**6, description="In place of epochs.")
    trial: int = Field(
        default=TuningOptions.trial_size, ge=0, le=10**6, description="Programs to try."
    )
    repairs: bool = False


_Tested = RefactorJob | RepairJob | JudgeJob | VerifyJob
_Read = ExplainJob | ClonesJob | SlimJob | MetricsJob
JobBody = Annotated[_Tested | _Read | EvaluationJob | TrainingJob, Field(discriminator="kind")]
JOB_BODY = TypeAdapter[JobBody](JobBody)
