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


@pytest.mark.parametrize(
    ("settings", "expected", "got", "same"),
    [
        ({"compare": "trimmed"}, "a\nb\n", "\n a\r\nb ", True),
        ({"compare": "trimmed"}, "a\nb\n", "a \nb", False),
        ({"compare": "included"}, "is 4\n", "It is 4.", True),
        ({"compare": "included"}, "is 4\n", "It is 5.", False),
        ({"compare": "regex"}, "^(?<n>\\d+) days$\n", "12 days\n", True),
        ({"compare": "regex"}, "a+\n", "b+\n", False),
        ({"compare": "regex"}, "a+b", "a+b", False),
        ({"compare": "tokens", "ignore_case": True}, "YES 1", "yes\n1", True),
        ({"float_absolute_tolerance": 0.1}, "100", "101", False),
        ({"float_absolute_tolerance": 0.1}, "0", "0.1", True),
        ({"float_relative_tolerance": 0.1}, "100", "110", True),
        ({"float_relative_tolerance": 0.1}, "0", "0.01", False),
        ({"compare": "exact", "float_absolute_tolerance": 1}, "1 2\n", "1 3\n", True),
        ({"compare": "exact", "float_absolute_tolerance": 1}, "1 2\n", "1  2\n", False),
    ],
)
def test_classroom_and_kattis_comparisons(settings, expected, got, same):
    assert same_output(expected, got, AssignmentSettings(**settings)) == same
