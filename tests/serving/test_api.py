import json
import re
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from fastapi.testclient import TestClient

from tests.serving.school import CODE, SIMPLE, TESTS
from tests.support import ScriptedEngine, write_files
from unknot.api import Unknot, load_assignment, metrics
from unknot.core.errors import EngineError
from unknot.core.settings import load_settings
from unknot.loop.runtime import Runtime
from unknot.serving.app import create_app

JOB = {"code": CODE, "tests": TESTS}


@pytest.fixture
def engine():
    return ScriptedEngine([SIMPLE])


@pytest.fixture
def course(tmp_path):
    files = {"sign/tests/1.call": "f(3)", "sign/tests/1.out": "True", "broken/secret.in": ""}
    return write_files(tmp_path, files)


@pytest.fixture
def client(engine, course):
    settings = load_settings(server={"course": course}, refactor={"sources": "model"})
    with (
        Runtime(settings, engine) as runtime,
        TestClient(create_app(runtime), "http://localhost") as opened,
    ):
        yield opened


def post(client, route, body):
    text = body if isinstance(body, str) else json.dumps(body)
    return client.post(f"/v1/{route}", content=text, headers={"content-type": "application/json"})


@pytest.mark.parametrize("task", [{"tests": TESTS}, {"assignment": "sign"}])
def test_refactor(client, engine, task):
    answer = post(client, "refactor", {"code": CODE, "n": 4} | task).json()
    assert (answer["status"], answer["code"], answer["after"]["cc"]) == ("improved", SIMPLE, 1)
    assert engine.requests[0].n == 4


def test_judge_verify_and_metrics(client):
    assert post(client, "judge", JOB).json()["verdict"] == "accepted"
    assert "null" in post(client, "judge", JOB | {"code": "\0"}).json()["message"]
    assert post(client, "verify", {"before": CODE, "after": SIMPLE, "tests": TESTS}).json()["same"]
    assert post(client, "metrics", {"code": "\ufeff" + CODE}).json()["cc"] == 2


def test_explain_takes_texts_or_files(client):
    pair = {"before": SIMPLE, "after": SIMPLE.replace("f(", "positive(")}
    for body in (pair, {side: {"a.py": code} for side, code in pair.items()}):
        found = post(client, "explain", body).json()["refactorings"]
        assert [each["type"] for each in found] == ["Rename Method"]
    assert "before: line 1" in post(client, "explain", pair | {"before": "("}).json()["detail"]


def test_clones_and_slim(client):
    body = "  t = 0\n  for x in xs:\n    if x > 0:\n      t += x * x\n  print(t, len(xs))\n"
    files = {f"{name}.py": f"\ufeffdef {name}(xs):\n{body}" for name in "ab"}
    (group,) = post(client, "clones", {"files": files}).json()["groups"]
    assert [each["file"] for each in group["fragments"]] == ["a.py", "b.py"]
    slimmed = post(client, "slim", {"code": SIMPLE, "ratio": 0.5}).json()
    assert slimmed["tokens_after"] * 2 == slimmed["tokens_before"] > 0
    assert post(client, "slim", {"code": SIMPLE}).status_code == 422


def test_a_caller_can_lower_a_limit_and_not_raise_it(client):
    def verdict(size, limit):
        job = JOB | {"code": f"x = bytearray({size} << 20)\n{CODE}", "memory_limit": limit}
        return post(client, "judge", job).json()["verdict"]

    assert [verdict(99, 2000), verdict(99, 64), verdict(300, 2000)] == [
        "accepted",
        *["memory_limit"] * 2,
    ]


@pytest.mark.parametrize(
    ("route", "body", "status", "said"),
    [
        ("refactor", {"code": CODE}, 422, "either tests or assignment"),
        ("refactor", JOB | {"n": 65}, 422, "64"),
        ("refactor", JOB | {"m": 1}, 422, "unknown key"),
        ("refactor", JOB | {"sources": ["rules"]}, 422, "does not offer"),
        ("refactor", JOB | {"code": "'\ud800'"}, 422, "surrogate"),
        ("refactor", JOB | {"\ud800": 1}, 422, ""),
        ("refactor", JOB | {"code": "#" * 70_000}, 413, "64 KiB"),
        ("refactor", JOB | {"code": "#" * 3_000_000}, 413, "Too Large"),
        ("judge", JOB | {"tests": TESTS * 501}, 422, "1000"),
        ("judge", JOB | {"tests": [{"output": ""}]}, 422, "either input or call"),
        ("judge", JOB | {"tests": [{"call": "f(", "output": "1"}]}, 422, "not valid Python"),
        ("judge", JOB | {"rules": {"forbid_syntax": ["x"]}}, 422, "ListComp"),
        ("judge", {"code": CODE, "assignment": "../sign"}, 404, "no assignment"),
        ("judge", {"code": CODE, "assignment": "broken"}, 500, "not set up properly"),
        ("judge", "{", 422, "JSON"),
        ("judge", "[" * 100_000, 400, "parsing"),
        ("metrics", {"code": "-" * 9999 + "1"}, 422, "nesting"),
    ],
    ids=range(17),
)
def test_bad_requests_get_their_cause(client, route, body, status, said):
    reply = post(client, route, body)
    assert reply.status_code == status
    assert said in reply.text and "secret" not in reply.text and len(reply.text) < 1000


def test_a_failing_engine_is_503(client, engine):
    def fail(_):
        raise EngineError("the engine is down")

    engine.script = fail
    assert post(client, "refactor", JOB).status_code == 503


def test_other_routes_answer_while_the_model_works(client, engine):
    entered, release = threading.Event(), threading.Event()
    engine.script = lambda _: (entered.set(), release.wait(60), [SIMPLE])[2]
    with ThreadPoolExecutor(50) as pool:
        waiting = [pool.submit(post, client, "refactor", JOB) for _ in range(50)]
        entered.wait(60)
        answers = client.get("/healthz").status_code, post(client, "judge", JOB).status_code
        unfinished = not any(each.done() for each in waiting)
        release.set()
    assert (answers, unfinished) == ((200, 200), True)
    assert {each.result().json()["code"] for each in waiting} == {SIMPLE}


def test_the_docs_page_needs_no_network(client):
    page = client.get("/docs").text
    links = re.findall(r'(?:src|href)="([^"]+)"', page)
    assert "//" not in page and len(links) == 3
    assert {client.get(link).status_code for link in [*links, "/openapi.json"]} == {200}


def test_the_python_interface(course):
    task = load_assignment(course / "sign")
    with Unknot(refactor={"sources": ["rules"]}) as unknot:
        assert unknot.judge(CODE, task).accepted
        assert unknot.refactor(CODE, task).code == SIMPLE
        assert unknot.verify(CODE, SIMPLE, task).same
    assert metrics(CODE).cc == 2
