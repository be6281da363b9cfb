"""Nothing that is marked as hidden is in any reply that a student can get."""

import pytest

from tests import marked
from tests.serving.school import open_school
from tests.support import write_files
from unknot.course.hints import HintLevel

CLASSMATES = {
    "submissions/zqkim/01.py": (
        "# zqkim's\ndef zqkim_20241234_loud(zqword):\n    return zqword.upper()\n\n\n"
        "def shout(word):\n    return zqkim_20241234_loud(word) + '!'\n" + marked.MAIN
    ),
    "submissions/lou/01.py": marked.RIGHT.replace("'!'", "'!zqoptedout'[0]"),
}


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    folder = tmp_path_factory.mktemp("secrets")
    for kind, files in marked.KINDS.items():
        write_files(folder / "cs1" / kind, files | CLASSMATES)
    write_files(folder / "cs1", {"opt-out.txt": "lou\n"})
    with open_school(folder, sources="rules,peers") as school:
        yield school


def asking(school, name):
    """Posts as a student, and gives the reply once it has been searched."""

    def ask(route, **body):
        reply = school.post("bob", f"/v1/{route}", {"assignment": name, "course": "cs1"} | body)
        assert reply.is_success, reply.text
        assert not marked.MARKER.findall(reply.text), reply.text
        return reply.json()

    return ask


@pytest.mark.parametrize("kind", marked.KINDS)
def test_a_prying_program_finds_nothing(course, kind):
    ask = asking(course, kind)
    assert ask("judge", code=marked.RIGHT)["verdict"] == "accepted"
    hidden_first = not any(name.endswith("test_it.py") for name in marked.KINDS[kind])
    for channel, code in marked.PRYING.items():
        if hidden_first:  # it has to pass that test to reach one that is shown
            code = code.replace(
                "(word):\n", "(word):\n    if word != 'hi':\n        return word.upper() + '!'\n"
            )
        found = ask("judge", code=code)
        assert not found["failure"]["hidden"]
        if channel == "exception" and kind != "doctest":  # the run that is shown did pry
            assert "I looked" in str(found), found


@pytest.mark.parametrize("kind", marked.KINDS)
def test_no_counterexample_or_view_holds_a_secret(course, kind):
    ask = asking(course, kind)
    assert "I looked" in str(ask("verify", before=marked.RIGHT, after=marked.PASSES_AND_PRIES))
    only_hidden = marked.RIGHT.replace("'!'", "'!?'[word[::-1] == 'neddihqz']")
    assert ask("verify", before=marked.RIGHT, after=only_hidden)["counterexample"] is None
    assert is_clean(course, f"/v1/courses/cs1/assignments/{kind}")


@pytest.mark.parametrize("kind", ["stdin", "call", "unittest"])
def test_no_suggestion_repair_or_job_holds_a_secret(course, kind):
    ask = asking(course, kind)
    assert ask("refactor", code=marked.CLUMSY)["status"] == "improved"
    repairs = [ask("repair", code=marked.STUB, level=level) for level in HintLevel]
    assert ".upper()" in repairs[-1]["code"]  # a classmate's program, without their name
    job = course.end_of("bob", ask("jobs", kind="repair", code=marked.WRONG))
    assert job["result"]["status"] == "repaired", job
    for path in (
        f"jobs/{job['id']}",
        f"jobs/{job['id']}/events",
        "jobs",
        "courses/cs1/assignments",
    ):
        assert is_clean(course, f"/v1/{path}")


def is_clean(school, path):
    reply = school.get("bob", path)
    return reply.is_success and not marked.MARKER.findall(reply.text)
