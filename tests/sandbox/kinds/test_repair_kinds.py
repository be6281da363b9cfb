import pytest

from unknot.core.settings import load_settings
from unknot.core.source import Source
from unknot.repair.pipeline import repair

TOP = "def top(a, b):\n    return a if a > b else b\n"
TWICE = "import sys\nprint(int(sys.argv[1]) * 2)\n"


@pytest.mark.parametrize(
    ("files", "right", "mistake"),
    [
        ({"1.doctest": ">>> top(1, 5)\n5\n>>> top(4, 2)\n4\n", "reference.py": TOP}, TOP, "><"),
        ({"1.args": "3", "1.out": "6", "2.args": "5", "2.out": "10"}, TWICE, "*+"),
    ],
    ids=["recorded", "judged"],
)
def test_repair_works_with_tests_of_other_kinds(judge_of, runtime, files, right, mistake):
    settings = load_settings(repair={"sources": ["rules"]}).repair
    answer = repair(Source(right.replace(*mistake)), judge_of(files).assignment, runtime, settings)
    assert (answer.status, answer.distance) == ("repaired", 1)
