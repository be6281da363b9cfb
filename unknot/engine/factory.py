"""Choosing the engine that the settings ask for."""

from unknot.core.engine_settings import EngineSettings
from unknot.engine.base import Engine
from unknot.engine.local.engine import LocalEngine


def open_engine(settings: EngineSettings) -> Engine:
    """Quick: nothing is loaded, launched or contacted until the engine is used."""
    return LocalEngine(settings)
