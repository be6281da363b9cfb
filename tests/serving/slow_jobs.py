"""Jobs that would outlast the time-out of any test, so that no test needs a clock."""

import time
from contextlib import suppress

import psutil


def _branches(name):
    body = "".join(f"    if n == {n}:\n        {name} += {n}\n" for n in range(20_000))
    return f"def f(n, {name}):\n{body}"


HUGE_EXPLAIN = {"kind": "explain", "before": _branches("a"), "after": _branches("b")}
SLEEPER = "import time\ndef f(n):\n    time.sleep(6)\n    return n\n"
SLEEPING = {
    "kind": "judge",
    "code": SLEEPER,
    "tests": [{"call": f"f({n})", "output": str(n)} for n in range(1000)],
}


def wait_until(condition):
    while True:
        with suppress(psutil.NoSuchProcess):
            if found := condition():
                return found
        time.sleep(0.05)


def has_ended(process):
    return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE
