"""In these programs, `#<` and `#>` mark the first and the last line of each copy."""

import contextlib
import io
import random
import re
import subprocess
import sys
from pathlib import Path
from textwrap import dedent, indent

import pytest

from tests.clones.samples import BOTH, FIRST, SECOND, function
from tests.support import write_files
from unknot.clones import Declined, Fragment, extract_finding, find_clones
from unknot.clones.extract import extract
from unknot.clones.extract.modules import Modules
from unknot.core.errors import InputError


def extracted(code, name="helper"):
    rows = list(enumerate(code.split("\n"), 1))
    starts, ends = ([n for n, row in rows if mark in row] for mark in ("#<", "#>"))
    fragments = [Fragment("a.py", *span) for span in zip(starts, ends, strict=True)]
    return extract(Modules({"a.py": re.sub(r" *#[<>]", "", code)}), fragments, name).files["a.py"]


def printed(code):
    with contextlib.redirect_stdout(io.StringIO()) as out:
        try:
            exec(code, {"__name__": "__main__"})
        except Exception as error:
            print("raised", NameError if isinstance(error, NameError) else type(error))
    return out.getvalue()


def twice(template, end=""):
    """With `@` as 1, and then as 2."""
    return "".join(dedent(template).replace("@", n) for n in "12") + dedent(end)


def test_parameters_results_literals_and_comments():
    files = {"a.py": BOTH.replace("points = 0", "points = 0  # so far")}
    done = extract_finding(files, find_clones(files)[0])
    assert done.files["a.py"] == dedent("""\
        def compute_mean(scores, limit):
            total = 0
            count = 0
            for score in scores:
                if score > limit:  # a pass
                    total += score
                    count += 1
            mean = total / max(count, 1)
            return mean


        def exams(scores):
            mean = compute_mean(scores, 50)
            return round(mean)


        def essays(scores):
            # so far
            mean = compute_mean(scores, 40)
            print(mean)
        """)


HANDLED = {
    "return": (
        """
        def f@(xs):
            for x in xs:  #<
                if x > @: return x  #>
        """,
        "print(f1([1, 2, 3]), f2([1, 2, 3]), f2([]))",
        "return helper(xs, 2)",
    ),
    "early return": (
        """
        def f@(x):
            if x == @:  #<
                return -1  #>
            return x
        """,
        "print(f1(1), f1(2), f2(2))",
        "if helper(x, 2):\n        return -1",
    ),
    "break": (
        """
        for x in range(4):
            for y in range(9):  #<
                if y: break
            else: continue
            print(x, y)  #>
        """,
        "",
        "        continue",
    ),
    "yield": (
        """
        def f@():
            got = yield @  #<
            got += yield got  #>
            print(got)
        """,
        "g = f2()\nprint(next(g), g.send(4), g.send(5))",
        "got = yield from helper(2)",
    ),
    "await": (
        """
        async def f@(other):
            return @ + await other  #< #>
        """,
        "async def g(): return 5\ntry: f2(g()).send(None)\nexcept StopIteration as e: print(e)",
        "return await helper(other, 2)",
    ),
    "a result that one path leaves alone": (
        """
        def f@(x):
            y = 0
            if x: y = @  #< #>
            return y
        """,
        "print(f1(0), f2(1))",
        "y = helper(x, y, 2)",
    ),
    "a value that the next round needs": (
        """
        def f@(last):
            for x in range(3):
                print(last, @)  #<
                last = x  #>
        """,
        "f1(7), f2(8)",
        "last = helper(last, x, 2)",
    ),
    "global": (
        """
        def f@():
            global n
            n += @  #< #>
        """,
        "n = 0\nf1(), f2(), print(n)",
        "    global n\n    n += value",
    ),
    "other functions": (
        "g@ = [min, max][@ - 1]\ndef f@(xs):\n    print(g@(xs))  #< #>\n",
        "f1([1, 2]), f2([1, 2])",
        "helper(g2, xs)",
    ),
    "strings": (
        """
        def f@(é):
            if é:
                print("ü", f"n@ {é!r:>@0} {é=}", not"@",  #<
                '''a
          b''')  #>
        """,
        "f1('x'), f2('y')",
        "not text_",
    ),
    "tabs": (
        "def f@(x):\n\tif x:\n\t\tif x > @:  #<\n\t\t\tprint(x)  #>\n",
        "f1(2)",
        "\n\tif x > l",
    ),
}


@pytest.mark.parametrize("case", HANDLED)
def test_it_behaves_as_before(case):
    template, end, expected = HANDLED[case]
    after = extracted(before := twice(template, end))
    assert expected in after
    assert printed(after) == printed(before) != ""


@pytest.mark.parametrize(("mark", "own"), [("", "self"), ("@classmethod", "cls")])
def test_methods_get_a_method(mark, own):
    methods = twice(f"MARK\ndef f@({own}, x):\n    print({own}.__n + x, super().n, @)  #< #>\n")
    body = indent("__n = 4\n" + methods.replace("MARK", mark), "    ")
    before = f"class B:\n    n = 1\nclass A(B):\n{body}A().f1(1), A().f2(2)\n"
    after = extracted(before)
    assert f"    def helper({own}, x, value):" in after and f"{own}.helper(x, 2)" in after
    assert printed(after) == "5 1 1\n6 1 2\n"


DECLINED = {
    "may `return` a value early": "if x: return x + @  #< #>\nprint(x)",
    "`break` and also hands on `x`": "while x:\n x -= @  #<\n if x: break  #>\n print(x)\n x = 0",
    "nonlocal `x`": "def g():\n nonlocal x\n x += @  #< #>",
    "`y` may be unbound": "if x: y = 0\nif x > @: print(y)  #< #>",
    "`z` may be unbound": "if x: z = @  #< #>\nprint(z)",
    "after an exception": "try:\n x = @  #<\n x = 1 / 0  #>\nexcept: print(x)",
    "sees too": "def g(): return x\nx = @  #<\nprint(g())  #>",
    "closure in it holds `x`": "g = lambda: x + @  #< #>\nx = 5\nreturn g",
    "argument could be stale": "def g():\n nonlocal x\n x = 0\nprint(g(), x, @)  #< #>",
    "`locals` would notice": "y = @  #< #>\nprint(locals())",
    "deletes `x`": "del x  #<\nprint(@)  #>",
    "`.a2` stands for `.a1`": "print(x.a@)  #< #>",
    "must stay one": "match x:  #<\n case @: print()  #>",
    "no `yield from`": "async def g():\n yield @  #< #>",
    "would be freed": "t = TemporaryDirectory()  #<\nx = t.name  #>\nprint(x)",
    "`t` would be freed": "t = open(x, 'w')  #<\nt.write('@')  #>\nprint(open(x).read())",
    "branches have comments": "if x % 2:  #<\n print(@)  # odd @\nelse:\n # even @\n print()  #>",
    "shares its first line": "if x:\n print(\n 0); print(@)  #< #>",
    "within its own class": "class A:\n def g(self):\n  print(self.__x, @)  #< #>",
}


@pytest.mark.parametrize("reason", DECLINED)
def test_it_declines_with_the_reason(reason):
    with pytest.raises(Declined, match=re.escape(reason)):
        extracted(twice(f"def f@(x):\n{indent(DECLINED[reason], '    ')}\n"))


CASES = Path(__file__).parents[1] / "data" / "clones"


def first_group_extracted(case):
    files = {"a.py": (CASES / case / "before.py").read_text()}
    return files["a.py"], extract_finding(files, find_clones(files)[0]).files["a.py"]


def test_a_global_that_is_set_after_the_first_call_is_not_passed():
    with pytest.raises(Declined, match="`best_time` may be unbound"):
        first_group_extracted("extract-unbound-global")


def test_each_copy_keeps_the_comments_that_are_true_only_of_it():
    before, after = first_group_extracted("extract-first-copy-comments")
    function, caller = after.split("def fees")
    assert "#" not in function and "kids" not in function
    assert "# children under 5 go free\n    # child ticket\n    total = " in caller
    assert "# carers under 21 go free\n    # adult ticket\n    total = " in caller
    assert printed(after) == printed(before)


def test_only_what_every_copy_says_at_one_place_moves():
    template = """
        def f@(x):
            for y in x:  # each  #<
                "round @"
                if y:
                    'none @'
                # item @
                print("#", y)  # noqa: T201  #>
        """
    after = extracted(twice(template))
    assert after.lstrip().startswith(
        "def helper(x):\n    for y in x:  # each\n        if y:\n            pass\n"
        '        print("#", y)  # noqa: T201\n'
    )
    assert "    # round 2\n    # none 2\n    # item 2\n    helper(x)" in after


SHOW = "def f@(x):\n    if x: print(g@)  #< #>\n"
SET = "g1 = g2 = 0\n"


@pytest.mark.parametrize(
    "end",
    [
        f"f2(0)\n{SET}",
        f"def main(): f1(0)\nmain()\n{SET}",
        f"class A:\n def m(self): f1(0)\nA().m()\n{SET}",
        f"calls = [f1]\ncalls[0](0)\n{SET}",
        f"@lambda f: f()\ndef main(): f1(0)\n{SET}",
        f"{SET}del g1\nf1(0)\n{SET}",
        f"for n in 0, 1:\n f1(n)\n {SET}{SET}",
    ],
)
def test_a_global_must_have_its_value_whenever_the_function_may_run(end):
    with pytest.raises(Declined, match="may be unbound"):
        extracted(twice(SHOW, end))
    before = twice(SHOW, f"def main(): f1(1)\n{SET}main()")
    assert printed(extracted(before)) == printed(before) == "0\n"


@pytest.mark.parametrize(
    ("copy", "end"),
    [
        ("yield  #<\n    print(g@)  #>", f"{SET}run = f1()\nnext(run)\ng1 = 5\nlist(run)"),
        ("reset()  #<\n    print(g@)  #>", f"{SET}def reset(): globals()['g1'] = 5\nf1()"),
    ],
)
def test_a_global_that_may_change_during_the_copy_is_not_passed(copy, end):
    with pytest.raises(Declined, match="could be stale"):
        extracted(twice(f"def f@():\n    {copy}\n", end))


@pytest.mark.parametrize("name", ["", "class", "2x", "a b", "exams", "max", "__x"])
def test_a_bad_name_is_refused(name):
    with pytest.raises(InputError, match="name"):
        extract_finding({"a.py": BOTH}, find_clones({"a.py": BOTH})[0], name)


def test_copies_in_two_modules_share_a_function_and_make_no_cycle(tmp_path):
    files = {
        "p/__init__.py": "",
        "p/a.py": f'"""A."""\n\nfrom . import b\n\n\n{FIRST}',
        "p/b.py": SECOND,
    }
    done = extract_finding(files, find_clones(files)[0], "mean_of")
    assert "from . import b\nfrom .b import mean_of\n" in done.files["p/a.py"]
    write_files(tmp_path, files | done.files)
    run = [sys.executable, "-c", "from p.a import *; print(exams([45, 60])); b.essays([45, 60])"]
    assert subprocess.check_output(run, cwd=tmp_path, text=True) == "60\n52.5\n"


def test_a_script_is_never_imported():
    files = {name: function("f") + "print(f([int(input())]))\n" for name in ("a.py", "b.py")}
    with pytest.raises(Declined, match="would also run"):
        extract_finding(files, find_clones(files)[0])


SIMPLE = [
    *["A = B + #", "A += B", "print(A)", "A = #", "A = 6 // (B % 3)", "A, B = B, #"] * 3,
    *["print(A if B % 2 else #)", "B % 2 and (A := #)", "print(sum(A + k for k in [B]))"],
    *["keep.append(lambda: A)", "[each() for each in keep]", "del A", "JUMP", "JUMP"],
]
COMPOUND = ["if A % 2:|", "if A > B:|else:|", "for A in range(B % 3):|", "for _ in 1, 2:|else:|"]
COMPOUND += [
    "try:|except ZeroDivisionError:|",
    "try:|finally:|",
    "with suppress(ArithmeticError):|",
]


def random_block(dice, depth, jumps):
    rows = []
    for _ in range(dice.randint(1, 3)):
        a, b = dice.sample("abcd", 2)
        form = dice.choice(COMPOUND if depth and dice.random() < 0.4 else SIMPLE)
        form = form.replace("A", a).replace("B", b).replace("arithmetic", "Arithmetic")
        for header in form.split("|")[:-1]:
            rows += [header, indent(random_block(dice, depth - 1, jumps), " ")]
        rows += [form.replace("JUMP", dice.choice(jumps))] * ("|" not in form)
    return "\n".join(rows)


def random_program(seed):
    dice = random.Random(seed)
    in_function, around = seed % 3, dice.choice(["if 1:|", *COMPOUND[3:]])
    jumps = [
        "pass",
        *["return", "return a"] * in_function,
        *["break", "continue"] * ("_" in around),
    ]
    copy = random_block(dice, 2, jumps).split("\n")
    copy[0] += "  @<"
    parts = []
    for number, names in (("1", "abcd"), ("2", "".join(dice.sample("abcd", 4)))):
        own = "\n".join(copy) + "  @>\n" + random_block(dice, 1, ["pass"])
        own = re.sub(r"\b[a-d]\b", lambda found, names=names: names[ord(found[0]) - 97], own)
        first, *clauses = around.split("|")[:-1]
        rows = [first, indent(own, " "), *(f"{each}\n print({names[0]})" for each in clauses)]
        parts.append("\n".join([*rows, random_block(dice, 1, ["pass"])]).replace("#", number))
    start = "a, b, c = 3, 4, 5\n" + dice.choice(["d = 6\n", "d = 6\n", "if a > 5: d = 6\n"])
    code = start + "\n".join(parts).replace("@", "#") + "\n"
    if in_function:
        code = f"def main():\n{indent(code, ' ')}print(main())\n"
    return f"from contextlib import suppress\nkeep = []\n{code}print([each() for each in keep])\n"


STEPS = ["print(G)", "if x: print(G)", "print(x or G)", "G = x", "G += 1", "bump()", "x = 1 // x"]
STEPS += ["print(bump(), G)", "keep.append(lambda: G)", "x = G", "if x: return", "assert x, G"]
AROUND = ["if 1:|", "try:|except Exception:", "try:|finally:", "for _ in 1, 2:|"]
EVENTS = ["f1(0)", "f1(1)", "f2(0)", "f2(1)", "main()", "g1 = 1", "g2 = 2", "g1 = g2 = 3", "del g1"]


def random_module(seed):
    """Two functions with a copy each, and a top level that sets their globals at any time."""
    dice = random.Random(seed)
    first, *rest = dice.choices(STEPS, k=dice.randint(1, 3))
    copy = "\n".join([f"{first}  #<", *rest]) + "  #>"
    head, handler = dice.choice(AROUND).split("|")
    body = f"{head}\n{indent(copy, ' ')}\n" + (f"{handler}\n print(x)\n" if handler else "")
    body = dice.choice(["", "global G\n"]) + body + "print(x)\n"
    variable = dice.choice(["g@", "g@", "g1"])
    functions = twice(f"def f@(x):\n{indent(body.replace('G', variable), ' ')}")
    bump = dice.choice(["print('bump')", "global g1; g1 = 9", "global g2; del g2"])
    events = [*dice.choices(EVENTS, k=4), "g1 = g2 = 4", *dice.choices(EVENTS[:5], k=2)]
    helpers = f"keep = []\ndef bump(): {bump}\ndef main(): f2(0)\n"
    return helpers + functions + "\n".join(events) + "\nprint(g1, [each() for each in keep])\n"


@pytest.mark.parametrize(("made_from", "seeds"), [(random_program, 250), (random_module, 150)])
def test_random_programs_behave_as_before_or_are_declined(made_from, seeds):
    done = 0
    for seed in range(seeds):
        before = made_from(seed)
        with contextlib.suppress(Declined):
            after = extracted(before)
            assert printed(after) == printed(before), f"{before}\n{after}"
            done += 1
    assert done > 35
