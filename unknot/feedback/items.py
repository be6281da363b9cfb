"""An answer as the separate suggestions that staff review, each placed in the student's text."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import StrEnum

from rapidfuzz.distance import Indel

from unknot.change.sentences import Sentence
from unknot.core.cache import digest
from unknot.core.source import Source, lines, plain_text
from unknot.eval.teaching import bug_lesson
from unknot.gate.policy.bugs import LikelyBug
from unknot.refactor.results import Refactoring, Step, Tip
from unknot.repair.hinting import hint_lesson
from unknot.repair.results import Hint, Repair
from unknot.repair.text.tokens import words

_HUNK = re.compile(r"@@ -(\d+)")


class ItemKind(StrEnum):
    STEP = "step"
    TIP = "tip"
    HINT = "hint"
    BUG = "bug"


@dataclass(frozen=True)
class AdviceItem:
    id: str
    """A digest of the lesson and the changed code. Comments and other edits do not change it."""
    kind: ItemKind
    lesson: str
    """The lesson's name."""
    text: str
    line: int
    """In the student's own text, as is `end_line`."""
    end_line: int
    diff: str
    """For a hint, the whole patch."""
    source: str = "rules"
    stands_alone: bool = True
    """Whether it changes only lines that the student wrote, and none from an earlier step."""
    sentences: tuple[Sentence, ...] = ()
    """`text` in parts. Hints have none, nor have answers from version 0.1.0."""


def advice_items(answer: Refactoring | Repair, source: Source) -> list[AdviceItem]:
    """One for each step, then each tip, then each likely bug; or one for each hint."""
    if isinstance(answer, Repair):
        found = [_hint(hint, answer, source.code) for hint in answer.hints]
    else:
        found = list(_changes(answer, source.code))
        found += [_bug(bug, source.code) for bug in answer.likely_bugs]
    seen = Counter[str]()
    for place, item in enumerate(found):  # a program can hold the same code twice
        seen[item.id] += 1
        found[place] = replace(item, id=digest(item.id, seen[item.id])[:24])
    return found


def _changes(answer: Refactoring, original: str) -> Iterator[AdviceItem]:
    version = original
    for step in answer.steps:
        yield replace(_change(ItemKind.STEP, step, original, version), source=step.source)
        version = plain_text(step.code)
    for tip in answer.tips:
        if tip.diff:
            yield _change(ItemKind.TIP, tip, original, version)
        else:
            said = tip.name, tip.lesson, tip.line, tip.line, ""
            yield AdviceItem(tip.name, ItemKind.TIP, *said, sentences=tip.sentences)


def _change(kind: ItemKind, change: Step | Tip, original: str, version: str) -> AdviceItem:
    origins = _origins(original, version)
    touched = [origins[min(row, len(origins)) - 1] for row in _touched_rows(change.diff)]
    rows = [row for row, _ in touched]
    return AdviceItem(
        *(digest(change.name, _changed_code(change.diff)), kind, change.name, change.lesson),
        *(min(rows), max(rows), change.diff),
        stands_alone=all(is_own for _, is_own in touched),
        sentences=change.sentences,
    )


def _hint(hint: Hint, answer: Repair, code: str) -> AdviceItem:
    lesson, patch = hint_lesson(hint.mistake), answer.diff or ""
    place = words("".join(lines(code)[hint.line - 1 : hint.end_line]))
    return AdviceItem(
        *(digest(lesson, place, _changed_code(patch)), ItemKind.HINT, lesson, hint.text or ""),
        *(hint.line, hint.end_line, patch, answer.source or "rules"),
    )


def _bug(bug: LikelyBug, code: str) -> AdviceItem:
    lesson, place = bug_lesson(bug.name), words("".join(lines(code)[bug.line - 1 : bug.line]))
    said = lesson, bug.message, bug.line, bug.line, ""
    return AdviceItem(digest(lesson, place), ItemKind.BUG, *said, sentences=bug.sentences)


def _changed_code(diff: str) -> list[tuple[str, ...]]:
    changed = (row for row in diff.split("\n")[2:] if row.startswith(("+", "-")))
    return [(row[0], *tokens) for row in changed if (tokens := words(row[1:]))]


def _touched_rows(diff: str) -> list[int]:
    """Those that go. A new import at the top is not where the lesson is."""
    removed, added, row = [], [], 1
    for text in diff.split("\n")[2:]:
        if hunk := _HUNK.match(text):
            row = max(1, int(hunk[1]))
        elif text.startswith("+"):
            added.append(row)
        else:
            if text.startswith("-"):
                removed.append(row)
            row += 1
    return removed or added[-1:] or [1]


def _origins(original: str, version: str) -> list[tuple[int, bool]]:
    """For each line of `version`, where it came from, and whether it is the student's own."""
    old, new = ([line.strip() for line in lines(code)] or [""] for code in (original, version))
    found: list[tuple[int, bool]] = []
    following = 0
    for block in Indel.editops(new, old).as_matching_blocks():
        found += [(min(following + 1, len(old)), False)] * (block.a - len(found))
        found += [(block.b + offset + 1, True) for offset in range(block.size)]
        following = block.b + block.size
    return found
