"""Chooses the inputs for one program, steered by the branches that it takes on them."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from unknot.course.assignment import Assignment
from unknot.gate.behaviour import samples, supplied
from unknot.gate.behaviour.coverage import Coverage
from unknot.gate.behaviour.probing import code_marks
from unknot.gate.behaviour.randomness import Constants, InputRandom
from unknot.gate.behaviour.recording import IMPORT_ONLY, recorded
from unknot.gate.behaviour.runs import STOPPED, TOO_LONG, Outcome, Trial, effort_of, outcomes
from unknot.gate.behaviour.shape import Fit
from unknot.sandbox.sandbox import Sandbox, Session

NUMBER = re.compile(r"(?<![\w.])-?[0-9]{1,18}(?![\w.])")
FRESH, UNBOUNDED, AIMED, VARIED, ROUNDS = 360, 60, 100, 50, 3
_MOST_TEST_SIZE = 20_000
_ROUND_EFFORT, _LEAST_INPUTS = 0.6, 16

Run = tuple[Trial, Outcome]
NewExplorer = Callable[[Sandbox, Session, list[Trial], Coverage], "Explorer"]


@dataclass(frozen=True)
class Exploration:
    runs: dict[Trial, Outcome]
    """The plainest and smallest first, and hidden ones last."""
    coverage: Coverage
    seconds: float
    """CPU time that is ample for one input."""


def seeds_for(sandbox: Sandbox, assignment: Assignment, code: str) -> list[Trial]:
    """The tests' own inputs. For tests that are code, the calls that they make into `code`."""
    given = (*samples.given_by_tests(assignment, code), *recorded(sandbox, assignment, code))
    return samples.seeds(given, assignment.prelude)


def explore(
    sandbox: Sandbox, assignment: Assignment, code: str, kind: NewExplorer | None = None
) -> Exploration:
    coverage, seeds = Coverage(code), seeds_for(sandbox, assignment, code)
    with sandbox.session(coverage.probed, assignment) as session:
        explorer = (kind or Explorer)(sandbox, session, seeds, coverage)
        return Exploration(explorer.explore(), coverage, explorer.seconds)


class Explorer:
    """Finds inputs like the tests', on which the program works. Any right program takes them."""

    seed = 0

    def __init__(
        self, sandbox: Sandbox, session: Session, seeds: list[Trial], coverage: Coverage
    ) -> None:
        self._sandbox, self._assignment, self._session = sandbox, session.assignment, session
        self._seeds, self._coverage = seeds, coverage
        self._rng = InputRandom(self.seed, Constants.of(coverage.model.tree))
        self._tried: set[Trial] = set()
        self._runs: dict[Trial, Outcome] = {}
        self._marks: Counter[str] = Counter()
        self._corpus: list[Trial] = []
        self._nearest: dict[tuple[str, frozenset[str]], tuple[float, Trial]] = {}
        self._unusual: list[Trial] = []
        shortest = min(self._seeds, key=lambda seed: len(seed.text))
        self.seconds = 0.05 + 2 * effort_of(session, shortest)

    def explore(self) -> dict[Trial, Outcome]:
        self._run_tests([seed for seed in self._seeds if len(seed.text) <= _MOST_TEST_SIZE])
        if self._assignment.generator:
            self._keep(self._run(supplied.generated(self._sandbox, self._assignment, self._seeds)))
        if self._assignment.validator or not self._assignment.generator:
            self._invent()
        return dict(sorted(self._runs.items(), key=lambda run: self._order(run[0])))

    def _run_tests(self, seeds: list[Trial]) -> None:
        self._keep(self._run(seeds))

    def _order(self, trial: Trial) -> tuple[int, ...]:
        return _turn(trial)

    def _counts(self, outcome: Outcome) -> bool:
        return not outcome.error

    def _invent(self) -> None:
        self._keep(self._run(self._usual(self._fresh(FRESH, unbounded=False))))
        for _ in range(ROUNDS):
            self._keep(self._run(self._usual([*self._aimed(), *self._varied()])))
        self._go_further()

    def _go_further(self) -> None:
        """An unusual input counts where the program has a branch that only such inputs reach."""
        unusual = [*self._usual(self._fresh(UNBOUNDED, True)), *self._unusual[: 2 * UNBOUNDED]]
        open_cases = self._coverage.cases - set(self._marks)
        self._keep(run for run in self._run(unusual) if open_cases & code_marks(run[1].marks))

    def _fresh(self, count: int, unbounded: bool) -> Iterator[Trial]:
        origins = list({id(seed.shape): seed for seed in reversed(self._seeds)}.values())
        origins = [seed for seed in origins if seed.text != IMPORT_ONLY] or origins
        for at in range(count):
            origin = origins[at % len(origins)]
            assert origin.shape
            self._rng.new_input(unbounded or (bool(self._assignment.validator) and at % 3 == 0))
            yield replace(origin, text=origin.shape.make(self._rng))

    def _aimed(self) -> Iterator[Trial]:
        """Moves a number by just what a comparison lacked to meet its boundary, or to pass it.

        A boundary is sought on each path, since it shows only where the other conditions let it.
        """
        rng = self._rng
        starts = list(self._nearest.values())
        for gap, trial in rng.choices(starts, k=AIMED) if starts else ():
            if numbers := list(NUMBER.finditer(trial.text)):
                number = rng.choice(numbers)
                move = (round(gap) + rng.choice((0, 0, 0, 1, -1))) * rng.choice((1, -1))
                yield with_number(trial, number, int(number[0]) + move)

    def _varied(self) -> Iterator[Trial]:
        """Small changes to the tests, and to the inputs that first reached something."""
        rng = self._rng
        for trial in rng.choices(self._corpus, k=VARIED) if self._corpus else ():
            for _ in range(rng.randint(1, 2)):
                if numbers := list(NUMBER.finditer(trial.text)):
                    number = rng.choice(numbers)
                    near = [
                        int(number[0]),
                        int(rng.choice(numbers)[0]),
                        0,
                        *rng.constants.numbers,
                    ]
                    value = int(rng.choice(near if rng.chance(0.5) else near[:2]))
                    trial = with_number(trial, number, value + rng.choice((0, 0, 1, -1)))
            yield trial

    def _usual(self, trials: Iterable[Trial]) -> list[Trial]:
        """Drops the broken ones and sets the unusual ones aside, unless a validator decides."""
        usual = []
        for trial in dict.fromkeys(trials):
            if trial.shape and trial not in self._tried:
                fit = trial.shape.fit(trial.text)
                if fit is Fit.USUAL or (fit and self._assignment.validator):
                    usual.append(trial)
                elif fit:
                    self._unusual.append(trial)
        return usual

    def _run(self, trials: Sequence[Trial]) -> Iterator[Run]:
        """From small to large, until they get too slow."""
        return self._run_in_order(sorted(trials, key=_turn))

    def _run_in_order(self, trials: Sequence[Trial]) -> Iterator[Run]:
        new = [trial for trial in dict.fromkeys(trials) if trial not in self._tried]
        self._tried.update(new)
        new = self._valid(new)
        waste, budget = 0, self._session.effort + _ROUND_EFFORT
        results = zip(new, outcomes(self._session, new, self.seconds), strict=True)
        for done, (trial, outcome) in enumerate(results, 1):
            waste = max(0, waste + {STOPPED: 15, TOO_LONG: 2}.get(outcome.error, -1))
            if self._counts(outcome):
                yield trial, outcome
            if waste > 25 or (self._session.effort > budget and done >= _LEAST_INPUTS):
                return

    def _valid(self, trials: list[Trial]) -> list[Trial]:
        return supplied.validated(self._sandbox, self._assignment, trials)

    def _keep(self, runs: Iterable[Run]) -> None:
        for trial, outcome in runs:
            self._runs[trial] = outcome
            if not self._steers(trial):
                continue
            marks = outcome.marks.split()
            if trial in self._seeds or not all(map(self._marks.__contains__, marks)):
                self._corpus.append(trial)
            self._marks.update(marks)
            path = code_marks(outcome.marks)
            for site, gap in _gaps(outcome):
                known = self._nearest.get((site, path))
                if known is None or abs(gap) < abs(known[0]):
                    self._nearest[site, path] = gap, trial

    def _steers(self, trial: Trial) -> bool:
        """A hidden test steers nothing that a student may see."""
        return not trial.secret or all(s.secret for s in self._seeds if s.shape is trial.shape)


def _gaps(outcome: Outcome) -> Iterator[tuple[str, float]]:
    for site, gap in re.findall(r"([0-9]+):(-?[0-9]{1,18}(?:\.[0-9]+)?)(?= |$)", outcome.gaps):
        yield site, float(gap)


def with_number(trial: Trial, number: re.Match[str], value: int) -> Trial:
    return replace(trial, text=f"{trial.text[: number.start()]}{value}{trial.text[number.end() :]}")


def _turn(trial: Trial) -> tuple[bool, int, int]:
    """Small before large, and hidden ones last."""
    digits = max(map(len, re.findall("[0-9]+", trial.text)), default=0)
    return trial.secret, digits, len(trial.text)
