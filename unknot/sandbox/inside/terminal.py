"""`sitecustomize` for a program that a check50 check starts: its standard input acts as a terminal.

Before it waits, it tells the check how many bytes it has taken. Ctrl-D ends only one read.
"""

from __future__ import annotations

import io
import os
import select
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class _Keyboard(io.RawIOBase):
    def __init__(self, report: int) -> None:
        self._report, self._taken = report, 0

    def readable(self) -> bool:
        return True

    def fileno(self) -> int:
        return 0

    def readinto(self, buffer: Any) -> int:
        line = b""
        while not line.endswith(b"\n") and len(line) < len(buffer):
            if not select.select([0], [], [], 0)[0]:
                os.write(self._report, b"%d " % self._taken)
            self._taken += len(key := os.read(0, 1))
            if key in (b"", b"\4"):
                break
            line += key
        buffer[: len(line)] = line
        return len(line)


if report := os.environ.pop("UNKNOT_WAITS", ""):
    sys.stdin = io.TextIOWrapper(io.BufferedReader(_Keyboard(int(report))), "utf-8")
