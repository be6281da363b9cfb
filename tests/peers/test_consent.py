"""The opt-out list as people write it, and names looked up through an import's keys."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support import write_files
from unknot.core.errors import InputError
from unknot.importers.run import ImportOptions, import_export
from unknot.peers import load_classmates, opt_in, opt_out
from unknot.peers.consent import opt_out_account, opt_out_problem
from unknot.peers.identities import Directory, authors_named, folders_of

AUTHORS = ("kim", "lou", "Zoë Park", "max")


@pytest.fixture
def course(tmp_path):
    files = {f"lab/submissions/{name}/01.py": f"print({name!r})\n" for name in AUTHORS}
    return write_files(tmp_path / "cs1", files)


@pytest.fixture
def imported(tmp_path):
    files = {"doejane_101_9101_lab.py": "print(1)\n", "roeted_102_9102_lab.py": "print(2)\n"}
    export = write_files(tmp_path / "export", files)
    import_export(export, tmp_path / "cs1", ImportOptions("lab"), lambda _: None)
    return tmp_path / "cs1"


def used(course):
    return {peer.author for peer in load_classmates(course / "lab").peers}


def programs(course):
    return {peer.code for peer in load_classmates(course / "lab").peers}


@pytest.mark.parametrize(
    "text",
    [
        "lou;kim",
        "lou, kim",
        "lou kim",
        "lou and kim",
        "LOU\t kim \r\n",
        '"kim"\n“lou”,\n',
        "kim@example.edu\nLou <lou@example.edu>",
        "sep=;\nauthor;\nkim;\nlou;\n;\n",
        "# asked by mail\n- kim  # on Monday\n2. lou/",
    ],
)
def test_the_list_as_people_write_it(course, text):
    (course / "opt-out.txt").write_text(text)
    assert (used(course), opt_out_problem(course)) == ({"Zoë Park", "max"}, None)


@pytest.mark.parametrize(
    "name", ["Opt-Out.txt", "opt-out.txt.txt", "optout.csv", "opt_out", "lab/opt-out.txt"]
)
def test_the_list_under_another_name(course, name):
    (course / name).write_text("Park, Zoe\nkim\n")
    assert used(course) == {"lou", "max"}


@pytest.mark.parametrize(
    ("name", "text", "said"),
    [
        ("opt-out.txt", "lou\nkmi\n", "line 2: 'kmi' matches nobody"),
        ("opt-out.txt", "lou, k.im@example.edu", "'k.im@example.edu' matches nobody"),
        ("opt-out.xlsx", "PK", "not a text file"),
    ],
)
def test_a_list_that_is_not_understood_leaves_everyone_out(course, caplog, name, text, said):
    (course / name).write_text(text)
    assert used(course) == set() and said in opt_out_problem(course)
    assert "cannot be understood" in caplog.text


def test_opting_in_takes_one_name_off_a_shared_line(course):
    (course / "Opt-Out.txt").write_text("# asked\nlou; KIM@example.edu\n")
    opt_in(course, "kim")
    assert (course / "Opt-Out.txt").read_text() == "# asked\nlou\n"


def test_an_accounts_choice_leaves_the_line_of_an_account_named_as_its_alias(course):
    opt_out_account(course, ["kim"])
    opt_out_account(course, ["lou", "Kim"])
    opt_in(course, "lou", "Kim")
    assert set(AUTHORS) - used(course) == {"kim"}


def test_opt_outs_at_the_same_time_are_all_kept(course):
    with ThreadPoolExecutor(len(AUTHORS)) as pool:
        list(pool.map(lambda name: opt_out(course, name), AUTHORS))
    assert sorted((course / "opt-out.txt").read_text().splitlines()) == sorted(AUTHORS)
    assert (course / "opt-out.txt").stat().st_mode & 0o077 == 0


def test_a_name_that_matches_nobody_is_refused_but_an_account_may_have_no_work_yet(course):
    with pytest.raises(InputError, match="matches nobody"):
        opt_out(course, "kmi")
    opt_out_account(course, ["new#1", "Newman, Al"])
    write_files(course, {"lab/submissions/al_newman/01.py": "print(0)\n"})
    assert used(course) == set(AUTHORS)


@pytest.mark.parametrize("name", ["101", "Jane Doe", "Doe, Jane", "doejane"])
def test_an_imported_student_is_found_by_id_or_name(imported, name):
    (imported / "opt-out.txt").write_text(name)
    assert programs(imported) == {"print(2)\n"}


@pytest.mark.parametrize("damaged", ["key.json", "ledger.sqlite"])
def test_without_the_keys_an_id_leaves_everyone_out(imported, damaged):
    (pseudonym,) = authors_named(imported, "101")
    (imported.with_name("cs1.keys") / damaged).write_text("damaged")
    opt_out(imported, pseudonym)
    assert programs(imported) == {"print(2)\n"}
    opt_out_account(imported, ["102"])
    assert programs(imported) == set() and "cs1.keys" in opt_out_problem(imported)


def test_teams_namesakes_and_other_exports():
    directory = Directory(
        [],
        [
            ("solo", "gradescope", "jd@x.edu", "Jane Doe", "77", "jd@x.edu"),
            ("team", "gradescope", "jd@x.edu", "Jane Doe", "77", "jd@x.edu"),
            ("team", "gradescope", "jd@y.edu", "Jo Dee", "78", "jd@y.edu"),
            ("repo", "classroom", "janey", "Jane Doe", "janey", "JD@x.edu"),
            ("namesake", "canvas", "5", "doejane", "5", ""),
            ("first", "moodle", "alli", "Al Li", "77", ""),
            ("second", "moodle", "alli 9", "Al Li", "9", ""),
        ],
    )
    assert folders_of(directory.linked(["77", "Doe, Jane"])) == {"solo", "team", "repo"}
    assert folders_of(directory.named("team")) == {"team"}
    assert directory.is_ambiguous(["jd"]) and directory.is_ambiguous(["ali", "Li, Al"])
    assert folders_of(directory.linked(["second", "Li, Al"])) == {"second"}
