"""The base model with an adapter on it."""

from typing import Any

import torch
import transformers
from peft import LoraConfig, get_peft_model, set_peft_model_state_dict
from safetensors.torch import load_file

from unknot.engine.adapters import WEIGHTS
from unknot.engine.local.kernels import cpu_has, has_int8
from unknot.engine.local.weights import covers
from unknot.finetune.job import TrainingSpec
from unknot.finetune.training import int8
from unknot.finetune.training.batches import PackedRow


def weight_type(device: str) -> torch.dtype:
    """Without instructions for it, bfloat16 is emulated and far slower than float32."""
    native = torch.cuda.is_bf16_supported(False) if device == "cuda" else cpu_has("avx512_bf16")
    return torch.bfloat16 if native else torch.float32


def row_limit(job: TrainingSpec) -> int:
    """The most tokens that examples may share a row in. 0 where they would see each other."""
    config = transformers.AutoConfig.from_pretrained(job.folder, trust_remote_code=False)
    return job.recipe.max_tokens if covers(config) else 0


def load(job: TrainingSpec, device: torch.device) -> Any:
    """The adapter's own weights are float32, whatever the base's are."""
    recipe, dtype = job.recipe, weight_type(job.recipe.device)
    nf4: dict[str, Any] = {}
    if recipe.four_bit:
        nf4["quantization_config"] = transformers.BitsAndBytesConfig(  # type: ignore[no-untyped-call]
            load_in_4bit=True,
            bnb_4bit_quant_type="nf4",
            bnb_4bit_use_double_quant=True,
            bnb_4bit_compute_dtype=dtype,
        )
    base: Any = transformers.AutoModelForCausalLM.from_pretrained(
        job.folder,
        dtype=dtype,
        device_map={"": device},
        attn_implementation="sdpa" if row_limit(job) else None,  # it takes a mask of our own
        trust_remote_code=False,
        use_safetensors=True,
        **nf4,
    )
    if recipe.gradient_checkpointing:
        base.gradient_checkpointing_enable({"use_reentrant": False})
    torch.manual_seed(recipe.seed)
    lora = LoraConfig(
        task_type="CAUSAL_LM",
        r=recipe.rank,
        lora_alpha=2 * recipe.rank,
        target_modules="all-linear",
    )
    model = get_peft_model(base, lora)
    if job.start:
        set_peft_model_state_dict(model, load_file(job.start / WEIGHTS))
    lora.base_model_name_or_path = job.base  # a hub name, and not its place in this cache
    plain = recipe.device == "cpu" and not recipe.four_bit and dtype == torch.float32
    if recipe.int8 and plain and has_int8():
        int8.quantise(model)
    return model.train()


def summed_loss(model: Any, row: PackedRow, device: torch.device) -> torch.Tensor:
    logits = model(
        input_ids=row.tokens[None].to(device),
        position_ids=row.positions[None].to(device),
        attention_mask=None if row.visible is None else row.visible[None, None].to(device),
        logits_to_keep=row.asked.to(device),
        use_cache=False,
    ).logits[0]
    return torch.nn.functional.cross_entropy(logits.float(), row.labels.to(device), reduction="sum")
