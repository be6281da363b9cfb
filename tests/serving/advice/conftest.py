import shutil

import pytest

from tests.serving.school import SIGN, open_school
from tests.support import write_files
from unknot.serving.jobs import runs
from unknot.serving.store.tables import opinions


@pytest.fixture(scope="module")
def _school(tmp_path_factory):
    with open_school(tmp_path_factory.mktemp("advice"), jobs_per_user=99) as opened:
        yield opened


@pytest.fixture
def school(_school, monkeypatch):
    """One server for a file's tests. Each has the course as it was, and no jobs."""
    monkeypatch.setattr(runs, "in_child", lambda work, progress: work(progress))  # saves imports
    shutil.rmtree(_school.course)
    write_files(_school.course, SIGN)
    _school.service.history.delete()
    _school.service.database.change(opinions.delete())
    return _school
