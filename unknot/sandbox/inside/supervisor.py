"""Process 1 of the jail: forks once a job, waits, reports, and clears up.

As process 1 it cannot be signalled from inside. Inputs and outputs move between descriptors in the
kernel and never pass through its memory, so a fork inherits nothing of another test.
"""

from __future__ import annotations

import _signal  # type: ignore[import-not-found]  # `signal` would import `enum`
import _struct
import gc
import marshal
import os
import select

from . import batch, confine, runner, scratch

REPLY = "=id??III"  # wait status, CPU seconds, timed out, jail spent, three lengths
STDERR_TAIL = 4096
FROM_HOST, TO_HOST = 3, 4
SCRATCH = ("/tmp", "/io")


def main() -> None:
    os.dup2(0, FROM_HOST)
    os.dup2(1, TO_HOST)
    _signal.signal(_signal.SIGINT, _signal.SIG_DFL)
    setup = receive()
    confinement = confine.Confinement(setup["limits"])
    try:
        program = runner.LoadedProgram(setup["program"])
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        send(str(error).encode(errors="replace"))
        return
    send(b"")
    os.close(prepare(0, program))
    runner.open_streams()
    gc.freeze()
    while True:
        serve(receive(), program, confinement)


def receive() -> dict[str, runner.Plain]:
    return marshal.loads(read(int.from_bytes(read(4), "little")))  # type: ignore[no-any-return]


def read(size: int) -> bytes:
    data = b""
    while len(data) < size:
        data += os.read(FROM_HOST, size - len(data)) or os._exit(0)
    return data


def send(data: bytes) -> None:
    os.write(TO_HOST, len(data).to_bytes(4, "little") + data)


def serve(
    job: dict[str, runner.Plain], program: runner.LoadedProgram, rules: confine.Confinement
) -> None:
    report = prepare(job["size"], program)
    pid = os.fork()
    if not pid:
        try:
            os.closerange(FROM_HOST, report + 1)
            rules.apply(job["cpu"])
            if job["mode"] == "batch":
                batch.run(program)
            runner.run(job["mode"], program)
        finally:
            os._exit(1)
    timed_out = not wait(pid, job["wall"])
    status, cpu = reap(pid)
    spent = not wipe()
    out, err, told = (min(os.fstat(fd).st_size, rules.output + 1) for fd in (1, 2, report))
    tail = min(err, STDERR_TAIL)
    os.write(TO_HOST, _struct.pack(REPLY, status, cpu, timed_out, spent, out, tail, told))
    for fd, start, end in ((1, 0, out), (2, err - tail, err), (report, 0, told)):
        while start < end:
            start += os.sendfile(TO_HOST, fd, start, end - start)
    os.close(report)


def prepare(size: int, program: runner.LoadedProgram) -> int:
    """Put new files behind descriptors 0 to 2, and return the one for the report."""
    scratch.lay(program.files)
    for target, path in enumerate(("/io/stdin", "/io/stdout", "/io/stderr")):
        fd = os.open(path, os.O_RDWR | os.O_CREAT | (os.O_APPEND if target else 0), 0o600)
        os.dup2(fd, target)
        os.close(fd)
    done = 0
    while done < size:
        done += os.splice(FROM_HOST, 0, size - done, offset_dst=done) or os._exit(0)
    return os.open(runner.REPORT, os.O_RDWR | os.O_CREAT, 0o600)


def wait(pid: int, seconds: float) -> bool:
    handle = confine.pidfd_open(pid)
    ready = select.select([handle, FROM_HOST], [], [], seconds)[0]
    os.close(handle)
    if FROM_HOST in ready:  # the host is gone; the kernel ends the jail with its process 1
        os._exit(0)
    return bool(ready)


def reap(pid: int) -> tuple[int, float]:
    """End every other process. Returns the wait status of `pid` and the CPU time of all."""
    status, cpu = 0, 0.0
    try:
        os.kill(-1, _signal.SIGKILL)
        while True:
            ended, its_status, usage = os.wait4(-1, 0x40000000)  # __WALL: clones of any kind
            cpu += usage.ru_utime + usage.ru_stime
            if ended == pid:
                status = its_status
    except ChildProcessError:
        return status, cpu


def wipe() -> bool:
    """False if something could not be removed. The host then starts another jail."""
    try:
        for folder in SCRATCH:
            empty(folder)
            os.utime(folder, (0, 0))
    except (OSError, RecursionError):
        return False
    return True


def empty(folder: str) -> None:
    os.chmod(folder, 0o700)
    for name in os.listdir(folder):
        path = f"{folder}/{name}"
        try:
            os.unlink(path)
        except IsADirectoryError:
            empty(path)
            os.rmdir(path)
