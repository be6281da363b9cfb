import pytest

from unknot.gate.policy.readability import reads_worse

LADDER = "if a > 90:\n g('A')\nelif a > 50:\n g('B')\nelse:\n g('C')"
TRUTHS = (
    "if a < 0:\n return True\nelif b < 0:\n return True\nelif a == b:\n return True\nreturn False"
)
SEARCH = "found = False\nfor x in a:\n if x < 0:\n  found = True\n"
LOOP = "t = ''\nfor x in a[:2]:\n t += str(b.index(x))\nreturn t"
BY_INDEX = "for i in range(len(a)):\n x = a[i]\n g(i, x)"
EVENS = "evens = []\nfor x in a:\n if x % 2 == 0:\n  evens.append(x)\nreturn len(evens)"


def reason(*bodies):
    return reads_worse(*("def f(a, b):\n " + body.replace("\n", "\n ") for body in bodies))


@pytest.mark.parametrize(
    ("before", "after", "words"),
    [
        ("if a:\n g()", "if a and True:\n g()", "if True"),
        ("if a and not b:\n return False\nreturn True", "return not (a and not b)", "`not`"),
        ("if a:\n return b > 0\nreturn b < 0", "return b > 0 if a else b < 0", "chooses between"),
        (
            "if a not in b:\n return None\nreturn b[a]",
            "return None if a not in b else b[a]",
            "None",
        ),
        (BY_INDEX, "g([a[i] + b[i] for i in range(len(a))])", "counts positions"),
        (BY_INDEX, "for i, j in combinations(range(len(a)), 2):\n g(a[i], a[j])", "positions"),
        (BY_INDEX, "for i, item in enumerate(a):\n x = item\n g(i, x)", "only copies"),
        (LADDER, "if a > 90:\n g('A')\nelse:\n g('B' if a > 50 else 'C')", "ladder"),
        (TRUTHS, "if a < 0 or b < 0:\n return True\nreturn a == b", "ladder"),
        (TRUTHS, TRUTHS.replace(":\n return True\nelif b", " or b"), "ladder"),
        (LOOP, "return str(b.index(a[0])) + str(b.index(a[1]))", "several times"),
        (LOOP, "return ''.join(int(x[1:]) * x[0] if len(x) > 1 else x[0] for x in a)", "too much"),
        ("return ord(a) - ord('A')", "return ord(a) - 65", "bare number"),
        ("if isinstance(a, int):\n a = g(a)\nreturn h(a)", "return h(g(a))", "type `int`"),
        (SEARCH + "return not found", "found = all(x >= 0 for x in a)\nreturn found", "`found`"),
        (
            SEARCH + "if found:\n g('bad')\nelse:\n g('good')",
            "found = all(x >= 0 for x in a)\ng('good' if found else 'bad')",
            "meaning of `found`",
        ),
        (EVENS, "evens = sum(x % 2 == 0 for x in a)\nreturn evens", "name `evens`"),
        ("for i in range(len(a)):\n g(a[i])", "for i in a:\n g(i)", "name `i`"),
        (EVENS, "evens = [x for x in a if x % 2 != 0]\nreturn len(evens)", "meaning of `evens`"),
        ("largest = max(-x for x in a)", "largest = min(a)", "name `largest`"),
        (
            "if a < 0:\n if b:\n  g()\n else:\n  h()\nelse:\n if a:\n  h()\n else:\n  g()",
            "if a < 0:\n if b:\n  g()\n else:\n  h()\nelif a:\n h()\nelse:\n g()",
            "mirror",
        ),
        (BY_INDEX, "for i, x in enumerate(a):\n g(x, a[i - 1])", "still looks up"),
        (
            "if a and b:\n return 1\nif a and g():\n return 2",
            "if a:\n if b:\n  return 1\n if g():\n  return 2",
            "nesting branches",
        ),
        (SEARCH, "g(sorted(list(a)))", "makes a list"),
        (EVENS, "f = [x for x in a if x % 2 == 0]\nreturn len(f)", "name `f`"),
    ],
)
def test_what_reads_worse_is_refused_unless_the_student_wrote_it(before, after, words):
    assert words in reason(before, after)
    assert reason(after, after + "\ng(b)") is None


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (TRUTHS, "return a < 0 or b < 0 or a == b"),
        (SEARCH + "return not found", "found = any(x < 0 for x in a)\nreturn not found"),
        (SEARCH + "if found:\n return 1\nreturn 2", SEARCH + "return 2 if not found else 1"),
        (BY_INDEX, "for i, x in enumerate(a):\n g(i, x)"),
        (BY_INDEX, "g([a[i] - a[i - 1] for i in range(len(a))])"),
        (EVENS, "evens = [x for x in a if x % 2 == 0]\nreturn len(evens)"),
        ("i = 0\nwhile i < a:\n g(i)\n i += 1", "for i in range(a):\n g(i)"),
        ("if a < 0 or a > 9:\n g()", "if not 0 <= a <= 9:\n g()"),
        (
            "if not a:\n return False\nif b > 1:\n return True\nreturn False",
            "if not a:\n return False\nreturn b > 1",
        ),
        (
            "if a == 1:\n return True\nelif a < 5:\n return False\nelif b < 5:\n return True\nreturn False",  # noqa: E501
            "if a == 1:\n return True\nelif a < 5:\n return False\nreturn b < 5",
        ),
    ],
)
def test_good_style_passes(before, after):
    assert reason(before, after) is None
