import pytest

from unknot.eval import batch, plots
from unknot.eval.worker import BatchWorker


@pytest.fixture(autouse=True)
def in_this_process(monkeypatch):
    """Worker processes and plots take longer than the rest of a small run."""
    monkeypatch.setattr(batch, "ProcessExecutor", lambda settings, _: BatchWorker(settings))
    monkeypatch.setattr(plots, "plots", lambda *_: ())
