"""An adapter on a transformers model, by peft."""

import logging
import sys
from contextlib import suppress
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any


def with_peft(network: Any, adapter: Path, device: str | None = None) -> Any:
    _import_bitsandbytes()
    from peft import PeftModel

    return PeftModel.from_pretrained(network, adapter, torch_device=device)


@cache
def _import_bitsandbytes() -> None:
    """Before peft does. On some CPUs it asks the hub for code, if it can import `kernels`."""
    logging.getLogger("bitsandbytes.backends.cpu.ops").setLevel(logging.ERROR)
    modules: dict[str, Any] = sys.modules
    real, modules["kernels"] = modules.get("kernels"), None
    try:
        with suppress(ImportError):  # it is for Linux only
            import_module("bitsandbytes")
    finally:
        del modules["kernels"]
        modules.update({"kernels": real} if real else {})
