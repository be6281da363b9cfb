import subprocess
import sys

import pytest

from tests.support import SMALL_MODEL, rows, unknot, write_files

CLEAN = (
    "# é\nn = int(input())\nif n > 0:\n    big = True\nelse:\n    big = False\nprint(big, 'é')\n"
)
SAVED = {
    "bom.py": b"\xef\xbb\xbf" + CLEAN.encode(),
    "crlf.py": CLEAN.replace("\n", "\r\n").encode(),
    "coding.py": ("# coding: latin-1\n" + CLEAN).encode("latin-1"),
    "tabs.py": CLEAN.replace("    ", "\t").encode(),
    "formfeed.py": CLEAN.replace("if", "\f\nif").encode(),
    "課題 1.py": CLEAN.encode(),
}


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    tests = {
        "t/1.in": "\ufeff3\r\n",
        "t/1.out": "\ufeffTrue é\r\n",
        "t/é.in": "-3",
        "t/é.out": "False é",
    }
    programs = {"clean.py": CLEAN, "wrong.py": "print('True é')", "bad.py": "print("}
    return write_files(tmp_path, tests | programs | SAVED)


def test_files_as_people_save_them_give_the_same_results(folder):
    names = ["clean.py", *SAVED]
    measured = rows(unknot("metrics", *names, "--json"))
    assert [(row["file"], row["cc"], row["tokens"]) for row in measured] == [
        (n, 2, 27) for n in names
    ]
    assert {row["verdict"] for row in rows(unknot("judge", *names, "-a", "t", "--json"))} == {
        "accepted"
    }
    done = unknot("refactor", *names, "-a", "t", "--sources", "rules", "--json", "--write")
    assert [row["after"]["cc"] for row in rows(done)] == [1] * len(names)
    for name, saved in SAVED.items():
        start, end = saved.index(b"if n"), saved.index(b"print")
        line_end = b"\r\n" if b"\r" in saved else b"\n"
        assert (folder / name).read_bytes() == saved[:start] + b"big = n > 0" + line_end + saved[
            end:
        ]


def test_refactor_shows_steps_and_leaves_the_file_alone(folder):
    done = unknot("refactor", "clean.py", "-a", "t", "--sources", "rules")
    assert done.returncode == 0
    assert "CC 2 -> 1" in done.stdout and "\n+big = n > 0\n" in done.stdout
    assert (folder / "clean.py").read_text() == CLEAN


def test_judge_shows_the_first_failing_test(folder):
    done = unknot("judge", "wrong.py", "-a", "t")
    assert done.stdout.splitlines() == [
        "wrong.py: wrong answer on test é",
        "  input     -3",
        "  expected  False é",
        "  got       True é",
        "  Tests run: 2.",
    ]


def test_a_programs_output_cannot_steer_the_terminal(folder):
    (folder / "p.py").write_text("print('\\x1b]0;title\\x07')")
    assert "\\x1b]0;title\\x07" in unknot("judge", "p.py", "-a", "t").stdout


@pytest.mark.parametrize(
    ("command", "status", "said"),
    [
        ("judge clean.py -a t", 0, "accepted"),
        ("judge bad.py clean.py -a t", 1, "syntax error"),
        ("judge absent.py clean.py -a t", 2, "clean.py: accepted"),
        ("judge clean.py -a absent", 2, "absent"),
        ("metrics bad.py", 2, "bad.py: line 1"),
        ("metrics t", 2, "cannot read t"),
        ("verify clean.py tabs.py -a t", 0, "No difference on"),
        ("verify clean.py wrong.py -a t", 1, "They differ"),
        ("refactor wrong.py -a t", 1, "must pass its tests first"),
        ("refactor clean.py -a t -n 0", 2, "refactor.n"),
        ("refactor clean.py -a t --sources magic", 2, "'rules'"),
        ("refactor clean.py -a t --sources model --model ./absent", 3, "absent"),
        ("doctor --model ./absent", 3, "FAIL  model"),
    ],
)
def test_exit_statuses(folder, command, status, said):
    done = unknot(*command.split())
    assert done.returncode == status
    assert said in done.stdout + done.stderr


def test_without_a_jail_the_status_is_3(folder, monkeypatch):
    monkeypatch.setenv("UNKNOT_SANDBOX__NSJAIL", "/bin/false")
    done = unknot("judge", "clean.py", "-a", "t", "--json")
    assert (done.returncode, done.stdout) == (3, "")


@pytest.mark.parametrize("command", ["--help", "metrics clean.py", "judge clean.py -a t"])
def test_quick_commands_import_no_torch(folder, command):
    run = [sys.executable, "-X", "importtime", "-m", "unknot", *command.split()]
    imported = subprocess.run(run, capture_output=True, text=True, check=True).stderr
    assert "unknot.cli" in imported and "torch" not in imported and "libcst" not in imported


def test_the_demo_runs_a_real_model_through_the_real_jail(monkeypatch):
    monkeypatch.setenv("UNKNOT_REFACTOR__ROUNDS", "1")
    (answer,) = rows(unknot("demo", "--model", SMALL_MODEL, "-n", "3", "--json"))
    assert answer["status"] == "improved"
    assert [each["source"] for each in answer["candidates"]].count("model") >= 3
