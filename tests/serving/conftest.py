import pytest

from tests.serving.postgres import running_postgres
from tests.serving.school import open_school


@pytest.fixture(scope="session")
def postgres():
    with running_postgres() as running:
        yield running


@pytest.fixture(params=["sqlite", "postgresql"])
def database_url(request):
    if request.param == "postgresql":
        return request.getfixturevalue("postgres").new_database()
    return None


@pytest.fixture
def school(tmp_path):
    with open_school(tmp_path) as opened:
        yield opened
