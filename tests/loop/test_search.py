"""The gate's batches, and the time budget, on a clock that the tests move themselves."""

from contextlib import suppress
from types import SimpleNamespace

import pytest

from tests.support import ScriptedEngine, calls
from unknot.core.deadline import OutOfTimeError, deadline
from unknot.core.errors import SamplingStoppedError
from unknot.core.settings import load_settings
from unknot.core.source import Source
from unknot.engine.base import Finish, Sample
from unknot.gate.gate import Decision, Gate, Ruling, each, policy_ruling
from unknot.loop import budget
from unknot.loop.runtime import Runtime
from unknot.loop.search import OUT_OF_TIME
from unknot.peers import Classmates, Peer
from unknot.refactor.pipeline import refactor
from unknot.refactor.results import NO_ANSWER
from unknot.repair.pipeline import repair

LOOP = "    {0} = 0\n    for x in xs:\n        {0} += x\n"
TWO_LOOPS = "def f(xs):\n" + LOOP.format("a") + LOOP.format("b") + "    return a + b\n"
SIMPLE = "def f(xs):\n    a = sum(xs)\n    b = sum(xs)\n    return a + b\n"
TASK = calls([("f([1, 2])", "6"), ("f([5, 4, 1])", "20")])


def test_a_gate_asks_each_check_once_and_only_about_what_passed_the_earlier_ones():
    batches = []

    def second(codes):
        batches.append(list(codes))
        return [Ruling(Decision.FAILS_TESTS, repeatable=False) for _ in codes]

    gate = Gate([each(lambda code: policy_ruling("no" if code == "a" else None)), second])
    assert gate.check(["a"])[0].detail == "no" and gate.repeatable
    rulings = gate.check(["b", "a", "c", "b"]) + gate.check(["c"])
    assert [ruling.detail for ruling in rulings] == ["", "no", "", "", ""]
    assert batches == [["b", "c"]] and not gate.repeatable


@pytest.fixture
def clock(monkeypatch):
    time = SimpleNamespace(now=0)
    monkeypatch.setattr(budget, "time", SimpleNamespace(monotonic=lambda: time.now))
    return time


def slow_after(clock, doing, times=1):
    """A progress callback. The budget is spent once it has heard `doing` so many times."""
    heard = []

    def progress(text):
        heard.append(text)
        if text == doing and heard.count(doing) == times:
            clock.now += 100

    return progress


def test_the_rules_stop_with_what_they_have_and_that_answer_is_not_cached(clock):
    with Runtime(load_settings(refactor={"sources": "rules"})) as runtime:
        progress = slow_after(clock, "trying the rules", 2)
        cut = refactor(Source(TWO_LOOPS), TASK, runtime, progress=progress)
        whole = refactor(Source(TWO_LOOPS), TASK, runtime)
    assert (cut.after.cc, cut.notes) == (2, (OUT_OF_TIME,))
    assert (whole.code, whole.notes) == (SIMPLE, ())


@pytest.mark.parametrize("source", ["rules", "peers", "model"])
@pytest.mark.parametrize(
    ("work", "code"), [(refactor, TWO_LOOPS), (repair, TWO_LOOPS.replace("a + b", "a - b"))]
)
def test_with_no_time_no_proposer_does_anything(source, work, code):
    engine, classmates = ScriptedEngine([SIMPLE]), Classmates([Peer("bo", SIMPLE)])
    settings = load_settings(**{work.__name__: {"sources": source, "time_budget": 0}})
    with Runtime(settings, engine) as runtime:
        answer = work(Source(code), TASK, runtime, classmates=classmates)
    assert (answer.code, answer.notes, engine.requests) == (code, (OUT_OF_TIME,), [])


HALF_DONE = "def f(xs):\n    a = sum(xs)\n" + LOOP.format("b") + "    return a + b\n"


class SlowEngine(ScriptedEngine):
    """Each sample takes 20 seconds, and the first start takes `starting`."""

    def __init__(self, clock, starting=0):
        super().__init__([HALF_DONE])
        self.clock, self.starting = clock, starting

    def start(self):
        self.clock.now += self.starting
        self.starting = 0

    def sample(self, request, tick=None):
        [sample], started, done = super().sample(request), self.clock.now, 0
        with suppress(SamplingStoppedError):
            while done < request.n:
                tick(done)
                self.clock.now += 1
                done = int(self.clock.now - started) // 20
        return [sample] * done


def test_the_budget_is_a_deadline_and_finished_samples_count(clock):
    engine = SlowEngine(clock)
    with Runtime(load_settings(refactor={"sources": "model"}), engine) as runtime:
        answer = refactor(Source(TWO_LOOPS), TASK, runtime)
        assert (answer.after.cc, answer.notes, len(engine.requests)) == (2, (OUT_OF_TIME,), 1)
        assert 50 < clock.now <= 60
        refactor(Source(TWO_LOOPS), TASK, runtime)
    assert len(engine.requests) == 2  # neither the samples nor the answer were cached


def test_a_download_does_not_use_up_the_budget(clock):
    with Runtime(load_settings(refactor={"sources": "model"}), SlowEngine(clock, 600)) as runtime:
        assert refactor(Source(TWO_LOOPS), TASK, runtime).after.cc == 2
    assert clock.now <= 600 + 30


def test_a_repair_that_there_is_no_time_to_trim_is_still_given(clock):
    progress = slow_after(clock, "undoing what is not needed")
    code, classmates = TWO_LOOPS.replace("a + b", "a - b"), Classmates([Peer("bo", SIMPLE)])
    with Runtime(load_settings(repair={"sources": "peers"})) as runtime:
        answer = repair(Source(code), TASK, runtime, None, progress, classmates)
    assert answer.code == SIMPLE and OUT_OF_TIME in answer.notes


def test_a_run_in_the_jail_is_ended_at_the_deadline_and_gives_no_verdict(runtime):
    judge, sleeper = runtime.judge_for(TASK), "import time\ntime.sleep(1)\n" + SIMPLE
    with deadline(lambda: 0.1), pytest.raises(OutOfTimeError):
        judge.judge(sleeper)
    assert judge.judge(sleeper).accepted


@pytest.mark.parametrize(
    ("sample", "is_said"),
    [(Sample("def f(", Finish.CUT_OFF), True), ("I cannot help.", True), (TWO_LOOPS, False)],
)
def test_a_search_in_which_the_model_wrote_no_program_says_so(sample, is_said):
    with Runtime(load_settings(refactor={"sources": "model"}), ScriptedEngine([sample])) as runtime:
        assert (NO_ANSWER in refactor(Source(TWO_LOOPS), TASK, runtime).notes) == is_said


def test_the_model_loads_while_the_rules_run_if_it_may_be_asked():
    heard, engine = [], ScriptedEngine([SIMPLE])
    engine.preload = lambda: heard.append("preload")
    with Runtime(load_settings(), engine) as runtime:
        refactor(Source("def f(xs):\n    return 2 * sum(xs)\n"), TASK, runtime, None, heard.append)
        assert "preload" not in heard
        refactor(Source(TWO_LOOPS), TASK, runtime, None, (heard := []).append)
    assert heard[:2] == ["running the tests", "preload"]
