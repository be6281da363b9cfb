import json
from pathlib import Path

import pytest

from tests.support import assignment, calls
from unknot.core.errors import InputError
from unknot.gate.verify import verify

PAIRS = [json.loads(line) for line in (Path(__file__).parents[2] / "data/behaviour.jsonl").open()]
ECHO = [(f"{n}\n", f"{n}\n") for n in (12, 40, 7, 88, 61, 29)]
PLAIN = "n = int(input())\nprint(n)\n"


@pytest.fixture
def check(runtime):
    return lambda before, after, task: verify(before, after, runtime.judge_for(task))


@pytest.mark.parametrize("pair", PAIRS, ids=[pair["name"] for pair in PAIRS])
def test_pairs_that_all_pass_their_tests(check, pair):
    tests = [(test.get("call", test.get("input")), test["output"]) for test in pair["tests"]]
    task = (calls if "call" in pair["tests"][0] else assignment)(tests)
    found = check(pair["before"], pair["after"], task)
    assert found.same == pair["same"] == (found.counterexample is None)
    assert found.inputs_tried > 100 * found.same


def test_a_computed_boundary_is_found_and_the_input_is_shrunk(check):
    code = "a, b = map(int, input().split())\nprint(a + b {} 731 * 3)\n"
    task = assignment([("10 20\n", "False\n"), ("5000 7\n", "True\n")])
    shown = check(code.format(">="), code.format(">"), task).counterexample
    assert sum(map(int, shown.input.split())) == 2193
    assert (shown.before, shown.after) == ("prints 'True\\n'", "prints 'False\\n'")


def test_a_list_is_shrunk(check):
    task = calls([("f([4, 9, 2, 7, 5])", "9")])
    found = check("f = lambda xs: max(xs)", "f = lambda xs: max(xs[:3])", task)
    assert len(json.loads(found.counterexample.input[2:-1])) == 4


def test_the_type_of_a_value_counts(check):
    assert not check("f = lambda n: n // 1", "f = lambda n: n / 1", calls([("f(4)", "4")])).same


def test_what_a_call_prints_counts(check):
    assert not check("f = lambda: print(1)", "f = lambda: None", calls([("f()", "None")])).same


def test_what_becomes_of_an_argument_counts(check):
    before = "def f(xs):\n    return [xs.pop(xs.index(min(xs))) for _ in range(len(xs))]"
    found = check(before, "f = sorted", calls([("f([2, 1, 3])", "[1, 2, 3]")]))
    assert "changes an argument to []" in found.counterexample.before


def test_inputs_on_which_the_original_fails_prove_nothing(check):
    task = calls([("f([4, 1])", "4")])
    assert check("f = lambda xs: max(xs)", "f = lambda xs: max(xs, default=0)", task).same


def test_inputs_on_which_the_reference_fails_prove_nothing(check):
    before, after = "f = lambda xs: max(xs, default=0)", "f = lambda xs: max(xs)"
    assert check(before, after, calls([("f([4, 1])", "4")], reference=after)).same
    assert not check(before, after, calls([("f([4, 1])", "4")], reference="f = None")).same


def test_a_branch_of_the_original_admits_inputs_that_the_tests_avoid(check):
    guarded = "n = int(input())\nprint('no' if n < 0 else n)\n"
    assert not check(guarded, PLAIN, assignment(ECHO)).same


def test_random_is_seeded(check):
    code = "import random\ndef f(n):\n    print(random.random())\n    return n"
    found = check(code, code + " + 0", calls([("f(1)", "1")]))
    assert found.same and found.notes == ()


def test_a_program_that_sleeps_still_meets_many_inputs(check):
    code = "from time import sleep\nsleep(0.1)\n" + PLAIN
    assert check(code, code, assignment(ECHO)).inputs_tried > 60


def test_code_that_does_not_always_do_the_same_cannot_be_checked(check):
    code = "import os\ndef f(n):\n    print(os.urandom(1)[0] % 2)\n    return n"
    found = check(code, code + " + 0", calls([("f(1)", "1")]))
    assert found.unreached and "does not always" in found.notes[0]
    assert not check(code, code + " + 1", calls([("f(1)", "1")])).same


def test_state_that_leaks_between_generated_inputs_is_no_difference(check):
    after = "import math\nmath.runs = getattr(math, 'runs', 0) + 1\nprint(int(input()) * math.runs)"
    assert check(PLAIN, after, assignment(ECHO)).same


@pytest.mark.parametrize("fault", ["while True: pass", "import os; os._exit(1)"])
def test_a_version_that_hangs_or_dies_differs(check, fault):
    after = f"{PLAIN}if n == 3:\n    {fault}\n"
    assert check(PLAIN, after, assignment(ECHO)).counterexample.input == "3\n"


def test_a_generator_supplies_the_inputs(check):
    generator = "def generate(random):\n    return f'{random.randint(1, 999) * 1013}\\n'"
    task = assignment(ECHO, generator=generator)
    assert not check(PLAIN, "n = int(input())\nprint(n if n % 1013 or n < 1 else 0)", task).same
    assert check(PLAIN, "print(abs(int(input())))", task).same


def test_a_validator_rules_inputs_out_and_in(check):
    absolute = "print(abs(int(input())))"
    only = "def valid(given):\n    return int(given) >= {}"
    assert check(PLAIN, absolute, assignment(ECHO[:2], validator=only.format(0))).same
    assert not check(PLAIN, absolute, assignment(ECHO, validator=only.format(-9))).same


def test_a_broken_validator_is_named(check):
    with pytest.raises(InputError, match=r"validator\.py failed: NameError"):
        check(PLAIN, PLAIN, assignment(ECHO, validator="pass"))


@pytest.mark.parametrize("hidden", [[2], [1, 2]])
def test_a_hidden_test_is_never_the_counterexample(check, hidden):
    task = assignment([("a\n", "a\n"), ("swordfish\n", "swordfish\n")], hidden=hidden)
    found = check("print(input())", "print(input().replace('swordfish', ''))", task)
    assert not found.same and "swordfish" not in repr(found)


def test_a_change_that_no_input_runs_is_pointed_out(check):
    found = check("def g(): return 1\n" + PLAIN, "def g(): return 2\n" + PLAIN, assignment(ECHO))
    assert not found.same and found.notes == ("In the original, line 1 never runs.",)
