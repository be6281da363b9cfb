import io
import json
import zipfile

import pytest

from unknot.core.errors import InputError
from unknot.course.folder import load_assignment
from unknot.importers.layouts import Layout

A, B, C = "print(1)\n", "print(2)\n", "print(3)\n"
METADATA = """---
submission_11:
  :submitters:
  - :name: Ann Archer
    :sid: '00123456'
    :email: aarcher@example.edu
  :created_at: 2024-03-02 10:00:00.123456000 Z
  :results: &1
    output: |
      ...
...
submission_12:
  :submitters:
  - :name: Ann Archer
    :sid:
    :email: AArcher@example.edu
  :created_at: 2024-03-02 01:00:00.000000000 -08:00
  :results: *1
submission_13:
  :submitters:
  - :name: !binary |-
      QsOpbiBCYWtlcg==
    :email: bb@example.edu
"""
EXPORTS = {
    "canvas": {
        "archerann_LATE_4711_1000_hw-1.py": B,
        "archerann_4711_999_hw.py": A,
        "baker_ben_4712_998_my_2_3_hw.PY": C,
        "baker_ben_4712_997_report.pdf": "",
    },
    "moodle": {
        "Ann Archer_4711_assignsubmission_file_/hw.py": A,
        "Ben Baker_4712_assignsubmission_file/deep/hw.py": B,
        "Ben Baker_4713_assignsubmission_file_hw.py": C,
    },
    "gradescope": {
        "submission_metadata.yml": METADATA,
        "submission_11/hw.py": B,
        "submission_12/hw.py": A,
        "submission_13/hw.py": C,
    },
    "codenet": {
        "metadata/p00001.csv": "submission_id,user_id,date,language\n"
        "s1,u4711,20,Python\ns2,u4711,3,Python\ns3,u4712,1,Python\ns4,u4712,1,C\n",
        "metadata/problem_list.csv": "id,name,time_limit,memory_limit\np00001,Hills,1500,131072\n",
        "data/p00001/Python/s1.py": B,
        "data/p00001/Python/s2.py": A,
        "data/p00001/Python/s3.py": C,
        "data/p00001/C/s4.c": "",
        "derived/input_output/data/p00001/input.txt": "5\n",
        "derived/input_output/data/p00001/output.txt": "1\n",
    },
    "progsnap2": {
        "MainTable.csv": "Order,SubjectID,EventType,CodeStateID\n"
        "10,archer,Submit,b\n9,archer,Submit,a\n8,archer,File.Edit,c\n1,baker,Submit,c\n",
        "CodeStates/CodeStates.csv": f'CodeStateID,Code\na,"{A}"\nb,"{B}"\nc,"{C}"\n',
    },
    "kattis": {
        "problem.yaml": "name: Hills\nvalidator_flags: float_tolerance 1e-6\n",
        "data/sample/1.in": "5\n",
        "data/sample/1.ans": "1\n",
        "data/secret/big/1.in": "6\n",
        "data/secret/big/1.ans": "2\n",
        "submissions/accepted/archer.py": A,
        "submissions/accepted/baker.cpp": "",
        "submissions/wrong_answer/archer.py": B,
    },
    "plain": {"archer/v9.py": A, "archer/v10.py": B, "baker.py": C},
}
HISTORIES = {"moodle": [[A], [B], [C]], "kattis": [[A], [B]]}


def changed(layout, name, old, new):
    assert old in EXPORTS[layout][name]
    return EXPORTS[layout] | {name: EXPORTS[layout][name].replace(old, new)}


@pytest.mark.parametrize("packing", ["folder", "zip", "wrapped", "windows"])
@pytest.mark.parametrize("layout", EXPORTS)
def test_each_layout_is_recognised_and_keeps_attempts_in_order(desk, layout, packing):
    files = EXPORTS[layout]
    if packing == "wrapped":
        files = {f"export/{name}": data for name, data in files.items()}
        files |= {"__MACOSX/export/._a.py": "junk", "export/.DS_Store": "", "README.txt": ""}
    if packing == "windows":
        files = {name.replace("/", "\\"): data for name, data in files.items()}
    export = desk.folder(files) if packing == "folder" else desk.zip(files)
    assert desk.run(export, assignment="hw").layout == layout
    assert desk.histories() == HISTORIES.get(layout, [[A, B], [C]])
    assert not desk.leaks("archer", "baker", "u4711", "_4711", "00123456")
    before = desk.snapshot()
    assert desk.run(export, assignment="hw").assignments[0].added == 0
    assert desk.snapshot() == before


@pytest.mark.parametrize("layout", ["gradescope", "codenet", "progsnap2", "kattis"])
def test_metadata_saved_on_windows_gives_the_same_course(desk, layout):
    files = {
        name: "\ufeff" + data.replace("\n", "\r\n") + "\r\n" if name[-2:] in ("sv", "ml") else data
        for name, data in EXPORTS[layout].items()
    }
    desk.run(desk.folder(files), assignment="hw")
    assert desk.histories() == HISTORIES.get(layout, [[A, B], [C]])


@pytest.mark.parametrize(
    ("layout", "name", "old", "new", "cause"),
    [
        ("codenet", "metadata/p00001.csv", "u4711", "2.02412E+11", "spreadsheet has rounded"),
        ("codenet", "metadata/problem_list.csv", "time_limit", "time_limit_ms", "time_limit_ms"),
        ("progsnap2", "MainTable.csv", "baker", "2.02412E+11", "line 5: SubjectID .* rounded"),
        ("progsnap2", "MainTable.csv", "Order", "Ordre", "no column Order, but it has 'Ordre'"),
        ("gradescope", "submission_metadata.yml", "email: bb@example.edu", "sid: 2E+11", "rounded"),
        ("codenet", "metadata/p00001.csv", ",20,", ",1.5E+09,", "line 2: date is '1.5E"),
        ("codenet", "metadata/p00001.csv", "s2,", "s1,", "listed twice"),
        ("progsnap2", "MainTable.csv", "9,archer,", "9,", "line 3: 3 cells"),
        ("progsnap2", "CodeStates/CodeStates.csv", f'{C}"', C, "not valid CSV"),
        ("gradescope", "submission_metadata.yml", "2024-03-02 10", "02/03/2024 10", "created_at"),
        ("gradescope", "submission_metadata.yml", "_12:", "_11:", "twice"),
        ("gradescope", "submission_metadata.yml", "*1", "[", "not valid YAML"),
        ("kattis", "problem.yaml", "1e-6", "0,001", "needs a number"),
    ],
)
def test_unclear_metadata_is_refused_and_leaves_nothing(desk, layout, name, old, new, cause):
    export = desk.zip(changed(layout, name, old, new))
    with pytest.raises(InputError, match=cause):
        desk.run(export)
    assert list(desk.root.iterdir()) == [export]


@pytest.mark.parametrize("encoding", ["utf-16", "cp1252"])
@pytest.mark.parametrize("layout", ["codenet", "progsnap2"])
def test_tables_saved_by_a_spreadsheet_give_the_same_course(desk, layout, encoding):
    files = dict(EXPORTS[layout])
    for name in [name for name in files if name.endswith(".csv")]:
        header, rows = files[name].replace(",", ";").split("\n", 1)
        files[name] = f"sep=;\nÜbung 2\n\n{header.upper()}\n{rows}".encode(encoding)
    desk.run(desk.folder(files), assignment="hw")
    assert desk.histories() == [[A, B], [C]]


@pytest.mark.parametrize(
    ("later", "earlier", "other"),
    [
        ("01/03/2024 10:00", "02/02/2024 10:00", "13/02/2024 10:00"),
        ("3/1/24 10:00 AM", "2/2/24 10:00 AM", "2/13/24 10:00 AM"),
        ("2024-02-02T10:00:00-05:00", "Feb 2, 2024 2:00 pm", "1706796300"),
    ],
)
def test_dates_as_people_write_them_order_the_attempts(desk, later, earlier, other):
    rows = [("u1", "b", later), ("u1", "a", earlier), ("u2", "c", other)]
    text = "".join(f'{user},{state},"{time}",Submit\n' for user, state, time in rows)
    table = {"MainTable.csv": "SubjectID,CodeStateID,Timestamp,EventType\n" + text}
    desk.run(desk.folder(EXPORTS["progsnap2"] | table))
    files = {f"data/p1/Python/{n}.py": code for n, code in zip("abc", (A, B, C), strict=True)}
    files["metadata/p1.csv"] = "user_id,submission_id,date,status\n" + text
    desk.run(desk.folder(files, "codenet"))
    assert desk.histories() == desk.histories("p1") == [[A, B], [C]]


def test_events_of_unknown_students_do_not_become_one_student(desk):
    desk.run(desk.folder(changed("progsnap2", "MainTable.csv", "archer", "UNKNOWN")))
    assert desk.histories() == [[C]]


NUMBERED = {
    "smithbob_101_1001_problem-1.py": A,
    "smithbob_101_1002_problem-2.py": B,
    "smithbob_101_1003_problem-3.py": C,
    "smithbob_101_1007_problem-3-1.py": A,
    "leeann_102_1004_main.py": "import helper\n",
    "leeann_102_1005_helper.py": A,
    "leeann_102_1006_main-1.py": "import helper\n" + B,
}


def test_canvas_files_that_students_numbered_are_not_attempts(desk):
    desk.run(desk.folder(NUMBERED))
    attempts = desk.course.glob("hw/submissions/*/*")
    problems = ["problem-1.py", "problem-2.py", "problem-3.py"]
    assert sorted((one.name, sorted(p.name for p in one.iterdir())) for one in attempts) == [
        ("01", ["helper.py", "main.py"]),
        ("01", problems),
        ("02", ["helper.py", "main.py"]),
        ("02", problems),
    ]


@pytest.mark.parametrize(("file", "history"), [("problem-2.py", [B]), ("problem-3.py", [C, A])])
def test_file_picks_one_of_the_numbered_files(desk, file, history):
    desk.run(desk.folder(NUMBERED), pattern=file)
    assert desk.histories() == [history]


def test_numbers_are_canvas_own_where_classmates_use_the_plain_name(desk):
    desk.run(desk.folder({"a_1_1_hw-1.py": A, "a_1_2_hw-2.py": B, "b_2_3_hw.py": C}))
    assert desk.histories() == [[A, B], [C]]


def test_codenet_brings_its_sample_and_limits(desk):
    desk.run(desk.folder(EXPORTS["codenet"]))
    assignment = load_assignment(desk.course / "p00001")
    assert [(test.given, test.expected) for test in assignment.tests] == [("5\n", "1\n")]
    assert (assignment.settings.time_limit, assignment.settings.memory_limit) == (1.5, 128)
    assert desk.skipped == {"data/p00001/C": "not Python"}


def test_kattis_hides_secret_tests_and_keeps_its_flags(desk):
    own = "args: [x]\noutput_validator_args: [case_sensitive, float_absolute_tolerance, 2]"
    extra = {"2.in": "", "2.ans": "", "2.yaml": own, "2.files/a.txt": "a"}
    desk.run(desk.folder(EXPORTS["kattis"] | {f"data/secret/{k}": v for k, v in extra.items()}))
    assignment = load_assignment(desk.course / "hw")
    tests = [(test.name, test.hidden) for test in assignment.tests]
    assert tests == [("sample-1", False), ("secret-2", True), ("secret-big-1", True)]
    ways = [assignment.settings.overridden(test.comparison) for test in assignment.tests[:2]]
    assert [(way.ignore_case, way.tolerances) for way in ways] == [
        (True, (1e-6, 1e-6)),
        (False, (2, 1e-6)),
    ]
    assert (assignment.tests[1].args, assignment.tests[1].files[0].path) == (("x",), "a.txt")


@pytest.mark.parametrize(("name", "checker"), [("check.py", "exit(42)"), ("check.cpp", "")])
def test_a_kattis_validator_in_python_becomes_the_checker(desk, name, checker):
    desk.run(desk.folder(EXPORTS["kattis"] | {f"output_validator/{name}": "exit(42)"}))
    assert load_assignment(desk.course / "hw").checker == checker
    assert ("validator is not run" in desk.notes) == (not checker)


def test_one_of_several_assignments_is_chosen_by_name(desk):
    files = {f"{one}/{name}": data for one in "ab" for name, data in EXPORTS["kattis"].items()}
    with pytest.raises(InputError, match="such as: a, b"):
        desk.run(desk.folder(files), assignment="c")
    assert [one.assignment for one in desk.run(desk.root / "hw", assignment="b").assignments] == [
        "b"
    ]


@pytest.mark.parametrize(
    ("row", "note", "histories"),
    [
        ("10,archer", "", [[A, B], [C]]),
        ("10,Archer", "['Archer', 'archer'] look alike", [[A], [B], [C]]),
        (",archer", "in the order of the rows", [[B, A], [C]]),
    ],
)
def test_progsnap2_says_where_it_had_to_guess(desk, row, note, histories):
    desk.run(desk.folder(changed("progsnap2", "MainTable.csv", "10,archer", row)))
    assert desk.histories() == histories
    assert note in desk.notes
    assert ("archer" in desk.notes) == bool(note)


def test_progsnap2_code_states_cannot_point_outside_the_export(desk):
    desk.folder({"main.py": C}, "private")
    table = "SubjectID,EventType,CodeStateID\na,Run.Program,1\na,Run.Program,1\n"
    table += f"b,Run.Program,../../private\nc,Run.Program,{desk.root}/private\n"
    desk.run(desk.folder({"MainTable.csv": table, "CodeStates/1/__main__.py": A}))
    assert desk.histories() == [[A]]


def test_gradescope_lists_what_its_metadata_and_folders_do_not_share(desk):
    files = changed("gradescope", "submission_metadata.yml", "submission_13", "submission_14")
    desk.run(desk.folder(files))
    assert set(desk.skipped) == {"submission_13", "submission_14"}


def test_canvas_files_handed_in_together_are_one_program(desk):
    main = "import helper\n"
    files = {"ann_4711_1_main-1.py": main, "ann_4711_2_helper-1.py": A, "ann_4711_3_test_it.py": B}
    desk.run(desk.folder(files))
    (attempt,) = desk.course.glob("hw/submissions/*/01")
    assert {path.name: path.read_text() for path in attempt.iterdir()} == {
        "main.py": main,
        "helper.py": A,
    }
    assert "pytest" in desk.skipped["ann_4711_3_test_it.py"]


def test_anonymous_canvas_names_are_read(desk):
    export = desk.folder({"anon_aB3xZ_17_hw.py": A, "LATE_anon_Qr7tt_18_hw.py": B})
    assert desk.run(export).layout == Layout.CANVAS
    assert desk.histories() == [[A], [B]]


def test_dated_file_names_are_not_taken_for_canvas(desk):
    export = desk.folder({"ann_2024_01_lab.py": A, "ben_2024_01_lab.py": B})
    assert desk.run(export).layout == Layout.PLAIN


def test_a_moodle_student_keeps_a_pseudonym_across_assignments(desk):
    desk.run(desk.folder({"Ann Archer_1_assignsubmission_file/a.py": A}, "one"))
    desk.run(desk.folder({"Ann Archer_2_assignsubmission_file/a.py": B}, "two"))
    assert len({path.name for path in desk.course.glob("*/submissions/*")}) == 1


def test_a_students_own_zip_is_read_and_a_bad_one_costs_only_itself(desk):
    inner = io.BytesIO()
    with zipfile.ZipFile(inner, "w") as archive:
        archive.writestr("Ann Archer/hw.py", A)
        archive.writestr("Ann Archer/venv/lib/six.py", B)
    desk.run(desk.folder({"ann_1_1_hw.zip": inner.getvalue(), "ben_2_2_hw.zip": "not a zip"}))
    assert desk.histories() == [[A]]
    assert "cannot unpack" in desk.skipped["ben_2_2_hw.zip"]


def test_a_notebook_becomes_its_code_cells(desk):
    cells = [
        {"cell_type": "markdown", "source": "Ann Archer"},
        {"cell_type": "code", "source": ["%matplotlib inline\n", "x = 5"]},
        {"cell_type": "code", "source": "%%bash\nls"},
        {"cell_type": "code", "source": "print(x\n%x)"},
    ]
    desk.run(desk.folder({"ann.ipynb": json.dumps({"cells": cells}), "ben.ipynb": "{"}))
    code = '"Notebook cell 2"\n# (notebook) %matplotlib inline\nx = 5\n\n"Notebook cell 3"\n'
    code += '# (notebook) %%bash\n# (notebook) ls\n\n"Notebook cell 4"\nprint(x\n%x)\n'
    assert desk.histories() == [[code]]
    assert "not valid JSON" in desk.skipped["ben.ipynb"]


def test_file_picks_the_program(desk):
    files = {"ann/q1.py": A, "ann/q2.py": B, "ben/Q1.py": C}
    desk.run(desk.folder(files), pattern="q1.py")
    assert desk.histories() == [[A], [C]]


def test_unusable_files_are_listed_with_the_reason(desk):
    files = {"a.py": A, "b.py": "", "c.py": b"\xff\xfe", "d.py": "#" * 70_000, "e.java": ""}
    export = desk.folder(files)
    (export / "f.py").symlink_to(export / "a.py")
    desk.run(export)
    causes = ("no code", "encoding", "limit of 64 KiB", "not a Python", "a link")
    assert [
        cause in desk.skipped[name]
        for name, cause in zip(sorted(desk.skipped), causes, strict=True)
    ] == [True] * 5


def test_a_forced_layout_that_does_not_fit_says_what_is_missing(desk):
    with pytest.raises(InputError, match="no MainTable"):
        desk.run(desk.folder({"a.py": A}), layout=Layout.PROGSNAP2)
