"""An assignment's saved answers as one sheet for each student, with real names."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from pathlib import Path

from unknot.core.translation import translator
from unknot.course.assignment import Assignment
from unknot.eval.teaching import StudentWork
from unknot.feedback.answers import latest_attempts, saved_work
from unknot.feedback.audience import Audience, audience_for
from unknot.feedback.items import advice_items
from unknot.feedback.restoring import RestoredProgram
from unknot.feedback.review import ReviewDecision, ReviewState
from unknot.feedback.sheets import AdviceSheet, FileAdvice, file_advice
from unknot.feedback.visibility import visible, waiting
from unknot.importers.history import fingerprint, read_attempt
from unknot.importers.lookup import ImportLookup
from unknot.importers.names import PSEUDONYM, StudentNames
from unknot.importers.receipts import LONE_FILE, Receipt
from unknot.sandbox.judge import Verdict


@dataclass(frozen=True)
class Gathered:
    sheet: AdviceSheet
    waiting: int
    """Suggestions that nobody has reviewed, where the assignment asks for that."""

    @property
    def is_ready(self) -> bool:
        """A sheet that could only say "wait" is left for a later upload."""
        return not self.waiting or any(file.points for file in self.sheet.files)


def gather(
    assignment: Assignment, lookup: ImportLookup, language: str | None = None
) -> Iterator[Gathered]:
    folder = assignment.in_course
    assert folder
    attempts = latest_attempts(folder)
    saved = sorted(saved_work(folder.parent, folder.name), key=lambda w: w.author)
    for author, group in groupby(saved, lambda work: work.author):
        works, audience = list(group), audience_for(assignment, [author])
        if language:
            audience = replace(audience, translator=translator([language]))
        audience = _without_classmates_names(audience, works, lookup)
        receipt, people = lookup.receipt(folder.name, author), lookup.people(author)
        # A file cannot ask for the answer, so it holds the answer, and its format folds it away.
        revealed = replace(audience, practice=False)
        files = _files(assignment, works, attempts[author], receipt, revealed)
        names = tuple(person.name or person.identity for person in people) or (author,)
        sheet = AdviceSheet(
            *(author, names, people[0].number if people else "", receipt),
            *(assignment.settings.title or folder.name, tuple(files)),
            *(audience.practice, audience.translator),
        )
        yield Gathered(sheet, sum(waiting(w.answer, w.source, audience) for w in works))


def _files(
    assignment: Assignment,
    works: Sequence[StudentWork],
    attempt: Path,
    receipt: Receipt | None,
    audience: Audience,
) -> list[FileAdvice]:
    """Of several modules, only those with something to say. They all share one verdict."""
    is_unchanged = receipt and receipt.stored == fingerprint(read_attempt(attempt))
    found = []
    for work in works:
        name = "/".join(Path(work.program).parts[3:]) or LONE_FILE
        received = receipt.files.get(name) if receipt else None
        place = (received.path, received.origin) if received else (name or attempt.name, "")
        program = RestoredProgram(work.source, received.data if received and is_unchanged else None)
        shown = visible(work.answer, work.source, audience)
        found.append((shown, file_advice(shown, work.source, program, place, audience.translator)))
    found.sort(key=lambda each: Path(each[1].path).name != Path(assignment.program_path).name)
    failing = [file for shown, file in found if shown.verdict is not Verdict.ACCEPTED]
    return failing[:1] or [file for _, file in found if file.points] or [found[0][1]]


def _without_classmates_names(
    audience: Audience, works: Sequence[StudentWork], lookup: ImportLookup
) -> Audience:
    """An import leaves a name where a program depends on it, and borrowed code can bring it."""
    names = StudentNames.of([], works[0].author, lookup.roster)

    def named_in(text: str) -> set[str]:
        rows = (names.replace(row, header=False) for row in text.split("\n"))
        return {pseudonym for row in rows for pseudonym in re.findall(PSEUDONYM, row)}

    withheld = {
        item.id: ReviewDecision(ReviewState.WITHHELD)
        for work in works
        for item in advice_items(work.answer, work.source)
        if item.source != "rules"
        and named_in(item.diff) - named_in(work.source.code) - {work.author}
    }
    decisions = replace(audience.decisions, by_id={**audience.decisions.by_id, **withheld})
    return replace(audience, decisions=decisions)
