"""`unknot repair` and `unknot eval --repair`."""

import json

import pytest

from tests.support import rows, unknot, write_files

RIGHT = "a, b = map(int, input().split())\nprint(max(a, b) - min(a, b))\n"
WRONG = RIGHT.replace(") - min", ") + min")
NO_MODEL = ("--sources", "rules,peers")


@pytest.fixture
def course(tmp_path):
    files = {f"tests/{n}.in": f"{n} {2 * n + 3}\n" for n in (1, 5, 9)}
    files |= {f"tests/{n}.out": f"{n + 3}\n" for n in (1, 5, 9)}
    files |= {"submissions/ann/01.py": "# <b>\n", "submissions/ann/02.py": RIGHT}
    files["submissions/bob/01.py"] = "# <script>\n" + WRONG
    write_files(tmp_path / "course" / "gap", files)
    return tmp_path / "course"


def test_levels_json_and_write(course, tmp_path):
    file = write_files(tmp_path, {"mine.py": WRONG.replace("\n", "\r\n")}) / "mine.py"
    asked = ("repair", file, "-a", course / "gap", *NO_MODEL)
    hinted = unknot(*asked, "--level", "where")
    assert "Line 2\n" in hinted.stdout and "min" not in hinted.stdout.replace(str(file), "")
    [row] = rows(unknot(*asked, "--json", "--write"))
    assert (row["file"], row["status"], row["distance"]) == (str(file), "repaired", 1)
    assert file.read_bytes() == row["code"].encode() == RIGHT.replace("\n", "\r\n").encode()
    assert unknot(*asked, "--level", "all").returncode == 2


def test_eval_never_uses_the_authors_own_later_version(course, tmp_path):
    out = tmp_path / "out"
    [summary] = rows(unknot("eval", course, "-o", out, "--repair", *NO_MODEL, "--json"))
    assert (summary["programs"], summary["repaired"]["value"]) == (2, 0.5)
    results = map(json.loads, (out / "results.jsonl").read_text().splitlines())
    assert [row["status"] for row in results] == ["failed", "repaired"]
    page = (out / "report.html").read_text()
    assert "&lt;script&gt;" in page and "<script>" not in page
    assert unknot("eval", course, "-o", out, "--repair", "--sources", "rules").returncode == 2


def test_write_keeps_a_copy_and_saves_no_rewrite_unasked(course, tmp_path):
    stub = "# later\r\npass\r\n"
    write_files(tmp_path, {"mine.py": stub, "mine.py.orig": "an earlier copy"})
    (file := tmp_path / "mine.py").chmod(0o640)
    asked = ("repair", file, "-a", course / "gap", "--sources", "peers", "--write")
    refused = unknot(*asked)
    assert refused.returncode == 1 and "--allow-rewrite" in refused.stderr
    assert file.read_bytes() == stub.encode()
    saved, copy = unknot(*asked, "--allow-rewrite"), tmp_path / "mine.py.orig.2"
    assert saved.returncode == 0 and str(copy) in saved.stderr and "max(" in file.read_text()
    assert copy.read_bytes() == stub.encode() and copy.stat().st_mode == file.stat().st_mode
    assert (tmp_path / "mine.py.orig").read_text() == "an earlier copy"


def test_refactor_keeps_a_copy_too(course, tmp_path):
    long = "a, b = map(int, input().split())\nif (a > b) == True:\n    a, b = b, a\n"
    long += "total = 0\nfor x in [b, -a]:\n    total += x\nprint(total)\n"
    file = write_files(tmp_path, {"mine.py": long}) / "mine.py"
    unknot("refactor", file, "-a", course / "gap", "--sources", "rules", "--write")
    assert file.read_text() != long == (tmp_path / "mine.py.orig").read_text()
