"""Notebooks, several files and work in progress, through a server."""

import json

import pytest

from tests.serving.live import KNOTTED, SIMPLE
from tests.support import notebook, write_files
from unknot.client import ClientError
from unknot.client.__main__ import main

MAIN = "from signs import f\n"
RULES = {"assignment": "sign", "sources": ["rules"]}


@pytest.fixture
def command(live, monkeypatch):
    monkeypatch.setenv("UNKNOT_KEY", live.keys["ann"])
    return lambda *words: main([*map(str, words), "-a", "sign", "--server", live.url])


def test_a_folder_is_sent_with_only_the_modules_that_it_imports(command, live, tmp_path):
    files = {"main.py": MAIN, "signs.py": KNOTTED, "test_mine.py": "diary = 1"}
    folder = write_files(tmp_path, files)
    assert command("judge", folder / "main.py") == 0
    assert command("refactor", folder, "--sources", "rules", "--write") == 0
    assert [(folder / name).read_text() for name in ("main.py", "signs.py")] == [MAIN, SIMPLE]
    job = live.client().submit(
        "judge", {"code": MAIN, "assignment": "sign", "files": {"signs.py": ""}}
    )
    assert live.client().job(job.id, 30).result["verdict"] == "runtime_error"


@pytest.mark.parametrize("name", ["../signs.py", "/tmp/signs.py", "signs.txt", "a\0.py", "main.py"])
def test_a_name_that_is_no_other_modules_is_refused(live, name):
    with pytest.raises(ClientError, match=r"not a module's path|given twice"):
        live.client().judge(MAIN, assignment="sign", files={name: SIMPLE})


def test_a_module_that_nothing_imports_is_named(live):
    with pytest.raises(ClientError, match=r"other\.py is no part"):
        live.client().judge(KNOTTED, assignment="sign", file="other.py", files={"main.py": SIMPLE})


def test_a_large_notebook_is_written_back_with_its_outputs(command, tmp_path, capsys):
    text = notebook("!ls", KNOTTED, picture="x" * 3_000_000)
    (file := tmp_path / "lab.ipynb").write_text(text)
    assert command("refactor", file, "--sources", "rules", "--write") == 0
    expected = json.loads(text)
    expected["cells"][1]["source"] = SIMPLE.splitlines(True)
    assert json.loads(file.read_text()) == expected
    assert "in cell 2" in (said := capsys.readouterr().out) and "Tests run: 4." in said


def test_a_job_keeps_no_output_of_a_notebook(live):
    client = live.client()
    job = client.submit("judge", {"code": notebook(SIMPLE), "assignment": "sign"})
    assert client.job(job.id, 30).result["verdict"] == "accepted"
    assert "shown before" not in str(client._connection.call(f"v1/jobs/{job.id}"))


@pytest.mark.parametrize(
    ("name", "settings", "steps"),
    [
        ("open", "", 1),
        ("read", "review = true", 0),
        ("early", "release = 2999-01-01\nbefore_release = 'tips'", 0),
    ],
)
def test_work_in_progress_gets_steps_within_the_courses_limits(live, name, settings, steps):
    live.assignment(name, settings, **{"tests/5.call": "g()", "tests/5.out": "1"})
    answer = live.client().refactor(
        KNOTTED + "def g():\n    pass\n", **RULES | {"assignment": name}
    )
    assert (answer.status, len(answer.steps)) == ("input_fails", steps)
    assert ("return n > 0" in repr(answer)) == bool(steps)
