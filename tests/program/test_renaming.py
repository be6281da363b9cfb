import ast

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.program.programs import NAMES, QUICK, programs
from unknot.program.renaming import Renaming, fresh_name, renamed
from unknot.program.scopes import Names


def variables(code):
    """Those that only plain names and parameters mention."""
    names = Names(ast.parse(code))
    plain = (ast.Name, ast.arg, ast.Global)
    own = (v for v, m in names.variables.items() if all(isinstance(x.node, plain) for x in m))
    return names, [v for v in own if v[0]]


@QUICK
@given(programs)
def test_a_renaming_to_fresh_names_is_made_and_can_be_undone(code):
    names, own = variables(code)
    new = renamed(code, names, {v: f"ñ{at}_{v[1]}" for at, v in enumerate(own)})
    names, own_now = variables(new)
    assert [name for _, name in own_now] == [f"ñ{at}_{v[1]}" for at, v in enumerate(own)]
    assert renamed(new, names, {v: v[1].partition("_")[2] for v in own_now}) == code


@QUICK
@given(programs, st.sampled_from(NAMES))
def test_a_name_that_does_not_clash_changes_no_meaning(code, name):
    names, own = variables(code)
    renaming = Renaming(names)
    for variable in names.variables:
        renaming.give(variable, variable[1])
    for variable in own:
        if not renaming.clashes(variable, name):
            renaming.give(variable, name)
    assert renamed(code, names, renaming.chosen) is not None


@pytest.mark.parametrize(
    ("code", "name", "expected"),
    [
        ("x = 1\nprint(o.x, x=x)  # x\n", "n", "n = 1\nprint(o.x, x=n)  # x\n"),
        ("x = 1\ndef f(n): return n\n", "n", "n = 1\ndef f(n): return n\n"),
        ("x = 1\ndef f(n): return n + x\n", "n", None),
        ("x = 1\nprint(len(y))\n", "len", None),
        ("x = n = 1\n", "n", None),
    ],
)
def test_only_the_variable_changes_and_it_captures_no_other(code, name, expected):
    names = Names(ast.parse(code))
    assert renamed(code, names, {(names.module, "x"): name}) == expected


def test_a_taken_name_gets_the_lowest_free_number():
    taken = {"x", "x2", "x4"}.__contains__
    assert [fresh_name(wish, taken) for wish in "xy"] == ["x3", "y"]
