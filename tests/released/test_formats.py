"""What users stored with release d7d057e opens whole."""

import csv
import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import httpx
import pytest

from tests.released.interface import serving
from tests.support import ScriptedEngine, rows, unknot
from unknot.bundle import install
from unknot.client.keys import key_for
from unknot.core.settings import load_settings
from unknot.core.source import Source
from unknot.course.folder import load_assignment
from unknot.engine.adapters import read_adapter
from unknot.finetune.card import read_adapter_card
from unknot.finetune.pairs import read_pairs
from unknot.loop.runtime import Runtime
from unknot.refactor.pipeline import refactor

RELEASE = Path(__file__).parents[1] / "data/released/d7d057e"
KEYS = json.loads((RELEASE / "accounts.json").read_text())


@pytest.fixture(autouse=True)
def stored(tmp_path, monkeypatch, own_cache_and_no_settings):
    """A copy of the release's files is the working folder."""
    monkeypatch.chdir(shutil.copytree(RELEASE, tmp_path / "stored"))
    monkeypatch.setenv("UNKNOT_SERVER__DATA_DIR", str(tmp_path / "stored/data"))
    monkeypatch.setenv("UNKNOT_SERVER__RETENTION_DAYS", "36500")


def succeeds(*arguments):
    done = unknot(*arguments)
    assert done.returncode == 0, done.stderr
    return done


def files(folder):
    found = (path for path in folder.rglob("*") if path.is_file() and "lock" not in path.name)
    return {path.relative_to(folder): path.read_bytes() for path in found}


def lines(path):
    return [json.loads(line) for line in Path(path).read_text().splitlines()]


def author(user, keys=RELEASE / "cs1.keys"):
    with (keys / "map.csv").open(encoding="utf-8-sig") as file:
        return {row["id"]: row["pseudonym"] for row in csv.DictReader(file)}.get(user)


def test_an_assignment_keeps_its_tests_and_settings():
    task = load_assignment(Path("cs1/dry"))
    assert [(test.name, test.expected, test.hidden) for test in task.tests] == [
        ("01", "2", False),
        ("02", "0", False),
        ("secret1", "3", True),
    ]
    settings = task.settings
    assert (settings.title, settings.forbid, settings.time_limit) == ("Dry days", ("sorted",), 3)
    assert (settings.before_release, settings.hint_level) == ("tips", "kind")
    assert settings.release.isoformat() == "2020-03-01T17:00:00+00:00"
    assert "xs.count(0)" in task.reference and "no rain" in task.statement
    judged = rows(unknot("judge", *Path("canvas").iterdir(), "-a", "cs1/dry", "--json"))
    assert sorted(row["verdict"] for row in judged) == [*["accepted"] * 5, "wrong_answer"]


def test_the_chosen_examples_are_those_in_the_prompt():
    shutil.rmtree("cs1/.adapters")
    engine, source = ScriptedEngine([]), Source.read(Path("canvas/studenta_101_9101_lab.py"))
    with Runtime(load_settings(refactor={"sources": ["model"]}), engine) as runtime:
        refactor(source, load_assignment(Path("cs1/dry")), runtime)
    examples = json.loads(Path("run/manifest.json").read_text())["prompts"]["examples"]
    prompt = "".join(message.content for message in engine.requests[0].messages)
    shown = {example["name"] for example in examples if example["before"] in prompt}
    assert shown == {"map", "formatted-string", "built-in"}


@pytest.mark.parametrize(("export", "name"), [("canvas", "dry"), ("moodle", "double")])
def test_importing_again_knows_everyone(export, name):
    before = files(Path("cs1"))
    succeeds("import", export, "-o", "cs1", "--assignment", name)
    assert before.items() <= files(Path("cs1")).items()
    succeeds("import", export, "-o", "cs1", "--assignment", "next")
    authors = [
        sorted(p.name for p in Path("cs1", n, "submissions").iterdir()) for n in (name, "next")
    ]
    assert authors[0] == authors[1]


def test_a_student_who_was_imported_then_can_be_deleted_now():
    succeeds("admin", "delete", "101", "--course", "cs1")
    left = {path.name for path in Path("cs1/dry/submissions").iterdir()}
    assert left == {author(str(user)) for user in range(102, 107)}
    assert author("101", Path("cs1.keys")) is None
    [results] = Path("data/runs").glob("*/results.jsonl")
    assert len(lines(results)) == 4 and author("101") not in results.read_text()


def test_an_evaluation_is_compared_and_scored_again_from_its_samples():
    def answers():
        """Better rules may simplify a program further, but the model's steps stay."""
        rows = lines("run/results.jsonl")
        return [(row["program"], row["raw"], row["source"] == "model") for row in rows]

    before, old = answers(), [row["after"]["cc"] for row in lines("run/results.jsonl")]
    [served] = Path("data/runs").iterdir()
    assert "5" in succeeds("compare", "run", served).stdout
    shutil.rmtree("cs1/.adapters")
    succeeds("eval", "cs1", "-o", "run", "--only", "dry", "--protocol", "-n", 1, "--rescore")
    assert answers() == before and len(before) == 5
    new = [row["after"]["cc"] for row in lines("run/results.jsonl")]
    assert all(now <= was for now, was in zip(new, old, strict=True))


def test_an_evaluation_of_repair_goes_on():
    succeeds("eval", "cs1", "-o", "repairs", "--repair", "--sources", "rules")
    [old], [new] = lines(RELEASE / "repairs/results.jsonl"), lines("repairs/results.jsonl")
    assert old.keys() <= new.keys() and (new["file"], new["code"]) == (old["file"], old["code"])


def test_pairs_keep_every_value():
    pairs = [pair.model_dump(mode="json") for pair in read_pairs(Path("pairs.jsonl"))]
    for old, new in zip(lines("pairs.jsonl"), pairs, strict=True):
        assert old.items() <= new.items()


def test_an_adapter_keeps_its_card_and_stays_chosen():
    folder = Path("cs1/.adapters/autumn")
    card = read_adapter_card(folder).model_dump(mode="json", exclude_unset=True)
    assert json.loads((folder / "unknot.json").read_text()).items() <= card.items()
    tuning = read_adapter(str(folder)).tuning
    assert (tuning.tasks, tuning.serves) == (("refactor",), None)
    [listed] = rows(succeeds("adapters", "list", "cs1", "--json"))
    assert (listed["name"], listed["chosen"], listed["pairs"]) == ("autumn", True, 1)


def assert_serves_what_was_stored(course):
    with closing(
        sqlite3.connect(f"file:{RELEASE}/data/unknot.sqlite?immutable=1", uri=True)
    ) as old:
        jobs = old.execute("SELECT id, kind, user, result FROM jobs").fetchall()
    with serving("--course", course) as url:

        def get(user, path):
            signed = {"Authorization": f"Bearer {KEYS[user]}"}
            return httpx.get(f"{url}/v1/{path}", headers=signed).raise_for_status()

        assert [get(user, "me").json()["user"] for user in KEYS] == list(KEYS)
        members = get("t1", "courses/cs1/members").json()
        roles = {member["user"]: member["role"] for member in members}
        assert roles == {"101": "student", "102": "student", "t1": "instructor"}
        assert len(jobs) == 4 and len(get("101", "jobs").json()) == 3
        for job, kind, user, result in jobs:
            assert get(user, f"jobs/{job}").json()["result"] == json.loads(result)
            if kind == "evaluation":
                report = get(user, f"jobs/{job}/files/report.html").content
                assert report == (RELEASE / "data/runs" / job / "report.html").read_bytes()


def test_a_database_keeps_its_people_keys_jobs_and_runs():
    assert_serves_what_was_stored("cs1")


def test_a_backup_restores_all_that_it_holds():
    shutil.rmtree("data")
    succeeds("admin", "restore", "backup.zip", "--course", "new/cs1")
    assert files(Path("new/cs1")) == files(RELEASE / "cs1")
    assert_serves_what_was_stored("new/cs1")


def test_a_bundle_is_verified():
    assert len(install.verify(Path("bundle"))) == 7
    assert json.loads(Path("bundle", install.FACTS).read_text())["format"] == install.FORMAT


def test_the_clients_saved_key_is_found(monkeypatch):
    Path("unknot").mkdir()
    shutil.move("servers.json", "unknot")
    monkeypatch.setenv("XDG_CONFIG_HOME", str(Path.cwd()))
    assert key_for("http://127.0.0.1:8731") == KEYS["101"]
