"""Limits that each fork puts on itself and cannot lift. The supervisor must stay free of them."""

from __future__ import annotations

import _ctypes
import _signal  # type: ignore[import-not-found]
import _struct
import os
import resource

THREADS = 32
PR_SET_DUMPABLE, PR_SET_SECCOMP, SECCOMP_MODE_FILTER = 4, 22, 2
CLONE_THREAD, PIDFD_OPEN = 0x10000, 434
CLONE, VFORK = {"x86_64": (56, 58), "aarch64": (220, 0xFFFF)}.get(os.uname().machine, (0, 0))

# Threads and processes share RLIMIT_NPROC, so only a filter on clone's flags tells them apart.
# The jail's own policy has already refused fork, clone3 and foreign calling conventions.
_LOAD, _IF_EQUAL, _IF_BITS, _RETURN = 0x20, 0x15, 0x45, 0x06
_THREADS_ONLY = (
    (_LOAD, 0, 0, 0),  # the call's number
    (_IF_EQUAL, 3, 0, VFORK),
    (_IF_EQUAL, 0, 3, CLONE),
    (_LOAD, 0, 0, 16),  # its first argument
    (_IF_BITS, 1, 0, CLONE_THREAD),
    (_RETURN, 0, 0, 0x00050000 | 11),  # fail with EAGAIN
    (_RETURN, 0, 0, 0x7FFF0000),  # allow
)


class _Function(_ctypes.CFuncPtr):
    """Importing `ctypes` itself would add a fifth to a jail's start."""

    _flags_ = _ctypes.FUNCFLAG_CDECL


class _Pointer(_ctypes._SimpleCData):  # type: ignore[type-arg]
    _type_ = "z"


def _from_libc(name: str) -> _Function:
    return _Function(_ctypes.dlsym(_ctypes.dlopen(None), name))  # type: ignore


def pidfd_open(pid: int, syscall: _Function = _from_libc("syscall")) -> int:  # noqa: B008
    """A Python that was built for old kernels, as conda-forge's is, has no `os.pidfd_open`."""
    handle: int = syscall(PIDFD_OPEN, pid, 0)
    return handle


class Confinement:
    def __init__(self, limits: dict[str, int]) -> None:
        self.output = limits["output"]
        self._alone = limits["processes"] == 1
        tasks = THREADS if self._alone else limits["processes"]
        self._limits = (
            (resource.RLIMIT_AS, (limits["memory"],) * 2),
            (resource.RLIMIT_FSIZE, (self.output + 1,) * 2),
            (resource.RLIMIT_NPROC, (tasks + 1,) * 2),  # the supervisor counts too
        )
        self._prctl = _from_libc("prctl")
        self._steps = _Pointer(b"".join(_struct.pack("HBBI", *step) for step in _THREADS_ONLY))
        self._filter = _struct.pack("HP", len(_THREADS_ONLY), *_struct.unpack("P", self._steps))
        self._prctl(PR_SET_DUMPABLE, 0, None, None, None)

    def apply(self, cpu: float) -> None:
        for kind, values in self._limits:
            resource.setrlimit(kind, values)
        # The timer is exact, but a program can cancel it; the rlimit then ends it a little later.
        resource.setrlimit(resource.RLIMIT_CPU, (int(cpu) + 2,) * 2)
        _signal.setitimer(_signal.ITIMER_PROF, cpu)
        _signal.signal(_signal.SIGXFSZ, _signal.SIG_DFL)
        _signal.signal(_signal.SIGINT, _signal.default_int_handler)
        if self._alone and self._prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, self._filter):
            raise OSError("cannot install the filter")
