"""Repairs each failing program without its author's other attempts, and keeps the answers."""

import json
import time
from collections.abc import Iterator
from dataclasses import asdict
from functools import cache
from itertools import groupby
from pathlib import Path
from typing import Any

from unknot.core.cache import digest
from unknot.core.errors import InputError
from unknot.core.parallel import in_order
from unknot.core.settings import Settings
from unknot.core.source import Source
from unknot.course.assignment import Assignment
from unknot.course.folder import load_assignment
from unknot.eval.exports import RESULTS, check_unused
from unknot.eval.options import Options
from unknot.eval.programs import Course, Program, read_course
from unknot.eval.repairs.report import Row, Summary, summarise, write_report
from unknot.eval.repairs.trees import relative_patch_size
from unknot.eval.store import open_store
from unknot.eval.tasks import Outcome
from unknot.loop.runtime import Runtime
from unknot.loop.sampling import Progress
from unknot.peers import Classmates, classmates_for
from unknot.repair.pipeline import programs_in_flight, repair
from unknot.repair.text.outline import syntax_error

_NO_BUDGET = 1e9


def evaluate_repairs(
    options: Options, settings: Settings, progress: Progress = lambda _: None
) -> Summary:
    """Does what `options.output` still lacks, then writes the results and the report there."""
    if options.protocol or options.rescore or options.ray or len(options.engine_urls) > 1:
        raise InputError("--repair takes no --protocol, --rescore, --ray or second --engine-url")
    settings = _for_batches(settings, options)
    course = read_course(options.course, options.only)
    check_unused(options.output)
    with open_store(options.output) as store, Runtime(settings) as runtime:
        store.begin(_terms(settings, options))
        for other in options.merge:
            store.merge(other)
        repairer = Repairer(course, runtime)
        programs = list(repairer.failing(options, progress))
        left = [program for program in programs if not store.done(repairer.key(program))]
        for done, row in enumerate(in_order(repairer.row, left, programs_in_flight(runtime))):
            store.put(repairer.key(left[done]), left[done].digest, Outcome(row))
            progress(f"repairing, {done + 1} of {len(left)} done")
        outcomes = (store.outcome(repairer.key(program)) for program in programs)
        rows = [outcome.row for outcome in outcomes if outcome and outcome.row]
        lines = (json.dumps(row) + "\n" for row in rows)
        (options.output / RESULTS).write_text("".join(lines), "utf-8")
        write_report(options.output, course, rows, store.terms())
    return summarise(rows)


class Repairer:
    """Safe to share between threads."""

    def __init__(self, course: Course, runtime: Runtime) -> None:
        self._course, self._runtime = course, runtime
        self.setting = cache(self._setting)

    def failing(self, options: Options, progress: Progress) -> Iterator[Program]:
        """A sample is the first failing programs in a seeded order, so a larger one holds it."""
        seed, course = self._runtime.settings.repair.seed, self._course
        for name, group in groupby(course.programs, lambda program: program.assignment):
            progress(f"running the tests of {name}")
            programs, found = list(group), list[Program]()
            if options.sample:
                programs.sort(key=lambda program: digest(seed, program.name))
            judge = self._runtime.judge_for(self.setting(name)[0])
            for program in programs:
                if len(found) == options.sample:
                    break
                is_ours = options.sample or options.shard.holds(program.digest)
                if is_ours and not judge.judge(course.source(program).code).accepted:
                    found.append(program)
            yield from (program for program in found if options.shard.holds(program.digest))

    def key(self, program: Program) -> str:
        assignment, classmates = self.setting(program.assignment)
        return "repair " + digest(
            program.name, program.digest, assignment.digest, classmates.digest
        )

    def row(self, program: Program) -> Row:
        assignment, classmates = self.setting(program.assignment)
        source, others = self._course.source(program), classmates.without(_author(program))
        started = time.monotonic()
        answer = repair(source, assignment, self._runtime, classmates=others)
        seconds, after = time.monotonic() - started, Source(answer.code or "", limit=1 << 30).code
        return {
            "file": program.name,
            "assignment": program.assignment,
            **asdict(answer),
            "compiles": not syntax_error(after),
            "relative_patch_size": relative_patch_size(source.code, after),
            "seconds": round(seconds, 3),
        }

    def _setting(self, name: str) -> tuple[Assignment, Classmates]:
        assignment = load_assignment(self._course.folders[name])
        return assignment, classmates_for(assignment, self._runtime.settings.peers)


def _author(program: Program) -> list[str]:
    parts = Path(program.name).parts
    return [parts[at + 1] for at in range(len(parts) - 1) if parts[at].lower() == "submissions"]


def _for_batches(settings: Settings, options: Options) -> Settings:
    """The time budget is lifted, or answers would depend on the machine's load."""
    lifted = (
        {} if "time_budget" in settings.repair.model_fields_set else {"time_budget": _NO_BUDGET}
    )
    engine = settings.engine.model_copy(
        update=dict(zip(["url"], options.engine_urls, strict=False))
    )
    repair_settings = settings.repair.model_copy(update=lifted)
    return settings.model_copy(update={"repair": repair_settings, "engine": engine})


def _terms(settings: Settings, options: Options) -> dict[str, Any]:
    own = settings.repair.model_dump(mode="json") | {"sources": sorted(settings.repair.sources)}
    engine = settings.engine.model_dump(mode="json", include={"model", "adapter"})
    return (
        own
        | {"task": "repair", "sample": options.sample}
        | (engine if "model" in own["sources"] else {})
    )
