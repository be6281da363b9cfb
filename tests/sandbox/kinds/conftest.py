import pytest

from tests.support import write_files
from unknot.course.folder import load_assignment
from unknot.gate.verify import verify


@pytest.fixture
def judge_of(runtime, tmp_path):
    """The judge of an assignment folder with these files."""
    return lambda files: runtime.judge_for(load_assignment(write_files(tmp_path / "task", files)))


@pytest.fixture
def difference(judge_of):
    """The gate's counterexample for a rewrite that passes the tests; None if it finds none."""

    def find(files, before, after):
        judge = judge_of(files)
        assert judge.judge(before).accepted, judge.judge(before)
        assert judge.judge(after).accepted, judge.judge(after)
        found = verify(before, after, judge)
        assert found.same == (found.counterexample is None)
        assert not found.same or found.inputs_tried > 20
        return found.counterexample

    return find
