"""The trial, the uses that it supports, and self-training. A scripted model tests their logic."""

import json
import shutil
from dataclasses import replace

import pytest

from tests.finetune.course import COUNTING, FORMULA, LOOP, SUM, write_course
from tests.support import ScriptedEngine, write_files
from unknot.core.errors import CancelledError, InputError
from unknot.core.settings import load_settings
from unknot.course.folder import load_assignment
from unknot.engine.registry import AdapterRegistry
from unknot.finetune import making, run, storing
from unknot.finetune.job import ADAPTER, JOB, OUTCOME, TrainingRecord, TrainingSpec
from unknot.finetune.options import TuningOptions
from unknot.finetune.pairs import Pair, write_pairs
from unknot.finetune.scores import TrialAttempt, TrialResult, score
from unknot.loop.runtime import Runtime

YES, NO = TrialAttempt(True, 4, 2, 0.6), TrialAttempt(False, 4, 4)
SIMPLER = COUNTING.replace(
    "dots = 0\nfor row in range(1, size + 1):\n    dots = dots + row * 1 + 0\n",
    "dots = max(size, 0) * (size + 1) // 2\n",
)
NEW = "refactor, unseen assignments"


@pytest.mark.parametrize(
    ("wins", "losses", "word"),
    [(12, 1, "is better"), (2, 0, "not clearly"), (9, 7, "not clearly"), (0, 9, "is worse")],
)
def test_the_verdict_needs_more_than_chance(wins, losses, word):
    part = score([(NO, YES)] * wins + [(YES, NO)] * losses)
    assert word in TrialResult(n=5, overall=part, parts={"refactor": part}).verdict


def test_going_further_than_the_rules_counts_though_both_help():
    part = score([(replace(YES, cc_after=3), YES)] * 8)
    assert part.better and "CC fell by 50.0% against 25.0%" in str(part)


def test_programs_that_all_agree_give_no_interval():
    assert "interval" not in str(score([(NO, NO)]))
    assert "95% interval +0% to +100%" in str(score([(NO, NO), (NO, YES)]))


@pytest.mark.parametrize(
    ("serves", "release", "used_for"),
    [
        (None, "", {"total", "dots"}),
        ([], "", set()),
        (["refactor"], "", {"total"}),
        ([NEW], "", {"dots"}),
        (None, 'release = 2999-01-01\nbefore_release = "everything"\n', {"dots"}),
    ],
)
def test_a_course_uses_its_adapter_where_the_trial_supports_it_and_gives_nothing_away(
    tmp_path, llama, lora, serves, release, used_for
):
    registry = AdapterRegistry(write_course(tmp_path, total={}, dots={}))
    shutil.copytree(lora, folder := registry.folder("one"))
    registry.choose("one")
    for name in ("total", "dots"):
        write_files(tmp_path / name, {"assignment.toml": release})
    tasks = [load_assignment(tmp_path / name) for name in ("total", "dots")]
    with Runtime(load_settings(engine={"model": str(llama)})) as runtime:
        assert all(runtime.adapter_for(each) for each in tasks)
        card = {"tasks": ["refactor"], "assignments": ["total"], "serves": serves}
        (folder / "unknot.json").write_text(json.dumps(card))
        assert {each.name for each in tasks if runtime.adapter_for(each)} == used_for


class Learner:
    """Stands in for training and for the model. `knows(folder, program)` says what it can do."""

    concurrency, identity = 1, "base"

    def __init__(self, lora, knows):
        self.lora, self.knows, self.jobs = lora, knows, []

    def launch(self, recipe, folder, progress):
        self.jobs.append(storing.load(TrainingSpec, folder / JOB))
        shutil.copytree(self.lora, folder / ADAPTER)
        config = folder / ADAPTER / "adapter_config.json"
        config.write_text(json.dumps(json.loads(config.read_text()) | {"revision": folder.name}))
        record = TrainingRecord(losses=(1.0,), examples=1, too_long=0, seconds=1)
        storing.save(record, folder / OUTCOME)

    def with_adapter(self, adapter):
        made_in = adapter and json.loads((adapter.folder / "adapter_config.json").read_text())
        engine = ScriptedEngine([])
        engine.identity = adapter.name if adapter else "base"

        def sample(request, tick=None):
            can = adapter and self.knows(made_in["revision"], request.messages[-1].content)
            return ScriptedEngine([SIMPLER if can else COUNTING]).sample(request)

        engine.sample = sample
        return engine

    def close(self):
        pass


def tune(tmp_path, llama, learner, monkeypatch, tests, progress=lambda _: None, **options):
    monkeypatch.setattr(making, "launch", learner.launch)
    course = write_course(tmp_path / "course", total={}, dots={"bo": FORMULA})
    pairs = [Pair(assignment="total", before=LOOP, after=SUM), *tests]
    write_pairs(file := tmp_path / "pairs.jsonl", pairs)
    settings = load_settings(engine={"model": str(llama)}, refactor={"n": 1, "min_similarity": 0})
    with Runtime(settings, learner) as runtime:
        order = TuningOptions(file, name="one", course=course, **options)
        return run.finetune(order, runtime, progress).card


def held(count):
    codes = (COUNTING + "print(end='')\n" * n for n in range(1, count + 1))
    return [Pair(assignment="dots", before=code, after=code, split="test") for code in codes]


def test_the_trial_tells_new_assignments_from_known_ones(tmp_path, llama, lora, monkeypatch):
    known = Pair(assignment="total", before=LOOP + "pass\n", after=SUM, split="test")
    card = tune(tmp_path, llama, Learner(lora, lambda *_: True), monkeypatch, [known, *held(6)])
    assert card.serves == (NEW,) and card.verdict.endswith("for refactoring on new assignments.")
    assert (card.trial.parts[NEW].adapter.helped, card.trial.parts[NEW].base.helped) == (6, 0)
    assert card.trial.parts["refactor"].base.helped == 1  # the rules run on both sides


def test_the_trial_counts_answers_that_are_a_classmates(tmp_path, llama, lora, monkeypatch):
    own = Pair(assignment="dots", before=COUNTING, after=COUNTING, split="test", authors=("al",))
    card = tune(tmp_path, llama, Learner(lora, lambda *_: True), monkeypatch, [own, *held(1)])
    assert (card.trial.overall.adapter.recited, card.trial.overall.base.recited) == (1, 0)


@pytest.mark.parametrize("round_helps", [True, False])
def test_a_round_of_self_training_is_kept_only_if_it_helps_and_a_stopped_one_goes_on(
    tmp_path, llama, lora, monkeypatch, round_helps
):
    def knows(made_in, program):
        return "end=" not in program or (round_helps and made_in == "round-1")

    def stop(text):
        if text.startswith("round 2"):
            raise CancelledError

    taught = Pair(assignment="dots", before=COUNTING + "if size: pass\n", after=COUNTING)
    learner, pairs = Learner(lora, knows), [taught, *held(2)]
    with pytest.raises(CancelledError):
        tune(tmp_path, llama, learner, monkeypatch, pairs, stop, rounds=2)
    card = tune(tmp_path, llama, learner, monkeypatch, pairs, rounds=2)
    assert [(each.winners, each.kept) for each in card.rounds] == [(1, round_helps), (1, False)]
    _, first, second = learner.jobs
    assert first.exercises[0].answer == f"{SIMPLER}```"
    assert (second.start.parent.name == "round-1") is round_helps
    assert card.trial.overall.adapter.helped == round_helps and card.trial.overall.programs == 1


def test_self_training_with_nothing_held_out_is_refused_before_training(
    tmp_path, llama, lora, monkeypatch
):
    learner = Learner(lora, lambda *_: True)
    with pytest.raises(InputError, match="needs held-out programs"):
        tune(tmp_path, llama, learner, monkeypatch, [], rounds=1)
    assert not learner.jobs
