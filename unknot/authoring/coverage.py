"""What an assignment's tests leave out of a program, as an instructor is told it."""

import ast
from collections.abc import Sequence, Set
from dataclasses import replace

from unknot.course.assignment import Assignment
from unknot.gate.behaviour.coverage import Coverage, Gap
from unknot.gate.behaviour.probing import code_marks
from unknot.gate.behaviour.runs import Trial, outcomes
from unknot.program.interface import is_main_guard
from unknot.sandbox.sandbox import Sandbox

_NO_LIMIT = 10**15  # on steps: a real test may loop for longer than a generated input


def marks_of(
    coverage: Coverage, sandbox: Sandbox, assignment: Assignment, trials: Sequence[Trial]
) -> set[str]:
    with sandbox.session(coverage.probed, assignment) as session:
        whole = [replace(trial, steps=_NO_LIMIT) for trial in trials]
        runs = outcomes(session, whole, 5 * session.limits.cpu)
        return {mark for run in runs for mark in code_marks(run.marks)}


def uncovered(coverage: Coverage, reached: Set[str]) -> list[Gap]:
    """Lines that never run, and branches' conditions. Nothing is said of one that guards a gap."""
    gaps, model = coverage.gaps(reached), coverage.model
    guarded = {model.parent[gap.nodes[0]] for gap in gaps if not gap.expression}

    def is_told(gap: Gap) -> bool:
        if not gap.expression:
            return True
        statement = model.around(gap.nodes[0], ast.stmt)
        is_branch = gap.never is not None and coverage.decides_a_branch(gap.nodes[0])
        return is_branch and statement not in guarded and not is_main_guard(statement)

    return list(filter(is_told, gaps))
