"""The state of one repair: which versions work, and the nearest one that passes the gate."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from rapidfuzz.distance import Indel

from unknot.core.repair_settings import Proposer, RepairSettings
from unknot.core.source import parse
from unknot.gate.behaviour.baseline import Baseline
from unknot.gate.policy.constraints import Constraints
from unknot.gate.policy.memorised import is_memorised
from unknot.loop.runtime import Runtime
from unknot.loop.sampling import Progress
from unknot.repair.text.outline import flaws, outline, syntax_error
from unknot.repair.text.tokens import distance
from unknot.repair.trying.bench import STALLED, Bench, Probe, Result
from unknot.repair.trying.standard import Standard, is_right
from unknot.sandbox.judge import Judge, Verdict

FAR = 10**9
_FIRST_PROBES, _SECOND_PROBES = 2, 14
_REJECTIONS = 3  # for each unit of effort


@dataclass(frozen=True)
class Fix:
    code: str
    source: Proposer
    distance: int


@dataclass
class Search:
    """For one thread."""

    original: str
    runtime: Runtime
    settings: RepairSettings
    judge: Judge
    bench: Bench
    standard: Standard
    progress: Progress
    starts: dict[str, float] = field(default_factory=dict)
    """The student's program with its syntax mended, the likeliest way first, with its doubt."""
    best: Fix | None = None
    notes: list[str] = field(default_factory=list)
    only_fit_tests: bool = False
    """Some version passed the tests, and failed on a generated input."""
    compared: dict[str, int] = field(default_factory=dict)
    """On how many inputs the behaviour gate compared a version with the reference."""
    _accepted: set[str] = field(default_factory=set)
    _working: dict[str, bool] = field(default_factory=dict)
    _refused: set[str] = field(default_factory=set)
    _rejections: int = 0
    _is_patient: bool = True

    @property
    def bound(self) -> int:
        """The distance to beat."""
        return self.best.distance if self.best else FAR

    @property
    def start(self) -> str:
        return next(iter(self.starts), self.original)

    @cached_property
    def probes(self) -> list[Probe]:
        """Whichever last told a wrong version from a right one moves to the front."""
        return [*self.standard.tests, *self.standard.generated]

    def begin(self, starts: dict[str, float]) -> None:
        """Puts some probes that the student's program fails, and some that it passes, first."""
        self.starts = starts
        for results in self.bench.run(list(starts)[:1], self.probes):
            failed = [
                p for r, p in zip(results, self.probes, strict=True) if not self.is_right(r, p)
            ]
            step = len(failed) // 6 + 1
            self.probes[:] = dict.fromkeys([*failed[:1], *failed[::-step], *self.probes])

    def take_turn(self, doing: str) -> None:
        self.progress(doing)
        self._rejections = 0

    def distance(self, code: str) -> int:
        return distance(self.original, code)

    def is_right(self, result: Result, probe: Probe) -> bool:
        return is_right(result, probe, self.judge.assignment)

    def promising(self, versions: Iterable[str]) -> list[str]:
        """Those that pass the most telling probes, which is nearly always those that work."""
        versions = list(dict.fromkeys(versions))
        left = [code for code in versions if code not in self._working]
        if not self.probes:
            return [code for code in versions if self._is_accepted(code)]
        if left:
            self._working |= dict.fromkeys(left, False)
            first, second = self.probes[:_FIRST_PROBES], self.probes[_FIRST_PROBES:_SECOND_PROBES]
            for probes in (first, second) if len(left) > 8 else (first + second,):
                left = self._passing(left, probes)
            self._working |= dict.fromkeys(left, True)
        return [code for code in versions if self._working[code]]

    def working(self, versions: Sequence[str]) -> list[str]:
        """Those that pass every probe."""
        hopeful = self.promising(versions)
        passed = self._passing(hopeful, list(self.probes))
        if len(passed) < len(hopeful):  # the probe that told may tell on others too
            self._working = {code: False for code, works in self._working.items() if not works}
            self._working |= {code: code in passed for code in hopeful}
        return passed

    def offer(self, versions: Iterable[str], source: Proposer) -> bool:
        """Keeps the nearest that passes the gate, if it is nearer than the best so far."""
        nearer = {code: far for code in versions if (far := self.distance(code)) < self.bound}
        for code in sorted(self.promising(nearer), key=lambda c: (nearer[c], self._keystrokes(c))):
            if code not in self._refused and self._admits(code):
                self.best = Fix(code, source, nearer[code])
                return True
            self._refused.add(code)
        return False

    def allows(self, code: str) -> bool:
        """It compiles, and brings in nothing that the course forbids."""
        return not (syntax_error(code) or self._constraints.brought_in(code))

    @cached_property
    def own_flaws(self) -> int:
        """A patch may not get round the student's code by leaving it behind a `return`."""
        return flaws(outline(self.start).lines)

    def _keystrokes(self, code: str) -> int:
        """Indenting ten lines is as many tokens as indenting one."""
        return Indel.distance(self.original, code)

    def _admits(self, code: str) -> bool:
        self.runtime.check_open()
        if flaws(outline(code).lines) > self.own_flaws or not self.allows(code):
            return False
        if not self.working([code]):
            self.only_fit_tests |= self._passing([code], list(self.standard.tests)) == [code]
            return False
        return not self._is_memorised(code) and self._is_accepted(code) and self._agrees(code)

    def _is_accepted(self, code: str) -> bool:
        """The judge is slow, so each turn of a proposer may hear it say no only so often."""
        if code not in self._accepted and self._rejections < _REJECTIONS * self.settings.effort:
            verdict = self.judge.screen(code).verdict
            self._accepted.update([code] * (verdict is Verdict.ACCEPTED))
            self._is_patient &= verdict is not Verdict.TIME_LIMIT
            self._rejections += {Verdict.ACCEPTED: 0, Verdict.TIME_LIMIT: 10}.get(verdict, 1)
        return code in self._accepted

    def _agrees(self, code: str) -> bool:
        if not self.standard.reference:
            return True
        evidence = self._baseline.check(code)
        self.only_fit_tests |= not evidence.same
        self.compared[code] = evidence.inputs_tried
        return evidence.same

    @cached_property
    def _baseline(self) -> Baseline:
        judge = self.judge
        return Baseline(judge.sandbox, judge.assignment, self.standard.reference, own=False)

    def _is_memorised(self, code: str) -> bool:
        """Generated inputs would show it. Where all tests have one answer, it may be printed."""
        tests = self.judge.assignment.tests
        if self.standard.generated or len({test.expected for test in tests}) == 1:
            return False
        own = self.start if self.starts else ""
        return is_memorised(parse(own), parse(code), tests)

    def _passing(self, versions: list[str], probes: list[Probe]) -> list[str]:
        passed = []
        probes = sorted(probes, key=lambda probe: probe.may_be_long)  # a stall hides the rest
        for code, results in zip(versions, self.bench.run(versions, probes), strict=True):
            pairs = zip(results, probes, strict=True)
            failed = next(((r, p) for r, p in pairs if not self.is_passable(r, p)), None)
            if failed is None:
                passed.append(code)
            elif failed[0].error != "SyntaxError" and failed[1] is not probes[0]:
                at = next(n for n, probe in enumerate(self.probes) if probe is failed[1])
                self.probes.insert(0, self.probes.pop(at))
        return passed

    def is_passable(self, result: Result, probe: Probe) -> bool:
        may_be_slow = result.error == STALLED and probe.may_be_long and self._is_patient
        return may_be_slow or self.is_right(result, probe)

    @cached_property
    def _constraints(self) -> Constraints:
        return Constraints(self.judge.assignment, self.original)
