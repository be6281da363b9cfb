import ast
from textwrap import dedent

import pytest

from unknot.change.restore import restore, rewrite
from unknot.program.pieces import read


def text(code):
    return dedent(code).lstrip("\n")


ODD_PROGRAMS = [
    "#!/usr/bin/python3\n# -*- coding: utf-8 -*-\n\n\nx=( 1 )  # one\n\n\n",
    "a=1;b=2 ; c=3;  # three\nif a: b=1; c=2\nelse : pass\n",
    "def f(x):\n\t'''Doc.\n\n\tMore.'''\n\treturn(x)\n\t# after\n# outside\n",
    "xs = [1,  # one\n      # between\n      2]\ny = 1 + \\\n  2\n",
    "if a:\n  x = 1\nelse:\n  # why\n  if b:\n      x = 2\n  else:\n    x = 3\n",
    "if a:\n    x = 1\n    'a note'\n# before\nelse:\n    'another'\n    x = 2\n'''\nold\n'''\n",
    "@d  # d\n# between\nclass A (object) :\n  def f(self) -> int :\n    'Only.'\n",
    "try: f()\nexcept E as e: g(lambda: 1)\nelse: h({1: 2})\nfinally: i()\n",
    "match  x:\n  # first\n  case [1, *r] if r: match = 1\n  case _:\n    case = 2\n",
    "while (n := f()) > 0: print(f\"{n:>3};\", '#')  # 数\n",
    "if lambda: 1: pass\nasync def f():\n async with a as b:\n  async for c in b: await c\n",
    "for a in b:\n\t   for c in a:\n\t\t   print(c)\n",
    "x = 1\n\x0c\ny = '\u2028'\n",
    "for a in b:\n  if a:break\n  else:c=1;d=2\n",
    "# only a comment\n",
    "",
]


@pytest.mark.parametrize("program", ODD_PROGRAMS)
def test_reformatting_is_undone(program):
    reformatted = ast.unparse(ast.parse(program))
    assert restore(program, program) == program
    assert restore(program, reformatted) == program
    assert rewrite(read(program), read(reformatted)) == program


@pytest.mark.parametrize("program", [p for p in ODD_PROGRAMS if p.strip() and p[0] != "#"])
def test_a_change_elsewhere_leaves_every_other_byte(program):
    original = "start=0\n" + program
    candidate = ast.unparse(ast.parse("start = 1\n" + program))
    assert restore(original, candidate) == "start = 1\n" + program


CASES = {
    "merged comments go above and on the new statement": (
        """
        n=int(input())

        # 合計を求める
        total=0  # start
        for i in range(n):
          total+=i  # add

        print( total )
        """,
        """
        n = int(input())
        # Find the sum
        total = sum(range(n))  # efficient!
        print(total)
        """,
        """
        n=int(input())

        # 合計を求める
        # add
        total = sum(range(n))  # start

        print( total )
        """,
    ),
    "each comment follows its own code": (
        """
        # biggest
        hi = xs[0]
        for x in xs:
            if x > hi: hi = x
        # smallest
        lo = xs[0]
        for x in xs:
            if x < lo: lo = x
        """,
        "lo = min(xs)\nhi = max(xs)\n",
        "# smallest\nlo = min(xs)\n# biggest\nhi = max(xs)\n",
    ),
    "docstrings come back and added ones go": (
        'def f(x):\n\t"""Doble."""\n\tif x:\n\t\treturn x+x\n\treturn 0\ndef g():\n\treturn 1',
        '"""Module."""\ndef f(x: int) -> int:\n    """Double."""\n    return 2 * x\n\n\n'
        'def g():\n    """One."""\n    return 1\n',
        'def f(x):\n\t"""Doble."""\n\treturn 2 * x\ndef g():\n\treturn 1',
    ),
    "the student's annotations stay": (
        "def f(x:int, y):\n  z = x\n  return z+y\n",
        "def f(x: float, y: int) -> int:\n    return x + y\n",
        "def f(x:int, y):\n  return x + y\n",
    ),
    "new blocks take the student's step": (
        "def f(xs):\n  return g(xs)\n",
        "def f(xs):\n    for x in xs:\n        h(\n            x,  # added\n        )\n",
        "def f(xs):\n  for x in xs:\n    h(\n      x,\n    )\n",
    ),
    "a new import goes below the file's head": (
        "#!/usr/bin/env python\n# coding: utf-8\n# the root\nprint(x**0.5)\n",
        "import math\n\nprint(math.sqrt(x))\n",
        "#!/usr/bin/env python\n# coding: utf-8\nimport math\n\n# the root\nprint(math.sqrt(x))\n",
    ),
    "comments move out with their block": (
        """
        def f(x):
            if x<0:
                return 0
            else:  # the usual case
                # twice
                y=(x+
                   x)
                return y
                # done
        """,
        "def f(x):\n    if x < 0:\n        return 0\n    y = x + x\n    return y\n",
        """
        def f(x):
            if x<0:
                return 0
            # the usual case
            # twice
            y=(x+
               x)
            return y
            # done
        """,
    ),
    "a comment on deleted code stays in its function": (
        "def f():\n    return 1\n    # fill in\n    pass\n\ndef g():\n    return 2\n",
        "def f():\n    return 1\ndef g():\n    return 2\n",
        "def f():\n    return 1\n    # fill in\n\ndef g():\n    return 2\n",
    ),
    "a comment on deleted code is not put beside other code": (
        "unused = 0  # spare\nprint(1)\n",
        "print(1)\n",
        "# spare\nprint(1)\n",
    ),
    "comments inside a changed statement go above it": (
        "xs = list([1,  # one\n  2])\n",
        "xs = [1, 2]\n",
        "# one\nxs = [1, 2]\n",
    ),
    "reordered functions keep their comments": (
        "def f():\n    return 1  # f's\ndef g():\n    return 1  # g's\n",
        "def g():\n    return 1\ndef f():\n    return 1\n",
        "def g():\n    return 1  # g's\ndef f():\n    return 1  # f's\n",
    ),
    "packed statements are unpacked": (
        "if a: print(1)\nb=1; c=2\n",
        "if a: print(1); print(2)\nb = 1; c = 2; d = 3\n",
        "if a:\n    print(1)\n    print(2)\nb=1; c=2\nd = 3\n",
    ),
    "elif becomes if in the student's spelling": (
        "def f(x):\n    if x<0:\n        return 0\n    elif(x>9):\n        return 9\n",
        "def f(x):\n    if x < 0:\n        return 0\n    if x > 9:\n        return 9\n",
        "def f(x):\n    if x<0:\n        return 0\n    if(x>9):\n        return 9\n",
    ),
    "strings are never indented": (
        "def f():\n  if True:\n    print('''a\n    b''')\n",
        "def f():\n    print('a\\n    b')\n",
        "def f():\n  print('''a\n    b''')\n",
    ),
    "renames are undone": (
        "def f(l):\n    t=0\n    for e in l:\n        t+=e*e\n    print(f'{t}')\n    return t\n",
        "def f(numbers):\n    total = sum(n * n for n in numbers)\n"
        "    print(f'{total}')\n    return total\n",
        "def f(l):\n    t = sum(e * e for e in l)\n    print(f'{t}')\n    return t\n",
    ),
    "a renamed global is renamed everywhere": (
        "c=0\ndef f():\n    global c\n    c=c+1\n",
        "count = 0\ndef f():\n    global count\n    count += 1\n",
        "c=0\ndef f():\n    global c\n    c += 1\n",
    ),
    "a rename that frees a built-in stays": (
        "def f(xs):\n    sum=0\n    for x in xs:\n        sum+=x\n    return sum\n",
        "def f(xs):\n    total = sum(xs)\n    return total\n",
        "def f(xs):\n    total = sum(xs)\n    return total\n",
    ),
    "a rename that would be captured stays": (
        "x = f()\nprint(x)\n",
        "y = f()\nprint(y)\nprint([x + y for x in z])\n",
        "y = f()\nprint(y)\nprint([x + y for x in z])\n",
    ),
    "a rename that shows in the output stays": (
        "x = f()\nprint(x)\n",
        "y = f()\nprint(f'{y=}')\n",
        "y = f()\nprint(f'{y=}')\n",
    ),
    "a parameter passed by keyword stays": (
        "def f(a):\n    return a\nf(1)\n",
        "def f(b):\n    return b\nf(b=1)\n",
        "def f(b):\n    return b\nf(b=1)\n",
    ),
    "a block that held only an added docstring gets pass": (
        "x = 1\n",
        "class E(Exception):\n    'Added.'\n\nx = 1\n",
        "class E(Exception):\n    pass\n\nx = 1\n",
    ),
    "a comment on deleted code keeps its depth": (
        "def f(x):\n    if x:\n        g()\n    # fill in\n    pass\n",
        "def f(x):\n    if x:\n        g()\n",
        "def f(x):\n    if x:\n        g()\n    # fill in\n",
    ),
    "literals keep their spelling in a new statement": (
        'if a > 1e9:\n    print("Yes")\nelse:\n    print("No")\n',
        "print('Yes' if a > 1000000000.0 else 'No', f'{a}', 'new')\n",
        """print("Yes" if a > 1e9 else "No", f'{a}', 'new')\n""",
    ),
    "a note outlives the block that held only it": (
        "if b:\n  a=1\nelse:\n  'note'\n",
        "a = 1\n",
        "a=1\n'note'\n",
    ),
    "comments outlive all the code": ("# a\nx = 1  # b\n", "", "# a\n# b\n"),
}


@pytest.mark.parametrize(("original", "candidate", "expected"), CASES.values(), ids=CASES)
def test_restores(original, candidate, expected):
    assert restore(text(original), text(candidate)) == text(expected)


def test_a_candidate_that_does_not_compile_gives_the_original():
    assert restore("x = 1\n", "x = = 1") == "x = 1\n"


def test_a_comprehension_gets_its_own_variable_back_though_another_uses_the_new_name():
    rest = "print([d * 2 for d in xs])\n"
    restored = restore("g(len([n for n in xs if n]))\n" + rest, "g(any(d for d in xs))\n" + rest)
    assert restored == "g(any(n for n in xs))\n" + rest
