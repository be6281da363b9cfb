"""`unknot repair`."""

from dataclasses import asdict, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from unknot.cli import options
from unknot.cli.options import complain, option, say, say_json

if TYPE_CHECKING:
    from unknot.repair.results import Repair


def repair(
    files: options.Files,
    assignment: options.AssignmentFolder,
    level: Annotated[
        str, option("--level", "LEVEL", "How much to show: test, where, kind or patch (default).")
    ] = "patch",
    write: Annotated[
        bool, option("--write", None, "Save repairs over the files, and keep FILE.orig.")
    ] = False,
    allow_rewrite: Annotated[
        bool, option("--allow-rewrite", None, "Let --write save a repair that is mostly new code.")
    ] = False,
    simplify: Annotated[bool, option("--simplify", None, "Then refactor what passes.")] = False,
    as_json: options.AsJson = False,
    *,
    flags: options.ClassmateFlags,
) -> None:
    """Find the smallest change that makes failing programs pass, and give it as hints."""
    from unknot.cli.display import progress_line, save, show_refactoring
    from unknot.cli.files import for_each
    from unknot.core.errors import InputError
    from unknot.core.source import Source
    from unknot.course.folder import load_assignment
    from unknot.course.hints import HintLevel
    from unknot.course.submission import fitted
    from unknot.loop.runtime import Runtime
    from unknot.refactor.pipeline import refactor
    from unknot.repair import pipeline
    from unknot.repair.results import RepairStatus, up_to

    def work(file: Path) -> "tuple[Source, Repair]":
        source, own = Source.read(file), fitted(task, file)
        answer = pipeline.repair(source, own, runtime, None, lambda t: progress(f"{file}: {t}"))
        return source, up_to(answer, shown)

    def show(file: Path, result: "tuple[Source, Repair]") -> bool:
        source, answer = result
        passing = answer.code if answer.status is not RepairStatus.FAILED else None
        simpler = (
            refactor(Source(passing), fitted(task, file), runtime, None, progress)
            if simplify and passing
            else None
        )
        progress("")
        if as_json:
            say_json(
                answer,
                file=str(file),
                **({"simplified": simpler and asdict(simpler)} if simplify else {}),
            )
        else:
            say(_text(file, answer, offer=not simplify))
        if simpler and not as_json:
            show_refactoring(file, simpler)
        if write and passing and answer.status is RepairStatus.REPAIRED:
            if answer.rewrite and not allow_rewrite:
                complain(f"{file} is not saved, since this is a rewrite; add --allow-rewrite")
                return False
            save(file, source, passing)
        return answer.status is not RepairStatus.FAILED

    shown = options.choice(HintLevel, level, "level")
    if shown != HintLevel.PATCH and (write or simplify):
        raise InputError("--write and --simplify would show the patch, so they take no --level")
    settings = flags.settings(repair=flags.table("refactor"))
    task = load_assignment(assignment)
    with Runtime(settings) as runtime, progress_line() as progress:
        for_each(files, work, show, pipeline.programs_in_flight(runtime))


def _text(file: Path, answer: "Repair", offer: bool) -> str:
    from unknot.cli.reports import judgement_text
    from unknot.repair.results import RepairStatus
    from unknot.sandbox.judge import Judgement

    offered = ["Add --simplify to look for a simpler version."] if offer else []
    if answer.status is RepairStatus.ALREADY_PASSES:
        return "\n".join([f"{file}: it already passes the tests.", *offered])
    judgement = Judgement(answer.verdict, answer.message, answer.failure)
    judgement = replace(judgement, tests_run=answer.tests_run, left_out=answer.left_out)
    parts = [f"{file}: {judgement_text(judgement)}", ""]
    for hint in answer.hints:
        where = (
            f"Lines {hint.line}-{hint.end_line}"
            if hint.end_line > hint.line
            else f"Line {hint.line}"
        )
        parts.append(f"{where}: {hint.text}" if hint.text else where)
    if answer.diff:
        parts += ["", answer.diff.split("\n", 2)[-1]]
    is_shown = answer.status is RepairStatus.REPAIRED and answer.code is not None
    return "\n".join([*parts, _outcome(answer), *answer.notes, *(offered if is_shown else [])])


def _outcome(answer: "Repair") -> str:
    if answer.source is None:
        return "No repair was found."
    tokens = "token" if answer.distance == 1 else "tokens"
    size = "" if answer.distance is None else f", {answer.distance} {tokens}"
    kind = "a rewrite of most of a function or of the program" if answer.rewrite else "a repair"
    whom = {"reference": "the reference", "classmates": "accepted programs"}
    beyond = whom.get(answer.checked_against or "")
    agrees = f", and agrees with {beyond} on {answer.inputs_tried} more inputs" if beyond else ""
    return f"There is {kind} ({answer.source}{size}). It passes the tests{agrees}."
