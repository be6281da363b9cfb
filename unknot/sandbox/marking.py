"""Runs one test and holds the result against what is expected. The comparing is on the host."""

import re
import shlex
from collections.abc import Iterator
from dataclasses import dataclass, replace

from unknot.core.notebooks import MARKER
from unknot.course.assignment import Case, Kind
from unknot.course.comparison import Prompts
from unknot.sandbox import advice
from unknot.sandbox.cases import mark_cases
from unknot.sandbox.checker import Checker
from unknot.sandbox.compare import same_file, same_output, same_value
from unknot.sandbox.jobs import CaseRun, run_case
from unknot.sandbox.sandbox import Session
from unknot.sandbox.verdicts import CaseOutcome, Verdict, crash, over_limit, tidy


@dataclass(frozen=True)
class Marker:
    session: Session
    checker: Checker
    private: bool = True
    """Whether the assignment's private files are beside the program."""

    def mark(self, test: Case) -> Iterator[CaseOutcome]:
        return (
            mark_cases(self.session, test, self.private) if test.path else iter([self._one(test)])
        )

    def advised(self, test: Case, found: CaseOutcome) -> CaseOutcome:
        """With the likely cause of a failure, if that is in how the assignment is set up."""
        cause = self._prompts(test, found) or advice.missing(found.message, self.session.assignment)
        return replace(found, message="\n".join(filter(None, (found.message, cause))))

    def _one(self, test: Case, prompts: Prompts | None = None) -> CaseOutcome:
        result = run_case(self.session, test, prompts, self.private)
        run, is_call = result.run, test.kind is Kind.CALL
        got = result.value if is_call else result.printed
        fault = over_limit(run, result.error, self.session.limits) or crash(
            run, is_call and not got
        )
        if fault:
            expected = None if test.kind is Kind.DOCTEST else test.expected
            return CaseOutcome(
                test.name, *fault, shown_input(test), expected, got, not run.timed_out
            )
        if test.kind is Kind.DOCTEST:
            return _examples(test, result, bool(MARKER.search(self.session.code)))
        return self._answer(test, got) or self._files(test, result) or CaseOutcome(test.name)

    def _answer(self, test: Case, got: str) -> CaseOutcome | None:
        settings = self.session.assignment.settings.overridden(test.comparison)
        objection: str | None = None
        if self.checker and not test.comparison:
            objection = self.checker.objection(test.given, test.expected, got)
        elif test.kind is Kind.CALL:
            objection = None if same_value(test.expected, got, settings) else ""
        elif test.expected or not test.writes:
            objection = None if same_output(test.expected, got, settings) else ""
        if objection is None:
            return None
        wrong = Verdict.WRONG_ANSWER
        return CaseOutcome(test.name, wrong, objection, shown_input(test), test.expected, got)

    def _files(self, test: Case, result: CaseRun) -> CaseOutcome | None:
        for file in test.writes:
            got = result.written.get(file.path)
            settings = self.session.assignment.settings.overridden(test.comparison)
            if got is None or not same_file(file.data, got, settings):
                fault = "is not written" if got is None else "differs"
                ours, theirs = (data.decode(errors="replace") for data in (file.data, got or b""))
                message, wrong = f"the file {file.path} {fault}", Verdict.WRONG_ANSWER
                return CaseOutcome(test.name, wrong, message, shown_input(test), ours, theirs)
        return None

    def _prompts(self, test: Case, found: CaseOutcome) -> str:
        """Tries the other settings, so that only a mismatch of this kind alone names one."""
        assignment = self.session.assignment
        asks = "input" in self.session.code or any(b"input(" in f.data for f in assignment.files)
        if found.verdict is not Verdict.WRONG_ANSWER or test.kind in (Kind.CALL, Kind.SUITE):
            return ""
        for prompts in Prompts if asks else ():
            is_worth_it = prompts is not assignment.settings.prompts and self._may_help(
                prompts, test
            )
            if is_worth_it and self._one(test, prompts).verdict is Verdict.ACCEPTED:
                return advice.PROMPTS[prompts]
        return ""

    def _may_help(self, prompts: Prompts, test: Case) -> bool:
        """Most wrong answers have nothing to do with prompts, and should cost no second run."""
        assignment = self.session.assignment
        if assignment.files or assignment.settings.prompts is Prompts.ECHOED or test.comparison:
            return True
        if prompts is Prompts.ECHOED:
            typed = (test.stdin or test.given).partition("\n")[0].strip()
            return typed in (test.given if test.kind is Kind.DOCTEST else test.expected)
        return bool(re.search(r"\binput\((?!\))", self.session.code))


def shown_input(test: Case) -> str:
    given = test.code if test.kind is Kind.DOCTEST else test.given
    parts = {"arguments": shlex.join(test.args), "standard input": test.stdin}
    parts |= {
        f"file {file.path}": file.data.decode(errors="replace")
        for file in test.files
        if not (
            test.uses or file.private or (test.kind is Kind.DOCTEST and file.path.endswith(".py"))
        )
    }
    return with_parts(given, {name: text for name, text in parts.items() if text})


def with_parts(given: str, parts: dict[str, str]) -> str:
    for name, text in parts.items():
        if given and not given.endswith("\n"):
            given += "\n"
        given += f"--- {name}\n{text}"
    return given


def _examples(test: Case, result: CaseRun, has_cells: bool) -> CaseOutcome:
    """In a notebook, the cause of a failure may be a cell that failed before."""
    from unknot.course.doctests import examples, holds  # `doctest` is slow to import

    every = examples(test.given)
    answers = list(zip(result.told("shown"), result.told("raised"), strict=False))
    for count, example in enumerate(every, 1):
        code = "".join(earlier.source for earlier in every[:count])[-2000:]
        if count > len(answers):
            message = "it exited before the example ended"
            return CaseOutcome(test.name, Verdict.RUNTIME_ERROR, message, code, example.want, "")
        (shown, _), (raised, trace) = answers[count - 1]
        if not holds(example, shown, raised):
            crashed = raised and not (example.exc_msg or raised.startswith("AssertionError"))
            verdict = Verdict.RUNTIME_ERROR if crashed else Verdict.WRONG_ANSWER
            earlier = result.run.stderr.decode(errors="replace") if has_cells else ""
            message = tidy(earlier + trace)
            return CaseOutcome(test.name, verdict, message, code, example.want, shown + raised)
    return CaseOutcome(test.name, skipped=not every)
