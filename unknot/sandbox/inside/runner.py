"""Runs the program in a fork, as `python main.py` would. Nothing here is trusted by the host."""

from __future__ import annotations

import _thread
import atexit
import builtins
import gc
import io
import marshal
import os
import resource
import site
import sys
from _json import encode_basestring_ascii as quote

from . import cells, scratch
from .values import show

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import ModuleType
    from typing import Any

    Plain = Any

REPORT = "/io/report"
HARNESS_FRAMES = 8
Module = type(sys)


class LoadedProgram:
    def __init__(self, setup: dict[str, Plain]) -> None:
        self.module: str = setup["module"]
        self.prompts: str = setup["prompts"]
        self.files: dict[str, bytes] = setup["files"] | {setup["place"]: setup["code"].encode()}
        self.own_path = "/tmp/" + setup["place"]
        self.path = "/tmp/" + setup["entry"]
        """The module that runs first. It is the program itself, unless that is one of several."""
        self.prelude = compile(setup["prelude"], "<prelude>", "exec", dont_inherit=True)
        self.code = compile(setup["code"], self.own_path, "exec", dont_inherit=True)
        if self.path != self.own_path:
            self.code = compile(self.files[setup["entry"]], self.path, "exec", dont_inherit=True)
        self.cells = cells.split(setup["code"], self.own_path) if self.path == self.own_path else []
        grant_stack_requests()
        sys.path += setup["packages"]
        for name in setup["preload"]:
            try:
                __import__(name)
            except Exception:  # the program's own import will say what is wrong
                continue
        site.setquit()
        sys.argv = [self.path]
        sys.path[:0] = setup["roots"]
        sys.setrecursionlimit(sys.getrecursionlimit() + HARNESS_FRAMES)

    def start(
        self, namespace: dict[str, Plain], given: dict[str, str] | None = None, until: str = ""
    ) -> dict[str, Plain]:
        """Runs it, and returns its namespace. The other arguments are as in `cells.run`."""
        if "." in namespace["__name__"] or self.path.endswith("/__init__.py"):
            return self._import(namespace["__name__"])
        if "." in self.module:
            namespace["__package__"] = self.module.rpartition(".")[0]
        exec(self.prelude, namespace)
        if self.cells:
            namespace["__name__"] = "__main__"
        else:
            exec(self.code, namespace)
        if self.cells or given:
            cells.run(self.cells, namespace, given or {}, until)
        return namespace

    def _import(self, name: str) -> dict[str, Plain]:
        """A module in a package, whose `__init__.py` may import it in turn."""
        del sys.modules[name]
        self.hook_prelude()
        __import__(self.module)
        return vars(sys.modules[self.module])

    def hook_prelude(self) -> None:
        """For when Python's own `import` runs the program."""
        loader = sys.modules["_frozen_importlib_external"].SourceFileLoader
        usual = loader.__mro__[-2].exec_module

        def exec_module(its_loader: Plain, module: ModuleType) -> None:
            if os.path.realpath(its_loader.path) == self.path:
                exec(self.prelude, vars(module))
            usual(its_loader, module)

        if self.prelude.co_names:
            loader.exec_module = exec_module


def grant_stack_requests(
    stack_size: Plain = _thread.stack_size, limit: Plain = resource.setrlimit
) -> None:
    """A program that asks for more stack than the jail has gets what there is, and no error."""

    def thread_stack(size: int = 0) -> Plain:
        return stack_size(min(size, resource.getrlimit(resource.RLIMIT_AS)[0] >> 22 << 20))

    vars(_thread)["stack_size"] = thread_stack
    vars(resource)["setrlimit"] = lambda kind, to: (
        None if kind == resource.RLIMIT_STACK else limit(kind, to)
    )


KINDS: dict[str, Plain] = {}
"""Runners of doctests and test files. Only a jail that needs one is sent its module."""


def run(mode: str, program: LoadedProgram) -> None:
    if mode == "job":
        os._exit(_job(program, marshal.loads(take_input())))
    call = take_input().decode() if mode == "call" else ""
    ask(program.prompts, [])
    status, error, value = _execute(program, mode, call)
    if error or value:
        report(error, value)
    os._exit(status)


def _job(program: LoadedProgram, job: dict[str, Plain]) -> int:
    """A test that is more than standard input or a call."""
    reopen(0, "/io/stdin", job["stdin"].encode())
    scratch.lay(job["files"])
    sys.argv += job["args"]
    ask(job["prompts"], [])
    status, error, value = _execute(program, job["kind"], job["code"])
    for name, content in scratch.written().items() if job["writes"] else ():
        report("file", name, content)
    report("end", error, value)
    return status


def ask(prompts: str, unshown: list[str], usual: Plain = input) -> None:
    """Makes `input` show what the expected output holds of it."""

    def input(prompt: object = "", /) -> str:
        if prompts == "omitted":
            unshown.append(str(prompt))
            return usual()  # type: ignore[no-any-return]
        line: str = usual(prompt)
        sys.stdout.write(line + "\n")
        return line

    builtins.input = usual if prompts == "shown" else input


def take_input() -> bytes:
    data = os.pread(0, os.fstat(0).st_size, 0)
    os.ftruncate(0, 0)
    return data


def reopen(target: int, path: str, content: bytes = b"") -> None:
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


def new_module(program: LoadedProgram, kind: str) -> tuple[str, dict[str, Plain]]:
    """The name that the program runs under for this kind of test, and its empty namespace."""
    name = "__main__" if kind in ("input", "snippet", "suite") else program.module
    sys.modules[name] = Module(name)
    namespace = vars(sys.modules[name])
    namespace.update(__file__=program.path, __builtins__=builtins)
    if "random" in sys.modules:
        sys.modules["random"].seed(0)
    return name, namespace


def _execute(program: LoadedProgram, kind: str, code: Plain) -> tuple[int, str, str]:
    """The exit status, what went wrong, and a call's value."""
    name, namespace = new_module(program, kind)
    status, error, value = 0, "", ""
    try:
        if kind in KINDS:
            KINDS[kind](program, code, namespace)
        else:
            namespace = program.start(namespace)
            if kind == "call":
                value = show(eval(compile(code, "<test>", "eval", 0, True), namespace), False)
            elif code:
                exec(compile(code, "<test>", "exec", 0, True), namespace)
    except SystemExit as stop:
        status = exit_status(stop.code)
        error = exit_error(status, kind)
    except BaseException as fault:
        status, error = 1, type(fault).__name__
        while (top := fault.__traceback__) and top.tb_frame.f_globals is globals():
            fault.__traceback__ = top.tb_next
        sys.excepthook(type(fault), fault, fault.__traceback__)
    finish(namespace)
    del namespace
    sys.modules.pop(name, None)
    gc.collect()
    flush(sys.stdout, sys.__stdout__, sys.stderr)
    return status, error, value


def exit_error(status: int, kind: str) -> str:
    """A script may end by exiting with 0. A call may not."""
    return "SystemExit" if status or kind not in ("input", "snippet") else ""


def exit_status(code: object) -> int:
    if code is None or isinstance(code, int):
        return (code or 0) & 0xFF
    print(code, file=sys.stderr)
    return 1


def finish(namespace: dict[str, object]) -> None:
    """What the interpreter does on its way out, which `os._exit` would skip."""
    if threading := sys.modules.get("threading"):
        for hook in reversed(threading._threading_atexits):
            hook()
        me = threading.current_thread()
        while others := [t for t in threading.enumerate() if t is not me and not t.daemon]:
            others[0].join()
    atexit._run_exitfuncs()
    files = [value for value in namespace.values() if isinstance(value, io.IOBase.__base__)]  # type: ignore
    flush(sys.stdout, *files)


def flush(*streams: Plain) -> None:
    for stream in streams:
        try:
            stream.flush()
        except Exception:  # closed, or replaced by something that is no stream
            continue


def report(*fields: str) -> None:
    fd = os.open(REPORT, os.O_WRONLY | os.O_APPEND)
    os.write(fd, f"[{','.join(map(quote, fields))}]\n".encode())
    os.close(fd)
