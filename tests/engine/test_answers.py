import copy

import pytest
import transformers
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.engine.tiny import ask
from unknot.core.errors import PromptTooLongError
from unknot.engine.base import Finish
from unknot.engine.local.answers import TokenisedRequest
from unknot.engine.local.drafts import Drafter, spell


@pytest.fixture(scope="module")
def tokenizer(llama):
    return transformers.AutoTokenizer.from_pretrained(llama)


def written(tokenizer, text, code="x = 1\n"):
    """The sample that comes of a model writing `text`, or None if it is still going."""
    job = TokenisedRequest(ask(code, max_tokens=500), tokenizer, {tokenizer.eos_token_id}, 4096)
    tokens = tokenizer.encode(text)
    for length in range(1, len(tokens) + 1):
        if finish := job.finish(tokens[:length]):
            return job.sample(tokens[:length], finish)
    return None


@pytest.mark.parametrize("ending", ["```", "```\nThis is simpler.", "<|im_end|>"])
def test_an_answer_keeps_its_spacing_and_loses_its_ending(tokenizer, ending):
    code = "  print('né ☃' , x) # it 's\n"
    sample = written(tokenizer, code + ending)
    assert (sample.text, sample.finish) == (code, Finish.STOP)


@pytest.mark.parametrize("unit", ["a", "print(x)\n", "if x > 0:\n    x = x - 1\n    print(x, y)\n"])
def test_a_loop_is_abandoned(tokenizer, unit):
    text = "y = 2\n" + f"{unit} " * 100
    sample = written(tokenizer, text)
    assert sample.finish is Finish.CUT_OFF
    assert len(tokenizer.encode(sample.text)) < 100


def test_copying_a_repetitive_program_is_not_a_loop(tokenizer):
    code = "print('Hello World')\n" * 20
    assert written(tokenizer, code + "```", code).text == code


def test_the_token_cap_is_what_the_context_leaves(tokenizer):
    size = len(TokenisedRequest(ask(), tokenizer, set(), 4096).prompt)
    assert TokenisedRequest(ask(max_tokens=500), tokenizer, set(), size + 20).max_tokens == 20
    with pytest.raises(PromptTooLongError, match=f"{size} tokens"):
        TokenisedRequest(ask(), tokenizer, set(), size + 1)


@pytest.mark.parametrize(
    "template",
    [
        None,
        "{% for m in messages %}{% if m.role == 'system' %}{{ raise_exception('no') }}{% endif %}"
        "{{ m.content }}{% endfor %}",
    ],
)
def test_a_model_with_no_system_role_still_gets_the_instruction(tokenizer, template):
    tokenizer = copy.copy(tokenizer)
    tokenizer.chat_template = template
    prompt = tokenizer.decode(TokenisedRequest(ask(), tokenizer, set(), 4096).prompt)
    assert prompt.startswith("Simplify the program.\n\n```python\ntotal")
    assert prompt.endswith("```python\n")


def test_a_draft_follows_the_longest_match():
    assert Drafter(["xbc12", "abcdef", "c3"]).draft("abc", 0.01, 3) == list(b"def")


@settings(derandomize=True, max_examples=200)
@given(
    st.lists(st.lists(st.integers(0, 3), min_size=1, max_size=20), min_size=1), st.integers(0, 9)
)
def test_a_draft_holds_only_pairs_that_were_seen(texts, limit):
    spelt = [spell(text) for text in texts]
    draft = Drafter(spelt).draft(spelt[0], 0.01, limit)
    assert len(draft) <= limit
    chain = spelt[0][-1] + spell(draft)
    assert all(any(chain[i : i + 2] in text for text in spelt) for i in range(len(draft)))
