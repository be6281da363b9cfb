"""One person across accounts, imports and teams: leaving her out, and deleting her."""

import json
import time

import pytest
from sqlalchemy import select

from tests.serving.school import CODE, SIMPLE, open_school
from tests.support import write_files
from unknot.finetune.pairs import Pair, write_pairs
from unknot.importers.run import ImportOptions, import_export
from unknot.peers import load_classmates
from unknot.peers.identities import authors_named
from unknot.serving.jobs import runs
from unknot.serving.store.tables import jobs, metadata

COURSE = "/v1/courses/cs1"
MARK = "2.718281"
HERS = f"def f(n):\n    return n > -{MARK}\n"
TEAMS = f"{CODE}TEAM = 'teammark'\n"
WRONG = "def f(n):\n    return n > -9\n"
JANE = "  - {name: Jane Quorra, sid: '20231234', email: jquorra@example.edu}\n"
LOU = "  - {name: Lou Reyes, email: lreyes@example.edu}\n"
MAX = "  - {name: Max Oyelaran, email: moye@example.edu}\n"
ROSTER = b"user,email\njquorra,jquorra@example.edu\nlou,lreyes@example.edu\n"
TESTS = {"1.call": "f(3)", "1.out": "True", "2.call": "f(-3)", "2.out": "False"}


def bring_in(school, exports, name, submissions):
    files = {f"submission_{n}/a.py": code for n, (_, code) in enumerate(submissions)}
    entries = (f"submission_{n}:\n  submitters:\n{who}" for n, (who, _) in enumerate(submissions))
    export = write_files(exports / name, files | {"submission_metadata.yml": "".join(entries)})
    options = ImportOptions(name, write_files(exports / "tests", TESTS))
    import_export(export, school.course, options, lambda _: None)


def import_both(school, exports):
    bring_in(school, exports, "lab", [(JANE, HERS), (LOU, CODE.replace("True", "1 == 1"))])
    bring_in(school, exports, "pair", [(JANE + MAX, TEAMS), (LOU, CODE)])


def enrol(school, roster):
    enrolled = school.post("admin", f"{COURSE}/roster", roster).json()
    school.keys |= {each["user"]: each["key"] for each in enrolled if each["key"]}


def leave_out(school, user, out=True):
    return school.call(user, "PUT", f"{COURSE}/members/{user}/left-out", {"left_out": out})


def lent(school):
    folders = (school.course / name for name in ("lab", "pair"))
    return {peer.code for folder in folders for peer in load_classmates(folder).peers}


@pytest.fixture
def exports(tmp_path_factory):
    return tmp_path_factory.mktemp("exports")


@pytest.fixture
def school(tmp_path, exports):
    with open_school(tmp_path, sources="peers") as opened:
        import_both(opened, exports)
        enrol(opened, ROSTER)
        yield opened


def test_an_accounts_choice_covers_her_imported_work_and_her_teams(school):
    everyone = lent(school)
    assert leave_out(school, "jquorra").json()["left_out"]
    assert everyone - lent(school) == {HERS, TEAMS}
    enrol(school, b"user,author\njquorra,20231234\n")
    assert everyone - lent(school) == {HERS, TEAMS}
    assert not leave_out(school, "jquorra", False).json()["left_out"]
    assert lent(school) == everyone


def test_an_account_that_matches_no_imported_work_is_told_so(school, exports):
    bring_in(school, exports, "lab", [(MAX, f"{CODE}# other\n")])
    enrol(school, b"user\nmo\n")
    everyone = lent(school)
    assert leave_out(school, "mo").status_code == 409 and lent(school) == everyone
    people = school.get("teacher", f"{COURSE}/people").json()
    assert "linked to mo" in people["problems"][0] and len(people["unlinked"]) == 1
    assert school.call("teacher", "DELETE", f"{COURSE}/members/mo").status_code == 409
    enrol(school, b"user,author\nmo,moye@example.edu\n")
    assert everyone - lent(school) == {f"{CODE}# other\n", TEAMS}
    assert school.get("teacher", f"{COURSE}/people").json()["problems"] == []


def test_a_choice_made_before_any_work_is_in_holds_for_a_later_import(school, exports):
    """Max has no account, and his only work is a team's, which Jane's account is linked to."""
    everyone = lent(school)
    enrol(school, b"user,email\nnia,nkoh@example.edu\n")
    told = leave_out(school, "nia").json()["detail"]
    assert told.startswith("the choice is saved") and "handed in nothing yet" in told
    assert school.get("nia", "/v1/me").json()["courses"][0]["left_out"]
    bring_in(school, exports, "lab", [("  - {name: Nia Koh, email: nkoh@example.edu}\n", WRONG)])
    assert lent(school) == everyone
    leave_out(school, "nia", False)
    assert lent(school) - everyone == {WRONG}


def test_an_account_that_matches_no_folder_made_by_hand_is_told_so(tmp_path):
    with open_school(tmp_path) as school:
        enrol(school, b"user\njd\nkim\n")
        assert leave_out(school, "kim").json()["left_out"]  # all work has an owner
        write_files(school.course, {"sign/submissions/doe_jane/01.py": HERS})
        assert leave_out(school, "jd").status_code == 409
        assert "linked to jd" in school.get("teacher", f"{COURSE}/people").json()["problems"][0]
        assert school.call("teacher", "DELETE", f"{COURSE}/members/jd").status_code == 409
        enrol(school, b"user,author\njd,doe_jane\n")
        assert {peer.code for peer in load_classmates(school.course / "sign").peers} == {
            CODE,
            SIMPLE,
        }


def test_a_members_name_in_the_list_is_no_slip_though_they_have_no_work(school):
    everyone = lent(school)
    (school.course / "opt-out.txt").write_text("teacher\n")
    assert "'teacher' matches nobody" in school.get("admin", f"{COURSE}/people").text
    school.service.privacy.tidy(30)
    assert lent(school) == everyone


def test_her_own_work_is_not_offered_to_her_as_a_classmates(school):
    body = {"code": WRONG, "assignment": "lab", "level": "patch"}
    assert MARK in school.post("lou", "/v1/repair", body).text
    assert MARK not in school.post("jquorra", "/v1/repair", body).text


def test_a_deletion_that_could_hit_somebody_else_is_refused(school):
    def delete(name):
        return school.call("teacher", "DELETE", f"{COURSE}/members/{name}").status_code

    everyone = lent(school)
    (team,) = authors_named(school.course, "moye@example.edu")
    assert [delete(name) for name in ("nobody", "20231234", team)] == [404, 409, 409]
    enrol(school, b"user,email\ntwin,lreyes@example.edu\n")
    assert delete("twin") == 409 and lent(school) == everyone


def test_a_deleted_student_is_in_no_file_and_no_table(school, tmp_path, exports, monkeypatch):
    monkeypatch.setattr(runs, "in_child", lambda work, progress: work(progress))  # saves imports

    def holders():
        with school.service.database.reading() as connection:
            rows = {
                name: connection.execute(select(t)).all() for name, t in metadata.tables.items()
            }
        texts = {name: str(found).encode() for name, found in rows.items()}
        for path in tmp_path.rglob("*"):
            name = str(path.relative_to(tmp_path))
            texts[name] = name.encode() + (path.read_bytes() if path.is_file() else b"")
        return {name for name, text in texts.items() if any(m in text.lower() for m in marks)}

    authors = authors_named(school.course, "20231234")
    marks = [mark.encode() for mark in ("quorra", "20231234", MARK, "teammark", *authors)]
    task = {"code": WRONG, "assignment": "lab"}
    borrowed = school.end_of("lou", school.submit("lou", "repair", **task))
    kept = school.end_of("lou", school.submit("lou", "repair", **task | {"code": CODE}))
    school.end_of("jquorra", school.submit("jquorra", "refactor", **task | {"code": HERS}))
    run = school.end_of("teacher", school.submit("teacher", "evaluation", course="cs1"))
    pairs = [Pair(assignment="lab", before=HERS, after=CODE, authors=(each,)) for each in authors]
    pairs.append(Pair(assignment="sign", before=CODE, after=CODE, authors=("bob",)))
    write_pairs(school.course / ".adapters/a.pairs.jsonl", pairs)
    (school.course / "opt-out.txt").write_text("Jane Quorra; moye@example.edu\n")
    leave_out(school, "jquorra")
    assert school.call("teacher", "DELETE", f"{COURSE}/assignments/pair").is_success
    places = {"jobs", "members", "cs1.keys/map.csv", "cs1.keys/ledger.sqlite", "cs1/opt-out.txt"}
    assert places < holders() and {"cache", "data"} < {name.split("/")[0] for name in holders()}

    preview = school.get("teacher", f"{COURSE}/members/jquorra/deletion").json()
    gone = school.call("teacher", "DELETE", f"{COURSE}/members/jquorra").json()
    counts = {"jobs": 1, "answers": 1, "pairs": 2, "runs": 1, "account": True}
    assert gone == preview and {key: gone[key] for key in counts} == counts
    assert holders() == set()

    withdrawn = school.get("lou", f"/v1/jobs/{borrowed['id']}").json()
    assert (withdrawn["error"]["status"], withdrawn["request"]["code"]) == (410, WRONG)
    assert school.get("lou", f"/v1/jobs/{kept['id']}").json() == kept
    after = school.get("teacher", f"/v1/jobs/{run['id']}").json()["result"]
    summary = school.get("teacher", f"/v1/jobs/{run['id']}/files/summary.json").text
    assert after["summary"] == json.loads(summary) != run["result"]["summary"]
    assert "/bob/" in school.get("teacher", f"/v1/jobs/{run['id']}/files/results.jsonl").text
    assert school.get("teacher", f"{COURSE}/people").json()["problems"] == []
    import_both(school, exports)
    assert holders() == set() and len(lent(school)) == 2


def test_answers_stored_without_lenders_are_withdrawn_if_a_classmate_helped(school):
    job = school.end_of("lou", school.submit("lou", "repair", code=WRONG, assignment="lab"))
    with school.service.database.writing() as connection:
        connection.execute(jobs.update().values(lenders=None))
    assert school.call("admin", "DELETE", "/v1/users/jquorra").json()["answers"] == 1
    assert MARK not in school.get("lou", f"/v1/jobs/{job['id']}").text


def test_a_deletion_waits_for_a_run_that_reads_her_work(school):
    job = school.end_of("lou", school.submit("lou", "judge", code=CODE, assignment="lab"))
    running = {"lane": "batch", "state": "running", "lease": time.time() + 600}
    with school.service.database.writing() as connection:
        connection.execute(jobs.update().where(jobs.c.id == job["id"]), running)
    assert school.call("admin", "DELETE", "/v1/users/jquorra").status_code == 409
    assert HERS in lent(school)
