"""`unknot serve` as a process."""

import os
import socket
import subprocess
import threading
import time
from contextlib import contextmanager

import httpx
import psutil
import pytest

from tests.engine.mock_server import MockServer
from tests.engine.vllm_server import COMMAND, CPU_ARGUMENTS, CPU_ENVIRONMENT
from tests.serving.school import CODE, REST, SIMPLE, TESTS, Held, open_school
from tests.serving.slow_jobs import HUGE_EXPLAIN, SLEEPING, has_ended, wait_until
from tests.support import SMALL_MODEL, UNKNOT, ScriptedEngine
from unknot.core.errors import InputError
from unknot.core.settings import load_settings
from unknot.core.shipped import EXAMPLES
from unknot.serving.server import check_start, serve

JOB = {
    "assignment": "rainfall",
    "code": (EXAMPLES / "rainfall/submissions/student/01.py").read_text(),
}


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@contextmanager
def serving(*arguments, **environment):
    port = free_port()
    command = [*UNKNOT, "serve", "--port", str(port), "--course", EXAMPLES, *arguments]
    server = psutil.Popen(command, env=os.environ | environment, stdout=subprocess.DEVNULL)
    try:
        while not [c for c in server.net_connections() if c.status == psutil.CONN_LISTEN]:
            assert server.poll() is None
            time.sleep(0.1)
        with httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=None) as client:
            yield server, client
    finally:
        if server.poll() is None:
            server.terminate()
        server.wait()


def test_it_answers_on_loopback_and_stops_cleanly():
    with serving("--sources", "rules") as (server, client):
        assert {c.laddr.ip for c in server.net_connections()} == {"127.0.0.1"}
        assert client.post("/v1/refactor", json=JOB).json()["status"] == "improved"
        with pytest.raises(InputError, match="cannot listen"):
            serve(load_settings(server={"port": client.base_url.port}))
    assert server.returncode == 0


def test_another_server_finishes_the_job_of_one_that_was_killed(tmp_path, postgres):
    url, held, engine = postgres.new_database(), Held(), MockServer()
    engine.script.append(lambda _: held(_) and None)
    threading.Thread(target=engine.serve_forever, daemon=True).start()
    shared = {"UNKNOT_SERVER__DATABASE": url, "UNKNOT_SERVER__LEASE": "1"}
    with engine, serving("--engine-url", engine.url, **shared) as (server, client):
        job = client.post(
            "/v1/jobs", json={"kind": "refactor", "code": CODE + REST, "tests": TESTS}
        )
        assert held.entered.wait(200)
        server.kill()
        held.released.set()
        engine.shutdown()
    with open_school(tmp_path, ScriptedEngine([SIMPLE]), "model,rules", database=url) as other:
        assert other.end_of("admin", job.json())["result"]["code"] == SIMPLE + REST
        assert "unknot_jobs_recovered_total 1.0" in other.get("admin", "/metrics").text


def test_workers_and_jails_end_with_a_server_that_is_killed():
    with serving("--sources", "rules") as (server, client):
        for body in (SLEEPING, HUGE_EXPLAIN):
            client.post("/v1/jobs", json=body).raise_for_status()
        wait_until(lambda: any(p.name() == "nsjail" for p in server.children(recursive=True)))
        children = server.children(recursive=True)
        server.kill()
    wait_until(lambda: all(map(has_ended, children)))


def test_it_refuses_another_address_without_authentication(tmp_path):
    """A socket that is not bound gives its address as 0.0.0.0."""
    with open_school(tmp_path, keys=False) as school, socket.socket() as unbound:
        with pytest.raises(InputError, match="needs authentication"):
            check_start(school.service, unbound)
        school.enrol()
        check_start(school.service, unbound)


@pytest.mark.vllm
@pytest.mark.timeout(900)
def test_the_gpu_profile_serves_through_a_real_vllm_and_stops_it(tmp_path):
    config = tmp_path / "cpu-vllm.toml"
    config.write_text(
        "[refactor]\nrounds = 1\ntime_budget = 280\n[engine]\ncontext = 2048\n"
        f"[engine.vllm]\ncommand = '{COMMAND}'\narguments = {list(CPU_ARGUMENTS)}\n"
    )
    options = ("--profile", "gpu", "--config", config, "--model", SMALL_MODEL)
    with serving(*options, **CPU_ENVIRONMENT) as (server, client):
        answer = client.post("/v1/refactor", json=JOB | {"n": 4}).json()
        children = server.children(recursive=True)
    assert answer["status"] == "improved"
    assert [each["source"] for each in answer["candidates"]].count("model") >= 4
    assert children and not psutil.wait_procs(children, timeout=30)[1]
