import os

import pytest
from hypothesis import settings
from hypothesis.internal.conjecture import providers

from unknot.core.settings import load_settings
from unknot.loop.runtime import Runtime

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")
# Hypothesis also draws constants from whichever modules are loaded, so that examples would depend
# on the tests that ran before. It has no setting for that.
providers._get_local_constants = lambda: providers._local_constants


@pytest.fixture(autouse=True)
def own_cache_and_no_settings(monkeypatch, tmp_path_factory):
    for name in [name for name in os.environ if name.startswith("UNKNOT_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("UNKNOT_CACHE_DIR", str(tmp_path_factory.mktemp("cache")))
    monkeypatch.setenv("UNKNOT_SANDBOX__ENVIRONMENTS", str(tmp_path_factory.mktemp("packages")))
    monkeypatch.setenv("UNKNOT_SERVER__DATA_DIR", str(tmp_path_factory.mktemp("data")))


@pytest.fixture
def runtime(own_cache_and_no_settings):
    with Runtime(load_settings()) as opened:
        yield opened
