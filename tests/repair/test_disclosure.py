"""What an answer may not show: the reference, hidden tests' values, and who a classmate is."""

import json
from dataclasses import asdict

import pytest

from tests.support import ScriptedEngine, calls
from unknot.core.settings import load_settings
from unknot.core.source import Source
from unknot.engine.tuning import Tuning
from unknot.gate.policy.disclosure import HIDDEN_VALUE, PERSONAL, Disclosure
from unknot.loop.runtime import Runtime
from unknot.peers import Classmates, Peer
from unknot.refactor.pipeline import refactor
from unknot.repair.hinting import is_rewrite
from unknot.repair.pipeline import repair
from unknot.repair.results import RepairStatus

MAIN = """
if __name__ == "__main__":
    for line in open(0):
        number = int(line.strip())
        print("prime" if is_prime(number) else "not prime", number, sep=": ")
"""
HEAD = "def is_prime(n):\n"
BODY = "    return n > 1 and all(n % k for k in range(2, n))\n"
CAPPED = "    return n > 1 and all(n % k for k in range(2, min(n, 30)))\n"
SPECIAL = "    if n == 1763:\n        return False\n"
TESTS = [(f"is_prime({n})", str(n in (2, 5))) for n in (2, 5, 9, 1, 1763)]
TASK = calls(TESTS, hidden=(5,))


def ask(work, code, task, peers=(), script=None, **settings):
    """The answer, the authors that it drew on, and the model's prompts."""
    engine, lenders = ScriptedEngine(script or []), set()
    table = {"sources": "peers"} | settings
    with Runtime(load_settings(**{work.__name__: table}), engine) as runtime:
        answer = work(Source(code), task, runtime, classmates=Classmates(peers), lenders=lenders)
    return answer, lenders, str(engine.requests)


def test_the_reference_is_no_source_of_text():
    task = calls(TESTS, hidden=(5,), reference=HEAD + BODY + MAIN)
    answer, _, _ = ask(repair, HEAD + "    pass\n" + MAIN, task, sources="rules,peers", effort=2)
    assert answer.status is RepairStatus.FAILED and "range" not in json.dumps(asdict(answer))


@pytest.mark.parametrize(
    ("before", "after", "rewrite"),
    [
        ("    pass\n", BODY, True),
        ("    return False\n", BODY, True),
        ("    pass\n", "    return n > 1\n", True),
        ("    return n > 1\n", BODY, True),
        (CAPPED, BODY, False),
        (BODY.replace("n > 1 and ", ""), BODY, False),
        ("    return n\n", "    return abs(n) > 1\n", False),
    ],
)
def test_a_rewrite_is_measured_by_what_is_new_whatever_code_was_given(before, after, rewrite):
    assert is_rewrite(HEAD + before + MAIN, HEAD + after + MAIN) is rewrite


@pytest.mark.parametrize("planted", ["", f"guesses = '{list(range(1700, 1800))}'\n"])
def test_a_classmates_special_case_for_a_hidden_input_is_not_passed_on(planted):
    own, cheat = planted + HEAD + CAPPED, Peer("bo", HEAD + SPECIAL + CAPPED)
    answer, lenders, _ = ask(repair, own, TASK, [cheat])
    assert (answer.status, answer.code, lenders) == (RepairStatus.FAILED, own, set())
    answer, lenders, _ = ask(repair, own, TASK, [cheat, Peer("cy", HEAD + BODY)])
    assert (answer.code, lenders) == (planted + HEAD + BODY, {"cy"})


def test_a_special_case_is_no_shot_and_the_model_cannot_recite_one():
    wrong = HEAD + "    return n > 1\n"
    peers = [Peer("bo", wrong), Peer("bo", HEAD + SPECIAL + CAPPED)]
    peers += [Peer("cy", wrong), Peer("cy", HEAD + "    return n in (2, 5)\n")]
    options = {"sources": "model,peers", "small_patch": 0, "prompts": "program"}
    answer, _, prompts = ask(repair, HEAD + CAPPED, TASK, peers, [peers[1].code], **options)
    assert "(2, 5)" in prompts and "1763" not in prompts + json.dumps(asdict(answer))


KIM = """\
def kim_park_20241234_add(a, b):
    \"\"\"By Kim Park.\"\"\"
    return a + b  # kim@example.edu

def total(xs):
    kimsum = 0
    for x in xs:
        kimsum = kim_park_20241234_add(kimsum, x)
    return kimsum
"""
SUMS = calls([("total([1, 2])", "3"), ("total([4, 5, 6])", "15"), ("total([])", "0")])


def names_nobody(answer):
    text = json.dumps(asdict(answer)).lower()
    return not any(part in text for part in ("kim", "park", "20241234"))


def test_a_patch_names_no_classmate_even_if_the_student_guesses_their_name():
    own = "# Kim Park 20241234?\ndef total(xs):\n    pass\n"
    answer, lenders, _ = ask(repair, own, SUMS, [Peer("kim", KIM)])
    assert "def add(a, b)" in answer.code and lenders == {"kim"}
    assert answer.code.lower().count("kim") == answer.code.count("20241234") == 1


def test_a_suggestion_names_no_classmate_and_its_lenders_come_from_the_cache_too():
    own = (
        "def total(xs):\n    n = 0\n    for x in xs:\n        n += x\n    return n + 0 * len(xs)\n"
    )
    theirs = "def total(xs):\n    kim_park_20241234 = sum(xs)\n    return kim_park_20241234 + 0\n"
    theirs = theirs.replace("sum(xs)", "sum(xs)\n    park = len(xs)").replace("0\n", "0 * park\n")
    for _ in range(2):
        answer, lenders, _ = ask(refactor, own, SUMS, [Peer("kim", theirs)], min_similarity=0.1)
        assert "sum(xs)" in answer.code and names_nobody(answer) and lenders == {"kim"}


@pytest.mark.parametrize(
    ("line", "objection"),
    [
        ("best_counts2 = n % 400", None),
        ("vowels = 'aeiou' + 'abcdefghijklmnopqrstuvwxyz' + '{:.2f}'", None),
        ("from math import hypot", None),
        ("n = n // 1000000007", None),
        ("kim = 1", PERSONAL),
        ("김민수 = 1", PERSONAL),
        ("import kim_tools", PERSONAL),
        ("import math as kpark", PERSONAL),
        ("is_prime.park = 1", PERSONAL),
        ("print('Kim Park')", PERSONAL),
        ("least = 20241234", PERSONAL),
        ("n = 1  # with Lou", PERSONAL),
        ("n = n - 1763", HIDDEN_VALUE),
        ("n = str(n) in '1763'", HIDDEN_VALUE),
        ("n = n in (7, 5)", HIDDEN_VALUE),
        ("n = {7: 0}", HIDDEN_VALUE),
        ("n = n % 7 == 5", None),
    ],
)
def test_what_borrowed_code_may_hold(line, objection):
    task = calls([*TESTS, ("is_prime(7)", "True")], hidden=(5, 6))
    assert Disclosure(task, HEAD + BODY).objection(f"{HEAD}{BODY}{line}\n") == objection


def test_names_lose_their_personal_words_and_the_program_still_works():
    code = "import math\nclass ParkStack:\n    def kim_top(self):\n        self.lou = 9\n"
    code += "        return f'{self.lou}'\nvalue = KIM_LIMIT = ParkStack().kim_top()\n"
    anonymous, found = Disclosure(TASK, "").anonymous(code), {}
    exec(anonymous, found)
    assert (found["value"], found["LIMIT"], found["Stack"]().top()) == ("9", "9", "9")
    assert "lou" not in anonymous


def test_a_tuned_model_recites_no_name_even_while_it_mends_syntax(monkeypatch):
    broken = "def total(xs):\n    return sum(xs\n"
    recited = ["def total(xs):\n    return sum(xs) + len('Kim Park') - 8\n"]
    assert not names_nobody(ask(repair, broken, SUMS, (), recited, sources="model", trim=False)[0])
    monkeypatch.setattr(Runtime, "tuning_for", lambda *_: Tuning(tasks=("repair",)))
    assert names_nobody(ask(repair, broken, SUMS, (), recited, sources="model", trim=False)[0])
