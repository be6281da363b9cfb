"""Choosing the engine that the settings ask for."""

from pathlib import Path

from unknot.core.engine_settings import EngineSettings
from unknot.engine.adapters import read_adapter
from unknot.engine.base import Engine
from unknot.engine.local.engine import LocalEngine
from unknot.engine.remote.client import RemoteEngine
from unknot.engine.remote.supervisor import SupervisedEngine


def open_engine(settings: EngineSettings, weight_cache: Path | None = None) -> Engine:
    """Quick: no model is loaded, launched or contacted until the engine is used."""
    adapter = read_adapter(settings.adapter)
    if settings.url:
        return RemoteEngine(settings, adapter)
    if settings.vllm.launch:
        return SupervisedEngine(settings, adapter)
    return LocalEngine(settings, adapter, weight_cache)
