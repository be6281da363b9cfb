"""Runs a file of check50 checks. Each starts from the files that its dependency left."""

from __future__ import annotations

import os
import sys

from . import scratch, suites

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def run(reporter: suites.Reporter, namespace: dict[str, Any]) -> None:
    check50: Any = __import__("check50")
    job = reporter.job
    check50.PATIENCE[0] = 2 * job["cpu"]
    sys.path.insert(0, check50.HOME)
    try:
        suites.load(job, namespace)
    except BaseException as fault:
        return reporter.fault("", fault)
    os.unlink(scratch.HOME + job["path"])
    reporter.tell("found", str(len(check50.CHECKS)))
    passed: dict[Any, tuple[dict[str, bytes], Any]] = {None: (_files(), None)}
    needed = {dependency for _, dependency in check50.CHECKS}
    for check, dependency in check50.CHECKS:
        reporter.start(check.__name__)
        if dependency not in passed:
            reporter.tell("skipped", check.__name__)
            continue
        files, state = passed[dependency]
        os.chdir(scratch.HOME)
        for name in _names():
            os.unlink(name)
        scratch.lay(files)
        try:
            state = check(*[state][: check.__code__.co_argcount])
        except BaseException as fault:
            reporter.fault(check.__name__, fault)
        else:
            passed[check] = _files() if check in needed else {}, state
            reporter.tell("passed", check.__name__)
        check50.end_programs()
    return None


def _names() -> list[str]:
    """Less the harness's own, which start with a dot."""
    found = []
    for folder, inner, names in os.walk(scratch.HOME):
        inner[:] = [name for name in inner if name[0] != "."]
        found += [os.path.join(folder, name) for name in names]
    return found


def _files() -> dict[str, bytes]:
    found = {}
    for name in _names():
        with open(name, "rb") as file:
            found[name.removeprefix(scratch.HOME)] = file.read()
    return found


suites.RUNNERS["check50"] = run
