import pytest

from tests.eval.course import CLUMSY, PLAIN, write_course


@pytest.fixture
def course(tmp_path):
    return write_course(tmp_path / "course", {"ann": CLUMSY, "bob": PLAIN})
