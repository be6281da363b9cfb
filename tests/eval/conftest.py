import pytest

from tests.eval.course import CLUMSY, PLAIN, write_course
from unknot.eval import plots


@pytest.fixture(autouse=True)
def no_plots(monkeypatch, request):
    """They take longer than the rest of a small run."""
    if "report" not in request.node.name:
        monkeypatch.setattr(plots, "plots", lambda *_: ())


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


@pytest.fixture
def course(tmp_path):
    return write_course(tmp_path / "course", {"ann": CLUMSY, "bob": PLAIN})
