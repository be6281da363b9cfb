import pytest

from tests.eval.course import BEST, CLUMSY, write_course
from tests.feedback.samples import by_rules
from tests.support import write_files
from unknot.core.errors import InputError
from unknot.core.settings import load_settings
from unknot.eval.options import Options
from unknot.eval.run import run_batch
from unknot.feedback.answers import imported_authors, saved_work
from unknot.feedback.forgetting import forget_students
from unknot.feedback.preparing import prepare
from unknot.feedback.review import Review, ReviewState
from unknot.feedback.wording import switch_rule

SLIP = BEST.replace("max", "min")


def statuses(course):
    return {work.author: work.answer.status for work in saved_work(course)}


def counts(prepared):
    return prepared.made, prepared.reused, prepared.kept


def test_each_latest_attempt_is_answered_once(tmp_path):
    course = write_course(tmp_path / "cs1", {"ann": SLIP, "bob": SLIP, "cy": CLUMSY})
    attempts = {"ann/02.py": CLUMSY, "di/01/main.py": "import other\n", "di/01/other.py": SLIP}
    write_files(course / "larger/submissions", attempts)
    assert counts(prepare(course, by_rules())) == (5, 0, 0)
    expected = {"ann": "improved", "bob": "repaired", "cy": "improved", "di": "input_fails"}
    assert statuses(course) == expected
    assert imported_authors(course) == {"larger": [*expected]}
    write_files(course / "larger/submissions", {"bob/02.py": BEST})
    assert "bob" not in statuses(course)
    assert counts(prepare(course / "larger", by_rules())) == (1, 0, 4)
    assert statuses(course)["bob"] == "unchanged"


def test_a_stopped_run_goes_on_and_an_evaluation_is_reused(tmp_path):
    course = write_course(tmp_path / "cs1", {"ann": CLUMSY})
    run_batch(Options(course, tmp_path / "run"), by_rules())
    write_course(course, {"bob": SLIP})

    def stop(text):
        if text.startswith("repair"):
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        prepare(course, by_rules(), progress=stop)
    assert statuses(course) == {"ann": "improved"}
    assert counts(prepare(course, by_rules())) == (1, 0, 1)
    forget_students(course, ["ann"])
    assert counts(prepare(course, by_rules(), runs=[tmp_path / "run"])) == (0, 1, 1)
    with pytest.raises(InputError, match="holds no run"):
        prepare(course, by_rules(), runs=[tmp_path])


def test_before_the_release_date_no_model_and_no_classmate_is_asked(tmp_path):
    course = write_course(tmp_path / "cs1", {"ann": CLUMSY, "bob": "print(0)\n"})
    write_course(course, {"ann": CLUMSY}, "closed")
    date = "release = 2999-01-01\n"
    closed = date + 'before_release = "nothing"'
    write_files(course, {"larger/assignment.toml": date, "closed/assignment.toml": closed})
    prepared = prepare(course, load_settings(engine={"model": str(tmp_path / "no-model")}))
    assert statuses(course) == {"ann": "improved", "bob": "failed"}
    assert [*prepared.skipped] == ["closed"]


def test_an_answer_goes_when_its_lender_opts_out_or_is_deleted(tmp_path):
    lent = BEST.replace("print(max(a, b))", "lent_by_ann = max(a, b)\nprint(lent_by_ann)")
    course = write_course(tmp_path / "cs1", {"ann": lent, "bob": "print(0)\n"})
    prepare(course, load_settings(refactor={"sources": "rules"}, repair={"sources": "peers"}))
    assert statuses(course)["bob"] == "repaired"
    (course / "opt-out.txt").write_text("ann\n")
    assert [*statuses(course)] == ["ann"]
    Review(course).decide("larger", [("ann", "1")], ReviewState.APPROVED, "Well done, Archer")
    assert forget_students(course, ["Ann"]) == 2
    kept = b"".join(path.read_bytes() for path in (course / ".feedback").iterdir())
    assert b"lent_by_ann" not in kept and b"Archer" not in kept


def test_a_rule_that_is_switched_off_is_not_applied(tmp_path):
    course = write_course(tmp_path / "cs1", {"ann": CLUMSY})

    def lessons():
        prepare(course, by_rules())
        (work,) = saved_work(course)
        return [part.name for part in (*work.answer.steps, *work.answer.tips)]

    first = lessons()[0]
    switch_rule(course, first, on=False)
    assert first not in lessons()
