"""Refactoring by another version of Unknot, through the Python interface that both have."""

import json
import os
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

_WORKER = """
import dataclasses, json, sys, time
from unknot.api import Unknot, load_assignment
with Unknot(cache_size=0) as unknot:
    unknot.refactor("n = int(input())\\nprint(n if n % 3 else -n)\\n", load_assignment(sys.argv[1]))
    print("ready", flush=True)
    for line in sys.stdin:
        code, folder = json.loads(line)
        assignment, started = load_assignment(folder), time.perf_counter()
        answer = dataclasses.asdict(unknot.refactor(code, assignment))
        print(json.dumps(answer | {"seconds": time.perf_counter() - started}), flush=True)
"""


def _with_a_test(folder: Path) -> Path:
    """For the program that loads the model."""
    for name in ("1.in", "1.out"):
        (folder / name).write_text("1\n")
    return folder


@contextmanager
def refactoring_by(checkout: Path) -> Iterator[Callable[[str, Path], dict]]:
    """Its model is loaded first, and it uses no CPU between requests."""
    environment, pipe = os.environ | {"PYTHONPATH": str(checkout)}, subprocess.PIPE
    with (
        TemporaryDirectory() as tests,
        subprocess.Popen(
            [sys.executable, "-c", _WORKER, _with_a_test(Path(tests))],
            cwd=checkout,
            env=environment,
            stdin=pipe,
            stdout=pipe,
            text=True,
        ) as worker,
    ):
        if not worker.stdout.readline():
            sys.exit(f"{checkout} did not start")

        def refactor(code: str, assignment: Path) -> dict:
            print(json.dumps([code, str(assignment.resolve())]), file=worker.stdin, flush=True)
            return json.loads(worker.stdout.readline())

        yield refactor
