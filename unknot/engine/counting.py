"""Counting text in a model's tokens, without its weights."""

from collections.abc import Callable
from pathlib import Path

from tokenizers import Tokenizer

from unknot.core.errors import EngineError
from unknot.engine import models

_FILE = "tokenizer.json"


def token_counter(model: str) -> Callable[[str], int]:
    """`model` is a folder or a hub name. Only its tokenizer is fetched, and only once."""
    try:
        tokenizer = Tokenizer.from_file(_tokenizer_file(model))
    except Exception as error:  # the hub's, the disk's and the tokenizer's share no base
        raise EngineError(
            f"cannot load the {_FILE} of {model} ({models.gist(error)}); {models.HOW_TO_GET}"
        ) from error
    tokenizer.no_truncation()
    tokenizer.no_padding()
    return lambda text: len(tokenizer.encode(text, add_special_tokens=False))


def _tokenizer_file(model: str) -> str:
    if (folder := Path(model).expanduser()).is_dir():
        return str(folder / _FILE)
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    cached = try_to_load_from_cache(model, _FILE)
    return cached if isinstance(cached, str) else hf_hub_download(model, _FILE)
