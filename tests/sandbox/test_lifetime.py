import signal
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from tests.support import UNKNOT, assignment, write_files
from unknot.core.errors import CancelledError

STUBBORN = """\
import os, signal, time
signal.signal(signal.SIGTERM, signal.SIG_IGN)
os.fork() or os.setsid()
time.sleep(99)
"""


def test_no_process_outlives_a_run(runtime):
    before = set(psutil.Process().children(recursive=True))
    code = "import os, time\nos.fork() or time.sleep(99)"
    assert runtime.judge_for(assignment([("", "")], processes=2)).judge(code).accepted
    assert set(psutil.Process().children(recursive=True)) <= before


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_no_process_outlives_the_command(tmp_path, stop):
    files = {"assignment.toml": "processes = 2\ntime_limit = 10", "1.in": "", "1.out": ""}
    write_files(tmp_path, files | {"p.py": STUBBORN})
    command = psutil.Popen(
        [*UNKNOT, "judge", tmp_path / "p.py", "-a", tmp_path],
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    while len(jailed := command.children(recursive=True)) < 4:
        assert command.poll() is None
        time.sleep(0.02)
    command.send_signal(stop)
    assert b"Traceback" not in command.communicate(timeout=20)[0]
    assert command.returncode == (-9 if stop == signal.SIGKILL else 130)
    alive = psutil.wait_procs(jailed, timeout=3)[1]
    assert [p for p in alive if p.is_running() and p.status() != psutil.STATUS_ZOMBIE] == []


def test_closing_the_sandbox_ends_a_judgement_with_no_verdict(runtime):
    before = set(psutil.Process().children(recursive=True))
    judge = runtime.judge_for(assignment([("", "")] * 50, time_limit=10))
    with ThreadPoolExecutor(1) as pool:
        running = pool.submit(judge.report, "import time\ntime.sleep(999)")
        while len(set(psutil.Process().children(recursive=True)) - before) < 3:
            time.sleep(0.02)
        runtime.sandbox.close()
        with pytest.raises(CancelledError):
            running.result()


def test_a_program_that_gets_a_small_share_of_a_core_gets_its_time(runtime):
    code = (
        "import time\nfor n in range(1, 9):\n    while time.process_time() < n * 0.015: pass\n"
        "    time.sleep(0.21)"
    )
    assert runtime.judge_for(assignment([("", "")], time_limit=0.2)).judge(code).accepted
