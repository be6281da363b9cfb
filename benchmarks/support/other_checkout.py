"""Refactoring by another version of Unknot, through the Python interface that both have."""

import json
import os
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

_WORKER = """
import dataclasses, json, sys, time
from unknot.api import Unknot, load_assignment
with Unknot(cache_size=0) as unknot:
    unknot._runtime.engine.start()
    print("ready", flush=True)
    for line in sys.stdin:
        code, folder = json.loads(line)
        assignment, started = load_assignment(folder), time.perf_counter()
        answer = dataclasses.asdict(unknot.refactor(code, assignment))
        print(json.dumps(answer | {"seconds": time.perf_counter() - started}), flush=True)
"""


@contextmanager
def refactoring_by(checkout: Path) -> Iterator[Callable[[str, Path], dict]]:
    """Its model is loaded first, and it uses no CPU between requests."""
    command, pipe = [sys.executable, "-c", _WORKER], subprocess.PIPE
    environment = os.environ | {"PYTHONPATH": str(checkout)}
    with subprocess.Popen(
        command, cwd=checkout, env=environment, stdin=pipe, stdout=pipe, text=True
    ) as worker:
        worker.stdout.readline()

        def refactor(code: str, assignment: Path) -> dict:
            print(json.dumps([code, str(assignment.resolve())]), file=worker.stdin, flush=True)
            return json.loads(worker.stdout.readline())

        yield refactor
