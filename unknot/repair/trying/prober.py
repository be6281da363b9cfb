"""Tells quickly which of many versions work: by the probes, or without any by the judge."""

from collections.abc import Callable, Iterable, Sequence

from unknot.gate.checks import ruling_for
from unknot.gate.gate import Decision, Ruling
from unknot.repair.trying.oracle import Oracle, is_right
from unknot.repair.trying.runner import STALLED, Probe, ProbeResult, VersionRunner
from unknot.sandbox.judge import Judge, Verdict

_FIRST_PROBES, _SECOND_PROBES = 2, 14
_REJECTIONS = 3  # for each unit of effort


class Prober:
    """For one thread."""

    def __init__(
        self,
        runner: VersionRunner,
        oracle: Oracle,
        judge: Judge,
        effort: int,
        check_time: Callable[[], None],
    ) -> None:
        self._check_time = check_time
        self.runner, self.oracle, self._judge, self._effort = runner, oracle, judge, effort
        self.probes = [*oracle.tests, *oracle.generated]
        """Whichever last told a wrong version from a right one moves to the front."""
        self.only_fit_tests = False
        """Some version passed the tests, and failed on a generated input."""
        self.rejections = 0
        """By the judge, since a proposer last began its turn."""
        self._accepted: set[str] = set()
        self._working: dict[str, bool] = {}
        self._is_patient = True

    def focus_on(self, code: str) -> None:
        """Puts some probes that the student's program fails first."""
        [results] = self.runner.run([code], self.probes)
        failed = [p for r, p in zip(results, self.probes, strict=True) if not self.is_right(r, p)]
        step = len(failed) // 6 + 1
        self.probes[:] = dict.fromkeys([*failed[:1], *failed[::-step], *self.probes])

    def is_right(self, result: ProbeResult, probe: Probe) -> bool:
        return is_right(result, probe, self._judge.assignment)

    def is_passable(self, result: ProbeResult, probe: Probe) -> bool:
        may_be_slow = result.error == STALLED and probe.may_be_long and self._is_patient
        return may_be_slow or self.is_right(result, probe)

    def promising(self, versions: Iterable[str]) -> list[str]:
        """Those that pass the most telling probes, which is nearly always those that work."""
        self._check_time()
        versions = list(dict.fromkeys(versions))
        if not self.probes:
            return [code for code in versions if self.judged(code).passed]
        if left := [code for code in versions if code not in self._working]:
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

    def check(self, codes: Sequence[str]) -> list[Ruling]:
        """`working`, as one of a gate's checks."""
        passed = self.working(codes)
        failed = [code for code in codes if code not in passed]
        self.only_fit_tests |= bool(self._passing(failed, list(self.oracle.tests)))
        return [Ruling() if code in passed else Ruling(Decision.FAILS_TESTS) for code in codes]

    def judged(self, code: str) -> Ruling:
        """The judge is slow, so each turn of a proposer may hear it say no only so often."""
        if code in self._accepted:
            return Ruling()
        if self.rejections >= _REJECTIONS * self._effort:
            return Ruling(Decision.FAILS_TESTS)
        self._check_time()
        judgement = self._judge.screen(code)
        if judgement.accepted:
            self._accepted.add(code)
        elif judgement.verdict is Verdict.TIME_LIMIT:
            self._is_patient = False
            self.rejections += 10
        else:
            self.rejections += 1
        return ruling_for(judgement)

    def _passing(self, versions: list[str], probes: list[Probe]) -> list[str]:
        passed = []
        probes = sorted(probes, key=lambda probe: probe.may_be_long)  # a stall hides the rest
        for code, results in zip(versions, self.runner.run(versions, probes), strict=True):
            pairs = zip(results, probes, strict=True)
            failed = next(((r, p) for r, p in pairs if not self.is_passable(r, p)), None)
            if failed is None:
                passed.append(code)
            elif failed[0].error != "SyntaxError" and failed[1] is not probes[0]:
                at = next(n for n, probe in enumerate(self.probes) if probe is failed[1])
                self.probes.insert(0, self.probes.pop(at))
        return passed
