"""`unknot feedback`: from a course to the files that its course system takes."""

import glob
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from unknot.core.errors import InputError
from unknot.core.settings import Settings
from unknot.core.writing import check_replaceable, write_file
from unknot.course.folder import load_assignment
from unknot.eval.programs import chosen_assignments, course_folder
from unknot.eval.report import environment
from unknot.eval.teaching import what_to_teach
from unknot.feedback.answers import latest_attempts, saved_work
from unknot.feedback.formats import FeedbackFormat, moodle
from unknot.feedback.formats.packing import OutputFile, encoded
from unknot.feedback.gathering import gather
from unknot.feedback.output import check_output, replace_output
from unknot.feedback.preparing import Prepared, prepare
from unknot.importers.layouts import Layout
from unknot.importers.lookup import ImportLookup, open_lookup
from unknot.importers.receipts import Receipt
from unknot.importers.worksheets import Row, Worksheet, read_worksheet
from unknot.loop.sampling import Progress
from unknot.peers.identities import read_directory

IMPORT_AGAIN = (
    "it was imported before Unknot kept what this format needs. Run the same `unknot import` "
    "again, which adds only that"
)
_WITH_RECEIPTS = (*FeedbackFormat, Layout.PLAIN)
_REPORT_TITLE = ": Unknot report</title>"


@dataclass(frozen=True)
class FeedbackOptions:
    course: Path
    output: Path
    format: FeedbackFormat = FeedbackFormat.HTML
    only: Sequence[str] = ()
    runs: Sequence[Path] = ()
    """Evaluations whose answers are reused."""
    worksheets: Sequence[Path] = ()
    language: str | None = None
    report: Path | None = None
    engine_urls: Sequence[str] = ()


@dataclass(frozen=True)
class AssignmentFeedback:
    assignment: str
    students: int
    """Who get a file. A team counts once."""
    with_suggestions: int
    waiting: int
    """Suggestions that are left out until they are reviewed."""
    paths: tuple[str, ...]
    """What to upload or hand out."""


@dataclass
class FeedbackSummary:
    format: str
    assignments: list[AssignmentFeedback] = field(default_factory=list)
    made: int = 0
    reused: int = 0
    kept: int = 0
    skipped: dict[str, str] = field(default_factory=dict)
    """Why an assignment or an author gets nothing, by the path in the course."""
    notes: list[str] = field(default_factory=list)


@dataclass
class _Plan:
    """Who can be reached in one assignment."""

    folder: Path
    receipts: dict[str, Receipt | None]
    worksheet: tuple[Worksheet, dict[str, list[Row]]] | None = None


def write_feedback(
    options: FeedbackOptions, settings: Settings, progress: Progress = lambda _: None
) -> FeedbackSummary:
    """Whatever can be refused is refused before any program is run."""
    link = options.course
    if link.is_symlink() and course_folder(link) != link.resolve():  # to one assignment
        options = replace(options, course=link.parent, only=[glob.escape(link.name)])
    course, summary = course_folder(options.course), FeedbackSummary(options.format.value)
    check_output(options.output, course)
    if options.report:
        check_replaceable(options.report, lambda path: _REPORT_TITLE in path.read_text("utf-8"))
    plans = _plans(options, course, summary)
    _add_worksheets(options, plans)
    given = tuple(plans), options.runs, progress, options.engine_urls
    _count(prepared := prepare(options.course, settings, *given), summary)
    progress("writing the feedback")
    files: dict[str, list[OutputFile]] = {name: [] for name in plans}
    with open_lookup(course) as lookup:
        for name in filter(plans.__contains__, prepared.assignments):
            files[name] = _files(name, plans[name], options, lookup, summary)
    replace_output(options.output, files)
    if options.report:
        _write_report(course, options.report)
    return summary


def _plans(options: FeedbackOptions, course: Path, summary: FeedbackSummary) -> dict[str, _Plan]:
    if missing := read_directory(course).missing_keys:
        if options.format is not FeedbackFormat.HTML:
            raise InputError(missing)
        summary.notes.append(missing)
    plans = {}
    with open_lookup(course) as lookup:
        for name, folder in chosen_assignments(options.course, options.only).items():
            receipts = {author: lookup.receipt(name, author) for author in latest_attempts(folder)}
            faults = {
                author: fault
                for author, receipt in receipts.items()
                if (fault := _fault(options.format, receipt, lookup.layout(author)))
            }
            if receipts and len(faults) == len(receipts):
                summary.skipped[name] = next(iter(faults.values()))
                continue
            old = (a for a, receipt in receipts.items() if not (receipt or a in faults))
            if any(lookup.layout(author) in _WITH_RECEIPTS for author in old):
                summary.notes.append(f"{name}: programs may show pseudonyms, since {IMPORT_AGAIN}")
            summary.skipped |= {f"{name}/submissions/{a}": fault for a, fault in faults.items()}
            plans[name] = _Plan(folder, {a: r for a, r in receipts.items() if a not in faults})
    if not plans:
        reasons = (f"{name}: {reason}" for name, reason in summary.skipped.items())
        raise InputError(next(reasons, f"{options.course} holds no submissions; import some first"))
    return plans


def _fault(wanted: FeedbackFormat, receipt: Receipt | None, layout: str | None) -> str | None:
    if wanted is FeedbackFormat.HTML:
        return None
    if layout != wanted:
        fitting = layout if layout in list(FeedbackFormat) else FeedbackFormat.HTML
        return f"it was not imported from {wanted}; use --format {fitting}"
    if not receipt:
        return IMPORT_AGAIN
    return moodle.fault(receipt) if wanted is FeedbackFormat.MOODLE else None


def _add_worksheets(options: FeedbackOptions, plans: dict[str, _Plan]) -> None:
    """Each goes with the assignment whose names and numbers it has."""
    if options.worksheets and options.format is not FeedbackFormat.MOODLE:
        raise InputError("--worksheet is Moodle's, so it needs --format moodle")
    for worksheet in map(read_worksheet, options.worksheets):
        worksheet.comments_column()
        found = {
            name: rows
            for name, plan in plans.items()
            if (rows := moodle.rows_by_author(worksheet, plan.receipts))
        }
        if not found:
            raise InputError(
                f"{worksheet.path} lists nobody whose work is in the course under the same name "
                "and number; download the worksheet of the assignment that you imported"
            )
        (name, rows), *others = found.items()
        if others:  # teams keep their names from one assignment to the next
            raise InputError(f"{worksheet.path} fits {' and '.join(found)}; name one with --only")
        if plans[name].worksheet:
            raise InputError(f"two worksheets fit {name}; give one at a time")
        plans[name].worksheet = worksheet, rows


def _count(prepared: Prepared, summary: FeedbackSummary) -> None:
    summary.made, summary.reused, summary.kept = prepared.made, prepared.reused, prepared.kept
    summary.skipped |= prepared.skipped
    summary.notes += dict.fromkeys(prepared.notes)


def _files(
    name: str, plan: _Plan, options: FeedbackOptions, lookup: ImportLookup, summary: FeedbackSummary
) -> list[OutputFile]:
    gathered = gather(load_assignment(plan.folder), lookup, options.language)
    reached = [each for each in gathered if each.sheet.author in plan.receipts]
    sheets = [each.sheet for each in reached if each.is_ready]
    files: list[OutputFile] = list(options.format.module.files(name, sheets)) if sheets else []
    if plan.worksheet and sheets:
        files.append((f"{name}-worksheet.csv", moodle.filled(*plan.worksheet, sheets)))
        if absent := [sheet.names[0] for sheet in sheets if sheet.author not in plan.worksheet[1]]:
            summary.notes.append(f"{name}: the worksheet has no row for {', '.join(absent)}")
    paths = dict.fromkeys(str(options.output / path.partition("/")[0]) for path, _ in files)
    advised = sum(any(file.points for file in sheet.files) for sheet in sheets)
    waiting = sum(each.waiting for each in reached)
    summary.assignments.append(AssignmentFeedback(name, len(sheets), advised, waiting, (*paths,)))
    return files


def _write_report(course: Path, path: Path) -> None:
    template = environment("unknot.feedback").get_template("report.html.j2")
    page = template.render(course=course.name, teaching=what_to_teach(saved_work(course), course))
    write_file(path, encoded(page), private=True)
