"""A course that learns from the programs that its students send from the page."""

import pytest

from tests.serving.school import BUGGY, CODE, SIMPLE, TASK, open_school
from unknot.course.collected import collected
from unknot.course.folder import load_assignment
from unknot.eval.programs import read_course
from unknot.finetune.mining import mine
from unknot.finetune.options import MiningOptions
from unknot.finetune.run import _lasting
from unknot.peers import load_classmates
from unknot.serving.editing.drafts import remove

URL = "/v1/courses/cs1/collection"
MARKED = CODE.replace("n", "sent").replace("retursent", "return")


@pytest.fixture
def school(tmp_path):
    with open_school(tmp_path) as opened:
        remove(opened.course / "sign/submissions")
        yield opened


def switch(school, on=True, user="teacher"):
    return school.call(user, "PUT", URL, {"on": on})


def send(school, user="ann", code=MARKED, **more):
    return school.end_of(user, school.submit(user, **TASK | {"code": code, "collect": True} | more))


def kept(school):
    return [(file.parent.name, file.read_text()) for file in collected(school.course / "sign")]


def test_only_a_student_who_was_told_is_collected_and_only_while_it_is_on(school):
    send(school)
    assert switch(school, user="ann").status_code == 403
    assert switch(school).json() == {"on": True, "programs": 0, "retention_days": 30}
    assert school.get("ann", "/v1/me").json()["courses"][0]["collects"]
    send(school, collect=False), send(school, "teacher"), send(school, "admin")
    assert kept(school) == []
    send(school, code=BUGGY), send(school, code=f"# by Ann\n{CODE}"), send(school, code=BUGGY)
    assert kept(school) == [("Ann", BUGGY), ("Ann", f"# by student\n{CODE}")]
    assert switch(school, False).json()["programs"] == 0 and kept(school) == []


@pytest.mark.parametrize("kind", ["evaluation", "training", "feedback"])
def test_a_run_with_nothing_to_work_on_is_refused_with_the_cure(school, kind):
    reply = school.post("teacher", "/v1/jobs", {"kind": kind})
    assert reply.status_code == 422 and "unknot import" in reply.text
    assert ("switch on collection" in reply.text) == (kind != "feedback")


def test_classmates_and_mining_use_it_and_no_pairs_file_keeps_it(school):
    switch(school), send(school)
    sign = school.course / "sign"
    assert load_classmates(sign) and not load_classmates(sign).without(["Ann"])
    for root in (school.course, sign):
        listing = read_course(root)
        assert [listing.source(each).code for each in listing.programs] == [MARKED]
        pairs = mine(root, school.service.runtime, MiningOptions(test_share=0)).pairs
        assert pairs[0].before == MARKED and {pair.authors for pair in pairs} == {("Ann",)}
    assert _lasting(pairs, {"sign": load_assignment(sign)}) == []


def test_opting_out_deletes_what_was_collected_and_stops_more(school):
    switch(school), send(school), send(school, "bob", SIMPLE)
    school.call("ann", "PUT", "/v1/courses/cs1/members/ann/left-out", {"left_out": True})
    send(school, code=CODE)
    assert kept(school) == [("bob", SIMPLE)]


@pytest.mark.parametrize("has_expired", [False, True])
def test_an_evaluation_uses_it_and_a_deletion_leaves_none_of_it(school, tmp_path, has_expired):
    switch(school), send(school), send(school, "bob", CODE)
    job = school.end_of("teacher", school.submit("teacher", "evaluation", course="cs1"))
    assert job["state"] == "done", job

    def holders():
        files = (path for path in tmp_path.rglob("*") if path.is_file())
        return [path for path in files if b"f(sent)" in path.read_bytes()]

    assert any("runs" in path.parts for path in holders())
    if has_expired:
        school.service.privacy.collector.tidy(school.service.catalog.courses["cs1"], 1e12)
        assert kept(school) == []
    school.call("teacher", "DELETE", "/v1/courses/cs1/members/ann").raise_for_status()
    assert holders() == []


def test_retention_and_the_limit_on_attempts_reach_it(school):
    switch(school)
    for number in range(22):
        send(school, code=f"{SIMPLE}x = {number}\n", kind="judge")
    school.service.privacy.tidy(30)
    assert [code for _, code in kept(school)] == [f"{SIMPLE}x = {n}\n" for n in range(2, 22)]
    school.service.privacy.tidy(0)
    assert kept(school) == []
