"""MMAPR's phases, with a scripted engine."""

import pytest

from tests.support import ScriptedEngine, assignment
from unknot.core.errors import EngineError
from unknot.core.settings import RepairSettings, load_settings
from unknot.core.source import Source
from unknot.loop.runtime import Runtime
from unknot.peers import Classmates, Peer
from unknot.repair.model.chunks import chunk
from unknot.repair.pipeline import NO_MODEL, repair
from unknot.repair.results import RepairStatus
from unknot.repair.training import exercises

RIGHT = """\
n = int(input())  # how many
total = 0
for i in range(n):
    if i % 2 == 0:
        total += i
    else:
        total -= 1
print(total)
"""
WRONG = RIGHT.replace("total = 0", "total = 5")
TESTS = [("1\n", "0\n"), ("3\n", "1\n"), ("6\n", "3\n"), ("777\n", "150544\n")]
TASK = assignment(TESTS, hidden=(4,))


def ask(code, script, peers=(), **settings):
    engine = ScriptedEngine(script)
    chosen = RepairSettings(**{"sources": "model"} | settings)
    with Runtime(load_settings(cache_size=0), engine) as runtime:
        answer = repair(Source(code), TASK, runtime, chosen, classmates=Classmates(peers))
    return answer, ["\n".join(m.content for m in request.messages) for request in engine.requests]


def test_a_chunk_holds_the_control_flow_around_the_error_with_every_branch():
    part = chunk(RIGHT.replace("total += i", "total += (i"), 5)
    assert part.text == "if i % 2 == 0:\n    total += (i\nelse:\n    total -= 1\n"
    assert part.merged(part.text.replace("(i", "i")) == RIGHT


def test_syntax_errors_are_mended_one_after_the_other():
    broken = RIGHT.replace("range(n):", "range(n)").replace("print(total)", "print total")

    def script(prompt):
        code = prompt.split("```python\n")[1].removesuffix("```")
        if "range(n)\n" in code:
            return ["pass\n", code.replace("range(n)\n", "range(n):\n")]
        return [code.replace("print total", "print(total)")]

    answer, prompts = ask(broken, script)
    assert (answer.code, answer.source) == (RIGHT, "model")
    assert ["Python says" in prompt for prompt in prompts] == [True, False, True, False]


def test_deleting_the_logic_mends_nothing():
    broken = RIGHT.replace("total += i", "total += (i")
    answer, _ = ask(broken, ["pass\n"], prompts="program")
    assert (answer.status, answer.code) == (RepairStatus.FAILED, broken)


@pytest.mark.parametrize(
    ("switch", "holds"),
    [
        ({"chunking": False}, lambda prompts: "input()" in prompts[0]),
        ({"compiler_message": False}, lambda prompts: "Python says" not in "".join(prompts)),
        ({"syntax_phase": False}, lambda prompts: len(prompts) == 1),
    ],
)
def test_each_part_can_be_switched_off(switch, holds):
    broken = RIGHT.replace("total += i", "total += (i")
    assert not holds(ask(broken, ["pass\n"], prompts="program")[1])
    assert holds(ask(broken, ["pass\n"], prompts="program", **switch)[1])


def test_the_nearest_sample_wins_with_its_needless_edits_undone():
    fussy = RIGHT.replace("total", "t").replace("  # how many", "").replace("% 2 == 0", "% 2 < 1")
    answer, prompts = ask(WRONG, ["print(0)\n", "def (", fussy])
    assert (answer.code, answer.distance, len(prompts)) == (RIGHT, 1, 1)


def test_the_ensemble_differs_in_what_it_holds_and_never_shows_a_hidden_test():
    code = RIGHT.replace("range(n)", "range(min(n, 9))")
    _, prompts = ask(code, [code])
    assert {("Tests:" in p, "What goes wrong" in p) for p in prompts} == {
        (tests, wrong) for tests in (True, False) for wrong in (True, False)
    }
    assert not any("777" in prompt or "150544" in prompt for prompt in prompts)


def test_shots_are_the_classmates_who_failed_the_same_tests():
    code = RIGHT.replace("total -= 1", "total -= 2")  # passes the first test only
    peers = [
        Peer("all", WRONG + "# all\n"),
        Peer("all", RIGHT),
        Peer("same", RIGHT.replace("total -= 1", "total -= 3") + "# same\n"),
        Peer("same", RIGHT + "# fixed\n"),
    ]
    settings = {"sources": "model,peers", "shots": 1, "small_patch": 0, "prompts": "program"}
    [prompt] = ask(code, [code], peers, **settings)[1]
    assert "# same" in prompt and "# fixed" in prompt and "# all" not in prompt
    assert "# same" not in ask(code, [code], peers, **settings | {"sources": "model"})[1][0]


def test_a_table_of_the_tests_answers_is_no_repair():
    table = "print({1: 0, 3: 1, 6: 3, 777: 150544}[int(input())])\n"
    assert ask(WRONG, [table], prompts="program")[0].status is RepairStatus.FAILED


def test_a_broken_engine_costs_no_repair_that_was_found():
    def broken(_):
        raise EngineError("down")

    answer, _ = ask(WRONG, broken, sources="rules,model", small_patch=0)
    assert answer.code == RIGHT and NO_MODEL in answer.notes
    with pytest.raises(EngineError):
        ask(WRONG, broken)


def test_training_uses_the_prompt_that_serving_sends(runtime):
    [(request, answer)] = exercises(WRONG, RIGHT.replace("  # how many", ""), TASK, runtime)
    assert answer == RIGHT
    assert "\n".join(m.content for m in request.messages) == ask(WRONG, [RIGHT])[1][0]
