"""Against a real vLLM server. `make test-vllm` runs these."""

import os
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from unittest.mock import patch

import pytest

from tests.engine.tiny import ask, random_adapter
from tests.engine.vllm_server import (
    CPU_ENVIRONMENT,
    SMALL_MODEL,
    launch_settings,
    vllm_server,  # noqa: F401
)
from unknot.core.engine_settings import EngineSettings
from unknot.core.errors import EngineError, InputError, PromptTooLongError
from unknot.core.settings import load_settings
from unknot.engine import models
from unknot.engine.base import Finish
from unknot.engine.checks import check_engine
from unknot.engine.factory import open_engine

pytestmark = [pytest.mark.vllm, pytest.mark.timeout(900)]
GREEDY = ask(n=2, temperature=0, max_tokens=12)


@pytest.fixture
def engine_with(request):
    settings = request.getfixturevalue("vllm_server")
    return lambda **changes: open_engine(settings.model_copy(update=changes))


@pytest.fixture(scope="module")
def adapter(tmp_path_factory):
    folder = tmp_path_factory.mktemp("adapter")
    return random_adapter(folder, models.fetch(SMALL_MODEL), lora_alpha=16)


def test_samples_are_code_without_fences(engine_with):
    samples = engine_with().sample(ask(n=10, max_tokens=80))
    assert len(samples) == 10 and len(set(samples)) > 1
    assert any(sample.finish is Finish.STOP and "total" in sample.text for sample in samples)
    assert not any("```" in sample.text for sample in samples)


def test_it_continues_the_same_prompt_as_the_in_process_engine(engine_with):
    local = open_engine(EngineSettings(model=SMALL_MODEL, precision="float32"))
    samples = engine_with().sample(GREEDY)
    assert samples == local.sample(GREEDY)
    assert samples[0].finish is Finish.CUT_OFF


def test_many_requests_are_in_flight_at_once(engine_with):
    requests = [ask(f"x = {seed}\n" * 60, seed=seed, max_tokens=8) for seed in range(8)]
    with ThreadPoolExecutor(8) as pool:
        assert [len(each) for each in pool.map(engine_with().sample, requests)] == [4] * 8


def test_the_context_limits_the_answer_and_then_the_prompt(engine_with):
    assert len(engine_with().sample(ask(n=1, max_tokens=100_000, stop="\n"))) == 1
    with pytest.raises(PromptTooLongError):
        engine_with().sample(ask("x = 1\n" * 2000))


def test_an_adapter_is_loaded_into_the_running_server(engine_with, adapter, lora):
    assert engine_with(adapter=adapter).sample(GREEDY) != engine_with().sample(GREEDY)
    with pytest.raises(InputError, match="does not fit"):
        engine_with(adapter=lora).start()


def test_the_doctor_finds_the_server_and_the_key_is_needed(request, engine_with):
    assert all(check.ok for check in check_engine(request.getfixturevalue("vllm_server")))
    with pytest.raises(EngineError, match="401"):
        engine_with(api_key=None).start()


def test_it_launches_with_an_adapter_and_the_gpu_profiles_speculation(engine_with, adapter):
    tokens = load_settings("gpu").engine.vllm.speculative_tokens
    engine = open_engine(launch_settings(adapter, speculative_tokens=tokens))
    with closing(engine), patch.dict(os.environ, CPU_ENVIRONMENT):
        assert engine.sample(GREEDY) != engine_with().sample(GREEDY)
        assert len(engine.sample(ask(max_tokens=8))) == 4
