"""The loop's logic, with a scripted engine and the real jail."""

import pytest

from tests.support import ScriptedEngine, assignment, calls
from unknot.core.errors import PromptTooLongError
from unknot.core.settings import load_settings
from unknot.core.source import Source
from unknot.engine.base import Finish, Sample
from unknot.gate.verify import verify
from unknot.loop.runtime import Runtime
from unknot.program.metrics import measure
from unknot.refactor.pipeline import refactor

READ = "xs=[int(x) for x in input().split()]\n"
TOTAL = "# 合計\ntotal = 0\nfor x in xs:\n    total += x\n"
BEST = "best = xs[0]\nfor x in xs:\n    if x > best:\n        best = x\n"
SHOW = "print( total, best )\n"
PROGRAM = READ + TOTAL + BEST + SHOW
TESTS = [("1 5 2\n", "8 5\n"), ("7 3\n", "10 7\n")]
SIMPLE = READ + "total = sum(xs)\nbest = max(xs)\nprint(total, best)\n"
ANSWER = READ + "# 合計\ntotal = sum(xs)\nbest = max(xs)\n" + SHOW


def run(script, code=PROGRAM, task=None, **options):
    engine = script if isinstance(script, ScriptedEngine) else ScriptedEngine(script)
    settings = load_settings(refactor={"sources": "model", "rounds": 1} | options)
    with Runtime(settings, engine) as runtime:
        return refactor(Source(code), task or assignment(TESTS), runtime)


def test_each_candidate_has_its_fate_and_the_simplest_wins():
    samples = {
        "cut_off": Sample("total =", Finish.CUT_OFF),
        "syntax_error": "total = (",
        "copy": PROGRAM.replace("xs=", "xs = "),
        "fails_tests": "print(8, 5)",
        "not_simpler": PROGRAM.replace("x > best", "best < x"),
        "breaks_policy": SIMPLE.replace("sum(xs)", "eval('sum(xs)')"),
        "behaves_differently": SIMPLE.replace("max(xs)", "max(xs + [0])"),
        "passed": READ + "total = sum(xs)\n" + BEST + SHOW,
        "chosen": SIMPLE,
        "duplicate": SIMPLE.replace("total, best", "total,best"),
    }
    answer = run(list(samples.values()))
    assert [candidate.fate for candidate in answer.candidates] == list(samples)
    assert (answer.status, answer.source, answer.code) == ("improved", "model", ANSWER)
    assert (answer.before.cc, answer.after.cc) == (5, 2)
    assert answer.inputs_tried > 100


def test_a_wide_space_in_the_braces_of_an_f_string_is_no_obstacle():
    show = "print(f\"{'\u3000'.join(map(str, xs))} {total}\")\n"
    task = assignment([("1 5\n", "1\u30005 6\n")])
    answer = run([], READ + TOTAL + show, task, sources="rules")
    assert answer.code == READ + "# 合計\ntotal = sum(xs)\n" + show


def test_steps_are_small_each_passes_and_the_last_is_the_answer(runtime):
    answer = run([SIMPLE])
    assert [step.cc_change for step in answer.steps] == [-1, -2]
    assert answer.steps[-1].code == answer.code
    assert "Replace Loop With Pipeline" in {n for step in answer.steps for n in step.refactorings}
    for step in answer.steps:
        assert step.lesson and "\n+" in step.diff
        assert verify(PROGRAM, step.code, runtime.judge_for(assignment(TESTS))).same


def test_of_equals_the_closest_to_the_students_text_wins():
    far = SIMPLE.replace("sum(xs)", "sum(list(reversed(xs)))")
    assert run([far, SIMPLE]).code == ANSWER


def test_lower_cognitive_complexity_wins_at_equal_cc():
    code = "def f(a, b):\n    if a:\n        if b:\n            return 1\n    return 0\n"
    flat = "def f(a, b):\n    if a and b:\n        return 1\n    return 0\n"
    assert run([flat], code, calls([("f(1, 1)", "1"), ("f(1, 0)", "0")])).code == flat


def test_with_no_winner_the_students_bytes_come_back():
    saved = "\ufeff" + PROGRAM.replace("\n", "\r\n")
    answer = run(["print(0)"], saved)
    assert (answer.status, answer.code, answer.steps, answer.source) == (
        "unchanged",
        saved,
        (),
        None,
    )


def test_a_suggestion_keeps_the_files_conventions():
    answer = run([SIMPLE], "\ufeff" + PROGRAM.replace("\n", "\r\n"))
    assert answer.code == "\ufeff" + ANSWER.replace("\n", "\r\n")


def test_a_failing_input_is_not_sent_to_the_model():
    engine = ScriptedEngine([SIMPLE])
    answer = run(engine, "print(8, 5)")
    assert (answer.status, answer.failure.test, engine.requests) == ("input_fails", "2", [])


def test_needless_edits_are_dropped():
    assert run([SIMPLE.replace("print(total, best)", "print(f'{total} {best}')")]).code == ANSWER


def test_the_sound_part_of_a_failing_candidate_is_kept():
    answer = run([SIMPLE.replace("sum(xs)", "len(xs)")])
    assert answer.code == READ + TOTAL + "best = max(xs)\n" + SHOW


@pytest.mark.parametrize("sources", ["model", "rules"])
def test_a_forbidden_name_never_comes_in(sources):
    answer = run([SIMPLE], task=assignment(TESTS, forbid=["max"]), sources=sources)
    assert "sum(xs)" in answer.code and "max" not in answer.code


def test_code_that_no_input_runs_is_left_alone():
    code = "def f(x):\n    return x\nif __name__ == '__main__':\n    print(f(input()))\n"
    answer = run(["def f(x):\n    return x\n"], code, calls([("f(1)", "1")]))
    assert answer.status == "unchanged"


def test_another_round_runs_while_cc_falls():
    first = READ + "total = sum(xs)\n" + BEST + SHOW
    engine = ScriptedEngine(lambda prompt: [SIMPLE if "sum(" in prompt else first])
    assert (run(engine, rounds=9).code, len(engine.requests)) == (ANSWER, 3)


def test_a_long_program_goes_a_function_at_a_time_and_the_winners_combine():
    loop = "def {}(xs):\n    n = 0\n    for x in xs:\n        n += {}\n    return n\n\n\n"
    code = loop.format("f", "x") + loop.format("g", "1") + "def h(xs):\n    return f(xs) + g(xs)\n"
    answers = {"f": "def f(xs):\n    return sum(xs)", "g": "def g(xs):\n    return len(xs)"}
    engine = ScriptedEngine(lambda prompt: [answers[prompt.split("def ")[1][0]]])
    answer = run(engine, code, calls([("h([4, 2])", "8")]))
    assert answer.after.cc == 1
    assert [request.messages[-1].content.count("def ") for request in engine.requests] == [1, 1]


def test_rules_carry_on_from_the_models_candidate():
    code = "def f(xs):\n    if len(xs) % 2 == 0 or len(xs) % 2 == 1:\n        n = 0\n"
    code += "        while xs[n:]:\n            n += 1\n        return n > 1\n"
    model = "def f(xs):\n    if len(xs) > 1:\n        return True\n    return False\n"
    answer = run([model], code, calls([("f([1, 2])", "True")]), sources="model,rules")
    assert answer.code == "def f(xs):\n    return len(xs) > 1\n"
    assert [step.source for step in answer.steps[-2:]] == ["model", "rules"]


def test_a_rewrite_that_only_reads_better_is_a_tip():
    code = "n = input()\nprint('a {} b {}'.format(n, len(n)))\n"
    answer = run([], code, assignment([("x\n", "a x b 1\n")]), sources="rules")
    assert (answer.status, answer.code) == ("unchanged", code)
    assert "+print(f'a {n} b {len(n)}')" in answer.tips[0].diff


def test_the_prompt_has_three_examples_and_no_test():
    engine = ScriptedEngine([])
    run(engine)
    (request,) = engine.requests
    assert [m.role for m in request.messages] == ["system", *["user", "assistant"] * 3, "user"]
    assert request.n == 10 and "1 5 2" not in str(request)


def test_an_overlong_prompt_loses_its_examples_and_then_gets_a_note():
    def refuse(_):
        raise PromptTooLongError

    engine = ScriptedEngine(refuse)
    assert "too long" in run(engine).notes[0]
    assert [len(request.messages) for request in engine.requests] == [8, 2]


def test_answers_are_cached_by_content_and_seed():
    engine = ScriptedEngine([SIMPLE])
    assert run(engine) == run(engine)
    assert measure(run(engine, seed=1).code).cc == 2
    assert [request.seed for request in engine.requests] == [0, 1]


SHAPES = """\
class Box:
    def __init__(self, sides):
        if not sides:
            raise ValueError("no sides")
        self.sides = sides

    def girth(self):
        '''All the way round.'''
        total = 0
        for side in self.sides:  # each once
            total += side
        return total


def girth(sides):
    return Box(sides).girth()
"""


def test_only_functions_that_can_get_simpler_are_shown_and_without_their_prose():
    engine = ScriptedEngine([" girth(self):\n    return sum(self.sides)\n"])
    answer = run(engine, SHAPES, calls([("girth([4, 2])", "6")]))
    (request,) = engine.requests
    assert request.answer_start.endswith("\ndef")
    shown = "def girth(self):\n    total = 0\n    for side in self.sides:\n        total += side\n"
    assert shown in request.messages[-1].content
    assert "sum(self.sides)" in answer.code and "All the way round." in answer.code


def test_the_model_starts_where_the_rules_stop_and_their_steps_come_first():
    engine, early = ScriptedEngine([]), []
    settings = load_settings(refactor={"sources": "model,rules"})
    with Runtime(settings, engine) as runtime:
        tell = lambda steps: early.append((steps, len(engine.requests)))  # noqa: E731
        answer = refactor(
            Source(PROGRAM + "if best > 9:\n    print()\n"), assignment(TESTS), runtime, early=tell
        )
    assert early == [(answer.steps, 0)] and answer.steps
    assert "max(xs)" in engine.requests[0].messages[-1].content


def test_no_sample_is_drawn_once_the_rules_have_left_no_decision():
    engine = ScriptedEngine([SIMPLE])
    assert run(engine, SHAPES, calls([("girth([4, 2])", "6")]), sources="model,rules").steps
    assert engine.requests == []


@pytest.mark.parametrize(("sample", "drawn"), [("print(0)", [5]), (PROGRAM, [5]), (SIMPLE, [5, 5])])
def test_a_slow_engine_stops_half_way_if_no_rewrite_passes(sample, drawn):
    engine = ScriptedEngine([sample])
    engine.concurrency = 1
    run(engine)
    assert [request.n for request in engine.requests] == drawn


def test_a_long_line_from_the_model_is_wrapped():
    name = "every_measurement_that_was_taken_today"
    code = f"def f({name}):\n    found = []\n    for measurement in {name}:\n"
    code += "        if measurement > 0:\n            found.append(measurement)\n    return found\n"
    line = f"[measurement for measurement in {name} if measurement > 0]"
    answer = run([f"def f({name}):\n    return {line}\n"], code, calls([("f([1, -2])", "[1]")]))
    assert answer.steps and max(map(len, answer.code.split("\n"))) <= 100
