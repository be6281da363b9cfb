"""Runs hundreds of versions in one fork of one jail. The judge would start a jail for each."""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import NamedTuple

from pydantic import TypeAdapter, ValidationError

from unknot.course.assignment import Assignment, Kind
from unknot.course.imports import modules_for
from unknot.sandbox.sandbox import Sandbox, Session

STALLED = "Stalled"
"""It ran out of steps or of time."""
STEPS = 2000
"""The lines that a version may run on one input, unless the input is known to need more."""

_IMPORT = re.compile(r"^(?:import|from) +([\w.]+)", re.MULTILINE)
_BATCH = 400
_MOST_LOST_FORKS = 8
_SECONDS, _SECONDS_A_STEP = 0.1, 2e-6


@dataclass(frozen=True)
class Probe:
    """A test, or a generated input with the answer that right programs give."""

    kind: Kind
    given: str
    expected: str = ""
    steps: int = STEPS
    visible: bool = False
    """A test that students see. Only from those may text be taken into a patch."""
    may_be_long: bool = False
    """No right program says how many steps it takes, so a stall on it proves nothing."""


class ProbeResult(NamedTuple):
    error: str
    output: str
    steps: int
    last_row: int
    rows: tuple[int, ...]


_RESULTS = TypeAdapter(list[tuple[str, str, int, int, tuple[int, ...]]])
_LOST = ProbeResult(STALLED, "", 0, 0, ())


class VersionRunner:
    """For one thread and one student: its jail ends with the repair."""

    def __init__(self, session: Session, assignment: Assignment) -> None:
        self._session, self._assignment = session, assignment

    def run(
        self, versions: Sequence[str], probes: Sequence[Probe], cover: bool = False
    ) -> list[list[ProbeResult]]:
        """A result for each version and probe. Without `cover`, an error stands for the rest."""
        found: list[list[ProbeResult]] = []
        lost = 0
        while len(found) < len(versions) and lost < _MOST_LOST_FORKS and probes:
            batch = versions[len(found) : len(found) + _BATCH]
            results, is_to_blame = self._fork(batch, probes, cover)
            found += results
            if len(results) < len(batch) and (is_to_blame or not results):
                found.append([_LOST])
                lost += 1
        found += [[_LOST]] * (len(versions) - len(found))
        return [(each + each[-1:] * len(probes))[: len(probes)] for each in found]

    def _fork(
        self, versions: Sequence[str], probes: Sequence[Probe], cover: bool
    ) -> tuple[list[list[ProbeResult]], bool]:
        """The results so far, and whether it was the next version that ended the fork."""
        order = {
            "versions": versions,
            "inputs": [
                (p.kind is Kind.CALL, p.given, p.steps, 2 * len(p.expected) + 1000) for p in probes
            ],
            "prelude": self._assignment.prelude,
            "module": self._assignment.settings.module,
            "imports": sorted(set(_IMPORT.findall(versions[0] + "\n" + versions[-1]))),
            "seconds": _SECONDS + _SECONDS_A_STEP * sum(probe.steps for probe in probes),
            "cover": cover,
            "prompts": self._assignment.settings.prompts,
        }
        run = self._session.run("input", json.dumps(order).encode())
        results = []
        with suppress(ValidationError):
            for line in run.stdout.splitlines()[: len(versions)]:
                results.append(
                    list(map(ProbeResult._make, _RESULTS.validate_json(line))) or [_LOST]
                )
        limits = self._session.limits
        return results, run.cpu < limits.cpu and len(run.stdout) < limits.output


@contextmanager
def open_runner(sandbox: Sandbox, assignment: Assignment, code: str) -> Iterator[VersionRunner]:
    """For versions of `code`. They get the private files, since no output of theirs is shown."""
    modules = modules_for(f"{code}\n{assignment.reference}", assignment)
    files = {file.path: replace(file, private=False) for file in (*assignment.files, *modules)}
    whole = replace(assignment, prelude="", files=tuple(files.values()))
    with sandbox.session(_program(), whole) as session:
        yield VersionRunner(session, assignment)


@cache
def _program() -> str:
    return Path(__file__).with_name("inside.py").read_text("utf-8")
