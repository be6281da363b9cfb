"""An edit or an upload changes only what it names, notices a conflict, and can be taken back."""

import io
import shutil
import tomllib
import zipfile
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from itertools import count

import pytest

from tests.serving.school import CODE, SIMPLE, open_school
from tests.support import write_files
from unknot.serving.editing import versions

COURSE = "/v1/courses/cs1"
TOML = """# mine
hidden = ["secret*"]
release = 2999-01-01
before_release = "nothing"
level = "built-ins"
"""
LAB = {
    "assignment.toml": TOML,
    "statement.md": "Sign.",
    "reference.py": SIMPLE,
    "tests/README.md": "How these were made.",
    "tests/sample.call": "f(3)",
    "tests/sample.ans": "True",
    "tests/secret1.call": "f(-3)",
    "tests/secret1.out": "False",
    "tests/secret2.call": "f(0)",
    "tests/secret2.out": "False",
    "submissions/ann/01.py": CODE,
}
NEW = {"call": "f(7)", "output": "True"}
SUITE = "from main import f\ndef test_one(): assert f(1)\ndef test_secret(): assert f(2)\n"
_NUMBERS = count()


@pytest.fixture(scope="module")
def school(tmp_path_factory):
    with open_school(tmp_path_factory.mktemp("editing")) as opened:
        yield opened


class Lab:
    def __init__(self, school, files=LAB):
        self.school, self.name = school, f"lab{next(_NUMBERS)}"
        self.folder = write_files(school.course / self.name, files)
        self.url = f"{COURSE}/assignments/{self.name}"

    def files(self):
        paths = (path for path in self.folder.rglob("*") if path.is_file())
        return {path.relative_to(self.folder).as_posix(): path.read_text() for path in paths}

    def settings(self):
        return tomllib.loads(self.files()["assignment.toml"])

    def get(self):
        return self.school.get("teacher", self.url).json()

    def hidden(self):
        return {test["name"]: test["hidden"] for test in self.get()["tests"]}

    def put(self, status=200, **body):
        reply = self.school.call("teacher", "PUT", self.url, body)
        assert reply.status_code == status, reply.text
        return reply.json()

    def upload(self, files, query="replace=true", status=201):
        return upload(self.school, files, f"name={self.name}&{query}", status)

    def versions(self):
        listed = self.school.get("teacher", f"{COURSE}/versions").json()
        return [each for each in listed if each["name"] == self.name]

    def restore(self, version, query=""):
        reply = self.school.post("teacher", f"{COURSE}/versions/{version['id']}/restore{query}")
        assert reply.status_code == 200, reply.text
        return reply.json()


@pytest.fixture
def lab(school):
    return Lab(school)


def upload(school, files, query, status):
    with zipfile.ZipFile(data := io.BytesIO(), "w") as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    reply = school.post("teacher", f"{COURSE}/uploads?{query}", data.getvalue())
    assert reply.status_code == status, reply.text
    return reply.json()


@pytest.mark.parametrize("whole_list", [False, True])
def test_adding_a_test_touches_no_other_file(lab, whole_list):
    if whole_list:
        lab.put(tests=[*({k: t[k] for k in ("call", "output")} for t in lab.get()["tests"]), NEW])
    else:
        lab.put(add_tests=[NEW])
    assert lab.files() == LAB | {"tests/test01.call": "f(7)", "tests/test01.out": "True"}


def test_hidden_changes_only_as_far_as_a_test_needs(lab):
    lab.put(add_tests=[NEW | {"hidden": True}])
    assert lab.settings()["hidden"] == ["secret*", "test01"]
    write_files(lab.folder, {"files/secret.csv": "1"})
    lab.put(change_tests={"secret1": {"hidden": False}, "test01": None})
    assert lab.hidden() == {"sample": False, "secret1": False, "secret2": True}
    assert lab.settings()["hidden"] == ["files/secret.csv", "secret2"]
    assert lab.files()["assignment.toml"].startswith("# mine")


def test_a_test_changes_in_its_own_files(lab):
    lab.put(change_tests={"sample": {"output": "1"}, "secret2": {"input": "", "output": "x\n"}})
    expected = LAB | {"tests/sample.ans": "1", "tests/secret2.in": "", "tests/secret2.out": "x\n"}
    del expected["tests/secret2.call"]
    assert lab.files() == expected


def test_a_list_of_tests_keeps_its_order_and_what_was_hidden(lab):
    lab.put(tests=[NEW, {"call": "f(0)", "output": "False"}, {"call": "f(-3)", "output": "False"}])
    shown = [(test["call"], test["hidden"]) for test in lab.get()["tests"]]
    assert shown == [("f(7)", False), ("f(0)", True), ("f(-3)", True)]


@pytest.mark.parametrize(
    "files",
    [
        {"tests/test_f.py": SUITE, "assignment.toml": 'hidden = ["test_secret"]'},
        {"reference.py": 'def f(n):\n    """\n    >>> f(1)\n    1\n    """\n    return n\n'},
        {"1.in": "1", "1.out": "1", "1.args": "-v"},
        {"tests/input1.txt": "", "tests/output1.txt": "1", "assignment.toml.txt": 'hidden = ["1"]'},
    ],
    ids=["test file", "docstring", "bare folder", "other spellings"],
)
def test_a_typed_test_joins_tests_of_other_kinds(school, files):
    lab = Lab(school, files)
    before = lab.get()["tests"]
    after = lab.put(add_tests=[NEW | {"hidden": True}])["tests"]
    assert [test for test in after if test["call"] != "f(7)"] == before
    assert len(after) == len(before) + 1


def test_saves_at_the_same_time_lose_no_test(lab):
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda n: lab.put(add_tests=[NEW | {"call": f"f({n})"}]), range(10, 14)))
    assert {f"f({n})" for n in range(10, 14)} < {test["call"] for test in lab.get()["tests"]}


def test_only_two_changes_to_one_part_conflict(lab):
    seen = lab.get()["fingerprints"]
    lab.put(statement="Theirs.")
    lab.put(settings={"level": "anything"}, seen={"setting level": seen["setting level"]})
    refused = lab.put(409, statement="Mine.", seen={"statement": seen["statement"]})
    assert "statement" in refused["detail"] and lab.get()["statement"] == "Theirs."


@pytest.mark.parametrize(
    "body",
    [
        {"add_tests": [{"input": "\n", "output": " "}]},
        {"tests": [{"input": "", "output": ""}]},
        {"change_tests": {"sample": {"input": "", "output": ""}}},
        {"change_tests": dict.fromkeys(("sample", "secret1", "secret2"))},
        {"files": {"../sign/statement.md": "x"}},
        {"files": {"Submissions/ann/01.py": None}},
        {"files": {"tests": None}},
        {"files": {"statement.md/x": "x"}},
    ],
)
def test_a_bad_edit_changes_nothing(lab, body):
    assert str(lab.school.course) not in lab.put(422, **body)["detail"]
    assert lab.files() == LAB and lab.versions() == []


def test_nothing_is_changed_through_a_link(lab, tmp_path):
    shared = shutil.move(lab.folder / "tests", tmp_path / "shared")
    (lab.folder / "tests").symlink_to(shared)
    lab.put(409, change_tests={"sample": None})
    lab.put(409, add_tests=[NEW])
    lab.upload({"tests/1.in": "", "tests/1.out": "1"}, status=409)
    assert len(list(shared.iterdir())) == 7


@pytest.mark.parametrize("folder", ["tests/", ""])
def test_a_zip_of_tests_replaces_the_tests_and_nothing_else(lab, folder):
    tests = {"1.call": "f(7)", "1.out": "True", "2.call": "f(0)", "2.out": "False"}
    zipped = {folder + name: text for name, text in tests.items()}
    (preview,) = lab.upload(zipped, "preview=true", 200)
    assert lab.files() == LAB and len(preview["changes"]["removed"]) == 6
    assert preview["changes"]["settings"] == [
        {"key": "hidden", "before": ["secret*"], "after": ["2"]}
    ]
    lab.upload(zipped)
    kept = {name: text for name, text in LAB.items() if not name.startswith("tests/s")}
    kept["assignment.toml"] = TOML.replace("secret*", "2")
    assert lab.files() == kept | {f"tests/{name}": text for name, text in tests.items()}
    assert lab.school.post("ann", "/v1/judge", {"code": CODE, "assignment": lab.name}).is_error


def test_a_zip_sets_only_the_keys_and_files_that_it_holds(lab):
    lab.upload({"Assignment.toml": 'title = "New"', "STATEMENT.md": "New."})
    assert lab.files() == LAB | {
        "assignment.toml": f'{TOML}title = "New"\n',
        "statement.md": "New.",
    }


def test_a_zip_replaces_unreadable_settings_only_if_it_sets_all_their_keys(school):
    lab = Lab(school, broken := LAB | {"assignment.toml": TOML.replace("release = 2", "release 2")})
    refused = lab.upload({"assignment.toml": 'level = "anything"'}, status=409)
    assert "before_release, hidden, release." in refused["detail"] and lab.files() == broken
    lab.upload({"assignment.toml": TOML})
    assert lab.files() == LAB


def test_a_zip_of_several_names_all_and_takes_those_chosen(school):
    one, two = Lab(school), Lab(school)
    zipped = {f"{lab.name}/statement.md": "New." for lab in (one, two)}
    assert f"{one.name}, {two.name}" in upload(school, zipped, "", 409)["detail"]
    ids = {each["name"]: each["id"] for each in upload(school, zipped, "preview=true", 200)}
    one.put(add_tests=[NEW])
    upload(school, zipped, f"replace=true&only={ids[one.name]}", 409)
    upload(school, zipped, f"replace=true&only={ids[two.name]}", 201)
    assert [lab.get()["statement"] for lab in (one, two)] == ["Sign.", "New."]


def test_a_replaced_assignment_comes_back_with_later_submissions(lab):
    lab.upload({"1.in": "", "1.out": "1"})
    later = write_files(lab.folder, {"submissions/bob/01.py": CODE})
    (version,) = lab.versions()
    assert lab.restore(version, "?preview=true")["removed"] == ["tests/1.in", "tests/1.out"]
    assert (later / "tests/1.in").exists()
    lab.restore(version)
    assert lab.files() == LAB | {"submissions/bob/01.py": CODE}
    assert [each["cause"] for each in lab.versions()] == ["restored", "replaced"]


def test_a_deleted_assignment_comes_back_whole_until_it_expires(lab, monkeypatch):
    lab.school.call("teacher", "DELETE", lab.url)
    assert not lab.folder.exists() and (lab.folder.parent / ".versions").stat().st_mode & 0o77 == 0
    lab.restore(*lab.versions())
    assert lab.files() == LAB and lab.versions() == []
    lab.school.call("teacher", "DELETE", lab.url)
    monkeypatch.setattr(versions, "KEPT_FOR", timedelta(0))
    assert lab.versions() == [] and not list(lab.folder.parent.glob(f".versions/*/{lab.name}"))


def test_a_deleted_student_does_not_come_back_with_an_assignment(school):
    lab = Lab(school, LAB | {"submissions/zoe/01.py": CODE})
    school.call("teacher", "DELETE", lab.url)
    assert school.call("teacher", "DELETE", f"{COURSE}/members/zoe").json()["submissions"] == 1
    lab.restore(*lab.versions())
    assert lab.files() == LAB


def test_a_zip_brings_back_no_deleted_student_unless_she_is_enrolled_again(school):
    hers = {"statement.md": "New.", "Submissions/YAS/01.py": CODE}
    lab = Lab(school, LAB | {"submissions/yas/01.py": CODE})
    school.call("teacher", "DELETE", f"{COURSE}/members/yas").raise_for_status()
    assert "take YAS out" in lab.upload(hers, status=409)["detail"]
    assert lab.files() == LAB
    school.post("admin", f"{COURSE}/roster", b"user\nyas\n").raise_for_status()
    lab.upload(hers)
    assert "submissions/YAS/01.py" in lab.files()


def test_many_edits_push_out_only_other_edits(lab, monkeypatch):
    monkeypatch.setattr(versions, "MOST_EDITS", 1)
    lab.upload({"statement.md": "0", "submissions/lee/01.py": CODE})
    for text in "12":
        lab.put(statement=text)
    assert [each["cause"] for each in lab.versions()] == ["edited", "replaced"]
    assert {"submissions/lee/01.py", "submissions/ann/01.py"} < lab.files().keys()


@pytest.mark.parametrize(
    ("fault", "cure"),
    [
        ({"assignment.toml": TOML + "colour = 1"}, {"assignment.toml": TOML}),
        ({"tests/lonely.call": "f(1)"}, {"tests/lonely.call": None}),
        ({"reference.py": "def f(:"}, {"reference.py": SIMPLE}),
    ],
)
def test_a_faulty_assignment_shows_its_files_to_staff_and_can_be_mended(school, fault, cure):
    lab = Lab(school, LAB | fault)
    shown, (name,) = lab.get(), fault
    assert name in shown["problem"] and shown["files"][name] == fault[name]
    assert "submissions/ann/01.py" not in shown["files"]
    assert school.get("ann", lab.url).status_code == 404
    assert lab.put(files=cure)["problem"] is None and lab.files() == LAB
