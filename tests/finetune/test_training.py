"""Training: its arithmetic on a tiny model, and whole runs on the real small one."""

import json
from contextlib import closing

import pytest
import torch
import transformers
from safetensors.torch import load_file

from tests.engine.tiny import random_model
from tests.finetune.course import COUNTING, LOOP, SUM, write_course
from tests.support import SMALL_MODEL, ScriptedEngine
from unknot.core.engine_settings import EngineSettings
from unknot.core.errors import CancelledError, EngineError, InputError
from unknot.core.settings import load_settings
from unknot.core.source import Source
from unknot.course.folder import load_assignment
from unknot.engine import models
from unknot.engine.adapters import WEIGHTS, read_adapter
from unknot.engine.base import Message, Request
from unknot.engine.factory import open_engine
from unknot.engine.local.weights import FAMILIES
from unknot.finetune import catalogue, making, prompting, run, storing
from unknot.finetune.job import ADAPTER, JOB, Exercise, TrainingSpec
from unknot.finetune.options import MiningOptions, TuningOptions
from unknot.finetune.pairs import Pair, write_pairs
from unknot.finetune.recipes import Recipe, load_recipe
from unknot.finetune.training import memory, network
from unknot.finetune.training.batches import TokenisedExample, rows
from unknot.finetune.training.loop import train
from unknot.loop.runtime import Runtime
from unknot.refactor.pipeline import refactor

ASK = Request((Message("system", "Simplify."), Message("user", "x = 1")), 1, 0, 0, 8)
TAUGHT = "unknotted = 42\n"
EXAMPLES = [
    TokenisedExample([5, 6, 7, 8], [9, 10]),
    TokenisedExample([5, 6, 11, 12, 13], [14, 15, 16]),
]


def job_for(model, answers=(TAUGHT,), **recipe):
    exercises = tuple(Exercise(request=ASK, answer=f"{each}```") for each in answers)
    folder = models.fetch(str(model))
    return TrainingSpec(
        base=str(model), folder=folder, recipe=Recipe(**recipe), exercises=exercises
    )


@pytest.fixture(scope="module")
def small():
    with closing(open_engine(EngineSettings(model=SMALL_MODEL, precision="float32"))) as engine:
        yield engine


@pytest.fixture
def in_process(monkeypatch):
    """Starting a process that imports torch takes seconds. One test below does it."""

    def launch(recipe, folder, progress):
        train(storing.load(TrainingSpec, folder / JOB), folder, lambda event: progress("training"))

    monkeypatch.setattr(run, "launch", launch)
    monkeypatch.setattr(making, "launch", launch)


@pytest.mark.parametrize("four_bit", [False, True])
def test_a_few_steps_change_what_the_small_model_writes(tmp_path, small, four_bit):
    job = job_for(SMALL_MODEL, four_bit=four_bit, steps=3, batch_size=1, learning_rate=2e-3)
    events = []
    train(job, tmp_path, events.append)
    assert events[-1].loss < events[0].loss
    assert small.with_adapter(read_adapter(str(tmp_path / ADAPTER))).sample(ASK) != small.sample(
        ASK
    )


NOT_PACKED = {
    "mistral": {"sliding_window": 3},
    "qwen2 windowed": {"use_sliding_window": True, "sliding_window": 3, "max_window_layers": 0},
    "gemma3_text": {"sliding_window": 3, "head_dim": 16},
    "lfm2": {"layer_types": ["conv", "full_attention"]},
}


@pytest.mark.parametrize("family", [*FAMILIES, *NOT_PACKED])
def test_rows_have_the_loss_of_separate_answers_and_none_for_prompts(tmp_path, family):
    quirks = {"pad_token_id": 2} | NOT_PACKED.get(family, {})
    job = job_for(random_model(tmp_path, family.split()[0], **quirks), int8=False)
    model = transformers.AutoModelForCausalLM.from_pretrained(tmp_path)
    expected = sum(
        len(each.answer)
        * model(
            torch.tensor([each.prompt + each.answer]),
            labels=torch.tensor([[-100] * len(each.prompt) + each.answer]),
        ).loss.item()
        for each in EXAMPLES
    )
    for most, count in ((network.row_limit(job), 1 if family in FAMILIES else 2), (8, 2)):
        losses = [network.summed_loss(model, row, "cpu").item() for row in rows(EXAMPLES, most)]
        assert len(losses) == count and sum(losses) == pytest.approx(expected, rel=1e-4)


@pytest.mark.parametrize("change", [{"int8": True}, {"gradient_checkpointing": True}])
def test_savings_keep_the_gradients_direction(llama, change):
    def gradient(**recipe):
        model = network.load(job_for(llama, **{"int8": False} | recipe), torch.device("cpu"))
        network.summed_loss(model, next(rows(EXAMPLES, 100)), "cpu").backward()
        return torch.cat([each.grad.flatten() for each in model.parameters() if each.requires_grad])

    assert torch.cosine_similarity(gradient(), gradient(**change), 0) > 0.97


def test_a_stopped_run_resumes_to_the_same_weights(tmp_path, llama):
    def stop(event):
        if event.step == 2:
            raise CancelledError

    job = job_for(llama, ["a\n", "b\n", "c\n"], steps=4, batch_size=1, checkpoint_seconds=0)
    whole, parted, resumed = tmp_path / "whole", tmp_path / "parted", []
    whole.mkdir(), parted.mkdir()
    train(job, whole, lambda _: None)
    with pytest.raises(CancelledError):
        train(job, parted, stop)
    train(job, parted, resumed.append)
    one, other = (load_file(folder / ADAPTER / WEIGHTS) for folder in (whole, parted))
    assert [event.step for event in resumed] == [3, 4]
    assert all(torch.equal(one[name], other[name]) for name in one)


def test_a_run_that_cannot_fit_is_refused_before_mining(tmp_path, llama, monkeypatch, in_process):
    monkeypatch.setattr(memory, "free_memory", lambda: 2**20)
    monkeypatch.setattr(run, "mine", None)
    refusal = pytest.raises(EngineError, match=r"needs about .* GiB .* try --four-bit")
    with Runtime(load_settings(engine={"model": str(llama)})) as runtime, refusal:
        run.finetune(TuningOptions(write_course(tmp_path, total={"al": LOOP})), runtime)


@pytest.mark.parametrize("long", [False, True])
def test_a_model_that_writes_what_it_was_taught_gives_the_target(tmp_path, long):
    helpers = "".join(f"def f{n}(x):\n    x += {n}\n    x *= 2\n    return x\n" for n in range(4))
    added = "    total = 0\n    for x in xs:\n        total += x\n    return total\n"
    frame = "def add(xs):\n    # all\n{}print(add(list(map(int, input().split()))))\n"
    before, after = LOOP, SUM
    if long:
        before, after = (helpers + frame.format(x) for x in (added, "    return sum(xs)\n"))
    task = load_assignment(write_course(tmp_path, total={}) / "total")
    (tmp_path / "unknot.json").write_text(json.dumps({"tasks": ["refactor"]}))
    asked = {"sources": "model", "n": 1, "min_similarity": 0}
    with Runtime(load_settings(engine={"model": str(tmp_path)}, refactor=asked)) as runtime:
        pair = Pair(assignment="total", before=before, after=after)
        [taught] = prompting.exercises(pair, task, runtime)
        engine = ScriptedEngine([taught.answer.removesuffix("```")])
        answer = refactor(Source(before), task, runtime.with_engine(engine))
    assert engine.requests == [taught.request] and answer.code == after


def test_each_step_of_a_pair_is_an_example_too(runtime):
    clumsy = LOOP.replace("list(map(int, input().split()))", "[int(w) for w in input().split()]")
    pair = Pair(assignment="total", before=clumsy, between=(LOOP,), after=SUM)
    taught = [each.answer for each in prompting.exercises(pair, None, runtime)]
    assert taught == [f"{code}```" for code in (SUM, LOOP, SUM)]


def test_long_comments_are_in_neither_the_prompt_nor_the_answer(runtime):
    prose = "# This program reads a line of whole numbers, and adds up all of them.\n"
    pair = Pair(assignment="total", before=prose + LOOP, after=prose + SUM)
    [taught] = prompting.exercises(pair, None, runtime)
    assert "#" not in taught.request.messages[-1].content and taught.answer == f"{SUM}```"


def test_training_can_go_on_from_an_adapter(tmp_path, llama):
    job = job_for(llama, steps=3, batch_size=1, learning_rate=1e-2)
    first, second = [], []
    train(job, tmp_path, first.append)
    (again := tmp_path / "again").mkdir()
    train(job.model_copy(update={"start": tmp_path / ADAPTER}), again, second.append)
    assert second[0].loss < first[-1].loss < first[0].loss


def test_a_course_becomes_an_adapter_with_a_card_and_a_trial(tmp_path, llama, in_process):
    course = write_course(tmp_path, total={"al": LOOP}, dots={"bo": COUNTING})
    mining = MiningOptions(frozenset(), hold_out=("dots",), test_share=0)
    order = TuningOptions(course, name="autumn", changes={"steps": 2}, mining=mining)
    settings = load_settings(engine={"model": str(llama)}, refactor={"n": 1})

    def stop(text):
        if text.startswith("trial"):
            raise CancelledError

    with Runtime(settings) as runtime:
        with pytest.raises(CancelledError):
            run.finetune(order, runtime, stop)
        said = []
        tuned = run.finetune(order, runtime, said.append)
        with pytest.raises(InputError, match="exists already"):
            run.finetune(order, runtime)
    assert "training" not in said and "not clearly better" in "".join(tuned.summary())
    assert (tuned.card.authors, tuned.card.pairs, tuned.card.tasks) == (("al",), 1, ("refactor",))
    assert list(tuned.card.trial.parts) == ["refactor, unseen assignments"]
    assert (tuned.folder / "loss.png").read_bytes().startswith(b"\x89PNG")
    assert catalogue.listing(course)[0].verdict == tuned.card.verdict
    assert catalogue.forget(course, "AL") == catalogue.Forgotten(1, ("autumn",))
    kept = [path for path in tuned.folder.parent.rglob("*") if path.is_file()]
    assert not any(b"for x in xs" in path.read_bytes() for path in kept)


def test_a_pairs_file_is_trained_on_in_a_process_of_its_own(tmp_path, llama):
    write_pairs(file := tmp_path / "p.jsonl", [Pair(assignment="a", before=LOOP, after=SUM)])
    said, output = [], tmp_path / "out"
    with Runtime(load_settings(engine={"model": str(llama)})) as runtime:
        with pytest.raises(InputError, match="give -o or --course"):
            run.finetune(TuningOptions(file), runtime)
        tuned = run.finetune(
            TuningOptions(file, output, changes={"steps": 2}), runtime, said.append
        )
    assert any("step 2 of 2" in text for text in said) and "no trial" in tuned.card.verdict
    assert json.loads((output / "adapter_config.json").read_text())["peft_type"] == "LORA"
    assert sorted(path.name for path in tmp_path.iterdir()) == ["out", "p.jsonl"]


def test_the_shipped_recipes_load_and_a_slip_in_ones_own_is_named(tmp_path):
    found = [load_recipe(name, {"epochs": None}) for name in ("cpu", "gpu", "multi-gpu")]
    assert [(each.four_bit, each.processes) for each in found] == [(False, 1), (True, 1), (True, 0)]
    (file := tmp_path / "own.toml").write_text("epoch = 3\n")
    with pytest.raises(InputError, match="epoch: unknown key"):
        load_recipe(str(file), {})
