"""Pairs from a course, through the real gate."""

import json
from collections import Counter

import pytest

from tests.finetune.course import COUNTING, FORMULA, LOOP, SUM, write_course
from tests.support import ScriptedEngine, rows, unknot, write_files
from unknot.core.errors import InputError
from unknot.core.settings import load_settings
from unknot.course.folder import as_submitted, load_assignment
from unknot.eval.programs import read_course
from unknot.finetune.mining import mine
from unknot.finetune.options import MiningOptions, TargetSource
from unknot.finetune.pairs import Pair, read_pairs, remove_author, write_pairs
from unknot.finetune.prompting import exercises
from unknot.finetune.splitting import Novelty, split
from unknot.loop.runtime import Runtime
from unknot.peers import classmates_for
from unknot.program.metrics import measure


def mined(course, runtime, **options):
    forwards = MiningOptions.sources - {TargetSource.BACKWARDS}
    return mine(course, runtime, MiningOptions(**{"test_share": 0, "sources": forwards} | options))


def test_a_classmates_program_comes_in_the_students_names_and_comments(tmp_path, runtime):
    found = mined(write_course(tmp_path, dots={"al": COUNTING, "bo": FORMULA}), runtime)
    [pair] = found.pairs
    assert (pair.before, pair.source, pair.authors) == (COUNTING, "peers", ("al", "bo"))
    assert "# the triangle's dots" in pair.after and "max(size, 0)" in pair.after
    assert "Bo" not in pair.after and measure(pair.after).cc == 1
    assert found.card.left_out == {"enough_simple": 1}


def test_a_students_later_version_is_a_target_once_the_rules_have_tidied_it(tmp_path, runtime):
    untidy = "import os\n" + FORMULA + "if True == (t > 0):\n    pass\n"
    course = write_course(tmp_path, dots={"al": [COUNTING + "if size: pass\n", untidy]})
    pair = next(p for p in mined(course, runtime).pairs if "for row" in p.before)
    assert (pair.source, pair.authors) == ("history", ("al",))
    assert "pass" not in pair.after and "// 2" in pair.after


def test_a_target_that_only_passes_the_tests_is_rejected(tmp_path, runtime):
    lucky = FORMULA.replace("max(n, 0) * (n + 1) // 2", "n * 7 - 15")
    found = mined(write_course(tmp_path, dots={"al": COUNTING, "bo": lucky}), runtime)
    assert not any("15" in pair.after for pair in found.pairs)
    assert found.card.rejected["behaves_differently"] >= 1


def test_the_model_is_asked_only_when_it_is_a_source(tmp_path):
    course, engine = write_course(tmp_path, dots={"al": COUNTING}), ScriptedEngine([FORMULA])
    with Runtime(load_settings(), engine) as runtime:
        mined(course, runtime)
        assert not engine.requests
        [pair] = mined(course, runtime, sources=frozenset({TargetSource.MODEL})).pairs
    assert pair.source == "model" and "// 2" in pair.after


def test_a_held_out_program_is_neither_a_source_nor_a_target(tmp_path, runtime):
    course = write_course(tmp_path, dots={"al": COUNTING, "bo": FORMULA})
    found = mined(course, runtime, test_share=0.5)
    assert all(len(pair.authors) == 1 for pair in found.pairs)
    assert found.card.pairs["test"] == 1


def test_a_held_out_twin_of_a_training_program_is_dropped(tmp_path, runtime):
    twins = {"al": LOOP, "bo": "# mine\n" + LOOP.replace("total", "t")}
    found = mined(write_course(tmp_path, total=twins), runtime, test_share=0.5)
    assert [pair.split for pair in found.pairs] == ["train"]
    assert found.card.left_out == {"seen_in_training": 1}


def test_an_author_is_on_one_side_in_every_assignment(tmp_path):
    everyone = {f"s{number}": SUM for number in range(20)}
    course = read_course(write_course(tmp_path, total=everyone, dots=everyone))
    pools = split(course, MiningOptions(test_share=0.25), 0, Counter())
    held = [{peer.author for peer in pool.attempts} for pool in pools if pool.split == "test"]
    assert held[0] == held[1] and len(held[0]) == 5
    pools = split(course, MiningOptions(hold_out=("d*",)), 0, Counter())
    assert [pool.split for pool in pools if pool.assignment == "dots"] == ["test"]
    with pytest.raises(InputError, match="no assignment 'dost'"):
        split(course, MiningOptions(hold_out=("dost",)), 0, Counter())


def test_a_fifth_of_the_assignments_is_held_out_unless_some_are_named(tmp_path):
    for number in range(5):
        write_course(tmp_path / "c", total={"al": SUM})
        (tmp_path / "c" / "total").rename(tmp_path / "c" / f"a{number}")

    def held(**options):
        course, asked = read_course(tmp_path / "c"), MiningOptions(test_share=0, **options)
        return [p.assignment for p in split(course, asked, 0, Counter()) if p.split == "test"]

    assert len(held()) == 1 and held(assignment_share=0) == []
    assert held(hold_out=("a[12]",)) == ["a1", "a2"]


def test_a_pair_keeps_the_steps_that_led_to_its_target(tmp_path, runtime):
    clumsy = LOOP.replace(
        "list(map(int, input().split()))", "[w for w in map(int, input().split())]"
    )
    [pair] = mined(write_course(tmp_path, total={"al": clumsy}), runtime).pairs
    assert [measure(code).cc for code in (pair.before, *pair.between, pair.after)] == [3, 2, 1]


def test_those_who_opted_out_lend_nothing(tmp_path, runtime):
    course = write_course(tmp_path, dots={"al": COUNTING, "bo": FORMULA, "cy": FORMULA})
    (course / "opt-out.txt").write_bytes(b"\xef\xbb\xbfBO # asked\r\n\r\n")
    found = mined(course, runtime, without=frozenset({"cy"}))
    assert found.card.left_out["opted_out"] == 2 and "cy" not in found.card.model_dump_json()
    assert not any("// 2" in pair.after for pair in found.pairs)


def test_near_duplicates_are_told_apart_from_other_programs():
    novelty, long = Novelty(), LOOP * 3
    admitted = [novelty.admit(code) for code in (long, long.replace("= 0", "= 1", 1), COUNTING)]
    assert admitted == [True, False, True]


def test_the_command_writes_rows_and_a_card_that_accounts_for_every_program(tmp_path):
    programs = {"al": LOOP, "bo": SUM, "cy": "print(6)\n", "di": LOOP, "ed": "print(\n"}
    course, file = write_course(tmp_path / "c", total=programs), tmp_path / "new" / "pairs.jsonl"
    shares = ("--test-share", 0, "--simple-share", 0.5, "--sources", "rules")
    [card] = rows(unknot("mine", course, "-o", file, "--json", *shares))
    changed, same = map(json.loads, file.read_text().splitlines())
    assert (changed["assignment"], changed["before"], changed["split"]) == ("total", LOOP, "train")
    assert "sum(xs)" in changed["after"] and same["before"] == same["after"] == SUM
    assert card["left_out"] == {"duplicate": 1, "not_accepted": 2} and card["programs"] == 5
    assert json.loads(file.with_name("pairs.card.json").read_text())["sources"] == card["sources"]
    refused = unknot("mine", course, "-o", file, "--sources", "oracle")
    assert refused.returncode == 2 and "choose from history" in refused.stderr


def test_a_pairs_file_is_read_as_people_save_it_and_a_bad_row_is_named(tmp_path):
    row = json.dumps({"assignment": "a", "before": "x = 1\r\n", "after": "x = 2\n"})
    (file := tmp_path / "p.jsonl").write_bytes(f"\ufeff{row}\r\n\r\n{row}".encode())
    assert read_pairs(file) == [Pair(assignment="a", before="x = 1\n", after="x = 2\n")] * 2
    file.write_text(f'{row}\n{{"assignment": "a", "before": ""}}\n')
    with pytest.raises(InputError, match="line 2: after"):
        read_pairs(file)


def test_removing_an_author_also_removes_what_they_lent(tmp_path):
    groups = [("al", "bo"), ("bo",), ("cy",)]
    pairs = [Pair(assignment="a", before="", after="", authors=each) for each in groups]
    write_pairs(file := tmp_path / "p.jsonl", pairs)
    assert remove_author(file, "Bo") == 2 and read_pairs(file) == pairs[2:]


def test_a_failing_attempt_is_paired_with_its_own_fix_or_with_a_repair(tmp_path, runtime):
    own, lonely = SUM.replace("sum", "max"), LOOP.replace("total = 0", "total = 1")
    course = write_course(tmp_path, total={"al": [own, SUM], "bo": lonely})
    fixes = [pair for pair in mined(course, runtime, repairs=True).pairs if pair.task == "repair"]
    found = {pair.before: (pair.after, pair.source) for pair in fixes}
    assert found == {own: (SUM, "history"), lonely: (LOOP, "rules")}
    for pair in fixes:
        [taught] = exercises(pair, load_assignment(course / "total"), runtime)
        assert pair.before in taught.request.messages[-1].content
        assert taught.answer == pair.after + "```"


def test_a_module_of_several_is_mined_among_its_own_and_is_lent_to_classmates(tmp_path, runtime):
    files = {"1.in": "3\n", "1.out": "dots in the whole triangle: 6\n"}
    files |= {"2.in": "10\n", "2.out": "dots in the whole triangle: 55\n"}
    for author, code in {"al": COUNTING, "bo": FORMULA}.items():
        files[f"submissions/{author}/01/main.py"] = "import dots\n"
        files[f"submissions/{author}/01/dots.py"] = code
    folder = write_files(tmp_path / "dots", files)
    [pair] = mined(tmp_path, runtime).pairs
    assert (pair.before, pair.source, pair.authors) == (COUNTING, "peers", ("al", "bo"))
    task = as_submitted(load_assignment(folder), "al", COUNTING)
    lent = classmates_for(task, runtime.settings.peers).without(["al"]).peers
    assert [(each.author, each.code) for each in lent] == [("bo", FORMULA)]
