from tests.serving.live import live, running_server  # noqa: F401 - fixtures
