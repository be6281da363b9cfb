"""Does tasks: on a thread, in a process of this machine, or on a Ray node."""

import threading
from contextlib import suppress
from dataclasses import asdict
from typing import Any

from unknot.change.diffs import diff
from unknot.core.engine_settings import EngineSettings
from unknot.core.errors import CancelledError, EngineError, PromptTooLongError, SandboxError
from unknot.core.settings import Settings
from unknot.core.source import Source
from unknot.engine.base import Engine, Message, Request
from unknot.engine.factory import open_engine
from unknot.eval.keeping import KeepingEngine
from unknot.eval.scoring import Scored, Trial, measures, score
from unknot.eval.tasks import Outcome, Stage, Task
from unknot.loop.runtime import Runtime
from unknot.loop.sampling import sample
from unknot.refactor.pipeline import refactor
from unknot.refactor.prompts import request_for, when_tuned
from unknot.refactor.results import Status

_SHOTS = {Stage.ZERO_SHOT: 0, Stage.ONE_SHOT: 1}
_PROBE = Request((Message("user", "Say hello."),), n=1, temperature=0, seed=0, max_tokens=1)
_NO_SAMPLES = "a prompt has no kept samples; run again without --rescore to draw them"


class Worker:
    """Safe to share between threads."""

    def __init__(self, settings: Settings) -> None:
        self._runtime = Runtime(settings)
        # Only verdicts come from the shared cache: a hit on samples would leave them unkept.
        self._uncached = settings.model_copy(update={"cache_size": 0})
        self._engines: dict[EngineSettings, Engine] = {}
        self._lock = threading.Lock()

    def run(self, task: Task) -> Outcome:
        """Raises only if the jail or the engine works for nobody. Other faults are the task's."""
        engines = [self._engine(each) for each in task.engines]
        keeper = KeepingEngine(task.kept, engines)
        runtime = Runtime(self._uncached, keeper)
        runtime.judge_for = self._runtime.judge_for
        work = {Stage.SCREEN: _screen, Stage.ANSWER: _answer}.get(task.stage, _trial)
        try:
            row = work(task, runtime)
        except CancelledError:
            raise
        except Exception as error:
            self._runtime.check_open()
            self._check_health(error, task, engines)
            return Outcome(None, keeper.drawn, f"{type(error).__name__}: {error}")
        missed = keeper.missed and task.stage is not Stage.FIRST_ROUND
        if missed and row:
            row["notes"] = [*row["notes"], "Some samples are missing, so more may be possible."]
        return Outcome(row, keeper.drawn, _NO_SAMPLES * missed)

    def close(self) -> None:
        self._runtime.close()
        for engine in list(self._engines.values()):
            engine.close()

    def _check_health(self, fault: Exception, task: Task, engines: list[Engine]) -> None:
        """Tries something trivial. Raises the plain classes, which can cross between processes."""
        try:
            if isinstance(fault, EngineError):
                KeepingEngine({}, engines).sample(_PROBE)
            if isinstance(fault, SandboxError):
                with self._runtime.sandbox.session("", task.assignment) as session:
                    session.run("input", b"")
        except EngineError as error:
            raise EngineError(str(error)) from error
        except SandboxError as error:
            raise SandboxError(str(error)) from error

    def _engine(self, settings: EngineSettings) -> Engine:
        with self._lock:
            if settings not in self._engines:
                self._engines[settings] = open_engine(settings)
            return self._engines[settings]


def _screen(task: Task, runtime: Runtime) -> dict[str, Any]:
    code = task.source.code
    judgement = runtime.judge_for(task.assignment).judge(code)
    measured = asdict(measures(code, code)) if judgement.accepted else None
    return {"verdict": judgement.verdict, "measures": measured}


def _answer(task: Task, runtime: Runtime) -> dict[str, Any]:
    answer = refactor(task.source, task.assignment, runtime)
    if answer.status is Status.INPUT_FAILS:
        raise ValueError(f"it was accepted once, and then got {answer.verdict}")
    before, after = task.source.code, Source(answer.code).code
    return asdict(answer) | {
        "diff": diff(before, after),
        "measures": asdict(measures(before, after)),
    }


def _trial(task: Task, runtime: Runtime) -> dict[str, Any] | None:
    settings = runtime.settings.refactor
    if task.stage is Stage.FIRST_ROUND and runtime.is_tuned(task.assignment):
        settings = when_tuned(settings)
    settings = settings.model_copy(update={"shots": _SHOTS.get(task.stage, settings.shots)})
    request = request_for(task.source.code, settings, task.assignment)
    trial = Trial((Scored(),) * settings.n)
    with suppress(PromptTooLongError):
        samples = sample(runtime, request, lambda _: None)
        trial = score(task.source.code, samples, runtime.judge_for(task.assignment))
    return asdict(trial) if trial.samples else None
