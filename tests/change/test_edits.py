import pytest

from unknot.change.edits import Change


def edits(before, after):
    return [(edit.old, edit.new) for edit in Change(before, after).edits]


def each_group_alone(before, after):
    change = Change(before, after)
    return [change.apply(group) for group in change.groups]


def test_neighbouring_statements_are_separate_edits():
    assert edits("a = a + 1\nb = list([])\n", "a += 1\nb = []\n") == [
        ("a = a + 1\n", "a += 1\n"),
        ("b = list([])\n", "b = []\n"),
    ]


def test_a_header_and_its_body_are_separate_edits():
    before, after = "if a == True:\n    b = b + 1\n", "if a:\n    b += 1\n"
    assert each_group_alone(before, after) == [
        "if a:\n    b = b + 1\n",
        "if a == True:\n    b += 1\n",
    ]


def test_a_statement_of_several_lines_is_one_edit():
    assert edits("f(1,\n  2,\n  3)\n", "f(0,\n  2,\n  4)\n") == [
        ("f(1,\n  2,\n  3)\n", "f(0,\n  2,\n  4)\n")
    ]


def test_a_comment_above_deleted_code_is_no_part_of_the_edit():
    assert edits("# note\nx = 1\ny = 2\n", "# note\ny = 2\n") == [("x = 1\n", "")]


def test_the_final_newline_is_an_edit_of_its_own():
    change = Change("a = 1", "a = 1\nb = 2\n")
    assert [change.apply(chosen) for chosen in ([], [0], [1], [0, 1])] == [
        "a = 1",
        "a = 1\nb = 2",
        "a = 1\n",
        "a = 1\nb = 2\n",
    ]


TOGETHER = {
    "an import and its use": ("r = 2\ny = r ** 0.5\n", "import math\n\nr = 2\ny = math.sqrt(r)\n"),
    "a total and its loop": (
        "t = 0\nxs = g()\nfor x in xs:\n    t += x\nprint(t)\n",
        "xs = g()\nprint(sum(xs))\n",
    ),
    "a renamed variable": ("a = g()\nh()\nprint(a)\n", "b = g()\nh()\nprint(b)\n"),
    "a moved comment": ("# note\ng()\nh()\n", "g()\nh()\n# note\n"),
    "merged conditions": ("if a:\n    if b:\n        g()\n", "if a and b:\n    g()\n"),
    "branches that did the same": (
        "if a:\n    g()\nelif b:\n    g()\n",
        "if a or b:\n    g()\n",
    ),
    "a returned condition": (
        "def f(a):\n    if a > 1:\n        return True\n    else:\n        return False\n",
        "def f(a):\n    return a > 1\n",
    ),
    "a search": (
        "def f(xs):\n    for x in xs:\n        if x:\n            return True\n    return False\n",
        "def f(xs):\n    return any(xs)\n",
    ),
    "a dropped else": (
        "def f(a):\n    if a:\n        return 1\n    else:\n        g()\n        h()\n",
        "def f(a):\n    if a:\n        return 1\n    g()\n    h()\n",
    ),
    "a loop's condition": (
        "while True:\n    if a == 0:\n        break\n    g()\n",
        "while a != 0:\n    g()\n",
    ),
    "while as for": (
        "i = 0\nwhile i < 9:\n    print(i)\n    i += 1\n",
        "for i in range(9):\n    print(i)\n",
    ),
    "a hoisted statement": (
        "if a:\n    g()\n    end()\nelse:\n    h()\n    end()\n",
        "if a:\n    g()\nelse:\n    h()\nend()\n",
    ),
    "a list and the loop that filled it": (
        "ys = []\nfor x in xs:\n    ys.append(x)\n",
        "ys = list(xs)\n",
    ),
    "a row that is printed at once": (
        "for x in xs:\n    print(x, end='')\nprint()\n",
        "print(*xs, sep='')\n",
    ),
    "a widened comparison": (
        "if a < b:\n    g()\nelif a == b:\n    g()\n",
        "if a <= b:\n    g()\n",
    ),
    "a table": (
        "if a == 1:\n    print('x')\nelif a == 2:\n    print('y')\nelse:\n    print('z')\n",
        "names = {1: 'x', 2: 'y'}\nprint(names.get(a, 'z'))\n",
    ),
}


@pytest.mark.parametrize(("before", "after"), TOGETHER.values(), ids=TOGETHER)
def test_dependent_edits_are_grouped_apart_from_an_unrelated_one(before, after):
    assert each_group_alone(before + "other(0+1)\n", after + "other(1)\n") == [
        after + "other(0+1)\n",
        before + "other(1)\n",
    ]


def test_two_loops_over_one_list_are_separate_groups():
    total = "t = 0\nfor x in xs:\n    t += x\n"
    count = "n = 0\nfor x in xs:\n    n += 1\n"
    assert each_group_alone(total + count, "t = sum(xs)\nn = len(xs)\n") == [
        "t = sum(xs)\n" + count,
        total + "n = len(xs)\n",
    ]


def test_variables_of_different_functions_do_not_link_edits():
    function = "def {}():\n    t = g()\n    return t\n"
    short = "def {}():\n    return g()\n"
    before, after = (text.format("a") + text.format("b") for text in (function, short))
    assert len(Change(before, after).groups) == 2


def test_loops_that_only_read_one_list_are_separate_steps():
    before = (
        "xs = []\nfor w in input().split():\n    xs.append(int(w))\n"
        "total = 0\nfor x in xs:\n    total += x\n"
        "top = xs[0]\nfor x in xs:\n    top = max(top, x)\n"
    )
    after = "xs = list(map(int, input().split()))\ntotal = sum(xs)\ntop = max(xs)\n"
    assert Change(before, after).groups == [{0, 1}, {2, 3}, {4, 5}]
