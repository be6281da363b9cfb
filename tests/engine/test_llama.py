"""Against a real llama-server. `make test-platforms` fetches one, and runs these."""

from dataclasses import replace
from pathlib import Path

import pytest

from benchmarks.support.llama_server import llama_server, write_model
from tests.engine.tiny import ask, random_adapter
from tests.support import SMALL_MODEL
from unknot.core.engine_settings import EngineSettings
from unknot.core.errors import EngineError, PromptTooLongError
from unknot.engine import models
from unknot.engine.base import Finish
from unknot.engine.checks import check_engine
from unknot.engine.factory import open_engine
from unknot.finetune.gguf_export import export

pytestmark = pytest.mark.llama
GREEDY = ask(n=1, temperature=0, max_tokens=12)


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    return write_model(models.fetch(SMALL_MODEL), tmp_path_factory.mktemp("gguf") / "small.gguf")


@pytest.fixture(scope="module")
def adapters(tmp_path_factory):
    base = models.fetch(SMALL_MODEL)
    return [random_adapter(tmp_path_factory.mktemp("a"), base, n, lora_alpha=10) for n in (0, 1)]


@pytest.fixture(scope="module")
def url(model, adapters):
    files = ",".join(str(export(Path(each))) for each in adapters)
    with llama_server(model, "--ctx-size", 2048, "--lora", files) as url:
        yield url


def test_more_samples_than_it_has_slots(url):
    samples = open_engine(EngineSettings(url=url)).sample(ask(n=10, max_tokens=80, temperature=1.2))
    assert len(samples) == 10 and len(set(samples)) > 4
    assert any(sample.finish is Finish.STOP and "total" in sample.text for sample in samples)
    assert not any("```" in sample.text for sample in samples)
    assert all(check.ok for check in check_engine(EngineSettings(url=url)))


def test_the_base_and_each_adapter_write_what_they_do_in_process(url, adapters):
    written = set()
    for adapter in (None, *adapters):
        local = EngineSettings(model=SMALL_MODEL, precision="float32", adapter=adapter)
        samples = open_engine(EngineSettings(url=url, adapter=adapter)).sample(GREEDY)
        assert samples == open_engine(local).sample(GREEDY)
        written.update(samples)
    assert len(written) == 3


def test_an_adapter_that_it_lacks_names_the_cure(url, lora):
    with pytest.raises(EngineError, match="unknot adapters gguf"):
        open_engine(EngineSettings(url=url, adapter=lora)).start()


def test_a_prompt_past_its_context_is_too_long(url):
    with pytest.raises(PromptTooLongError):
        open_engine(EngineSettings(url=url)).sample(ask("x = 1\n" * 2000))


def test_a_template_that_always_opens_a_thought_gets_code(model, tmp_path):
    template = models.read_json(models.fetch(SMALL_MODEL) / "tokenizer_config.json")
    (file := tmp_path / "thinks.jinja").write_text(template["chat_template"] + "{{ '<think>\n' }}")
    with llama_server(model, "--ctx-size", 2048, "--chat-template-file", file) as url:
        [sample] = open_engine(EngineSettings(url=url)).sample(replace(GREEDY, max_tokens=80))
    assert sample.finish is Finish.STOP and "total" in sample.text
