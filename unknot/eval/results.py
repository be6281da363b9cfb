"""What a run covers, and its result for each program under each condition."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter

from unknot.core.cache import digest
from unknot.eval.programs import ListedProgram
from unknot.eval.scoring import Measures, ScoredSamples
from unknot.eval.store import RunStore
from unknot.eval.tasks import (
    ANSWER,
    FEW_SHOT,
    FIRST_ROUND,
    LENDERS,
    REPAIR,
    SCREEN,
    Condition,
    EvalStage,
)

Row = dict[str, Any]
_SCORED = TypeAdapter(ScoredSamples)


@dataclass
class PlannedAssignment:
    tests: str
    """The digest of the assignment without its examples."""
    examples: Sequence[str]
    classmates: str = ""
    """The digest of the programs that answers may draw on, if there are any."""
    authors: Sequence[str] = ()
    """Who wrote those programs."""


@dataclass
class RunPlan:
    """Stored with the run, so that its report can be written again without the course."""

    root: str
    repair: bool
    n: int
    manifest: dict[str, Any]
    judging: str
    prompts_show_classmates: bool
    assignments: dict[str, PlannedAssignment]
    screened: list[ListedProgram]
    skipped: dict[str, str]
    programs: list[ListedProgram] = field(default_factory=list)
    """Those of `screened` that are evaluated."""
    conditions: list[Condition] = field(default_factory=list)
    """Those with raw samples."""

    @property
    def final(self) -> Condition:
        """The condition whose results are what a student would get."""
        return REPAIR if self.repair else ANSWER

    def examples(self, name: str, condition: Condition) -> tuple[str, ...]:
        if condition.stage in (EvalStage.SCREEN, EvalStage.ZERO_SHOT, EvalStage.REPAIR):
            return ()
        return (condition.example,) if condition.example else tuple(self.assignments[name].examples)

    def key(self, program: ListedProgram, condition: Condition) -> str:
        """A digest of all that the result depends on.

        So after an edit to a program, a test or Unknot itself, a stale result is never found.
        """
        assignment = self.assignments[program.assignment]
        given = [assignment.tests, self.examples(program.assignment, condition), program.digest]
        if condition == self.final and assignment.classmates:
            given.append(assignment.classmates)
        if condition == REPAIR:  # it draws on every classmate but the author
            given.append(program.author)
        return f"{condition.stage}/{digest(self.judging, given)}"


@dataclass(frozen=True)
class RunResults:
    plan: RunPlan
    store: RunStore

    def is_done(self, program: ListedProgram) -> bool:
        return self.store.done(self.plan.key(program, self.plan.final))

    def row(self, program: ListedProgram, condition: Condition) -> Row | None:
        return self.store.row(self.plan.key(program, condition))

    def original(self, program: ListedProgram) -> Measures | None:
        """None unless the program is accepted."""
        row = self.row(program, SCREEN)
        return Measures(**row["measures"]) if row and row["measures"] else None

    def scored(
        self, condition: Condition, programs: Sequence[ListedProgram] | None = None
    ) -> Iterator[tuple[ListedProgram, Measures, ScoredSamples]]:
        for program in self.plan.programs if programs is None else programs:
            if (row := self.row(program, condition)) and (original := self.original(program)):
                yield program, original, _SCORED.validate_python(row)

    def answers(self) -> Iterator[tuple[ListedProgram, Row]]:
        for program in self.plan.programs:
            if row := self.row(program, self.plan.final):
                yield program, row

    def line(self, program: ListedProgram, answer: Row) -> Row:
        """The program's line of `results.jsonl`."""
        plan = self.plan
        file = program.name if plan.repair else str(Path(plan.root, program.name))
        line: Row = {"file": file, "program": program.name, "assignment": program.assignment}
        line |= {"sha256": program.digest} | answer
        line.pop(LENDERS, None)
        if plan.repair:
            return line
        prompt, raw = FEW_SHOT if FEW_SHOT in plan.conditions else FIRST_ROUND, None
        for _, _, drawn in self.scored(prompt, [program]):
            passed = len(drawn.passing)
            raw = {"n": len(drawn.samples), "passed": passed, "rewrites": drawn.rewrites}
        return line | {"raw": raw}

    def errors(self) -> Iterator[tuple[str, str]]:
        plan = self.plan
        for condition in (SCREEN, *plan.conditions, plan.final):
            for program in plan.screened if condition is SCREEN else plan.programs:
                outcome = self.store.outcome(plan.key(program, condition))
                if outcome and outcome.error:
                    yield program.name, f"error in {condition}: {outcome.error}"

    def left_out(self) -> list[tuple[str, str]]:
        return [*self.plan.skipped.items(), *self.errors()]
