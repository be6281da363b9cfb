import json
import subprocess

from unknot.course.folder import load_assignment

A, B, C = "print(1)\n", "print(2)\n", "print(3)\n"
JSON = ".github/classroom/autograding.json"
EXACT = {"run": "python3 main.py", "input": "5", "output": "2", "comparison": "exact", "timeout": 1}
WORKFLOW = """on: push
jobs:
  grade:
    steps:
    - uses: actions/checkout@v4
    - uses: classroom-resources/autograding-io-grader@v1
      with:
        test-name: padded
        command: python main.py
        input: 010
        expected-output: no
        comparison-method: exact
"""


def start(desk, logins, *tests):
    files = {JSON: json.dumps({"tests": tests or [EXACT]}), "main.py": "pass\n"}
    for login in logins:
        desk.commit(f"clones/lab-1-{login}", files, author="The Teacher")
    return desk.root / "clones"


def test_commits_are_attempts_and_starter_code_is_not(desk):
    export = start(desk, ["ann-a", "ben"])
    desk.commit("clones/lab-1-ann-a", {"main.py": A}, day=5)
    desk.commit("clones/lab-1-ann-a", {"README.md": "", "test_main.py": A}, day=6)
    desk.commit("clones/lab-1-ann-a", {"main.py": B}, day=2)
    desk.commit("clones/lab-1-ben", {"main.py": C}, author="Ben Baker")
    subprocess.run(["git", "-C", export / "lab-1-ben", "gc", "-q"], check=True)
    assert desk.run(export).layout == "classroom"
    assert desk.histories("lab-1") == [[A, B], [C]]
    desk.commit("clones/lab-1-ann-a", {"main.py": A}, day=7)
    assert desk.run(export).assignments[0].added == 1
    assert desk.histories("lab-1") == [[A, B, A], [C]]


def test_the_committers_name_leaves_the_header(desk):
    export = start(desk, ["xx9", "yy9"])
    desk.commit("clones/lab-1-xx9", {"main.py": "# Ann Archer, lab 1\n" + A})
    desk.run(export)
    assert desk.histories("lab-1") and not desk.leaks("archer", "xx9")


def test_each_test_keeps_its_comparison_and_the_rest_are_listed(desk):
    others = [EXACT | {"name": name, "comparison": name} for name in ("included", "regex")]
    piped = {"run": "echo '3\\n4' | python main.py -v | grep -q '7' && echo OK", "output": "OK"}
    desk.run(start(desk, ["a", "b"], EXACT, EXACT, *others, piped, {"name": "m", "run": "make"}))
    assignment = load_assignment(desk.course / "lab-1")
    ways = [assignment.settings.overridden(test.comparison).compare for test in assignment.tests]
    assert ways == ["trimmed", "trimmed", "included", "regex", "included"]
    last = assignment.tests[-1]
    assert (last.given, last.args, last.expected) == ("3\n4\n", ("-v",), "7\n")
    assert assignment.settings.time_limit == 60
    assert "it runs 'make', not one Python file" in desk.skipped.values()


def test_test_files_come_with_what_the_whole_class_was_given(desk):
    given = {
        JSON: json.dumps({"tests": [{"run": "pytest"}]}),
        "tests/test_calc.py": "from src import calc\ndef test_it():\n    assert calc.add(1, 2)\n",
        "tests/data.txt": "1",
        "src/__init__.py": "",
    }
    for login in ("ann", "bob", "cyd"):
        desk.folder(given | {"src/calc.py": A, "notes.txt": f"by {login}"}, f"clones/lab-{login}")
    desk.run(desk.root / "clones")
    assignment = load_assignment(desk.course / "lab")
    assert (assignment.settings.module, assignment.program_path) == ("src.calc", "src/calc.py")
    assert [file.path for file in assignment.files] == ["tests/data.txt"]
    assert desk.histories("lab") == [[A]] * 3


def test_one_students_edit_does_not_change_the_tests(desk):
    export = start(desk, ["a", "b", "c"])
    desk.commit("clones/lab-1-a", {JSON: json.dumps({"tests": [EXACT | {"output": "easy"}]})})
    desk.run(export)
    assert load_assignment(desk.course / "lab-1").tests[0].expected == "2\n"


def test_workflow_values_stay_text(desk):
    files = {".github/workflows/classroom.yml": WORKFLOW, "main.py": A}
    desk.run(desk.folder(files, "lab-ann"), assignment="lab")
    (test,) = load_assignment(desk.course / "lab").tests
    assert (test.given, test.expected, desk.histories("lab")) == ("010", "no\n", [[A]])


def test_a_repositorys_configuration_is_never_read(desk):
    repository = desk.commit("hw/ann", {"main.py": A, ".gitattributes": "* diff=x filter=x"})
    run = f"touch {desk.root}/ran"
    config = f'[core]\nfsmonitor={run}\npager={run}\n[diff "x"]\ntextconv={run}\n[not valid'
    (repository / ".git/config").write_text(config)
    desk.run(desk.root / "hw")
    assert desk.histories("assignment") == [[A]]
    assert not (desk.root / "ran").exists()


def test_borrowed_damaged_and_linked_content_is_skipped(desk):
    for name in ("ann", "ben", "cat"):
        desk.commit(f"hw/{name}", {"main.py": f"{name[0]} = 1\n"})
    (desk.root / "hw/ann/linked.py").symlink_to("main.py")
    desk.commit("hw/ann", {})
    (desk.root / "hw/ben/.git/objects/info/alternates").write_text(str(desk.root))
    (desk.root / "hw/cat/.git/HEAD").write_text("1" * 40)
    desk.run(desk.root / "hw")
    assert desk.histories() == [["a = 1\n"]]
    assert "borrows" in desk.skipped["ben"] and "git: " in desk.skipped["cat"]


def test_bare_and_shallow_clones_are_read(desk):
    desk.commit("origin", {"main.py": A})
    origin = desk.commit("origin", {"main.py": B}, day=2)
    clone = ["git", "clone", "-q", "--bare", "--depth=1", origin.as_uri(), desk.root / "hw/ann.git"]
    subprocess.run(clone, check=True)
    desk.run(desk.root / "hw", assignment="hw")
    assert desk.histories() == [[B]]
