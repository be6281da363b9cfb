"""What a student reads, whoever proposed the change."""

import pytest

from tests.refactor.test_pipeline import run
from tests.support import calls, rows, unknot, write_files
from unknot.gate.policy.disclosure import Disclosure
from unknot.peers import in_names_of
from unknot.refactor.by_extraction import _extractions
from unknot.refactor.teaching import unfit

HEAD = "def f(marks):\n"
FAILED = HEAD + (
    "    failed = False\n    for m in marks:\n        if m < 40:\n"
    "            failed = True  # one is enough\n    return 'resit' if failed else 'pass'\n"
)
TASK = calls([("f([50, 60])", "'pass'"), ("f([10, 90])", "'resit'")])
TOTAL = HEAD + "    total = 0\n    for m in marks:\n        total += m\n    return total\n"


def test_the_models_turned_flag_loses_to_a_plain_rewrite_whose_step_tells_of_the_comment():
    plain = "    failed = any(m < 40 for m in marks)\n    return 'resit' if failed else 'pass'\n"
    turned = "    failed = all(m >= 40 for m in marks)\n    return 'pass' if failed else 'resit'\n"
    answer = run([HEAD + turned, HEAD + plain], FAILED, TASK)
    assert answer.code == HEAD + plain
    assert "turns the meaning of `failed` round" in answer.candidates[0].detail
    [step] = answer.steps
    assert [each.id for each in step.sentences] == [
        "change.loop-to-call",
        step.name,
        "comment.gone",
    ]
    assert "`for m in marks`" in step.lesson and "`# one is enough`" in step.lesson


def test_a_likely_bug_is_shown_and_the_model_may_not_tidy_it_away(tmp_path):
    code = "def f(day):\n    if day == 'Sat' or 'Sun':\n        return 2\n    return 1\n"
    answer = run(["def f(day):\n    return 2\n"], code, calls([("f('Sat')", "2")]))
    assert (answer.code, [bug.line for bug in answer.likely_bugs]) == (code, [2])
    file = write_files(tmp_path, {"day.py": code}) / "day.py"
    command = ("refactor", file, "--call", "f('Sat')", "--sources", "rules")
    assert "Possible bug on line 2" in unknot(*command).stdout
    assert rows(unknot(*command, "--json"))[0]["likely_bugs"][0]["name"] == "or-constant"


@pytest.mark.parametrize(
    ("body", "sources", "words"),
    [
        ("return sum(marks)", (), ""),
        ("value = sum(marks)\nreturn value", ("model", "peers"), "says nothing"),
        ("total = 0\nreturn sum(marks)", ("model", "peers"), "nothing uses"),
        ("return sum(list(tuple(marks[:] + marks[:0])), 0)", ("model", "peers"), "longer"),
        ("if marks:\n    if marks:\n        return 1", ("model", "peers"), "more deeply"),
        ("return sum(marks) % 997", ("peers",), "number"),
        ("return g(marks)", ("peers",), "no one thing"),
    ],
)
def test_borrowed_code_must_make_a_step_worth_showing(body, sources, words):
    after = HEAD + "    " + body.replace("\n", "\n    ") + "\n"
    reasons = {source: unfit(TOTAL, after, source) for source in ("model", "peers")}
    assert tuple(source for source in reasons if reasons[source]) == sources
    assert all(words in reasons[source] for source in sources)


def test_a_classmates_abbreviations_are_spelt_out_or_named_for_their_value():
    theirs = HEAD + "    qz = max(marks)\n    ltr = wgt = 1\n    return qz * ltr * wgt\n"
    anonymous = Disclosure(TASK, HEAD + "    pass\n").anonymous(theirs.replace("wgt", "wght"))
    assert in_names_of(HEAD + "    pass\n", anonymous).endswith("largest * letter * weight\n")


def test_shared_checks_are_named_for_what_they_check_and_not_for_one_caller():
    method = (
        "    def {}(self, amount):\n        if not self.open:\n            raise ValueError\n"
        "        if amount < 0:\n            raise ValueError('negative')\n        {}\n"
    )
    code = "class Account:\n" + method.format("deposit", "self.balance += amount")
    code += method.format("withdraw", "return self.take(amount)")
    assert next(_extractions(code)).count("self._check_amount(amount)") == 2


def test_trading_a_list_comprehension_for_map_is_no_step():
    before, after = "g([h(x) for x in xs])\n", "g(list(map(h, xs)))\n"
    assert "only trades" in unfit(before, after, "model")
