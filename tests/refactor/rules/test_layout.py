"""Whatever the rule, the student's layout and comments survive."""

import ast
import tokenize
from pathlib import Path

import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from unknot.program.tokens import tokens
from unknot.refactor import rules
from unknot.refactor.rules import rewrites

EXAMPLES = [
    path.read_text(encoding="utf-8")
    for path in sorted((Path(__file__).parents[2] / "data/rules").glob("*/before.py"))
]
SUM = "t = 0\nfor x in xs:\n    t += x\nprint(t)\n"


def first(code, name):
    return next(rewrite for rewrite in rewrites(code) if rewrite.rule.name == name)


def comments(code):
    return sorted(token.string for token in tokens(code) if token.type == tokenize.COMMENT)


def meanings(code):
    return {(r.rule.name, ast.dump(ast.parse(r.code))) for r in rewrites(code)}


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (SUM.rstrip(), "t = sum(xs)\nprint(t)"),
        (SUM + "\n\n  ", "t = sum(xs)\nprint(t)\n\n\n  "),
        ("a=1 ;b=2\n" + SUM, "a=1 ;b=2\nt = sum(xs)\nprint(t)\n"),
        ("a=1; t=0\nfor x in xs: t+=x\n", "a=1\nt = sum(xs)\n"),
        ("é = 'ü'\n\f\n" + SUM, "é = 'ü'\n\f\nt = sum(xs)\nprint(t)\n"),
        ("if a:\n\tt = 0\n\tfor x in 'é',ü:\n\t\tt += x\n", "if a:\n\tt = sum(('é',ü))\n"),
        ("t = 0  # 合計\nfor x in xs:\n  t += x\n", "t = sum(xs)  # 合計\n"),
        (
            "# one\nt = 0\na = 1\n# two\nfor x in xs:  # three\n  t += x  # four\n",
            "# one\na = 1\n# two\n# three\n# four\nt = sum(xs)\n",
        ),
        (
            "try:\n  t = 0\n  for x in xs: t += x\nexcept E: pass\nfinally: f()\n",
            "try:\n  t = sum(xs)\nexcept E: pass\nfinally: f()\n",
        ),
        (
            "match a:\n  case 1:\n    t = 0\n    for x in xs: t += x\n  case _: f()\n",
            "match a:\n  case 1:\n    t = sum(xs)\n  case _: f()\n",
        ),
    ],
)
def test_only_the_rewritten_lines_change(before, after):
    assert first(before, "use-sum").code == after


@pytest.mark.parametrize(
    ("top", "expected"),
    [
        ("", "from itertools import combinations\n\nfor i, j in combinations("),
        ("#!/bin/python\n", "#!/bin/python\nfrom itertools import combinations\n"),
        ("from __future__ import annotations\n", "from __future__ import annotations\nfrom iter"),
        ("import itertools as it\n", "import itertools as it\nfor i, j in it.combinations("),
        ("combinations = 0\n", "from itertools import combinations as itertools_combinations\n"),
    ],
)
def test_import_is_added_where_it_belongs(top, expected):
    code = top + "for i in range(n):\n  for j in range(i + 1, n):\n    print(i, j)\n"
    assert first(code, "flatten-loops").code.startswith(expected)


def test_lines_that_close_a_replaced_block_stay_below_it():
    code = "def f():\n  t = 0\n  for x in xs:\n    t += x\n    # done\n    \ndef g(): pass\n"
    after = "def f():\n  t = sum(xs)\n  # done\n  \ndef g(): pass\n"
    assert first(code, "use-sum").code == after


def test_blank_line_above_a_removed_elif_leaves_no_empty_else():
    code = "if a:\n  f()\n\nelif b:\n  pass\n"
    assert first(code, "idle-branch").code == "if a:\n  f()\n"


def test_rewrite_names_the_line_of_its_place():
    assert first("\n\n" + SUM, "use-sum").line == 4


def test_class_body_gets_no_comprehension_that_could_not_see_its_names():
    code = "class A:\n  k = 2\n  t = []\n  for x in xs:\n    t.append(x * k)\n"
    assert list(rewrites(code)) == []


def test_ruff_is_not_started_until_the_other_rules_are_used_up(monkeypatch):
    monkeypatch.setattr(rules, "ruff_fixes", None)
    assert next(rewrites(SUM)).rule.name == "use-sum"


def test_ruff_ignores_the_folder_and_the_environment(tmp_path, monkeypatch):
    (tmp_path / "ruff.toml").write_text("not toml")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("RUFF_OUTPUT_FILE", str(tmp_path / "out"))
    assert first("print('é', range(0, 3))  # noqa\n", "range-from-zero").code == (
        "print('é', range(3))  # noqa\n"
    )
    assert [path.name for path in tmp_path.iterdir()] == ["ruff.toml"]


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("", set()),
        ("# only a comment", set()),
        ("\fx = range(0, 3)\n" + SUM, {"range-from-zero"}),
        ("if a:\n\tif b:\n\t print(1)\n", {"merge-nested-ifs"}),
        ("x = 1 + \\\n  2\n" + SUM, {"use-sum"}),
        ("x = " + " + ".join(["sum([int(y) for y in z])"] + ["\\\n1"] * 90), {"use-map"}),
        (
            "if a == 0: f(0)\n" + "".join(f"elif a == {n}: f({n})\n" for n in range(1, 90)) + SUM,
            {"use-sum"},
        ),
        (
            "for i in range(len(a)):\n  print(f'{a[i]}' f\"{a[i]!r:>{a[i]}}\", f'''\n{a[i]}''')\n",
            {"loop-over-items"},
        ),
    ],
)
def test_odd_programs_give_only_programs(code, expected):
    found = list(rewrites(code))
    assert {rewrite.rule.name for rewrite in found} == expected
    for rewrite in found:
        compile(rewrite.code, "rewrite", "exec")


# These would leave a comment on code that it is not about.
STOPPED_BY_COMMENTS = {"idle-branch", "same-branches", "shared-test", "shared-check"}
STOPPED_BY_COMMENTS |= {"narrow-range", "return-condition"}
KEPT_ELSE = "orelse=[Pass()]"  # an emptied `else` stays if it has a comment


@settings(derandomize=True, max_examples=40, deadline=None, database=None, phases=[Phase.generate])
@given(
    code=st.sampled_from([code for code in EXAMPLES if '"""two' not in code]),
    indent=st.sampled_from(["\t", "  ", "    "]),
    random=st.randoms(use_true_random=False),
)
def test_comments_and_indentation_neither_get_lost_nor_get_in_the_way(code, indent, random):
    lines = []
    for number, line in enumerate(code.replace("    ", indent).splitlines()):
        margin = line[: len(line) - len(line.lstrip())]
        lines += [f"{margin}# über {number}"] * (random.random() < 0.3)
        lines.append(line + f"  # {number}" * (random.random() < 0.3))
    dressed = "\n".join(lines)
    found = list(rewrites(dressed))
    assert all(comments(rewrite.code) == comments(dressed) for rewrite in found)
    own = {rule.name for rule in rules.RULES if not rule.ruff_codes}
    with_comments, without = (
        {
            (name, tree.replace(KEPT_ELSE, "orelse=[]"))
            for name, tree in meanings(text)
            if name in own
        }
        for text in (dressed, code)
    )
    assert with_comments <= without
    assert {name for name, _ in without - with_comments} <= STOPPED_BY_COMMENTS


def test_an_emptied_else_stays_for_its_comment():
    code = "for x in xs:\n    if x:\n        f(x)\n    else:  # no data\n        continue\n"
    assert first(code, "idle-branch").code == code.replace("continue", "pass")


def test_removed_code_leaves_one_gap_and_none_at_the_start_of_a_block():
    guard, work = "    if not xs:\n        return 0\n\n", "    return sum(xs)\n"
    for head in ("def f(xs):\n", 'def f(xs):\n    """Adds."""\n\n'):
        assert first(head + guard + work, "needless-empty-check").code == head + work


def test_no_new_line_ends_in_a_backslash():
    loop = "found = False\nfor x in xs:\n    if x > 9 or \\\n    x < y:\n        found = True\n"
    assert "use-any-all" not in {each.rule.name for each in rewrites(loop + "print(found)\n")}
