"""Stands in for `check50`, which needs a terminal and bash. The jail gets this text as that module.

A started program talks through pipes. `terminal.py` makes it say when it waits for input, so that
no check has to wait for a time-out to learn that.
"""

from __future__ import annotations

import builtins
import hashlib
import importlib.util
import os
import re
import select
import shlex
import shutil
import signal
import subprocess
import sys
import time
import types
from collections.abc import Callable
from typing import Any

HOME = "/tmp/.checks"
"""The checks' own files. A check finds them beside the program only once it includes them."""
CHECKS: list[tuple[Any, Any]] = []
PATIENCE = [0.0]
"""Seconds that the assignment allows, where that is more than a check does."""
_STARTED: list[run] = []
_log: list[str] = []
_data: dict[str, Any] = {}
log, data = _log.append, _data.update


class EOF(Exception):
    """Also pexpect's, from where some checks import it."""


class Failure(AssertionError):
    def __init__(self, rationale: str, help: str | None = None) -> None:
        super().__init__(f"{rationale}\n{help}" if help else rationale)
        self.payload = {"rationale": rationale, "help": help}


class Mismatch(Failure):
    def __init__(self, expected: object, actual: object, help: str | None = None) -> None:
        super().__init__(f"expected {_quoted(expected)}, not {_quoted(actual)}", help)


class Missing(Failure):
    def __init__(self, missing_item: object, collection: object, help: str | None = None) -> None:
        super().__init__(f"did not find {_quoted(missing_item)} in {_quoted(collection)}", help)


def _quoted(value: object) -> str:
    return "the end of the output" if value is EOF else repr(value)[:500]


def check(dependency: Any = None, timeout: float = 60, max_log_lines: int = 0) -> Any:
    def register(function: Any) -> Any:
        CHECKS.append((function, dependency))
        return function

    return register


def hidden(failure_rationale: str) -> Callable[[Any], Any]:
    """Unknot itself says no more of such a check than its verdict."""
    return lambda function: function


def exists(*paths: str) -> None:
    for path in paths:
        if not os.path.exists(path):
            raise Failure(f"{path} not found")


def include(*paths: str) -> None:
    for path in paths:
        copy: Any = shutil.copytree if os.path.isdir(f"{HOME}/{path}") else shutil.copyfile
        copy(f"{HOME}/{path}", os.path.basename(os.path.normpath(path)))


def hash(file: str) -> str:
    exists(file)
    with open(file, "rb") as content:
        return hashlib.file_digest(content, "sha256").hexdigest()


def _decimal(number: float) -> str:
    start = r"(?<![\d-])" if number >= 0 else ""
    return rf"{start}{re.escape(str(number))}(?!\.?\d)"


class run:
    def __init__(self, command: str, env: dict[str, str] | None = None) -> None:
        self._waits, told = os.pipe()
        own = {"UNKNOT_WAITS": str(told), "PYTHONUNBUFFERED": "1"}
        is_plain = command.startswith("python") and not re.search(r"[|;<>&]", command)
        self._process = subprocess.Popen(
            shlex.split(command) if is_plain else command,
            shell=not is_plain,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            env={**os.environ, **own, **(env or {})},
            pass_fds=[told],
            bufsize=0,
            start_new_session=True,
        )
        os.close(told)
        self._unread, self._sent, self._taken, self._ended = b"", 0, -1, False
        _STARTED.append(self)

    def stdin(
        self, line: Any, str_line: Any = None, prompt: bool = True, timeout: float = 3
    ) -> run:
        if prompt:
            self._read_until(lambda: False, timeout)
            if not self._unread:
                raise Failure("expected prompt for input, found none")
            self._unread = b""
        assert self._process.stdin
        self._sent += len(sent := b"\4" if line is EOF else f"{line}\n".encode())
        try:
            self._process.stdin.write(sent)
        except OSError:
            self._sent -= len(sent)
        return self

    def stdout(
        self,
        output: Any = None,
        str_output: Any = None,
        regex: bool = True,
        timeout: float = 3,
        **_: Any,
    ) -> Any:
        if output is None or output is EOF:
            self._wait(timeout)
            if output is EOF and self._unread:
                raise Mismatch(EOF, self._printed)
            return self if output else self._printed.lstrip("\n")
        output = output.read() if hasattr(output, "read") else output
        text = str(output).replace("\n", "\r\n")
        wanted = (
            _decimal(output)
            if isinstance(output, int | float)
            else text
            if regex
            else re.escape(text)
        )
        pattern = re.compile(wanted, re.DOTALL)
        self._read_until(lambda: bool(pattern.search(self._as_on_a_terminal)), timeout)
        if not (found := pattern.search(self._as_on_a_terminal)):
            shown = output if str_output is None else str_output
            raise (Mismatch if self._ended else Missing)(shown, self._printed)
        self._unread = found.string[found.end() :].replace("\r\n", "\n").encode()
        return self

    def reject(self, timeout: float = 1) -> run:
        self._read_until(lambda: False, timeout)
        if self._ended:
            raise Failure("expected program to reject input, but it did not")
        return self

    def exit(self, code: int | None = None, timeout: float = 5) -> Any:
        self._wait(timeout)
        if code is not None and self.exitcode != code:
            raise Failure(f"expected exit code {code}, not {self.exitcode}", self._printed[-1500:])
        return self.exitcode if code is None else self

    def kill(self) -> run:
        if self._process.poll() is None:
            os.killpg(self._process.pid, signal.SIGKILL)
        if self in _STARTED:
            _STARTED.remove(self)
            self._process.__exit__(None, None, None)
            os.close(self._waits)
        self._ended = True
        return self

    @property
    def _printed(self) -> str:
        return self._unread.decode(errors="replace")

    @property
    def _as_on_a_terminal(self) -> str:
        return self._printed.replace("\n", "\r\n")

    def _wait(self, timeout: float) -> None:
        self._read_until(lambda: False, timeout)
        if not self._ended:
            raise Failure("timed out while waiting for program to exit", "it asks for more input")
        self.exitcode = self._process.wait()
        if self.exitcode in (-signal.SIGXCPU, -signal.SIGKILL):
            raise subprocess.TimeoutExpired("the program", timeout)

    def _read_until(self, done: Callable[[], bool], timeout: float) -> None:
        """Or until the program ends, or has used all its input and waits for more."""
        end, output = time.monotonic() + max(timeout, *PATIENCE), self._process.stdout
        assert output
        watched = [output.fileno(), self._waits]
        while not (self._ended or done()):
            left = 0 if self._taken == self._sent else end - time.monotonic()
            ready = select.select(watched, [], [], max(0, left))[0]
            if self._taken == self._sent and not ready:
                return
            if time.monotonic() > end or len(self._unread) > 1 << 22:
                raise subprocess.TimeoutExpired("the program", timeout)
            if watched[0] in ready:
                self._unread += (chunk := os.read(watched[0], 1 << 16))
                self._ended = not chunk
            elif ready and (told := os.read(self._waits, 4096).split()):
                self._taken = int(told[-1])
            elif ready:
                watched.pop()


def end_programs() -> None:
    for started in list(_STARTED):
        started.kill()


def _append_code(original: str, codefile: str) -> None:
    with open(codefile) as code, open(original, "a") as file:
        file.write("\n" + code.read())


def _import(path: str) -> Any:
    exists(path)
    spec: Any = importlib.util.spec_from_file_location(os.path.basename(path)[:-3], path)
    module = importlib.util.module_from_spec(spec)
    try:
        spec.loader.exec_module(module)
    except Exception as fault:
        raise Failure(str(fault)) from fault
    return module


def _compile(file: str) -> None:
    try:
        with open(file, "rb") as code:
            compile(code.read(), file, "exec")
    except SyntaxError as fault:
        raise Failure(f"{file} does not compile: {fault}") from fault


def _module(name: str, **members: Any) -> Any:
    sys.modules[name] = types.ModuleType(name)
    vars(sys.modules[name]).update(members)
    return sys.modules[name]


py = _module("check50.py", append_code=_append_code, import_=_import, compile=_compile)
regex = _module("check50.regex", decimal=_decimal)
_module("pexpect.exceptions", EOF=EOF)
_module("pexpect", EOF=EOF)
vars(builtins)["_"] = lambda text: text  # check50 installs gettext's
