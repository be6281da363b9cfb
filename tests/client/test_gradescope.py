"""`unknot-client gradescope`, as an autograder runs it."""

import json

import pytest

from tests.serving.live import KNOTTED, WRONG
from tests.support import write_files
from unknot.client.__main__ import main

OWN = {"visibility": "after_due_date", "tests": [{"name": "Größe", "score": 2, "max_score": 3}]}
ADVICE = {
    "tests": [{"name": "Advice", "output": "Try sum.", "score": 9, "extra_data": {"unknot": True}}]
}


@pytest.fixture
def results(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))
    files = {"a.py": KNOTTED, "b.py": WRONG, "advice.json": json.dumps(ADVICE)}
    return write_files(tmp_path, files | {"results.json": json.dumps(OWN)}) / "results.json"


def gradescope(*arguments):
    return main(["gradescope", "--results", "results.json", *arguments])


def test_advice_is_added_once_and_scores_nothing(results):
    assert [gradescope("--advice", "advice.json") for _ in range(2)] == [0, 0]
    found = json.loads(results.read_text())
    own, added = found["tests"]
    assert found | {"tests": [own]} == OWN and "visibility" not in added
    assert [added[key] for key in ("score", "max_score", "output_format")] == [0, 0, "text"]


@pytest.mark.parametrize("text", ["{}", '{"tests": 3}', "[", '{"tests": []}'])
def test_a_broken_run_is_not_turned_into_a_grade(results, text):
    results.write_text(text)
    assert gradescope("--advice", "advice.json") == 2 and results.read_text() == text


def test_a_server_advises_only_through_a_students_key(results, live, monkeypatch, capsys):
    asked = "a.py", "b.py", "-a", "cs1/sign", "--server", live.url, "--sources", "rules"
    monkeypatch.setenv("UNKNOT_KEY", live.keys["teacher"])
    assert gradescope(*asked) == 2 and json.loads(results.read_text()) == OWN
    assert "not a student's" in capsys.readouterr().err
    monkeypatch.setenv("UNKNOT_KEY", live.keys["ann"])
    assert gradescope(*asked) == 0
    _, simpler, mended = json.loads(results.read_text())["tests"]
    assert "Step 1" in simpler["output"] and "wrong answer" in mended["output"]
