"""What is wrong with an assignment, before students meet it."""

from dataclasses import dataclass
from pathlib import Path

from unknot.authoring.check_rules import check_rules
from unknot.authoring.check_runs import Runs
from unknot.authoring.check_tests import check_tests
from unknot.authoring.findings import Flaw, Severity, error, warning
from unknot.authoring.surveying import package_problem
from unknot.core.errors import InputError
from unknot.course.folder import load_assignment
from unknot.course.listing import entries
from unknot.course.suites import functions
from unknot.loop.runtime import Runtime
from unknot.peers.consent import opt_out_problem
from unknot.refactor.prompts import request_for
from unknot.sandbox.advice import PACKAGES_CURE


@dataclass(frozen=True)
class Review:
    ok: bool
    """No finding is an error."""
    tests: int
    findings: tuple[Flaw, ...]


def check(folder: Path, runtime: Runtime) -> Review:
    """Errors come first. Raises `InputError` only if `folder` itself cannot be read."""
    entries(folder)
    tests, found = 0, list[Flaw]()
    try:
        assignment = runtime.judge_for(load_assignment(folder)).assignment
        tests = sum(
            len(functions(test.given)) or 1 if test.path else 1 for test in assignment.tests
        )
        cure = "If it is meant to be run, see docs/tests.md."
        found += (warning("not-run", f"Not run: {each}.", cure) for each in assignment.left_out)
        if problem := package_problem(runtime, assignment):
            found.append(error("missing-package", problem, PACKAGES_CURE))
        found += check_rules(assignment)
        found += check_tests(assignment, runtime.settings.sandbox)
        request_for("", runtime.settings.refactor, assignment)  # examples.toml may name any
        if unread := opt_out_problem(folder.resolve().parent):
            found.append(error("opt-out", unread, "Until then, no classmate's work is used."))
        found += Runs(assignment, runtime).check(folder)
    except InputError as fault:
        found.append(error("unusable", str(fault), "Mend this, and check again."))
    found.sort(key=lambda finding: finding.severity is not Severity.ERROR)
    return Review(all(each.severity is not Severity.ERROR for each in found), tests, tuple(found))
