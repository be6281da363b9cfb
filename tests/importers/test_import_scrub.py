import ast

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from unknot.importers.names import Names
from unknot.importers.records import Person
from unknot.importers.scrub import scrub, scrub_text

ME = "s0123456789ab"
JOSE = Person("1", "José Will Núñez", "00123456", "jnunez7@example.edu")


def names(person=JOSE):
    return Names.of([person], ME, lambda _: {})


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
        "jose = input('Name: ')\nprint('# Author: me')\n",
        "print('unclosed\n",
    ],
)
def test_everything_else_stays(code):
    assert scrub_text(code, names()) == (code, False)


def test_a_name_that_the_program_prints_stays_and_is_reported():
    code = "print('Jose Nunez')\n"
    assert scrub_text(code, names()) == (code, True)


def test_canvas_names_are_found_though_they_are_run_together():
    text = scrub_text("# Bob Smith\n# Bob's lab\n", names(Person("1", "smithbob")))[0]
    assert text == f"# {ME}\n# {ME}'s lab\n"


def test_a_program_keeps_its_encoding():
    head = "# coding: latin-1\r\n# {}\r\nprint('é')\r\n"
    clean = scrub({"a.py": head.format("José").encode("latin-1")}, names()).files
    assert clean == {"a.py": head.format(ME).encode("latin-1")}


def test_a_module_named_after_its_author_is_renamed_with_its_imports():
    files = {"JoseLab.py": b"import nunez_io\nnunez_io.go()\n", "nunez_io.py": b"go = print\n"}
    assert scrub(files, names()).files == {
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
