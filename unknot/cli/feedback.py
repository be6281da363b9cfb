"""`unknot feedback`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from unknot.cli import options
from unknot.cli.options import Exit, choice, complain, option, say, say_json
from unknot.core.errors import InputError

if TYPE_CHECKING:
    from unknot.core.settings import Settings
    from unknot.feedback.run import FeedbackSummary

_FORMATS = "html (default), moodle, canvas, gradescope or classroom."
_NEXT = {
    "html": "Give each student their own page.",
    "moodle": 'In Moodle, choose "Upload multiple feedback files in a zip".',
    "canvas": 'In Canvas, choose "Re-Upload Submissions".',
    "gradescope": "Add the advice in your autograder with `unknot-client gradescope --advice`.",
    "classroom": "Copy each folder's files into the repository of its name.",
}


def feedback(
    course: options.CourseFolder,
    output: Annotated[Path, option("--output -o", "DIR", "Where the feedback goes.")],
    format: Annotated[str, option("--format", "NAME", _FORMATS)] = "html",
    only: options.Only = None,
    runs: Annotated[
        list[Path] | None, option("--from", "DIR", "An evaluation to reuse. Repeatable.")
    ] = None,
    worksheets: Annotated[
        list[Path] | None,
        option("--worksheet", "FILE", "Moodle's grading worksheet, to fill in. Repeatable."),
    ] = None,
    language: Annotated[
        str | None, option("--language", "CODE", "en, es or ja. The course's by default.")
    ] = None,
    report: Annotated[
        Path | None, option("--report", "FILE", "Also write a page on what to teach next.")
    ] = None,
    as_json: options.AsJson = False,
    temperature: Annotated[
        float | None, option("--temperature", "T", "The sampling temperature.")
    ] = None,
    engine_url: Annotated[
        list[str] | None, option("--engine-url", "URL", "A running vLLM. Repeatable.")
    ] = None,
    *,
    flags: options.ProposerFlags,
) -> None:
    """Write each student's own advice, in a form that the course system takes.

    If it is stopped, the same command goes on where it was.
    """
    from unknot.cli.display import progress_line
    from unknot.core.translation import LANGUAGES, known_language
    from unknot.feedback.formats import FeedbackFormat
    from unknot.feedback.run import FeedbackOptions, write_feedback

    if language and not known_language(language):
        raise InputError(f"there is no language {language!r}; choose from {', '.join(LANGUAGES)}")
    asked = FeedbackOptions(
        *(course, output, choice(FeedbackFormat, format, "format"), only or (), runs or ()),
        *(worksheets or (), language, report, engine_url or ()),
    )
    settings = _settings(flags, temperature, runs or [])
    with progress_line() as progress:
        summary = write_feedback(asked, settings, progress)
    for path, reason in summary.skipped.items():
        complain(f"no feedback for {path}: {reason}")
    for note in summary.notes:
        complain(note)
    if as_json:
        say_json(summary)
    else:
        _say(summary, report)
    if not any(each.students for each in summary.assignments):
        raise typer.Exit(Exit.NO)


def _settings(
    flags: options.ProposerFlags, temperature: float | None, runs: list[Path]
) -> "Settings":
    """With no --sources, those of the evaluations count: a run of the rules asks for no model."""
    from unknot.feedback.preparing import sources_of

    sampling = flags.table("refactor") | {"temperature": temperature}
    used = {} if flags.sources else sources_of(runs)
    tables = {
        task: sampling | {"sources": used.get(task, flags.sources)}
        for task in ("refactor", "repair")
    }
    return flags.settings(**tables)


def _say(summary: "FeedbackSummary", report: Path | None) -> None:
    for each in summary.assignments:
        counts = f"students {each.students}, with suggestions {each.with_suggestions}"
        say(": ".join(filter(None, [each.assignment, counts, " and ".join(each.paths)])))
        if each.waiting:
            say(f"  Left out until reviewed on the Review page of `unknot serve`: {each.waiting}")
    say(f"Answers: {summary.made} new, {summary.reused} from evaluations, {summary.kept} kept.")
    if any(each.students for each in summary.assignments):
        say(_NEXT[summary.format])
    if report:
        say(f"What to teach next: {report}")
