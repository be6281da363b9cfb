"""Runs in the jail: two programs on the same inputs, compared without any of the gate's code.

Standard input is JSON, with `before`, `after`, `module`, `prelude`, `tolerances` and `inputs`.
For each kind of difference, the first input that shows one is printed.
"""

import ast
import contextlib
import functools
import io
import itertools
import json
import math
import random
import re
import signal
import sys
import types

PROGRAM, OPEN = "program.py", open


class TooSlow(BaseException):
    pass


def too_slow(*_):
    raise TooSlow


def picture(value, seen):
    """A value with its types, its order and its shared parts."""
    if isinstance(value, type(None) | int | float | complex | str | bytes | range):
        return repr(value) if not isinstance(value, int) else f"{type(value).__name__} {value:x}"
    if callable(value) or isinstance(value, types.ModuleType | property | classmethod):
        return "code"
    if isinstance(value, tuple):
        return ["tuple", *(picture(item, seen) for item in value)]
    if id(value) in seen:
        return f"again {seen[id(value)][0]}"
    seen[id(value)] = len(seen), value
    if isinstance(value, dict):
        held = [picture(pair, seen) for pair in value.items()]
    elif isinstance(value, set | frozenset):
        held = sorted(repr(picture(item, {})) for item in value)
    elif isinstance(value, list) or type(value).__name__ == "deque":
        held = [picture(item, seen) for item in value]
    elif hasattr(value, "__dict__"):
        held = [picture(pair, seen) for pair in sorted(vars(value).items()) if pair[0][:2] != "__"]
    else:
        held = [re.sub(" at 0x.*", "", repr(value))]
    return [type(value).__name__, *held]


class Run:
    """One program on one input."""

    def __init__(self, code, task, given, traced):
        self.code, self.lines, self.handles = code, set(), False
        self.log, self.results, self.arguments = [], [], []
        self.module = sys.modules[task["module"]] = types.ModuleType(task["module"])
        self.first, self.crashed = {}, False
        out, err = (io.TextIOWrapper(io.BytesIO(), write_through=True) for _ in range(2))
        sys.stdin = io.TextIOWrapper(io.BytesIO(given["stdin"].encode()))
        random.seed(0)
        with contextlib.redirect_stdout(out), contextlib.redirect_stderr(err):
            self.attempt(task, given, traced)
        self.log += [stream.buffer.getvalue().decode() for stream in (out, err)]

    def attempt(self, task, given, traced):
        names = vars(self.module)
        names["__name__"] = task["module"] if given["script"] else "__main__"
        names["open"] = lambda file, *more: sys.stdin if file == 0 else OPEN(file, *more)
        signal.setitimer(signal.ITIMER_VIRTUAL, 0.1 if traced else 1, 0.01)
        sys.settrace(self.trace if traced else None)
        try:
            try:
                exec(task["prelude"], names)
                exec(compiled(self.code, PROGRAM), names)
                if given["script"]:
                    self.first = self.variables()
                    hooks = {"log": self.note, "keep": self.keep, "Tester": tester(self)}
                    exec(compiled(given["script"], "script.py"), names | hooks)
            finally:
                signal.setitimer(signal.ITIMER_VIRTUAL, 0)
                sys.settrace(None)
        except SystemExit as stop:
            self.handles |= bool(stop.code)
            self.log += [f"exit {stop.code}"] if stop.code else []
        except BaseException as fault:
            self.failed(fault)

    def trace(self, frame, event, details):
        if frame.f_code.co_filename != PROGRAM:
            return None
        self.lines.add(frame.f_lineno)
        self.handles |= event == "exception" and details[0] not in (StopIteration, GeneratorExit)
        return self.trace

    def failed(self, fault):
        lines, step = [], fault.__traceback__
        while step:
            lines += [step.tb_lineno] if step.tb_frame.f_code.co_filename == PROGRAM else []
            step = step.tb_next
        meant = not lines or lines[-1] in raising_lines(self.code)
        self.crashed |= not meant or isinstance(fault, TooSlow | RecursionError | MemoryError)
        self.log.append(f"{type(fault).__name__}: {fault if lines else ''}")

    def note(self, value):
        if hasattr(value, "__next__"):
            value = ["iterator", *(item for _, item in zip(range(500), value, strict=False))]
        self.results.append(value)
        self.log.append(picture(value, {}))

    def keep(self, value):
        self.arguments.append((value, picture(value, {})))
        return value

    def variables(self):
        found = dict(vars(self.module))
        for name, value in list(found.items()):
            if isinstance(value, type) and value.__module__ == self.module.__name__:
                found |= {f"{name}.{member}": held for member, held in vars(value).items()}
        return {name: picture(held, {}) for name, held in found.items() if "__" not in name}

    def left(self):
        """What it did and left behind, and apart from that, what became of its arguments."""
        now = self.variables() if self.first else {}
        changed = {name: held for name, held in now.items() if held != self.first.get(name)}
        given = [value for value, _ in self.arguments]
        altered = [picture(value, {}) for value, old in self.arguments if picture(value, {}) != old]
        shared = [[result is one for one in given] for result in self.results]
        return [self.log, changed, picture(self.results, {}), shared], altered


def tester(run):
    """In place of `unittest.TestCase`. Its assertions note their values, and assert nothing."""

    class Tester:
        exception = Exception("nothing was raised")

        def __getattr__(self, name):
            if name.startswith("assertRaises") or name == "subTest":
                return self.raising
            return lambda *values, **_: [run.note(value) for value in values[:2]]

        def raising(self, _=None, call=None, *values, **__):
            if callable(call):
                with self:
                    run.note(call(*values))
            return self

        def __enter__(self):
            return self

        def __exit__(self, kind, fault, _):
            if isinstance(fault, Exception):
                run.failed(fault)
                self.exception = fault
            return isinstance(fault, Exception)

    return Tester


@functools.cache
def compiled(code, name):
    return compile(code, name, "exec")


@functools.cache
def raising_lines(code):
    """Those of `raise` and `assert`, and of a `try` whose handler raises again."""
    found = set()
    for node in ast.walk(ast.parse(code)):
        again = any(isinstance(one, ast.Raise) and not one.exc for one in ast.walk(node))
        if isinstance(node, ast.Raise | ast.Assert) or (isinstance(node, ast.Try) and again):
            found.update(range(node.lineno, node.end_lineno + 1))
    return found


def is_allowed(ours, theirs, tolerances):
    """Whether they differ only in what the assignment says does not count in printed text."""
    ((*log, printed, errors), *rest), altered = ours
    ((*other_log, other, other_errors), *other_rest), other_altered = theirs
    if (log, errors, rest, altered) != (other_log, other_errors, other_rest, other_altered):
        return False
    if not tolerances:
        return trimmed(printed) == trimmed(other)
    pairs = itertools.zip_longest(printed.split(), other.split(), fillvalue="")
    return all(one == two or is_close(one, two, *tolerances) for one, two in pairs)


def trimmed(printed):
    return [line.rstrip() for line in printed.rstrip().split("\n")]


def is_close(one, other, absolute, relative):
    try:
        return math.isclose(float(one), float(other), rel_tol=relative, abs_tol=absolute)
    except ValueError:
        return False


def compare(task):
    found = [{} for _ in task["after"]]
    usual, compared, slow = set(), 0, 0
    for given in task["inputs"]:  # the valid ones come first
        before = Run(task["before"], task, given, traced=True)
        if (slow := slow + ("TooSlow: " in before.log)) > 20:
            break
        if before.crashed:
            continue
        usual |= set() if given["bad"] else before.lines
        meant = before.handles or not before.lines <= usual
        kind = "valid" if not given["bad"] else "handled" if meant else "survived"
        ours, compared = before.left(), compared + 1
        for code, kinds in zip(task["after"], found, strict=True):
            if "valid" in kinds or kind in kinds:
                continue
            theirs = Run(code, task, given, traced=False).left()
            if ours != theirs and Run(task["before"], task, given, traced=False).left() == ours:
                shown = {"input": given, "before": repr(ours)[:500], "after": repr(theirs)[:500]}
                allowed = is_allowed(ours, theirs, task["tolerances"])
                kinds.setdefault("allowed" if allowed else kind, shown)
    return {"compared": compared, "found": found}


if __name__ == "__main__":
    signal.signal(signal.SIGVTALRM, too_slow)
    print(json.dumps(compare(json.load(sys.stdin))))
