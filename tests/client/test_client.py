"""The Python client, `unknot-client` as the server offers it, and `unknot --server`."""

import json
import os
import subprocess
import sys
import threading
import tomllib
import zipfile
from contextlib import contextmanager
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest
from typer.testing import CliRunner

from tests.serving.live import KNOTTED, SECRET, SIMPLE, WRONG
from tests.support import rows, unknot, write_files
from unknot.cli import app
from unknot.client import Client, ClientError, terminal
from unknot.client.connection import base_url
from unknot.client.keys import key_for, keys_file, save_key

DONE = {"id": "1", "kind": "judge", "state": "done", "progress": "", "new_key": 1} | dict.fromkeys(
    ("position", "preview", "result", "error")
)


@pytest.fixture(autouse=True)
def own_home(monkeypatch, tmp_path):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))
    monkeypatch.chdir(tmp_path)


@contextmanager
def scripted(*replies):
    """Each reply is a status, headers and a body; or None, to drop the connection."""
    seen, left = [], list(replies)

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            self.rfile.read(int(self.headers.get("Content-Length", 0)))
            seen.append(self.headers)
            if reply := left.pop(0):
                self.send_response(reply[0])
                for header in reply[1].items():
                    self.send_header(*header)
                self.end_headers()
                self.wfile.write(reply[2].encode())

        do_GET = do_POST

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}", seen
        server.shutdown()


def test_the_client_gives_typed_answers(live):
    client = live.client()
    answer = client.refactor(KNOTTED, assignment="sign")
    assert (answer.code, answer.after.cc, answer.steps[0].cc_change) == (SIMPLE, 1, -1)
    assert client.judge(WRONG, tests=[{"call": "f(2)", "output": "True"}]).failure.got == "False"
    assert "False" in client.verify(SIMPLE, WRONG, assignment="sign").counterexample.after
    hinted = client.repair(WRONG, assignment="sign", level="where")
    assert (hinted.status, hinted.hints[0].line, hinted.code) == ("repaired", 2, None)
    assert client.metrics(KNOTTED).cc == 2
    with pytest.raises(ClientError, match="nowhere") as refused:
        client.judge(SIMPLE, assignment="nowhere")
    assert refused.value.status == 404


def test_an_interrupted_wait_cancels_the_job(live):
    def interrupt(job):
        raise KeyboardInterrupt(job.id)

    live.model_may_answer.clear()
    with pytest.raises(KeyboardInterrupt) as stop:
        live.client().run("refactor", {"code": f"{KNOTTED}z = 1", "assignment": "sign"}, interrupt)
    assert live.client().job(str(stop.value)).state == "cancelled"


def test_a_busy_or_silent_server_is_asked_again_under_one_key():
    with scripted((429, {"Retry-After": "0"}, "{}"), None, (202, {}, json.dumps(DONE))) as found:
        assert Client(found[0]).submit("judge", {}).ended
    assert len(found[1]) == 3 and len({sent["Idempotency-Key"] for sent in found[1]}) == 1


@pytest.mark.parametrize(
    ("reply", "said"),
    [
        ((429, {"Retry-After": "999"}, '{"detail": "the queue is full"}'), "the queue is full"),
        ((302, {"Location": "/sign-on"}, ""), "points to /sign-on"),
        ((200, {}, "<html>"), "does not answer as Unknot"),
        ((200, {}, "{}"), "does not answer as Unknot"),
    ],
)
def test_an_answer_that_waiting_will_not_mend_is_reported_at_once(reply, said):
    with scripted(reply) as (url, seen), pytest.raises(ClientError, match=said):
        Client(url, "key").job("1")
    assert len(seen) == 1


@pytest.mark.parametrize("url", ["", "school.test", "file:///x", "http://[", "http://a:b@c.test"])
def test_a_bad_address_is_refused(url):
    with pytest.raises(ClientError, match="looks like"):
        base_url(url)


def test_a_saved_key_is_private_and_belongs_to_one_server():
    save_key("https://A.test/unknot/#simplify?course=cs1", "one")
    assert (key_for("https://a.test/unknot"), key_for("https://b.test/unknot")) == ("one", None)
    assert keys_file().stat().st_mode & 0o077 == 0
    keys_file().write_text("[]")
    with pytest.raises(ClientError, match="log in again"):
        key_for("https://a.test")


def test_the_light_client_installs_from_the_server_and_needs_no_library(live, tmp_path):
    pip = [sys.executable, "-m", "pip", "--isolated", "--disable-pip-version-check", "download"]
    offer = ["--no-index", "--find-links", f"{live.url}/client/", "unknot-client"]
    subprocess.run([*pip, *offer], check=True, env=os.environ | {"PIP_CONFIG_FILE": os.devnull})
    (wheel,) = tmp_path.glob("*.whl")
    project = tomllib.loads((Path(__file__).parents[2] / "client/pyproject.toml").read_text())
    (script,) = project["project"]["scripts"].items()
    with zipfile.ZipFile(wheel) as archive:
        assert " = ".join(script).encode() in b"".join(map(archive.read, archive.namelist()))

    def light(*arguments, typed=""):
        command = [sys.executable, "-S", "-m", "unknot_client", *arguments]
        environment = os.environ | {"PYTHONPATH": str(wheel)}
        done = subprocess.run(command, input=typed, capture_output=True, text=True, env=environment)
        assert "Traceback" not in done.stderr
        return done

    assert light("login", live.url, typed="wrong\n").returncode == 2
    assert "as ann" in light("login", live.url, typed=live.keys["ann"]).stdout
    saved = "# coding: latin-1\r\n# é\r\n"
    files = {"a.py": (saved + KNOTTED.replace("\n", "\r\n")).encode("latin-1"), "b.py": WRONG}
    write_files(tmp_path, files)
    done = light("refactor", "a.py", "missing.py", "b.py", "-a", "cs1/sign", "--write")
    assert done.returncode == 2 and "missing.py: cannot read" in done.stderr
    assert "a.py: improved, CC 2 -> 1" in done.stdout and "wrong answer on test 3" in done.stdout
    assert "+    return n" in light("repair", "b.py", "-a", "sign").stdout
    assert Path("a.py").read_bytes() == (saved + SIMPLE.replace("\n", "\r\n")).encode("latin-1")
    assert Path("a.py.orig").read_bytes() == files["a.py"]


@pytest.mark.parametrize("rewrite", [False, True])
def test_a_saved_repair_keeps_the_program_and_a_rewrite_must_be_asked_for(tmp_path, rewrite):
    empty = dict.fromkeys(("failure", "diff", "distance")) | {"hints": [], "notes": []}
    repair = {"status": "repaired", "level": "patch", "verdict": "wrong_answer", "message": ""}
    result = empty | repair | {"code": SIMPLE, "rewrite": rewrite}
    reply = (202, {}, json.dumps(DONE | {"result": result}))
    write_files(tmp_path, {"a.py": WRONG, "a.py.orig": "earlier"})
    command = terminal.Command("repair", [Path("a.py")], {}, write=True)
    with scripted(reply, reply) as (url, _):
        if rewrite:
            assert terminal.run_command(Client(url), command) == 1
            assert Path("a.py").read_text() == WRONG
        assert terminal.run_command(Client(url), replace(command, allow_rewrite=rewrite)) == 0
    saved = {path.name: path.read_text() for path in tmp_path.iterdir()}
    assert saved == {"a.py": SIMPLE, "a.py.orig": "earlier", "a.py.orig.2": WRONG}


def test_the_full_command_line_needs_no_jail_with_a_server(live, tmp_path, monkeypatch):
    monkeypatch.setenv("UNKNOT_KEY", live.keys["ann"])
    monkeypatch.setenv("UNKNOT_SANDBOX__NSJAIL", "/nowhere")
    own = {"own/tests/1.in": "", "own/tests/1.out": "1", "own/assignment.toml": "compare='tokens'"}
    write_files(tmp_path, {"sign/a.py": KNOTTED, "b.py": "print(' 1')", **own})

    def run(*arguments):
        return CliRunner().invoke(app, [*arguments, "--server", live.url])

    (row,) = rows(unknot("refactor", "sign/a.py", "-a", "sign", "--json", "--server", live.url))
    assert (row["file"], row["code"]) == ("sign/a.py", SIMPLE) and SECRET not in str(row)
    assert run("judge", "b.py", "-a", "own").stdout == "b.py: accepted\nTests run: 1.\n"
    differ = run("verify", "sign/a.py", "b.py", "-a", "sign")
    assert differ.exit_code == 1 and differ.stdout.startswith("they differ")
    write_files(tmp_path, {"own/tests/1.args": "--loud"})
    assert "upload it" in str(run("judge", "b.py", "-a", "own").exception)
    assert "does not go" in str(run("refactor", "b.py", "-a", "sign", "--model", "x").exception)
