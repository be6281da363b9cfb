"""Seconds from a new process until the default model is ready, here and in another checkout.

    python -m benchmarks starting OTHER_CHECKOUT

The two take turns. Each one's first start, which may convert the weights, is not counted.
"""

import os
import subprocess
import sys
import time
from pathlib import Path
from statistics import median

from benchmarks.support.arguments import parser_for

_START = """
import os
from unknot.api import Unknot
(runtime,) = (each for each in vars(Unknot()).values() if hasattr(each, "engine"))
runtime.engine.start()
os._exit(0)
"""


def seconds(checkout: Path) -> float:
    started, environment = time.perf_counter(), os.environ | {"PYTHONPATH": str(checkout)}
    subprocess.run([sys.executable, "-c", _START], cwd=checkout, env=environment, check=True)
    return time.perf_counter() - started


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("other", type=Path)
    checkouts = Path(__file__).parents[1], parser.parse_args().other.resolve()
    _, *rounds = ([*map(seconds, checkouts)] for _ in range(4))
    ours, theirs = map(median, zip(*rounds, strict=True))
    print(f"ready in {ours:.1f} s, and the other in {theirs:.1f} s: {ours / theirs:.2f} times")
