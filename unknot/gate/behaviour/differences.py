"""Whether two programs did the same on one input."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import zip_longest

from unknot.core.errors import InputError
from unknot.course.assignment import Assignment, Kind
from unknot.course.comparison import Comparison
from unknot.gate.behaviour.runs import STOPPED, TOO_LONG, Outcome, Trial
from unknot.sandbox.checker import Checker
from unknot.sandbox.compare import same_file, same_output, same_value

_PATTERNS = ("included", "regex")
_SHOWN = 300
# Tracebacks and warnings quote the program, whose lines differ from version to version.
_QUOTED = re.compile(r'^  File ".*\n(    .*\n)*|^/\S+\.py:\d+: (.*\n)(  .*\n)?', re.MULTILINE)


@dataclass(frozen=True)
class Differences:
    assignment: Assignment
    own: bool
    """The programs are versions of one, and so must agree in what the tests leave open too."""

    def __call__(self, before: Outcome, after: Outcome) -> bool:
        return not (before.crashed if self.own else before.error) and (
            self._in_effects(before, after)
            or (self._printing and not same_output(before.printed, after.printed, self._settings))
            or not self._same_typed(before.value, after.value)
        )

    def excused(self, trial: Trial, before: Outcome, after: Outcome, checker: Checker) -> bool:
        """Whether the checker takes the new answer, given the old one as the expected."""
        if not checker or trial.kind is Kind.DOCTEST or before.error:
            return False
        if self._in_effects(before, after):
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
        return (
            (before.error, before.reason) != (after.error, after.reason)
            or (self.own and _left_open(before, after) != _left_open(after, before))
            or not self._same_arguments(before, after)
            or not (before.written == after.written or self._same_files(before, after))
        )

    def _same_arguments(self, before: Outcome, after: Outcome) -> bool:
        """Someone else's program may leave alone an argument that this one changes."""
        changes = zip_longest(
            before.mutations.split("\n"), after.mutations.split("\n"), fillvalue=""
        )
        return all(ours == theirs or not (theirs or self.own) for ours, theirs in changes)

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


def _left_open(outcome: Outcome, other: Outcome) -> tuple[object, ...]:
    """What few tests look at, and a program's user still can."""
    return outcome.wording, _stderr(outcome), _traces(outcome, other)


def _stderr(outcome: Outcome) -> str:
    return _QUOTED.sub(r"\2", outcome.stderr)


def _traces(outcome: Outcome, other: Outcome) -> list[str]:
    """What it leaves behind and `other` does not. A variable may be defined by only one of them."""
    theirs = {*other.storage.split("\n"), *other.state.split("\n")}
    defined = {line.partition(" ")[0] for line in other.state.split("\n")}
    state = [
        line
        for line in outcome.state.split("\n")
        if line.split(" ")[1:2] != ["is"] or line.partition(" ")[0] in defined
    ]
    return [line for line in (*outcome.storage.split("\n"), *state) if line and line not in theirs]


def _files(outcome: Outcome) -> dict[str, bytes]:
    return {name: b"(removed)" if data is None else data for name, data in outcome.files.items()}


def described(outcome: Outcome, other: Outcome) -> str:
    """What it did. Of what it left behind, only where `other` differs."""
    if outcome.error in (STOPPED, TOO_LONG):
        return "runs past a limit, or ends abruptly"
    told = ", ".join(_actions(outcome)) or "prints nothing"
    traces = _traces(outcome, other)[:3] if outcome.value == other.value else []
    return "; ".join([told, *(line[:_SHOWN] for line in traces)])


def _actions(outcome: Outcome) -> Iterator[str]:
    if outcome.printed:
        yield f"prints {outcome.printed[:_SHOWN]!r}"
    if complaint := _stderr(outcome):
        yield f"writes {complaint[:_SHOWN]!r} to standard error"
    if outcome.value:
        yield f"returns {outcome.value[:_SHOWN]}"
    if outcome.error == "SystemExit":
        yield f"exits with status {outcome.reason}"
    elif outcome.error:
        yield f"raises {outcome.error}" + (
            f" ({outcome.reason[:_SHOWN]})" if outcome.reason else ""
        )
    for new in filter(None, outcome.mutations.split("\n")):
        yield f"changes an argument to {new[:_SHOWN]}"
    for name, data in _files(outcome).items():
        yield f"leaves {data[:_SHOWN].decode(errors='replace')!r} in {name}"
    if outcome.wording:
        yield f"with the words {outcome.wording[:_SHOWN]!r}"
