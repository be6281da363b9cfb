import pytest

from unknot.change.functions import FunctionText, functions, splice

PROGRAM = """\
#!/usr/bin/python3
import sys

# about f
def f(x):
  if x:
    return x**0.5
  return 0
  # end of f

class A:
  @staticmethod
  def m(x):
    s = '''a
  b'''
    return s
print( f(4) )"""


def test_functions_and_methods_are_listed():
    assert functions(PROGRAM) == [
        FunctionText("f", "def f(x):\n  if x:\n    return x**0.5\n  return 0\n  # end of f\n", 2),
        FunctionText("A.m", "@staticmethod\ndef m(x):\n  s = '''a\n  b'''\n  return s\n", 1),
    ]


def test_a_function_spliced_onto_itself_changes_nothing():
    for function in functions(PROGRAM):
        assert splice(PROGRAM, function.name, function.code) == PROGRAM
        assert splice(PROGRAM, function.name, PROGRAM) == PROGRAM


def test_only_what_the_function_needs_comes_with_it():
    answer = (
        "import sys, os\nfrom math import sqrt, pi\nfrom os import *\nPOWER = 1\n"
        "def root(x):\n    return sqrt(x) ** POWER\ndef spare():\n    return os, pi\n"
        "def f(x):\n    return root(x)\nprint(f(9))\n"
    )
    assert splice(PROGRAM, "f", answer) == (
        "#!/usr/bin/python3\nimport sys\nfrom math import sqrt\n\nPOWER = 1\n\n"
        "def root(x):\n  return sqrt(x) ** POWER\n\n# about f\ndef f(x):\n  return root(x)\n\n"
        + PROGRAM[PROGRAM.index("class") :]
    )


@pytest.mark.parametrize(
    "answer",
    [
        "def m(x):\n    return 'ab'\n",
        "    def m(x):\n        return 'ab'\n",
        "class A:\n\t@staticmethod\n\tdef m(x):\n\t\treturn 'ab'",
    ],
)
def test_a_method_goes_in_at_its_own_indentation(answer):
    expected = PROGRAM.replace("s = '''a\n  b'''\n    return s", "return 'ab'")
    assert splice(PROGRAM, "A.m", answer) == expected


def test_a_new_method_goes_into_the_class():
    program = "class A:\n  def m(self):\n    return 1\n"
    answer = (
        "class A:\n    def m(self):\n        return self.n()\n    def n(self):\n        return 1\n"
    )
    assert splice(program, "A.m", answer) == (
        "class A:\n  def m(self):\n    return self.n()\n\n  def n(self):\n    return 1\n"
    )


def test_other_functions_of_a_whole_program_stay_behind():
    program = "def f():\n    return g()+0\ndef g():\n    return 1+0\n"
    answer = "def f():\n    return g()\ndef g():\n    return 1\n"
    assert splice(program, "f", answer) == program.replace("g()+0", "g()")


def test_a_name_defined_twice_names_each():
    program = "def f():\n    return 1\ndef f():\n    return 2\n"
    assert [function.name for function in functions(program)] == ["f", "f#2"]
    assert splice(program, "f#2", "def f():\n    return 3\n") == program.replace("2", "3")


@pytest.mark.parametrize("answer", ["def g(x):\n    return 1\n", "def f(x:\n", "", "  x"])
def test_an_answer_without_the_function_gives_none(answer):
    assert splice(PROGRAM, "f", answer) is None
