import pytest

from tests.support import assignment
from unknot.authoring.coverage import marks_of, uncovered
from unknot.course.assignment import Kind
from unknot.gate.behaviour.coverage import Coverage
from unknot.gate.behaviour.runs import Trial

CODE = '''\
"""Signs."""
from __future__ import annotations
def sign(n):
    """Of n."""
    if n < 0 or n > 99:
        if n == -1:
            return "just"
        return "out"
    for _ in range(30_000):
        n += 0
    return "small" if n < 10 else "large"
if __name__ == "__main__":
    print(sign(int(input())))
'''


@pytest.mark.parametrize(
    ("inputs", "gaps"),
    [
        (["5"], ["lines 6-8 never run", "line 11: `n < 10` is never false"]),
        (["-1"], ["line 8 never runs", "lines 9-11 never run"]),
        (["-1", "-2", "5", "50"], ["line 5: `n > 99` is never true"]),
        (["-1", "100", "5", "50"], []),
    ],
)
def test_each_gap_is_named_once(runtime, inputs, gaps):
    coverage, trials = Coverage(CODE), [Trial(Kind.INPUT, text) for text in inputs]
    reached = marks_of(coverage, runtime.sandbox, assignment([("1", "1")]), trials)
    found = list(map(str, uncovered(coverage, reached)))
    assert [gap for gap in found if inputs != ["-1"] or "`" not in gap] == gaps
