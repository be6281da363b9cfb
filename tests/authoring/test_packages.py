"""`unknot packages`, from wheels on disk."""

import zipfile

import pytest

from tests.support import notebook, unknot, write_files
from unknot.course.requirements import needs_of


@pytest.mark.parametrize(
    ("files", "wanted"),
    [
        ({"requirements.txt": "\ufeffnumpy==2.1 # why\r\n\r\n-e .\r\njupyter\r\n"}, ["numpy==2.1"]),
        ({"Requirements.TXT": "x @ https://example.org/x.whl\n--pre\nemoji"}, ["emoji"]),
        ({"environment.yml": "dependencies: [gcc, numpy=2.1, {pip: [x]}]"}, ["numpy==2.1.*", "x"]),
        ({"a/b.py": "import os, PIL\nimport mine", "a/mine.py": ""}, ["pillow"]),
        ({"a.ipynb": notebook("%load_ext x\nfrom bs4 import x")}, ["beautifulsoup4"]),
        ({"a.py": "import emoji, unheard_of", "emoji.py": ""}, []),
    ],
)
def test_needs_come_from_lists_and_from_imports_that_are_well_known(tmp_path, files, wanted):
    assert list(needs_of(write_files(tmp_path, files)).requirements) == wanted


def test_one_command_gives_the_jail_a_courses_packages(tmp_path):
    with zipfile.ZipFile(tmp_path / "tiny-2.0-py3-none-any.whl", "w") as wheel:
        wheel.writestr("tiny.py", "ONE = 1\n")
        wheel.writestr(
            "tiny-2.0.dist-info/METADATA", "Metadata-Version: 2.1\nName: tiny\nVersion: 2.0\n"
        )
        wheel.writestr("tiny-2.0.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\n")
        wheel.writestr("tiny-2.0.dist-info/RECORD", "")
    files = {"requirements.txt": "tiny", "lab/1.call": "f()", "lab/1.out": "1"}
    course = write_files(tmp_path / "course", files)
    (program := tmp_path / "p.py").write_text("import tiny\ndef f():\n    return tiny.ONE\n")
    before = unknot("judge", program, "-a", course / "lab")
    assert before.returncode == 1 and "unknot packages" in before.stdout + before.stderr
    assert unknot("packages", course, "--wheels", tmp_path).returncode == 0
    assert unknot("judge", program, "-a", course / "lab").returncode == 0


def test_a_list_that_is_not_valid_is_named_and_stops_no_other(tmp_path):
    files = {"environment.yml": "a: [", "requirements.txt": "emoji", "pyproject.toml": "[tool.x]"}
    needs = needs_of(write_files(tmp_path, files))
    assert (needs.requirements, needs.unread) == (("emoji",), (str(tmp_path / "environment.yml"),))
