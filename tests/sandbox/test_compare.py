import pytest
from hypothesis import given
from hypothesis import strategies as st

from unknot.course.assignment import AssignmentSettings
from unknot.course.literals import read_literal
from unknot.sandbox.compare import same_output, same_value
from unknot.sandbox.inside.values import describe


@pytest.mark.parametrize(
    ("settings", "expected", "got", "same"),
    [
        ({}, "a b\nc\n", "a b  \r\nc\n\n\n", True),
        ({}, "a b\n", "a  b\n", False),
        ({}, "a\n", " a\n", False),
        ({}, "a\nb\n", "a\n\nb\n", False),
        ({"compare": "tokens"}, "a b\nc\n", " a\nb   c", True),
        ({"compare": "tokens"}, "1.0", "1", False),
        ({"compare": "exact"}, "a\n", "a", False),
        ({"float_tolerance": 1e-3}, "x 0.5", "x\n0.501", True),
        ({"float_tolerance": 1e-3}, "5000", "5004", True),
        ({"float_tolerance": 1e-3}, "0.5", "0.502", False),
        ({"float_tolerance": 1e-3}, "0.5", "nan", False),
        ({"float_tolerance": 1e-3}, "inf", "5", False),
        ({"float_tolerance": 1e-3}, "1 2", "1", False),
    ],
)
def test_output(settings, expected, got, same):
    assert same_output(expected, got, AssignmentSettings(**settings)) is same


@pytest.mark.parametrize(
    ("settings", "expected", "got", "same"),
    [
        ({}, '{"a": {2, 1}}', "{'a': {1, 2}}", True),
        ({}, "[1]", "[1.0]", True),
        ({}, "nan", "nan", True),
        ({}, "[1]", "(1,)", False),
        ({}, "'1'", "1", False),
        ({"compare": "exact"}, "[1]", "[True]", False),
        ({"float_tolerance": 0.01}, "{'a': [0.3]}", "{'a': [0.301]}", True),
        ({"float_tolerance": 0.01}, "'0.3'", "'0.301'", False),
    ],
)
def test_values(settings, expected, got, same):
    assert same_value(expected, got, AssignmentSettings(**settings)) is same


SCALARS = st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | st.text()
VALUES = st.recursive(
    SCALARS | st.binary() | st.sets(SCALARS),
    lambda inner: st.lists(inner) | st.lists(inner).map(tuple) | st.dictionaries(SCALARS, inner),
    max_leaves=10,
)


@given(VALUES)
def test_a_value_crosses_as_an_equal_literal(value):
    assert read_literal(describe(value, typed=False)) == value
