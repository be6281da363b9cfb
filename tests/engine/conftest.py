import threading

import pytest

from tests.engine.mock_server import MockServer
from tests.engine.tiny import random_adapter, random_model


@pytest.fixture
def server():
    with MockServer() as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture(scope="session")
def llama(tmp_path_factory):
    return random_model(tmp_path_factory.mktemp("llama"), "llama")


@pytest.fixture(scope="session")
def lora(tmp_path_factory, llama):
    return random_adapter(tmp_path_factory.mktemp("lora"), llama)
