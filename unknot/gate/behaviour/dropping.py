"""A second look at a version that leaves out one case, with inputs that are aimed at that case."""

import ast
from dataclasses import dataclass, replace
from functools import partial
from typing import cast

from unknot.core.source import parse_fragment
from unknot.core.unparsing import unparse
from unknot.course.assignment import Assignment
from unknot.course.comparison import Comparison
from unknot.gate.behaviour import variations
from unknot.gate.behaviour.baseline import Baseline
from unknot.gate.behaviour.coverage import Coverage
from unknot.gate.behaviour.runs import Outcome, Trial
from unknot.gate.behaviour.thorough import ThoroughExplorer
from unknot.program.flow import jumps
from unknot.program.model import ProgramModel
from unknot.program.nodes import FUNCTIONS, nodes_of, preamble
from unknot.program.spans import Span, has_elif
from unknot.sandbox.sandbox import Sandbox, Session

_ROUNDS, _VARIED = 3, 200
_NOTE = """
def __note__(value):
    import re, sys
    seen = [getattr(each, "__dict__", each) for each in (value if type(value) is list else [value])]
    print(hash(re.sub(" at 0x[0-9a-f]+", "", repr(seen))), file=sys.stderr)
    return value
"""


@dataclass(frozen=True)
class DroppedCase:
    """The inputs on which a test has this outcome. Only they can tell the two versions apart."""

    test: Span
    outcome: bool


def is_covered(sandbox: Sandbox, assignment: Assignment, code: str, case: DroppedCase) -> bool:
    """Whether the case ran, on both sides of each boundary, and never mattered where it stands.

    The variables that its statement sets, and the results of its function, must be the same
    without it. A difference there may reach the output only on inputs that are hard to find.
    """
    tree, test = _watched(code, case.test)
    site, before = [*ast.walk(tree)].index(test), unparse(tree)
    explorer = partial(_CaseExplorer, site, case.outcome)
    baseline = Baseline(sandbox, _strict(assignment), before, explorer=explorer)
    coverage, runs = baseline.explored.coverage, baseline.explored.runs.values()
    probed, marks = _node_at(coverage, site), [set(run.marks.split()) for run in runs]
    has_run = any(coverage.gives(probed, case.outcome, each) for each in marks)
    if not has_run or not coverage.meets_boundaries(probed, set().union(*marks)):
        return False
    evidence = baseline.check(unparse(_Forced(test, not case.outcome).visit(tree)))
    return (evidence.same or bool(evidence.unreached)) and not evidence.notes


def _strict(assignment: Assignment) -> Assignment:
    """The student wrote code for the case. So it counts where the reference fails on it, and so
    does a space or a digit that the tests would let pass."""
    exact = Comparison.model_validate({"compare": "exact"})
    settings = assignment.settings.model_copy(update=vars(exact))
    return replace(assignment, reference="", settings=settings)


def _watched(code: str, place: Span) -> tuple[ast.Module, ast.expr]:
    """The program, writing a digest of those values to standard error, and the test in it."""
    model = ProgramModel(code)
    test = next(x for x in model.parent if isinstance(x, ast.expr) and model.spans.of(x) == place)
    statement = cast(ast.stmt, model.around(test, ast.stmt))
    while has_elif(up := model.parent[statement]) and statement in vars(up)["orelse"]:
        statement = cast(ast.stmt, up)
    if not jumps([statement], ast.Return, ast.Break, ast.Continue):
        given = {each.arg for each in nodes_of(model.around(test, *FUNCTIONS), ast.arg)}
        changed = model.changed(statement)
        kept = (name for name in changed if name in given or model.used_after([name], statement))
        values = ", ".join(f"locals().get({name!r})" for name in sorted(kept))
        block = model.block(statement)
        block.insert(block.index(statement) + 1, parse_fragment(f"__note__([{values}])").body[0])
    for end in nodes_of(model.around(test, *FUNCTIONS), ast.Return):
        end.value = end.value and ast.Call(ast.Name("__note__", ast.Load()), [end.value], [])
    model.tree.body.insert(len(preamble(model.tree)), parse_fragment(_NOTE).body[0])
    return model.tree, test


def _node_at(coverage: Coverage, site: int) -> ast.expr:
    return cast(ast.expr, [*ast.walk(coverage.model.tree)][site])


@dataclass
class _Forced(ast.NodeTransformer):
    test: ast.expr
    outcome: bool

    def visit(self, node: ast.AST) -> ast.AST:
        return ast.Constant(self.outcome) if node is self.test else self.generic_visit(node)


class _CaseExplorer(ThoroughExplorer):
    seed = 1

    def __init__(
        self,
        site: int,
        outcome: bool,
        sandbox: Sandbox,
        session: Session,
        seeds: list[Trial],
        coverage: Coverage,
    ) -> None:
        super().__init__(sandbox, session, seeds, coverage)
        self._test, self._outcome = _node_at(coverage, site), outcome

    def _vary(self) -> None:
        super()._vary()
        for _ in range(_ROUNDS):
            starts = [t for t, run in self._runs.items() if self._steers(t) and self._is_in(run)]
            chosen = self._rng.choices(starts, k=_VARIED) if starts else ()
            trials = [variations.varied(trial, self._rng) for trial in chosen]
            self._sort(run for run in self._run(trials) if self._is_in(run[1]))

    def _is_meant(self, trial: Trial, outcome: Outcome) -> bool:
        return self._is_in(outcome) or super()._is_meant(trial, outcome)

    def _is_in(self, run: Outcome) -> bool:
        return self._coverage.gives(self._test, self._outcome, set(run.marks.split()))
