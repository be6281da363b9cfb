"""Runs `unknot eval` on two Ray nodes, kills one midway, and compares with a local run.

    python -m benchmarks.eval_ray COURSE [--only PATTERN] [--sample 6]

All of it happens in a network namespace of its own, which has loopback and nothing else. That
takes `unshare` and `ip`. The models are two scripted servers.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

from tests.eval import harness

ADDRESS = "127.0.0.1:6379"
QUIET = {
    "RAY_USAGE_STATS_ENABLED": "0",
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",  # on Linux too, this keeps Ray to loopback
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
def node(*options: str) -> Iterator[subprocess.Popen[bytes]]:
    command = [sys.executable, "-m", "ray.scripts.scripts", "start", "--block", "--num-cpus=1"]
    command += ["--node-ip-address=127.0.0.1", "--disable-usage-stats", "--num-gpus=0"]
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
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("course", type=Path)
    parser.add_argument("--only", default="*")
    parser.add_argument("--sample", type=int, default=6)
    given = parser.parse_args()
    isolate()
    with (
        tempfile.TemporaryDirectory() as scratch,
        harness.scripted_server() as one,
        harness.scripted_server() as two,
    ):
        # Without this file, Ray's head asks cloud metadata addresses where it is, statistics or no.
        Path(scratch, "ray_bootstrap_config.yaml").write_text("{}")
        os.environ.update(QUIET, HOME=scratch, RAY_TMPDIR=scratch, PYTHONUNBUFFERED="1")
        os.environ["UNKNOT_ENGINE__CONCURRENCY"] = "1"
        local, spread = Path(scratch, "local"), Path(scratch, "spread")
        command = [given.course, "--only", given.only, "--sample", given.sample, "-n", 4]
        command += ["--engine-url", one.url]
        harness.finish(*command, "-o", local)
        rows, asked = len(harness.results(local)), len(one.requests)
        with node("--head", "--include-dashboard=false"), node(f"--address={ADDRESS}") as second:
            run = harness.start(*command, "--engine-url", two.url, "--ray", ADDRESS, "-o", spread)
            harness.wait_until(lambda: harness.results(spread) and is_working(second), run)
            kill_node(second)
            print(f"killed a busy node at {len(harness.results(spread))} of {rows} rows")
            began = time.monotonic()
            assert run.wait() == 0
        same = harness.comparable(spread) == harness.comparable(local)
        print(
            f"finished {time.monotonic() - began:.0f} s later; same as a local run: {same}; "
            f"requests to the two engines: {len(one.requests) - asked} and {len(two.requests)}"
        )
    sys.exit(not same or not two.requests)


if __name__ == "__main__":
    main()
