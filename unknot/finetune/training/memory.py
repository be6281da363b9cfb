"""Whether a run fits in memory, worked out before any weight is loaded."""

import torch
import transformers

from unknot.core.errors import EngineError
from unknot.core.limits import GIB, in_gib
from unknot.engine.checks import free_memory
from unknot.finetune.job import TrainingSpec
from unknot.finetune.training.network import weight_type

_LIBRARIES = GIB // 2
_NF4_BYTES = 0.52  # a weight, with its share of the scales


def check(job: TrainingSpec, device: torch.device, sharing: int, whole_card: bool = False) -> None:
    """`sharing` processes use this machine's memory. Each has a GPU to itself."""
    on_gpu = device.type == "cuda"
    need = needed(job) * (1 if on_gpu else sharing)
    free, cures = _free(device, whole_card), []
    if need <= free:
        return
    if on_gpu and need <= _free(device, whole_card=True):
        cures.append("stopping what nvidia-smi lists, or another card by CUDA_VISIBLE_DEVICES")
    if not job.recipe.four_bit:
        cures.append("--four-bit")
    if not job.recipe.gradient_checkpointing:
        cures.append("gradient_checkpointing in the recipe")
    cures += ["a lower max_tokens in the recipe", "a smaller --model"]
    raise EngineError(
        f"training needs about {in_gib(need)} of {'GPU memory' if on_gpu else 'memory'}, and "
        f"{in_gib(free)} is free; try {', or '.join(cures)}"
    )


def _free(device: torch.device, whole_card: bool) -> int:
    if device.type != "cuda":
        return free_memory()
    if whole_card:
        return int(torch.cuda.get_device_properties(device).total_memory)
    return torch.cuda.mem_get_info(device)[0]


def needed(job: TrainingSpec) -> float:
    """Bytes, for one process. The model is built without storage, to count its parts."""
    recipe, size = job.recipe, weight_type(job.recipe.device).itemsize
    config = transformers.AutoConfig.from_pretrained(job.folder, trust_remote_code=False)
    with torch.device("meta"):
        model = transformers.AutoModelForCausalLM.from_config(config)  # type: ignore[no-untyped-call]
    head = model.get_output_embeddings()
    linear = [m for m in model.modules() if isinstance(m, torch.nn.Linear) and m is not head]
    inner = sum(each.weight.numel() for each in linear)
    widths = sum(each.in_features + each.out_features for each in linear)
    weights = inner * (_NF4_BYTES if recipe.four_bit else size)
    weights += (model.num_parameters() - inner) * size
    adapter = widths * recipe.rank * 4 * 4  # with its gradient and the optimiser's two moments
    kept = 2 / config.num_hidden_layers + 0.05 if recipe.gradient_checkpointing else 1
    activations = recipe.max_tokens * widths * (size + 2) * kept
    logits = recipe.max_tokens // 2 * head.out_features * 4 * 3
    return float(weights + adapter + activations + logits + _LIBRARIES)
