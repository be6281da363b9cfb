"""The real command, with its worker processes."""

import os
import subprocess
import sys
import threading
from collections import Counter

import psutil
import pytest
from typer.testing import CliRunner

from benchmarks.support import eval_runs as harness
from tests.eval.course import BEST, PLAIN
from unknot.cli import app
from unknot.core.errors import InputError


def test_after_kill_9_nothing_is_left_lost_or_drawn_again(course, tmp_path):
    out, held = tmp_path / "out", threading.Event()

    def slow_on_one(body):
        if harness.program_in(body) == PLAIN:
            held.wait()
        return [BEST]

    with harness.scripted_server(slow_on_one) as server:
        command = [course, "-o", out, "--engine-url", server.url, "-n", 1, "--sources", "model"]
        run = harness.start(*command)
        harness.wait_until(lambda: harness.results(out) and len(server.requests) == 2, run)
        assert harness.kill(run) == []
        with (out / "results.jsonl").open("a") as file:
            file.write('{"file": "cut sh')

        run = harness.start(*command)  # and this time a worker dies, with the task in hand
        harness.wait_until(lambda: len(server.requests) == 3, run)
        for child in psutil.Process(run.pid).children():
            if "spawn_main" in " ".join(child.cmdline()):
                child.kill()
        held.set()
        assert run.wait() == 0
    assert [row["after"]["cc"] for row in harness.results(out)] == [1, 1]
    asked = Counter(harness.program_in(body) == PLAIN for body in server.requests)
    assert asked == {False: 1, True: 3}


def test_an_engine_that_refuses_everything_is_status_3(course, tmp_path):
    with harness.scripted_server(lambda _: "out of order") as server:
        command = [sys.executable, "-m", "unknot", "eval", course, "-o", tmp_path / "out"]
        command += ["--engine-url", server.url, "--sources", "model", "--json"]
        environment = os.environ | {"UNKNOT_CACHE_SIZE": "0", "UNKNOT_SANDBOX__WORKERS": "1"}
        run = subprocess.run(command, capture_output=True, text=True, check=False, env=environment)
    assert (run.returncode, run.stdout) == (3, "")
    assert "out of order" in run.stderr and "Traceback" not in run.stderr


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["--shard", "2/2"], "--shard takes I/N"),
        (["--sources", "rules", "--protocol"], "--protocol needs `model`"),
        (["--engine-url", "nowhere"], "--engine-url: url"),
    ],
)
def test_bad_options_are_named(course, tmp_path, arguments, said):
    command = ["eval", str(course), "-o", str(tmp_path / "out"), *arguments]
    error = CliRunner().invoke(app, command).exception
    assert isinstance(error, InputError) and said in str(error)
