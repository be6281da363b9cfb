"""Making and changing assignments over HTTP, and backing everything up."""

import io
import zipfile

from tests.serving.school import CODE, TASK, TESTS

COURSE = "/v1/courses/cs1"


def upload(school, files, query=""):
    with zipfile.ZipFile(data := io.BytesIO(), "w") as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return school.post("teacher", f"{COURSE}/uploads{query}", data.getvalue())


def test_a_new_assignment_is_judged_at_once_and_its_markup_stays_text(school):
    name, markup = "<b>&'\"", "<script>alert(1)</script>"
    body = {"tests": [TESTS[0], TESTS[1] | {"hidden": True}], "statement": markup}
    made = school.call("teacher", "PUT", path := f"{COURSE}/assignments/{name}", body)
    assert made.status_code == 201
    assert school.call("teacher", "PUT", path, body, {"If-None-Match": "*"}).status_code == 409
    shown = school.get("ann", path)
    assert (shown.json()["statement"], shown.json()["hidden_tests"]) == (markup, 1)
    assert shown.headers["Content-Type"] == "application/json"
    assert shown.headers["X-Content-Type-Options"] == "nosniff"
    judged = school.post("ann", "/v1/judge", {"code": CODE, "assignment": name})
    assert judged.json()["verdict"] == "accepted"


def test_a_bad_change_changes_nothing_and_a_good_one_keeps_the_submissions(school):
    def files():
        return {path: path.read_text() for path in school.course.glob("*/**/*") if path.is_file()}

    before, path = files(), f"{COURSE}/assignments/sign"
    for bad in ({"settings": {"release": "soon"}}, {"reference": "("}, {"settings": {"x": [None]}}):
        assert school.call("teacher", "PUT", path, bad).status_code == 422
    outside = upload(school, {"../out/1.in": "", "../out/1.out": ""})
    half = upload(school, {"a/1.in": "", "a/1.out": "", "b/1.in": ""})
    new = {"sign/tests/1.call": "f(3)", "sign/tests/1.out": "False"}
    assert [each.status_code for each in (outside, half, upload(school, new))] == [422, 422, 409]
    assert files() == before
    assert upload(school, new, "?replace=true").status_code == 201
    assert school.post("ann", "/v1/judge", TASK).json()["verdict"] == "wrong_answer"
    assert (school.course / "sign/submissions/Ann/01.py").read_text() == CODE


def test_typed_tests_do_not_replace_those_that_hold_more(school):
    (school.course / "sign/tests/4.doctest").write_text(">>> f(1)\nTrue\n")
    shown = school.get("teacher", path := f"{COURSE}/assignments/sign").json()
    assert [test["plain"] for test in shown["tests"]] == [True, True, True, False]
    assert school.call("teacher", "PUT", path, {"tests": TESTS}).status_code == 409
