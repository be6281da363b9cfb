"""Small models and adapters for tests."""

import torch
import transformers
from peft import LoraConfig, get_peft_model

from tests.engine.vllm_server import SMALL_MODEL
from unknot.engine import models
from unknot.engine.base import Message, Request

PROGRAM = """\
total = 0
for number in numbers:
    if number > 0:
        total = total + number
print(total)
"""


def ask(code=PROGRAM, n=4, temperature=0.7, seed=0, max_tokens=30, **more):
    messages = (
        Message("system", "Simplify the program."),
        Message("user", f"```python\n{code}```"),
    )
    return Request(messages, n, temperature, seed, max_tokens, **more)


def random_model(folder, family, **changes):
    """Two layers of random weights, with the small model's tokenizer."""
    sizes = {"hidden_size": 64, "num_hidden_layers": 2, "num_attention_heads": 4}
    if family != "gpt2":
        sizes |= {"num_key_value_heads": 2, "intermediate_size": 128}
    tokenizer = transformers.AutoTokenizer.from_pretrained(models.fetch(SMALL_MODEL))
    ends = {"bos_token_id": 1, "eos_token_id": 2}
    config = transformers.AutoConfig.for_model(
        family, vocab_size=len(tokenizer), **ends, **{"initializer_range": 0.2} | sizes | changes
    )
    torch.manual_seed(0)
    model = transformers.AutoModelForCausalLM.from_config(config)
    for name, parameter in model.named_parameters():
        if name.endswith("bias") or "norm" in name:  # zeros and ones would hide a mistake
            parameter.data += 0.2 * torch.randn_like(parameter)
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return folder


def random_adapter(folder, base, seed=0, **options):
    torch.manual_seed(seed)
    options = {"r": 4, "lora_alpha": 4, "target_modules": "all-linear", **options}
    model = transformers.AutoModelForCausalLM.from_pretrained(base)
    get_peft_model(model, LoraConfig(init_lora_weights=False, **options)).save_pretrained(
        folder, save_embedding_layers=False
    )
    return str(folder)
