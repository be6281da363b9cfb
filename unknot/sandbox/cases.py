"""From the rows that a test file's run reports to a finding for each of its cases."""

import signal
from collections.abc import Iterator
from dataclasses import replace

from unknot.course.assignment import Case
from unknot.course.suites import function_for, functions, source_of
from unknot.sandbox.jobs import CaseRun, run_case
from unknot.sandbox.sandbox import Session
from unknot.sandbox.verdicts import CaseOutcome, Verdict, crash, over_limit, tidy

_VERDICTS = {
    "passed": Verdict.ACCEPTED,
    "skipped": Verdict.ACCEPTED,
    "failed": Verdict.WRONG_ANSWER,
    "error": Verdict.RUNTIME_ERROR,
    "memory": Verdict.MEMORY_LIMIT,
    "waited": Verdict.TIME_LIMIT,
}


def mark_cases(session: Session, test: Case, private: bool) -> Iterator[CaseOutcome]:
    """A time-out by the clock may be the machine's fault, so the file is tried once more."""
    for _ in range(2):
        result = run_case(session, test, private=private)
        findings = _findings(session, test, result)
        if result.run.timed_out or all(found.repeatable for found in findings):
            break
    return (_placed(test, found) for found in findings)


def _findings(session: Session, test: Case, result: CaseRun) -> list[CaseOutcome]:
    mark = result.token + " "
    rows = [(row[0].removeprefix(mark), *row[1:]) for row in result.rows if row[0].startswith(mark)]
    found: dict[str, CaseOutcome] = {}
    for event, name, detail in rows:
        # Of a case's subtests, set-up and tear-down, the first to fail speaks for it.
        if event in _VERDICTS and found.get(name, CaseOutcome("")).verdict is Verdict.ACCEPTED:
            flags = {"repeatable": event != "waited", "skipped": event == "skipped"}
            found[name] = CaseOutcome(name, _VERDICTS[event], tidy(detail), **flags)  # type: ignore[arg-type]
    started = [name for event, name, _ in rows if event == "start"]
    counts = [name for event, name, _ in rows if event == "found"]
    run = result.run
    fault = over_limit(run, result.error, session.limits, timed=False) or crash(run, False)
    failed = any(one.verdict is not Verdict.ACCEPTED for one in found.values())
    if not fault and not failed and (gap := _gap(test, rows, started, counts, found)):
        fault = Verdict.RUNTIME_ERROR, "\n".join([gap, tidy(run.stderr.decode(errors="replace"))])
    unfinished = [name for name in started if name not in found]
    if fault or unfinished:
        verdict, message = fault or (Verdict.RUNTIME_ERROR, "it exited before the test ended")
        repeatable = not run.timed_out and run.exit_code != -signal.SIGALRM
        name = unfinished[0] if unfinished else ""
        found.setdefault(
            name, last := CaseOutcome(name, verdict, message.strip(), repeatable=repeatable)
        )
        if found[name].verdict is Verdict.ACCEPTED:
            found[name] = last
    return list(found.values())


def _gap(
    test: Case,
    rows: list[tuple[str, ...]],
    started: list[str],
    counts: list[str],
    found: dict[str, CaseOutcome],
) -> str:
    """Why a run in which nothing failed still proves nothing."""
    events = {row[0] for row in rows}
    if "broken" in events:
        return "pytest could not run the file"
    if "done" not in events or len(counts) != 1 or not found.keys() >= set(started):
        return "it exited before the tests ended"
    passed_over = any(one.skipped and name not in started for name, one in found.items())
    if counts[0] != str(len(started)) and not passed_over:
        return "it stopped the tests early"
    return "none of its tests ran" if functions(test.given) and not found else ""


def _placed(test: Case, found: CaseOutcome) -> CaseOutcome:
    """With the case's full name and its source."""
    function = function_for(test.given, found.name)
    source = source_of(test.given, function) if function else None
    return replace(found, name=_full_name(test, found.name), input=source)


def written_name(test: Case, found: CaseOutcome) -> str:
    """As the file has it. A name from a run may hold a parameter, or whatever the program likes."""
    function = test.path and function_for(test.given, found.name.removeprefix(f"{test.name}::"))
    return _full_name(test, function.name if function else "")


def _full_name(test: Case, case: str) -> str:
    return "::".join(filter(None, (test.name, case[:200])))
