"""Runs in the jail, as its program: tries many versions of a student's program on small inputs.

It gets no expected output. Its report only steers the search, and the judge has the last word.
"""

import _signal  # type: ignore[import-not-found]  # `signal` is slow to import
import builtins
import io
import json
import os
import sys
import time
from types import CodeType, FrameType

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

FILE = "<version>"
real_open, real_input = open, input


class Stalled(BaseException):
    """Counting steps ends an endless loop sooner than a timer does, and always at one place."""


def open_input(file: "Any", mode: str = "r", *rest: "Any", **more: "Any") -> "Any":
    if file in (0, "/dev/stdin"):
        return sys.stdin.buffer if "b" in mode else sys.stdin
    return real_open(file, mode, *rest, **more)


def quiet_input(prompt: object = "") -> str:
    return real_input()


def echoing_input(prompt: object = "") -> str:
    print(line := real_input(prompt))
    return line


def literal(value: object) -> str:
    """A named tuple or a `Counter` equals the plain kind."""
    for base in (list, tuple, dict, set):
        if isinstance(value, base):
            return repr(base(value))
    return repr(value)


def attempt(codes: list[CodeType], module: str, given: "Any", most_steps: int) -> "Any":
    """The error, the output, and the lines that ran."""
    trail: list[int] = []

    def on_line(frame: FrameType, event: str, _: object) -> "Any":
        if event == "line":
            trail.append(frame.f_lineno)
            if len(trail) > most_steps:
                raise Stalled
        return on_line

    is_call = not isinstance(given, bytes)
    if not is_call:
        sys.stdin = io.TextIOWrapper(io.BytesIO(given), "utf-8")
    printed = io.BytesIO()
    stream = sys.stdout = io.TextIOWrapper(printed, "utf-8")
    namespace = {"__name__": module if is_call else "__main__", "open": open_input}
    error = value = ""
    sys.settrace(lambda frame, *_: on_line if frame.f_code.co_filename == FILE else None)
    try:
        for code in codes:
            exec(code, namespace)
        value = literal(eval(given, namespace)) if is_call else ""
    except SystemExit as stop:
        error = "SystemExit" if stop.code or is_call else ""
    except BaseException as fault:
        error = type(fault).__name__
    sys.settrace(None)
    if not is_call and not stream.closed:
        stream.flush()
        value = printed.getvalue().decode(errors="replace")
    return "Stalled" if len(trail) > most_steps else error, value, trail


def main() -> None:
    order = json.loads(sys.stdin.buffer.read())
    report = os.dup(1)
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
    sys.stdin = sys.stderr = io.StringIO()
    vars(time)["sleep"] = lambda _: None
    for name in order["imports"]:
        try:
            __import__(name)
        except Exception:  # the version that imports it fails by itself
            continue
    prelude = [compile(order["prelude"], "<prelude>", "exec")] if order["prelude"] else []
    inputs = [
        (compile(given, "<test>", "eval") if is_call else given.encode(), steps, size)
        for is_call, given, steps, size in order["inputs"]
    ]
    inputs_by_style = {"omitted": quiet_input, "echoed": echoing_input}
    vars(builtins)["input"] = inputs_by_style.get(order["prompts"], real_input)
    own, depth = dict(vars(builtins)), sys.getrecursionlimit()
    for text in order["versions"]:
        _signal.setitimer(_signal.ITIMER_PROF, order["seconds"])
        rows: list[list[object]] = []
        try:
            codes = [*prelude, compile(text, FILE, "exec")]
        except (SyntaxError, ValueError, RecursionError):
            rows = [["SyntaxError", "", 0, 0, []]]
        for given, steps, size in () if rows else inputs:
            error, value, trail = attempt(codes, order["module"], given, steps)
            lines = sorted(set(trail)) if order["cover"] else []
            rows.append([error, value[:size], len(trail), trail[-1] if trail else 0, lines])
            if error and not order["cover"]:
                break
        vars(builtins).update(own)
        sys.setrecursionlimit(depth)
        os.write(report, json.dumps(rows).encode() + b"\n")
    os._exit(0)


if __name__ == "__main__":
    main()
