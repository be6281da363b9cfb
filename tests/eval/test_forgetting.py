"""Deleting a student from a stored run, also from one that the first release wrote."""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from benchmarks.support.eval_runs import program_in, results, scripted_server
from tests.eval.course import BEST, CLUMSY, PLAIN, WRONG, run, write_course
from unknot.eval.comparing import compare_runs
from unknot.eval.forgetting import BORROWED, forget_authors

RELEASED = Path(__file__).with_name("released")
HERS = BEST.replace("split())", "split())  # kims marker")
LOUS = BEST.replace("max", "min")


@pytest.fixture
def course(tmp_path):
    programs = {"ann": CLUMSY, "bob": PLAIN, "kim": HERS, "lou": LOUS}
    programs["max"] = "p, q = map(int, input().split())\nprint(p)\n"
    root = write_course(tmp_path / "course", programs)
    (root / "larger/submissions/kim/00.py").write_text(HERS.replace("max(a, b)", "a + b"))
    return root


def released(name, folder):
    """The database is kept as SQL, and is made again here."""
    shutil.copytree(RELEASED / name, folder)
    with closing(sqlite3.connect(folder / "run.sqlite")) as database:
        database.executescript((folder / "run.sql").read_text())
    (folder / "run.sql").unlink()
    (folder / "report.html").write_text("larger/submissions/kim/01.py")
    return folder


def holding(folder, *texts):
    files = {path.name: path.read_bytes() for path in folder.iterdir()}
    return {name for name, data in files.items() if any(text in data for text in texts)}


def traces(folder):
    return holding(folder, b"/kim/", b'"kim"', b"kims marker")


def authors(folder):
    return [Path(row["file"]).parent.name for row in results(folder)]


def copies(body):
    return [program_in(body), WRONG]


def test_the_others_keep_their_results_and_samples(course, out):
    asked = {"refactor": {"n": 2, "sources": "model,rules"}}
    (course / "larger/submissions/kim/02.py").write_text(CLUMSY + "# kims marker\n")
    with scripted_server(copies) as server:
        run(course, out, server, **asked)
        before, drawn = results(out), len(server.requests)
        assert {"run.sqlite", "results.jsonl", "samples.csv", "skipped.csv"} <= traces(out)
        assert forget_authors(out, course, ["KIM"]) == 3
        assert not traces(out) and results(out) == before[:2]
        summary = json.loads((out / "summary.json").read_text())
        assert (summary["answers"]["programs"], summary["conditions"][0]["programs"]) == (2, 2)
        shutil.rmtree(course / "larger/submissions/kim")
        run(course, out, server, **asked)
    assert (len(server.requests), results(out)) == (drawn, before[:2])
    assert json.loads((out / "summary.json").read_text()) == summary


def test_an_answer_that_a_classmate_helped_with_goes_and_is_made_again(course, out):
    run(course, out, refactor={"sources": "peers"})
    helped = {Path(row["file"]).parent.name for row in results(out) if row["source"] == "peers"}
    assert helped == {"bob"}
    assert forget_authors(out, course, ["lou"]) == 1  # he lent nothing, so no answer goes
    assert authors(out) == ["ann", "bob", "kim"]
    forget_authors(out, course, ["kim"])
    assert not traces(out) and authors(out) == ["ann"]
    assert BORROWED in (out / "skipped.csv").read_text()
    shutil.rmtree(course / "larger/submissions/kim")
    run(course, out, refactor={"sources": "peers"})
    assert authors(out) == ["ann", "bob"] and not holding(out, b"max(a, b)")


def test_samples_go_where_her_program_could_be_a_worked_example(course, out, tmp_path):
    earlier = write_course(tmp_path / "earlier", {"eve": CLUMSY + "# eve\n"})
    with scripted_server(lambda _: [BEST + "# recited\n"] * 4) as server:
        run(course, out, server, peers=earlier)
    assert holding(out, b"recited")
    forget_authors(out, course, ["eve"])
    assert not holding(out, b"recited", b'"eve"')


def test_a_run_of_repairs_loses_her_programs_and_the_patches_from_classmates(course, out):
    run(course, out, repair=True, refactor={"sources": "peers"})
    assert traces(out) and holding(out, b"max(a, b)")
    forget_authors(out, course, ["kim"])
    assert not traces(out) and not holding(out, b"max(a, b)")


def test_a_released_run_keeps_its_report_and_samples(course, out, tmp_path):
    before = results(released("model", out))
    assert forget_authors(out, course, ["kim"]) == 2  # one answer, and one that failed its tests
    unplaced = [[row | {"file": ""} for row in rows] for rows in (results(out), before[:2])]
    assert not traces(out) and unplaced[0] == unplaced[1]
    assert "ann/01.py: CC 2" in (out / "report.html").read_text()
    assert "lou/01.py,wrong answer" in (out / "skipped.csv").read_text()
    assert (out / "samples.csv").read_text().count("first-round") == 4
    assert compare_runs(out, released("model", tmp_path / "whole")).programs == 2


@pytest.mark.parametrize("finished", [True, False])
@pytest.mark.parametrize(("name", "left"), [("peers", ["ann"]), ("repair", [])])
def test_a_released_run_loses_what_classmates_lent(course, out, name, left, finished):
    released(name, out)
    for file in () if finished else ("manifest.json", "summary.json", "report.html", "skipped.csv"):
        (out / file).unlink(missing_ok=True)
    (out / ".results.jsonl.part").write_text(HERS)
    for file in () if finished else out.glob("*.csv"):
        file.unlink()
    forget_authors(out, course, ["kim"])
    assert not traces(out) and not holding(out, b"max(a, b)") and authors(out) == left


@pytest.mark.parametrize("how", ["resumed", "merged"])
def test_a_released_run_is_scored_again_from_its_samples(course, out, tmp_path, how):
    old = released("model", out if how == "resumed" else tmp_path / "shard")
    with scripted_server(copies) as server:
        asked = {"n": 2, "sources": "model,rules"}
        summary = run(course, out, server, refactor=asked, merge=(old,))
    assert (summary.answers.programs, summary.conditions[0].programs) == (3, 2)
    assert not server.requests


def test_a_released_run_of_repairs_is_merged(course, out, tmp_path):
    shard = released("repair", tmp_path / "shard")
    summary = run(course, out, repair=True, refactor={"sources": "peers", "n": 10}, merge=(shard,))
    assert summary.programs == len(results(shard)) == 3


def test_a_folder_with_no_run_is_left_alone(course, out):
    out.mkdir()
    assert forget_authors(out, course, ["kim"]) == 0 and not any(out.iterdir())
