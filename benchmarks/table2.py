"""The paper's Table II on a small scale, or the same programs at several temperatures.

    python -m benchmarks table2 COURSE -o DIR [--problems 8] [--programs 3] [--model NAME]
    python -m benchmarks table2 COURSE -o DIR --temperatures 0.2 0.7 1.0 [--sources model]

Problems are spread evenly over the course. Both print Markdown, go on where they were stopped,
and write nothing into COURSE.
"""

import argparse
import sys
from dataclasses import replace
from pathlib import Path

from benchmarks.support.arguments import parser_for
from unknot.cli.display import progress_line
from unknot.cli.options import complain
from unknot.core.errors import UnknotError
from unknot.core.settings import load_settings
from unknot.course.folder import assignment_folders
from unknot.eval import tables
from unknot.eval.comparing import compare_runs
from unknot.eval.options import Options
from unknot.eval.run import PAPER_TEMPERATURE, run_batch
from unknot.eval.summary import Summary
from unknot.eval.tables import Table, shown


def run(given: argparse.Namespace, options: Options, temperature: float, sources: str) -> Summary:
    settings = load_settings(
        engine={"model": given.model, "url": given.engine_url},
        refactor={"temperature": temperature, "n": 10, "rounds": given.rounds, "sources": sources},
    )
    with progress_line() as progress:
        return run_batch(options, settings, progress, complain)


def table_two(given: argparse.Namespace, options: Options) -> list[Table]:
    protocol = replace(options, protocol=True)
    summary = run(given, protocol, PAPER_TEMPERATURE, given.sources or "model,rules")
    parts = (tables.headline, tables.conditions, tables.profiles, tables.tests, tables.fates)
    return [part(summary) for part in parts]


def temperatures(given: argparse.Namespace, options: Options) -> list[Table]:
    """The model alone by default: the rules would hide most of a difference."""
    folders = {each: options.output / f"t{each:g}" for each in given.temperatures}
    rows = []
    for temperature, folder in folders.items():
        summary = run(given, replace(options, output=folder), temperature, given.sources or "model")
        answers, (raw,) = summary.answers, summary.conditions
        rates = (raw.pass_at_1, raw.pass_at_k, raw.rewrite_at_k, answers.improved)
        cc = shown(answers.after["cc"], ".2f"), shown(answers.cc_change, "+.1%")
        rows.append([f"{temperature:g}", *map(shown, rates), *cc])
    header = ["Temperature", "pass@1", "pass@10", "pass@10 without copies", "Improved"]
    first, *others = folders
    paired = (
        tables.comparison(compare_runs(folders[first], folders[each]), f"{first:g}", f"{each:g}")
        for each in others
    )
    return [Table([*header, "CC of the answer", "CC change"], rows), *paired]


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("course", type=Path)
    parser.add_argument("-o", dest="output", type=Path, required=True)
    parser.add_argument("--problems", type=int, default=8)
    parser.add_argument("--programs", type=int, default=3)
    parser.add_argument("--model", default="HuggingFaceTB/SmolLM2-360M-Instruct")
    parser.add_argument("--engine-url")
    parser.add_argument("--sources")
    parser.add_argument("--rounds", type=int, default=1)
    parser.add_argument("--temperatures", type=float, nargs="+")
    given = parser.parse_args()
    names = [folder.name for folder in assignment_folders(given.course)]
    places = (len(names) * (2 * at + 1) // (2 * given.problems) for at in range(given.problems))
    only = tuple(dict.fromkeys(names[place] for place in places))
    options = Options(given.course, given.output, only, given.programs, save=False)
    try:
        found = (temperatures if given.temperatures else table_two)(given, options)
    except UnknotError as error:
        sys.exit(str(error))
    print(f"{given.model}; {given.programs} programs each of {', '.join(only)}.")
    for table in found:
        print(f"\n{table.markdown()}")
