"""Kills `unknot eval` at random moments, and checks that nothing is lost, doubled or redrawn.

    python -m benchmarks eval_kills COURSE [--only PATTERN] [--kills 10] [--seed 0]

The model is a scripted server on loopback. The result is compared with an unbroken run's.
"""

import random
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.support import eval_runs
from benchmarks.support.arguments import parser_for
from unknot.core.source import Source


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("course", type=Path)
    parser.add_argument("--only", default="*")
    parser.add_argument("--kills", type=int, default=10)
    parser.add_argument("--seed", type=int, default=0)
    given = parser.parse_args()
    chance = random.Random(given.seed)
    with tempfile.TemporaryDirectory() as scratch, eval_runs.scripted_server() as server:
        whole, broken = Path(scratch, "whole"), Path(scratch, "broken")
        command = [given.course, "--only", given.only, "--engine-url", server.url, "-n", 4, "-o"]
        few_at_once = {"UNKNOT_ENGINE__CONCURRENCY": "2"}
        began = time.monotonic()
        eval_runs.finish(*command, whole, **few_at_once)
        seconds, rows = time.monotonic() - began, len(eval_runs.results(whole))
        finished_at: dict[str, int] = {}
        left_behind = kills = 0
        # Two kills come by the clock, in start-up and judging; the rest after some row is written.
        for after_rows in [0, 0, *sorted(chance.sample(range(1, rows - 1), given.kills - 2))]:
            run = eval_runs.start(*command, broken, **few_at_once)
            while run.poll() is None and len(eval_runs.results(broken)) < after_rows:
                time.sleep(0.02)
            time.sleep(chance.uniform(0, 0.3 if after_rows else seconds / 4))
            if run.poll() is None:
                kills += 1
                left_behind += len(eval_runs.kill(run))
            for row in eval_runs.results(broken):
                code = Source.read(Path(row["file"])).code.strip()
                finished_at.setdefault(code, len(server.requests))
            print(f"stopped at {len(eval_runs.results(broken))} of {rows} rows", flush=True)
        eval_runs.finish(*command, broken, **few_at_once)
        redrawn = sum(
            at >= finished_at.get(eval_runs.program_in(body).strip(), len(server.requests))
            for at, body in enumerate(server.requests)
        )
        same = eval_runs.comparable(broken) == eval_runs.comparable(whole)
    print(
        f"{kills} kills, {rows} programs; same as an unbroken run: {same}; "
        f"finished programs sampled again: {redrawn}; processes left behind: {left_behind}"
    )
    sys.exit(not same or redrawn or left_behind or kills < given.kills)
