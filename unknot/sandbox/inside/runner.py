"""Runs the program in a fork, as `python main.py` would. Nothing here is trusted by the host."""

from __future__ import annotations

import _signal  # type: ignore[import-not-found]
import atexit
import builtins
import gc
import io
import marshal
import os
import site
import sys
import time
from _json import encode_basestring_ascii as quote

from .probes import MOST_STEPS, Probes
from .values import show

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    Plain = Any

REPORT = "/io/report"
HARNESS_FRAMES = 7
Module = type(sys)


class Program:
    def __init__(self, setup: dict[str, Plain]) -> None:
        self.module: str = setup["module"]
        self.path = f"/tmp/{self.module}.py"
        self.source: bytes = setup["code"].encode()
        self.prelude = compile(setup["prelude"], "<prelude>", "exec", dont_inherit=True)
        self.code = compile(setup["code"], self.path, "exec", dont_inherit=True)
        for name in setup["preload"]:
            __import__(name)
        site.setquit()
        sys.argv = [self.path]
        sys.path[:] = ["/tmp", *sys.path, *setup["packages"]]
        sys.setrecursionlimit(sys.getrecursionlimit() + HARNESS_FRAMES)


def run(mode: str, program: Program) -> None:
    if mode == "batch":
        _batch(program, *marshal.loads(_take_input()))
        os._exit(0)
    call = _take_input().decode() if mode == "call" else None
    status, error, value = _execute(program, call, typed=False)
    if error or value:
        _report(error, value)
    os._exit(status)


def _batch(program: Program, inputs: list[tuple[str, str]], seconds: float, most: int) -> None:
    """Many generated inputs in one fork, each in a new namespace. Tests never come this way."""
    vars(time)["sleep"] = lambda _: None  # a countdown must not take its time on every input
    for kind, given in inputs:
        _signal.setitimer(_signal.ITIMER_PROF, seconds)
        _reopen(0, "/io/stdin", b"" if kind == "call" else given.encode())
        _reopen(1, "/io/stdout")
        _reopen(2, "/dev/null")
        open_streams()
        probes = Probes()
        _, error, value = _execute(program, given if kind == "call" else None, typed=True)
        with io.FileIO("/io/stdout") as file:
            printed = file.read(most + 1)
        mutations = probes.mutations()
        if probes.steps > MOST_STEPS or len(printed) + len(value) + len(mutations) > most:
            error, value, printed, mutations = "TooLong", "", b"", ""
        gaps = " ".join([f"{where}:{gap}" for where, gap in probes.gaps.items()])
        _report(
            error, value, printed.decode(errors="replace"), mutations, " ".join(probes.marks), gaps
        )


def _take_input() -> bytes:
    data = os.pread(0, os.fstat(0).st_size, 0)
    os.ftruncate(0, 0)
    return data


def _reopen(target: int, path: str, content: bytes = b"") -> None:
    fd = os.open(path, os.O_RDWR | os.O_CREAT | os.O_TRUNC)
    if content:
        os.pwrite(fd, content, 0)
    if fd != target:
        os.dup2(fd, target)
        os.close(fd)


def open_streams() -> None:
    """Over descriptors 0 to 2. While unused, they suit any empty or unread files put there."""
    for fd, name in enumerate(("stdin", "stdout", "stderr")):
        stream = open(  # noqa: SIM115
            fd,
            "w" if fd else "r",
            buffering=1 if fd == 2 else -1,
            encoding="utf-8",
            errors="backslashreplace" if fd == 2 else "strict",
            closefd=False,
        )
        setattr(sys, name, stream)
        setattr(sys, f"__{name}__", stream)


def _execute(program: Program, call: str | None, typed: bool) -> tuple[int, str, str]:
    """The exit status, what went wrong, and the call's value. A call imports the program."""
    name = "__main__" if call is None else program.module
    sys.modules[name] = Module(name)
    namespace = vars(sys.modules[name])
    namespace.update(__file__=program.path, __builtins__=builtins)
    if "random" in sys.modules:
        sys.modules["random"].seed(0)
    status, error, value = 0, "", ""
    try:
        exec(program.prelude, namespace)
        exec(program.code, namespace)
        if call is not None:
            value = show(eval(compile(call, "<test>", "eval", dont_inherit=True), namespace), typed)
    except SystemExit as stop:
        status = _exit_status(stop.code)
        error = "SystemExit" if status or call is not None else ""
    except BaseException as fault:
        status, error = 1, type(fault).__name__
        if not typed:
            fault.__traceback__ = fault.__traceback__ and fault.__traceback__.tb_next
            sys.excepthook(type(fault), fault, fault.__traceback__)
    _finish(namespace)
    del namespace
    sys.modules.pop(name, None)
    gc.collect(1 if typed else 2)
    _flush(sys.stdout, sys.__stdout__, sys.stderr)
    return status, error, value


def _exit_status(code: object) -> int:
    if code is None or isinstance(code, int):
        return (code or 0) & 0xFF
    print(code, file=sys.stderr)
    return 1


def _finish(namespace: dict[str, object]) -> None:
    """What the interpreter does on its way out, which `os._exit` would skip."""
    if threading := sys.modules.get("threading"):
        for hook in reversed(threading._threading_atexits):
            hook()
        me = threading.current_thread()
        while others := [t for t in threading.enumerate() if t is not me and not t.daemon]:
            others[0].join()
    atexit._run_exitfuncs()
    files = [value for value in namespace.values() if isinstance(value, io.IOBase.__base__)]  # type: ignore
    _flush(sys.stdout, *files)


def _flush(*streams: Plain) -> None:
    for stream in streams:
        try:
            stream.flush()
        except Exception:  # closed, or replaced by something that is no stream
            continue


def _report(*fields: str) -> None:
    fd = os.open(REPORT, os.O_WRONLY | os.O_APPEND)
    os.write(fd, f"[{','.join(map(quote, fields))}]\n".encode())
    os.close(fd)
