"""The kinds of job: each is a direct route's body with a `kind`, or a run over a course."""

from typing import Annotated, Any, Literal, Union

from pydantic import ConfigDict, Field, TypeAdapter, create_model

from unknot.explain import Explanation
from unknot.finetune.options import TuningOptions
from unknot.gate.verify import Verification
from unknot.program.metrics import Metrics
from unknot.sandbox.judge import Judgement
from unknot.serving import bodies, readings
from unknot.serving.bodies import RequestBody, Text
from unknot.serving.jobs.answers import Fix, Suggestion
from unknot.serving.jobs.practice import CheckedTry
from unknot.slim import Slimmed

PROGRAM_KINDS: dict[str, tuple[type[RequestBody], type]] = {
    "refactor": (bodies.RefactorBody, Suggestion),
    "repair": (bodies.RepairBody, Fix),
    "judge": (bodies.JudgeBody, Judgement),
    "verify": (bodies.VerifyBody, Verification),
    "practice": (bodies.PracticeBody, CheckedTry),
    "explain": (readings.ExplainBody, Explanation),
    "clones": (readings.ClonesBody, readings.Clones),
    "slim": (readings.SlimBody, Slimmed),
    "metrics": (readings.MetricsBody, Metrics),
}
"""The body and the answer of each kind that also has a direct route."""


def _example(schema: dict[str, Any]) -> None:
    if (kind := schema["properties"]["kind"]["const"]) in ("refactor", "judge"):
        schema["examples"] = [{"kind": kind, **bodies.EXAMPLE}]


class ProgramJob(RequestBody):
    """What a job adds to a direct route's body."""

    model_config = ConfigDict(json_schema_extra=_example)

    kind: str
    background: bool = Field(default=False, description="Batch work, which waits for the rest.")
    collect: bool = Field(
        default=False, description="The student has been told that the course collects programs."
    )


class RunJob(RequestBody):
    """Over the submissions in a course's folder. For its instructors."""

    course: Text | None = None
    assignments: tuple[Text, ...] = Field(default=(), max_length=1000)


class EvaluationJob(RunJob, bodies.Simplifying):
    kind: Literal["evaluation"]
    sample: int | None = Field(
        default=None, ge=1, le=10**6, description="The most programs to take from each assignment."
    )


class FeedbackJob(RunJob, bodies.Simplifying):
    """Prepares the advice on each author's latest submission, for review and the overview."""

    kind: Literal["feedback"]


class TrainingJob(RunJob):
    kind: Literal["training"]
    steps: int | None = Field(default=None, ge=1, le=10**6, description="In place of epochs.")
    trial: int = Field(
        default=TuningOptions.trial_size, ge=0, le=10**6, description="Programs to try."
    )
    repairs: bool = False


def _program_job(kind: str, body: type[RequestBody]) -> type[RequestBody]:
    only_this_kind: Any = Literal[kind]
    return create_model(f"{kind.title()}Job", __base__=(body, ProgramJob), kind=only_this_kind)


_PROGRAM_JOBS = [_program_job(kind, body) for kind, (body, _) in PROGRAM_KINDS.items()]
JobBody = ProgramJob | EvaluationJob | FeedbackJob | TrainingJob
ANY_JOB: Any = Annotated[
    Union[*_PROGRAM_JOBS, EvaluationJob, FeedbackJob, TrainingJob], Field(discriminator="kind")
]
JOB_BODY = TypeAdapter[JobBody](ANY_JOB)
