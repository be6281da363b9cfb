"""What a repair is held to: the tests, and generated inputs whose right answers are known."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import chain, islice
from statistics import median_low

from unknot.core.cache import Cache, digest
from unknot.course.assignment import Assignment, Case, Kind
from unknot.gate.behaviour.explore import explore
from unknot.gate.behaviour.plain import as_plain, recorded_tests
from unknot.peers import Classmates
from unknot.repair.results import CheckedAgainst
from unknot.repair.trying.runner import STALLED, Probe, ProbeResult, VersionRunner
from unknot.sandbox.compare import same_output, same_value
from unknot.sandbox.judge import Judge

_PANEL, _QUORUM, _MOST_ASKED = 12, 3, 60
_AGREEMENT = 0.8
_MOST_INPUTS, _MOST_TESTS, _LONGEST = 120, 40, 2000
_MOST_STEPS = 20_000

Answers = list[tuple[str, int] | None]
"""One program's output and steps on each input, or None where it fails."""


@dataclass(frozen=True)
class Oracle:
    tests: tuple[Probe, ...]
    """Those that are quick to run. The judge runs them all."""
    generated: tuple[Probe, ...] = ()
    check: CheckedAgainst = CheckedAgainst.TESTS
    reference: str = ""
    """Where the runner can try no generated input, the slower behaviour gate compares with this."""


def oracle_for(
    judge: Judge, cache: Cache, runner: VersionRunner, classmates: Classmates, generate: bool
) -> Oracle:
    """An input counts where the reference and four in five accepted programs give one answer."""
    assignment = judge.assignment
    reference = assignment.reference
    trusted = [reference] if reference and judge.screen(reference).accepted else []
    fallback = reference if trusted and generate else ""
    tests = _tests(assignment, assignment.tests) or _recorded(judge, trusted, classmates)
    panel = _panel(judge, cache, runner, classmates, tests) if tests else []
    if not (tests and (right := trusted + panel)):
        return Oracle(tests, reference=fallback)
    is_whole = assignment.settings.compare not in ("included", "regex")  # the answer, not a part
    is_known = generate and is_whole and (trusted or len(panel) >= _QUORUM)
    inputs = _inputs(judge, cache, right[0]) if is_known else ()
    key = digest("repair oracle", judge.identity, right, bool(inputs))
    if (agreed := cache.get(key)) is None:
        answers = [_answers(judge, cache, runner, code, (*tests, *inputs)) for code in right]
        columns = [list(column) for column in zip(*answers, strict=True)]
        agreed = [(_agreed(column, bool(trusted)), _steps(column)) for column in columns]
        cache.put(key, agreed)
    pairs = list(zip((*tests, *inputs), agreed, strict=True))
    generated = tuple(
        Probe(probe.kind, probe.given, answer, steps)
        for probe, (answer, steps) in pairs[len(tests) :]
        if answer is not None and steps
    )
    tests = tuple(
        replace(probe, steps=steps, may_be_long=False)
        for probe, (_, steps) in pairs[: len(tests)]
        if steps
    )
    check = CheckedAgainst.REFERENCE if trusted else CheckedAgainst.CLASSMATES
    if not generated:
        return Oracle(tests, reference=fallback)
    return Oracle(tests, generated, check)


def is_right(result: ProbeResult, probe: Probe, assignment: Assignment) -> bool:
    same = same_value if probe.kind is Kind.CALL else same_output
    return not result.error and same(probe.expected, result.output, assignment.settings)


def _recorded(judge: Judge, trusted: list[str], classmates: Classmates) -> tuple[Probe, ...]:
    """Where tests are code: the calls that they make, with a right program's answers."""
    latest = sorted({peer.author: peer.code for peer in classmates.peers}.values(), key=_shuffled)
    right = next(chain(trusted, (c for c in latest[:_PANEL] if judge.screen(c).accepted)), "")
    tests = recorded_tests(judge.sandbox, judge.assignment, right) if right else []
    return _tests(judge.assignment, tests)


def _tests(assignment: Assignment, tests: Sequence[Case]) -> tuple[Probe, ...]:
    """The smallest first."""
    quick = [
        test
        for test in tests
        if test.is_plain and len(test.given + test.expected) <= _LONGEST and not assignment.checker
    ]
    quick.sort(key=lambda test: (test.hidden, len(test.given + test.expected)))
    return tuple(
        Probe(
            test.kind,
            test.given.strip() if test.kind is Kind.CALL else test.given,
            test.expected,
            visible=not test.hidden,
            may_be_long=at > 1,
        )
        for at, test in enumerate(quick[:_MOST_TESTS])
    )


def _panel(
    judge: Judge,
    cache: Cache,
    runner: VersionRunner,
    classmates: Classmates,
    tests: Sequence[Probe],
) -> list[str]:
    """Accepted last attempts, in an order that has nothing to do with their authors' names."""
    latest = {peer.author: peer.code for peer in classmates.peers}
    asked = sorted(set(latest.values()), key=_shuffled)[:_MOST_ASKED]
    key = digest("repair panel", judge.identity, asked)
    if (found := cache.get(key)) is None:
        # The judge would wait out each endless loop, so those that stall here are asked last.
        stalls = [results[-1].error == STALLED for results in runner.run(asked, tests)]
        order = sorted(range(len(asked)), key=stalls.__getitem__)
        accepted = (at for at in order if judge.screen(asked[at]).accepted)
        cache.put(key, found := list(islice(accepted, _PANEL)))
    return [asked[at] for at in found]


_shuffled = lru_cache(maxsize=1 << 15)(digest)


def _inputs(judge: Judge, cache: Cache, code: str) -> tuple[Probe, ...]:
    """The smallest ones, where mistakes show most, and an even spread of the rest."""
    key = digest("repair inputs", judge.identity, code)
    if (rows := cache.get(key)) is None:
        runs = explore(judge.sandbox, judge.assignment, code).runs
        rows = [
            (trial.kind, trial.text)
            for given, outcome in runs.items()
            if (trial := as_plain(given))
            and len(trial.text) + len(outcome.printed + outcome.value) <= _LONGEST // 2
        ]
        few = _MOST_INPUTS // 4
        rows = rows[:few] + rows[few :: len(rows) // (3 * few) + 1]
        cache.put(key, rows)
    return tuple(Probe(Kind(kind), given) for kind, given in rows)


def _answers(
    judge: Judge, cache: Cache, runner: VersionRunner, code: str, probes: Sequence[Probe]
) -> Answers:
    key = digest("repair answers", judge.identity, code, [probe.given for probe in probes])
    if (found := cache.get(key)) is None:
        [results] = runner.run([code], [replace(p, steps=_MOST_STEPS) for p in probes], cover=True)
        found = [None if each.error else (each.output, each.steps) for each in results]
        if any(found):  # a fork that was lost says nothing
            cache.put(key, found)
    return list(found)


def _agreed(answers: Answers, first_is_trusted: bool) -> str | None:
    """Where accepted programs differ, as on how to order ties, the assignment does not say."""
    outputs = [answer[0] for answer in answers if answer]
    votes = Counter(output.rstrip() for output in outputs)
    if not outputs or (first_is_trusted and not answers[0]):
        return None
    output = outputs[0] if first_is_trusted else max(outputs, key=lambda o: votes[o.rstrip()])
    return output if votes[output.rstrip()] >= _AGREEMENT * len(answers) else None


def _steps(answers: Answers) -> int:
    """Enough for a clumsy program, or 0 if most right ones take too long."""
    usual = median_low(answer[1] if answer else _MOST_STEPS for answer in answers)
    return min(2 * _MOST_STEPS, 300 + 10 * usual) if usual < _MOST_STEPS else 0
