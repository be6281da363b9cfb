"""Does tasks: on a thread, in a process of this machine, or on a Ray node."""

import threading
import time
from contextlib import suppress
from dataclasses import asdict, replace
from typing import Any

from unknot.change.diffs import diff
from unknot.core.engine_settings import EngineSettings
from unknot.core.errors import CancelledError, EngineError, PromptTooLongError, SandboxError
from unknot.core.settings import Settings
from unknot.core.source import Source
from unknot.engine.base import Engine, Message, Request
from unknot.engine.factory import open_engine
from unknot.eval.repairs.trees import relative_patch_size
from unknot.eval.replay import ReplayEngine
from unknot.eval.scoring import ScoredSample, ScoredSamples, measures, score
from unknot.eval.tasks import LENDERS, EvalStage, WorkItem, WorkResult
from unknot.loop.runtime import Runtime
from unknot.loop.sampling import sample
from unknot.peers import Classmates
from unknot.refactor.pipeline import refactor
from unknot.refactor.prompts import request_for, tuned_request_for, when_tuned
from unknot.refactor.results import Status
from unknot.refactor.units import Unit, units
from unknot.repair.pipeline import repair
from unknot.repair.text.outline import syntax_error

_SHOTS = {EvalStage.ZERO_SHOT: 0, EvalStage.ONE_SHOT: 1}
_PROBE = Request((Message("user", "Say hello."),), n=1, temperature=0, seed=0, max_tokens=1)
_OTHER_PROMPTS = "A prompt has no kept samples, so those of the other prompts were used."
_NO_SAMPLES = "a prompt has no kept samples; run again without --rescore to draw them"


class BatchWorker:
    """Safe to share between threads."""

    width = 1

    def __init__(self, settings: Settings) -> None:
        self._runtime = Runtime(settings)
        self._engines: dict[EngineSettings, Engine] = {}
        self._classmates = Classmates()
        self._lock = threading.Lock()

    def run(self, task: WorkItem) -> WorkResult:
        """Raises only if the jail or the engine works for nobody. Other faults are the task's."""
        engines = [self._engine(each) for each in task.engines]
        replay = ReplayEngine(task.stored, engines, task.stage is EvalStage.ANSWER)
        task = replace(task, classmates=self._indexed(task.classmates))
        work = {EvalStage.SCREEN: _screen, EvalStage.ANSWER: _answer, EvalStage.REPAIR: repair_row}
        try:
            row = work.get(task.stage, _samples)(task, self._runtime.with_engine(replay))
        except CancelledError:
            raise
        except Exception as error:
            self._runtime.check_open()
            self._check_health(error, task, engines)
            return WorkResult(None, replay.drawn, f"{type(error).__name__}: {error}")
        if row and replay.substituted:
            row["notes"] = [*row["notes"], _OTHER_PROMPTS]
        if not replay.missed or task.stage is EvalStage.FIRST_ROUND:
            return WorkResult(row, replay.drawn)
        if row:
            row["notes"] = [*row["notes"], "Some samples are missing, so more may be possible."]
        return WorkResult(row, replay.drawn, _NO_SAMPLES)

    def close(self) -> None:
        self._runtime.close()
        for engine in list(self._engines.values()):
            engine.close()

    def _check_health(self, fault: Exception, task: WorkItem, engines: list[Engine]) -> None:
        """Tries something trivial. Raises the plain classes, which can cross between processes."""
        try:
            if isinstance(fault, EngineError):
                ReplayEngine({}, engines).sample(_PROBE)
            if isinstance(fault, SandboxError):
                with self._runtime.sandbox.session("", task.assignment) as session:
                    session.run("input", b"")
        except EngineError as error:
            raise EngineError(str(error)) from error
        except SandboxError as error:
            raise SandboxError(str(error)) from error

    def _indexed(self, classmates: Classmates) -> Classmates:
        """Each task brings a copy. The first is kept, so that its indexes are built once."""
        with self._lock:
            if classmates and classmates.digest != self._classmates.digest:
                self._classmates = classmates
            return self._classmates if classmates else classmates

    def _engine(self, settings: EngineSettings) -> Engine:
        with self._lock:
            if settings not in self._engines:
                self._engines[settings] = open_engine(settings, self._runtime.settings.weight_cache)
            return self._engines[settings]


def _screen(task: WorkItem, runtime: Runtime) -> dict[str, Any]:
    code = task.source.code
    judgement = runtime.judge_for(task.assignment).judge(code)
    measured = asdict(measures(code, code)) if judgement.accepted else None
    failure = asdict(judgement.failure) if judgement.failure else None
    said = {"verdict": judgement.verdict, "message": judgement.message, "failure": failure}
    return said | {"measures": measured}


def _answer(task: WorkItem, runtime: Runtime) -> dict[str, Any]:
    others, lenders = task.classmates, set[str]()
    answer = refactor(task.source, task.assignment, runtime, classmates=others, lenders=lenders)
    if answer.status is Status.INPUT_FAILS:
        raise ValueError(f"it was accepted once, and then got {answer.verdict}")
    before, after = task.source.code, Source(answer.code).code
    return asdict(answer) | {
        "diff": diff(before, after),
        "measures": asdict(measures(before, after)),
        LENDERS: sorted(lenders),
    }


def repair_row(task: WorkItem, runtime: Runtime) -> dict[str, Any]:
    started, others, lenders = time.monotonic(), task.classmates.without([task.author]), set[str]()
    answer = repair(task.source, task.assignment, runtime, classmates=others, lenders=lenders)
    seconds, after = time.monotonic() - started, Source(answer.code or "", limit=1 << 30).code
    return asdict(answer) | {
        "compiles": not syntax_error(after),
        "relative_patch_size": relative_patch_size(task.source.code, after),
        "seconds": round(seconds, 3),
        LENDERS: sorted(lenders),
    }


def _samples(task: WorkItem, runtime: Runtime) -> dict[str, Any] | None:
    settings, code = runtime.settings.refactor, task.source.code
    if task.stage is EvalStage.FIRST_ROUND and Unit(None, code) not in units(code):
        return None
    if task.stage is EvalStage.FIRST_ROUND and runtime.tuning_for(task.assignment):
        request = tuned_request_for(Unit(None, code), when_tuned(settings), task.assignment)
    else:
        settings = settings.model_copy(update={"shots": _SHOTS.get(task.stage, settings.shots)})
        request = request_for(code, settings, task.assignment)
    scored = ScoredSamples((ScoredSample(),) * settings.n)
    with suppress(PromptTooLongError):
        samples = sample(runtime, request, lambda _: None)
        scored = score(code, samples, runtime.judge_for(task.assignment))
    return asdict(scored) if scored.samples else None
