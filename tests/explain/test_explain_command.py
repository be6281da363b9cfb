"""`unknot explain` on files, folders and git ranges."""

import os
import subprocess

import pytest

from tests.support import rows, unknot, write_files
from unknot.core.errors import InputError, LimitError
from unknot.explain.history import by_author, explain_range
from unknot.explain.paths import explain_paths

OLD = "def area(r):\n    return 3.14 * r * r\n"
NEW = "def area(radius):\n    return 3.14 * radius * radius\n"


def kinds(found):
    return [each.type for each in (*found.refactorings, *found.behavior_changes)]


@pytest.mark.parametrize(
    "saved",
    [
        NEW.encode("utf-8-sig"),
        NEW.replace("\n", "\r\n").encode(),
        NEW.replace("\n", "\r").encode(),
        (NEW + "# coding is only read at the top é\n").encode(),
        ("# coding: latin-1\n" + NEW + "# é\n").encode("latin-1"),
    ],
)
def test_a_file_is_read_however_it_was_saved(tmp_path, saved):
    write_files(tmp_path, {"a.py": OLD, "B.PY": saved})
    assert kinds(explain_paths(tmp_path / "a.py", tmp_path / "B.PY")) == ["Rename Parameter"]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("b.py", "def f(:\n", r"b\.py: line 1"),
        ("b.py", NEW.encode("utf-16"), "save it as UTF-8"),
        ("b.py", b"x = '\xe9'\n", "save it as UTF-8"),
        ("b.cpp", "int x;", "not in the same language"),
        ("b/c.py", NEW, "two files or two folders"),
    ],
)
def test_bad_input_is_named(tmp_path, name, content, message):
    write_files(tmp_path, {"a.py": OLD, name: content})
    with pytest.raises(InputError, match=message):
        explain_paths(tmp_path / "a.py", tmp_path / name.partition("/")[0])


def test_a_file_past_the_limit_is_refused(tmp_path):
    write_files(tmp_path, {"a.py": OLD, "b.py": "x = 1\n" * 200_000})
    with pytest.raises(LimitError):
        explain_paths(tmp_path / "a.py", tmp_path / "b.py")


def test_in_folders_a_file_that_does_not_parse_is_named_and_skipped(tmp_path):
    both = {"same.py": "def (", "same.cpp": "int f( {"}
    write_files(tmp_path / "a", {"shape.py": OLD, "broken.py": OLD, **both})
    write_files(tmp_path / "b", {"shape.py": NEW, "broken.py": "def (", ".venv/x.py": OLD, **both})
    found = explain_paths(tmp_path / "a", tmp_path / "b")
    assert kinds(found) == ["Rename Parameter"]
    assert [each.file for each in found.skipped] == ["broken.py", "same.py", "same.cpp"]


def git(folder, *arguments, who="Ada"):
    settings = ["-c", f"user.name={who}", "-c", f"user.email={who}@example.org"]
    environment = os.environ | {"GIT_CONFIG_GLOBAL": os.devnull}
    subprocess.run(["git", "-C", folder, *settings, *arguments], check=True, env=environment)


def commit(folder, who, files):
    git(write_files(folder, files), "add", "-A")
    git(folder, "commit", "-qm", f"Work of {who}", who=who)


@pytest.fixture
def team(tmp_path):
    git(tmp_path, "init", "-q", "-b", "main")
    commit(tmp_path, "Ada", {"shape.py": OLD})
    commit(tmp_path, "Bob", {"shape.py": NEW, "notes.txt": "x"})
    commit(tmp_path, "Ada", {"shape.py": NEW.replace("3.14", "3.1416"), "bad.py": "def ("})
    return tmp_path


def test_a_range_sums_up_each_author(team):
    ada, bob = by_author(list(explain_range(team, "HEAD")))
    assert (ada.commits, ada.refactorings, ada.behavior_changes, ada.changed_lines) == (2, 0, 2, 3)
    assert (bob.types, bob.refactored_lines, bob.changed_lines) == ({"Rename Parameter": 1}, 2, 0)


def test_a_merge_counts_for_nobody(team):
    git(team, "checkout", "-qb", "side")
    commit(team, "Bob", {"more.py": "def f():\n    return 1\n"})
    git(team, "checkout", "-q", "main")
    git(team, "merge", "-q", "--no-ff", "-m", "Merge", "side", who="Eve")
    assert [each.name for each in by_author(list(explain_range(team, "HEAD~1..HEAD")))] == ["Bob"]


def test_a_commit_is_read_with_the_headers_that_it_includes(team):
    source = '#include "box.h"\nint Box::area() { return %s; }\n'
    header = "class Box { int w, h; public: int area(); };\n"
    commit(team, "Ada", {"box.h": header, "box.cpp": source % "w * h"})
    commit(team, "Ada", {"box.cpp": source % "this->w * this->h"})
    assert [kinds(each.explanation) for each in explain_range(team, "HEAD~1..")] == [[]]


@pytest.mark.parametrize("revisions", ["nowhere..HEAD", "--output=written"])
def test_a_bad_range_is_bad_input(team, revisions):
    with pytest.raises(InputError, match="git: "):
        list(explain_range(team, revisions))
    assert not (team / "written").exists()


def test_only_the_edited_lines_of_a_long_statement_count(team):
    table = "SIZES = [\n" + "".join(f"    {number},\n" for number in range(9)) + "]\n"
    commit(team, "Ada", {"sizes.py": table})
    commit(team, "Ada", {"sizes.py": table.replace("4", "40")})
    assert [each.changed_lines for each in explain_range(team, "HEAD~2..")] == [11, 1]


def test_the_command_prints_a_range_as_tables_and_as_json(team):
    shown = " ".join(unknot("explain", "HEAD~2..HEAD", "--repo", team).stdout.split())
    assert "shape.py: Rename Parameter 1, 2 1, 2 r to radius in area" in shown
    assert "Skipped bad.py: line 1" in shown and "Bob 1 1 2 0 0 100%" in shown
    (row,) = rows(unknot("explain", "HEAD~2..HEAD", "--json", cwd=team))
    assert list(row) == ["refactorings", "behavior_changes", "skipped", "authors"]
    assert [(each["type"], each["author"]) for each in row["refactorings"]] == [
        ("Rename Parameter", "Bob")
    ]


def test_the_command_shows_code_as_text(tmp_path):
    write_files(tmp_path, {"a.py": "x = 1\n", "b.py": "x = '[bold]\x1b[2J'\n"})
    done = unknot("explain", "a.py", "b.py", cwd=tmp_path)
    assert (done.returncode, "'[bold]\\x1b[2J'" in done.stdout) == (0, True)
    assert unknot("explain", "a.py", cwd=tmp_path).returncode == 2


def test_a_mailmap_joins_authors(team):
    write_files(team, {".mailmap": "Ada <Ada@example.org> <Bob@example.org>\n"})
    assert [(each.name, each.commits) for each in by_author(list(explain_range(team, "HEAD")))] == [
        ("Ada", 3)
    ]


def test_no_program_that_the_repository_names_is_run(team):
    write_files(team, {".gitattributes": "*.py diff=own filter=own\n"})
    keys = (
        "core.fsmonitor",
        "core.pager",
        "diff.external",
        "diff.own.textconv",
        "filter.own.smudge",
    )
    for key in keys:
        git(team, "config", key, f"touch {team / 'ran'}")
    assert len(list(explain_range(team, "HEAD"))) == 3
    assert not (team / "ran").exists()
