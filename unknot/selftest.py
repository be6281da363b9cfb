"""`unknot selftest`: serving, refactoring, training and serving the adapter, once each."""

import tempfile
import time
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from unknot.core.check import Check
from unknot.core.errors import EngineError, UnknotError
from unknot.core.parallel import in_order
from unknot.core.settings import Settings
from unknot.core.shipped import EXAMPLES
from unknot.core.source import Source
from unknot.course.folder import load_assignment, submissions
from unknot.engine.adapters import NO_ADAPTER
from unknot.engine.base import Engine, Message, Request, Sample, Tick
from unknot.engine.checks import check_engine
from unknot.finetune.options import TuningOptions
from unknot.finetune.pairs import Pair, write_pairs
from unknot.finetune.run import finetune
from unknot.loop.runtime import Runtime
from unknot.loop.sampling import Progress
from unknot.refactor import prompts
from unknot.refactor.pipeline import refactor
from unknot.refactor.results import Status
from unknot.sandbox.checks import check_sandbox

_STEPS = 4
_PROBE = Request((Message("user", "Write a short Python program."),), 4, 1, 0, 32)


def selftest(
    settings: Settings, programs: int | None, recipe: str | None, progress: Progress
) -> Iterator[Check]:
    """Ends with the first stage that fails. It uses no cached answer, and leaves nothing behind."""
    yield from (checks := [*check_sandbox(settings.sandbox), *check_engine(settings.engine)])
    if not all(check.ok for check in checks):
        return
    base = settings.engine.model_copy(update={"adapter": NO_ADAPTER})
    with (
        tempfile.TemporaryDirectory() as folder,
        Runtime(settings.model_copy(update={"cache_size": 0, "engine": base})) as runtime,
    ):
        run = _Stages(runtime, Path(folder), programs, recipe, progress)
        for stage in (run.serve, run.refactor, run.bare, run.train, run.adapter):
            progress(stage.__name__)
            try:
                yield Check(stage.__name__, True, stage())
            except UnknotError as error:
                yield Check(stage.__name__, False, str(error))
                return


class _RecordingEngine:
    def __init__(self, engine: Engine) -> None:
        self.identity, self.concurrency = engine.identity, engine.concurrency
        self.start, self.close, self._engine = engine.start, engine.close, engine
        self.answered: list[tuple[Request, list[Sample]]] = []

    def sample(self, request: Request, tick: Tick | None = None) -> list[Sample]:
        self.answered.append((request, samples := self._engine.sample(request, tick)))
        return samples


class _Stages:
    """Each returns its line of the report."""

    def __init__(
        self,
        runtime: Runtime,
        folder: Path,
        programs: int | None,
        recipe: str | None,
        progress: Progress,
    ) -> None:
        self._runtime, self._folder = runtime, folder
        self._recipe, self._progress = recipe, progress
        self._engine = _RecordingEngine(runtime.engine)
        self._programs = programs or runtime.engine.concurrency
        self._rate = 0.0

    def serve(self) -> str:
        started = time.monotonic()
        self._runtime.engine.sample(_PROBE)
        return f"the first samples came after {time.monotonic() - started:.0f} s"

    def refactor(self) -> str:
        """The bundled example, with another seed each time."""
        task = load_assignment(EXAMPLES / "rainfall")
        source = Source.read(next(iter(submissions(EXAMPLES / "rainfall"))))
        runtime, usual = self._runtime.with_engine(self._engine), self._runtime.settings.refactor
        alone = {"sources": frozenset({"model"}), "rounds": 1, "time_budget": 10**6}

        def improves(number: int) -> bool:
            settings = usual.model_copy(update=alone | {"seed": number * usual.n})
            answer = refactor(source, task, runtime, settings, self._progress)
            return answer.status is Status.IMPROVED

        started = time.monotonic()
        improved = sum(in_order(improves, range(self._programs), self._engine.concurrency))
        seconds = time.monotonic() - started
        self._rate = _characters([samples for _, samples in self._engine.answered]) / seconds
        if not self._rate:
            raise EngineError("the model wrote nothing")
        return (
            f"{60 * self._programs / seconds:.1f} programs a minute, {self._rate:.0f} characters "
            f"a second; the model alone improved {improved} of {self._programs}"
        )

    def bare(self) -> str:
        """The same requests, with no jail and no gate."""
        rate = self._rate_of(self._runtime.engine)
        kept = self._rate / rate
        return f"the engine alone writes {rate:.0f} characters a second; Unknot kept {kept:.0%}"

    def train(self) -> str:
        """On the prompt's worked examples."""
        shown = prompts.EXAMPLES.values()
        pairs = [Pair(assignment=each.name, before=each.before, after=each.after) for each in shown]
        write_pairs(file := self._folder / "pairs.jsonl", pairs)
        options = TuningOptions(file, self._folder / "adapter", changes={"steps": _STEPS})
        card = finetune(replace(options, recipe=self._recipe), self._runtime, self._progress).card
        losses, seconds = card.training.losses, card.training.seconds
        return (
            f"{_STEPS} steps of {card.recipe.batch_size} examples on {card.recipe.device} in "
            f"{seconds:.1f} s; the loss went from {losses[0]:.2f} to {losses[-1]:.2f}"
        )

    def adapter(self) -> str:
        tuned = self._runtime.with_adapter(str(self._folder / "adapter")).engine
        if tuned.sample(_PROBE) == self._runtime.engine.sample(_PROBE):
            raise EngineError("the adapter changes nothing that the model writes")
        return f"it is served, and writes {self._rate_of(tuned):.0f} characters a second"

    def _rate_of(self, engine: Engine) -> float:
        requests, started = [request for request, _ in self._engine.answered], time.monotonic()
        answers = list(in_order(engine.sample, requests, engine.concurrency))
        return _characters(answers) / (time.monotonic() - started)


def _characters(answers: Sequence[Sequence[Sample]]) -> int:
    return sum(len(sample.text) for samples in answers for sample in samples)
