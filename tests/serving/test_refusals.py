"""Students are shown no server path, and no advice that only staff can follow."""

import sys

import pytest

from tests.serving.school import CODE, TASK
from tests.support import write_files
from unknot.core.errors import EngineError, InputError, SandboxError, SourceError
from unknot.serving.refusals import NotFoundError, job_problem, problem_for


@pytest.mark.parametrize(
    "error",
    [
        InputError("cannot read the folder /srv/cs1/secret: Permission denied"),
        InputError("[Errno 2] No such file: '/srv/secret/x'"),
        InputError("set `secret` in assignment.toml"),
        SandboxError("secret"),
        EngineError("http://secret:8000 does not answer"),
    ],
)
def test_only_staff_are_told_about_the_set_up(error):
    assert "secret" in problem_for(error, staff=True).detail
    assert "secret" not in problem_for(error).detail


@pytest.mark.parametrize(
    "error", [SourceError("line 1: a / b / c"), NotFoundError("there is no assignment '/a/b'")]
)
def test_a_student_is_told_what_is_wrong_with_their_own_request(error):
    assert job_problem(error, staff=False, stored_assignment=True).detail == str(error)


def test_an_instructor_is_told_the_cure(school):
    judged = school.post("teacher", "/v1/judge", TASK | {"code": f"import grades\n{CODE}"})
    assert "set `module` in assignment.toml" in judged.json()["message"]


@pytest.mark.parametrize("route", ["judge", "refactor", "repair"])
def test_no_answer_to_a_student_names_the_servers_files(school, route):
    prompted = {"tests/1.in": "1\n", "tests/1.out": "1\n"}
    write_files(school.course / "asks", prompted)
    write_files(school.course / "checked", prompted | {"checker.py": "def check(*_): 1 / 0"})
    asked = [
        TASK | {"code": f"import grades\n{CODE}"},
        TASK | {"code": f"open('data.txt')\n{CODE}"},
        TASK | {"code": f"import json\njson.loads('x')\n{CODE}"},
        TASK | {"code": f"from json import nothing\n{CODE}"},
        {"assignment": "asks", "code": "print(input('n? '))"},
        {"assignment": "checked", "code": "print(2)"},
    ]
    for body in asked if route == "judge" else asked[:1]:
        said = school.post("ann", f"/v1/{route}", body).text
        assert "Error" in said or "n? " in said or "your instructor" in said
        for secret in ".toml", "files/", "checker.py", "/python3", sys.prefix, str(school.course):
            assert secret not in said
