"""Every input that can tell a program from another version of itself, bad ones included."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice, zip_longest

from unknot.course.assignment import Kind
from unknot.gate.behaviour import supplied, variations
from unknot.gate.behaviour.coverage import Coverage
from unknot.gate.behaviour.explore import UNBOUNDED, Explorer, Run
from unknot.gate.behaviour.probing import code_marks
from unknot.gate.behaviour.recording import IMPORT_ONLY
from unknot.gate.behaviour.runs import MANY_STEPS, TOO_LONG, Outcome, Trial, outcomes
from unknot.gate.behaviour.unreached import Untested
from unknot.sandbox.sandbox import Sandbox, Session

_VARIED, _SEQUENCES, _MALFORMED, _FEW = 150, 40, 150, 6
_MOST_ROUNDS, _IDLE_ROUNDS, _RARE = 10, 2, 6
_REWORDED = 250
_MOST_EFFORT, _MOST_LONG_TESTS = 4.0, 3


class ThoroughExplorer(Explorer):
    """Whatever keeps the structure of the tests' inputs counts, and so does failing on purpose.

    An input that breaks the structure counts where the program has code for it.
    """

    def __init__(
        self, sandbox: Sandbox, session: Session, seeds: list[Trial], coverage: Coverage
    ) -> None:
        super().__init__(sandbox, session, seeds, coverage)
        self._plain: set[Trial] = set()
        self._broken: list[Run] = []
        self._broken_marks: set[str] = set()

    def explore(self) -> dict[Trial, Outcome]:
        super().explore()
        if any(seed.kind is not Kind.INPUT for seed in self._seeds):
            origin = next(seed for seed in self._seeds if seed.kind is not Kind.INPUT)
            self._keep(self._run([Trial(Kind.DOCTEST, IMPORT_ONLY, secret=origin.secret)]))
        again = (variations.run_again(*run) for run in self._runs.items() if run[1].written)
        self._keep(self._run(list(islice(filter(None, again), 2 * _FEW))))
        return dict(sorted(self._runs.items(), key=lambda run: self._order(run[0])))

    def _counts(self, outcome: Outcome) -> bool:
        return not outcome.crashed

    def _order(self, trial: Trial) -> tuple[int, ...]:
        return trial.secret, trial not in self._plain, *super()._order(trial)

    def _run_tests(self, seeds: list[Trial]) -> None:
        """A test that takes many steps is still run, if it may reach what the others do not."""
        super()._run_tests(seeds)
        left = sorted((s for s in seeds if s not in self._runs), key=super()._order)
        if not (left and self._untested()):
            return
        left = left[:_MOST_LONG_TESTS]
        first = zip(left, outcomes(self._session, left, self.seconds), strict=True)
        long = [replace(seed, steps=MANY_STEPS) for seed, run in first if run.error == TOO_LONG]
        if long and not self._runs.keys() - {Trial(Kind.DOCTEST, IMPORT_ONLY)}:
            self._seeds = [replace(seed, steps=MANY_STEPS) for seed in self._seeds]
        self._tried.difference_update(long)
        self._keep(run for run in self._run(long) if self._is_new(run[1]))

    def _run_in_order(self, trials: Sequence[Trial]) -> Iterator[Run]:
        return super()._run_in_order(trials if self._session.effort < _MOST_EFFORT else ())

    def _valid(self, trials: list[Trial]) -> list[Trial]:
        """A validator knows only the tests' kind of input, so it is not asked about the others."""
        kinds = {seed.kind for seed in self._seeds}
        asked = [trial for trial in trials if trial.kind in kinds and trial.text != IMPORT_ONLY]
        valid = supplied.validated(self._sandbox, self._assignment, asked, odd=bool(self._runs))
        refused = set(asked).difference(valid)
        return [trial for trial in trials if trial not in refused]

    def _go_further(self) -> None:
        self._plain = set(self._runs)
        unusual = [*self._usual(self._fresh(2 * UNBOUNDED, True)), *self._unusual[-3 * UNBOUNDED :]]
        self._keep(self._run(unusual))
        tests = [seed for seed in self._seeds if not seed.secret]
        self._sort(self._run(list(variations.reworded(tests, _REWORDED, self._rng))))
        starts = self._starts()
        self._keep(self._run(self._several_calls(starts)))
        # Not the shortest first: they lack their end marker, and some programs then never stop.
        words = self._rng.constants.words
        malformed = (variations.malformed(trial, words) for trial in starts)
        self._sort(self._run_in_order(_some(malformed, _MALFORMED)))
        self._keep(self._run_in_order(_some(map(variations.mistyped, starts), _MALFORMED // 3)))
        self._vary()
        handled = self._coverage.failures | (self._broken_marks - set(self._marks))
        for trial, outcome in self._broken:
            if handled & code_marks(outcome.marks) or self._is_meant(trial, outcome):
                self._runs[trial] = outcome

    def _is_meant(self, trial: Trial, outcome: Outcome) -> bool:
        """`if not text` is there for None too, though an empty text takes the same way."""
        if outcome.error:
            return True
        return variations.passes_none(trial) and self._coverage.has_false_argument(outcome.marks)

    def _starts(self) -> list[Trial]:
        """A small test of each shape, then other inputs that each went a way of their own."""
        useful = [trial for trial in self._corpus if trial.text != IMPORT_ONLY]
        tests = [trial for trial in useful if trial in self._seeds]
        by_size = sorted(tests, key=lambda trial: len(trial.text), reverse=True)
        first = list({id(trial.shape): trial for trial in by_size}.values())
        return list(dict.fromkeys([*first, *useful]))[: max(_FEW, len(first))]

    def _several_calls(self, starts: list[Trial]) -> list[Trial]:
        coded = [t for t in self._corpus if t.kind is not Kind.INPUT and t.text != IMPORT_ONLY]
        made = [variations.sequence(coded, self._rng) for _ in range(_SEQUENCES if coded else 0)]
        return [*made, *_some(map(variations.aliased, [*starts, *coded]), 3 * _FEW)]

    def _vary(self) -> None:
        """One round for any program, and more for as long as they may reach what none has."""
        idle, rng = 0, self._rng
        for turn in range(_MOST_ROUNDS if self._corpus else 0):
            before = len(self._reached())
            starts = rng.choices(self._corpus, range(1, len(self._corpus) + 1), k=_VARIED)
            trials = [variations.varied(trial, rng) for trial in starts]
            trials += [variations.varied(trial, rng) for trial in trials[::3]]
            self._sort(run for run in self._run(trials) if not turn or self._is_rare(run[1]))
            idle = 0 if len(self._reached()) > before else idle + 1
            if idle > _IDLE_ROUNDS or not self._untested():
                return

    def _sort(self, runs: Iterable[Run]) -> None:
        """Keeps those with the tests' structure. The others wait until all such have been run."""
        for trial, outcome in runs:
            if variations.keeps_structure(trial, self._rng.constants.fractions):
                self._keep([(trial, outcome)])
                continue
            if self._is_new(outcome):
                self._corpus.append(trial)
            self._broken.append((trial, outcome))
            self._broken_marks |= code_marks(outcome.marks)

    def _reached(self) -> set[str]:
        return self._broken_marks.union(self._marks)

    def _untested(self) -> bool:
        return bool(Untested(self._coverage, self._reached()))

    def _is_new(self, outcome: Outcome) -> bool:
        return not code_marks(outcome.marks) <= self._reached()

    def _is_rare(self, outcome: Outcome) -> bool:
        return any(self._marks[mark] < _RARE for mark in outcome.marks.split())


def _some(groups: Iterable[Iterator[Trial]], most: int) -> list[Trial]:
    """All of the first group, which is the plainest input's, and the others' in turn."""
    first, *others = [*groups, iter(())]
    in_turn = filter(None, chain.from_iterable(zip_longest(*others)))
    return [*islice(first, most), *islice(in_turn, most // 2)]
