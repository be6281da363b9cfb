"""A course's own words for lessons, the rules that it has switched off, and its language."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path

import tomlkit

from unknot.change import lessons as derived
from unknot.core.errors import InputError
from unknot.core.files import read_text, read_toml, validated
from unknot.core.writing import locked, write_file
from unknot.course.lessons import CourseLessons, lessons_file, read_lessons
from unknot.eval.teaching import bug_lesson
from unknot.gate.policy import bugs
from unknot.refactor.by_extraction import LESSON as EXTRACTION
from unknot.refactor.rules import RULES, shrinks
from unknot.repair import hinting
from unknot.repair.results import Mistake


@dataclass(frozen=True)
class CourseLesson:
    name: str
    text: str
    """Unknot's own, in English."""
    wording: str | None
    """The course's."""
    is_rule: bool
    off: bool


def lesson_texts() -> dict[str, str]:
    """Every lesson by its name: for rules, other changes, likely bugs and hints."""
    rules = _rules()
    others = {name: text for name, text in derived.TEXTS["lessons"].items() if name not in rules}
    kinds = read_toml(Path(bugs.__file__).with_suffix(".toml"))
    likely = {bug_lesson(name): kind["text"] for name, kind in kinds.items()}
    hints = {hinting.hint_lesson(mistake): hinting.TEXTS[mistake] for mistake in Mistake}
    return rules | others | likely | hints


def _rules() -> dict[str, str]:
    others = {lesson.name: lesson.text for lesson in (*shrinks.LESSONS, EXTRACTION)}
    return {rule.name: rule.lesson for rule in RULES} | others


def lesson_list(course: Path) -> list[CourseLesson]:
    own, rules = read_lessons(course), _rules()
    return [
        CourseLesson(name, text, own.wording.get(name), name in rules, name in own.off)
        for name, text in lesson_texts().items()
    ]


def check_lessons(course: Path) -> None:
    """A misspelt name would leave a rule on without anyone noticing."""
    own = read_lessons(course)
    _check_names([*own.off, *own.wording], f"{lessons_file(course)}: ")


def reword(course: Path, lesson: str, text: str | None) -> None:
    """With no text, the lesson has Unknot's own words again."""
    with _editing(course) as (document, own):
        wording = {name: words for name, words in own.wording.items() if name != lesson}
        if text and text.strip():
            _check_names([lesson])
            wording[lesson] = text.encode(errors="replace").decode()
        document["wording"] = wording


def switch_rule(course: Path, rule: str, on: bool) -> None:
    with _editing(course) as (document, own):
        off = [name for name in own.off if name != rule]
        if not on:
            _check_names([rule])
            off.append(rule)
        document["off"] = off


def set_language(course: Path, language: str | None) -> None:
    with _editing(course) as (document, _):
        document.pop("language", None)
        if language:
            document["language"] = language


def _check_names(names: Iterable[str], where: str = "") -> None:
    known = lesson_texts()
    for name in names:
        if name not in known:
            near = get_close_matches(name, known, 1)
            cure = f"did you mean {near[0]!r}?" if near else "docs/rules.md lists the rules"
            raise InputError(f"{where}there is no lesson {name[:80]!r}; {cure}")


@contextmanager
def _editing(course: Path) -> Iterator[tuple[tomlkit.TOMLDocument, CourseLessons]]:
    """Keeps the instructor's comments, and saves nothing that could not be read back."""
    with locked(course / ".lessons.lock"):
        path, own = lessons_file(course), read_lessons(course)
        document = tomlkit.parse(read_text(path) if path.is_file() else "version = 1\n")
        yield document, own
        validated(CourseLessons, document.unwrap(), path.name)
        write_file(path, tomlkit.dumps(document))
