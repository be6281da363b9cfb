"""Trying a change before seeing it, marking a suggestion, and reading it in another language."""

import pytest

from tests.serving.school import CODE, SECRET, SIMPLE, TASK


def test_the_lesson_and_its_lines_come_first_and_the_answer_when_asked(school):
    school.configure(practice=True)
    job = school.end_of("ann", school.submit("ann"))
    answer = job["result"]
    assert answer["practice"] and "return n > 0" not in str(job)
    assert [(item["line"], item["end_line"]) for item in answer["items"]] == [(2, 4)]
    assert answer["tips"][0]["lesson"] and answer["reachable_cc"] == 1
    revealed = school.get("ann", f"/v1/jobs/{job['id']}?reveal=true").json()["result"]
    assert (revealed["code"], revealed["practice"]) == (SIMPLE, False)
    assert school.post("ann", "/v1/refactor", TASK | {"reveal": True}).json()["code"] == SIMPLE


def test_a_simple_program_leaves_nothing_to_practise(school):
    school.configure(practice=True)
    answer = school.post("ann", "/v1/refactor", TASK | {"code": SIMPLE}).json()
    assert (answer["practice"], answer["notes"]) == (False, [])


def test_asking_for_the_answer_does_not_lift_a_release_date(school):
    school.configure(practice=True, release="2999-01-01", before_release="tips")
    answer = school.post("ann", "/v1/refactor", TASK | {"reveal": True}).json()
    assert (answer["code"], answer["practice"]) == (CODE, False)


@pytest.mark.parametrize(
    ("version", "status"),
    [
        (SIMPLE, "simpler"),
        (CODE.replace("n > 0", "0 < n"), "not_simpler"),
        ("def f(n):\n    return n >", "syntax_error"),
        ("def f(n):\n    return max(n, 0) > 0\n", "breaks_policy"),
        ("def f(n):\n    return n >= 0\n", "not_the_same"),
        ("def f(n):\n    return n > 0 and str(n)[::-1] != '372819'\n", "not_the_same"),
    ],
)
def test_a_students_version_goes_through_the_gate(school, version, status):
    school.configure(forbid=["max"])
    asked = {"assignment": "sign", "before": CODE, "after": version}
    reply = school.post("ann", "/v1/practice", asked)
    assert reply.json()["status"] == status and SECRET not in reply.text
    if ">=" in version:
        assert reply.json()["verification"]["counterexample"]["input"] == "f(0)"


def test_a_student_marks_their_own_suggestion_and_staff_see_it_by_lesson(school):
    def mark(user, value, suggestion=None):
        path = f"/v1/jobs/{job['id']}/marks/{suggestion or job['result']['items'][0]['id']}"
        return school.call(user, "PUT", path, {"mark": value}).status_code

    def totals():
        lessons = school.get("teacher", "/v1/courses/cs1/lessons").json()["lessons"]
        return {each["name"]: each["marks"] for each in lessons if each["marks"]}

    job = school.end_of("ann", school.submit("ann"))
    assert [mark("ann", "helpful"), mark("ann", "unclear")] == [204, 204]
    refused = mark("bob", "wrong"), mark("teacher", "wrong"), mark("ann", "wrong", "x")
    assert (*refused, mark("ann", "great")) == (404, 403, 404, 422)
    assert totals() == {job["result"]["steps"][0]["name"]: {"unclear": 1}}
    assert school.post("ann", "/v1/refactor", TASK).json()["items"][0]["mark"] == "unclear"
    assert (mark("ann", None), totals()) == (204, {})


def test_a_lesson_is_in_the_browsers_language_unless_the_course_has_one(school):
    def lesson(language):
        headers = {"Accept-Language": language}
        return school.post("ann", "/v1/refactor", TASK, headers).json()["steps"][0]["lesson"]

    english, spanish = lesson("fr, en;q=0.5"), lesson("es-MX")
    school.call("teacher", "PUT", "/v1/courses/cs1/language", {"language": "ja"})
    assert len({english, spanish, lesson("es-MX")}) == 3 and english.isascii()
