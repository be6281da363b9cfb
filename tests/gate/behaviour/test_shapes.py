import ast

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from unknot.gate.behaviour import calls
from unknot.gate.behaviour.layout import learn_layout
from unknot.gate.behaviour.randomness import Constants, InputRandom
from unknot.gate.behaviour.shape import Fit


def made(shape, count=200):
    rng = InputRandom(1, Constants((0, 7), ("stop",)))
    texts = [(rng.new_input(unbounded=False), shape.make(rng))[1] for _ in range(count)]
    kept = [text for text in texts if shape.fit(text)]
    assert len(set(kept)) > count // 4
    return kept


def tables(tests):
    return [[line.split() for line in text.splitlines()] for text in made(learn_layout(tests))]


def call_shape(texts):
    parts = [calls.split(text, {}) for text in texts]
    return calls.CallShape(parts[0][0], [values for _, values in parts])


def arguments(texts):
    return [calls.split(text, {})[1] for text in made(call_shape(texts))]


def test_a_count_matches_its_list():
    found = tables(["3\n5 1 2\n", "2\n-4 8\n"])
    assert all(int(count) == len(items) for (count,), items in found)
    assert {0, 1, 8} <= {len(items) for _, items in found}


def test_a_matrix_keeps_both_of_its_sizes():
    for (rows, columns), *matrix in tables(["2 3\n1 9 3\n4 0 6\n", "3 2\n7 1\n2 8\n5 5\n"]):
        assert [len(row) for row in matrix] == [int(columns)] * int(rows)


def test_a_sentinel_ends_the_input_and_stands_nowhere_else():
    for *body, last in tables(["3 4\n1 9\n0 0\n", "5 2\n0 0\n"]):
        assert last == ["0", "0"] and last not in body


def test_records_with_their_own_counts_repeat():
    for *body, last in tables(["2\n7 1\n3\n4 9 2\n0\n", "1\n5\n0\n"]):
        assert last == ["0"]
        assert [int(n) for (n,) in body[::2]] == [len(items) for items in body[1::2]]


def test_commands_keep_their_own_arguments():
    for _, *commands in tables(["3\npush 4\npush 1\npop\n", "2\npush 9\npop\n"]):
        assert all(len(words) == {"push": 2, "pop": 1}[words[0]] for words in commands)


def test_a_separator_is_kept():
    assert all(" " not in text for text in made(learn_layout(["4,1,3\n", "8,2\n"])))


def test_sortedness_is_kept_where_it_is_no_accident():
    assert all(xs == sorted(xs) for _, xs in arguments(["f(2, [1, 3, 8])", "f(5, [0, 4, 6, 9])"]))
    assert any(xs != sorted(xs) for (xs,) in arguments(["f([1, 2])"]))


def test_records_grids_and_lengths_are_kept():
    for people, n in arguments(["f([('a', 3), ('b', 1)], 2)", "f([('c', 2)], 1)"]):
        assert n == len(people)
        assert all(list(map(type, person)) == [str, int] for person in people)
    for (grid,) in arguments(["f([[1, 5, 2], [4, 0, 3]])"]):
        assert len({len(row) for row in grid}) <= 1


def test_what_many_tests_avoid_is_unusual():
    shape = learn_layout([f"{n}\n" for n in (3, 40, 17, 88, 61, 29)])
    assert [shape.fit(t) for t in ("500\n", "-1\n", "x\n")] == [Fit.USUAL, Fit.UNUSUAL, Fit.BROKEN]


TOKENS = st.sampled_from(["0", "1", "2", "3", "-1", "2.5", "a", "go", "1,2", "é", "007", "", "²"])
TEXTS = st.lists(st.lists(TOKENS, max_size=4).map(" ".join), max_size=6).map("\n".join)


@settings(max_examples=300)
@given(st.lists(TEXTS, min_size=1, max_size=6))
def test_any_tests_give_a_shape_that_makes_and_reads_inputs(tests):
    shape, rng = learn_layout(tests), InputRandom(0, Constants())
    for unbounded in (False, True) * 3:
        rng.new_input(unbounded)
        text = shape.make(rng)
        assert all(shape.fit(each) in Fit for each in [text, *tests, *shape.shorter(text)][:30])


SCALARS = st.none() | st.booleans() | st.integers() | st.floats(-9, 9) | st.text(max_size=3)
VALUES = st.recursive(
    SCALARS | st.sets(SCALARS, max_size=3),
    lambda inner: st.lists(inner) | st.lists(inner).map(tuple) | st.dictionaries(SCALARS, inner),
    max_leaves=6,
)


@settings(max_examples=300)
@given(st.lists(st.tuples(VALUES, VALUES), min_size=1, max_size=4))
def test_any_arguments_give_calls_of_the_same_function(rows):
    shape, rng = call_shape([f"f({a!r}, key={b!r})" for a, b in rows]), InputRandom(0, Constants())
    for unbounded in (False, True) * 3:
        rng.new_input(unbounded)
        text = shape.make(rng)
        for each in [text, *shape.shorter(text)][:10]:
            assert ast.parse(each, mode="eval").body.func.id == "f"
            assert shape.fit(each) in Fit


@pytest.mark.parametrize(
    "call", ["f(xs)[0]", "Stack([1]).pop()", "sorted(f({1: 2}), key=lambda x: 1)"]
)
def test_what_is_no_input_stays(call):
    template, _ = calls.split(call, {})
    assert template.count("__hole__") == ("xs" not in call)


def test_a_zero_in_a_single_tests_last_line_makes_it_no_sentinel():
    for count, *numbers in map(str.split, made(learn_layout(["4\n4 0 12 7\n"]))):
        assert int(count) == len(numbers)
