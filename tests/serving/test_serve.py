"""`unknot serve` as a process."""

import os
import socket
import subprocess
import time
from contextlib import contextmanager

import httpx
import psutil
import pytest

from tests.engine.vllm_server import COMMAND, CPU_ARGUMENTS, CPU_ENVIRONMENT
from tests.support import SMALL_MODEL, UNKNOT, unknot
from unknot.core.shipped import EXAMPLES

JOB = {
    "assignment": "rainfall",
    "code": (EXAMPLES / "rainfall/submissions/student/01.py").read_text(),
}


@contextmanager
def serving(*arguments, **environment):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command = [*UNKNOT, "serve", "--port", str(port), "--course", EXAMPLES, *arguments]
    server = psutil.Popen(command, env=os.environ | environment, stdout=subprocess.DEVNULL)
    try:
        while not [c for c in server.net_connections() if c.status == psutil.CONN_LISTEN]:
            assert server.poll() is None
            time.sleep(0.1)
        with httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=None) as client:
            yield server, client
    finally:
        server.terminate()
        server.wait()


def test_it_answers_on_loopback_and_stops_cleanly():
    with serving("--sources", "rules") as (server, client):
        assert {c.laddr.ip for c in server.net_connections()} == {"127.0.0.1"}
        assert client.post("/v1/refactor", json=JOB).json()["status"] == "improved"
        second = unknot("serve", "--sources", "rules", "--port", client.base_url.port)
        assert second.returncode == 2 and "cannot listen" in second.stderr
    assert server.returncode == 0


@pytest.mark.vllm
@pytest.mark.timeout(900)
def test_the_gpu_profile_serves_through_a_real_vllm_and_stops_it(tmp_path):
    config = tmp_path / "cpu-vllm.toml"
    config.write_text(
        "[refactor]\nrounds = 1\n[engine]\ncontext = 2048\n"
        f"[engine.vllm]\ncommand = '{COMMAND}'\narguments = {list(CPU_ARGUMENTS)}\n"
    )
    options = ("--profile", "gpu", "--config", config, "--model", SMALL_MODEL)
    with serving(*options, **CPU_ENVIRONMENT) as (server, client):
        answer = client.post("/v1/refactor", json=JOB | {"n": 4}).json()
        children = server.children(recursive=True)
    assert answer["status"] == "improved"
    assert [each["source"] for each in answer["candidates"]].count("model") >= 4
    assert children and not psutil.wait_procs(children, timeout=30)[1]
