"""Runs one test of any kind in a program's jail. No expected output goes with it."""

import marshal
import re
from dataclasses import dataclass, field
from functools import partial

from unknot.course.assignment import Assignment, Case, Kind
from unknot.course.comparison import Prompts
from unknot.course.stand_ins import private_files
from unknot.sandbox import suites
from unknot.sandbox.jail import ForkResult
from unknot.sandbox.sandbox import Session


@dataclass(frozen=True)
class CaseRun:
    """All but `run.exit_code`, `run.cpu` and `run.timed_out` is the program's own word."""

    run: ForkResult
    error: str = ""
    value: str = ""
    rows: list[list[str]] = field(default_factory=list)
    token: str = ""
    """Marks the rows that a test file's runner wrote."""

    @property
    def printed(self) -> str:
        return self.run.stdout.decode(errors="replace")

    def told(self, event: str) -> list[list[str]]:
        return [row[1:] for row in self.rows if row[0] == event]

    @property
    def written(self) -> dict[str, bytes]:
        return {name: text.encode("latin-1", "replace") for name, text in self.told("file")}


def is_secret(assignment: Assignment, test: Case) -> bool:
    """Whether the run that gives this test's verdict has anything hidden within reach."""
    may_be = assignment.private_files or any(file.private for file in test.files)
    return test.hidden or bool(may_be and private_files(assignment, test)[1])


def run_case(
    session: Session, test: Case, prompts: Prompts | None = None, private: bool = True
) -> CaseRun:
    """`prompts` overrides the assignment's setting. `private` adds its private files."""
    assignment = session.assignment
    beside = (*assignment.private_files, *test.files) if private else test.files
    run = partial(session.run, secret=private and is_secret(assignment, test))
    if not (prompts or test.args or beside or test.writes or test.stdin):
        if test.kind is Kind.INPUT:
            return _plain(run("input", test.given.encode()))
        if test.kind is Kind.CALL:
            return _plain(run("call", test.code.encode()))
    files = {file.path: file.data for file in beside}
    files.pop(assignment.program_path, None)
    job: dict[str, object] = {
        "kind": test.kind.value,
        "code": test.code,
        "stdin": test.given if test.kind is Kind.INPUT else test.stdin,
        "args": list(test.args),
        "files": files,
        "prompts": (prompts or assignment.settings.prompts).value,
        "writes": bool(test.writes),
    }
    if test.kind is Kind.SUITE:
        plan = suites.plan(session, test)
        job |= {"code": plan.job, "files": files | plan.files, "prompts": Prompts.SHOWN.value}
        return _reported(run("job", marshal.dumps(job), plan.cpu), plan.token)
    if test.kind is Kind.DOCTEST:
        job["code"] = _examples(test.given, assignment.settings.module)
    return _reported(run("job", marshal.dumps(job)))


def _plain(run: ForkResult) -> CaseRun:
    error, value = next(iter(run.records(2)), ("", ""))
    return CaseRun(run, error, value)


def _reported(run: ForkResult, token: str = "") -> CaseRun:
    rows = run.records(3)
    error, value = next((row[1:] for row in reversed(rows) if row[0] == "end"), ("", ""))
    return CaseRun(run, error, value, rows, token)


def _examples(text: str, module: str) -> dict[str, object]:
    """The examples' code, and how the program is run before them."""
    from unknot.course.consoles import read_console  # `doctest` is slow to import
    from unknot.course.doctests import examples

    sources, console = [example.source for example in examples(text)], read_console(text)
    imports = re.compile(rf"(import|from) +{re.escape(module)}\b")
    return {
        "sources": sources,
        "imports_it": any(map(imports.match, sources[:1])),
        "echoes_inside": not console or console.tool == "otter",
        "cells": dict(console.cells) if console else {},
        "until": console.at if console else "",
    }
