"""A server with two courses and someone in every role, and the programs that its tests send."""

import threading
from contextlib import contextmanager

from fastapi.testclient import TestClient

from tests.support import write_files
from unknot.core.settings import load_settings
from unknot.loop.runtime import Runtime
from unknot.serving.access.people import Member, Role
from unknot.serving.app import create_app
from unknot.serving.jobs.processes import PRELOADED

PRELOADED.append("pytest")  # the main script here, which each worker would import again

CODE = "def f(n):\n    if n > 0:\n        return True\n    return False\n"
SIMPLE = "def f(n):\n    return n > 0\n"
BUGGY = "def f(n):\n    if n == 1 or 2:\n        return n > 0\n"
TESTS = [{"call": "f(3)", "output": "True"}, {"call": "f(-3)", "output": "False"}]
TASK = {"code": CODE, "assignment": "sign", "course": "cs1"}
REST = "def g(n):\n    return n if n % 3 else -n\n"
"""A decision that the rules leave, so that the model is asked."""
FOR_MODEL = TASK | {"code": CODE + REST}
SECRET = "918273"
SIGN = {
    "sign/assignment.toml": 'hidden = ["3"]\n',
    "sign/tests/1.call": "f(3)",
    "sign/tests/1.out": "True",
    "sign/tests/2.call": "f(-3)",
    "sign/tests/2.out": "False",
    "sign/tests/3.call": f"f({SECRET})",
    "sign/tests/3.out": "True",
    "sign/submissions/Ann/01.py": CODE,
    "sign/submissions/bob/01.py": SIMPLE,
}
MEMBERS = [
    Member("ann", "cs1", Role.STUDENT, "Ann"),
    Member("bob", "cs1", Role.STUDENT, "bob"),
    Member("teacher", "cs1", Role.INSTRUCTOR, "teacher"),
    Member("colleague", "cs2", Role.INSTRUCTOR, "colleague"),
]


class School:
    def __init__(self, client, folder):
        self.client, self.course = client, folder / "cs1"
        self.service = client.app.state.service
        self.keys = {}

    def enrol(self):
        accounts = self.service.accounts
        self.keys = {each.user: each.key for each in accounts.enrol(MEMBERS)}
        self.keys["admin"] = accounts.new_key("admin", administrator=True).key
        self.keys["outsider"] = accounts.new_key("outsider").key

    def call(self, user, method, path, body=None, headers=None):
        signed = {"Authorization": f"Bearer {self.keys[user]}"} if user else {}
        given = {"content": body} if isinstance(body, bytes) else {"json": body}
        return self.client.request(method, path, headers=signed | (headers or {}), **given)

    def get(self, user, path):
        return self.call(user, "GET", path)

    def post(self, user, path, body=None, headers=None):
        return self.call(user, "POST", path, body, headers)

    def submit(self, user, kind="refactor", **body):
        reply = self.post(user, "/v1/jobs", {"kind": kind} | (body or TASK))
        assert reply.status_code == 202, reply.text
        return reply.json()

    def until(self, user, job, reached):
        while not reached(job):
            assert job["state"] in ("queued", "running"), job
            job = self.get(user, f"/v1/jobs/{job['id']}?wait=0.05").json()
        return job

    def end_of(self, user, job):
        return self.until(user, job, lambda job: job["finished"])

    def configure(self, **settings):
        path = "/v1/courses/cs1/assignments/sign"
        reply = self.call("teacher", "PUT", path, {"settings": settings})
        assert reply.status_code == 200, reply.text


@contextmanager
def open_school(folder, engine=None, sources="rules", keys=True, peer="127.0.0.1", **server):
    courses = [write_files(folder / name, SIGN) for name in ("cs1", "cs2")]
    server = {"courses": courses, "data_dir": folder / "data", "rate_limit": 10**6} | server
    settings = load_settings(
        cache_dir=folder / "cache",
        server={"grace": 0} | server,
        refactor={"sources": sources},
        repair={"sources": sources},
    )
    with (
        Runtime(settings, engine) as runtime,
        TestClient(create_app(runtime), "http://localhost", client=(peer, 1)) as client,
    ):
        school = School(client, folder)
        if keys:
            school.enrol()
        yield school


class Held:
    """An engine's script that answers only once it is released."""

    def __init__(self):
        self.entered, self.released = threading.Event(), threading.Event()

    def __call__(self, _):
        self.entered.set()
        self.released.wait(60)
        return [SIMPLE]
