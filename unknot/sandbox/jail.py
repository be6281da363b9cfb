"""One nsjail process, serving one program: the host's end of the harness's protocol."""

import json
import marshal
import os
import select
import struct
import subprocess
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from unknot.core.errors import SandboxError, SourceError

_MODULES = (
    "arrays",
    "values",
    "confine",
    "scratch",
    "cells",
    "runner",
    "probes",
    "traces",
    "watcher",
    "batch",
)
_REPLY = struct.Struct("=id??III")
_PATIENCE = 60  # seconds for the harness's own work

# Loads the harness from standard input, so that none of Unknot's files are in the jail.
_BOOTSTRAP = """
import marshal, sys
from posix import read
size, data = int.from_bytes(read(0, 4), "little"), b""
while len(data) < size:
    data += read(0, size - len(data)) or sys.exit()
package = sys.modules["inside"] = type(sys)("inside")
for name, code in marshal.loads(data):
    module = sys.modules["inside." + name] = type(sys)("inside." + name)
    module.__package__ = "inside"
    setattr(package, name, module)
    exec(code, vars(module))
for name in [name for name in sys.modules if name.startswith("inside")]:
    del sys.modules[name]
main = sys.modules["__main__"]
module.main()
"""


class JailLostError(SandboxError):
    """The jail ended when it should have answered."""


@dataclass(frozen=True)
class ForkResult:
    """What one fork did. The first three fields are the harness's; the rest are the program's."""

    exit_code: int
    """Negative for a signal."""
    cpu: float
    timed_out: bool
    stdout: bytes
    stderr: bytes
    report: bytes

    def records(self, width: int) -> list[list[str]]:
        """The report's rows of `width` strings, up to the first that is anything else."""
        rows = []
        with suppress(ValueError, RecursionError):
            for line in self.report.splitlines():
                row = json.loads(line)
                if type(row) is not list or list(map(type, row)) != [str] * width:
                    break
                rows.append([field.encode(errors="replace").decode() for field in row])
        return rows


@cache
def inside_file(name: str) -> bytes:
    return Path(__file__).with_name("inside").joinpath(name).read_bytes()


@cache
def harness(compiled: bool, extras: tuple[str, ...] = ()) -> bytes:
    """`compiled` saves the jail that work, and suits only the interpreter that runs Unknot."""
    names = (*_MODULES, *extras, "supervisor")
    sources = [(name, inside_file(f"{name}.py").decode()) for name in names]
    if compiled:
        return marshal.dumps([(name, compile(text, "<jail>", "exec")) for name, text in sources])
    return marshal.dumps(sources)


class Jail:
    def __init__(self, process: subprocess.Popen[bytes]) -> None:
        assert process.stdin and process.stdout and process.stderr
        self._process = process
        self._pipes = self._in, self._out, self._log = process.stdin, process.stdout, process.stderr
        self._answering = select.poll()
        self._answering.register(self._out, select.POLLIN)
        self.spent = False

    @classmethod
    def start(cls, command: Sequence[str]) -> "Jail":
        """`command` ends with the interpreter."""
        pipe = subprocess.PIPE
        try:
            # In its own session, Ctrl-C reaches it only through us and never looks like a verdict.
            process = subprocess.Popen(
                [*command, "-S", "-P", "-c", _BOOTSTRAP],
                stdin=pipe,
                stdout=pipe,
                stderr=pipe,
                env={},
                start_new_session=True,
            )
        except OSError as error:
            raise SandboxError(f"cannot start {command[0]}: {error.strerror}") from error
        return cls(process)

    def load(self, harness: bytes, setup: dict[str, object]) -> None:
        self._write(_framed(harness) + _framed(marshal.dumps(setup)))
        if size := int.from_bytes(self._read(4, _PATIENCE), "little"):
            raise SourceError(self._read(size, _PATIENCE).decode(errors="replace"))

    def run(self, mode: str, data: bytes, cpu: float, wall: float) -> ForkResult:
        job = {"mode": mode, "size": len(data), "cpu": cpu, "wall": wall}
        self._write(_framed(marshal.dumps(job)) + data)
        reply = _REPLY.unpack(self._read(_REPLY.size, wall + _PATIENCE))
        status, used, timed_out, self.spent, *sizes = reply
        stdout, stderr, report = (self._read(size, _PATIENCE) for size in sizes)
        return ForkResult(
            os.waitstatus_to_exitcode(status), used, timed_out, stdout, stderr, report
        )

    def interrupt(self) -> None:
        """From any thread. On SIGTERM nsjail kills the jail and removes its cgroups."""
        self._process.terminate()

    def close(self) -> None:
        """The harness exits when its input ends, also if this process is killed."""
        for pipe in self._pipes:
            with suppress(OSError):
                pipe.close()
        self._process.wait()

    def _write(self, data: bytes) -> None:
        try:
            self._in.write(data)
            self._in.flush()
        except BrokenPipeError:
            raise self._lost() from None

    def _read(self, size: int, seconds: float) -> bytes:
        data = bytearray()
        while len(data) < size:
            ready = self._answering.poll(seconds * 1000)
            if not (ready and (chunk := os.read(self._out.fileno(), size - len(data)))):
                raise self._lost()
            data += chunk
        return bytes(data)

    def _lost(self) -> JailLostError:
        self.spent = True
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(1)
        self.interrupt()
        lines = self._log.read().decode(errors="replace").splitlines()
        log = "\n".join(line for line in lines if "logParams" not in line)  # notes on the id map
        return JailLostError(log or f"nsjail ended with status {self._process.wait()}")


def _framed(data: bytes) -> bytes:
    return len(data).to_bytes(4, "little") + data
