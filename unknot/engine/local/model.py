"""Loading a model with transformers, and pairing it with the fastest sampler that covers it."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import torch
import transformers
from jinja2 import TemplateError

from unknot.core.engine_settings import EngineSettings
from unknot.core.errors import EngineError
from unknot.engine.adapters import Adapter
from unknot.engine.base import Request, Sample, Tick
from unknot.engine.local import kernels, lora, plain, weight_cache, weights
from unknot.engine.local.answers import TokenisedRequest
from unknot.engine.local.decoder import Decoder
from unknot.engine.local.peft_loading import with_peft
from unknot.engine.local.sampler import ANSWER_SLOTS, Sampler
from unknot.engine.models import gist


@dataclass(frozen=True)
class Model:
    tokenizer: Any
    end_tokens: set[int]
    context: int
    sampler: Callable[[TokenisedRequest, Tick], list[Sample]]

    def set_adapter(self, adapter: Adapter | None) -> bool:
        """False if it takes loading the model again."""
        if not (isinstance(self.sampler, Sampler) and lora.fits_decoder(adapter)):
            return False
        try:
            self.sampler.set_adapter(lora.factors(adapter))
        except (OSError, KeyError, ValueError) as error:
            raise EngineError(f"cannot use the adapter: {gist(error)}") from error
        return True

    def sample(self, request: Request, tick: Tick) -> list[Sample]:
        try:
            with torch.inference_mode():
                job = TokenisedRequest(request, self.tokenizer, self.end_tokens, self.context)
                return self.sampler(job, tick)
        except TemplateError as error:
            raise EngineError(f"the model's chat template refuses the prompt: {error}") from error
        except (MemoryError, torch.OutOfMemoryError) as error:
            raise EngineError("the model ran out of memory; lower n or engine.context") from error


def load(
    folder: Path,
    adapter: Adapter | None,
    settings: EngineSettings,
    fast: bool = True,
    cache: Path | None = None,
    tick: Callable[[], None] = lambda: None,
) -> Model:
    """With `fast` off, any model uses `generate`: the baseline for tests and benchmarks.

    Weights that are converted to 8 bits are kept in the folder `cache`. What `tick` raises ends
    the loading.
    """
    transformers.logging.set_verbosity_error()  # type: ignore[no-untyped-call]
    transformers.logging.disable_progress_bar()  # type: ignore[no-untyped-call]
    arithmetic = kernels.choose(settings.precision)
    sampler: Callable[[TokenisedRequest, Tick], list[Sample]]
    tick()
    try:
        config = transformers.AutoConfig.from_pretrained(folder, trust_remote_code=False)
        tokenizer = transformers.AutoTokenizer.from_pretrained(folder, trust_remote_code=False)
        context = min(
            settings.context, getattr(config, "max_position_embeddings", settings.context)
        )
        if fast and weights.covers(config) and lora.fits_decoder(adapter):
            converted = _converted(folder, arithmetic, cache, tick)
            ends = converted.architecture.end_tokens
            sampler = Sampler(Decoder(converted, arithmetic, context + ANSWER_SLOTS, tick))
        else:
            network = _network(folder, adapter, arithmetic.dtype).to(arithmetic.device)
            ends, sampler = weights.end_tokens(network), partial(plain.generate, network)
    except Exception as error:  # a damaged or foreign folder fails in too many ways to list
        raise EngineError(f"cannot load the model in {folder}: {gist(error)}") from error
    model = Model(tokenizer, {tokenizer.eos_token_id, *ends} - {None}, context, sampler)
    model.set_adapter(adapter)
    return model


def _converted(
    folder: Path, arithmetic: kernels.Arithmetic, cache: Path | None, tick: Callable[[], None]
) -> weights.Weights:
    def convert() -> weights.Weights:
        return weights.convert(_network(folder, None, "auto"), arithmetic, tick)

    if cache and arithmetic.int8:
        return weight_cache.cached(cache, folder, arithmetic, convert)
    return convert()


def _network(folder: Path, adapter: Adapter | None, dtype: torch.dtype | str) -> Any:
    loaded: Any = transformers.AutoModelForCausalLM.from_pretrained(
        folder, dtype=dtype, trust_remote_code=False, use_safetensors=True, output_loading_info=True
    )
    network, report = loaded
    if report["missing_keys"]:  # transformers has filled them with random numbers
        raise ValueError(f"its weights lack {min(report['missing_keys'])}")
    if adapter:
        network = with_peft(network, adapter.folder).get_base_model()
    return network.eval().requires_grad_(False)
