"""How the time to mine grows with the class.

python -m benchmarks mining_scale ASSIGNMENT SMALL [--index-only]

Mines SMALL submissions and then ten times as many, each with an empty cache and no cap, and gives
the CPU time of each with its jails'. Then does the same for the index alone, up to all submissions.
"""

import os
import random
import shutil
import tempfile
import time
from pathlib import Path

from benchmarks.support.arguments import parser_for
from unknot.core.settings import load_settings
from unknot.course.folder import submissions
from unknot.finetune.mining import mine
from unknot.finetune.options import MiningOptions
from unknot.loop.runtime import Runtime
from unknot.peers import Classmates
from unknot.peers.loading import read_peers


def mining(assignment: Path, files: list[Path]) -> float:
    with tempfile.TemporaryDirectory() as scratch:
        copy = Path(scratch) / "course" / assignment.name
        shutil.copytree(assignment, copy, ignore=shutil.ignore_patterns("submissions"))
        for file in files:
            (folder := copy / "submissions" / file.parent.name).mkdir(parents=True, exist_ok=True)
            shutil.copy(file, folder)
        started = sum(os.times()[:4])
        with Runtime(load_settings(cache_dir=f"{scratch}/cache")) as runtime:
            mined = mine(copy, runtime, MiningOptions(most=len(files), test_share=0))
        seconds = sum(os.times()[:4]) - started
    print(f"{len(files)} submissions, {len(mined.pairs)} pairs: {seconds:.1f} CPU-seconds")
    return seconds


def look_ups(files: list[Path]) -> float:
    peers, started = list(read_peers(files)), time.process_time()
    classmates = Classmates(peers)
    for peer in peers:
        classmates.nearest(peer.code)
    seconds = time.process_time() - started
    print(f"index and a look-up each, {len(files)} submissions: {seconds:.2f} CPU-seconds")
    return seconds


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("assignment", type=Path)
    parser.add_argument("small", type=int)
    parser.add_argument("--index-only", action="store_true")
    given = parser.parse_args()
    assignment, small = given.assignment.resolve(), given.small
    every = list(submissions(assignment))
    random.Random(0).shuffle(every)
    if not given.index_only:
        few, many = (mining(assignment, every[:size]) for size in (small, 10 * small))
        print(f"{many / few:.1f} times as long")
    few, many = look_ups(every[: len(every) // 10]), look_ups(every)
    print(f"{many / few:.1f} times as long")
