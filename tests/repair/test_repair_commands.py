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
