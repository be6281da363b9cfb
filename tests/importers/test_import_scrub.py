import ast
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from unknot.importers.names import StudentNames
from unknot.importers.records import Person
from unknot.importers.scrub import scrub

ME = "s0123456789ab"
JOSE = Person("1", "José Will Núñez", "00123456", "jnunez7@example.edu")


def names(person=JOSE):
    return StudentNames.of([person], ME, lambda _: {})


def scrub_text(code, names, tested=()):
    scrubbed = scrub({"a.py": code.encode()}, names, tested.__contains__)
    return scrubbed.files["a.py"].decode(), scrubbed.named_in_code


@pytest.mark.parametrize(
    ("header", "expected"),
    [
        ("# Jose Nunez", "# ME"),
        ("# NÚÑEZ, José (00123456)", "# ME (ME)"),
        ("# Jose\u0301 W. Nunez - lab 2", "# ME - lab 2"),
        ("# lab 2, jnunez7", "# lab 2, ME"),
        (
            "# Name: Pepe\n# Student ID: 77\n# Course: CS1",
            "# Name: ME\n# Student ID: ME\n# Course: CS1",
        ),
        ("# Date: May 1   Author: Pepe", "# Date: May 1   Author: ME"),
        ("# Written by Pepe", "# Written by ME"),
        ("# A0123456X", "# ME"),
        ('"""\r\n@author: pepe\r\npepe@mail.example\r\n"""', '"""\r\n@author: ME\r\nME\r\n"""'),
        ('import os\n"""Lab 2, from José"""', 'import os\n"""Lab 2, from ME"""'),
        ('__author__ = ["Pepe", "Ann"]', '__author__ = ["ME", "ME"]'),
        ("#!/home/pepe/bin/python", "#!/home/ME/bin/python"),
        ('def f():\n    """By Jose Nunez."""', 'def f():\n    """By ME."""'),
        ("x = 1  # Jose Nunez", "x = 1  # ME"),
    ],
)
def test_names_and_ids_become_the_pseudonym(header, expected):
    assert scrub_text(header + "\nx = 1\n", names())[0] == expected.replace("ME", ME) + "\nx = 1\n"


@pytest.mark.parametrize(
    "code",
    [
        "# -*- coding: utf-8 -*-\n# This will add up the numbers modulo 1000000007\n",
        "x = 1\n# name: the user's name\n",
        "will = input('Name: ')\nprint('# Author: me')\n",
        "x = 1\n# Will return the sum\n# name = input()\n# created by the loop above\n",
        '"""Usage: prog.py FILE\nname: the file to read"""\nprint(__doc__)\n',
        "print('unclosed\n",
    ],
)
def test_everything_else_stays(code):
    assert scrub_text(code, names()) == (code, False)


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ('def f():\n    """Lab 2 by José."""', 'def f():\n    """Lab 2 by ME."""'),
        ("# Author: Jose N., student 20231234", "# Author: ME"),
        ("# Name: Pepe\n# Partner: Priya Raman", "# Name: ME\n# Partner: ME"),
        ("# Phone: 555-0142\n# call (617) 555-0142", "# Phone: ME\n# call ME"),
        ("# with help from Priya Raman", "# with help from ME"),
        ("# this is the part that nunez wrote", "# this is the part that ME wrote"),
        ("# see JoseNunezLab2.py", "# see MELab2.py"),
        ('"""\nWritten by Pepe, p@example.org, 20235678\n"""', '"""\nWritten by ME\n"""'),
        ('NAME = "Jose"\nCONTACT = "p@example.org"', 'NAME = "ME"\nCONTACT = "ME"'),
        ('data = r"C:\\Users\\pepe99\\d.txt"', 'data = r"C:\\Users/ME\\d.txt"'),
        ('author = ("Pepe",\n  "Ann")  # both', 'author = ("ME",\n  "ME")  # both'),
        ("jose_nunez_sum = 0\nprint(f'{jose_nunez_sum:2}')", "ME_sum = 0\nprint(f'{ME_sum:2}')"),
        ("def add_00123456(): ...\nadd_00123456()", "def add_ME(): ...\nadd_ME()"),
        ("jose = 1\nnunez = jose", "ME = 1\nME_ = ME"),
    ],
)
def test_names_also_leave_what_stands_below_the_header(code, expected):
    expected = re.sub("(?<!NA)ME", ME, expected)
    assert scrub_text(f"f()\n{code}\n", names()) == (f"f()\n{expected}\n", False)


@pytest.mark.parametrize(
    "code",
    [
        "print('Jose Nunez')\n",
        "who = 'Jose'\nprint(who)\n",
        "who = 'Jose'\nprint(f'{who}')\n",
        "who = 'Jose'\nprint(globals())\n",
        "class Who(Enum):\n    ONE = 'Jose'\n",
        "__author__ = 'Jose Nunez'\nprint(__author__)\n",
        '"""By Jose Nunez"""\nprint(__doc__)\n',
        "jose_nunez = 1\nprint(f'{jose_nunez=}')\n",
        "print(dict(jose_nunez=1))\n",
        "import jose_nunez\n",
        "def jose_nunez(): ...\nprint(jose_nunez.__name__)\n",
        "def jose(): ...\n",
    ],
)
def test_a_name_that_the_program_depends_on_stays_and_is_reported(code):
    assert scrub_text(code, names()) == (code, True)


def test_an_id_that_is_written_as_a_number_goes_if_nothing_reads_it():
    mine = names(Person("1", number="20231234"))
    assert scrub_text("sid = 20231234\n", mine) == ("sid = 0\n", False)
    assert scrub_text("seed(20231234)\n", mine) == ("seed(20231234)\n", True)


def test_a_name_with_no_spaces_around_it_is_found():
    assert (
        scrub_text("f()  # 这是张三写的\n", names(Person("1", "张三")))[0]
        == f"f()  # 这是{ME}写的\n"
    )


def test_what_the_tests_use_keeps_its_name_and_value(desk):
    code = "def ann_lee(): ...\ncontact = 'a@example.org'\n"
    tests = desk.folder({"1.call": "ann_lee(), contact", "1.out": "1"}, "tests")
    desk.run(desk.folder({"Ann Lee.py": code}), tests=tests)
    assert desk.histories() == [[code]]


def test_an_identifier_of_ordinary_words_names_nobody():
    code = "def max_price(): ...\n"
    assert scrub_text(code, names(Person("1", "Max Price"))) == (code, False)


def test_a_file_that_is_named_after_its_function_keeps_it(desk):
    code = "def binary_search(binary): ...\n"
    desk.run(desk.folder({"binary_search.py": code}))
    assert desk.histories() == [[code]]


def test_canvas_names_are_found_though_they_are_run_together():
    text = scrub_text("# Bob Smith\n# Bob's lab\n", names(Person("1", "smithbob")))[0]
    assert text == f"# {ME}\n# {ME}'s lab\n"


def test_a_program_keeps_its_encoding():
    head = "# coding: latin-1\r\n# {}\r\nprint('é')\r\n"
    clean = scrub({"a.py": head.format("José").encode("latin-1")}, names(), bool).files
    assert clean == {"a.py": head.format(ME).encode("latin-1")}


def test_a_module_named_after_its_author_is_renamed_with_its_imports():
    files = {"JoseLab.py": b"import nunez_io\nnunez_io.go()\n", "nunez_io.py": b"go = print\n"}
    assert scrub(files, names(), bool).files == {
        f"{ME}Lab.py": f"import {ME}_io\n{ME}_io.go()\n".encode(),
        f"{ME}_io.py": b"go = print\n",
    }


def test_a_classmate_in_the_header_gets_their_own_pseudonym(desk):
    desk.run(desk.folder({"Ann Archer.py": "# thanks, Ben Baker\n", "Ben Baker.py": "pass\n"}))
    (ben,) = (path.parent.name for path in desk.course.rglob("01.py") if "pass" in path.read_text())
    assert [f"# thanks, {ben}\n"] in desk.histories()


PIECES = ["Jose Nunez", "Name: x", "'", '"', '"""', "#", "\\", "\n", " ", "a@b.cd", "x = ", "r"]
PIECES += ["import os", ",", ".upper()", "print(", ")", "__author__ = ", "\\n", "\\N{DASH}"]


def behaviour(code):
    """The syntax tree without bare strings and credits."""
    body = ast.parse(code).body
    kept = [one for one in body if not isinstance(getattr(one, "value", None), ast.Constant)]
    return [ast.dump(one) for one in kept if "__author__" not in ast.dump(one)], len(body)


@pytest.mark.filterwarnings("ignore")
@settings(derandomize=True, max_examples=400, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=8), st.sampled_from(['"""', "'", "#", ""]))
def test_scrubbing_never_changes_what_a_program_does(pieces, quote):
    code = f"{quote}{''.join(pieces)}{quote}\nprint('Name: Jose')\n"
    clean = scrub_text(code, names())[0]
    try:
        before = behaviour(code)
    except SyntaxError:
        return
    assert behaviour(clean) == before


@pytest.mark.parametrize("filler", [" ", "\t", "\\"])
def test_a_comment_as_long_as_a_file_is_kept(filler):
    code = f"#{filler * 64_000}x\n"
    assert scrub_text(code, names()) == (code, False)
