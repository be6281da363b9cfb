"""Requests that schemathesis makes from the schema, valid and not, get no 5xx.

`FUZZ_EXAMPLES=30 pytest tests/serving/test_fuzz.py -s` looks longer, and counts the replies.
"""

import os
import shutil
import socket
from collections import Counter
from contextlib import contextmanager

import pytest
import schemathesis
import uvicorn
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st

from tests.serving.school import SIGN, open_school
from tests.support import write_files
from unknot.serving.jobs.records import Lane
from unknot.serving.store.tables import jobs

EXAMPLES = int(os.environ.get("FUZZ_EXAMPLES", "2"))
REAL = {"course": "cs1", "name": "sign", "user": "ann", "assignment": "sign"}


@contextmanager
def listening(client):
    server = uvicorn.Server(uvicorn.Config(client.app, lifespan="off", log_config=None))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        serving = client.portal.start_task_soon(server.serve, [listener])
        try:
            yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        finally:
            server.should_exit = True
            serving.result()


def explore(operation, mode, send):
    @settings(
        max_examples=EXAMPLES, suppress_health_check=list(HealthCheck), phases=[Phase.generate]
    )
    @given(operation.as_strategy(mode), st.booleans())
    def each(case, made_up):
        """Random names find nothing, so half the requests get real ones."""
        for part in () if made_up else (case.path_parameters, case.body):
            if isinstance(part, dict):
                part.update({name: value for name, value in REAL.items() if name in part})
        send(case)

    each()


@pytest.mark.timeout(200 * EXAMPLES)
def test_no_request_gets_a_5xx(tmp_path, postgres):
    """On PostgreSQL, which is stricter than SQLite about text and numbers."""
    statuses, faults = Counter(), {}

    def send(case):
        reply = case.call(url, headers={"Authorization": f"Bearer {school.keys['admin']}"})
        statuses[reply.status_code] += 1
        if reply.status_code >= 500:
            faults[case.operation.label] = ascii((reply.request.url, case.body))[:1000]

    with (
        open_school(tmp_path, database=postgres.new_database(), jobs_per_user=10**6) as school,
        listening(school.client) as url,
    ):
        del school.service.capacities[Lane.BATCH]  # runs are accepted, and never started
        schema = schemathesis.openapi.from_dict(school.client.get("/openapi.json").json())
        for operation in (found.ok() for found in schema.get_all_operations()):
            explore(operation, schemathesis.GenerationMode.POSITIVE, send)
            if operation.body or operation.query:
                explore(operation, schemathesis.GenerationMode.NEGATIVE, send)
            shutil.rmtree(school.course)
            write_files(school.course, SIGN)
        failed = school.service.history.ids(jobs.c.error["status"].as_integer() >= 500)
    print(sum(statuses.values()), "requests:", dict(statuses))
    assert (faults, failed) == ({}, []) and statuses[200] and statuses[422]
