"""What to teach next: a class's commonest lessons and mistakes, and how they change over a term."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from functools import partial
from pathlib import Path

from unknot.core.errors import InputError
from unknot.core.source import Source, plain_text
from unknot.course.lessons import read_lessons
from unknot.course.listing import natural
from unknot.course.settings_file import read_settings, settings_file
from unknot.eval.excerpts import MOST_LINES, Excerpt, NameFinder, around_change, around_line
from unknot.importers.lookup import ImportLookup, open_lookup
from unknot.peers.consent import opted_out
from unknot.peers.identities import plain
from unknot.refactor.results import Refactoring, Status, Step, Tip
from unknot.repair.hinting import TEXTS, hint_lesson
from unknot.repair.results import Mistake, Repair
from unknot.sandbox.judge import Verdict

MOST_TOPICS = 10
_BEST_LINES = 8
_ERROR = re.compile(r"^(\w+(?:Error|Exception))\b.*", re.M)
FAILURES = {
    Verdict.WRONG_ANSWER: "The program runs to its end, and gives a wrong result.",
    Verdict.RUNTIME_ERROR: "The program stops with an error.",
    Verdict.TIME_LIMIT: "The program takes too long, or never ends.",
    Verdict.MEMORY_LIMIT: "The program needs too much memory.",
    Verdict.OUTPUT_LIMIT: "The program prints too much.",
    Verdict.SYNTAX_ERROR: "Python cannot read the program.",
}


@dataclass(frozen=True)
class StudentWork:
    assignment: str
    author: str
    source: Source
    answer: Refactoring | Repair
    program: str = ""
    """For imported work, its path in the assignment's folder."""


@dataclass(frozen=True)
class Share:
    assignment: str
    students: int
    of: int
    """All who have work on the assignment."""


@dataclass(frozen=True)
class Topic:
    name: str
    text: str
    students: int
    example: Excerpt | None
    term: tuple[Share, ...]
    """One for each assignment, in the order of the term."""
    change: float | None
    """The share of students in the term's later half, less that in its earlier half."""


@dataclass(frozen=True)
class Teaching:
    students: int
    assignments: tuple[str, ...]
    lessons: tuple[Topic, ...]
    mistakes: tuple[Topic, ...]


@dataclass(frozen=True)
class _Sighting:
    name: str
    text: str
    is_mistake: bool
    excerpt: Callable[[], Excerpt]
    flaws: int = 0
    """Reasons to prefer another example, such as an earlier step's lines in this one."""


@dataclass
class _Tally:
    text: str
    authors: defaultdict[str, set[str]] = field(default_factory=lambda: defaultdict(set))
    example: Excerpt | None = None
    rank: tuple[int, int] = (1 << 30, 0)

    def consider(self, seen: _Sighting, is_anonymous: Callable[[str], bool]) -> None:
        if (seen.flaws, 0) >= self.rank:
            return
        excerpt = seen.excerpt()
        size = max(side.count("\n") + 1 for side in (excerpt.before, excerpt.after))
        rank = seen.flaws, abs(size - _BEST_LINES)
        text = "\n".join((excerpt.before, excerpt.after, excerpt.note))
        if excerpt.before and size <= MOST_LINES and rank < self.rank and is_anonymous(text):
            self.example, self.rank = excerpt, rank


def what_to_teach(
    works: Iterable[StudentWork], course: Path, names: Collection[str] = ()
) -> Teaching:
    """A student counts once for a topic. Those who have opted out count, and give no example.

    No example holds a name that the course's imports know, or one of `names`.
    """
    everyone, tallies = defaultdict[str, set[str]](set), dict[tuple[bool, str], _Tally]()
    left_out, own = set(map(plain, opted_out(course))), read_lessons(course)
    with open_lookup(course) as lookup:
        finder = NameFinder(lookup, names)

        def is_anonymous(author: str, text: str) -> bool:
            return not finder.finds_in(text, author)

        for work in works:
            everyone[work.assignment].add(work.author)
            for seen in _sightings(work):
                text = own.wording.get(seen.name, seen.text)
                tally = tallies.setdefault((seen.is_mistake, seen.name), _Tally(text))
                tally.authors[work.assignment].add(work.author)
                if plain(work.author) not in left_out:
                    tally.consider(seen, partial(is_anonymous, work.author))
        term = {name: len(everyone[name]) for name in _term_order(course, everyone, lookup)}

    def commonest(mistakes: bool) -> tuple[Topic, ...]:
        found = (
            _topic(name, tally, term)
            for (is_mistake, name), tally in tallies.items()
            if is_mistake == mistakes and name not in own.off
        )
        return tuple(sorted(found, key=lambda each: (-each.students, each.name))[:MOST_TOPICS])

    students = len(set[str]().union(*everyone.values()))
    return Teaching(students, tuple(term), commonest(False), commonest(True))


def bug_lesson(name: str) -> str:
    """The name under which a course reviews and rewords this kind of likely bug."""
    return f"bug-{name}"


def general_lesson(change: Step | Tip) -> str:
    """The part of its lesson that holds nothing of the student's."""
    return next((each.text for each in change.sentences if each.id == change.name), change.lesson)


def _topic(name: str, tally: _Tally, term: dict[str, int]) -> Topic:
    shares = tuple(Share(each, len(tally.authors[each]), size) for each, size in term.items())
    half, change = len(shares) // 2, None
    if half:
        earlier, later = (
            sum(share.students for share in part) / sum(share.of for share in part)
            for part in (shares[:half], shares[-half:])
        )
        change = round(later - earlier, 4)
    students = len(set[str]().union(*tally.authors.values()))
    return Topic(name, tally.text, students, tally.example, shares, change)


def _sightings(work: StudentWork) -> Iterator[_Sighting]:
    answer, code = work.answer, work.source.code
    if isinstance(answer, Refactoring) and answer.status is not Status.INPUT_FAILS:
        versions = [code, *(plain_text(step.code) for step in answer.steps)]
        for place, step in enumerate(answer.steps):
            excerpt = partial(around_change, work.assignment, *versions[place : place + 2])
            flaws = bool(place) + 2 * any(s.source != "rules" for s in answer.steps[: place + 1])
            yield _Sighting(step.name, general_lesson(step), False, excerpt, flaws)
        for bug in answer.likely_bugs:
            text = re.sub(r"\{\w+\}", "…", " ".join(each.template for each in bug.sentences))
            excerpt = partial(around_line, work.assignment, code, bug.line, bug.message)
            yield _Sighting(bug_lesson(bug.name), text, True, excerpt)
    elif isinstance(answer, Repair) and (kinds := _mistakes(answer)):
        for kind, line in kinds.items():
            excerpt = partial(around_line, work.assignment, code, line, "")
            if is_clear := len(kinds) == 1 and answer.code is not None:
                excerpt = partial(
                    around_change, work.assignment, code, plain_text(answer.code or "")
                )
            yield _Sighting(hint_lesson(kind), TEXTS[kind], True, excerpt, not is_clear)
    elif answer.verdict in FAILURES:
        yield _failure(work)


def _mistakes(answer: Repair) -> dict[Mistake, int]:
    """Each with a line. That a program needs rewriting says less than how it fails."""
    kinds = {hint.mistake: hint.line for hint in reversed(answer.hints) if hint.mistake}
    return {kind: line for kind, line in kinds.items() if kind is not Mistake.LOGIC}


def _failure(work: StudentWork) -> _Sighting:
    """For a failing program whose mistake is not known."""
    answer, failure = work.answer, work.answer.failure
    name, note = answer.verdict.replace("_", "-"), ""
    line = failure.line if failure else None
    if answer.verdict is Verdict.RUNTIME_ERROR and (errors := [*_ERROR.finditer(answer.message)]):
        name, note = errors[-1][1], errors[-1][0][:200]
    elif answer.verdict is Verdict.SYNTAX_ERROR:
        where = re.match(r"line (\d+): (.*)", answer.message)
        line, note = (int(where[1]), where[2]) if where else (None, "")
    elif failure:
        shown = {"input": failure.input, "expected": failure.expected, "got": failure.got}
        note = "\n".join(f"{key}: {text.strip()[:80]}" for key, text in shown.items() if text)
    excerpt = partial(around_line, work.assignment, work.source.code, line, note)
    return _Sighting(name, FAILURES[answer.verdict], True, excerpt, not note)


def _term_order(course: Path, names: Collection[str], lookup: ImportLookup) -> list[str]:
    """By release date if all have one, else by the numbers in their names, else as imported."""
    in_order = sorted(names, key=natural)
    if len(dates := dict(_releases(course, names))) == len(names):
        return sorted(in_order, key=dates.__getitem__)
    if len(Counter(re.split(r"\d", name)[0] for name in names)) == 1:
        return in_order
    places = {name: place for place, name in enumerate(lookup.assignments())}
    return sorted(in_order, key=lambda name: places.get(name, len(places)))


def _releases(course: Path, names: Iterable[str]) -> Iterator[tuple[str, datetime]]:
    for name in names:
        with suppress(InputError):
            if release := read_settings(settings_file(course / name)).release:
                yield name, release
