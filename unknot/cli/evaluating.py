"""`unknot eval` and `unknot compare`."""

from pathlib import Path
from typing import Annotated

import typer

from unknot.cli import options
from unknot.cli.options import Exit, complain, option, say, say_json
from unknot.eval.options import ExampleScore, Options, Shard


def evaluate(
    course: options.CourseFolder,
    output: Annotated[Path, option("--output -o", "DIR", "Where the run and its report go.")],
    only: options.Only = None,
    sample: Annotated[
        int | None,
        option("--sample", "N", "Drop duplicates and outliers; draw N an assignment.", min=1),
    ] = None,
    repair: Annotated[
        bool, option("--repair", None, "Repair the failing programs instead.")
    ] = False,
    protocol: Annotated[
        bool, option("--protocol", None, "Also run zero-shot, each one-shot and few-shot.")
    ] = False,
    select_by: Annotated[
        ExampleScore, option("--select-by", None, "What examples are scored by: pass by default.")
    ] = ExampleScore.PASS,
    no_save: Annotated[
        bool, option("--no-save", None, "Do not write the selected examples into the course.")
    ] = False,
    rescore: Annotated[
        bool, option("--rescore", None, "Score the kept samples again, with no model.")
    ] = False,
    ray: Annotated[str | None, option("--ray", "ADDRESS", "Run on this Ray cluster.")] = None,
    shard: Annotated[str, option("--shard", "I/N", "Run one of N parts, from 0.")] = "0/1",
    merge: Annotated[
        list[Path] | None, option("--merge", "DIR", "Take in a shard's work. Repeatable.")
    ] = None,
    as_json: options.AsJson = False,
    temperature: Annotated[
        float | None, option("--temperature", "T", "0.2 by default with --protocol.")
    ] = None,
    engine_url: Annotated[
        list[str] | None, option("--engine-url", "URL", "A running vLLM. Repeatable.")
    ] = None,
    *,
    flags: options.ProposerFlags,
) -> None:
    """Refactor every accepted program of a course, and write a report.

    If it is stopped, the same command goes on where it was.
    """
    from unknot.cli.display import progress_line
    from unknot.eval import run, tables
    from unknot.eval.repairs.report import RepairSummary, table

    sampling = flags.table("refactor") | {"temperature": temperature}
    asked = Options(
        *(course, output, tuple(only or ()), sample, protocol, select_by, not no_save, rescore),
        *(tuple(engine_url or ()), ray, Shard.read(shard), tuple(merge or ()), repair),
    )
    settings = flags.settings(refactor=sampling, repair=sampling)
    with progress_line() as progress:
        summary = run.run_batch(asked, settings, progress, complain)
    if isinstance(summary, RepairSummary):
        programs, text = summary.programs, table({"All programs": summary}).markdown() + "\n"
    else:
        programs = summary.answers.programs
        text = f"{tables.headline(summary).markdown()}\n\n{tables.verdict(summary)}"
    if as_json:
        say_json(summary, report=str(output / "report.html"))
    else:
        say(f"{text}\nReport: {output / 'report.html'}")
    if summary.errors:
        complain(f"{summary.errors} failed; see {output / 'skipped.csv'}. Running again retries.")
    if not programs and asked.shard.count == 1:
        raise typer.Exit(Exit.NO)


def compare(
    first: Annotated[Path, typer.Argument(metavar="DIR", help="A run of `unknot eval`.")],
    second: Annotated[Path, typer.Argument(metavar="OTHER", help="Another, on the same programs.")],
    as_json: options.AsJson = False,
) -> None:
    """Compare two runs of `unknot eval`, program by program."""
    from unknot.eval.comparing import compare_runs

    found = compare_runs(first, second)
    if as_json:
        say_json(found)
        return
    say(f"{found.programs} programs are in both runs, and {found.unpaired} in only one.")
    for name, (old, new) in found.changed.items():
        say(f"{name}: {old} -> {new}")
    say("\n" + found.table(str(first), str(second)).markdown())
