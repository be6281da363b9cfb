"""Tasks on a Ray cluster. Ray places them, and runs again those of a node that it loses."""

import logging
import os
from importlib import import_module

from unknot.core.errors import EngineError, InputError, UnknotError
from unknot.core.settings import Settings
from unknot.core.shipped import fingerprint
from unknot.eval.executors import LOST, shared_worker
from unknot.eval.tasks import WorkItem, WorkResult

_RETRIES = 3
_MOST_TASKS_A_CORE = 8  # each is a process


class RayExecutor:
    def __init__(self, address: str, settings: Settings, in_flight: int, whole_node: bool) -> None:
        """`in_flight` tasks keep the engines full. An in-process model takes a `whole_node`."""
        if address in ("", "local"):
            raise InputError("--ray takes the address of a running cluster, or auto")
        os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
        try:
            ray = import_module("ray")
        except ImportError as error:
            raise InputError("--ray needs Ray: pip install 'unknot[cluster]'") from error
        self._ray, self._settings = ray, settings
        try:
            ray.init(address, log_to_driver=False, logging_level=logging.ERROR)
        except (OSError, RuntimeError, ValueError, ray.exceptions.RayError) as error:
            raise EngineError(f"cannot join the Ray cluster at {address}: {error}") from error
        nodes = [node["Resources"].get("CPU", 0) for node in ray.nodes() if node["Alive"]]
        if not (cores := [each for each in nodes if each]):
            self.close()
            raise EngineError(f"the Ray cluster at {address} has no node with a CPU")
        tasks_a_core = min(max(1, round(in_flight / sum(cores))), _MOST_TASKS_A_CORE)
        share = min(cores) if whole_node else 1 / tasks_a_core
        self._remote = ray.remote(num_cpus=share, max_retries=_RETRIES)(_on_node)
        self.width = 2 * round(sum(cores) / share)

    def run(self, task: WorkItem) -> WorkResult:
        errors = self._ray.exceptions
        try:
            started = self._remote.remote(self._settings, fingerprint(), task)
            result: WorkResult | UnknotError = self._ray.get(started)
        except (errors.WorkerCrashedError, errors.OutOfMemoryError, errors.NodeDiedError):
            return WorkResult(None, error=LOST)
        except errors.RayError as error:
            raise EngineError(f"the Ray cluster failed: {error}") from error
        if isinstance(result, UnknotError):
            raise result
        return result

    def close(self) -> None:
        self._ray.shutdown()


def _on_node(settings: Settings, version: str, task: WorkItem) -> WorkResult | UnknotError:
    if fingerprint() != version:
        return EngineError(f"the node {os.uname().nodename} has another version of Unknot")
    try:
        return shared_worker(settings).run(task)
    except UnknotError as error:
        return type(error)(f"on {os.uname().nodename}: {error}")
