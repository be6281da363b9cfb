"""Measures the behaviour gate against inputs written from the problems' statements.

python -m benchmarks behaviour gate COURSE PROGRAMS_A_PROBLEM [SEED]
python -m benchmarks behaviour cost COURSE PROGRAMS
python -m benchmarks behaviour suggestions COURSE RESULTS.jsonl...   (from `refactor --json`)
python -m benchmarks behaviour pairs PAIRS.jsonl
"""

import ast
import copy
import json
import random
import statistics
import time
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from pathlib import Path

from benchmarks.support.arguments import parser_for
from benchmarks.support.programs import chosen_programs
from benchmarks.support.valid_inputs import valid_inputs
from unknot.core.parallel import in_order
from unknot.core.settings import load_settings
from unknot.core.source import Source
from unknot.course.assignment import Assignment, Case, Kind
from unknot.course.folder import assignment_folders, load_assignment, submissions
from unknot.gate.behaviour.baseline import Baseline
from unknot.gate.behaviour.runs import STOPPED, Outcome, Trial, outcomes
from unknot.gate.verify import verify
from unknot.loop.runtime import Runtime
from unknot.sandbox.compare import same_output

INPUTS = 1000
MUTANTS_TRIED, MUTANTS_KEPT = 14, 4
SWAPS = {
    ast.Lt: [ast.LtE, ast.NotEq], ast.LtE: [ast.Lt, ast.Eq], ast.Gt: [ast.GtE, ast.NotEq],
    ast.GtE: [ast.Gt, ast.Eq], ast.Eq: [ast.LtE, ast.GtE], ast.NotEq: [ast.Lt, ast.Gt],
}  # fmt: skip


def mutations(node: ast.AST) -> Iterator[dict[str, object]]:
    """New values for one of the node's fields: the slips that tests most often miss."""
    if isinstance(node, ast.Compare):
        for at, op in enumerate(node.ops):
            for new in SWAPS.get(type(op), ()):
                yield {"ops": [*node.ops[:at], new(), *node.ops[at + 1 :]]}
    if isinstance(node, ast.Constant) and type(node.value) is int:
        yield from ({"value": node.value + step} for step in (1, -1))
    if isinstance(node, ast.BoolOp):
        yield {"op": ast.Or() if isinstance(node.op, ast.And) else ast.And()}
        yield from ({"values": [kept, kept]} for kept in node.values)
    if isinstance(node, ast.If):
        yield {"test": ast.Constant(False)}
    if isinstance(node, ast.Call) and getattr(node.func, "id", "") == "abs":
        yield {"func": ast.parse("(lambda x: x)", mode="eval").body}


def mutants(code: str, rng: random.Random) -> Iterator[str]:
    tree = ast.parse(code)
    options = [(at, new) for at, node in enumerate(ast.walk(tree)) for new in mutations(node)]
    for at, new in rng.sample(options, min(len(options), MUTANTS_TRIED)):
        changed = copy.deepcopy(tree)
        vars(list(ast.walk(changed))[at]).update(new)
        yield ast.unparse(changed)


class Truth:
    """Two programs differ if they do on a valid input that the first one handles."""

    def __init__(self, runtime: Runtime, assignment: Assignment) -> None:
        self.sandbox, self.assignment = runtime.sandbox, assignment
        kind = assignment.tests[0].kind
        self.trials = [Trial(kind, text) for text in valid_inputs(assignment.name, INPUTS)]
        self.runs = cache(lambda code: list(self._run(code)))

    def _run(self, code: str) -> Iterator[Outcome]:
        with self.sandbox.session(code, self.assignment) as session:
            for outcome in outcomes(session, self.trials, 0.5):
                yield outcome
                if outcome.error == STOPPED:
                    return

    def witness(self, before: str, after: str, both_ways: bool = False) -> str | None:
        for trial, old, new in zip(self.trials, self.runs(before), self._run(after), strict=False):
            changed = zip(old.mutations.split("\n"), new.mutations.split("\n"), strict=False)
            if old.error and not both_ways:
                continue
            if (
                (old.error, old.value) != (new.error, new.value)
                or not same_output(old.printed, new.printed, self.assignment.settings)
                or any(theirs and theirs != ours for ours, theirs in changed)
            ):
                return trial.text
        return None


def gate(runtime: Runtime, course: str, programs: str, seed: str = "0") -> None:
    counts: Counter[str] = Counter()
    for folder in assignment_folders(Path(course)):
        assignment = load_assignment(folder)
        judge, truth = runtime.judge_for(assignment), Truth(runtime, assignment)
        rng = random.Random(f"{seed} {folder.name}")
        codes = sorted({Source.read(file).code for file in submissions(folder)})
        rng.shuffle(codes)
        accepted = [code for code in codes[: 2 * int(programs) + 8] if judge.judge(code).accepted]
        quick = runtime.judge_for(with_short_limit(assignment))
        for at, code in enumerate(accepted[: int(programs)]):
            baseline = Baseline(runtime.sandbox, assignment, code)
            surviving = [m for m in mutants(code, rng) if quick.screen(m).accepted][:MUTANTS_KEPT]
            for mutant in surviving:
                if witness := truth.witness(code, mutant):
                    counts["mutants"] += 1
                    counts["caught"] += (caught := not baseline.check(mutant).same)
                    if not caught:
                        print(json.dumps([folder.name, "missed", witness, code, mutant]))
            other = accepted[(at + 1) % len(accepted)]
            if other != code and truth.witness(code, other, both_ways=True) is None:
                counts["pairs"] += 1
                counts["rejected"] += not (evidence := baseline.check(other)).same
                if evidence.counterexample:
                    print(json.dumps([folder.name, "rejected", vars(evidence.counterexample)]))
    print(f"caught {counts['caught']} of {counts['mutants']} mutants")
    print(f"rejected {counts['rejected']} of {counts['pairs']} pairs that agree")


def cost(runtime: Runtime, course: str, count: str) -> None:
    """The worst case: all ten candidates pass, so each runs on every input."""
    seconds = []
    for _, source, assignment in chosen_programs(runtime, Path(course), int(count)):
        started = time.perf_counter()
        baseline = Baseline(runtime.sandbox, assignment, source.code)
        list(in_order(baseline.check, [source.code] * 10, runtime.settings.sandbox.workers))
        seconds.append(time.perf_counter() - started)
    print(f"ten candidates: median {statistics.median(seconds):.2f} s of {len(seconds)} programs")


def with_short_limit(assignment: Assignment) -> Assignment:
    """Many mutants loop for ever."""
    return replace(assignment, settings=assignment.settings.model_copy(update={"time_limit": 0.2}))


def suggestions(runtime: Runtime, course: str, *results: str) -> None:
    rows = [json.loads(line) for name in results for line in Path(name).read_text().splitlines()]
    counts: Counter[bool] = Counter()
    for folder in assignment_folders(Path(course)):
        truth = Truth(runtime, load_assignment(folder))
        for row in rows:
            if row["status"] == "improved" and folder.name in Path(row["file"]).parts:
                before = Source.read(Path(course, row["file"])).code
                witness = truth.witness(before, Source(row["code"]).code)
                truth.runs.cache_clear()
                counts[witness is not None] += 1
                if witness is not None:
                    print(row["file"], repr(witness))
    print(f"{counts[True]} of {counts.total()} suggestions differ on a valid input")


def pairs(runtime: Runtime, file: str) -> None:
    for row in map(json.loads, Path(file).read_text().splitlines()):
        tests = tuple(
            Case(str(n), kind, test[kind.value], test["output"])
            for n, test in enumerate(row["tests"])
            for kind in Kind
            if kind.value in test
        )
        found = verify(row["before"], row["after"], runtime.judge_for(Assignment(tests)))
        print("right" if found.same == row["same"] else "WRONG", row["name"])


def main() -> None:
    measures = {each.__name__: each for each in (gate, cost, suggestions, pairs)}
    parser = parser_for(__doc__)
    parser.add_argument("measure", choices=measures)
    parser.add_argument("arguments", nargs="+")
    given = parser.parse_args()
    with Runtime(load_settings(cache_size=0)) as runtime:
        measures[given.measure](runtime, *given.arguments)
