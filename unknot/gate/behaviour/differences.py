"""Whether two programs did the same on one input."""

from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import zip_longest

from unknot.core.errors import InputError
from unknot.course.assignment import Assignment, Kind
from unknot.course.comparison import Comparison
from unknot.course.literals import read_literal
from unknot.gate.behaviour.runs import STOPPED, TOO_LONG, Outcome, Trial
from unknot.sandbox.checker import Checker
from unknot.sandbox.compare import same_file, same_output, same_value

_PATTERNS = ("included", "regex")


@dataclass(frozen=True)
class Differences:
    assignment: Assignment
    own: bool
    """The programs are versions of one, and so must agree in what the tests leave open too."""

    def __call__(self, before: Outcome, after: Outcome) -> bool:
        return not before.error and (
            self._in_effects(before, after)
            or (self._printing and not same_output(before.printed, after.printed, self._settings))
            or not self._same_typed(before.value, after.value)
        )

    def excused(self, trial: Trial, before: Outcome, after: Outcome, checker: Checker) -> bool:
        """Whether the checker takes the new answer, given the old one as the expected."""
        if not checker or trial.kind is Kind.DOCTEST or self._in_effects(before, after):
            return False
        if trial.kind is Kind.CALL and before.printed != after.printed:
            return False
        answers = [one.value if trial.kind is Kind.CALL else one.printed for one in (before, after)]
        with suppress(InputError):  # it cannot read this input
            return checker.objection(trial.main, *answers) is None
        return False

    @cached_property
    def _settings(self) -> Comparison:
        """An output is no pattern for another."""
        settings = self.assignment.settings
        return settings.overridden(Comparison(compare="lines") if self._loose else None)  # type: ignore[call-arg]

    @cached_property
    def _loose(self) -> bool:
        owners = (self.assignment.settings, *(test.comparison for test in self.assignment.tests))
        return any(owner and owner.compare in _PATTERNS for owner in owners)

    @cached_property
    def _printing(self) -> bool:
        return self.own or not (self._loose or self.assignment.has_suites)

    def _in_effects(self, before: Outcome, after: Outcome) -> bool:
        changes = zip_longest(before.mutations.split("\n"), after.mutations.split("\n"))
        return (
            bool(after.error)
            or (self.own and before.wording != after.wording)
            or any(theirs and theirs != ours for ours, theirs in changes)
            or not (before.written == after.written or self._same_files(before, after))
        )

    def _same_files(self, before: Outcome, after: Outcome) -> bool:
        ours, theirs = _files(before), _files(after)
        return (
            bool(ours)
            and ours.keys() == theirs.keys()
            and all(same_file(data, theirs[name], self._settings) for name, data in ours.items())
        )

    def _same_typed(self, before: str, after: str) -> bool:
        if before == after or self._settings.tolerances is None:
            return before == after
        return same_value(before, after, self._settings.model_copy(update={"compare": "exact"}))


def _files(outcome: Outcome) -> dict[str, bytes]:
    with suppress(ValueError):
        if isinstance(files := read_literal(outcome.written or "{}"), dict):
            return {
                str(name): ("(removed)" if text is None else str(text)).encode("latin-1", "replace")
                for name, text in files.items()
            }
    return {}


def described(outcome: Outcome) -> str:
    if outcome.error in (STOPPED, TOO_LONG):
        return "runs past a limit, or ends abruptly"
    files = _files(outcome).items()
    parts = [
        outcome.printed and f"prints {outcome.printed[:300]!r}",
        outcome.value and f"returns {outcome.value[:300]}",
        outcome.error and f"raises {outcome.error}",
        *(new and f"changes an argument to {new[:300]}" for new in outcome.mutations.split("\n")),
        *(f"leaves {data[:300].decode(errors='replace')!r} in {name}" for name, data in files),
        outcome.wording and f"with the words {outcome.wording[:300]!r}",
    ]
    return ", ".join(filter(None, parts)) or "prints nothing"
