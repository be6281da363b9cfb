"""The course's rules as they hold for one student. docs/course-rules.md explains them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from unknot.core.errors import SourceError
from unknot.course.assignment import Assignment
from unknot.course.rules import CourseRules, is_syntax
from unknot.gate.policy.levels import VOCABULARY, in_words
from unknot.gate.policy.starter import CodeLine, first_missing, fixed_lines
from unknot.gate.policy.usage import usage


@dataclass(frozen=True)
class Offence:
    construct: str
    why: str
    """Completes "The suggestion ..."."""


def allowed_imports(rules: CourseRules) -> tuple[str, ...] | None:
    """None if any may come in."""
    if rules.allow_imports is None and rules.level in VOCABULARY:
        return VOCABULARY[rules.level].imports
    return rules.allow_imports


def offences(rules: CourseRules, code: str) -> Iterator[Offence]:
    """All that `code` uses against the rules, whoever wrote it. Raises `SourceError`."""
    for name in rules.forbid:
        if usage(code).has_name(name):
            yield Offence(name, f"uses `{name}`, which this assignment forbids")
    for name in rules.forbid_syntax:
        if usage(code).has_syntax(name):
            yield Offence(name, f"uses syntax that this assignment forbids ({name})")
    if (allowed := allowed_imports(rules)) is not None:
        strange = (name for name in usage(code).imports if not _is_among(name, allowed))
        for module in sorted({name.partition(".")[0] for name in strange}):
            yield Offence(module, f"imports from `{module}` what this assignment does not allow")
    if taught := VOCABULARY.get(rules.level):
        for name in sorted(
            usage(code).constructs - taught.constructs - {*rules.allow, *rules.keep}
        ):
            yield Offence(name, f"uses {in_words(name)}, beyond the level {rules.level}")


def losses(rules: CourseRules, before: str, after: str) -> Iterator[str]:
    """What had to stay and is gone. Each completes "The suggestion ..."."""
    for name in rules.keep:
        for home in sorted(usage(before).homes(name) - usage(after).homes(name)):
            where = f" in `{home}`" if home else ""
            yield f"no longer uses {in_words(name)}{where}, which this assignment asks for"


def uses_what_is_asked(rules: CourseRules, code: str) -> bool:
    """For code that is not the student's own: it uses something in `keep`, if that names any."""
    return not rules.keep or any(usage(code).homes(name) for name in rules.keep)


class Constraints:
    """What the student already uses stays allowed. Candidates must compile."""

    def __init__(self, assignment: Assignment, code: str, may_move: bool = False) -> None:
        """With `may_move`, a starter line may be indented otherwise, as a repair may need."""
        self._may_move = may_move
        self._rules, self._starter, self._code = assignment.settings, assignment.starter, code

    def breach(self, candidate: str) -> str | None:
        """The first rule that it breaks. Completes "The suggestion ..."."""
        lost = losses(self._rules, self._code, candidate) if self.own is not None else iter(())
        return self.brought_in(candidate) or next(lost, None) or self._changed_starter(candidate)

    def brought_in(self, candidate: str) -> str | None:
        """As `breach`, for the bans, the level and the imports alone."""
        new = (each for each in offences(self._rules, candidate) if not self._is_own(each))
        return next((each.why for each in new), None)

    @cached_property
    def own(self) -> tuple[Offence, ...] | None:
        """What only this student may use. None if their program does not compile."""
        try:
            usage(self._code)
        except SourceError:
            return None
        return tuple(offences(self._rules, self._code))

    @cached_property
    def fixed(self) -> list[CodeLine]:
        """The student's lines that are the starter's."""
        return fixed_lines(self._starter, self._code)

    def _is_own(self, offence: Offence) -> bool:
        if self.own is not None:
            return offence in self.own
        # Text that does not compile shows its names, and its syntax cannot be told.
        name = offence.construct.rpartition(".")[2]
        return is_syntax(name) or name in re.findall(r"\w+", self._code)

    def _changed_starter(self, candidate: str) -> str | None:
        line = first_missing(self.fixed, candidate, self._may_move) if self.fixed else None
        return f"changes the starter code's line `{line.text.strip()[:60]}`" if line else None


def _is_among(name: str, allowed: tuple[str, ...]) -> bool:
    """`math` allows `math.sqrt`, and `math.sqrt` allows the `import math` that it needs."""
    return any(f"{name}.".startswith(f"{one}.") or one.startswith(f"{name}.") for one in allowed)
