import csv
import json
from html.parser import HTMLParser

import pytest

from benchmarks.support.eval_runs import comparable, program_in, results, scripted_server
from tests.eval.course import BEST, CLUMSY, PLAIN, WRONG, run, write_course
from unknot.core.errors import EngineError, InputError
from unknot.core.settings import load_settings
from unknot.course.folder import load_assignment
from unknot.eval import worker
from unknot.eval.comparing import compare_runs
from unknot.eval.options import ExampleScore, Options, Shard
from unknot.eval.run import run_batch
from unknot.eval.store import open_store
from unknot.refactor.prompts import EXAMPLES


def table(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def one_of_each(body):
    code = program_in(body)
    return [BEST if code == CLUMSY else WRONG, code, WRONG, "print("][: body["n"]]


def shown_in(body):
    asked = "".join(message["content"] for message in body["messages"][:-2])
    return [name for name, each in EXAMPLES.items() if each.before.strip() in asked]


def by_example(body):
    """`enumerate` passes most, with copies; `zip` passes less, and simplifies."""
    scripts = {"enumerate": [program_in(body)] * 2, "zip": [BEST, WRONG]}
    return next((scripts[name] for name in shown_in(body) if name in scripts), [WRONG] * 2)


def test_the_measures_are_those_worked_by_hand(course, out):
    with scripted_server(one_of_each) as server:
        summary = run(course, out, server)
    (raw,) = summary.conditions
    assert (summary.k, raw.programs, len(server.requests)) == (4, 2, 2)
    assert raw.compilability.value == 6 / 8
    assert (raw.pass_at_1.value, raw.pass_at_k.value) == (3 / 8, 1)
    assert (raw.rewrite_at_1.value, raw.rewrite_at_k.value) == (1 / 8, 1 / 2)
    assert raw.profile["cc"].value == (1 + 2 + 2) / 3
    assert raw.profile["loc"].value == (2 + 6 + 2) / 3
    assert raw.profile["comments_kept"].value == 1 / 2
    assert raw.profile["format_distance"].value == 0
    assert raw.cc_change.value == -1 / 6
    answers, named = summary.answers, {"Replace Conditional With Expression": 1}
    assert (raw.passing, raw.refactorings, answers.refactorings) == (3, named, {"model": named})
    assert (answers.before["cc"].value, answers.after["cc"].value) == (2, 1.5)
    assert answers.after["comments_kept"].value == 1
    assert (answers.proposers, answers.cc_removed) == ({"model": 1}, {"model": 1})
    assert answers.fates == {
        "model": {"chosen": 1, "copy": 2, "fails_tests": 2, "duplicate": 1, "syntax_error": 2}
    }
    assert [(row["file"], row["status"]) for row in results(out)] == [
        (str(course / "larger/submissions/ann/01.py"), "improved"),
        (str(course / "larger/submissions/bob/01.py"), "unchanged"),
    ]


def test_a_tuned_models_samples_are_scored_though_it_saw_no_examples(course, out, tmp_path):
    (merged := tmp_path / "merged").mkdir()
    (merged / "unknot.json").write_text('{"tasks": ["refactor"]}')
    with scripted_server(one_of_each, str(merged)) as server:
        settings = load_settings(
            cache_size=0,
            engine={"url": server.url, "model": str(merged)},
            refactor={"n": 4, "sources": "model", "rounds": 1},
        )
        (raw,) = run_batch(Options(course, out), settings, print, print).conditions
    assert [shown_in(body) for body in server.requests] == [[], []]
    assert (raw.programs, raw.pass_at_1.value) == (2, 3 / 8)


def test_the_protocol_selects_examples_and_scores_again_with_no_model(tmp_path, out):
    course = write_course(tmp_path / "course", {"ann": CLUMSY})
    asked = {"protocol": True, "refactor": {"n": 2}}
    with scripted_server(by_example) as server:
        summary = run(course, out, server, **asked)
    chosen = ("enumerate", "zip", next(iter(EXAMPLES)))
    shown = [shown_in(body) for body in server.requests]
    assert sorted(shown[:11]) == sorted([[], *([name] for name in EXAMPLES)])
    assert [set(each) for each in shown[11:]] == [set(chosen)]  # the pipeline draws none anew
    assert {body["temperature"] for body in server.requests} == {0.2}
    assert summary.best_one_shot == "one-shot: enumerate"
    assert load_assignment(course / "larger").examples == chosen

    assert run(course, out, server, rescore=True, **asked) == summary  # the server is gone

    lacking = run(course, out, server, rescore=True, score=ExampleScore.CC, save=False, **asked)
    assert lacking.assignments[0].examples[0] == "zip"
    assert lacking.errors == 1 and "other prompts" in results(out)[0]["notes"][-1]
    assert "no kept samples" in table(out / "skipped.csv")[0]["reason"]
    assert load_assignment(course / "larger").examples == chosen


def test_shards_merge_into_the_unsharded_run(tmp_path, course, out):
    asked = {"protocol": True, "save": False, "refactor": {"n": 2}}
    parts = (tmp_path / "0", tmp_path / "1")
    write_course(course, {"cy": PLAIN + "# more\n"})
    with scripted_server(by_example) as server:
        run(course, tmp_path / "whole", server, **asked)
        once = len(server.requests)
        for index, part in enumerate(parts):
            assert not run(course, part, server, shard=Shard(index, 2), **asked).answers.programs
        run(course, out, server, merge=parts, **asked)
        with pytest.raises(InputError, match=r"cannot merge.*protocol was true"):
            run(course, tmp_path / "other", server, merge=parts)
    assert len(server.requests) == 2 * once
    assert comparable(out) == comparable(tmp_path / "whole")


def test_going_on_draws_only_for_new_programs_and_notices_changes(course, out):
    with scripted_server(one_of_each) as server, scripted_server(model="other") as other:
        run(course, out, server)
        write_course(course, {"cy": PLAIN + "# new\n", "di": PLAIN})
        with pytest.raises(InputError, match="seed was 0, not 1"):
            run(course, out, server, refactor={"seed": 1})
        with pytest.raises(InputError, match=r"engine was .scripted.*not .other"):
            run(course, out, other)
        with pytest.raises(InputError, match="serve different models"):
            run(course, out, server, other)
        assert run(course, out, server).answers.programs == 4
        assert [program_in(body) for body in server.requests[2:]] == [PLAIN + "# new\n"]
        (course / "larger/tests/1.out").write_text("7\n")
        assert run(course, out, server).answers.programs == 0
    assert results(out) == []


def test_bad_programs_and_assignments_stop_nothing(course, out, monkeypatch):
    def faulty(source, *rest, real=worker.refactor, **more):
        if "fault" in source.code:
            raise RecursionError("too deep")
        return real(source, *rest, **more)

    def refusing(body):
        refusals = {"# long": "maximum context length", "# odd": "cannot tokenize"}
        return refusals.get(program_in(body).splitlines()[-1]) or one_of_each(body)

    bad = {"bytes": b"\xff\xfe", "huge": "#" * 70_000, "syntax": "def", "wrong": WRONG}
    write_course(course, bad | {name: f"{PLAIN}# {name}\n" for name in ("fault", "long", "odd")})
    (course / "untested/submissions").mkdir(parents=True)
    with scripted_server(refusing) as server:
        with monkeypatch.context() as patched:
            patched.setattr(worker, "refactor", faulty)
            assert run(course, out, server).errors == 2
        reasons = " ".join(f"{r['program']}: {r['reason']}" for r in table(out / "skipped.csv"))
        for cause in ("encoding", "64 KiB", "syntax error", "wrong answer", "no tests", "too deep"):
            assert cause in reasons
        assert "odd/01.py: error in answer" in reasons
        assert "too long for the model" in results(out)[2]["notes"][0]
        assert run(course, out, server).answers.programs == 4  # the fault is tried again


def test_a_broken_engine_stops_the_run_unless_another_answers(course, out):
    with scripted_server(lambda _: "broken") as broken, scripted_server(one_of_each) as sound:
        with pytest.raises(EngineError, match="broken"):
            run(course, out, broken, refactor={"seed": 7})  # nothing is drawn, so this may change
        summary = run(course, out, broken, sound)
    assert (summary.answers.programs, summary.errors) == (2, 0)


def test_a_folder_in_use_or_holding_other_results_is_refused(course, out, tmp_path):
    with open_store(out), pytest.raises(InputError, match="another `unknot eval`"):
        run(course, out)
    (tmp_path / "report.html").write_text("mine")
    with pytest.raises(InputError, match="not an earlier output"):
        run(course, tmp_path)
    (out / "run.sqlite").write_text("not a database, " * 20)
    with pytest.raises(InputError, match="cannot keep the run"):
        run(course, out)
    with pytest.raises(InputError, match="no assignment 'smaller'"):
        run(course, out, only=("smaller",))


class Page(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags, self.links, self.text = set(), [], ""
        self.feed(text)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.links += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, data):
        self.text += data


def test_students_text_stays_text_in_the_report_and_the_csv(tmp_path, out):
    markup = "</pre><script>alert(1)</script>{{ 7 * 7 }}"
    code = CLUMSY.replace("two numbers", markup)
    course = write_course(tmp_path / "course", {"<b>ann\udcff": code}, "=SUM(A1)<i>")
    run(course, out)
    page = Page((out / "report.html").read_text())
    assert markup in page.text
    assert "img" in page.tags and not page.tags & {"script", "b", "i", "link"}
    assert all(link.startswith(("#", "data:")) for link in page.links)
    (row,) = table(out / "programs.csv")
    assert (row["assignment"], row["cc_before"], row["cc"]) == ("'=SUM(A1)<i>", "2", "1")
    assert row["program"].startswith("'=")


def test_two_runs_are_compared_on_the_programs_they_share(course, out, tmp_path):
    with scripted_server(lambda body: [program_in(body)] * 4) as server:
        run(course, out, server)
        server.script = one_of_each
        write_course(course, {"cy": BEST})
        run(course, tmp_path / "other", server, refactor={"seed": 5})
    found = compare_runs(out, tmp_path / "other")
    assert (found.programs, found.unpaired, found.changed) == (2, 1, {"seed": (0, 5)})
    means = {each.measure: (each.first, each.second) for each in found.measures}
    assert means["CC of the answer"] == (2, 1.5)
    assert means["pass@1"] == (1, 3 / 8)
    assert means["pass@4 without copies"] == (0, 1 / 2)
    assert found.measures[0].difference.value == -0.5
    (out / "results.jsonl").write_text(json.dumps(results(out)[0] | {"after": 3}))
    with pytest.raises(InputError, match="line 1: after"):
        compare_runs(out, tmp_path / "other")


def test_a_saved_selection_is_read_as_windows_saves_it_and_has_a_version(course):
    path = course / "larger/Examples.toml"
    path.write_bytes(b'\xef\xbb\xbfversion = 1\r\nexamples = ["zip"]\r\n')
    assert load_assignment(path.parent).examples == ("zip",)
    path.write_text('version = 2\nexamples = ["zip"]\n')
    with pytest.raises(InputError, match=r"Examples\.toml: version"):
        load_assignment(path.parent)


def test_each_module_of_a_folder_is_a_program(tmp_path, out):
    attempt = write_course(tmp_path / "course", {}) / "larger/submissions/ann/01"
    attempt.mkdir(parents=True)
    (attempt / "main.py").write_text("import larger\n")
    (attempt / "larger.py").write_text(CLUMSY)
    run(tmp_path / "course", out)
    found = {row["file"].rpartition("/")[2]: row["status"] for row in results(out)}
    assert found == {"main.py": "unchanged", "larger.py": "improved"}
