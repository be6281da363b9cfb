"""Sharing, drafting and int8 against what transformers computes for the same model."""

from collections import Counter
from dataclasses import replace

import pytest
import torch
import transformers
from scipy.stats import chisquare

from tests.engine.tiny import PROGRAM, ask, random_adapter, random_model
from tests.engine.vllm_server import SMALL_MODEL
from unknot.core.engine_settings import EngineSettings
from unknot.core.errors import CancelledError, SamplingStoppedError
from unknot.engine import models
from unknot.engine.adapters import read_adapter
from unknot.engine.base import Finish
from unknot.engine.local import kernels, sampler
from unknot.engine.local.answers import TokenisedRequest
from unknot.engine.local.decoder import Batch, Decoder
from unknot.engine.local.model import load
from unknot.engine.local.weights import FAMILIES, convert

EXACT = EngineSettings(precision="float32")


def run(model, request):
    return model.sample(request, lambda finished: None)


@pytest.fixture(scope="module")
def small():
    return load(models.fetch(SMALL_MODEL), None, EXACT)


@pytest.fixture
def passes(monkeypatch):
    """The number of tokens in each pass of the model."""
    sizes, original = [], Decoder.run

    def counted(self, batch):
        sizes.append(len(batch.tokens))
        return original(self, batch)

    monkeypatch.setattr(Decoder, "run", counted)
    return sizes


def test_greedy_output_equals_that_of_generate(small):
    plain = load(models.fetch(SMALL_MODEL), None, EXACT, fast=False)
    request = ask(n=2, temperature=0)
    samples = run(small, request)
    assert samples == run(plain, request)
    assert "total" in samples[0].text


QUIRKS = {
    "granite": {
        "embedding_multiplier": 3.0,
        "residual_multiplier": 0.4,
        "attention_multiplier": 0.1,
        "logits_scaling": 4.0,
    },
    "qwen3": {"head_dim": 32},
    "smollm3": {"no_rope_layers": [1, 0], "pad_token_id": 2},
}


@pytest.mark.parametrize("family", FAMILIES)
def test_each_family_gives_the_logits_that_transformers_gives(tmp_path, family):
    folder, tokens = random_model(tmp_path, family, **QUIRKS.get(family, {})), [5, 90, 7, 311, 42]
    network = transformers.AutoModelForCausalLM.from_pretrained(folder).requires_grad_(False)
    expected, places = network(torch.tensor([tokens])).logits[0], list(range(len(tokens)))
    arithmetic = kernels.Arithmetic("cpu", torch.float32)
    decoder = Decoder(convert(network, arithmetic), arithmetic, 8)
    hidden = decoder.run(Batch(tokens, places, places, torch.ones(5, 5, dtype=torch.bool).tril()))
    torch.testing.assert_close(decoder.logits(hidden), expected, atol=1e-4, rtol=1e-4)


def test_samples_that_are_finished_come_back_when_the_time_is_up(small):
    def tick(finished):
        if finished:
            raise SamplingStoppedError

    request = ask(n=16, temperature=1.5, max_tokens=6)
    early, whole = small.sample(request, tick), run(small, request)
    assert 0 < len(early) < len(whole) and set(early) <= set(whole)


@pytest.mark.parametrize(
    ("family", "targets"),
    [
        ("llama", None),
        ("llama", ["q_proj", "v_proj"]),
        *((each, "all-linear") for each in FAMILIES),
    ],
)
def test_each_family_equals_generate_with_and_without_an_adapter(tmp_path, family, targets, passes):
    folder = random_model(tmp_path / "model", family, **QUIRKS.get(family, {}))
    request = ask(n=1, temperature=0, max_tokens=12)
    adapter = targets and read_adapter(
        random_adapter(tmp_path / "lora", folder, target_modules=targets, lora_alpha=16)
    )
    samples = run(load(folder, adapter, EXACT), request)
    assert passes
    assert samples == run(load(folder, adapter, EXACT, fast=False), request)
    if adapter:
        assert samples != run(load(folder, None, EXACT), request)


def test_sharing_and_drafting_save_work_and_change_no_sample(small, passes, monkeypatch):
    request = ask(temperature=1.2, max_tokens=20)
    together = run(small, request)
    quick = len(passes)
    monkeypatch.setattr(sampler, "ANSWER_SLOTS", 1)  # one sample at a time
    monkeypatch.setattr(sampler, "MAX_DRAFT", 0)
    assert run(small, request) == together
    assert len(set(together)) > 1
    assert quick * 2 < len(passes) - quick


def test_samples_follow_the_distribution_that_transformers_gives(small):
    """Three tokens, from a point where the drafter guesses and the model often disagrees."""
    request = ask(n=1500, temperature=0.9, max_tokens=3, answer_start="```python\ntotal = 0\nfor")
    job = TokenisedRequest(request, small.tokenizer, small.end_tokens, small.context)
    job.sample = lambda answer, finish: tuple(answer)
    with torch.inference_mode():
        counts = Counter(small.sampler(job, lambda finished: None))
        network = transformers.AutoModelForCausalLM.from_pretrained(
            models.fetch(SMALL_MODEL), dtype=torch.float32
        )
        common = [answer for answer, _ in counts.most_common(5) if len(answer) == 3]
        tokens = torch.tensor([job.prompt + list(answer) for answer in common])
        chances = (network(tokens[:, :-1], logits_to_keep=3).logits / 0.9).softmax(-1)
    expected = (chances.gather(2, tokens[:, -3:, None]).prod(1).flatten() * request.n).tolist()
    seen = [counts[answer] for answer in common]
    assert len(common) > 2
    rest = (request.n - sum(seen), request.n - sum(expected))
    assert chisquare([*seen, rest[0]], [*expected, rest[1]]).pvalue > 0.01


def test_a_shared_prefix_is_run_once_and_changes_no_sample(llama, passes):
    model = load(llama, None, EngineSettings())
    first, second = (ask(PROGRAM * 8 + end, max_tokens=5) for end in ("a = 1\n", "b = 2\n"))
    alone = run(model, first)
    cold = sum(passes)
    run(model, second)
    passes.clear()
    assert run(model, first) == alone
    assert sum(passes) < cold / 2


def test_the_seed_decides_the_samples(llama):
    model = load(llama, None, EXACT)
    request = ask(max_tokens=5)
    samples = run(model, request)
    assert run(model, replace(request, n=2)) == samples[:2]
    assert not set(run(model, replace(request, seed=1))) & set(samples)


@pytest.mark.parametrize("allowed", [1, 5])
def test_a_cancelled_request_leaves_the_cache_sound(llama, allowed):
    model = load(llama, None, EXACT)
    request, ticks = ask(PROGRAM * 4, max_tokens=8), iter(range(allowed))
    before = run(model, request)

    def tick(finished):
        if next(ticks, None) is None:
            raise CancelledError

    with pytest.raises(CancelledError):
        model.sample(ask("x = 1\n" * 30), tick)
    assert run(model, request) == before


def test_a_sample_ends_before_the_stop_string(small):
    [sample] = run(small, ask(n=1, temperature=0, stop="in numbers"))
    assert sample.finish is Finish.STOP
    assert sample.text.endswith("for number ")


@pytest.mark.parametrize("vnni", [True, False])
@pytest.mark.skipif(not kernels.cpu_has("avx2"), reason="int8 needs x86")
def test_int8_stays_close_beside_a_huge_channel(monkeypatch, vnni):
    if not vnni:
        monkeypatch.setattr(kernels, "cpu_has", lambda *features: False)
    torch.manual_seed(0)
    weight, x = torch.randn(300, 512), torch.randn(5, 512)
    x[:, 7], weight[:, 7], x[0] = 100, 0, 0
    product = kernels.Arithmetic("cpu", torch.float32, int8=True).linear(list(weight.split(200)))(x)
    exact = x @ weight.T
    assert (product - exact).norm() < 0.08 * exact.norm()
    assert not product[0].any()


@pytest.mark.parametrize(
    ("features", "dtype", "int8"),
    [
        ({"avx2", "avx512_bf16"}, torch.bfloat16, True),
        ({"avx2"}, torch.float32, True),
        ({"bf16"}, torch.bfloat16, False),
        (set(), torch.float32, False),
    ],
)
def test_the_arithmetic_suits_the_cpu(monkeypatch, features, dtype, int8):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: dict.fromkeys(features, True))
    assert kernels.choose("auto") == kernels.Arithmetic("cpu", dtype, int8)
