"""Judging speed and start-up time, each as a ratio within this run.

python -m benchmarks judging
"""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from benchmarks.support.arguments import parser_for
from unknot.core.parallel import in_order
from unknot.core.settings import load_settings
from unknot.core.shipped import EXAMPLES
from unknot.course.assignment import Assignment, Case, Kind
from unknot.loop.runtime import Runtime

CODE = (EXAMPLES / "rainfall/submissions/student/01.py").read_text()
UNKNOT = str(Path(sys.executable).with_name("unknot"))
PROGRAMS, REPEATS = 10, 3


def cases(count: int) -> tuple[Case, ...]:
    return tuple(
        Case(str(n), Kind.INPUT, f"2\n{n} 0\n", f"{n} {n} 1\nall clear\n")
        for n in range(1, count + 1)
    )


def timed(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def ours(tests: int) -> None:
    with Runtime(load_settings(cache_size=0)) as runtime:
        judge = runtime.judge_for(Assignment(cases(tests)))
        found = in_order(judge.judge, [CODE] * PROGRAMS, 2 * runtime.settings.sandbox.workers)
        assert all(judgement.accepted for judgement in found)


def jail_a_test(tests: int) -> None:
    """The same nsjail policy and cgroups around a plain `python`, with no harness."""
    with Runtime(load_settings(cache_size=0)) as runtime:
        sandbox = runtime.sandbox
        limits = sandbox.limits(Assignment(cases(1)))
        command = [*sandbox.command_for(limits), "-c", CODE]

        def passes(test: Case) -> bool:
            done = subprocess.run(command, input=test.given, capture_output=True, text=True)
            return done.stdout == test.expected

        assert all(in_order(passes, cases(tests) * PROGRAMS, 2 * sandbox.settings.workers))


def command_line(programs: int, tests: int) -> str:
    """Seconds and peak memory of `unknot judge`."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for test in cases(tests):
            (folder / f"{test.name}.in").write_text(test.given)
            (folder / f"{test.name}.out").write_text(test.expected)
        files = [folder / f"{n}.py" for n in range(programs)]
        for file in files:
            file.write_text(f"# {file.name}\n{CODE}")
        started = time.perf_counter()
        process = subprocess.Popen(
            [UNKNOT, "judge", "-a", name, *files],
            stdout=subprocess.DEVNULL,
            env={"UNKNOT_CACHE_DIR": str(folder / "cache")},
        )
        _, status, usage = os.wait4(process.pid, 0)
        assert status == 0
        return f"{time.perf_counter() - started:.1f} s, {usage.ru_maxrss / 1024:.0f} MiB"


def start_up(command: list[str]) -> float:
    return timed(lambda: subprocess.run(command, stdout=subprocess.DEVNULL, check=True))


def compare(tests: int) -> str:
    runs = [(timed(lambda: ours(tests)), timed(lambda: jail_a_test(tests))) for _ in range(REPEATS)]
    fast, slow = (statistics.median(each) / PROGRAMS * 1000 for each in zip(*runs, strict=True))
    return f"{fast:.0f} ms a program, {slow:.0f} ms with a jail a test: {slow / fast:.1f}x"


def main() -> None:
    parser_for(__doc__).parse_args()
    for tests in (8, 100):
        print(f"{tests} tests: {compare(tests)}")
    for programs, tests in ((100, 8), (1000, 8), (10, 100), (10, 1000)):
        print(f"{programs} programs of {tests} tests: {command_line(programs, tests)}")
    starts = [
        (start_up([UNKNOT, "--help"]), start_up([sys.executable, "-c", ""])) for _ in range(30)
    ]
    help_, bare = (statistics.median(times) * 1000 for times in zip(*starts, strict=True))
    print(f"--help: {help_:.0f} ms, a bare interpreter {bare:.0f} ms: {help_ / bare:.1f}x")
