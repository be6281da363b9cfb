"""Measures the behaviour gate against a check that shares no code with it.

    python -m benchmarks behaviour mutants COURSE PROGRAMS OUT.jsonl [SEED]
    python -m benchmarks behaviour suggestions COURSE OUT.jsonl RESULTS.jsonl...   (from `rules -o`)
    python -m benchmarks behaviour cost COURSE PROGRAMS [OTHER_CHECKOUT]

A stopped run goes on from OUT. `support/second_check.py` says how the truth is established.
"""

import json
import os
import random
import re
import statistics
import subprocess
import sys
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice, pairwise
from pathlib import Path

from benchmarks.support import saved_rows
from benchmarks.support.arguments import parser_for
from benchmarks.support.mutants import RARE
from benchmarks.support.mutants import mutants as mutants_of
from benchmarks.support.programs import chosen_programs
from benchmarks.support.second_check import differences
from unknot.core.errors import SourceError
from unknot.core.settings import load_settings
from unknot.core.source import Source, lines
from unknot.course.assignment import Assignment, Case, Kind
from unknot.course.folder import assignment_folders, load_assignment, submissions
from unknot.gate.behaviour.baseline import Baseline
from unknot.loop.runtime import Runtime

TRIED, KEPT = 16, 5
REAL = ("valid", "handled")
TEN_CANDIDATES = """
import sys, time
from pathlib import Path
from unknot.core.settings import load_settings
from unknot.core.source import Source
from unknot.course.folder import load_assignment
from unknot.gate.checks import SameBehaviour
from unknot.loop.runtime import Runtime
with Runtime(load_settings(cache_size=0)) as runtime:
    judge = runtime.judge_for(load_assignment(Path(sys.argv[1])))
    code = Source.read(Path(sys.argv[2])).code
    started = time.perf_counter()
    SameBehaviour(judge, code)([code] * 10)
    print(time.perf_counter() - started)
"""


def retested(assignment: Assignment, turn: int) -> tuple[str, Assignment]:
    """Tests that are calls are written as each of the other kinds in turn."""
    tests, module = assignment.tests, assignment.settings.module
    if tests[0].kind is not Kind.CALL or turn % 4 == 0:
        return tests[0].kind.value, assignment
    checks = [f"assert {test.given.strip()} == {test.expected.strip()}\n" for test in tests]
    if turn % 4 == 1:
        shown = [f">>> {t.given.strip()} == {t.expected.strip()}\nTrue\n" for t in tests]
        return "doctest", replace(assignment, tests=(Case("1", Kind.DOCTEST, "".join(shown), ""),))
    if turn % 4 == 2:
        snippets = (Case(str(n), Kind.SNIPPET, check, "") for n, check in enumerate(checks))
        return "snippet", replace(assignment, tests=tuple(snippets))
    text = f"from {module} import *\n"
    text += "".join(f"def test_{n}():\n    {check}" for n, check in enumerate(checks))
    case = Case("test_it.py", Kind.SUITE, text, "", path="test_it.py")
    return "pytest", replace(assignment, tests=(case,))


def programs_to_mutate(course: Path, count: int, seed: int) -> list[tuple[Path, Path]]:
    """Half are those with a handler, a `raise`, a copy or state, of each kind in turn."""
    files = [(one, file) for one in assignment_folders(course) for file in submissions(one)]
    random.Random(seed).shuffle(files)
    with_rare: dict[str, list[tuple[Path, Path]]] = {kind: [] for kind in RARE}
    for folder, file in files:
        try:
            kinds = {kind for kind, _ in mutants_of(Source.read(file).code)}
        except (SyntaxError, SourceError):
            continue
        for kind in kinds.intersection(RARE):
            with_rare[kind].append((folder, file))
    rare = [each for found in with_rare.values() for each in found[: count // 2 // len(RARE)]]
    return list(dict.fromkeys([*rare, *files]))[:count]


def mutant_rows(runtime: Runtime, assignment: Assignment, code: str, turn: int) -> Iterator[dict]:
    tests, tested = retested(assignment, turn)
    short = replace(tested, settings=tested.settings.model_copy(update={"time_limit": 0.2}))
    judge = runtime.judge_for(short)
    if not judge.screen(code).accepted:
        return
    random.Random(turn).shuffle(found := mutants_of(code))
    found.sort(key=lambda mutant: mutant[0] not in RARE)
    written = ((kind, write()) for kind, write in found[:TRIED])
    passing = list(islice((m for m in written if judge.screen(m[1]).accepted), KEPT))
    truths = passing and differences(runtime.sandbox, assignment, code, [m[1] for m in passing])
    wrong = [pair for pair in zip(passing, truths or (), strict=False) if pair[1].keys() & REAL]
    if not wrong:
        return
    baseline = Baseline(runtime.sandbox, tested, code)
    for (kind, mutant), truth in wrong:
        evidence = baseline.check(mutant)
        gate = "accepted" if evidence.same else "refused" if evidence.unreached else "caught"
        yield {"kind": kind, "tests": tests, "gate": gate, "truth": truth, "code": mutant}


def mutants(runtime: Runtime, course: str, count: str, out: str, seed: str = "0") -> None:
    done = {row["file"] for row in saved_rows.read(Path(out))}
    for turn, (folder, file) in enumerate(programs_to_mutate(Path(course), int(count), int(seed))):
        if str(file) not in done:
            rows = mutant_rows(runtime, load_assignment(folder), Source.read(file).code, turn)
            saved_rows.append(Path(out), {"file": str(file), "mutants": list(rows)})
    every = [mutant for row in saved_rows.read(Path(out)) for mutant in row["mutants"]]
    wrong = [mutant for mutant in every if mutant["truth"].keys() & REAL]
    for group in ("kind", "tests"):
        for name in sorted({mutant[group] for mutant in wrong}):
            print(name, dict(Counter(m["gate"] for m in wrong if m[group] == name)))
    print(len(wrong), "that differ:", dict(Counter(mutant["gate"] for mutant in wrong)))


def patched(code: str, diff: str) -> str:
    old, new, at = lines(code), [], 0
    for line in lines(diff)[2:]:
        if start := re.match(r"@@ -(\d+)", line):
            new, at = [*new, *old[at : int(start[1]) - 1]], int(start[1]) - 1
        elif line[0] in " +-":
            new += [line[1:]] if line[0] != "-" else []
            at += line[0] != "+"
    return "".join(line.removesuffix("\n") + "\n" for line in [*new, *old[at:]])


def suggestions(runtime: Runtime, course: str, out: str, *results: str) -> None:
    """Each step is compared with the student's own program, and so is each tip."""
    done = {row["file"] for row in saved_rows.read(Path(out))}
    rows = [row for name in results for row in saved_rows.read(Path(name))]
    for folder in assignment_folders(Path(course)):
        assignment = load_assignment(folder)
        for row in rows:
            if folder.name not in Path(row["file"]).parts or row["file"] in done:
                continue
            codes = [Source(step["code"]).code for step in row["steps"]]
            codes += [patched(Source(row["code"]).code, tip["diff"]) for tip in row["tips"]]
            before = Source.read(Path(row["file"])).code
            found = differences(runtime.sandbox, assignment, before, codes) if codes else []
            names = [each["name"] for each in (*row["steps"], *row["tips"])]
            checked = list(zip(names, found, strict=True)) if found is not None else None
            saved_rows.append(Path(out), {"file": row["file"], "checked": checked})
    rows = saved_rows.read(Path(out))
    every = [found for row in rows for _, found in row["checked"] or ()]
    kinds = Counter(kind for found in every for kind in found)
    print(f"{len(every)} steps and tips; differences: {dict(kinds)}")
    print(f"{sum(row['checked'] is None for row in rows)} programs could not be checked")


def cost(runtime: Runtime, course: str, count: str, other: str = "") -> None:
    """The worst case: all ten candidates pass, so each runs on every input."""
    checkouts = [Path(__file__).parents[1], *([Path(other)] if other else [])]
    seconds: dict[Path, list[float]] = {checkout: [] for checkout in checkouts}
    for file, _, assignment in chosen_programs(runtime, Path(course), int(count)):
        for checkout in checkouts:
            command = [sys.executable, "-c", TEN_CANDIDATES, str(assignment.folder), str(file)]
            environment = os.environ | {"PYTHONPATH": str(checkout)}
            told = subprocess.check_output(command, cwd=checkout, env=environment, text=True)
            seconds[checkout].append(float(told))
    medians = {str(checkout): statistics.median(times) for checkout, times in seconds.items()}
    ratios = [round(ours / theirs, 2) for ours, theirs in pairwise(medians.values())]
    print(json.dumps({"median seconds for ten candidates": medians, "ratio": ratios}))


def main() -> None:
    measures = {each.__name__: each for each in (mutants, suggestions, cost)}
    parser = parser_for(__doc__)
    parser.add_argument("measure", choices=measures)
    parser.add_argument("arguments", nargs="+")
    given = parser.parse_args()
    with Runtime(load_settings(cache_size=0)) as runtime:
        measures[given.measure](runtime, *given.arguments)
