"""What shows only when the reference, the starter code and students' programs are run."""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from unknot.authoring.coverage import marks_of, uncovered
from unknot.authoring.findings import Flaw, error, listed, warning
from unknot.authoring.inferring import histories
from unknot.authoring.recording import USES_RANDOM
from unknot.core.errors import InputError
from unknot.core.source import Source
from unknot.course.assignment import Assignment, Kind
from unknot.course.submission import fitted
from unknot.gate.behaviour import supplied
from unknot.gate.behaviour.baseline import Counterexample
from unknot.gate.behaviour.coverage import Coverage
from unknot.gate.behaviour.differences import Differences
from unknot.gate.behaviour.explore import explore, seeds_for
from unknot.gate.behaviour.runs import Outcome, Trial, outcomes
from unknot.gate.policy.usage import usage
from unknot.loop.runtime import Runtime
from unknot.sandbox.advice import cures
from unknot.sandbox.checker import Checker
from unknot.sandbox.jobs import run_case
from unknot.sandbox.judge import Judgement, Verdict

_STUDENTS, _SHOWN, _SECONDS = 12, 300, 0.5


class Runs:
    def __init__(self, assignment: Assignment, runtime: Runtime) -> None:
        self._assignment, self._runtime, self._sandbox = assignment, runtime, runtime.sandbox
        # The instructor may see why a hidden test fails.
        self._unhidden = assignment.unhidden()

    def check(self, folder: Path) -> Iterator[Flaw]:
        yield from self._unsolved()
        yield from self._hidden()
        sound = False
        if not self._assignment.reference:
            problem = "There is no reference.py, so nothing shows that the tests are right."
            cure = "Save your solution there. It also tells the gate which inputs are valid."
            yield warning("no-reference", problem, cure)
        elif sound := (report := self._report(self._assignment.reference)).accepted:
            yield from self._reference()
        else:
            failed = [mark.name for mark in report.tests if mark.verdict is not Verdict.ACCEPTED]
            problem = f"reference.py fails {listed(failed) or 'the tests'}: {_told(report)}"
            yield error("reference-fails", problem, "Correct the reference, or the test.")
        yield from self._supplied()
        yield from self._students(folder, sound)

    def _report(self, code: str) -> Judgement:
        return self._runtime.judge_for(self._unhidden).report(code)

    def _unsolved(self) -> Iterator[Flaw]:
        judge, cure = self._runtime.judge_for(self._assignment), "Add a test that it fails."
        if judge.judge("").accepted:
            yield error("empty-passes", "An empty program passes every test.", cure)
        elif self._assignment.starter and judge.judge(self._assignment.starter).accepted:
            yield warning("starter-passes", "starter.py passes every test as it is.", cure)

    def _hidden(self) -> Iterator[Flaw]:
        assignment = self._assignment
        if all(test.hidden for test in assignment.tests):
            problem = "Every test is hidden, so a student who fails one is shown no example."
            yield warning("all-hidden", problem, "Leave one visible.")

    def _reference(self) -> Iterator[Flaw]:
        assignment, code = self._assignment, self._assignment.reference
        if "random" in usage(code).imports:
            yield warning("random", USES_RANDOM, "Let checker.py accept any right answer.")
        with self._sandbox.session(code, assignment) as session:
            times = {t.name: run_case(session, t).run.cpu for t in assignment.tests if not t.path}
        if slow := [name for name, cpu in times.items() if cpu > session.limits.cpu / 2]:
            problem = f"reference.py takes over half the time limit on {listed(slow)}."
            yield warning("slow", problem, "Raise `time_limit`, or slower programs will fail.")
        coverage, trials = Coverage(code), seeds_for(self._sandbox, assignment, code)
        if gaps := uncovered(coverage, marks_of(coverage, self._sandbox, assignment, trials)):
            problem = f"The tests do not cover reference.py: {listed(gaps, '; ')}."
            other = "" if assignment.has_suites else ", or let `unknot record` do so"
            yield warning("uncovered", problem, f"Add tests{other}.")

    def _supplied(self) -> Iterator[Flaw]:
        assignment, sandbox = self._assignment, self._sandbox
        if not (assignment.generator or assignment.validator):
            return
        tested = seeds_for(sandbox, assignment, assignment.reference or assignment.starter)
        made = supplied.generated(sandbox, assignment, tested) if assignment.generator else []
        for whose, trials in (("the tests'", tested), ("generator.py's", made)):
            valid = set(supplied.validated(sandbox, assignment, trials))
            if refused := [trial.shown for trial in trials if trial not in valid]:
                problem = (
                    f"validator.py refuses some of {whose} inputs, as {refused[0][:_SHOWN]!r}."
                )
                yield warning("validator-refuses", problem, "Correct one of the two.")
        if assignment.reference and (
            bad := supplied.failed_by_reference(sandbox, assignment, made)
        ):
            shown = min((trial.shown for trial in bad), key=lambda text: (len(text), text))
            problem = f"reference.py fails on some of generator.py's inputs, as {shown[:_SHOWN]!r}."
            yield warning("generator-invalid", problem, "Correct one of the two.")

    def _students(self, folder: Path, with_reference: bool) -> Iterator[Flaw]:
        judged: list[tuple[Path, str, Judgement]] = []
        for latest, *_ in histories(folder, _STUDENTS):
            with suppress(InputError):
                judge = self._runtime.judge_for(fitted(self._unhidden, latest))
                judged.append((latest, code := Source.read(latest).code, judge.judge(code)))
        accepted = {file: code for file, code, judgement in judged if judgement.accepted}
        if len(judged) > 1 and not accepted:
            places = Counter(found.failure and found.failure.test for *_, found in judged)
            usual = max(judged, key=lambda each: places[each[2].failure and each[2].failure.test])
            problem = (
                f"None of {len(judged)} students' programs passes. {usual[0]}: {_told(usual[2])}"
            )
            yield warning("nobody-passes", problem, "Check that test, `compare` and `module`.")
        if accepted and with_reference:
            yield from self._missed(accepted)

    def _missed(self, accepted: dict[Path, str]) -> Iterator[Flaw]:
        """Only differences that a test could catch: none sees that an argument has changed."""
        assignment = self._unhidden
        runs = explore(self._sandbox, assignment, assignment.reference).runs
        found = {file: self._difference(runs, code) for file, code in accepted.items()}
        if unlike := [(file, shown) for file, shown in found.items() if shown]:
            file, shown = unlike[0]
            problem = (
                f"{len(unlike)} of {len(accepted)} programs that pass differ from reference.py. "
                f"On {shown.input[:_SHOWN]!r}, {file} {shown.after}; the reference {shown.before}."
            )
            cure = "If that input is valid, make it a test. If not, say so in validator.py."
            yield warning("tests-miss", problem, cure)

    def _difference(self, runs: dict[Trial, Outcome], code: str) -> Counterexample | None:
        differs = Differences(self._unhidden, own=False)
        with (
            self._sandbox.session(code, self._unhidden) as session,
            Checker(self._sandbox, self._unhidden) as checker,
        ):
            for trial, ran in zip(runs, outcomes(session, list(runs), _SECONDS), strict=True):
                pair = [_as_tested(trial, outcome) for outcome in (runs[trial], ran)]
                if differs(*pair) and not differs.excused(trial, pair[0], pair[1], checker):
                    return Counterexample.of(trial, *pair)
        return None


def _as_tested(trial: Trial, outcome: Outcome) -> Outcome:
    printed = "" if trial.kind is Kind.CALL else outcome.printed
    return replace(outcome, mutations="", printed=printed, stderr="", storage="", state="")


def _told(judgement: Judgement) -> str:
    parts = [judgement.verdict.replace("_", " ")]
    if failure := judgement.failure:
        parts[0] += f" on {failure.test}"
        if judgement.verdict is Verdict.WRONG_ANSWER and failure.expected is not None:
            got = (failure.got or "")[:_SHOWN]
            parts[0] += f", expected {failure.expected[:_SHOWN]!r} and got {got!r}"
    return "\n".join([*parts, *judgement.message.splitlines()[-6:], *cures(judgement.message)])
