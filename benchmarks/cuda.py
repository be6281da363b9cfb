"""The CUDA paths on random weights: the sampler's logits, and the memory that training takes.

    python -m benchmarks cuda TOKENIZER_FOLDER WORK_FOLDER

It needs a GPU and no network. WORK_FOLDER gets a model with the shape of each GPU profile's, 20 GB
in all, which `unknot selftest --model` can use afterwards.
"""

import gc
from pathlib import Path

import torch
import transformers

from benchmarks.support.arguments import parser_for
from unknot.core.limits import GIB, in_gib
from unknot.engine.base import Message, Request
from unknot.engine.local import kernels, weights
from unknot.engine.local.decoder import Batch, Decoder
from unknot.finetune.job import Exercise, TrainingSpec
from unknot.finetune.recipes import load_recipe
from unknot.finetune.training import memory
from unknot.finetune.training.loop import train

SIZES = ("hidden_size", "intermediate_size", "num_hidden_layers", "num_attention_heads")
SIZES += ("num_key_value_heads", "vocab_size", "tie_word_embeddings")
PROFILES = {
    "gpu": ("qwen2", (3584, 18944, 28, 28, 4, 152064, False), 24),
    "gpu-small": ("granite", (2048, 8192, 40, 32, 8, 49159, True), 12),
}
"""The family and the sizes of each profile's model, and the GB of the card that it is meant for."""
CONTEXT = GIB // 2  # CUDA's own, which torch does not count


def random_network(family: str, sizes: tuple, dtype: torch.dtype):
    tokens = {"bos_token_id": 1, "eos_token_id": 2, "pad_token_id": 2}
    config = transformers.AutoConfig.for_model(
        family, max_position_embeddings=32768, **tokens, **dict(zip(SIZES, sizes, strict=True))
    )
    torch.manual_seed(0)
    with torch.device("cuda"):
        return transformers.AutoModelForCausalLM.from_config(config, dtype=dtype).eval()


def logit_error(family: str, dtype: torch.dtype) -> float:
    """Of the decoder, relative to transformers in float32."""
    network = random_network(family, (512, 1024, 4, 8, 2, 4096, False), torch.float32)
    tokens, places = torch.randint(4096, (200,)), list(range(200))
    with torch.inference_mode():
        expected = network(tokens[None].cuda()).logits[0]
        arithmetic = kernels.Arithmetic("cuda", dtype)
        decoder = Decoder(weights.convert(network.cpu(), arithmetic), arithmetic, 256)
        batch = Batch(tokens.tolist(), places, places, torch.ones(200, 200).bool().tril())
        return float((decoder.logits(decoder.run(batch)) - expected).norm() / expected.norm())


def training(folder: Path, card: int) -> str:
    """Rows as long as the recipe allows, half answer, with torch held to a card of that size."""
    recipe = load_recipe("gpu", {"steps": 3, "batch_size": 2})
    text = "x = 1\n" * (recipe.max_tokens // 10 - 6)  # five tokens a line
    exercise = Exercise(request=Request((Message("user", text),), 1, 0, 0, 1), answer=text)
    job = TrainingSpec(base=str(folder), folder=folder, recipe=recipe, exercises=(exercise,) * 2)
    gc.collect()
    torch.cuda.empty_cache()
    torch.cuda.reset_peak_memory_stats()
    whole = torch.cuda.get_device_properties(0).total_memory
    torch.cuda.set_per_process_memory_fraction(min(1.0, (card * 10**9 - CONTEXT) / whole))
    events = []
    try:
        train(job, folder / "run", events.append)
    except torch.OutOfMemoryError:
        return f"does not fit in {card} GB; the estimate is {in_gib(memory.needed(job))}"
    finally:
        torch.cuda.set_per_process_memory_fraction(1.0)
    rate = 2 * recipe.max_tokens / (events[-1].seconds - events[-2].seconds)
    return (
        f"fits in {card} GB, with a peak of {in_gib(torch.cuda.max_memory_allocated())} against an "
        f"estimate of {in_gib(memory.needed(job))}; about {rate:.0f} tokens a second; losses "
        f"{[round(event.loss, 2) for event in events]}"
    )


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("tokenizer", type=Path)
    parser.add_argument("folder", type=Path)
    given = parser.parse_args()
    transformers.logging.disable_progress_bar()
    print(torch.cuda.get_device_name(), "torch", torch.__version__, transformers.__version__)
    for dtype in (torch.float32, torch.bfloat16, torch.float16):
        print(dtype, {family: f"{logit_error(family, dtype):.1e}" for family in weights.FAMILIES})
    for profile, (family, sizes, card) in PROFILES.items():
        if not (folder := given.folder / profile).exists():
            random_network(family, sizes, torch.bfloat16).save_pretrained(folder)
            transformers.AutoTokenizer.from_pretrained(given.tokenizer).save_pretrained(folder)
        print(f"training for {profile}: {training(folder, card)}", flush=True)
