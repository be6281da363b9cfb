import pytest

from tests.support import assignment, calls
from unknot.gate.verify import verify
from unknot.loop.sampling import extract_code
from unknot.refactor.prompts import EXAMPLES
from unknot.refactor.search import complexity

TESTS = {
    "logical-operator": assignment([("9 130\n", "ride")]),
    "map": assignment([("50 20\n", "1 10"), ("5\n", "0 5")]),
    "built-in": calls([("too_heavy([3, 9, 1], 5)", "True")]),
    "comprehension": calls([("long_words(['a', 'abcde'])", "['abcde']")]),
    "for-loop": assignment([("1\n", "Floor 1")]),
    "conditional-expression": calls([("fare(3)", "3")]),
    "enumerate": assignment([("a b\n", "1 a\n2 b")]),
    "zip": calls([("show_menu(['a', 'b'], [2])", "None")]),
    "formatted-string": assignment(
        [("A\n7\n", "Room A, seat 007")], validator="valid = lambda t: '\\n-' not in t"
    ),
    "throwaway-variable": assignment([("2\na\nb\n", "Welcome, a\nWelcome, b")]),
}


@pytest.mark.parametrize("name", EXAMPLES)
def test_each_worked_example_is_a_sound_refactoring(runtime, name):
    example, judge = EXAMPLES[name], runtime.judge_for(TESTS[name])
    assert judge.judge(example.before).accepted
    assert verify(example.before, example.after, judge).same
    assert complexity(example.after) <= complexity(example.before)


@pytest.mark.parametrize(
    "text",
    [
        "x = 1",
        "x = 1\n```",
        "x = 1```",
        "x = 1\n```\nThis is simpler.",
        "x = 1\n```\nOr:\n```python\ny = 2\n```",
        "```python\nx = 1\n",
        "```\nx = 1\n```",
        "Sure!\r\n\r\n```Python\r\nx = 1\r\n```\r\nDone.",
        "Here:\n```\nx = 1\n```",
    ],
)
def test_the_code_is_found_in_a_sample(text):
    assert extract_code(text) == "x = 1\n"
