"""The `rules` proposer: a best-first search over small changes, led by the failing probes."""

import heapq
import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from rapidfuzz.distance import Indel

from unknot.loop.search import Candidate
from unknot.repair.rules import expressions, names, printing, statements
from unknot.repair.rules.program import BuggyProgram
from unknot.repair.search import RepairSearch
from unknot.repair.text.outline import flaws, outline, syntax_error
from unknot.repair.trying.runner import STALLED, Probe, ProbeResult

_RULES = (names, printing, expressions, statements)
_MOST_MUTANTS, _MOST_KEPT, _MOST_PROBES, _MOST_ALIKE = 450, 30, 16, 2
# In the units of a score, which is 1 for a right answer:
_COST_WEIGHT = 0.04  # of a mutant's cost
_SYNTAX_WEIGHT = 0.3  # of an unlikely way to mend the syntax
_SIBLING_PENALTY = 0.015  # for each better sibling
_PLATEAU = 0.1  # for a change that gains nothing
_COVERAGE = 0.6  # for running every line: skipping code hides a crash, and mends nothing


@dataclass(order=True)
class _Version:
    rank: float
    code: str = field(compare=False)
    results: list[ProbeResult] = field(compare=False)
    start: str = field(compare=False)
    spent: float = field(compare=False)


class MutantSearch:
    """Goes on where it stopped, so that slower proposers can have a turn in between."""

    def __init__(self, search: RepairSearch) -> None:
        self._search = search
        self._lines = outline(search.start).lines
        self._seen = set(search.starts)
        self._behaviours = Counter[object]()
        self._probes = _chosen_probes(search)
        starts = list(search.starts.items())[:_MOST_KEPT]
        self._queue = sorted(self._graded({code: _SYNTAX_WEIGHT * cost for code, cost in starts}))

    def go_on(self, steps: int) -> None:
        """Each step tries every small change to the best version so far."""
        search = self._search
        search.take_turn("trying small changes")
        if not self._probes:
            self._try_without_probes()
        while steps and self._queue:
            search.check_time()
            version = heapq.heappop(self._queue)
            self._behaviours[seen := _behaviour(version.results)] += 1
            is_new = self._behaviours[seen] <= _MOST_ALIKE
            is_near = is_new and search.distance(version.code) + 1 < search.bound
            if is_near and not syntax_error(version.code):  # the rules need a syntax tree
                steps -= 1
                self._step(version)

    def _try_without_probes(self) -> None:
        """With tests that probes cannot run, there is time for the cheapest changes only."""
        for version in self._queue[:1]:
            for code in list(self._mutants(version)):
                if self._search.offer([Candidate(code)]):
                    break
        self._queue = []

    def _step(self, version: _Version) -> None:
        search, costs = self._search, self._mutants(version)
        better = self._better(version, costs)
        kept = {code: version.spent + _COST_WEIGHT * costs[code] for code in better}
        children = self._graded(kept, version.start)
        passing = [
            Candidate(c.code)
            for c in children
            if all(map(search.prober.is_passable, c.results, self._probes))
        ]
        if (found := search.offer(passing)) and version.code != version.start:
            search.offer_trimmed(version.start, [found])
        for place, child in enumerate(sorted(children)):
            if child.rank - child.spent >= version.rank - version.spent:
                child.spent += _PLATEAU
                child.rank += _PLATEAU
            child.rank += _SIBLING_PENALTY * place
            heapq.heappush(self._queue, child)

    def _mutants(self, version: _Version) -> dict[str, float]:
        """With their costs. The cheapest on the most suspect rows come first."""
        search = self._search
        shown = [probe for probe in search.oracle.tests if probe.visible]
        program = BuggyProgram(version.code, shown, search.assignment.prelude)
        suspicion = self._suspicion(version)
        every = [mutant for rule in _RULES for mutant in rule.mutants(program)]
        every.sort(key=lambda mutant: mutant.cost / suspicion.get(mutant.row, 0.5))
        most, chosen = _MOST_MUTANTS // (2 if search.kept else 1), dict[str, float]()
        for cost, _, code in every:
            if code not in self._seen and len(chosen) < most:
                self._seen.add(code)
                if not search.kept or search.distance(code) < search.bound:
                    chosen[code] = cost
        return chosen

    def _failed(self, version: _Version) -> list[tuple[ProbeResult, Probe]]:
        pairs = zip(version.results, self._probes, strict=True)
        return [pair for pair in pairs if not self._search.prober.is_right(*pair)]

    def _suspicion(self, version: _Version) -> dict[int, float]:
        """Ochiai's measure for each row that ran, and more for a row that raised."""
        failed = [result for result, _ in self._failed(version)]
        bad, every = (
            Counter(n for r in each for n in r.rows) for each in (failed, version.results)
        )
        scores = {row: 0.3 + bad[row] / math.sqrt(len(failed) * every[row] or 1) for row in every}
        return scores | {0: 1} | {result.last_row: 2 for result in failed if result.error}

    def _better(self, version: _Version, costs: dict[str, float]) -> list[str]:
        """Those that do better on two probes where `version` fails, and a few that only differ."""
        failed = self._failed(version)
        asked = {probe: result for result, probe in failed[:1] + failed[-1:]}
        old = sum(map(self._score, asked.values(), asked))
        results = dict(
            zip(costs, self._search.prober.runner.run(list(costs), list(asked)), strict=True)
        )
        scores = {code: sum(map(self._score, results[code], asked)) for code in costs}
        alike = Counter({_behaviour(list(asked.values())): _MOST_ALIKE})
        kept = []
        for code in sorted(costs, key=lambda code: 0.4 * costs[code] - scores[code]):
            alike[seen := _behaviour(results[code])] += 1
            is_right = scores[code] == len(asked)
            if is_right or (scores[code] >= old - 0.2 and alike[seen] <= _MOST_ALIKE):
                kept.append(code)
        return kept[:_MOST_KEPT]

    def _graded(self, spent: dict[str, float], start: str | None = None) -> list[_Version]:
        search, probes, found = self._search, self._probes, []
        codes = [code for code in spent if flaws(outline(code).lines) <= search.own_flaws]
        for code, results in zip(codes, search.prober.runner.run(codes, probes, True), strict=True):
            score = sum(map(self._score, results, probes)) / max(1, len(results))
            if len({each[:2] for each in results}) == 1 < len({p.expected for p in probes}):
                score = min(score, 0.25)  # one answer to everything is right now and then
            ran = len({row for each in results for row in each.rows})
            score += _COVERAGE * min(1, ran / max(1, len(self._lines)))
            found.append(_Version(spent[code] - score, code, results, start or code, spent[code]))
        return found

    def _score(self, result: ProbeResult, probe: Probe) -> float:
        """Right is 1. Below that, ending well counts, and so does getting further or nearer."""
        if self._search.prober.is_right(result, probe):
            return 1
        if result.error in ("SyntaxError", STALLED):
            return -0.1 if result.error == STALLED else -1
        likeness = Indel.normalized_similarity(result.output.rstrip(), probe.expected.rstrip())
        if not result.error:
            return 0.15 + 0.55 * likeness
        rows = self._lines[-1].row if self._lines else 1
        return 0.3 * likeness + 0.4 * min(1, result.last_row / rows) - 0.25


def _behaviour(results: Sequence[ProbeResult]) -> object:
    return tuple((r.error, r.output.rstrip(), r.error and r.last_row) for r in results)


def _chosen_probes(search: RepairSearch) -> list[Probe]:
    """Mostly tests, and some generated inputs on which the student's program fails."""
    tests = list(search.oracle.tests)
    generated = [probe for probe in search.prober.probes[:8] if probe not in tests][:4]
    return [*tests[: _MOST_PROBES - len(generated)], *generated]
