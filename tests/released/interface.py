"""The names that users' programs rely on. Run as a program, it prints them for a new release."""

import json
import os
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager, suppress
from dataclasses import asdict
from pathlib import Path

import httpx
import typer.main

from unknot import api, client
from unknot.cli import app
from unknot.core.settings import load_settings

UNKNOT = [sys.executable, "-m", "unknot"]
LONG = "def count(xs):\n    n = 0\n    for x in xs:\n        if x == 0:\n            n += 1\n    return n\n"  # noqa: E501
WRONG = LONG.replace("n = 0", "n = 1")
TWICE = "".join(
    f"def {name}(rows):\n    total = 0\n    for row in rows:\n        if row > 0:\n"
    "            total += row * row\n            print(row, total)\n    mean = total / len(rows)\n"
    "    print('mean', mean)\n    return mean\n"
    for name in "fg"
)
TESTS = [{"call": "count([0, 1, 0])", "output": "2"}, {"call": "count([])", "output": "0"}]
BODIES = {
    "refactor": {"code": LONG, "tests": TESTS},
    "repair": {"code": WRONG, "tests": TESTS},
    "judge": {"code": WRONG, "tests": TESTS},
    "verify": {"before": LONG, "after": WRONG, "tests": TESTS},
    "metrics": {"code": LONG},
    "explain": {"before": LONG, "after": WRONG.replace("xs", "days"), "language": "python"},
    "clones": {"code": TWICE},
    "slim": {"code": LONG, "ratio": 0.3},
}
COMMANDS = (
    "refactor long.py -a task --sources rules",
    "repair wrong.py -a task --sources rules",
    "judge wrong.py -a task",
    "verify long.py wrong.py -a task",
    "metrics long.py",
    "explain long.py renamed.py",
    "clones twice.py",
    "slim long.py --ratio 0.3",
)


@contextmanager
def serving(*arguments, **environment):
    """The address of a real `unknot serve` that needs no model."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    no_model = {"UNKNOT_REFACTOR__SOURCES": "rules", "UNKNOT_REPAIR__SOURCES": "rules"}
    command = [*UNKNOT, "serve", "--port", str(port), *map(str, arguments)]
    with subprocess.Popen(command, env=os.environ | no_model | environment) as server:
        try:
            while not _answers(url := f"http://127.0.0.1:{port}"):
                assert server.poll() is None, "the server did not start"
                time.sleep(0.1)
            yield url
        finally:
            server.terminate()


def _answers(url):
    with suppress(httpx.TransportError):
        return httpx.get(f"{url}/healthz").is_success


def keys(value, path):
    """Every key in a JSON value, by its path."""
    yield path
    if isinstance(value, dict):
        for key, item in value.items():
            yield from keys(item, f"{path}.{key}")
    elif isinstance(value, list | tuple):
        for item in value:
            yield from keys(item, path)


def options(command, path="unknot"):
    yield path
    yield from (f"{path} {n}" for each in command.params for n in each.opts if n.startswith("-"))
    for name, subcommand in getattr(command, "commands", {}).items():
        yield from options(subcommand, f"{path} {name}")


def command_keys(folder):
    for command in COMMANDS:
        words = [*UNKNOT, *command.split(), "--json"]
        done = subprocess.run(words, cwd=folder, capture_output=True, text=True)
        yield f"{command} exits with {done.returncode}"
        yield from keys(list(map(json.loads, done.stdout.splitlines())), command.split()[0])


def http_names():
    with serving() as url, httpx.Client(base_url=url, timeout=120) as http:
        for path, methods in http.get("/openapi.json").json()["paths"].items():
            yield from (f"{method.upper()} {path}" for method in methods)
        for kind, body in BODIES.items():
            yield from keys(http.post(f"/v1/{kind}", json=body).raise_for_status().json(), kind)
        job = http.post("/v1/jobs", json={"kind": "judge"} | BODIES["judge"]).json()
        yield from keys(http.get(f"/v1/jobs/{job['id']}?wait=30").json(), "job")
        yield from keys(http.get("/v1/me").json(), "me")
        remote = client.Client(url, None)
        yield from keys(asdict(remote.refactor(LONG, tests=TESTS)), "client.refactor")
        yield from keys(asdict(remote.repair(WRONG, tests=TESTS)), "client.repair")
        yield from keys(asdict(remote.judge(WRONG, tests=TESTS)), "client.judge")
        yield from keys(asdict(remote.verify(LONG, WRONG, tests=TESTS)), "client.verify")


def python_names(folder):
    yield from (f"{module.__name__}.{name}" for module in (api, client) for name in module.__all__)
    yield from (f"Client.{name}" for name in vars(client.Client) if name[0] != "_")
    task = api.load_assignment(str(folder / "task"))
    with api.Unknot(refactor={"sources": ["rules"]}, repair={"sources": ["rules"]}) as unknot:
        yield from keys(asdict(unknot.refactor(LONG, task)), "refactor")
        yield from keys(asdict(unknot.repair(WRONG, task)), "repair")
        yield from keys(asdict(unknot.judge(WRONG, task)), "judge")
        yield from keys(asdict(unknot.verify(LONG, WRONG, task)), "verify")
    yield from keys(asdict(api.metrics(LONG)), "metrics")


PARTS = {
    "options": lambda _: options(typer.main.get_command(app)),
    "settings": lambda _: keys(load_settings().model_dump(), "settings"),
    "commands": command_keys,
    "http": lambda _: http_names(),
    "python": python_names,
}


def names(part, folder):
    files = {"long.py": LONG, "wrong.py": WRONG, "twice.py": TWICE}
    files["renamed.py"] = BODIES["explain"]["after"]
    for number, test in enumerate(TESTS):
        files |= {f"task/{number}.call": test["call"], f"task/{number}.out": test["output"]}
    (folder / "task").mkdir(exist_ok=True)
    for name, text in files.items():
        (folder / name).write_text(text)
    return sorted(set(PARTS[part](folder)))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        os.environ |= {"UNKNOT_CACHE_DIR": scratch, "UNKNOT_SERVER__DATA_DIR": f"{scratch}/data"}
        print(json.dumps({part: names(part, Path(scratch)) for part in PARTS}, indent=1))
