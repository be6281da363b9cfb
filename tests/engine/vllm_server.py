"""A real vLLM server on the CPU, from the environment that scripts/vllm-cpu.sh builds.

For a test marked `vllm`: `from tests.engine.vllm_server import vllm_server`, then pass
`vllm_server.url` as the engine's URL and `vllm_server.api_key` as its key.
"""

import os
from pathlib import Path
from unittest.mock import patch

import pytest

from unknot.core.engine_settings import EngineSettings, VllmSettings
from unknot.engine.factory import open_engine

SMALL_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
COMMAND = Path(__file__).parents[2] / ".venv-vllm/bin/vllm"
CPU_ENVIRONMENT = {"VLLM_CPU_KVCACHE_SPACE": "1", "VLLM_CPU_NUM_OF_RESERVED_CPU": "0"}
# The CPU build dies when it splits the prompt of a seeded request.
CPU_ARGUMENTS = ("--dtype", "bfloat16", "--enforce-eager", "--no-enable-chunked-prefill")


def launch_settings(adapter=None, **vllm):
    if not COMMAND.exists():
        pytest.fail("there is no vLLM to test against; run scripts/vllm-cpu.sh")
    launch = VllmSettings(launch=True, command=str(COMMAND), arguments=CPU_ARGUMENTS, **vllm)
    return EngineSettings(model=SMALL_MODEL, adapter=adapter, context=2048, vllm=launch)


@pytest.fixture(scope="session")
def vllm_server():
    """Settings that reach a running server, which loads adapters on request."""
    engine = open_engine(launch_settings())
    try:
        with patch.dict(os.environ, CPU_ENVIRONMENT, VLLM_ALLOW_RUNTIME_LORA_UPDATING="True"):
            server = engine.ready().server
        yield EngineSettings(url=server.url, api_key=server.key)
    finally:
        engine.close()
