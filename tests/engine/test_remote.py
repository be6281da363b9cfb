import threading

import pytest
from pydantic import ValidationError

from tests.engine.mock_server import completion
from tests.engine.tiny import ask, random_model
from unknot.core.engine_settings import EngineSettings
from unknot.core.errors import CancelledError, EngineError, InputError, PromptTooLongError
from unknot.engine.adapters import read_adapter
from unknot.engine.base import Finish, Sample
from unknot.engine.factory import open_engine

TOO_LONG = 400, {"error": {"message": "This model's maximum context length is 2048 tokens."}}


def engine_for(server, **more):
    return open_engine(EngineSettings(url=server.url, **more))


def texts(samples):
    return [sample.text for sample in samples]


def test_vllm_gets_one_request_for_all_samples_and_continues_the_fence(server):
    samples = engine_for(server, api_key="secret").sample(ask(n=3, seed=5))
    assert texts(samples) == ["print(5)\n", "print(6)\n", "print(7)\n"]
    [(path, body)] = server.posts
    assert (path, body["model"], body["stop"]) == ("/v1/chat/completions", "served", ["```"])
    assert body["messages"][-1] == {"role": "assistant", "content": "```python\n"}
    assert body["continue_final_message"] and not body["add_generation_prompt"]
    assert server.keys == ["Bearer secret"]


@pytest.mark.parametrize("cards", [[{"id": "served"}], []])
def test_another_server_is_not_cut_at_its_opening_fence(server, cards):
    server.cards, text = cards, "Here:\n```python\nprint(1)\n```"
    server.script = [completion(text)]
    assert engine_for(server).sample(ask(n=1)) == [Sample(text, Finish.STOP)]
    [(_, body)] = server.posts
    assert "stop" not in body and body["messages"][-1]["role"] == "user"


def test_a_server_that_ignores_n_is_asked_for_the_rest(server):
    server.script = [completion("a"), completion("b", "c", "d")]
    assert texts(engine_for(server).sample(ask(n=3))) == ["a", "b", "c"]
    assert [(body["n"], body["seed"]) for _, body in server.posts] == [(3, 0), (2, 1)]


def test_greedy_samples_are_asked_for_once(server):
    assert texts(engine_for(server).sample(ask(n=3, temperature=0))) == ["print(0)\n"] * 3
    assert [body["n"] for _, body in server.posts] == [1]


def test_an_answer_that_ran_out_of_tokens_is_cut_off(server):
    server.script = [completion("print(", None, finish="length")]
    expected = [Sample("print(", Finish.CUT_OFF), Sample("", Finish.CUT_OFF)]
    assert engine_for(server).sample(ask(n=2)) == expected


def test_a_model_that_the_user_named_is_never_swapped(server):
    server.cards.append({"id": "second"})
    engine_for(server, model="second").sample(ask())
    assert server.posts[0][1]["model"] == "second"
    with pytest.raises(EngineError, match="third does not exist"):
        engine_for(server, model="third").sample(ask())


def test_identity_follows_the_servers_model(server):
    before = engine_for(server).identity
    assert engine_for(server).identity == before
    server.cards[0]["root"] = "/models/newer"
    assert engine_for(server).identity != before


def test_passing_faults_are_retried_a_bounded_number_of_times(server):
    server.script = [(503, {}), lambda handler: None]
    assert len(engine_for(server, retries=2).sample(ask())) == 4
    server.script = [(500, "overloaded")] * 3
    with pytest.raises(EngineError, match=r"500.*overloaded"):
        engine_for(server, retries=1).sample(ask())
    assert len(server.script) == 1


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        ((401, {}), "api_key"),
        ((403, "bad role"), "bad role"),
        ((200, "<html>"), "OpenAI API"),
        ((200, {"choices": []}), "OpenAI API"),
    ],
)
def test_lasting_faults_are_reported_at_once(server, reply, message):
    server.script = [reply]
    with pytest.raises(EngineError, match=message):
        engine_for(server).sample(ask())
    assert len(server.posts) == 1


def test_the_token_cap_gives_way_before_a_prompt_is_called_too_long(server):
    server.script = [(400, "max_tokens=9000 cannot be greater than max_model_len=2048.")]
    assert len(engine_for(server).sample(ask())) == 4
    assert ["max_tokens" in body for _, body in server.posts] == [True, False]
    server.script = [TOO_LONG, TOO_LONG]
    with pytest.raises(PromptTooLongError):
        engine_for(server).sample(ask())


def test_a_silent_server_times_out(server):
    engine = engine_for(server, timeout=1)
    server.script = [lambda handler: handler.rfile.read(1)]
    with pytest.raises(EngineError, match="within 1 s"):
        engine.sample(ask())


def test_cancelling_hangs_up(server):
    hung_up = threading.Event()
    server.script = [lambda handler: handler.rfile.read(1) or hung_up.set()]

    def tick(finished):
        if server.posts:
            raise CancelledError

    with pytest.raises(CancelledError):
        engine_for(server).sample(ask(), tick)
    assert hung_up.wait(10)


def test_a_server_that_is_down_is_named_without_its_password(server):
    server.shutdown()
    server.server_close()
    settings = EngineSettings(url=server.url.replace("//", "//me:hunter2@"), retries=0)
    with pytest.raises(EngineError, match=f"cannot reach the engine at {server.url}"):
        open_engine(settings).start()


def test_an_adapter_is_loaded_once_and_again_after_a_restart(server, lora):
    engine, name = engine_for(server, adapter=lora), read_adapter(lora).name
    engine.sample(ask())
    engine_for(server, adapter=lora).sample(ask())
    del server.cards[1:]
    engine.sample(ask())
    load = ("/v1/load_lora_adapter", {"lora_name": name, "lora_path": lora})
    assert server.posts.count(load) == 2
    assert {body["model"] for _, body in server.posts if "model" in body} == {name}


def test_a_server_that_cannot_take_the_adapter_says_why(server, lora, tmp_path):
    server.script = [(404, {})]
    with pytest.raises(EngineError, match="--enable-lora"):
        engine_for(server, adapter=lora).start()
    server.cards[0]["root"] = str(random_model(tmp_path, "llama", hidden_size=128))
    with pytest.raises(InputError, match="does not fit"):
        engine_for(server, adapter=lora).start()


@pytest.mark.parametrize("url", ["", "localhost:8000", "ftp://x/v1", "http://", "http://x:y/v1"])
def test_a_malformed_url_is_a_settings_error(url):
    with pytest.raises(ValidationError):
        EngineSettings(url=url)


@pytest.mark.parametrize("words", ["n_cmpl cannot be greater than the slots", "1 <= value <= 4"])
def test_a_server_that_refuses_n_is_asked_for_fewer(server, words):
    server.script = [(400, words)] * 2
    assert len(set(engine_for(server).sample(ask(n=10)))) == 10
    assert [body["n"] for _, body in server.posts] == [10, 5, 2, 2, 2, 2, 2]


DRAFTED = "Perhaps\n```python\nprint('draft')\n```\n</think>\n\n```python\nprint(1)\n```"


@pytest.mark.parametrize("opening", ["<think>\n", ""])
def test_a_draft_in_a_thought_is_not_the_answer(server, opening):
    server.cards, server.script = [], [completion(opening + DRAFTED)]
    assert texts(engine_for(server).sample(ask(n=1))) == ["```python\nprint(1)\n```"]


@pytest.mark.parametrize("refusal", [[], [(400, "unknown field")]])
@pytest.mark.parametrize(
    "message", [{"content": "<think>\n```\nx\n```\n"}, {"content": "", "reasoning": "Well"}]
)
def test_a_model_that_thinks_past_the_cap_is_told_not_to_and_gets_room(server, message, refusal):
    thought = 200, {"choices": [{"message": message, "finish_reason": "length"}]}
    server.cards, server.script = [], [thought, *refusal]
    assert engine_for(server).sample(ask(n=1)) == [Sample("print(0)\n", Finish.STOP)]
    assert server.posts[1][1]["reasoning_effort"] == "none"
    last = server.posts[-1][1]
    assert last["max_tokens"] > 4000 and ("reasoning_effort" in last) != bool(refusal)


def test_a_cap_that_cuts_only_the_explanation_loses_no_sample(server):
    server.cards = []
    server.script = [completion("```python\nx = 1\n```\nThis is", "```python\nx", finish="length")]
    assert [each.finish for each in engine_for(server).sample(ask(n=2))] == list(Finish)
