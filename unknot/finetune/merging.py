"""An adapter folded into its base, as one model folder for servers that take no adapters."""

from pathlib import Path

from unknot.core.errors import EngineError, InputError
from unknot.engine import models
from unknot.engine.adapters import Adapter, copy_card, fetch_base, read_adapter
from unknot.finetune import storing


def merge(adapter_folder: Path, output: Path, model: str | None = None) -> None:
    storing.check_vacant(output)
    adapter, base = adapter_and_base(adapter_folder, model)
    with storing.new_folder(output) as draft:
        _write(base, adapter, draft)


def adapter_and_base(adapter_folder: Path, model: str | None) -> tuple[Adapter, Path]:
    """`model` is the base, where the adapter's own word for it will not do."""
    adapter = read_adapter(str(adapter_folder.absolute()))
    assert adapter
    if not (model := model or adapter.base):
        raise InputError(f"{adapter_folder} does not name its base model; give --model")
    return adapter, fetch_base(model, adapter)


def _write(base: Path, adapter: Adapter, folder: Path) -> None:
    import torch
    import transformers

    from unknot.engine.local.peft_loading import with_peft

    transformers.logging.disable_progress_bar()  # type: ignore[no-untyped-call]
    try:
        # bfloat16 has too few digits: it would round much of the adapter's small change away.
        network = transformers.AutoModelForCausalLM.from_pretrained(
            base, dtype=torch.float16, trust_remote_code=False, use_safetensors=True
        )
        merged = with_peft(network, adapter.folder, "cpu").merge_and_unload(safe_merge=True)
    except (RuntimeError, ValueError, KeyError) as error:
        raise EngineError(f"cannot merge the adapter: {models.gist(error)}") from error
    merged.save_pretrained(folder)
    tokenizer = transformers.AutoTokenizer.from_pretrained(base, trust_remote_code=False)
    tokenizer.save_pretrained(folder)
    copy_card(adapter.folder, folder)  # by it, Unknot knows to leave out the worked examples
