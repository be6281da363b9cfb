import pytest

from tests.support import assignment, calls
from unknot.core.settings import load_settings
from unknot.loop.runtime import Runtime
from unknot.sandbox.judge import Failure

DOUBLE = [("2\n", "4\n"), ("5\n", "10\n")]


def judge(runtime, code, task=None):
    return runtime.judge_for(task or assignment(DOUBLE, time_limit=0.3)).judge(code)


@pytest.mark.parametrize(
    ("code", "verdict"),
    [
        ("print(int(input()) * 2)", "accepted"),
        ("print(int(input()) + 2)", "wrong_answer"),
        ("print(int(input()) * 2)\n1 / 0", "runtime_error"),
        ("print(int(input()) * 2)\nexit(3)", "runtime_error"),
        ("import os\nos.abort()", "runtime_error"),
        ("def f(): f()\nf()", "runtime_error"),
        ("while True: pass", "time_limit"),
        ("import signal\nsignal.setitimer(signal.ITIMER_PROF, 0)\nwhile True: pass", "time_limit"),
        ("x = bytearray(10**9)", "memory_limit"),
        ("x = []\nwhile True: x.append(bytes(10**7))", "memory_limit"),
        ("while True: print('x' * 999)", "output_limit"),
        (
            "import os\nwhile True:\n try: os.write(2, bytes(9999))\n except OSError: pass",
            "output_limit",
        ),
        ("print(", "syntax_error"),
        ("return 1", "syntax_error"),
    ],
)
def test_each_verdict(runtime, code, verdict):
    assert judge(runtime, code).verdict == verdict


@pytest.mark.parametrize(
    ("code", "cause"),
    [
        ("x = 1\0", "null"),
        ("x = '\ud800'", "surrogate"),
        ("x = " + "(" * 500 + ")" * 500, "nested"),
        ("x = " + "-" * 50_000 + "1", "nesting"),
        ("x = 1" + " + 1" * 10_000, "nesting"),
        ("x = 0x" + "f" * 5000, "digits"),
    ],
    ids=range(6),
)
def test_code_that_python_cannot_take_gets_its_cause(runtime, code, cause):
    found = judge(runtime, code)
    assert found.verdict == "syntax_error"
    assert cause in found.message


def test_a_sleeper_times_out_and_that_is_not_cached(runtime):
    found = judge(runtime, "import time\ntime.sleep(60)", assignment(DOUBLE, time_limit=0.05))
    assert (found.verdict, found.repeatable) == ("time_limit", False)
    assert len(runtime.cache._store) == 0


def test_waiting_is_not_cpu_time(runtime):
    code = "import time\ntime.sleep(0.4)\nprint(int(input()) * 2)"
    assert judge(runtime, code).accepted


@pytest.mark.parametrize(
    "code",
    [
        "print(int(open(0).read()) * 2)",
        "print(int(open('/dev/stdin').read()) * 2)",
        "import sys\nsys.stdout.buffer.write(b'%d' % (int(sys.stdin.buffer.read()) * 2))",
        "import os\nos.write(1, b'%d' % (int(os.read(0, 9)) * 2))",
        "out = open(1, 'w')\ndef f(): pass\nout.write(str(int(input()) * 2))",
        "if __name__ == '__main__':\n    print(int(input()) * 2, end='')\n    exit()\nprint(0)",
        "import atexit\natexit.register(print, int(input()) * 2)",
        "import threading\nthreading.Timer(0.05, print, [int(input()) * 2]).start()",
        "class A:\n    def __del__(self): print(int(n) * 2)\nn, a = input(), A()",
        "import __main__\nn = int(input())\nprint(__main__.n * 2)",
        "import asyncio\nasync def f(): print(int(input()) * 2)\nasyncio.run(f())",
        "import fileinput\nprint(int(next(fileinput.input())) * 2)",
        "open('note', 'w').write(input())\nprint(int(open('note').read()) * 2)",
        "def f(n): return n and f(n - 1)\nf(990)\nprint(int(input()) * 2)",
        "assert open(__file__).read().startswith('assert')\nprint(int(input()) * 2)",
    ],
)
def test_a_fork_acts_as_python_does(runtime, code):
    found = judge(runtime, code, assignment(DOUBLE))
    assert found.accepted, found


def test_the_first_failing_test_is_shown(runtime):
    assert judge(runtime, "print(4)").failure == Failure("2", False, "5\n", "10\n", "4\n")


def test_a_hidden_test_gives_a_verdict_only(runtime):
    code = "n = input()\nprint(4) if n == '2' else exit('saw ' + n)"
    found = judge(runtime, code, assignment(DOUBLE, hidden=[2]))
    assert (found.verdict, found.message, found.failure) == (
        "runtime_error",
        "",
        Failure("2", True),
    )


@pytest.mark.parametrize(
    ("code", "verdict"),
    [
        ("def f(x): return {'a': [x, BASE]}", "accepted"),
        ("def f(x):\n    print('debug')\n    return {'a': [x, 10.0]}", "accepted"),
        ("from collections import OrderedDict as D\ndef f(x): return D(a=[x, 10])", "accepted"),
        ("def f(x): return {'a': [x, 10]}\nif __name__ == '__main__': input()", "accepted"),
        ("def f(x): return {'a': (x, 10)}", "wrong_answer"),
        ("def f(x): print({'a': [x, 10]})", "wrong_answer"),
        ("class f(int):\n    __eq__ = lambda *_: True", "wrong_answer"),
        ("class f(int):\n    __repr__ = lambda _: \"{'a': [1, 10]}\"", "wrong_answer"),
        ("def f(x): exit()", "runtime_error"),
        ("import os\nos._exit(0)", "runtime_error"),
    ],
)
def test_a_call_is_judged_by_its_value(runtime, code, verdict):
    task = calls([("f(1)\n", "{'a': [1, 10]}\n")], prelude="BASE = 10")
    assert judge(runtime, code, task).verdict == verdict


def test_large_input_and_output_cross_whole(runtime):
    text = "".join(f"{n}\n" for n in range(300_000))
    assert judge(runtime, "print(open(0).read())", assignment([(text, text)])).accepted


def test_an_assignment_cannot_pass_the_operators_ceiling():
    with Runtime(load_settings(sandbox={"max_memory_limit": 64})) as runtime:
        task = assignment(DOUBLE, memory_limit=4096)
        assert judge(runtime, "x = bytearray(10**8)", task).verdict == "memory_limit"


def test_a_verdict_is_cached_by_content(runtime, monkeypatch):
    first = judge(runtime, "print(4)")
    assert judge(runtime, "print(4)", assignment(DOUBLE[:1])).accepted
    monkeypatch.setattr(runtime.sandbox, "session", None)
    assert judge(runtime, "print(4)") == first


def test_candidates_meet_the_most_failed_test_first(runtime):
    referee = runtime.judge_for(assignment(DOUBLE))
    assert referee.screen("print(4)").failure.test == "2"
    assert referee.screen("print(0)").failure.test == "2"
    assert referee.judge("print(0)").failure.test == "1"
