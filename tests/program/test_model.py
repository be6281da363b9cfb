import ast

import pytest

from unknot.program.model import ProgramModel


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("x = 0\nprint(x)", True),
        ("x = 0\nx = 1\nprint(x)", False),
        ("x = 0\nif a: x = 1\nprint(x)", True),
        ("x = 0\nif a: x = 1\nelse: x = 2\nprint(x)", False),
        ("x = 0\nprint([x for x in a])", False),
        ("while f(x):\n  x = 0", True),
        ("for i in a:\n  x = 0\n  if i: break\n  x = 1\n  f(x)\nprint(x)", True),
        ("try:\n  x = 0\n  x = f()\nexcept E:\n  print(x)", True),
        ("def f(): return x\nx = 0", True),
        ("def f():\n  global x\n  x = 0", True),
        ("x = 0\ndef f(x): return x", False),
        ("y = (x for _ in a)\nx = 0", True),
    ],
)
def test_a_value_is_used_later_if_some_path_or_closure_reads_it(code, expected):
    model = ProgramModel(code)
    [statement] = [each for each in model.every(ast.Assign) if model.spans.text(each) == "x = 0"]
    assert model.used_after({"x"}, statement) is expected


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("len(a.split())", True),
        ("len(a.pop())", False),
        ("class A:\n  def get(self, k): pass\na.get(1)", False),
        ("class A:\n  def join(self, k): pass\n''.join(a)", True),
        ("from queue import Queue\na = Queue()\na.get(True)", False),
        ("a = map(int, b)\nsum(a)", False),
        ("sorted(a, key=b.pop)", False),
        ("def len(a): print(a)\nlen(a)", False),
        ("def f(a):\n  b = []\n  b.append(a)\n  return b\nf(a)", True),
        ("def f(a): a.append(1)\nf(a)", False),
        ("def f(a): a[0] = 1\nf(a)", False),
        ("b = 1\ndef f(a): return a + b\nf(a)", False),
        ("def f(a): raise E\nf(a)", False),
        ("def f(len): pass\nlen(a)", True),
        ("def f():\n  global len\n  len = g\nlen(a)", False),
        ("match a:\n  case {**len}: pass\nlen(a)", False),
    ],
)
def test_only_well_known_calls_that_nothing_shadows_are_pure(code, expected):
    model = ProgramModel(code)
    assert model.is_pure(model.tree.body[-1]) is expected


def test_changed_names_are_those_rebound_or_altered():
    model = ProgramModel("a = b.count(c)\nd[e].append(0)\ng.h = 1\nmatch j:\n  case {**k}: pass")
    assert model.changed(model.tree) == {"a", "d", "g", "k"}


def test_nested_finally_blocks_do_not_multiply_the_graph():
    depth = 8
    clauses = "".join(f"{' ' * n}try: f()\n{' ' * n}finally:\n" for n in range(depth))
    model = ProgramModel(f"x = 0\n{clauses}{' ' * depth}print(x)\n")
    [last] = [each for each in model.every(ast.Expr) if model.spans.text(each) == "print(x)"]
    assert model.used_after({"x"}, model.tree.body[0])
    assert len(model.flow(model.names.module).before[last]) <= 3


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("a = []\nb = a\nprint(a)\nb.append(1)", {"a", "b"}),
        ("for row in grid:\n  pass\nrow.sort()", {"grid", "row"}),
        ("out = []\nout.append(row)", {"out"}),
        ("def f():\n  a.append(1)\nf()", {"a"}),
        ("from random import shuffle\nn = 1\nshuffle(a, n)", {"a"}),
    ],
)
def test_a_value_may_be_altered_under_another_name_or_by_a_function(code, expected):
    model = ProgramModel(code)
    assert model.changed(model.tree.body[-1]) == expected


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("try:\n  int(a)\nexcept E:\n  pass", True),
        ("try:\n  pass\nexcept E:\n  int(a)", False),
        ("def f(): int(a)\ndef g(): f()\ntry:\n  g()\nexcept E:\n  pass", True),
        ("with suppress(E):\n  int(a)", True),
        ("with open(b):\n  int(a)", False),
    ],
)
def test_code_is_guarded_by_a_try_around_it_or_around_a_caller(code, expected):
    model = ProgramModel(code)
    [call] = [each for each in model.every(ast.Call) if model.spans.text(each) == "int(a)"]
    assert model.is_guarded(call) is expected
