"""Backups, restoring them, and who can read the server's files."""

import json
import shutil
import zipfile
from contextlib import closing

import pytest
from typer.testing import CliRunner

from tests.serving.school import CODE, open_school
from tests.support import write_files
from unknot.cli import app
from unknot.core.errors import InputError
from unknot.core.settings import ServerSettings
from unknot.importers.run import ImportOptions, import_export
from unknot.peers.identities import authors_named
from unknot.serving.access.accounts import Accounts
from unknot.serving.store.backup import back_up
from unknot.serving.store.database import Database
from unknot.serving.store.restoring import restore


def opened(folder, url=None):
    return closing(Database(ServerSettings(data_dir=folder, database=url)))


@pytest.fixture
def course(tmp_path):
    export = write_files(tmp_path / "export", {"doejane_101_9101_lab.py": CODE})
    options = ImportOptions("lab", keys=tmp_path / "vault")
    import_export(export, tmp_path / "cs1", options, lambda _: None)
    return tmp_path / "cs1"


@pytest.fixture
def saved(tmp_path, course):
    with opened(tmp_path / "data") as database:
        database.migrate()
        Accounts(database).new_key("ann")
        back_up(database, {"cs1": course}, tmp_path / "backup.zip")
    return tmp_path / "backup.zip"


def backup_command(data, file, *courses):
    words = ["admin", "backup", file, *(word for each in courses for word in ("--course", each))]
    return CliRunner().invoke(app, map(str, words), env={"UNKNOT_SERVER__DATA_DIR": str(data)})


def test_a_backup_restores_into_either_database(school, tmp_path, database_url):
    job = school.end_of("ann", school.submit("ann", "judge"))
    back_up(school.service.database, {"cs1": school.course}, file := tmp_path / "backup.zip")
    new = tmp_path / "new"
    with opened(new / "data", database_url) as empty:
        empty.migrate()
        restore(empty, {"cs1": new / "cs1"}, file)
        with pytest.raises(InputError, match="in use"):
            restore(empty, {}, file)
        back_up(empty, {"cs1": new / "cs1"}, file)
    assert (new / "cs1/sign/submissions/Ann/01.py").read_text() == CODE
    with open_school(new, keys=False, database=database_url) as restored:
        restored.keys = school.keys
        assert restored.get("ann", f"/v1/jobs/{job['id']}").json() == job


def test_the_imports_keys_come_back_beside_the_course(tmp_path, course, saved):
    pseudonym = authors_named(course, "101")
    shutil.rmtree(tmp_path / "vault")
    with opened(tmp_path / "new/data") as database:
        restore(database, {"cs1": tmp_path / "new/cs1"}, saved)
    assert authors_named(tmp_path / "new/cs1", "101") == pseudonym
    paths = [saved, *(tmp_path / "new").rglob("*")]
    assert [path for path in paths if path.stat().st_mode & 0o077] == []


def test_a_backup_replaces_only_one_that_it_succeeds(tmp_path, course, saved):
    before, data = saved.read_bytes(), tmp_path / "data"
    with opened(tmp_path / "other") as other:
        other.migrate()
    (notes := tmp_path / "notes.zip").write_text("mine")
    (hollow := tmp_path / "elsewhere/cs1").mkdir(parents=True)
    refusals = {
        "no database": backup_command(tmp_path / "typo", saved, course),
        "another database": backup_command(tmp_path / "other", saved, course),
        "no --course names": backup_command(data, saved),
        "now empty": backup_command(data, saved, hollow),
        "not an earlier output": backup_command(data, notes, course),
    }
    for said, done in refusals.items():
        assert done.exit_code and said in str(done.exception) + done.output
    assert (saved.read_bytes(), notes.read_text()) == (before, "mine")
    assert not (tmp_path / "typo").exists()
    assert backup_command(data, saved, course).exit_code == 0


def test_a_failed_restore_leaves_nothing_in_the_way(tmp_path, saved, database_url):
    with zipfile.ZipFile(saved) as good, zipfile.ZipFile(bad := tmp_path / "bad.zip", "w") as copy:
        for name in good.namelist():
            orphan = json.dumps({"hash": "h", "key": "none", "expires": 0})
            copy.writestr(name, orphan if name == "tables/sessions.jsonl" else good.read(name))
    courses = {"cs1": tmp_path / "new/cs1"}
    with opened(tmp_path / "empty", database_url) as database:
        with pytest.raises(InputError, match="damaged"):
            restore(database, courses, bad)
        assert not (tmp_path / "new").exists()
        restore(database, courses, saved)
        assert Accounts(database).exists("ann")


def test_a_killed_restore_is_finished_but_other_files_are_never_overwritten(
    tmp_path, course, saved
):
    (program,) = course.rglob("01.py")
    program.rename(program.with_name(".restoring"))
    (mine := course / "notes.txt").write_text("mine")
    with opened(tmp_path / "empty") as database:
        with pytest.raises(InputError, match="not empty"):
            restore(database, {"cs1": course}, saved)
        mine.unlink()
        restore(database, {"cs1": course}, saved)
    assert [path.read_text() for path in program.parent.iterdir()] == [CODE]


def test_a_data_folder_that_was_open_to_all_becomes_private(tmp_path):
    data = write_files(tmp_path / "data", {"unknot.sqlite": "", "runs/1/report.html": ""})
    for path in (data, *data.iterdir()):
        path.chmod(0o755)
    with opened(data) as database:
        database.migrate()
        assert [path for path in (data, *data.iterdir()) if path.stat().st_mode & 0o077] == []
