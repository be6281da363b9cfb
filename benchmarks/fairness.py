"""How long one student's `judge` takes while another sends the slowest jobs that are allowed.

A real server runs with its default limits and a scripted engine. For each kind of slow job, new
programs are judged on 20 tests, first alone and then beside as many slow jobs as one user may
have. Those are then cancelled. The exit status is 1 if a median grew threefold, or if a cancelled
job went on for more than a second.
"""

import statistics
import time
import uuid
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import httpx
import psutil

from benchmarks.support import service_rig as rig
from benchmarks.support.arguments import parser_for
from unknot.core.limits import MAX_TESTS
from unknot.core.settings import ServerSettings

_SLEEP = "import time\ndef f(n):\n    time.sleep(6.5)\n    return n\n"
_BURN = """import time
def f(n):
    while time.process_time() < 1.8:
        pass
    return n
"""
_BURN_ON_THREADS = """import hashlib, threading, time
def burn():
    while time.process_time() < 1.7:
        hashlib.pbkdf2_hmac("sha256", b"a", b"b", 10_000)  # releases the interpreter's lock
def f(n):
    threads = [threading.Thread(target=burn) for _ in range(8)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    return n
"""
_WATCH_SECONDS = 2


def tested(code: str, tests: int = MAX_TESTS, **more: object) -> dict:
    cases = [{"call": f"f({n})", "output": str(n)} for n in range(tests)]
    return {"kind": "judge", "code": code, "tests": cases} | more


def branches(name: str) -> str:
    body = "".join(f"    if n == {n}:\n        {name} += {n}\n" for n in range(10_000))
    return f"def f(n, {name}):\n{body}    return {name}\n"


def slow_jobs() -> dict[str, list[dict]]:
    explain = {"kind": "explain", "before": branches("a"), "after": branches("b")}
    for_the_model = tested(_BURN_ON_THREADS, kind="refactor", sources=["model"])
    kinds = {
        "sleeps on every test": [tested(_SLEEP)],
        "computes on every test": [tested(_BURN)],
        "computes on 8 threads": [tested(_BURN_ON_THREADS)],
        "explain of 10,000 ifs": [explain],
        "both lanes at once": [explain, for_the_model],
    }
    most = ServerSettings().jobs_per_user
    return {name: (bodies * most)[:most] for name, bodies in kinds.items()}


def judging_times(student: httpx.Client, count: int) -> list[float]:
    times = []
    for _ in range(count):
        body = tested(f"def f(n):\n    return n  # {uuid.uuid4()}\n", 20)
        del body["kind"]
        sent = time.perf_counter()
        reply = student.post("/v1/judge", json=body)
        times.append(time.perf_counter() - sent)
        assert reply.json().get("verdict") == "accepted", reply.text
        time.sleep(0.15)
    return times


def descendants(process: psutil.Process, depth: int = 1) -> Iterator[tuple[psutil.Process, int]]:
    with suppress(psutil.Error):
        for child in process.children():
            yield child, depth
            yield from descendants(child, depth + 1)


def cpu_seconds(process: psutil.Process) -> float | None:
    """None once it has ended."""
    with suppress(psutil.Error):
        if process.status() != psutil.STATUS_ZOMBIE:
            return sum(process.cpu_times()[:2])
    return None


def seconds_to_stop(server: rig.Process, owner: httpx.Client, ids: list[str]) -> float:
    """From the last cancellation until no worker computes and no jail is left."""
    below = list(descendants(psutil.Process(server.process.pid)))
    workers = [process for process, depth in below if depth == 2]  # under the fork server
    jails = [process for process, depth in below if depth > 2]
    for job_id in reversed(ids):
        state = owner.post(f"/v1/jobs/{job_id}/cancel").json()["state"]
        assert state == "cancelled", f"a slow job was {state} before it was cancelled"
    cancelled = last_seen = time.monotonic()
    earlier = [cpu_seconds(each) for each in workers]
    while time.monotonic() < last_seen + _WATCH_SECONDS and last_seen < cancelled + 10:
        time.sleep(0.05)
        now = [cpu_seconds(each) for each in workers]
        if now != earlier or any(cpu_seconds(each) is not None for each in jails):
            earlier, last_seen = now, time.monotonic()
    return last_seen - cancelled


def compare(
    server: rig.Process, keys: Iterator[str], bodies: list[dict], count: int
) -> list[float]:
    """The median alone, the median and the longest beside `bodies`, and their time to stop."""
    with server.client(next(keys)) as student, server.client(next(keys)) as other:
        alone = judging_times(student, count + 1)[1:]
        ids = [other.post("/v1/jobs", json=body).raise_for_status().json()["id"] for body in bodies]
        time.sleep(0.5)
        beside = judging_times(student, count)
        stop = seconds_to_stop(server, other, ids)
    return [statistics.median(alone), statistics.median(beside), max(beside), stop]


def main() -> int:
    parser = parser_for(__doc__)
    parser.add_argument("--judgements", type=int, default=7, help="alone, and beside each kind")
    count, kinds, met = parser.parse_args().judgements, slow_jobs(), True
    with TemporaryDirectory() as scratch, ExitStack() as stack:
        rig.write_course((folder := Path(scratch)) / "course")
        engine = stack.enter_context(rig.started(rig.engine, folder / "engine.log"))
        config = rig.write_settings(folder, engine.url, None, ServerSettings().lease)
        keys = iter(rig.enrol(config, 2 * len(kinds))[0])
        with rig.started(partial(rig.serve, config), folder / "server.log") as server:
            print("| Other's jobs | Alone, s | Beside, s | Ratio | Longest, s | Stopped in, s |")
            print("|---|---|---|---|---|---|")
            for name, bodies in kinds.items():
                alone, beside, longest, stop = compare(server, keys, bodies, count)
                cells = (f"{each:.2f}" for each in (alone, beside, beside / alone, longest, stop))
                print(f"| {name} | {' | '.join(cells)} |", flush=True)
                met &= beside < 3 * alone and stop <= 1
    return 0 if met else 1
