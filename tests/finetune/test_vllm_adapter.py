"""A trained adapter on a real vLLM server. `make test-vllm` runs this."""

from dataclasses import replace

import pytest

from tests.engine.vllm_server import SMALL_MODEL, vllm_server  # noqa: F401
from tests.finetune.course import LOOP, write_course
from unknot.core.settings import load_settings
from unknot.course.folder import load_assignment
from unknot.engine.registry import AdapterRegistry
from unknot.finetune.options import MiningOptions, TuningOptions
from unknot.finetune.pairs import read_pairs
from unknot.finetune.prompting import exercises
from unknot.finetune.run import finetune
from unknot.loop.runtime import Runtime

pytestmark = [pytest.mark.vllm, pytest.mark.timeout(1800)]


def test_a_running_server_takes_up_a_trained_adapter_and_drops_it(tmp_path, request):
    course = write_course(tmp_path, total={"al": LOOP})
    changes = {"steps": 6, "batch_size": 1, "learning_rate": 1e-3}
    order = TuningOptions(
        course, name="first", changes=changes, mining=MiningOptions(frozenset(), test_share=0)
    )
    with Runtime(load_settings(engine={"model": SMALL_MODEL})) as runtime:
        finetune(order, runtime)
    [pair] = read_pairs(course / ".adapters/first.pairs.jsonl")
    server, task = request.getfixturevalue("vllm_server"), load_assignment(course / "total")
    engine = {"url": server.url, "api_key": server.api_key}
    with Runtime(load_settings(engine=engine)) as runtime:
        [taught] = exercises(pair, task, runtime)
        greedy, target = replace(taught.request, n=1, temperature=0), taught.answer.strip("`")
        AdapterRegistry(course).choose("first")
        assert runtime.engine_for(task).sample(greedy)[0].text == target
        AdapterRegistry(course).roll_back()
        assert runtime.engine_for(task).sample(greedy)[0].text != target
