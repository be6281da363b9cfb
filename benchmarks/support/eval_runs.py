"""A scripted OpenAI-compatible server on loopback, and ways to run and watch `unknot eval`."""

import json
import os
import random
import subprocess
import sys
import threading
import time
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import psutil


def program_in(body):
    prompt = [each for each in body["messages"] if each["role"] == "user"][-1]["content"]
    return prompt.removeprefix("```python\n").removesuffix("```")


def at_random(body):
    """Copies, passing rewrites and failures, decided by the request alone."""
    code = program_in(body)
    chance = random.Random(json.dumps([body["messages"], body["seed"], body["temperature"]]))
    return chance.choices([code, code + "pass\n", "print(", "raise ValueError\n"], k=body["n"])


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.answer(200, {"data": [{"id": self.server.model, "owned_by": "vllm"}]})

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(body)
        texts = self.server.script(body)
        if isinstance(texts, str):
            return self.answer(400, {"message": texts})
        choices = [{"index": at, "message": {"content": text}} for at, text in enumerate(texts)]
        return self.answer(200, {"choices": choices})

    def answer(self, status, value):
        with suppress(ConnectionError):
            self.send_response(status)
            self.end_headers()
            self.wfile.write(json.dumps(value).encode())

    def log_message(self, *_):
        pass


class Server(ThreadingHTTPServer):
    request_queue_size = 256


@contextmanager
def scripted_server(script=at_random, model="scripted"):
    """`script` turns a request into its samples, or into the text of a refusal."""
    with Server(("127.0.0.1", 0), Handler) as server:
        server.script, server.model, server.requests = script, model, []
        server.url = f"http://127.0.0.1:{server.server_port}/v1"
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


def start(*arguments, **environment):
    """With the shared cache off, so that only the run's own folder can remember anything."""
    return subprocess.Popen(
        [sys.executable, "-m", "unknot", "eval", *map(str, arguments)],
        env=os.environ | {"UNKNOT_CACHE_SIZE": "0"} | environment,
        stdout=subprocess.DEVNULL,
    )


def finish(*arguments, **environment):
    assert start(*arguments, **environment).wait() == 0


def results(folder):
    """The whole lines, since a kill may cut the last."""
    path = folder / "results.jsonl"
    return [json.loads(line) for line in path.read_text().split("\n")[:-1]] if path.exists() else []


def comparable(folder):
    """Without which test a candidate failed first: tests are tried in a changing order."""
    rows = results(folder)
    for candidate in (each for row in rows for each in row["candidates"]):
        if candidate["fate"] == "fails_tests":
            del candidate["detail"]
    return rows, (folder / "samples.csv").read_bytes(), (folder / "summary.json").read_bytes()


def repairs(folder):
    """Without how long each took."""
    return [row | {"seconds": 0} for row in results(folder)]


def kill(process, patience=15):
    """`kill -9` of that process alone. Returns the descendants that outlive it."""
    family = psutil.Process(process.pid).children(recursive=True)
    process.kill()
    process.wait()
    deadline = time.monotonic() + patience
    while (family := [each for each in family if is_alive(each)]) and time.monotonic() < deadline:
        time.sleep(0.05)
    return family


def is_alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


def wait_until(happened, process):
    while not happened():
        assert process.poll() is None, "the run ended too early"
        time.sleep(0.02)
