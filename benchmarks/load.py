"""Programs a minute and latency at 1, 8 and 64 clients, to size a machine. It uses no cache."""

import statistics
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import cycle
from pathlib import Path

from benchmarks.support.arguments import parser_for
from benchmarks.support.programs import Program, chosen_programs
from unknot.core.settings import load_settings
from unknot.loop.runtime import Runtime
from unknot.refactor.pipeline import programs_in_flight, refactor


def measure(runtime: Runtime, programs: list[Program], clients: int) -> str:
    """Each client sends its next program when it has its answer, and queues as at the server."""
    # First come, first served. At a semaphore, the client that has just left would get in again.
    server = ThreadPoolExecutor(programs_in_flight(runtime))

    def ask(program: Program) -> float:
        sent = time.perf_counter()
        server.submit(refactor, *program[1:], runtime).result()
        return time.perf_counter() - sent

    started = time.perf_counter()
    with server, ThreadPoolExecutor(clients) as pool:
        waits = list(pool.map(ask, programs))
    rate = 60 * len(waits) / (time.perf_counter() - started)
    slow = statistics.quantiles(waits, n=20, method="inclusive")[-1]
    return (
        f"| {clients} | {len(waits)} | {rate:.1f} | {statistics.median(waits):.1f} | {slow:.1f} |"
    )


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("course", type=Path)
    parser.add_argument("--clients", type=int, nargs="+", default=[1, 8, 64])
    parser.add_argument("--each", type=int, default=3, help="programs a client")
    parser.add_argument("--least", type=int, default=16, help="programs at each level")
    for flag in ("--profile", "--model", "--adapter", "--engine-url", "--sources"):
        parser.add_argument(flag)
    args = parser.parse_args()
    engine = {"model": args.model, "adapter": args.adapter, "url": args.engine_url}
    settings = load_settings(
        args.profile, cache_size=0, engine=engine, refactor={"sources": args.sources}
    )
    counts = [max(2, args.least, args.each * clients) for clients in args.clients]
    with Runtime(settings) as runtime:
        programs = cycle(chosen_programs(runtime, args.course, sum(counts)))
        if "model" in settings.refactor.sources:
            runtime.engine.start()
        print("| Clients | Programs | Programs a minute | Median, s | 95th percentile, s |")
        print("|---|---|---|---|---|")
        for clients, count in zip(args.clients, counts, strict=True):
            print(measure(runtime, [next(programs) for _ in range(count)], clients), flush=True)
