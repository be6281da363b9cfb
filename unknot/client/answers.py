"""What a server answers, under the JSON keys. Keys that a newer server adds are passed over."""

from dataclasses import dataclass, field, is_dataclass
from types import UnionType
from typing import Any, Literal, TypeVar, get_args, get_origin, get_type_hints

from .connection import ClientError

T = TypeVar("T")
Json = dict[str, Any]
Verdict = Literal[
    "accepted",
    "wrong_answer",
    "runtime_error",
    "time_limit",
    "memory_limit",
    "output_limit",
    "syntax_error",
]


@dataclass(frozen=True)
class Metrics:
    cc: int
    cognitive: int
    loc: int
    tokens: int
    chars: int
    comments: int


@dataclass(frozen=True)
class Failure:
    """The first failing test. A hidden one gives its name and nothing else."""

    test: str
    hidden: bool
    input: str | None
    expected: str | None
    got: str | None


@dataclass(frozen=True)
class Judgement:
    verdict: Verdict
    message: str
    failure: Failure | None
    tests_run: int = field(default=0, kw_only=True)
    left_out: tuple[str, ...] = field(default=(), kw_only=True)
    """Whatever looked like a test and did not run."""


@dataclass(frozen=True)
class Step:
    name: str
    lesson: str
    source: str
    cc_change: int
    diff: str
    code: str
    cell: int | None = None


@dataclass(frozen=True)
class Tip:
    name: str
    lesson: str
    line: int
    diff: str
    cell: int | None = None


@dataclass(frozen=True)
class LikelyBug:
    name: str
    line: int
    message: str


@dataclass(frozen=True)
class Refactoring(Judgement):
    """The verdict is on the program that was sent."""

    status: Literal["improved", "unchanged", "input_fails"]
    code: str
    before: Metrics | None
    after: Metrics | None
    source: str | None
    steps: tuple[Step, ...]
    tips: tuple[Tip, ...]
    inputs_tried: int
    notes: tuple[str, ...]
    degraded: bool
    """The model was down, and the rules answered."""
    likely_bugs: tuple[LikelyBug, ...] = ()
    passing: tuple[str, ...] = ()
    """In a program that fails some tests: the functions that pass theirs, and so may have steps."""
    failing: tuple[str, ...] = ()


@dataclass(frozen=True)
class Hint:
    line: int
    end_line: int
    text: str | None


@dataclass(frozen=True)
class Repair(Judgement):
    """The verdict is on the program that was sent. What is above `level` is None or empty."""

    status: Literal["repaired", "already_passes", "failed"]
    level: Literal["test", "where", "kind", "patch"]
    hints: tuple[Hint, ...]
    code: str | None
    diff: str | None
    distance: int | None
    rewrite: bool
    notes: tuple[str, ...]


@dataclass(frozen=True)
class Counterexample:
    input: str
    before: str
    after: str


@dataclass(frozen=True)
class Unreached:
    version: Literal["before", "after"]
    start: int
    end: int
    text: str


@dataclass(frozen=True)
class Verification:
    same: bool
    inputs_tried: int
    counterexample: Counterexample | None
    notes: tuple[str, ...]
    unreached: tuple[Unreached, ...] = ()


@dataclass(frozen=True)
class Problem:
    status: int
    detail: str


@dataclass(frozen=True)
class Job:
    id: str
    kind: str
    state: Literal["queued", "running", "done", "failed", "cancelled"]
    position: int | None
    """In the queue, where 1 is next."""
    progress: str
    preview: Json | None
    """The rules' answer, while the model works."""
    result: Json | None
    error: Problem | None

    @property
    def ended(self) -> bool:
        return self.state not in ("queued", "running")


@dataclass(frozen=True)
class Assignment:
    course: str
    name: str
    title: str


def decode(kind: type[T], value: Json) -> T:
    """A field with a default is one that an older server lacks."""
    try:
        hints = get_type_hints(kind).items()
        sent = ((key, hint) for key, hint in hints if key in value or not hasattr(kind, key))
        return kind(**{key: _field(hint, value[key]) for key, hint in sent})
    except (KeyError, TypeError) as error:
        raise ClientError(0, f"the server does not answer as Unknot does: {error!r}") from error


def _field(hint: Any, value: Any) -> Any:
    if value is None:
        return None
    if get_origin(hint) is UnionType:
        return _field(get_args(hint)[0], value)
    if get_origin(hint) is tuple:
        return tuple(_field(get_args(hint)[0], item) for item in value)
    return decode(hint, value) if isinstance(hint, type) and is_dataclass(hint) else value
