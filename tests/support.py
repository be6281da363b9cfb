"""Small assignments, a scripted engine and the command line, for the tests."""

import json
import os
import subprocess
import sys

import pytest

from unknot.course.assignment import Assignment, AssignmentSettings, Case, Kind
from unknot.engine.base import Finish, Sample

SMALL_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
UNKNOT = [sys.executable, "-m", "unknot"]


def need(found, name):
    """Skips a test whose program is not installed. `.ci/run` installs all, so there it fails."""
    if not found:
        (pytest.fail if os.environ.get("NO_SKIPS") else pytest.skip)(f"{name} is not installed")
    return found


def assignment(tests, kind=Kind.INPUT, **settings):
    """`tests` holds (given, expected) pairs. `hidden` holds test numbers, from 1."""
    hidden = settings.pop("hidden", ())
    code = {k: settings.pop(k, "") for k in ("prelude", "reference", "generator", "validator")}
    cases = tuple(Case(str(n), kind, *test, n in hidden) for n, test in enumerate(tests, 1))
    return Assignment(cases, AssignmentSettings(**settings), **code)


def calls(tests, **settings):
    return assignment(tests, Kind.CALL, **settings)


def write_files(folder, files):
    for name, content in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
    return folder


def unknot(*arguments, **options):
    done = subprocess.run(
        [*UNKNOT, *map(str, arguments)], capture_output=True, text=True, **options
    )
    assert 'File "' + sys.prefix not in done.stderr and "unknot/cli" not in done.stderr
    return done


def rows(done):
    return [json.loads(line) for line in done.stdout.splitlines()]


class ScriptedEngine:
    """Answers each request with what `script` returns for the program in its prompt."""

    identity = "scripted"
    concurrency = 2

    def __init__(self, script):
        self.script = script if callable(script) else lambda _: script
        self.requests = []

    def start(self):
        pass

    def sample(self, request, tick=None):
        self.requests.append(request)
        answers = self.script(request.messages[-1].content)
        return [a if isinstance(a, Sample) else Sample(a, Finish.STOP) for a in answers]

    def close(self):
        pass


def notebook(*cells, **metadata):
    """Each is a code cell's text, or a whole cell. Code cells have an output."""
    shown = [{"output_type": "stream", "name": "stdout", "text": ["shown before"]}]
    code = {"cell_type": "code", "metadata": {}, "outputs": shown}
    whole = [code | {"source": c.splitlines(True)} if isinstance(c, str) else c for c in cells]
    return json.dumps({"cells": whole, "metadata": metadata, "nbformat": 4}, indent=1)
