"""Taking students out of a stored run, so that the rest of it can still be read and resumed."""

import csv
import json
from collections import defaultdict
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter

from unknot.core.cache import digest
from unknot.core.errors import InputError
from unknot.core.files import read_text
from unknot.core.limits import MIB
from unknot.eval import exports
from unknot.eval.choosing import ONE_SHOTS
from unknot.eval.manifest import judging_digest
from unknot.eval.programs import CourseListing, ListedProgram, read_course, without_paths_of
from unknot.eval.results import PlannedAssignment, RunPlan, RunResults
from unknot.eval.store import RunStore, holds_run, open_store
from unknot.eval.tasks import FEW_SHOT, FIRST_ROUND, LENDERS, SCREEN, ZERO_SHOT, WorkResult
from unknot.peers.consent import among

BORROWED = "its answer may have held the code of a deleted student; run again to replace it"
_PLANS = TypeAdapter(RunPlan)
_PROMPTS = (ZERO_SHOT, *ONE_SHOTS, FEW_SHOT, FIRST_ROUND)
# Of the scoring code that wrote every run without a plan. The keys of their results depend on it.
_FIRST_SCORING = "b5c251cc4e58613213ab2de189ae6d4ccdaebb497f291647b2f2bbefefe12591"


def forget_authors(
    run: Path, course: Path, authors: Collection[str], *, peers_folder: bool = False
) -> int:
    """Returns how many programs and answers went. Call it before their folders are deleted.

    A run with no stored plan does not say whether `peers.folder` was set, so the caller does.
    """
    if not holds_run(run):
        return 0
    listing = CourseListing(course)
    with suppress(InputError):
        listing = read_course(course, with_folders=True)
    with open_store(run) as store:
        stored = store.plan()
        plan = (
            _PLANS.validate_python(stored)
            if stored
            else _recover(run, store, listing, peers_folder)
        )
        results, listed = RunResults(plan, store), _names(plan)
        lent_to = _remove(plan, authors)
        borrowed = [each for each in plan.programs if each.assignment in lent_to]
        if not plan.prompts_show_classmates:
            borrowed = [each for each in borrowed if _borrows(results, each, authors)]
        plan.skipped |= {program.name: BORROWED for program in borrowed}
        keys = {plan.key(p, c) for p in plan.screened for c in (SCREEN, *_PROMPTS, plan.final)}
        keys -= {plan.key(program, plan.final) for program in borrowed}
        others = [p for p in (*plan.screened, *listing.programs) if not among([p.author], authors)]
        if plan.prompts_show_classmates:  # a sample can repeat a worked example
            others = [each for each in plan.screened if each.assignment not in lent_to]
        store.save_plan(asdict(plan))
        store.keep_only(keys, {program.digest for program in others})
        for draft in run.glob(".*.part"):  # left by a run that was killed
            draft.unlink()
        if any((run / name).exists() for name in (exports.MANIFEST, exports.REPORT)):
            exports.write_all(results, run)
        else:
            exports.write_results(results, run)
    return len(listed - _names(plan)) + len(borrowed)


def _names(plan: RunPlan) -> set[str]:
    return {*plan.skipped, *(program.name for program in plan.screened)}


def _remove(plan: RunPlan, authors: Collection[str]) -> set[str]:
    """Returns the assignments in which other students' answers could draw on their programs."""
    plan.screened = [each for each in plan.screened if not among([each.author], authors)]
    plan.programs = [each for each in plan.programs if not among([each.author], authors)]
    plan.skipped = without_paths_of(plan.skipped, authors)
    lent_to = set()
    for name, assignment in plan.assignments.items():
        if gone := among(assignment.authors, authors):
            assignment.authors = [each for each in assignment.authors if each not in gone]
            lent_to.add(name)
    return lent_to


def _borrows(results: RunResults, program: ListedProgram, authors: Collection[str]) -> bool:
    """If the answer does not say which classmates helped, any classmate's step counts.

    An answer that stays loses the reasons why classmates' code was rejected, which can quote it.
    """
    key = results.plan.key(program, results.plan.final)
    if not ((stored := results.store.outcome(key)) and (row := stored.row)):
        return False
    for candidate in row.get("candidates", ()):
        if candidate["source"] == "peers":
            candidate["detail"] = ""
    results.store.put(key, program.digest, stored)
    if LENDERS in row:
        return bool(among(row[LENDERS], authors))
    return any(each["source"] == "peers" for each in (row, *row.get("steps", ())))


def _recover(run: Path, store: RunStore, course: CourseListing, peers_folder: bool) -> RunPlan:
    """The plan of a run that stored none, from its exports."""
    terms, rows = store.terms(), _whole_lines(run / exports.RESULTS)
    repair, sources = terms.get("task") == "repair", terms.get("sources", ())
    made_under: dict[str, Any] = {"version": 1, "run": {}, "shard": {"index": 0, "count": 1}}
    assignments: dict[str, PlannedAssignment] = defaultdict(lambda: PlannedAssignment("", ()))
    skipped = dict(course.skipped)
    if (run / exports.MANIFEST).exists():
        made_under = json.loads(read_text(run / exports.MANIFEST, 64 * MIB))
        for name, each in made_under.pop("assignments").items():
            assignments[name] = PlannedAssignment(each["tests_sha256"], each["examples"])
    with suppress(OSError), (run / exports.SKIPPED).open(encoding="utf-8-sig", newline="") as file:
        skipped = {row["program"]: row["reason"] for row in csv.DictReader(file)}
    programs = []
    for row in rows:
        name = row.get("program", row["file"])
        programs.append(
            ListedProgram(name, row["assignment"], row.get("sha256", digest(name)), _attempt(name))
        )
    for program in (*programs, *course.programs):
        assignment = assignments[program.assignment]
        assignment.authors = sorted({*assignment.authors, program.author})
    has_examples = "peers" in sources if repair else peers_folder
    plan = RunPlan(
        root=str(course.root),
        repair=repair,
        n=terms.get("n", 10),
        manifest=made_under,
        judging="",
        prompts_show_classmates="model" in sources and has_examples,
        assignments=dict(assignments),
        screened=programs,
        skipped=skipped,
        programs=programs,
    )
    for plan.judging in _possible_digests(made_under):
        if any(store.done(plan.key(program, SCREEN)) for program in programs):
            break
    plan.conditions = [c for c in _PROMPTS if any(store.done(plan.key(p, c)) for p in programs)]
    for program, row in zip(programs, rows, strict=True):
        if not store.outcome(key := plan.key(program, plan.final)):
            store.put(key, program.digest, WorkResult(row))
    return plan


def _possible_digests(made_under: dict[str, Any]) -> Iterator[str]:
    """The default time limit went into the keys as 10, and into the manifest as 10.0."""
    if sandbox := made_under.get("sandbox"):
        for limit in (sandbox["max_time_limit"], int(sandbox["max_time_limit"])):
            limits = {"sandbox": sandbox | {"max_time_limit": limit}}
            yield judging_digest(made_under | limits, _FIRST_SCORING)


def _attempt(name: str) -> str:
    """The folder of the attempt, for one module of several: `submissions/AUTHOR/ATTEMPT`."""
    parts = Path(name).parts
    at = [part.lower() for part in parts].index("submissions")
    return str(Path(*parts[: at + 3])) if len(parts) > at + 3 else ""


def _whole_lines(path: Path) -> list[dict[str, Any]]:
    """A kill may have cut the last one."""
    text = path.read_text("utf-8") if path.exists() else ""
    return [json.loads(line) for line in text.split("\n")[:-1]]
