"""Small Python changes, and exactly what is said of each."""

# ruff: noqa: E501

from textwrap import dedent

import pytest

from unknot.explain import explain, explain_texts


def said(found):
    return sorted(each.type for each in found.refactorings), bool(found.behavior_changes)


def function(body):
    """`;` stands for a line end, and `>>` for a level of indentation."""
    rows = [row.strip().replace(">> ", "    ") for row in body.split(";")]
    return "def f(xs, a, b):\n" + "".join(f"    {row}\n" for row in rows)


LOOP = "Replace Loop With Pipeline"
SAME = [
    (LOOP, "t = 0; for x in xs:; >> t += x; return t", "return sum(xs)"),
    (LOOP, "r = []; for x in xs:; >> if x:; >> >> r.append(-x); g(r)", "g([-y for y in xs if y])"),
    (LOOP, "for x in xs:; >> if x < 0:; >> >> return False; return True", "return all(x >= 0 for x in xs)"),
    (LOOP, "for x in xs:; >> if x == a:; >> >> return True; return False", "return a in xs"),
    (LOOP, "m = xs[0]; for x in xs[1:]:; >> if x[1] > m[1]:; >> >> m = x; g(m)", "m = max(xs, key=lambda p: p[1]); g(m)"),
    ("Replace Pipeline With Loop", "return [x * a for x in xs]", "r = []; for x in xs:; >> r.append(x * a); return r"),
    ("Merge Conditional", "if a:; >> if b:; >> >> g()", "if a and b:; >> g()"),
    ("Split Conditional", "if a or b:; >> return 1; g()", "if a:; >> return 1; if b:; >> return 1; g()"),
    ("Invert Condition", "if a < b:; >> g(); else:; >> h()", "if a >= b:; >> h(); else:; >> g()"),
    ("Replace Conditional With Ternary", "if a:; >> t = 1; else:; >> t = 2; g(t)", "t = 1 if a else 2; g(t)"),
    ("Replace Conditional With Expression", "if a > b:; >> return True; return False", "return a > b"),
    ("Replace Conditional With Expression", "if a > b:; >> return a; return b", "return max(a, b)"),
    ("Simplify Conditional", "if a == 0 and b == 0:; >> g()", "if a == b == 0:; >> g()"),
    ("Remove Redundant Else", "if a:; >> return 1; else:; >> g()", "if a:; >> return 1; g()"),
    ("Remove Redundant Else", "if a:; >> return 1; else:; >> for x in xs:; >> >> if xs[x]:; >> >> >> return x", "if a:; >> return 1; for x in xs:; >> if xs[x]:; >> >> return x"),
    ("Remove Dead Code", "n = len(xs); return a", "return a"),
    ("Change Loop Form", "i = 0; while i < a:; >> g(i); >> i += 1", "for i in range(a):; >> g(i)"),
    ("Change Loop Form", "for i in range(len(xs)):; >> g(xs[i])", "for x in xs:; >> g(x)"),
    ("Rewrite Expression", "g('n: ' + str(a))", "g(f'n: {a}')"),
    ("Rewrite Expression", "a = a + 1; g(a)", "a += 1; g(a)"),
    ("Extract Variable", "g(a * b + 1)", "area = a * b; g(area + 1)"),
    ("Inline Variable", "t = input(); g(t)", "g(input())"),
    ("Inline Variable", "if a:; >> r = g(); else:; >> r = h(); return r", "if a:; >> return g(); else:; >> return h()"),
    ("Replace Conditional With Expression", "if a > b:; >> m = a; else:; >> m = b; print(m)", "print(max(a, b))"),
    ("Simplify Conditional", "if a == -1 and b == -1:; >> g()", "if a == b == -1:; >> g()"),
    ("Rewrite Expression", "g(' '.join([str(x) for x in xs]))", "g(' '.join(map(str, xs)))"),
    ("Rename Variable", "for i in xs:; >> g(); for i in a:; >> g(i)", "for _ in xs:; >> g(); for i in a:; >> g(i)"),
    ("Merge Catch", "try:; >> g(); except A:; >> h(); except B:; >> h()", "try:; >> g(); except (A, B):; >> h()"),
]  # fmt: skip
DIFFERENT = [
    ("t = 1; for x in xs:; >> t += x; return t", "return sum(xs)"),
    ("m = 0; for x in xs:; >> if x > m:; >> >> m = x; return m", "return max(xs)"),
    ("m = xs[0]; for x in xs:; >> if x[1] >= m[1]:; >> >> m = x; g(m)", "m = max(xs, key=lambda p: p[1]); g(m)"),
    ("r = []; for x in xs:; >> if x not in r:; >> >> r.append(x); g(r)", "r = [x for x in xs if x not in r]; g(r)"),
    ("t = 0; for x in xs:; >> t += x; g(t, x)", "t = sum(x for x in xs); g(t, x)"),
    ("if a:; >> if b:; >> >> g()", "if a or b:; >> g()"),
    ("if a < b:; >> g(); else:; >> h()", "if a > b:; >> h(); else:; >> g()"),
    ("if a < len(xs) and xs[a]:; >> g()", "if xs[a] and a < len(xs):; >> g()"),
    ("if xs.pop() and a:; >> g()", "if a and xs.pop():; >> g()"),
    ("if xs:; >> return True; return False", "return xs"),
    ("t = a; a += 1; g(t)", "a += 1; g(a)"),
    ("t = input(); g(t, t)", "g(input(), input())"),
    ("t = input(); u = input(); g(u, t)", "g(input(), input())"),
    ("t = []; t.append(a); g(t)", "[].append(a); g([])"),
    ("t = xs[0]; for x in b:; >> g(t); >> xs.pop(0)", "for x in b:; >> g(xs[0]); >> xs.pop(0)"),
    ("if a:; >> while b:; >> >> g(); else:; >> while b:; >> >> h()", "if not a:; >> while b:; >> >> g(); else:; >> while b:; >> >> h()"),
    ("if xs[a] == xs[b]:; >> del xs[a]", "if xs[a] == xs[b]:; >> del xs[b]"),
    ("if a == b:; >> a.append(1)", "if a == b:; >> b.append(1)"),
    ("return a - b", "return b - a"),
    ("g(); h()", "h(); g()"),
    ("for x in xs:; >> g(x); h()", "for x in xs:; >> g(x); >> h()"),
    ("t = input(); return a", "return a"),
    ("xs += [a]", "xs = xs + [a]"),
    ("return str(a)", "return a"),
]  # fmt: skip


@pytest.mark.parametrize(("kind", "before", "after"), SAME)
def test_a_refactoring_of_statements_is_named_and_is_no_behaviour_change(kind, before, after):
    assert said(explain_texts(function(before), function(after))) == ([kind], False)


@pytest.mark.parametrize(("before", "after"), DIFFERENT)
def test_a_near_miss_is_a_behaviour_change(before, after):
    assert explain_texts(function(before), function(after)).behavior_changes


@pytest.mark.parametrize(
    ("kind", "before", "after"),
    [
        (LOOP, "t = 0; while a:; >> t += a % 10; >> a //= 10; return t", "return sum(map(int, str(a)))"),
        ("Replace Conditional With Expression", "if a == 1:; >> g(); elif a == 2:; >> h(); elif a == 3:; >> k()", "t = {1: g, 2: h, 3: k}; if a in t:; >> t[a]()"),
    ],
)  # fmt: skip
def test_what_cannot_be_shown_to_be_the_same_is_in_both_lists(kind, before, after):
    assert said(explain_texts(function(before), function(after))) == ([kind], True)


def test_a_variable_that_hid_a_built_in_is_renamed():
    before = function("sum = 0; for x in xs:; >> sum += x; g(sum)")
    found = explain_texts(before, function("total = sum(xs); g(total)"))
    assert said(found) == (["Rename Variable", LOOP], False)


def test_a_line_that_is_refactored_and_changed_is_in_both_lists():
    found = explain_texts("def f(r):\n    return r * r\n", "def f(side):\n    return side + side\n")
    assert [(each.type, each.lines) for each in (*found.refactorings, *found.behavior_changes)] == [
        ("Rename Parameter", (1, 2)),
        ("Modify Statement", (2,)),
    ]


@pytest.mark.parametrize(("call", "is_change"), [("f(2, 1)", False), ("f(1, 2)", True)])
def test_a_call_has_to_follow_reordered_parameters(call, is_change):
    program = "def f({}):\n    return a - b\nprint({})\n"
    found = explain_texts(program.format("a, b", "f(1, 2)"), program.format("b, a", call))
    assert said(found) == ([] if is_change else ["Reorder Parameter"], is_change)


SHOP = dedent("""
    RATE = 0.2
    class Item:
        def describe(self):
            return self.name.title() + "!"
    class Book(Item):
        pages = 100
        def __init__(self, name, price):
            self.name = name
            self.price = price
        def gross(self, extra: int) -> int:
            tax = self.price * RATE
            return self.price + tax + extra
    def receipt(book):
        print("total", book.gross(1), sep=": ")
""")
GROSS = SHOP[SHOP.index("    def gross") : SHOP.index("def receipt")]
DESCRIBE = SHOP[SHOP.index("    def describe") : SHOP.index("class Book")]
RECEIPT = SHOP[SHOP.index("def receipt") :]


@pytest.mark.parametrize(
    ("kind", "edits"),
    [
        ("Rename Class", {"Item": "Product"}),
        ("Rename Method", {"gross": "with_tax"}),
        ("Rename Attribute", {"self.price": "self.cost"}),
        ("Change Parameter Type", {"extra: int": "extra: float"}),
        ("Change Return Type", {"-> int": "-> float"}),
        ("Add Method Annotation", {"def receipt": "@cache\ndef receipt"}),
        ("Add Parameter", {"receipt(book)": "receipt(book, wide=False)"}),
        ("Pull Up Method", {GROSS: "", "class Book": GROSS + "class Book"}),
        ("Push Down Method", {DESCRIBE: "    pass\n", "    def gross": DESCRIBE + "    def gross"}),
        ("Pull Up Attribute", {"    pages = 100\n": "", "Item:\n": "Item:\n    pages = 100\n"}),
        ("Extract Attribute", {'"!"': "MARK", "RATE = 0.2": 'RATE = 0.2\nMARK = "!"'}),
    ],
)
def test_a_refactoring_of_a_class_is_all_that_is_said(kind, edits):
    after = SHOP
    for old, new in edits.items():
        after = after.replace(old, new)
    assert said(explain_texts(SHOP, after)) == ([kind], False)


def test_a_function_moves_to_another_file():
    before = {"shop.py": SHOP, "till.py": "def ring():\n    print('ding')\n"}
    after = {"shop.py": SHOP.replace(RECEIPT, ""), "till.py": before["till.py"] + RECEIPT}
    found = explain(before, after)
    assert said(found) == (["Move Method"], False)
    assert [each.file for each in found.refactorings[0].after] == ["till.py"]


def test_parameters_are_merged_and_split():
    several, one = "def f(x, y):\n    return x * y\n", "def f(p):\n    return p.x * p.y\n"
    assert said(explain_texts(several, one)) == (["Merge Parameter"], False)
    assert said(explain_texts(one, several)) == (["Split Parameter"], False)
