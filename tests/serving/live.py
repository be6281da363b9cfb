"""A real server on loopback, with the real jail and a model that answers when it is let."""

import shutil
import socket
import threading
import time
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import pytest

from tests.support import ScriptedEngine, write_files
from unknot.client import Client
from unknot.core.settings import load_settings
from unknot.loop.runtime import Runtime
from unknot.serving.access.people import Member, Role
from unknot.serving.app import create_app
from unknot.serving.server import Server

KNOTTED = "def f(n):\n    if n > 0:\n        return True\n    return False\n"
SIMPLE = "def f(n):\n    return n > 0\n"
WRONG = "def f(n):\n    return n > 5\n"
SECRET = "918273"
SIGN = {
    "assignment.toml": 'title = "Sign"\nhidden = ["4"]\n',
    "statement.md": "Is `n` **positive**?",
    "reference.py": SIMPLE,
    **{f"tests/{at}.call": f"f({n})" for at, n in enumerate((9, -3, 1, SECRET), 1)},
    **{f"tests/{at}.out": str(at != 2) for at in (1, 2, 3, 4)},
    "submissions/old/01.py": KNOTTED,
}
STUDENTS = ("ann", "bob")


@dataclass
class Live:
    url: str
    course: Path
    keys: dict[str, str]
    model_may_answer: threading.Event

    def client(self, user="ann", **options):
        return Client(self.url, self.keys[user], **options)

    def assignment(self, name, settings="", **files):
        """A copy of `sign`, with more `settings`."""
        toml = {"assignment.toml": f'hidden = ["4"]\n{settings}'}
        return write_files(shutil.copytree(self.course / "sign", self.course / name), toml | files)


def _enrol(accounts):
    members = [Member(name, "cs1", Role.STUDENT, name) for name in STUDENTS]
    enrolled = accounts.enrol([*members, Member("teacher", "cs1", Role.INSTRUCTOR, "teacher")])
    keys = {each.user: each.key for each in enrolled}
    keys["admin"] = accounts.new_key("admin", administrator=True).key
    return keys


@contextmanager
def live_server(folder, keys=True):
    course = write_files(folder / "cs1" / "sign", SIGN).parent
    may_answer = threading.Event()
    may_answer.set()
    engine = ScriptedEngine(lambda _: [SIMPLE] if may_answer.wait(120) else [])
    engine.concurrency = 1
    server = {"course": course, "data_dir": folder / "data", "rate_limit": 10**6, "grace": 0}
    settings = load_settings(cache_dir=folder / "cache", server=server, refactor={"rounds": 1})
    with Runtime(settings, engine) as runtime, socket.create_server(("127.0.0.1", 0)) as listener:
        app = create_app(runtime)
        keys = _enrol(app.state.service.accounts) if keys else {}
        uvicorn = Server(app)
        thread = threading.Thread(target=uvicorn.run, args=([listener],), daemon=True)
        thread.start()
        while thread.is_alive() and not uvicorn.started:
            time.sleep(0.02)
        try:
            yield Live(f"http://127.0.0.1:{listener.getsockname()[1]}", course, keys, may_answer)
        finally:
            may_answer.set()
            uvicorn.should_exit = True
            thread.join()


@pytest.fixture(scope="module")
def running_server(tmp_path_factory):
    with live_server(tmp_path_factory.mktemp("server")) as running:
        yield running


@pytest.fixture
def live(running_server):
    yield running_server
    running_server.model_may_answer.set()
