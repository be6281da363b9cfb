import pytest

from unknot.change.comment_fates import Fate, fates, without_stale_comments

STAYS, GONE, INVERTED, HOMELESS = Fate


@pytest.mark.parametrize(
    ("before", "after", "fate"),
    [
        ("#\nt = 0\nfor x in a:\n t += x", "#\nt = sum(a)", STAYS),
        ("t = 0\nfor x in a:\n t += x  #", "t = sum(a)  #", STAYS),
        ("t = 0\n# loop over a\nfor x in a:\n t += x", "# loop over a\nt = sum(a)", GONE),
        ("t = []  # an empty list\nfor x in a:\n t += [x]", "t = [*a]  # an empty list", GONE),
        ("if a < 0:\n a = -a  #\nreturn a", "return abs(a)  #", GONE),
        ("# its size\nif a < 0:\n a = -a\nreturn a", "# its size\nreturn abs(a)", STAYS),
        ("for x in a:\n #\n if x < 4:\n  return 0", "#\nreturn all(4 <= x for x in a)", INVERTED),
        ("#\nif not a:\n t = ''\nelse:\n t = g(a)", "#\nt = g(a)", STAYS),
        ("#\nif not a:\n return 0\nreturn g(a)", "#\nreturn g(a)", GONE),
        ("unused = 0  #\ng()", "#\ng()", GONE),
        ("if a:\n #\n pass\nelse:\n g()", "#\nif not a:\n g()", GONE),
        ("if a < 1:  #\n pass\nelse:\n g()", "if a >= 1:  #\n g()", INVERTED),
        ("for x in a:\n if x:\n  return True\nreturn False  #", "return any(a)  #", GONE),
        ("if a:\n return 1\nelse:  #\n return 2", "if a:\n return 1\n#\nreturn 2", STAYS),
        ("if a:\n g()\nelif not a:  #\n h()", "if a:\n g()\nelse:  #\n h()", STAYS),
        ("if a:\n if b:\n  #\n  g()", "if a and b:\n #\n g()", STAYS),
        ("if a:\n t = 1\nelse:\n t = 2  #", "t = 1 if a else 2  #", HOMELESS),
        ("if a:\n return 1\n#\nreturn 2", "#\nreturn 1 if a else 2", HOMELESS),
        ("if a:\n g()  #\nelif b:\n g()", "if a or b:\n g()  #", HOMELESS),
        ("if a:\n g()\nelse:\n #\n h()", "if a:\n #\n g()\nelse:\n h()", HOMELESS),
        ("g()\n#\nh()", "#\ng()\nh()", HOMELESS),
    ],
)
def test_a_comment_shares_the_fate_of_its_code(before, after, fate):
    before, after = ("def f(a, b):\n " + c.replace("\n", "\n ") + "\n" for c in (before, after))
    assert [found for _, found in fates(before, after)] == [fate]
    shown = without_stale_comments(before, after)
    assert ("#" in shown) == (fate in (STAYS, HOMELESS))
    assert without_stale_comments(before, shown) == shown


def test_the_comments_of_three_statements_are_not_stacked_on_one():
    before = "g()\nt = 1  # one\nfor x in a:  # two\n t *= x  # three\n"
    after = "g()\n# one\n# two\n# three\nt = prod(a)\n"
    assert {fate for _, fate in fates(before, after)} == {HOMELESS}


def test_a_title_stays_when_the_first_statement_goes():
    assert without_stale_comments("# Lab 3\nimport os\ng()\n", "# Lab 3\ng()\n") == "# Lab 3\ng()\n"


def test_of_two_equal_comments_only_the_stale_one_goes():
    before = "g()\nunused = 0  # todo\nh()  # todo"
    assert without_stale_comments(before, "g()\n# todo\nh()  # todo") == "g()\nh()  # todo"
