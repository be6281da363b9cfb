"""Runs many generated inputs in one fork, each in a new namespace. Tests never come this way."""

from __future__ import annotations

import _signal  # type: ignore[import-not-found]
import gc
import marshal
import os
import sys
import time

from . import runner, scratch
from .probes import Probes
from .watcher import Watcher

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def run(program: runner.LoadedProgram) -> None:
    inputs, most = marshal.loads(runner.take_input())
    vars(time)["sleep"] = lambda _: None  # a countdown must not take its time on every input
    several = sum(name.endswith(".py") for name in program.files) > 1
    sys.dont_write_bytecode = not several
    for (kind, code, stdin, args, files), seconds, steps in inputs:
        _signal.setitimer(_signal.ITIMER_PROF, seconds)
        runner.reopen(0, "/io/stdin", stdin.encode())
        runner.reopen(1, "/io/stdout")
        runner.reopen(2, "/io/stderr")
        runner.open_streams()
        scratch.lay(files)
        sys.argv = [program.path, *args]
        probes, watcher = Probes(steps), Watcher()
        runner.ask(program.prompts, watcher.wording)
        error, traces = _execute(program, kind, code, watcher, several)
        streams = [os.pread(fd, most + 1, 0).decode(errors="replace") for fd in _streams()]
        written = scratch.restore(program.files, files, most)
        for name in _own_modules() if several else ():
            _forget(name)
        # In the order of `behaviour.runs.Outcome`.
        told = [", ".join(watcher.texts), *streams, "".join(watcher.wording), written]
        told += [watcher.reason, "1" * watcher.on_purpose, *traces]
        if probes.steps_left < 0 or sum(map(len, told)) > most:
            error, told = "TooLong", [""] * len(told)
        runner.report(error, *told, probes.marks(), probes.gaps())
    os._exit(0)


def _streams() -> tuple[int, int]:
    """Standard output and error, opened again in case the program has closed them."""
    for fd, path in ((1, "/io/stdout"), (2, "/io/stderr")):
        if (opened := os.open(path, os.O_RDWR | os.O_CREAT)) != fd:
            os.dup2(opened, fd)
            os.close(opened)
    return 1, 2


def _execute(
    program: runner.LoadedProgram, kind: str, code: str, watcher: Watcher, several: bool
) -> tuple[str, list[str]]:
    """What went wrong, and what the calls left behind."""
    name, namespace = runner.new_module(program, kind)
    error, names = "", ()
    try:
        namespace = program.start(namespace)
        if code:
            others = [vars(sys.modules[one]) for one in _own_modules()] if several else []
            watcher.loaded([namespace, *(one for one in others if one is not namespace)])
            calls: Any = compile(code, "<test>", "eval" if kind == "call" else "exec", 0, True)
            names = calls.co_names
            value = eval(calls, namespace)
            if kind == "call":
                watcher.value(value)
    except SystemExit as stop:
        status = runner.exit_status(stop.code)
        if error := runner.exit_error(status, kind):
            watcher.failed(stop, status)
    except BaseException as fault:
        error = type(fault).__name__
        watcher.failed(fault, 1)
    runner.finish(namespace)
    traces = [""] * 3
    if code and (watcher.on_purpose or not error):
        try:
            traces = [watcher.mutations(), watcher.storage(), watcher.state(names)]
        except BaseException as fault:  # in a method that shows one of the program's objects
            error, watcher.on_purpose = type(fault).__name__, False
    del namespace
    sys.modules.pop(name, None)
    gc.collect(1)
    runner.flush(sys.stdout, sys.__stdout__, sys.stderr)
    return error, traces


def _own_modules() -> list[str]:
    return [
        name
        for name, module in list(sys.modules.items())
        if str(getattr(module, "__dict__", {}).get("__file__")).startswith("/tmp/")
    ]


def _forget(name: str) -> None:
    del sys.modules[name]
    package, _, last = name.rpartition(".")
    getattr(sys.modules.get(package), "__dict__", {}).pop(last, None)
