"""Ray on two nodes, in a network namespace that has only loopback."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.finetune.course import LOOP, write_course
from tests.support import need


@pytest.mark.timeout(600)
def test_a_run_that_loses_a_busy_node_gives_the_rows_of_a_local_run(tmp_path):
    need(shutil.which("ip") and shutil.which("unshare"), "iproute2 and unshare")
    programs = {f"s{n}": f"{LOOP}unused = {n}\n" for n in range(8)}
    command = [
        "-m",
        "benchmarks",
        "eval_ray",
        write_course(tmp_path, total=programs),
        "--sample",
        "8",
    ]
    done = subprocess.run(
        [sys.executable, *command], cwd=Path(__file__).parents[2], capture_output=True, text=True
    )
    assert "killed a busy node" in done.stdout and not done.returncode, done.stdout + done.stderr
    assert "8 rows; same as a local run: True" in done.stdout
