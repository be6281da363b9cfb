"""Leaving out one decision: what the gate lets go, and what it must keep."""

import pytest

from tests.support import calls
from unknot.core.settings import load_settings
from unknot.core.source import Source
from unknot.gate.behaviour.dropping import DroppedCase, is_covered
from unknot.loop.runtime import Runtime
from unknot.refactor.pipeline import refactor
from unknot.refactor.rules.shrinks import shrinks
from unknot.refactor.search import complexity


@pytest.fixture(scope="module")
def runtime():
    with Runtime(load_settings(cache_size=0, refactor={"sources": "rules"})) as runtime:
        yield runtime


def function(*lines):
    return "def f(n):\n" + "".join(f"    {line}\n" for line in lines)


def task(code, **settings):
    """The project's own examples, so they may run outside the jail."""
    names = {}
    exec(code, names)
    return calls([(f"f({n})", repr(names["f"](n))) for n in (2, 3, 8)], **settings)


def covered(runtime, code, test, outcome):
    case = DroppedCase((code.index(test), code.index(test) + len(test)), outcome)
    return is_covered(runtime.sandbox, task(code), code, case)


TRIANGLE = function("if n == 2:", "    return 3", "return n * (n + 1) // 2")


@pytest.mark.parametrize(
    ("before", "after", "lesson"),
    [
        (TRIANGLE, function("return n * (n + 1) // 2"), "needless-check"),
        (
            function("if abs(n) > 3 and n > 9:", "    return 'long'", "return str(n)"),
            function("if n > 9:", "    return 'long'", "return str(n)"),
            "simpler-condition",
        ),
        (
            function("return 0 if n == 0 else int(n * (n + 3) / 2)"),
            function("return int(n * (n + 3) / 2)"),
            "needless-check",
        ),
    ],
)
def test_a_decision_that_never_matters_is_left_out(runtime, before, after, lesson):
    answer = refactor(Source(before), task(before), runtime)
    assert after in [step.code for step in answer.steps]
    assert answer.steps[0].name == lesson


def test_a_case_that_the_tests_miss_stays(runtime):
    code = function("if n == 977:", "    return 0", "return n * (n + 1) // 2")
    assert "977" in refactor(Source(code), task(code), runtime).code


def test_a_case_stays_if_only_its_own_function_shows_that_it_matters(runtime):
    helper = "def g(n):\n    if n % 3 == 0:\n        return 7 * n\n    return n\n\n\n"
    code = helper + function("return g(n) % 7919 == 4242, n")
    assert not covered(runtime, code, "n % 3 == 0", True)


def test_a_case_stays_if_only_a_variable_shows_that_it_matters(runtime):
    code = function("rate = 0.3333333333 if n % 2 else 1 / 3", "return round(rate * (n % 9), 2)")
    assert not covered(runtime, code, "n % 2", True)


def test_a_boundary_that_no_input_meets_keeps_the_case(runtime):
    def guarded(test):
        return function(f"if {test}:", "    return n", "return n + 0")

    assert covered(runtime, guarded("n > 5"), "n > 5", True)
    assert not covered(runtime, guarded("n * 10 > 55"), "n * 10 > 55", True)


@pytest.mark.parametrize(
    "code",
    [
        function("if n not in seen:", "    seen[n] = slow(n)", "return seen[n]"),
        function("for k in range(n):", "    if k * k > n:", "        break", "    n %= k"),
        function("if n > 2:", "    slow(n)", "return n"),
        function("while n:", "    if n % 2:", "        n -= 1", "    n //= 2"),
        function("for k in n:", "    if k > 9:", "        continue", "    f(k)"),
    ],
)
def test_a_check_that_saves_time_or_ends_a_loop_is_not_tried(code):
    work = ("slow(", "n %=", "n //=", "f(k)")
    assert not any(part in each.code() for each in shrinks(code) for part in work)


@pytest.mark.parametrize(
    "lines",
    [
        ["return sum(n) == 10 and len(n) == 1"],
        ["for k in n:", "    if k < 0 or n[k] > 9:", "        return"],
    ],
)
def test_a_definition_and_a_bounds_check_keep_their_parts(lines):
    kept = [each for each in shrinks(function(*lines)) if each.lesson.name == "simpler-condition"]
    assert kept == []


def test_every_shrink_compiles_and_has_fewer_decisions():
    code = function(
        "xs = [k for k in range(n) if k % 2 if k or n]",
        "if n > 3 and not xs:  # large",
        "    n = 1 if xs else 2",
        "elif n:",
        "    return 0",
        "return n",
    )
    found = [each.code() for each in shrinks(code)]
    assert len(found) == 6 and all(complexity(each)[0] < complexity(code)[0] for each in found)


def test_a_case_stays_if_it_changes_what_an_object_holds(runtime):
    code = "class Box:\n    def fill(self, n):\n"
    code += "        self.odd = [k for k in range(n % 9) if k % 2]\n\n\n"
    code += function("Box().fill(n)", "return n")
    assert not covered(runtime, code, "k % 2", False)


def test_a_case_stays_that_only_inputs_which_the_reference_fails_on_need(runtime):
    top = "return [max(xs) for _ in range(k)]\n"
    code = f"def f(xs, k):\n    if xs == []:\n        return []\n    {top}"
    tests = calls(
        [("f([1, 4], 1)", "[4]"), ("f([], 0)", "[]")], reference=f"def f(xs, k):\n    {top}"
    )
    assert "xs == []" in refactor(Source(code), tests, runtime).code
