"""Finding a model's files: in a folder, in the hub's cache, or else on the hub."""

import json
import os
import re
import sys
from fnmatch import fnmatch
from pathlib import Path
from typing import Any

from unknot.core.cache import digest
from unknot.core.errors import EngineError

os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")  # read when the hub's client is imported
os.environ.setdefault("USE_HUB_KERNELS", "0")  # or transformers fetches code for some families

_HUB_NAME = re.compile(r"\w[\w.-]*(/\w[\w.-]*)?")
_SNAPSHOT = re.compile(r"/models--([^/]+)/snapshots/[^/]+/?$")
_WEIGHTS = "model*.safetensors"
_TOKENIZERS = ("tokenizer.json", "tokenizer.model", "vocab.json")
_FINGERPRINTED = ("*.json", _WEIGHTS, "tokenizer.model", "merges.txt", "*.jinja")
# Repositories also hold training logs, and the same weights again as ONNX, GGUF or pickles.
# The weights come last, so a download that was interrupted never looks whole.
_NEEDED = (
    *_TOKENIZERS,
    "*config.json",
    "*tokens*.json",
    "merges.txt",
    "chat_template.*",
    "model.safetensors.index.json",
    _WEIGHTS,
)
HOW_TO_GET = "give a model folder with --model, or connect to the network once to download it"


def hub_name(model: str) -> str | None:
    """`owner/name`, if that is what `model` is or it is a folder in the hub's cache."""
    if snapshot := _SNAPSHOT.search(model):
        return snapshot[1].replace("--", "/")
    return model if "/" in model and _HUB_NAME.fullmatch(model) and not _is_folder(model) else None


def find(model: str) -> Path | None:
    """The model's folder, or None if it has yet to be downloaded. Uses no network."""
    if _is_folder(model):
        folder = Path(model).expanduser().resolve()
        if missing := _missing(folder):
            raise EngineError(f"{folder} is not a whole model: it has no {missing}")
        return folder
    if not _HUB_NAME.fullmatch(model):
        raise EngineError(f"the model {model} is neither a folder nor a hub name")
    from huggingface_hub import try_to_load_from_cache

    try:
        config = try_to_load_from_cache(model, "config.json")
    except ValueError as error:
        raise EngineError(f"the model {model} is neither a folder nor a hub name") from error
    if isinstance(config, str) and not _missing(Path(config).parent):
        return Path(config).parent
    return None


def fetch(model: str) -> Path:
    """The model's folder, after a download if need be. The bar is drawn on standard error."""
    if folder := find(model):
        return folder
    from huggingface_hub import hf_hub_download, model_info

    print(f"Downloading {model}; this happens once.", file=sys.stderr)
    try:
        # File by file, as transformers does: a mirror may not list a repository's tree.
        names = [file.rfilename for file in model_info(model).siblings or []]
        folder = Path(hf_hub_download(model, "config.json")).parent
        for name in (name for pattern in _NEEDED for name in names if fnmatch(name, pattern)):
            if "/" not in name:
                hf_hub_download(model, name)
    except Exception as error:  # the hub's, its HTTP client's and the disk's share no base
        raise EngineError(f"cannot download {model} ({gist(error)}); {HOW_TO_GET}") from error
    if missing := _missing(folder):
        raise EngineError(f"{model} is not a whole model: it has no {missing}")
    return folder


def download_bytes(model: str, timeout: float) -> int:
    """The size of the weights on the hub, or 0 if it does not say."""
    from huggingface_hub import model_info

    try:
        files = model_info(model, files_metadata=True, timeout=timeout).siblings or []
    except Exception as error:  # as in `fetch`
        raise EngineError(f"{model} is not here and cannot be fetched: {gist(error)}") from error
    return sum(file.size or 0 for file in files if fnmatch(file.rfilename, _WEIGHTS))


def fingerprint(model: str) -> str:
    """Changes when a folder's files do. A hub name stands for itself, downloaded or not."""
    if not _is_folder(model):
        return model
    folder = Path(model).expanduser().resolve()
    files = sorted(path for each in _FINGERPRINTED for path in folder.glob(each) if path.is_file())
    return digest([(str(path), path.stat().st_size, path.stat().st_mtime_ns) for path in files])


def weight_files(folder: Path) -> list[Path]:
    """The weights, and the settings that say how they are used."""
    return sorted([*folder.glob(_WEIGHTS), *folder.glob("config.json"), *folder.glob("gen*.json")])


def weight_bytes(folder: Path) -> int:
    return sum(path.stat().st_size for path in folder.glob(_WEIGHTS))


def read_json(path: Path) -> dict[str, Any]:
    try:
        value = json.loads(path.read_bytes())
    except (OSError, ValueError) as error:
        raise EngineError(f"cannot read {path}: {gist(error)}") from error
    if not isinstance(value, dict):
        raise EngineError(f"cannot read {path}: it is not a JSON object")
    return value


def gist(error: BaseException) -> str:
    """The first line of a library's message."""
    return str(error).strip().partition("\n")[0][:300] or type(error).__name__


def _is_folder(model: str) -> bool:
    return os.path.isdir(os.path.expanduser(model))  # noqa: PTH111, PTH112 - these never raise


def _missing(folder: Path) -> str | None:
    """An interrupted download leaves some files out."""
    index = folder / "model.safetensors.index.json"
    shards = read_json(index).get("weight_map", {}).values() if index.is_file() else ()
    needed = ["config.json", *(sorted(set(shards)) or ["model.safetensors"])]
    if not any((folder / name).is_file() for name in _TOKENIZERS):
        needed.append(_TOKENIZERS[0])
    return next((name for name in needed if not (folder / name).is_file()), None)
