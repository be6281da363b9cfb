"""An output replaces only an earlier one of its kind, and keeps students' work to its owner."""

import json
import stat
from datetime import UTC, datetime

import pytest
from typer.testing import CliRunner

from tests.eval.course import CLUMSY, run, write_course
from unknot.cli import app
from unknot.core.errors import InputError
from unknot.engine.adapters import copy_card
from unknot.engine.tuning import CARD
from unknot.finetune import storing
from unknot.finetune.card import AdapterCard, read_adapter_card, remove_from_card
from unknot.finetune.job import TrainingRecord
from unknot.finetune.pairs import read_card, read_pairs
from unknot.finetune.recipes import Recipe


@pytest.fixture
def course(tmp_path):
    return write_course(tmp_path / "course", {"ann": CLUMSY, "kim": b"\xff\xfe"})


@pytest.fixture
def shared(tmp_path):
    (folder := tmp_path / "shared").mkdir()
    folder.chmod(0o755)
    return folder


def unknot(*words):
    return CliRunner().invoke(app, list(map(str, words)), catch_exceptions=False)


def mine(course, file, *more):
    return unknot("mine", course, "-o", file, "--sources", "rules", "--test-share", 0, *more)


def modes(*paths):
    return {stat.S_IMODE(path.stat().st_mode) for path in paths}


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("pairs.jsonl", "print('my only copy')\n"),
        ("pairs.jsonl", '{"assignment": "a", "before": "x = 1", "after": "x = 2"}\n'),
        ("pairs.card.json", '{"suit": "hearts"}'),
    ],
)
def test_mine_leaves_a_file_that_it_did_not_write(course, shared, name, text):
    (shared / name).write_text(text)
    with pytest.raises(InputError, match="not an earlier output"):
        mine(course, shared / "pairs.jsonl")
    assert {path.name: path.read_text() for path in shared.iterdir()} == {name: text}


def test_mined_pairs_are_private_replaceable_and_forgotten(course, shared):
    mine(course, file := shared / "pairs.jsonl")
    file.chmod(0o644)
    mine(course, file)
    assert (modes(*shared.iterdir()), modes(shared)) == ({0o600}, {0o755})
    assert len(read_pairs(file)) == len(read_card(file).skipped) == 1
    for author in ("KIM", "ann"):
        unknot("adapters", "forget", course, author, "--pairs", file)
    assert not (read_pairs(file) or read_card(file).skipped)


def test_mine_refuses_a_name_that_matches_nobody(course, shared):
    with pytest.raises(InputError, match="matches nobody"):
        mine(course, shared / "pairs.jsonl", "--without", "anne")
    (course / "opt-out.txt").write_text("anne\n")
    with pytest.raises(InputError, match="matches nobody"):
        mine(course, shared / "pairs.jsonl")
    assert not any(shared.iterdir())


@pytest.mark.parametrize(("key", "meant"), [("Split", "split"), ("author", "authors")])
def test_a_misspelt_key_in_a_pairs_file_is_named(shared, key, meant):
    row = {"assignment": "a", "before": "x = 1", "after": "x = 2", "note": "mine"}
    (file := shared / "pairs.jsonl").write_text(
        json.dumps(row) + "\n" + json.dumps(row | {key: ""})
    )
    with pytest.raises(InputError, match=f"line 2.*should be '{meant}'"):
        read_pairs(file)


def test_a_further_key_beside_the_one_that_it_resembles_is_ignored(shared):
    row = {"assignment": "a", "assignment_id": 7, "before": "x = 1", "after": "x = 2"}
    (file := shared / "pairs.jsonl").write_text(json.dumps(row | {"before_cc": 1}))
    assert [(pair.assignment, pair.before) for pair in read_pairs(file)] == [("a", "x = 1")]


def test_eval_adds_nothing_to_a_folder_of_other_things(course, shared):
    (shared / "notes.txt").write_text("mine")
    with pytest.raises(InputError, match="not an earlier output"):
        run(course, shared)
    assert [path.name for path in shared.iterdir()] == ["notes.txt"]


def test_evals_files_are_private_in_a_folder_that_existed(course, shared):
    (log := shared / "eval.log").write_text("started")
    run(course, shared)
    assert (modes(*set(shared.iterdir()) - {log}), modes(shared)) == ({0o600}, {0o755})


def test_a_card_loses_a_deleted_author_and_its_copy_names_nobody(tmp_path, shared):
    card = AdapterCard(
        base="base",
        created=datetime.now(UTC),
        tasks=("refactor",),
        data_hash="",
        pairs=2,
        assignments=("larger",),
        authors=("ann", "kim"),
        recipe=Recipe(),
        training=TrainingRecord(losses=(), examples=2, too_long=0, seconds=1),
    )
    storing.save(card, tmp_path / CARD)
    assert remove_from_card(tmp_path, "Kim") and not remove_from_card(tmp_path, "kim")
    assert (read_adapter_card(tmp_path).authors, read_adapter_card(tmp_path).forgotten) == (
        ("ann",),
        1,
    )
    copy_card(tmp_path, shared)
    assert json.loads((shared / CARD).read_text())["authors"] == []


def test_a_pairs_file_over_the_limit_is_refused_unread(tmp_path):
    with (file := tmp_path / "pairs.jsonl").open("wb") as sparse:
        sparse.truncate(2**30 + 1)
    with pytest.raises(InputError, match="larger than the limit of 1048576 KiB"):
        read_pairs(file)
