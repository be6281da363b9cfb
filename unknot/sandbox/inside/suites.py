"""Runs one unittest or pytest file, and reports each case as it starts and as it ends.

The cases share a process with the program, so the host believes only rows that carry the job's
token, and only a run that accounts for every case.
"""

from __future__ import annotations

import _signal  # type: ignore[import-not-found]
import os
import sys

from . import runner

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_MOST_FRAMES, _MOST_TEXT = 8, 4000


class Reporter:
    def __init__(self, program: runner.LoadedProgram, job: dict[str, Any]) -> None:
        self.job = job
        self._own = {"/tmp/" + name for name in program.files if name.endswith(".py")}
        self._own |= {path.replace("/tmp/", "/tmp/.submission/", 1) for path in self._own}
        self._pid = os.getpid()

    def tell(self, event: str, name: str = "", detail: str = "") -> None:
        if os.getpid() == self._pid:  # and not in a fork that the program made
            runner.report(f"{self.job['token']} {event}", name, detail[-_MOST_TEXT:])

    def start(self, name: str) -> None:
        """Each case gets the time limit to itself."""
        self.tell("start", name)
        _signal.setitimer(_signal.ITIMER_PROF, self.job["cpu"])
        _signal.setitimer(_signal.ITIMER_REAL, 3 * self.job["cpu"] + 1)

    def fault(self, name: str, fault: BaseException, skips: bool = False) -> None:
        """A skip counts as one only where the tests ask for it."""
        import traceback

        frames = traceback.extract_tb(fault.__traceback__)
        earlier = getattr(fault.__context__, "__traceback__", None)
        involved = {os.path.realpath(f.filename) for f in frames + traceback.extract_tb(earlier)}
        if skips and involved.isdisjoint(self._own):
            return self.tell("skipped", name)
        shown = [frame for frame in frames if frame.filename.startswith(("/tmp/", "/autograder/"))]
        shown = [frame for frame in shown if "/.stand-ins/" not in frame.filename]
        text = traceback.format_list(shown[-_MOST_FRAMES:]) + traceback.format_exception_only(fault)
        kind = type(fault).__name__
        wrong = isinstance(fault, AssertionError) or kind == "Failed"
        event = {"MemoryError": "memory", "TimeoutExpired": "waited"}.get(kind, "error")
        return self.tell("failed" if wrong else event, name, "".join(text))


def run(program: runner.LoadedProgram, job: dict[str, Any], namespace: dict[str, Any]) -> None:
    import unittest

    os.chdir(job["folder"])
    sys.path[:0] = job["roots"]
    sys.path.append(job["last"])
    os.environ.update(job["environment"], PYTHONPATH=os.pathsep.join(job["search"]))
    program.hook_prelude()
    if job["shell"]:
        _use_shell(job["shell"])
    unittest.main = lambda *_, **__: None  # type: ignore  # files call it without a guard, too
    judges = [unittest.TestCase, unittest.TestResult, Reporter, _Results, _Plugin]
    before = [dict(vars(judge)) for judge in judges]
    reporter = Reporter(program, job)
    _signal.setitimer(_signal.ITIMER_PROF, job["cpu"] + job["slack"])
    if job["watch"]:
        sys.meta_path.append(_Wanted(reporter))
    RUNNERS[job["runner"]](reporter, namespace)
    _signal.setitimer(_signal.ITIMER_REAL, 0)
    for judge, was in zip(judges, before, strict=True):
        for name, value in was.items():
            if callable(value) and vars(judge).get(name) is not value:
                reporter.tell("error", "", f"{judge.__name__}.{name} has been replaced")
    reporter.tell("done")


class _Wanted:
    """The last finder of modules. It tells which the course's code asks for in vain."""

    def __init__(self, reporter: Reporter) -> None:
        self._reporter = reporter

    def find_spec(self, name: str, *_: object) -> None:
        frame: Any = sys._getframe(1)
        while any(
            part in frame.f_code.co_filename for part in ("importlib", "runpy", "pkgutil", "mock")
        ):
            frame = frame.f_back
        if frame.f_code.co_filename.startswith("/tmp/"):
            self._reporter.tell("wanted", name)


def _use_shell(shell: str) -> None:
    """Sends `shell=True` and `os.system` to a small shell, and `./program.py` to Python."""
    import subprocess

    popen: Any = subprocess.Popen
    usual = popen.__init__

    def start(self: Any, args: Any, *more: Any, **named: Any) -> None:
        words = [args] if isinstance(args, str | os.PathLike) else list(args)
        if named.pop("shell", False):
            words = [sys.executable, "-S", shell, words[0]]
        elif str(words[0]).endswith(".py"):
            words.insert(0, sys.executable)
        usual(self, words, *more, **named)

    popen.__init__ = start
    os.system = lambda command: subprocess.call(command, shell=True) << 8


def load(job: dict[str, Any], namespace: dict[str, Any]) -> Any:
    path = "/tmp/" + job["path"]
    module = sys.modules["__main__"]
    if job["name"] != "__main__":
        module = sys.modules[job["name"]] = type(sys)(job["name"])
        namespace = vars(module)
    namespace.update(__file__=path, __package__=job["name"].rpartition(".")[0])
    sys.argv = [path]
    with open(path, "rb") as file:
        code = compile(file.read(), path, "exec", 0, True)
    exec(code, namespace)
    return module


def _with_unittest(reporter: Reporter, namespace: dict[str, Any]) -> None:
    import unittest

    try:
        suite = unittest.defaultTestLoader.loadTestsFromModule(load(reporter.job, namespace))
    except BaseException as fault:
        return reporter.fault("", fault)
    reporter.tell("found", str(suite.countTestCases()))
    if reporter.job["name"] == "__main__" and not suite.countTestCases():
        reporter.tell("passed")
    result = type("Result", (_Results, unittest.TestResult), {"reporter": reporter})()
    result.buffer = reporter.job["buffer"]
    suite.run(result)
    return None


class _Results:
    """Mixed into `unittest.TestResult`."""

    reporter: Reporter

    def startTest(self, test: Any) -> None:
        super().startTest(test)  # type: ignore[misc]
        self.reporter.start(_name(test))

    def addSuccess(self, test: Any) -> None:
        self.reporter.tell("passed", _name(test))

    def addError(self, test: Any, err: Any) -> None:
        self.reporter.fault(_name(test), err[1])

    addFailure = addError

    def addSubTest(self, test: Any, subtest: Any, err: Any) -> None:
        if err:
            err[1].add_note(subtest._subDescription())
            self.addError(test, err)

    def addSkip(self, test: Any, reason: str) -> None:
        self.reporter.fault(_name(test), sys.exception() or Exception(), skips=True)

    def addExpectedFailure(self, test: Any, err: Any) -> None:
        self.reporter.tell("skipped", _name(test))

    def addUnexpectedSuccess(self, test: Any) -> None:
        self.reporter.tell("failed", _name(test), "it is expected to fail, and passed")


def _name(test: Any) -> str:
    test = getattr(test, "test_case", test)  # a subtest's own
    if not hasattr(test, "_testMethodName"):  # a class's or the module's set-up
        return str(test)
    return f"{type(test).__name__}::{test._testMethodName}"


def _with_pytest(reporter: Reporter, _: dict[str, Any]) -> None:
    import pytest

    pytest.hookimpl(hookwrapper=True, tryfirst=True)(_Plugin.pytest_runtest_makereport)
    options = ["-qq", "--tb=no", "-oaddopts=", "-pno:cacheprovider", "-pno:faulthandler"]
    file = "/tmp/" + reporter.job["path"]
    plugins = [_Plugin(reporter), *([_learnpack()] if reporter.job["learnpack"] else [])]
    status = pytest.main([*options, "--rootdir=/tmp", file], plugins)
    if status in (pytest.ExitCode.USAGE_ERROR, pytest.ExitCode.INTERNAL_ERROR):
        reporter.tell("broken")


def _learnpack() -> object:
    """A plugin with its fixture `app`. A course's own fixture of that name comes first."""
    import runpy

    import pytest

    class LearnPack:
        @pytest.fixture
        def app(self) -> Any:
            """A way to run the program. If that has functions, its module, which has run."""
            with open("app.py", "rb") as file:
                has_functions = any(line.lstrip().startswith(b"def ") for line in file)
            if not has_functions:
                return lambda: runpy.run_path(os.path.abspath("app.py"), run_name="cached_app")
            sys.modules.pop("app", None)
            __import__("app")
            return sys.modules.pop("app")  # a test that imports it expects it to run again

    return LearnPack()


class _Plugin:
    def __init__(self, reporter: Reporter) -> None:
        self._reporter = reporter

    def pytest_collection_finish(self, session: Any) -> None:
        self._reporter.tell("found", str(len(session.items)))

    def pytest_runtest_logstart(self, nodeid: str) -> None:
        self._reporter.start(nodeid.partition("::")[2])

    def pytest_exception_interact(self, call: Any, report: Any) -> None:
        if report.when == "collect":
            fault = call.excinfo.value
            self._reporter.fault("", fault.__cause__ or fault)

    def pytest_runtest_makereport(self, item: Any, call: Any) -> Any:
        first = call.excinfo  # pytest replaces unittest's way to skip with its own
        report = (yield).get_result()
        name = item.nodeid.partition("::")[2]
        fault = (first or call.excinfo) and (first or call.excinfo).value
        if report.skipped and hasattr(report, "wasxfail") and not hasattr(fault, "pytrace"):
            self._reporter.tell("skipped", name)  # it failed, as its mark says that it will
        elif fault is not None and not report.passed:
            self._reporter.fault(name, fault, skips=report.skipped)
        elif report.failed:
            self._reporter.tell("failed", name, report.longreprtext)
        elif report.when == "call":
            self._reporter.tell("passed", name)


RUNNERS: dict[str, Any] = {"pytest": _with_pytest, "unittest": _with_unittest}
runner.KINDS["suite"] = run
