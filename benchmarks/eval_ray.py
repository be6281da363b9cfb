"""Runs `unknot eval` on two Ray nodes, kills one midway, and compares with a local run.

    python -m benchmarks eval_ray COURSE [--only PATTERN] [--sample 6] [--repair]

All of it happens in a network namespace of its own, which has loopback and nothing else. That
takes `unshare` and `ip`. The models are two scripted servers.
"""

import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

from benchmarks.support import eval_runs
from benchmarks.support.arguments import parser_for

RAY = (sys.executable, "-m", "ray.scripts.scripts")
# Given 127.0.0.1, Ray looks for an outside address to use in its place.
HEAD, SECOND = "127.0.0.2", "127.0.0.3"
ADDRESS = f"{HEAD}:6379"
QUIET = {
    "RAY_USAGE_STATS_ENABLED": "0",
    "RAY_health_check_initial_delay_ms": "0",
    "RAY_health_check_period_ms": "1000",
}


def isolate() -> None:
    if list(psutil.net_if_addrs()) == ["lo"] and psutil.net_if_stats()["lo"].isup:
        return
    user = ["--map-current-user", "--keep-caps"] if os.geteuid() else []
    inside = ["sh", "-c", 'ip link set lo up && exec "$@"', "sh", *sys.orig_argv]
    os.execvp("unshare", ["unshare", "--net", *user, *inside])


@contextmanager
def node(address: str, *options: str) -> Iterator[subprocess.Popen[bytes]]:
    command = [*RAY, "start", "--block", "--num-cpus=1"]
    command += [f"--node-ip-address={address}", "--disable-usage-stats", "--num-gpus=0"]
    command += ["--object-store-memory=100000000", *options]
    process = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    try:
        said = b""
        while b"block forever" not in said:
            said += process.stdout.readline()
            assert process.poll() is None, said.decode()
        yield process
    finally:
        kill_node(process)


def kill_node(process: subprocess.Popen[bytes]) -> None:
    if process.poll() is None:
        for each in [*psutil.Process(process.pid).children(recursive=True), process]:
            with suppress(psutil.NoSuchProcess):
                each.kill()
        process.wait()


def is_working(process: subprocess.Popen[bytes]) -> bool:
    with suppress(psutil.NoSuchProcess):
        family = psutil.Process(process.pid).children(recursive=True)
        return any("nsjail" in each.name() for each in family)
    return False


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("course", type=Path)
    parser.add_argument("--only", default="*")
    parser.add_argument("--sample", type=int, default=6)
    parser.add_argument("--repair", action="store_true")
    given = parser.parse_args()
    isolate()
    with (
        tempfile.TemporaryDirectory() as scratch,
        eval_runs.scripted_server() as one,
        eval_runs.scripted_server() as two,
    ):
        # Without this file, Ray's head asks cloud metadata addresses where it is, statistics or no.
        Path(scratch, "ray_bootstrap_config.yaml").write_text("{}")
        os.environ.update(QUIET, HOME=scratch, RAY_TMPDIR=scratch, PYTHONUNBUFFERED="1")
        os.environ["UNKNOT_ENGINE__CONCURRENCY"] = "1"
        subprocess.run([*RAY, "get-auth-token", "--generate"], check=True, capture_output=True)
        local, spread = Path(scratch, "local"), Path(scratch, "spread")
        command = [given.course, "--only", given.only, "--sample", given.sample, "-n", 4]
        command += ["--engine-url", one.url, *(["--repair"] if given.repair else [])]
        with (
            node(HEAD, "--head", "--include-dashboard=false"),
            node(SECOND, f"--address={ADDRESS}") as second,
        ):
            run = eval_runs.start(*command, "--engine-url", two.url, "--ray", ADDRESS, "-o", spread)
            eval_runs.wait_until(lambda: eval_runs.results(spread) and is_working(second), run)
            kill_node(second)
            print(f"killed a busy node at row {len(eval_runs.results(spread))}", flush=True)
            assert run.wait() == 0
        asked = len(one.requests), len(two.requests)
        eval_runs.finish(*command, "-o", local)
        comparable = eval_runs.repairs if given.repair else eval_runs.comparable
        same = comparable(spread) == comparable(local)
        rows = len(eval_runs.results(spread))
    print(f"{rows} rows; same as a local run: {same}; requests to each engine: {asked}")
    sys.exit(not same or not (given.repair or all(asked)))
