import ast

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.program.programs import QUICK, programs
from unknot.program.nodes import nodes_of
from unknot.program.spans import Spans, has_elif, line_range, spliced


@QUICK
@given(programs, st.sampled_from(["\n", "\r\n", "\r"]))
def test_a_nodes_text_is_what_python_says_it_is(code, line_end):
    code = ("\f# \u2028\n" + code).replace("\n", line_end)
    spans = Spans(code)
    for node in nodes_of(ast.parse(code), ast.stmt, ast.expr, ast.pattern, ast.arg):
        assert spans.text(node) == ast.get_source_segment(code, node)
        assert spans.lines[node.lineno - 1].startswith(spans.before(node) + spans.text(node)[0])


@QUICK
@given(programs)
def test_replacing_nodes_changes_those_and_nothing_else(code):
    tree = ast.parse(code)
    names = nodes_of(tree, ast.Name)
    new = Spans(code).replaced({node: f"ñ{node.id}" for node in names})
    for node in names:
        node.id = f"ñ{node.id}"
    assert ast.dump(ast.parse(new)) == ast.dump(tree)
    assert new.replace("ñ", "") == code


def test_splices_outside_the_slice_or_inside_another_are_left_out():
    splices = [(4, 5, "inner"), (0, 1, "outside"), (3, 6, "X"), (7, 7, "+")]
    assert spliced("0123456789", splices, 2, 9) == "2X6+78"


def test_a_definition_starts_at_its_decorator():
    assert line_range(ast.parse("\n@a\n@b\ndef f():\n  pass\n").body[0]) == (2, 5)


@pytest.mark.parametrize(
    ("rest", "expected"), [("elif b: g()", True), ("else:\n if b: g()", False)]
)
def test_elif_is_told_from_an_if_under_else(rest, expected):
    assert has_elif(ast.parse(f"if a: f()\n{rest}").body[0]) is expected
