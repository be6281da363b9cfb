"""Probes change nothing that a program does, and varied inputs are still inputs."""

import ast
import builtins
from unittest import mock

from hypothesis import given, settings
from hypothesis import strategies as st

from tests.gate.behaviour.test_shapes import TEXTS, VALUES
from unknot.course.assignment import Kind
from unknot.gate.behaviour import variations
from unknot.gate.behaviour.coverage import Coverage
from unknot.gate.behaviour.randomness import Constants, InputRandom
from unknot.gate.behaviour.runs import Trial
from unknot.gate.behaviour.unreached import Untested
from unknot.sandbox.inside.probes import Probes

FORMS = (
    "({} and {})", "({} or {} or {})", "(not {})", "({} < {} <= {})", "({} == {})", "note({})",
    "({} if {} else {})", "sum({} for _ in range(2) if {})", "(lambda: {})()", "len([{}, {}])",
)  # fmt: skip
EXPRESSIONS = st.recursive(
    st.sampled_from(["0", "1", "2", "n"]),
    lambda inner: st.builds(str.format, st.sampled_from(FORMS), inner, inner, inner),
    max_leaves=8,
)
PROGRAM = """\
def f(n):
    "Doc."
    for _ in range(2):
        if {}:
            continue
        note(f"{{ {} }}")
    try:
        return 1 // {}
    except (ZeroDivisionError, KeyError):
        return f.__doc__
note(f(0)), note(f(1))
"""


def ran(code):
    noted = []
    with mock.patch.dict(vars(builtins)):
        probes = Probes(10_000)
        exec(code, {"note": lambda value: noted.append(repr(value)) or value})
    return noted, set(probes.marks().split())


@settings(max_examples=100)
@given(EXPRESSIONS, EXPRESSIONS, EXPRESSIONS)
def test_a_program_does_the_same_with_probes(first, second, third):
    coverage = Coverage(code := PROGRAM.format(first, second, third))
    noted, marks = ran(coverage.probed)
    assert coverage.probed != code and noted == ran(code)[0]
    assert Untested(coverage, marks).changed_in(Untested(Coverage("\n" + code), marks)) == ()


@settings(max_examples=100)
@given(VALUES, VALUES, TEXTS, st.integers(0, 99))
def test_every_variation_of_a_call_is_code(first, second, text, seed):
    rng = InputRandom(seed, Constants((0, 7, 2.5), ("stop", "("), fractions=True))
    call, typed = (
        Trial(Kind.CALL, f"Box({first!r}).put({second!r}, [[1], [2]])"),
        Trial(Kind.INPUT, text),
    )
    made = [variations.varied(call, rng), variations.sequence([call], rng)]
    for trial in [*made, *variations.aliased(call), *variations.malformed(call, ["a"])]:
        assert "Box" in ast.dump(ast.parse(trial.main))
    for trial in [variations.varied(typed, rng), *variations.malformed(typed, ["a"])]:
        assert trial.job[:3] == ("input", "", trial.text)
