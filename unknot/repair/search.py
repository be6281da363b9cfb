"""The search for the passing program that is nearest to a failing one."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property
from itertools import chain

from rapidfuzz.distance import Indel

from unknot.change.minimise import minimise
from unknot.core.deadline import OutOfTimeError
from unknot.core.settings import RepairSettings
from unknot.core.source import parse
from unknot.gate.checks import SameBehaviour, compiles
from unknot.gate.gate import Gate, Ruling, each, policy_ruling
from unknot.gate.policy.constraints import Constraints, uses_what_is_asked
from unknot.gate.policy.disclosure import Disclosure
from unknot.gate.policy.memorised import is_memorised
from unknot.loop.search import Candidate, Context, Search
from unknot.repair.hinting import is_rewrite
from unknot.repair.text.outline import flaws, outline
from unknot.repair.text.patch import Patch
from unknot.repair.text.tokens import distance
from unknot.repair.trying.oracle import oracle_for
from unknot.repair.trying.prober import Prober
from unknot.repair.trying.runner import VersionRunner, open_runner

FAR = 10**9
_MOST_TRIMS = 3


class RepairSearch(Search):
    """For one thread."""

    def __init__(
        self, original: str, settings: RepairSettings, context: Context, runner: VersionRunner
    ) -> None:
        context.progress("finding inputs beyond the tests")
        given = (context.judge, context.runtime.cache, runner, context.classmates)
        oracle = oracle_for(*given, settings.generated_inputs)
        prober = Prober(runner, oracle, context.judge, settings.effort, self.check_time)
        policy = [each(compiles), each(self._keeps_policy)]
        checks = [*policy, prober.check, each(self._is_not_memorised), each(prober.judged)]
        if reference := oracle.reference:
            checks.append(SameBehaviour(context.judge, reference, own=False))
        super().__init__(original, Gate(checks), self._rank, context, settings.time_budget)
        self.settings, self.prober, self.oracle = settings, prober, oracle
        self.starts: dict[str, float] = {}
        """Each way to mend the student's syntax, with its extra cost. The likeliest is first."""
        self.bound = FAR
        """The distance to beat."""
        self._constraints = Constraints(self.assignment, original)

    @property
    def start(self) -> str:
        return next(iter(self.starts), self.original.code)

    @cached_property
    def own_flaws(self) -> int:
        """A patch may not get round the student's code by leaving it behind a `return`."""
        return flaws(outline(self.start).lines)

    def begin(self, starts: dict[str, float]) -> None:
        self.starts = starts
        if starts:
            self.prober.focus_on(self.start)
            self.disclosure = Disclosure(self.assignment, self.start)

    def take_turn(self, doing: str) -> None:
        self.progress(doing)
        self.prober.rejections = 0

    def distance(self, code: str) -> int:
        return distance(self.original.code, code)

    def allows(self, code: str) -> bool:
        """Whether a classmate's program compiles, and solves the task as the course asks."""
        if not compiles(code).passed or self._constraints.brought_in(code):
            return False
        return uses_what_is_asked(self.assignment.settings, code)

    def offer(self, candidates: Iterable[Candidate]) -> Candidate | None:
        """Keeps the nearest that passes the gate, if it is nearer than the best so far.

        Keystrokes break ties, since indenting ten lines is as many tokens as indenting one.
        """
        nearer: dict[str, Candidate] = {}
        for candidate in candidates:
            if self.distance(candidate.code) < self.bound:
                parent = candidate.parent or self.original
                nearer.setdefault(candidate.code, replace(candidate, parent=parent))
        codes = self.prober.promising(nearer)
        codes.sort(key=lambda code: (self.distance(code), Indel.distance(self.original.code, code)))
        if kept := super().offer(nearer[code] for code in codes):
            self.bound = self.distance(kept.code)
        return kept

    def offer_trimmed(self, before: str, candidates: Iterable[Candidate]) -> None:
        """Offers versions between `before` and each candidate, with as few edits as may be.

        Trimming runs only the probes that have failed most versions, so it starts again if its
        result fails another probe.
        """
        self.take_turn("undoing what is not needed")
        wholes = {candidate.code: candidate for candidate in candidates}
        patches = [Patch(before, code, self.own_flaws) for code in wholes]
        versions = [[patch.apply(patch.whole)] for patch in patches]
        try:
            for _ in range(_MOST_TRIMS if self.settings.trim and patches else 0):
                width = max(1, self.settings.effort // 8)
                versions = minimise(patches, self._promising_in_time, self.distance, width)
                if not self._only_seems_to_work(chain.from_iterable(versions)):
                    break
        except OutOfTimeError:
            self.budget.allow_overtime()
            self.offer(_each_version(wholes.values(), versions))
            raise
        self.offer(_each_version(wholes.values(), versions))

    def _promising_in_time(self, versions: Iterable[str]) -> list[str]:
        try:
            return self.prober.promising(versions)
        except OutOfTimeError:  # what was trimmed so far is still worth offering
            return []

    def _only_seems_to_work(self, versions: Iterable[str]) -> bool:
        nearest = min(self.prober.promising(versions), key=self.distance, default=None)
        if not nearest or self.distance(nearest) >= self.bound or self.prober.working([nearest]):
            return False
        self.prober.only_fit_tests = True
        return True

    def _rank(self, candidate: Candidate) -> int:
        return self.distance(candidate.code)

    def _keeps_policy(self, code: str) -> Ruling:
        if flaws(outline(code).lines) > self.own_flaws:
            return policy_ruling("It has code that does nothing, or can never run.")
        rules, start = self.assignment.settings, self.start
        if not uses_what_is_asked(rules, code) and is_rewrite(start, code):
            return policy_ruling("It solves the task without what the assignment asks for.")
        # Only the mended program shows what must stay, but mending may bring in what is banned.
        mended = Constraints(self.assignment, start, may_move=True)
        return policy_ruling(self._constraints.brought_in(code) or mended.breach(code))

    def _is_not_memorised(self, code: str) -> Ruling:
        """Generated inputs would show a table. If all tests have one answer, it may be printed."""
        tests = self.assignment.tests
        if self.oracle.generated or len({test.expected for test in tests}) == 1:
            return Ruling()
        memorised = is_memorised(parse(self.start if self.starts else ""), parse(code), tests)
        return policy_ruling("It holds the tests' inputs or answers." if memorised else None)


def _each_version(wholes: Iterable[Candidate], versions: list[list[str]]) -> list[Candidate]:
    histories = zip(wholes, versions, strict=True)
    return [replace(whole, code=code) for whole, history in histories for code in history]


@contextmanager
def open_search(code: str, settings: RepairSettings, context: Context) -> Iterator[RepairSearch]:
    """Its jail serves this one student, and ends with the block."""
    with open_runner(context.runtime.sandbox, context.judge.assignment, code) as runner:
        yield RepairSearch(code, settings, context, runner)
