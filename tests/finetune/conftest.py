from tests.engine.conftest import llama, lora, server  # noqa: F401
