import sqlite3
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import product

import pytest

from tests.eval.course import write_course
from tests.feedback.samples import PROGRAM, refactoring, repair
from unknot.change.sentences import Sentence, text_of
from unknot.core.errors import InputError
from unknot.course.folder import load_assignment
from unknot.feedback.audience import Audience, audience_for, strictest
from unknot.feedback.items import advice_items
from unknot.feedback.review import Review, ReviewState
from unknot.feedback.visibility import WAITING, visible, waiting
from unknot.feedback.wording import check_lessons, lesson_list, reword, set_language, switch_rule
from unknot.gate.policy.bugs import likely_bugs

APPROVED, WITHHELD = ReviewState


class Class:
    def __init__(self, course):
        self.course, self.review = write_course(course, {}), Review(course)

    def set(self, text):
        (self.course / "larger/assignment.toml").write_text(text)

    def audience(self, *owners):
        return audience_for(load_assignment(self.course / "larger"), owners or ["ann"])

    def sees(self, given, *owners):
        return visible(*given, self.audience(*owners))

    def decide(self, given, places, state, text="", owner="ann"):
        items = advice_items(*given)
        self.review.decide("larger", [(owner, items[at].id) for at in places], state, text)


@pytest.fixture
def cs1(tmp_path):
    return Class(tmp_path / "cs1")


def names(parts):
    return [part.name for part in parts]


def test_with_no_limits_the_answer_is_whole(cs1):
    for given in (refactoring(), repair()):
        assert cs1.sees(given) == visible(*given, Audience()) == given[0]


def test_items_are_placed_in_the_students_own_text():
    items = advice_items(*refactoring())
    places = [(item.line, item.end_line, item.stands_alone) for item in items]
    assert places == [(2, 4, True), (2, 5, False), (9, 11, True), (14, 14, True)]


def test_a_withheld_step_shows_through_nothing_that_follows(cs1):
    given = refactoring()
    cs1.decide(given, [0], WITHHELD)
    shown = cs1.sees(given)
    assert "sum" not in repr(shown) and "throwaway" not in repr(shown)
    assert (shown.status, shown.code, shown.after) == ("unchanged", PROGRAM, shown.before)
    tips = [(tip.name, tip.line, tip.diff) for tip in shown.tips]
    assert tips == [("return-condition", 9, ""), ("range-from-zero", 14, "")]
    assert cs1.sees(given, "bob") == given[0]


def test_code_is_shown_only_up_to_the_first_step_that_is_not_approved(cs1):
    cs1.set("review = true")
    given = refactoring()
    for states in product([APPROVED, WITHHELD, None], repeat=3):
        for place, state in enumerate(states):
            cs1.decide(given, [place], state)
        shown = cs1.sees(given)
        count = [*(state is APPROVED for state in states), False].index(False)
        assert shown.steps == given[0].steps[:count]
        assert shown.code == (shown.steps[-1].code if count else PROGRAM)
        for step, state in zip(given[0].steps, states, strict=True):
            assert state is APPROVED or step.name not in repr(shown)
        assert waiting(*given, cs1.audience()) == 1 + states.count(None)
        assert WAITING in shown.notes


def test_a_decision_outlasts_a_new_comment_and_holds_under_any_of_the_students_names(cs1):
    cs1.decide(refactoring(), [2], WITHHELD, owner="S123")
    again = refactoring("# second try\n" + PROGRAM)
    cs1.decide(again, [2], APPROVED, owner="ann")
    assert names(cs1.sees(again, "ann", "s123").steps) == ["use-sum", "throwaway-variable"]


def test_a_groups_decision_and_a_suggestions_own(cs1):
    given = refactoring()
    cs1.set("review = true")
    cs1.decide(given, [0], WITHHELD, owner="bob")
    cs1.review.decide_lesson("larger", "use-sum", APPROVED, "See lecture 4.")
    assert [step.lesson for step in cs1.sees(given).steps] == ["See lecture 4."]
    assert not cs1.sees(given, "bob").steps
    cs1.decide(given, [0], APPROVED, "Ann, try sum.")
    assert [step.lesson for step in cs1.sees(given).steps] == ["Ann, try sum."]
    assert "Ann" not in repr(cs1.sees(given, "cy"))
    cs1.review.decide_lesson("larger", "use-sum", WITHHELD)
    assert not cs1.sees(given).steps
    cs1.decide(given, [0], APPROVED)
    assert names(cs1.sees(given).steps) == ["use-sum"]


def test_a_patch_goes_with_any_one_of_its_hints(cs1):
    given = repair()
    cs1.decide(given, [0], WITHHELD)
    shown = cs1.sees(given)
    assert (shown.code, shown.diff, [hint.line for hint in shown.hints]) == (None, None, [6])
    cs1.set("review = true")
    assert (cs1.sees(given).hints, cs1.sees(given).level) == ((), "test")
    assert cs1.sees(given).failure == given[0].failure


def test_an_edit_does_not_raise_the_hint_level(cs1):
    cs1.set('hint_level = "where"')
    cs1.decide(repair(), [0, 1], APPROVED, "Turn the comparison round.")
    assert [(hint.line, hint.text) for hint in cs1.sees(repair()).hints] == [(3, None), (6, None)]


@pytest.mark.parametrize(
    ("settings", "steps", "tips", "level"),
    [
        ('release = 2999-01-01\nbefore_release = "nothing"', 0, 0, "test"),
        ('release = 2999-01-01\nbefore_release = "tips"', 0, 3, "test"),
        ("release = 2999-01-01", 2, 1, "test"),
        ("release = 2000-01-01", 3, 1, "patch"),
        ("practice = true", 0, 4, "kind"),
    ],
)
def test_release_dates_and_practice(cs1, settings, steps, tips, level):
    cs1.set(settings)
    shown = cs1.sees(refactoring(sources=("rules", "rules", "peers")))
    assert (len(shown.steps), len(shown.tips)) == (steps, tips)
    assert ("not n % 2" in repr(shown), "sum(xs)" in repr(shown)) == (steps > 2, steps > 0)
    assert cs1.sees(repair("peers")).level == level


def test_a_students_own_tests_get_round_no_decision(cs1):
    given = refactoring()
    cs1.decide(given, [0], WITHHELD)
    assert not visible(*given, strictest([Audience(), cs1.audience()])).steps
    cs1.decide(given, [0], APPROVED)
    assert not visible(*given, strictest([replace(cs1.audience(), review=True)])).steps


def test_a_course_rewords_a_lesson_and_switches_a_rule_off(cs1):
    file = cs1.course / "lessons.toml"
    file.write_text("# Week 3\nversion = 1\n")
    before = load_assignment(cs1.course / "larger")
    reword(cs1.course, "use-sum", 'Use "sum".\n{names}')
    switch_rule(cs1.course, "return-condition", on=False)
    set_language(cs1.course, "es-MX")
    steps = cs1.sees(refactoring()).steps
    assert names(steps) == ["use-sum", "throwaway-variable"]
    assert steps[0].lesson == 'Use "sum".\n{names}'
    after = load_assignment(cs1.course / "larger")
    assert after.rules_off == ("return-condition",) and after.digest != before.digest
    assert [each.name for each in lesson_list(cs1.course) if each.off] == ["return-condition"]
    assert cs1.audience().translator.language == "es" and "# Week 3" in file.read_text()
    switch_rule(cs1.course, "return-condition", on=True)
    cs1.set("review = true\npractice = true")
    assert load_assignment(cs1.course / "larger").digest == before.digest


def test_a_slip_in_the_courses_lessons_is_named(cs1):
    with pytest.raises(InputError, match="choose from en, es, ja"):
        set_language(cs1.course, "tlh")
    assert not (cs1.course / "lessons.toml").exists()
    (cs1.course / "lessons.toml").write_text('off = ["Use_Sum", "use-summ"]')
    with pytest.raises(InputError, match="'use-summ'; did you mean 'use-sum'"):
        check_lessons(cs1.course)


def test_writers_at_once_lose_nothing(cs1):
    def decide(number):
        Review(cs1.course).decide("larger", [("ann", str(number))], APPROVED)

    with ThreadPoolExecutor(8) as threads:
        list(threads.map(decide, range(24)))
    assert len(cs1.audience().decisions.by_id) == 24


def test_decisions_that_cannot_be_read_show_nothing(cs1):
    cs1.decide(refactoring(), [0], WITHHELD)
    path = cs1.course / ".feedback/review.sqlite"
    assert path.stat().st_mode & 0o077 == 0
    with sqlite3.connect(path) as db:
        db.execute("PRAGMA user_version = 2")
    with pytest.raises(InputError, match="newer version"):
        cs1.audience()
    path.write_bytes(b"damaged " * 100)
    with pytest.raises(InputError, match=r"cannot use .*review\.sqlite"):
        cs1.audience()


def with_sentences():
    answer, source = refactoring()
    said = (
        Sentence("change.loop-to-call", "`{function}` does it.", {"function": "sum"}),
        Sentence("use-sum", "A built-in helps."),
    )
    step = replace(answer.steps[0], lesson=text_of(said), sentences=said)
    bugs = likely_bugs("if input() == 'a' or 'b':\n    pass\n")
    return replace(answer, steps=(step, *answer.steps[1:]), likely_bugs=bugs), source


def test_what_a_step_changed_is_told_only_with_its_code_and_an_edit_replaces_it_all(cs1):
    given = with_sentences()
    assert cs1.sees(given) == given[0]
    reword(cs1.course, "use-sum", "Week 4.")
    assert cs1.sees(given).steps[0].lesson == "`sum` does it. Week 4."
    assert "does it" not in repr(visible(*given, replace(cs1.audience(), practice=True)))
    cs1.decide(given, [0], APPROVED, "Ask me.")
    assert "does it" not in repr(cs1.sees(given)) and "Week" not in repr(cs1.sees(given))


def test_likely_bugs_are_reviewed_too(cs1):
    given = with_sentences()
    cs1.set("review = true")
    assert cs1.sees(given).likely_bugs == ()
    cs1.review.decide_lesson("larger", "bug-or-constant", APPROVED)
    assert cs1.sees(given).likely_bugs == given[0].likely_bugs != ()


def test_the_courses_language_comes_before_the_readers_and_code_is_not_translated(cs1):
    assignment, given = load_assignment(cs1.course / "larger"), with_sentences()
    browser = audience_for(assignment, ["ann"], ["ja"])
    assert "比較" in visible(*repair(), browser).hints[0].text
    set_language(cs1.course, "es")
    (bug,) = visible(*given, audience_for(assignment, ["ann"], ["ja"])).likely_bugs
    assert bug.message.startswith("`input() == 'a' or 'b'` siempre es verdadero")
