from tests.support import calls
from unknot.core.settings import RefactorSettings
from unknot.core.source import Source
from unknot.refactor.pipeline import refactor

HALVE = """\
def NAME(n):
    steps = 0
    while n > 1:  # until it is used up
        n = n // BASE if n % BASE == 0 else n - 1
        steps += 1
    return steps
"""
CODE = "\n\n".join(HALVE.replace("NAME", f"by{n}").replace("BASE", n) for n in "23")
TESTS = [("by2(10)", "4"), ("by3(10)", "3"), ("by3(1)", "0")]


def test_refactor_makes_one_function_of_two_copies(runtime):
    answer = refactor(Source(CODE), calls(TESTS), runtime, RefactorSettings(sources="rules"))
    assert [step.name for step in answer.steps] == ["extract-function"]
    assert (answer.before.cc, answer.after.cc) == (5, 3)
    assert answer.code.count("# until it is used up") == 2
