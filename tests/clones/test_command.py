import json

import pytest

from tests.clones.samples import BOTH, FIRST, SECOND
from tests.support import rows, unknot, write_files
from unknot.clones.project import find_project
from unknot.clones.project_files import ProjectFiles
from unknot.core.errors import InputError


def test_it_lists_groups_skips_what_it_cannot_read_and_writes_sarif(tmp_path):
    files = {"a b.py": FIRST, "lib/b.py": SECOND, "bad.py": "def (", "old/c.py": BOTH}
    files |= {".venv/d.py": BOTH, "pyproject.toml": "[tool.unknot.clones]\nexclude = ['old']\n"}
    done = unknot("clones", ".", "--json", "--sarif", "log", cwd=write_files(tmp_path, files))
    [group] = rows(done)
    assert group["fragments"] == [{"file": f, "start": 2, "end": 8} for f in ("a b.py", "lib/b.py")]
    assert group["recommended"] and done.returncode == 0 and "bad.py: line 1" in done.stderr
    [result] = json.loads((tmp_path / "log").read_text())["runs"][0]["results"]
    assert result["locations"][0]["physicalLocation"] == {
        "artifactLocation": {"uri": "a%20b.py"},
        "region": {"startLine": 2, "endLine": 8},
    }


def test_the_hook_compares_its_files_with_the_whole_project(tmp_path):
    write_files(tmp_path, {"a.py": FIRST, "lib/b.py": SECOND, "c.py": "x = 1\n"})
    hook = ["clones", "--project", "--check"]
    assert [unknot(*hook, f, cwd=tmp_path).returncode for f in ("lib/b.py", "c.py")] == [1, 0]


def test_extraction_is_shown_and_then_saved_as_the_file_was(tmp_path):
    saved = ("# coding: latin-1\n# é\n" + BOTH).replace("\n", "\r\n").encode("latin-1")
    file = write_files(tmp_path, {"a.py": saved}) / "a.py"
    shown = unknot("clones", file, "--extract", 1, "--name", "mean_of")
    assert "+    mean = mean_of(scores, 40)" in shown.stdout and "No test has" in shown.stderr
    assert file.read_bytes() == saved
    assert unknot("clones", file, "--extract", "all", "--write").returncode == 0
    assert file.read_bytes().startswith(b"# coding: latin-1\r\n# \xe9\r\n\r\n\r\ndef compute_mean(")


def test_a_mistake_in_the_settings_is_named(tmp_path):
    write_files(tmp_path, {"unknot.toml": "[clones.size]\npercentil = 3\n"})
    done = unknot("clones", tmp_path)
    assert done.returncode == 2 and "clones.size.percentil: unknown key" in done.stderr


@pytest.mark.parametrize(
    ("name", "text"),
    [("a.py", FIRST), ("__init__.py", ""), ("notes.txt", "mine"), ("other.sarif", '{"runs": []}')],
)
def test_a_log_replaces_no_other_file(tmp_path, name, text):
    write_files(tmp_path, {name: text, "b.py": BOTH})
    done = unknot("clones", "--sarif", name, "b.py", cwd=tmp_path)
    assert done.returncode == 2 and name in done.stderr
    assert (tmp_path / name).read_text() == text


def test_a_log_replaces_an_earlier_log(tmp_path):
    write_files(tmp_path, {"a.py": FIRST, "b.py": BOTH})
    for file, results in (("a.py", 0), ("b.py", 1)):
        assert unknot("clones", "--sarif", "log", file, cwd=tmp_path).returncode == 0
        assert len(json.loads((tmp_path / "log").read_text())["runs"][0]["results"]) == results


@pytest.mark.parametrize(("on_disk", "new"), [("x = 2\n", "y = 1\n"), ("x = 1\n", "あ = 1\n")])
def test_no_file_is_saved_if_one_has_changed_or_cannot_be_encoded(tmp_path, on_disk, new):
    coding = "# coding: latin-1\n"
    write_files(tmp_path, {"a.py": FIRST, "b.py": coding + "x = 1\n"})
    files = ProjectFiles(find_project(tmp_path))
    files.add([tmp_path])
    (tmp_path / "b.py").write_text(coding + on_disk)
    with pytest.raises(InputError, match=r"b\.py"):
        files.save({str(tmp_path / "a.py"): SECOND, str(tmp_path / "b.py"): coding + new})
    assert {f.name: f.read_text() for f in tmp_path.iterdir()} == {
        "a.py": FIRST,
        "b.py": coding + on_disk,
    }
