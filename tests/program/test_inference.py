import ast

import pytest

from unknot.program.model import ProgramModel


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("x = input()\nx = int(x)\nprint(x)", int),
        ("x = input()\nif a: x = int(x)\nprint(x)", None),
        ("x = 0\nwhile a:\n  print(x)\n  x = x / 2", float),
        ("x = 0\nfor y in range(a): x += y\nprint(x)", int),
        ("x = 0\nfor y in a: x += y\nprint(x)", None),
        ("a, x = map(float, input().split())\nprint(x)", float),
        ("for i, x in enumerate(a.split()): print(x)", str),
        ("xs = [1]\nxs.append('a')\nprint(xs[0])", None),
        ("xs = []\nxs.append(len(a))\nprint(xs[0])", int),
        ("def f(x: list[int]): print(x[0])", int),
        ("def f(x: int = None): print(x)", None),
        ("def f(x=0): print(x)", None),
        ("def f(x): return x > 0\nprint(f(a))", bool),
        ("def f(x):\n  if x: return True\nprint(f(a))", None),
        ("x = 1\ndef f():\n  global x\n  x = ''\nprint(x)", None),
        ("class A:\n  def f(self): self.x = {}\n  def g(self): print(self.x)", dict),
        ("class A:\n  def count(self, x): pass\nprint(a.count(1))", None),
        ("def len(x): pass\nprint(len(a))", None),
        ("print(2 ** len(a) * 2 ** -1)", float),
    ],
)
def test_a_type_is_known_only_where_every_way_gives_it(code, expected):
    model = ProgramModel(code)
    [shown] = [call for call in model.every(ast.Call) if model.spans.text(call.func) == "print"]
    assert model.kind(shown.args[0]) is expected
