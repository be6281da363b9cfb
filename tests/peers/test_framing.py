"""A classmate's script, started as the student starts theirs."""

import itertools
import random
import textwrap

import pytest

from unknot.change.restore import meaning
from unknot.peers import in_frame_of

GUARD = 'if __name__ == "__main__":\n'
STEPS = ["n = int(input())\n", "print(half(n))\n", "for i in range(n):\n    print(i)\n"]
FRAMES = [(None, False), (None, True), ("solve", False), ("solve", True)]
HELPERS = "import math\ndef half(n):\n    return math.floor(n / 2)\n"


def framed(steps, main, guard):
    declared = f"def {main}():\n{textwrap.indent(steps, '    ')}" if main else ""
    steps = f"{main}()\n" if main else steps
    return declared + (GUARD + textwrap.indent(steps, "    ") if guard else steps)


@pytest.mark.parametrize(
    ("ours", "theirs"),
    list(itertools.product(FRAMES, FRAMES)),
)
def test_any_frame_becomes_any_other_with_the_same_steps(ours, theirs):
    chance = random.Random(0)
    for _ in range(10):
        own, lent = ("".join(chance.choices(STEPS, k=3)) for _ in range(2))
        found = in_frame_of(framed(own, *ours), HELPERS + framed(lent, *theirs))
        assert meaning(found) == meaning(HELPERS + framed(lent, *ours))


def test_steps_that_return_stay_in_a_function():
    steps = "if not input():\n    return\nprint(1)\n"
    classmate = framed(steps, "main", guard=True)
    assert in_frame_of("print(2)\n", classmate) == classmate
    moved = in_frame_of(framed("print(2)\n", "solve", guard=False), classmate)
    assert meaning(moved) == meaning(framed(steps, "solve", guard=False))


@pytest.mark.parametrize(
    "classmate",
    [
        HELPERS,
        "def main(n=1):\n    print(n)\nmain()\n",
        "@cache\ndef main():\n    print(1)\nmain()\n",
        "def main():\n    print(1)\nmain()\nmain()\n",
        GUARD + "    print(1)\nelse:\n    print(2)\n",
    ],
)
def test_what_only_looks_like_a_frame_is_left_alone(classmate):
    assert in_frame_of("print(2)\n", classmate) == classmate


def test_a_program_of_functions_alone_has_no_frame_to_give():
    classmate = HELPERS + framed("print(half(4))\n", None, guard=True)
    assert in_frame_of(HELPERS, classmate) == classmate
