"""One student's advice in their own language, ready for any format to lay out."""

from collections.abc import Sequence
from dataclasses import dataclass

from unknot.core.source import Source, plain_text
from unknot.core.translation import Translator
from unknot.course.hints import FOR_STAFF
from unknot.feedback.items import AdviceItem, ItemKind, advice_items
from unknot.feedback.restoring import RestoredProgram
from unknot.importers.receipts import Receipt
from unknot.refactor.results import Refactoring
from unknot.repair.results import Repair
from unknot.sandbox.judge import Verdict


@dataclass(frozen=True)
class Point:
    title: str
    place: str
    """The lines, in words."""
    line: int
    end_line: int
    text: str
    """Code stands between backticks."""
    diff: str
    """Without its header. Empty where the student may see no code."""


@dataclass(frozen=True)
class FileAdvice:
    path: str
    """As the student named it."""
    origin: str
    """In the export."""
    source: Source
    headline: str
    details: tuple[tuple[str, str], ...]
    """Of a failing test, each with its label."""
    points: tuple[Point, ...]
    suggestion: str
    """The whole program with every change that is shown, as the student would have saved it."""
    suggestion_title: str
    patch: str
    """For a repair, whose hints have no diffs of their own."""
    notes: tuple[str, ...]


@dataclass(frozen=True)
class AdviceSheet:
    author: str
    names: tuple[str, ...]
    """The student's, or those of the team."""
    number: str
    receipt: Receipt | None
    title: str
    files: tuple[FileAdvice, ...]
    practice: bool
    """Whether a format should keep each change out of sight until the student asks for it."""
    translator: Translator

    @property
    def heading(self) -> str:
        _ = self.translator.gettext
        return _("Feedback on {assignment}").format(assignment=self.title)

    @property
    def footer(self) -> str:
        _ = self.translator.gettext
        text = _("This advice was made by a program, Unknot.")
        notice = _("It was translated by a machine.")
        return f"{text} {notice}" if self.translator.machine else text

    @property
    def patch_title(self) -> str:
        _ = self.translator.gettext
        return _("A fix")

    @property
    def answer_label(self) -> str:
        _ = self.translator.gettext
        return _("Try it yourself first, then look at the answer")


def file_advice(
    shown: Refactoring | Repair,
    stored: Source,
    program: RestoredProgram,
    place: tuple[str, str],
    translator: Translator,
) -> FileAdvice:
    """`shown` has been through `visible`. `place` is the file's path, and that in the export."""
    _, items = translator.gettext, advice_items(shown, stored)
    is_repair, code = isinstance(shown, Repair), plain_text(shown.code or stored.code)
    title = _("Your program with the fix") if is_repair else _("Your program after these steps")
    return FileAdvice(
        *(*place, program.source, _headline(shown, translator)),
        details=tuple((label, program.text(text)) for label, text in _details(shown, translator)),
        points=tuple(_points(items, program, translator)),
        suggestion=program.version(code) if code != stored.code else "",
        suggestion_title=title,
        patch=_hunks(program.text(shown.diff or "")) if isinstance(shown, Repair) else "",
        notes=tuple(program.text(note) for note in shown.notes if not FOR_STAFF.search(note)),
    )


def _headline(shown: Refactoring | Repair, translator: Translator) -> str:
    _ = translator.gettext
    if shown.verdict is not Verdict.ACCEPTED:
        return _failure(shown, translator)
    parts = [_("Your program passes its tests.")]
    if isinstance(shown, Refactoring) and shown.steps and shown.before and shown.after:
        if shown.after.cc < shown.before.cc:
            text = _("The steps below take its complexity from {before} to {after}.")
            parts.append(text.format(before=shown.before.cc, after=shown.after.cc))
        parts.append(_("The result passed the same tests."))
        if shown.inputs_tried:
            text = _("It behaved as your program does on {count} inputs.")
            parts.append(text.format(count=shown.inputs_tried))
    elif isinstance(shown, Refactoring) and not (shown.tips or shown.likely_bugs):
        parts.append(_("There are no changes to suggest."))
    return " ".join(parts)


def _failure(shown: Refactoring | Repair, translator: Translator) -> str:
    _ = translator.gettext
    verdict = {
        Verdict.WRONG_ANSWER: _("Your program gives a wrong answer."),
        Verdict.RUNTIME_ERROR: _("Your program stops with an error."),
        Verdict.TIME_LIMIT: _("Your program takes too long."),
        Verdict.MEMORY_LIMIT: _("Your program needs too much memory."),
        Verdict.OUTPUT_LIMIT: _("Your program prints too much."),
        Verdict.SYNTAX_ERROR: _("Python cannot read your program."),
    }[shown.verdict]
    if not (failure := shown.failure):
        return verdict
    text = _("It fails the hidden test {name}.") if failure.hidden else _("It fails test {name}.")
    return f"{verdict} {text.format(name=failure.test)}"


def _details(shown: Refactoring | Repair, translator: Translator) -> list[tuple[str, str]]:
    _, failure = translator.gettext, shown.failure
    found = [(_("Message"), shown.message or None)]
    if failure:
        labels = _("Input"), _("Expected"), _("Your program gave")
        got = failure.got if shown.verdict is Verdict.WRONG_ANSWER else failure.got or None
        found[:0] = zip(labels, (failure.input, failure.expected, got), strict=True)
    return [(label, text.removesuffix("\n")) for label, text in found if text is not None]


def _points(
    items: Sequence[AdviceItem], program: RestoredProgram, translator: Translator
) -> list[Point]:
    _, points, steps = translator.gettext, [], 0
    for item in sorted(items, key=lambda item: item.kind is not ItemKind.BUG):
        steps += item.kind is ItemKind.STEP
        title = {
            ItemKind.STEP: _("Step {number}").format(number=steps),
            ItemKind.TIP: _("Tip"),
            ItemKind.HINT: _("Hint"),
            ItemKind.BUG: _("Possible bug"),
        }[item.kind]
        place = _("line {first}") if item.line == item.end_line else _("lines {first} to {last}")
        place = place.format(first=item.line, last=item.end_line)
        diff = "" if item.kind is ItemKind.HINT else _hunks(program.text(item.diff))
        text = program.text(item.text) or _("Look here.")
        points.append(Point(title, place, item.line, item.end_line, text, diff))
    return points


def _hunks(diff: str) -> str:
    return diff.split("\n", 2)[-1].removesuffix("\n")
