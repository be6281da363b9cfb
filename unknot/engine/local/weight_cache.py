"""Converted weights on disk, under a hash of the model's files. Deleting them loses only time."""

import hashlib
import logging
import os
import re
import shutil
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file

from unknot.core.cache import digest
from unknot.core.errors import InputError
from unknot.core.writing import locked, private_folder, replacing, write_file
from unknot.engine import models
from unknot.engine.local.kernels import Arithmetic
from unknot.engine.local.weights import Architecture, Weights

_LAYOUT = 1  # goes up when a conversion gives other tensors
_MOST_MODELS = 3
_SHA256 = re.compile(r"[0-9a-f]{64}")
_log = logging.getLogger(__name__)


def cached(
    home: Path, model: Path, arithmetic: Arithmetic, convert: Callable[[], Weights]
) -> Weights:
    """The kept weights, mapped from disk, or else what `convert` gives, which is then kept."""
    weights = None
    try:
        private_folder(home)  # a merged model can repeat students' code
        contents = [_content_hash(home, file) for file in models.weight_files(model)]
        file = home / f"{digest(_LAYOUT, str(arithmetic.dtype), contents)[:32]}.safetensors"
        with suppress(OSError, SafetensorError, ValueError, LookupError):
            return _read(file)
        weights = convert()
        _keep(weights, file)
    except (InputError, SafetensorError) as error:
        _log.warning("the model will be converted at every start: %s", error)
    return weights or convert()


def _read(file: Path) -> Weights:
    with safe_open(file, "pt") as kept:
        architecture = Architecture.model_validate_json((kept.metadata() or {})["architecture"])
        tensors = {name: kept.get_tensor(name) for name in list(kept.keys())}
    with suppress(OSError):
        os.utime(file)
    return Weights(architecture, tensors)


def _keep(weights: Weights, file: Path) -> None:
    """The models that were used longest ago make room, and so do the drafts of killed starts."""
    home, size = file.parent, sum(each.nbytes for each in weights.tensors.values())
    with locked(home / "lock"):
        newest = sorted(home.glob("*.safetensors"), key=lambda each: -each.stat().st_mtime)
        for old in (*newest[_MOST_MODELS - 1 :], *home.glob(".*")):
            old.unlink(missing_ok=True)
        if shutil.disk_usage(home).free < 2 * size:
            raise InputError(f"{home} has too little free space")
        with replacing(file, private=True) as draft:
            about = {"architecture": weights.architecture.model_dump_json()}
            save_file(weights.tensors, draft, about)


def _content_hash(home: Path, file: Path) -> str:
    """A file is read again only once it has changed. The hub's cache names files by their hash."""
    real = file.resolve()
    if real.parent.name == "blobs" and _SHA256.fullmatch(real.name):
        return real.name
    status = real.stat()
    note = home / "hashes" / digest(str(real), status.st_size, status.st_ctime_ns)
    with suppress(OSError, ValueError):
        if _SHA256.fullmatch(known := note.read_text()):
            return known
    with real.open("rb") as content:
        write_file(note, found := hashlib.file_digest(content, "sha256").hexdigest())
    return found
